package core_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
	"github.com/countersign-bot/countersign/store/memory"
	"github.com/countersign-bot/countersign/store/postgres"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const shopToken = "shop-secret-token"

// tester is what *testing.T and *rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, values ...any)
	Cleanup(func())
	Context() context.Context
}

// fixture is an engine over testdata/shop.yaml, with its API, its clock and its Slack groups.
type fixture struct {
	*core.Engine
	t       tester
	file    string
	api     *shopAPI
	groups  *groups
	clock   *atomic.Int64
	options core.Options
}

func newFixture(t tester, adjust ...func(*fixture)) *fixture {
	f := &fixture{t: t, file: "shop.yaml", api: newShopAPI(t), groups: &groups{members: map[string][]string{}}, clock: &atomic.Int64{}}
	f.clock.Store(time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC).UnixNano())
	f.options = core.Options{
		Catalog: f.compile(), CredentialKeys: keyring.Generate(), Logger: slog.New(slog.DiscardHandler),
		Store: memory.New(memory.Options{Now: func() time.Time { return time.Unix(0, f.clock.Load()) }}),
	}
	return f.replica(adjust...)
}

// replica starts another engine on the same store.
func (f *fixture) replica(adjust ...func(*fixture)) *fixture {
	f.t.Helper()
	f.wait(time.Millisecond)
	next := *f
	for _, change := range adjust {
		change(&next)
	}
	engine, err := core.New(f.t.Context(), next.options)
	if err != nil {
		f.t.Fatalf("starting an engine: %v", err)
	}
	engine.Attach("slack", f.groups)
	next.Engine = engine
	return &next
}

func onPostgres(t testing.TB, url string) func(*fixture) {
	return func(f *fixture) {
		store, err := postgres.Open(t.Context(), url, postgres.Options{})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = store.Close() })
		f.options.Store = store
	}
}

// editing replaces pairs of texts in the configuration.
func editing(pairs ...string) func(*fixture) {
	return func(f *fixture) { f.options.Catalog = f.compile(pairs...) }
}

func (f *fixture) compile(pairs ...string) *config.Catalog {
	f.t.Helper()
	source, err := os.ReadFile("testdata/" + f.file)
	if err != nil {
		f.t.Fatalf("%v", err)
	}
	env := map[string]string{"API": f.api.URL, "SHOP_TOKEN": shopToken, "CODER_TOKEN": "coder-token-0123456789", "CRON_TOKEN": "cron-token-0123456789", "SIGNING_SECRET": signingSecret}
	compiled, err := config.Parse("shop.yaml", []byte(strings.NewReplacer(pairs...).Replace(string(source))), config.Options{
		LookupEnv: func(name string) (string, bool) { return env[name], env[name] != "" },
	})
	if err != nil {
		f.t.Fatalf("%v", err)
	}
	return compiled
}

func (f *fixture) wait(d time.Duration) { f.clock.Add(int64(d)) }

func (f *fixture) sweepAfter(d time.Duration) {
	f.t.Helper()
	f.wait(d)
	if err := f.Sweep(f.t.Context()); err != nil {
		f.t.Fatalf("sweep: %v", err)
	}
}

func (f *fixture) must(result core.Result, err error) answer {
	f.t.Helper()
	if err != nil {
		f.t.Fatalf("unexpected error: %v", err)
	}
	return answer{result, f.t}
}

func (f *fixture) now(card *core.Confirmation) *core.Confirmation {
	f.t.Helper()
	return f.must(f.Confirmation(f.t.Context(), core.ConfirmationRequest{Confirmation: card.ID})).Confirmation
}

func (f *fixture) wantState(card *core.Confirmation, want core.State) {
	f.t.Helper()
	if got := f.now(card); got.State != want {
		f.t.Fatalf("the card is %s (%s), want %s", got.State, got.Note, want)
	}
}

func (f *fixture) wantWrites(want int) {
	f.t.Helper()
	if got := f.api.received(); len(got) != want {
		f.t.Fatalf("the API got %d writes, want %d: %v", len(got), want, got)
	}
}

func (f *fixture) audit(card *core.Confirmation) (kinds []string, details string) {
	f.t.Helper()
	for event, err := range backend.Of(f.Engine).Store.Audit(f.t.Context(), state.AuditFilter{Confirmation: state.ConfirmationID(card.ID)}) {
		if err != nil {
			f.t.Fatalf("%v", err)
		}
		kinds, details = append(kinds, event.Kind), details+string(event.Detail)
	}
	return kinds, details
}

// person acts in one conversation.
type person struct {
	*fixture
	caller core.Caller
}

func (f *fixture) user(name string) person {
	return person{f, core.Caller{Platform: "http", User: name, Channel: "general"}}
}

func (f *fixture) slack(id string) person {
	return person{f, core.Caller{Platform: "slack", User: id, Channel: "C_OPS"}}
}

func (f *fixture) agent(name string) person {
	return person{f, core.Caller{Platform: core.AgentPlatform, User: name}}
}

