package card

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/countersign-bot/countersign/core/internal/apicall"
	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/present"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/core/internal/turn"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/redact"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/visible"
)

const (
	maxNoteChars        = 1500
	maxKeptData         = 64 << 10
	maxStepsWithResults = 20
)

// FollowUp is work that follows a stored outcome. Its failure leaves that outcome, and its reply, as they
// are. It is kept in the call's receipt, so that a repeat of the call can finish it. It is a stored format.
type FollowUp struct {
	Card state.ConfirmationID `json:"card"`
	// Settle asks for the tool's settling read.
	Settle bool `json:"settle,omitempty"`
	// RefreshOn is the status of a refusal that asks for a new card from fresh facts.
	RefreshOn int `json:"refresh_on,omitempty"`
	// Connect names the API that refused the requester's own token.
	Connect string `json:"connect,omitempty"`
	// Explain is a result for a model to word.
	Explain *explained `json:"explain,omitempty"`
}

type explained struct {
	Text string           `json:"text"`
	Cut  messages.Message `json:"cut,omitzero"`
}

// Answered applies what became of a write to c, which is its card as last loaded. The follow-up may be nil.
func (m *Manager) Answered(ctx context.Context, c *Card, w *Write, answer request.Result) (reply.Reply, *FollowUp, error) {
	tool := w.Call.Tool
	projection := m.project(c, w, answer)
	var data json.RawMessage
	if projection.Data != nil {
		data = jsonvalue.Encode(projection.Data)
	}
	event := answered(c, w, answer, projection)
	if data != nil && len(data) <= maxKeptData {
		event.SealedData = m.Keys.Seal(data, string(c.ID))
	}
	if _, err := m.apply(ctx, c, event); err != nil {
		return reply.Reply{}, nil, err
	}

	shown, refused := m.showToDecider(c), apicall.Refusal(tool.Request.API, answer)
	if shown.Failure != nil {
		shown.Failure.Code = refused.Code
	}
	if data != nil && (m.asked(c.Record) || !tool.Response.OnlyRequester) {
		shown.Data = data
	}
	if own := m.forRequester(c, privately(tool, shown.Status, answer, projection)); !own.Silent() {
		shown = shown.Then(own.Parts...).Privately()
		shown.Connect = own.Connect
	}
	return shown, m.followUp(c, w, answer), nil
}

// StepAnswered is [Manager.Answered] for a plan's step or an undo. Only a short plan's steps show results, and only the fields that `show` names.
func (m *Manager) StepAnswered(ctx context.Context, c *Card, w *Write, answer request.Result) error {
	tool := w.Call.Tool
	var projection present.Projection
	if len(c.Steps) <= maxStepsWithResults && len(tool.Response.Show) > 0 {
		projection = m.project(c, w, answer)
	}
	if _, err := m.apply(ctx, c, answered(c, w, answer, projection)); err != nil {
		return err
	}
	if len(c.Steps) <= maxStepsWithResults {
		m.forRequester(c, privately(tool, reply.Completed, answer, projection))
	}
	return nil
}

func (m *Manager) project(c *Card, w *Write, answer request.Result) present.Projection {
	if !answer.Usable() {
		return present.Projection{}
	}
	var hidden []string
	if c.Requester.Agent != "" {
		hidden = w.Call.Tool.Filled()
	}
	return present.Answer(w.Call.Tool, w.values, answer, hidden, m.LanguageOf(c.Record))
}

// privately is what only the requester may see of an answer. It may be silent.
func privately(tool *catalog.Tool, status reply.Status, answer request.Result, projection present.Projection) (private reply.Reply) {
	if refused := apicall.Refusal(tool.Request.API, answer); refused.Connect != "" {
		private, _ = reply.OfRefusal(refused)
	} else if tool.Response.OnlyRequester {
		private = reply.Reply{Status: status, Parts: reply.Projected(projection)}.Then(reply.Text(messages.Sentences(answer.Problem, answer.Warning)))
	}
	return private.Privately()
}

// learn reads what the card's blanks need of an answer.
func learn(c *Card, w *Write, answer request.Result) expr.Learned {
	references, tool := c.Awaited(w.Step), w.Call.Tool
	if len(references) == 0 || !answer.Usable() {
		return expr.Learned{}
	}
	var public any
	if !tool.Response.OnlyRequester {
		public = w.values.WithoutEchoes(redact.Masked(answer.Body, slices.Concat(tool.Response.Private, tool.Sensitive), expr.Mask))
	}
	if learned := expr.Learn(references, answer.Body, public); len(jsonvalue.Encode(learned)) <= maxKeptData {
		return learned
	}
	return expr.Learned{}
}

