package discord

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
	standin "github.com/countersign-bot/countersign/internal/testkit/standin/discord"
	"github.com/countersign-bot/countersign/store/memory"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	sharedData  = "../../../shared/data/platforms/discord/"
	financeRole = "700"
	// patient stands in for every deadline that a test is not about.
	patient = time.Minute
)

const configuration = `
version: 1
roles:
  finance: [discord:role:` + financeRole + `]
limits: {messages_per_user: 0, tool_calls: 0, model_calls: 0}
apis:
  shop:
    base_url: ${{ env.SHOP_URL }}
tools:
  weather:
    description: Show the weather.
    request: {api: shop, method: GET, path: /weather}
  stock:
    description: Count the warehouse stock.
    allow: {channels: [discord:channel:` + standin.General + `]}
    request: {api: shop, method: GET, path: /stock}
  ring_bell:
    description: Ring the bell.
    request: {api: shop, method: POST, path: /bell}
  pay_bonus:
    description: Pay the bonus.
    request: {api: shop, method: POST, path: /bonus}
    approval:
      rules: [{approvers: [finance]}]
  ledger:
    description: Read the ledger.
    allow: {roles: [finance]}
    request: {api: shop, method: GET, path: /ledger}
  write_note:
    description: Write a note.
    input:
      type: object
      properties:
        text: {type: string, title: Text}
        more: {type: string, title: More}
      required: [text]
    request:
      api: shop
      method: POST
      path: /notes
      body:
        text: ${{ args.text }}
        more: ${{ args.more }}
`

var loadDocument = sync.OnceValues(func() (*standin.OpenAPI, error) {
	if _, err := os.Stat(sharedData); err != nil {
		return nil, nil // the stand-in's own limits still apply
	}
	return standin.LoadOpenAPI(sharedData + "openapi/openapi.json")
})

// rig is a stand-in Discord, an API and a store, for any number of replicas.
type rig struct {
	*standin.Server
	t             testing.TB
	ctx           context.Context
	ann           *standin.Person
	store         *faultyStore
	models        core.Models
	configuration string
	log           logBuffer
	api           *httptest.Server

	mu sync.Mutex
	// received holds "METHOD /path body" for each call to the API.
	received []string
	answer   string
}

func newRig(t testing.TB, options standin.Options) *rig {
	t.Helper()
	options.Deadline, options.OpenAPI = cmp.Or(options.Deadline, patient), must(loadDocument())
	ctx, cancel := context.WithTimeout(t.Context(), 3*patient)
	r := &rig{Server: standin.New(options), t: t, ctx: ctx, configuration: configuration, answer: `{"sky":"sunny"}`}
	r.ann = r.Join("11", "ann")
	r.store = &faultyStore{Store: state.Unseal((*state.Sealed)(memory.New(memory.Options{})))}
	r.api = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.received = append(r.received, strings.TrimSpace(request.Method+" "+request.URL.Path+" "+string(body)))
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, r.answer)
	}))
	t.Cleanup(func() {
		cancel()
		r.Close()
		r.api.Close()
		r.Verify(t)
		if logged := r.log.String(); strings.Contains(logged, standin.Token) || strings.Contains(logged, "interaction-token") {
			t.Error("a token is in the log")
		}
		if t.Failed() {
			t.Log(r.log.String())
		}
	})
	return r
}

// running is a rig with one replica that is connected and has registered its command.
func running(t *testing.T) (*rig, *replica) {
	t.Helper()
	t.Parallel()
	r := newRig(t, standin.Options{})
	bot := r.start(r.adapter())
	r.until(func() bool { return len(r.Commands()) > 0 && bot.Ready() == nil })
	return r, bot
}

// idle is a rig with an adapter that is not listening.
func idle(t *testing.T) (*rig, *Adapter) {
	t.Helper()
	t.Parallel()
	r := newRig(t, standin.Options{})
	return r, r.adapter()
}

func (r *rig) adapter() *Adapter {
	a := must(New(Options{Token: standin.Token, APIURL: r.URL()}))
	a.patience = patience{open: patient, reconnect: 10 * time.Millisecond, standby: 50 * time.Millisecond, save: 50 * time.Millisecond}
	return a
}

type replica struct {
	*adapters.Hub
	stop func()
}