func (p person) with(change func(*core.Caller)) person {
	change(&p.caller)
	return p
}

func object(text string) map[string]any {
	var args jsonvalue.Object
	if err := json.Unmarshal([]byte(text), &args); err != nil {
		panic(err)
	}
	return args
}

func (p person) say(text string) answer {
	p.t.Helper()
	return p.must(p.Chat(p.t.Context(), core.ChatRequest{Caller: p.caller, Text: text}))
}

func (p person) invoke(tool, args string) answer {
	p.t.Helper()
	return p.must(p.Invoke(p.t.Context(), core.InvokeRequest{Caller: p.caller, Tool: tool, Args: object(args)}))
}

func (p person) answer(args string) answer {
	p.t.Helper()
	return p.must(p.Answer(p.t.Context(), core.AnswerRequest{Caller: p.caller, Args: object(args)}))
}

func (p person) pick(menu *core.Selection, label string) answer {
	p.t.Helper()
	i := slices.IndexFunc(menu.Options, func(o core.Option) bool { return strings.Contains(o.Label, label) })
	if i < 0 {
		p.t.Fatalf("no option %q in %v", label, menu.Options)
	}
	return p.must(p.Select(p.t.Context(), core.SelectRequest{Caller: p.caller, Selection: menu.ID, Option: menu.Options[i].ID}))
}

// refund gets as far as the card for the keyboard.
func (p person) refund(amount string) *core.Confirmation {
	p.t.Helper()
	return p.pick(p.invoke("refund_order", `{"email":"kim@example.com","amount":`+amount+`}`).menu(), "Keyboard").card()
}

func (p person) approve(card *core.Confirmation) answer {
	p.t.Helper()
	return p.must(p.Confirm(p.t.Context(), core.ConfirmRequest{Caller: p.caller, Confirmation: card.ID}))
}

func (p person) reject(card *core.Confirmation, reason string) answer {
	p.t.Helper()
	return p.must(p.Reject(p.t.Context(), core.RejectRequest{Caller: p.caller, Confirmation: card.ID, Reason: reason}))
}

func (p person) withdraw(card *core.Confirmation) answer {
	p.t.Helper()
	return p.must(p.Cancel(p.t.Context(), core.CancelRequest{Caller: p.caller, Confirmation: card.ID}))
}

func (p person) edit(card *core.Confirmation, args string) answer {
	p.t.Helper()
	return p.must(p.Edit(p.t.Context(), core.EditRequest{Caller: p.caller, Confirmation: card.ID, Args: object(args)}))
}

func (p person) settle(card *core.Confirmation, outcome core.State) answer {
	p.t.Helper()
	return p.must(p.Settle(p.t.Context(), core.SettleRequest{Caller: p.caller, Confirmation: card.ID, Outcome: outcome}))
}

func (p person) retry(card *core.Confirmation) answer {
	p.t.Helper()
	return p.must(p.Retry(p.t.Context(), core.ConfirmationRequest{Caller: p.caller, Confirmation: card.ID}))
}

// answer is a result with checks on it.
type answer struct {
	core.Result
	t tester
}

func (a answer) is(want core.Status) answer {
	a.t.Helper()
	if a.Status != want {
		a.t.Fatalf("status %s, want %s: %s", a.Status, want, a.Text)
	}
	return a
}

func (a answer) fails(want core.Code) answer {
	a.t.Helper()
	if a.is(core.StatusFailed); a.Error.Code != want {
		a.t.Fatalf("code %s, want %s: %s", a.Error.Code, want, a.Text)
	}
	return a
}

func (a answer) says(want string) answer {
	a.t.Helper()
	if !strings.Contains(a.Text, want) {
		a.t.Fatalf("the text is %q, want %q in it", a.Text, want)
	}
	return a
}

func (a answer) menu() *core.Selection {
	a.t.Helper()
	return a.is(core.StatusNeedsSelection).Selection
}

func (a answer) card() *core.Confirmation {
	a.t.Helper()
	return a.is(core.StatusNeedsConfirmation).Confirmation
}

func wantNone(t tester, where, text string, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if strings.Contains(text, secret) {
			at := strings.Index(text, secret)
			t.Fatalf("%s holds %q: …%s…", where, secret, text[max(0, at-200):min(len(text), at+200)])
		}
	}
}

// groups is Slack's directory.
type groups struct {
	mu       sync.Mutex
	members  map[string][]string
	profiles []core.Profile
	down     bool
}

func (g *groups) set(group string, users ...string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.members[group] = users
}

func (g *groups) GroupMembers(_ context.Context, group string) ([]string, bool, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.down {
		return nil, false, errors.New("slack is down")
	}
	return g.members[group], true, nil
}

func (g *groups) InGroup(ctx context.Context, query core.Membership) (bool, error) {
	users, _, err := g.GroupMembers(ctx, query.Group)
	return slices.Contains(users, query.User), err
}