// answered keeps a private result, and the API's own words about it, off the card.
func answered(c *Card, w *Write, answer request.Result, projection present.Projection) approval.Answered {
	tool := w.Call.Tool
	event := approval.Answered{
		Step: w.Step, Try: w.Try, Learned: learn(c, w, answer), RetryAfter: answer.RetryAfter, Outcome: answer.Outcome, Attempts: answer.Attempts, Accepted: answer.Status == http.StatusAccepted,
		Problem: messages.Sentences(answer.Problem, answer.Warning), Reads: statusReads(tool), Check: statusCheck(tool, w.values),
	}
	switch private := tool.Response.OnlyRequester; {
	case private && answer.Status != 0 && !answer.Problem.IsZero():
		event.Problem = messages.AnsweredWithStatus(answer.Status)
	case private && !answer.Warning.IsZero():
		event.Problem = messages.APISilent(messages.LooksRefused)
	case !private && projection.Text != "":
		text := strings.TrimRightFunc(visible.Cut(projection.Text, maxNoteChars), unicode.IsSpace)
		event.Result = messages.Lines(messages.Text(text), projection.Cut)
	}
	if check := event.Check; check != nil {
		check.Body, check.Headers = answer.Body, maps.Clone(check.Headers)
		check.Headers["response"] = answer.Headers
	}
	return event
}

// forRequester returns the words if the caller is the requester, and otherwise sends them to the requester's conversation.
func (m *Manager) forRequester(c *Card, words reply.Reply) reply.Reply {
	if c.Requester.Identity() == m.Caller.Identity() {
		return words
	}
	if own, shown := requestersCopy(c); shown && !words.Silent() {
		m.News = append(m.News, turn.News{Place: own, To: c.Requester, Reply: words, In: m.LanguageOf(c.Record)})
	}
	return reply.Reply{}
}

func (m *Manager) followUp(c *Card, w *Write, answer request.Result) *FollowUp {
	tool := w.Call.Tool
	refreshes := func(need *catalog.Need) bool { return slices.Contains(need.RefreshOn, answer.Status) }
	switch connect := apicall.Refusal(tool.Request.API, answer).Connect; {
	case answer.Outcome == request.Unknown && tool.Settle != nil:
		return &FollowUp{Card: c.ID, Settle: true}
	case answer.Outcome == request.Refused && connect != "":
		return &FollowUp{Card: c.ID, Connect: connect}
	case answer.Outcome == request.Refused && !c.Origin.InDoubt() && slices.ContainsFunc(tool.Needs, refreshes):
		return &FollowUp{Card: c.ID, RefreshOn: answer.Status}
	case answer.Usable() && m.Explains(tool, c.Requester) && !c.Operation.Unheard:
		projection := present.Answer(tool, w.values, answer, tool.Filled(), m.LanguageOf(c.Record))
		return &FollowUp{Card: c.ID, Explain: &explained{projection.Text, projection.Cut}}
	}
	return nil
}

// Follow does a follow-up on the named card. A reply with a card takes the place of the
// outcome's. One without holds words to add to it, if any.
func (m *Manager) Follow(ctx context.Context, f FollowUp) (reply.Reply, error) {
	c, err := m.Named(ctx)
	if err != nil {
		return reply.Reply{}, err
	}
	tool := m.ToolOf(c)
	switch {
	case !m.sameTool(c) || m.toolToRead(c, 0) == nil: // A repeat may reach a replica with another configuration.
	case f.Settle && c.Phase() == state.Unknown:
		// Only proof of success counts: so soon, the API may still be working on the write.
		if read := m.ReadStatus(ctx, c, approval.ReadStatus{}); read.Proof == approval.ProvesSuccess {
			_, err := m.apply(ctx, c, read)
			return m.showToDecider(c), err
		}
	case f.Connect != "" && c.Phase() == state.Failed:
		return reply.Reply{}, m.awaitToken(ctx, c, f.Connect)
	case f.RefreshOn != 0 && c.Phase() == state.Failed:
		if err := m.openSessionForRetry(ctx, c); err != nil {
			return reply.Reply{}, err
		}
		retried, err := m.proposeRetry(ctx, c, messages.RefreshNotice(f.RefreshOn), approval.Retried{By: m.Caller.Party, Automatic: true})
		if refused, ok := refusal.As(err); !ok || !refused.RecordGone || refused.Code != refusal.Stale {
			return retried, err
		}
		again, err := m.pickAgain(ctx, c)
		shown := m.showToDecider(c).Then(again.Parts...)
		shown.Menu, shown.Private = again.Menu, again.Private
		return shown, err
	case f.Explain != nil && m.Explains(tool, c.Requester):
		words := m.Explain(ctx, tool, c.Operation.Words, present.Projection{Text: f.Explain.Text, Cut: f.Explain.Cut})
		return m.forRequester(c, reply.Reply{Status: reply.Completed, Private: tool.Response.OnlyRequester}.Then(reply.Markdown(words))), nil
	}
	return reply.Reply{}, nil
}