func (r *rig) start(a *Adapter) *replica {
	logger := slog.New(slog.NewTextHandler(&r.log, nil))
	catalog := must(config.Parse("test.yaml", []byte(r.configuration), config.Options{
		LookupEnv: func(string) (string, bool) { return r.api.URL, true },
	}))
	engine := must(core.New(r.ctx, core.Options{Catalog: catalog, Store: (*core.Store)(state.Seal(r.store)), Models: r.models, Logger: logger}))
	hub := must(adapters.New(engine, adapters.Options{Logger: logger}, a))
	ctx, cancel := context.WithCancel(r.ctx)
	var done sync.WaitGroup
	done.Go(func() { _ = hub.Run(ctx) })
	bot := &replica{hub, func() { cancel(); done.Wait() }}
	r.t.Cleanup(bot.stop)
	return bot
}

// until polls, because health and the log give no signal.
func (r *rig) until(holds func() bool) {
	r.t.Helper()
	for !holds() {
		select {
		case <-r.ctx.Done():
			r.t.Fatalf("the condition never held; gateway: %+v", r.Gateway())
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func (r *rig) untilUnhealthy(bot *replica, saying string) {
	r.t.Helper()
	r.until(func() bool { err := bot.Ready(); return err != nil && strings.Contains(err.Error(), saying) })
}

func (r *rig) expect(after standin.Message, match standin.Match) standin.Message {
	r.t.Helper()
	found, err := r.Wait(r.ctx, after, match)
	r.check(err)
	return found
}

// converse shows that the bot hears and answers, and that what Ann said before has been handled.
func (r *rig) converse() {
	r.t.Helper()
	r.expect(r.ann.Mention(standin.General, "show the weather"), standin.Saying("sunny"))
}

func (r *rig) card(p *standin.Person, text string) standin.Message {
	r.t.Helper()
	return r.expect(p.Mention(standin.General, text), standin.WithButton("Approve"))
}

func (r *rig) press(p *standin.Person, on standin.Message, label string) standin.Response {
	r.t.Helper()
	response, err := p.Press(r.ctx, on, label)
	r.check(err)
	return response
}

func (r *rig) command(line string) standin.Response {
	r.t.Helper()
	response, err := r.ann.Command(r.ctx, standin.General, line)
	r.check(err)
	return response
}

func (r *rig) decided(card standin.Message) {
	r.t.Helper()
	_, err := r.WaitEdit(r.ctx, card, func(m standin.Message) bool {
		return !standin.WithButton("Approve")(m) && !standin.Saying("Approved, sending…")(m)
	})
	r.check(err)
}

func (r *rig) calls() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.received)
}

func (r *rig) wantCalls(want ...string) {
	r.t.Helper()
	r.until(func() bool { return len(r.calls()) >= len(want) })
	if got := r.calls(); !slices.Equal(got, want) {
		r.t.Fatalf("the API got %q, want %q", got, want)
	}
}

func (r *rig) botMessages(channel string) []standin.Message {
	return slices.DeleteFunc(r.Messages(channel), func(m standin.Message) bool { return !m.FromBot() })
}

func (r *rig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// faultyStore can refuse events and positions, and lose the hold.
type faultyStore struct {
	state.Store
	down     atomic.Bool
	refused  atomic.Int32
	loseHold atomic.Pointer[context.CancelFunc]
	// positionKey is set once a position is saved. None is while forgetful is set.
	positionKey atomic.Pointer[string]
	forgetful   atomic.Bool
	saves       atomic.Int32
}

func (s *faultyStore) SetPosted(ctx context.Context, key, text string) error {
	if !strings.HasPrefix(key, "position:") {
		return s.Store.SetPosted(ctx, key, text)
	}
	if s.forgetful.Load() {
		return errors.New("the database is down")
	}
	err := s.Store.SetPosted(ctx, key, text)
	if err == nil {
		s.positionKey.Store(&key)
		s.saves.Add(1)
	}
	return err
}

func (s *faultyStore) Enqueue(ctx context.Context, job state.Job) (bool, error) {
	if s.down.Load() {
		s.refused.Add(1)
		return false, errors.New("the database is down")
	}
	return s.Store.Enqueue(ctx, job)
}

func (s *faultyStore) Hold(ctx context.Context, name string, run func(context.Context) error) error {
	if s.down.Load() {
		return errors.New("the database is down")
	}
	return s.Store.Hold(ctx, name, func(held context.Context) error {
		held, lose := context.WithCancel(held)
		defer lose()
		s.loseHold.Store(&lose)
		return run(held)
	})
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
