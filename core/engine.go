package core

// SKELETON: the signatures are agreed; the lead is writing the bodies.

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/backend"
)

// Options are what an [Engine] is made from.
type Options struct {
	Catalog *config.Catalog
	Store   *Store
	// Models may be empty.
	Models Models
	// CredentialKeys is the value of BOT_CREDENTIAL_KEYS. Required where the catalog has personal tokens or sensitive arguments.
	CredentialKeys string
	// Transport replaces the network for API calls.
	Transport http.RoundTripper
	Hooks     Hooks
	Logger    *slog.Logger
}

// Models are the language models that an engine uses. Either may be nil.
type Models struct{ Routing, Presentation model.Model }

type handle = backend.Handle

// Engine: a refusal is a Result with StatusFailed; an error means that the store or the context failed, and that the call can be repeated with the same RequestID.
type Engine struct{ handle }

func New(ctx context.Context, options Options) (*Engine, error) { panic("skeleton") }

// Reload swaps the configuration.
func (e *Engine) Reload(ctx context.Context, compiled *config.Catalog, models Models) error {
	panic("skeleton")
}

// Attach names the directory of a platform whose cards and replies this process delivers (nil: it has no groups).
// From then on, every change to a confirmation with a place there queues a state.Delivery.
func (e *Engine) Attach(platform string, directory Directory) { panic("skeleton") }

// Run sweeps (expiry, abandoned sends, status reads, retention) until ctx ends.
func (e *Engine) Run(ctx context.Context) error { panic("skeleton") }

// Sweep does one round of what Run does.
func (e *Engine) Sweep(ctx context.Context) error { panic("skeleton") }

func (e *Engine) Chat(ctx context.Context, r ChatRequest) (Result, error)       { panic("skeleton") }
func (e *Engine) Invoke(ctx context.Context, r InvokeRequest) (Result, error)   { panic("skeleton") }
func (e *Engine) Answer(ctx context.Context, r AnswerRequest) (Result, error)   { panic("skeleton") }
func (e *Engine) Select(ctx context.Context, r SelectRequest) (Result, error)   { panic("skeleton") }
func (e *Engine) Search(ctx context.Context, r SearchRequest) (Result, error)   { panic("skeleton") }
func (e *Engine) Back(ctx context.Context, r PromptRequest) (Result, error)     { panic("skeleton") }
func (e *Engine) Cancel(ctx context.Context, r CancelRequest) (Result, error)   { panic("skeleton") }
func (e *Engine) Confirm(ctx context.Context, r ConfirmRequest) (Result, error) { panic("skeleton") }
func (e *Engine) Reject(ctx context.Context, r RejectRequest) (Result, error)   { panic("skeleton") }
func (e *Engine) Edit(ctx context.Context, r EditRequest) (Result, error)       { panic("skeleton") }
func (e *Engine) Settle(ctx context.Context, r SettleRequest) (Result, error)   { panic("skeleton") }

// Retry lets the requester make a new card for a failed or unknown write that has no Successor.
func (e *Engine) Retry(ctx context.Context, r ConfirmationRequest) (Result, error) { panic("skeleton") }

// Reveal gives the requester or an approver a private result whose Confirmation.Request is unmasked (a card's Masked).
// It is audited, and never queued or stored: show it on the spot.
func (e *Engine) Reveal(ctx context.Context, r ConfirmationRequest) (Result, error) {
	panic("skeleton")
}

// Connect stores a personal token and resumes an operation that waited for it (pass the conversation for that).
func (e *Engine) Connect(ctx context.Context, r CredentialRequest) (Result, error) { panic("skeleton") }
func (e *Engine) Disconnect(ctx context.Context, r CredentialRequest) (Result, error) {
	panic("skeleton")
}

// Help says what the caller may do.
func (e *Engine) Help(ctx context.Context, caller Caller) (Result, error) { panic("skeleton") }

// The calls below change nothing and call no model or API, so they suit a platform's three seconds.

// Prompt returns a form or a menu again (forbidden for anyone but the person asked; stale once answered or expired).
func (e *Engine) Prompt(ctx context.Context, r PromptRequest) (Result, error) { panic("skeleton") }

// StartForm returns, in Result.Form, every field of r.Tool.
func (e *Engine) StartForm(ctx context.Context, r InvokeRequest) (Result, error) { panic("skeleton") }

// EditForm returns, in Result.Form, a pending confirmation's fields with their values, if the caller may edit it.
func (e *Engine) EditForm(ctx context.Context, r ConfirmationRequest) (Result, error) {
	panic("skeleton")
}

// CheckForm reads r.Typed for r.Tool; Error.Fields has a sentence for each bad value. Blank values pass.
func (e *Engine) CheckForm(ctx context.Context, r InvokeRequest) (Result, error) { panic("skeleton") }

// Confirmation returns a confirmation as it stands, in Result.Confirmation, or a not_found failure.
// Status and Text follow its state. Data is the write's result, for a requester who is r.Caller; r.Caller may be empty.
func (e *Engine) Confirmation(ctx context.Context, r ConfirmationRequest) (Result, error) {
	panic("skeleton")
}

// Tools lists what the caller may start here; with a query, the best matches first (for autocomplete).
func (e *Engine) Tools(ctx context.Context, caller Caller, query string) ([]Tool, error) {
	panic("skeleton")
}

// PersonalAPIs names the APIs that take a person's own token.
func (e *Engine) PersonalAPIs() []string { panic("skeleton") }

// Inbox lists what waits for the caller and what they asked for.
func (e *Engine) Inbox(ctx context.Context, caller Caller) (Inbox, error) { panic("skeleton") }

// Proposal is where a message would be routed.
type Proposal struct {
	// Ranking is retrieval's order, before any refusal.
	Ranking []Candidate
	// Tool is empty if there is no single choice. Close then holds a menu's tools, or nothing for a refusal.
	Tool  string
	Close []string
	Args  map[string]any
	Usage model.Usage
}

// Propose routes a message among all routable tools, with no session and no limits, and runs nothing.
func (e *Engine) Propose(ctx context.Context, text string) (Proposal, error) { panic("skeleton") }
