package core_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/state"
)

// network lets a test act in the middle of a call, just before a request leaves.
type network struct {
	before atomic.Pointer[func(*http.Request) bool]
}

func (n *network) RoundTrip(r *http.Request) (*http.Response, error) {
	if act := n.before.Swap(nil); act != nil && !(*act)(r) {
		n.before.Store(act)
	}
	return http.DefaultTransport.RoundTrip(r)
}

func (n *network) use(f *fixture) { f.options.Transport = n }

// beforeRead acts once, before the first read that comes after so many writes.
func (n *network) beforeRead(api *shopAPI, writes int, act func()) {
	n.before.Store(new(func(r *http.Request) bool {
		due := r.Method == http.MethodGet && len(api.received()) == writes
		if due {
			act()
		}
		return due
	}))
}

// faultyStore lets a test stand between the engine and one commit.
type faultyStore struct {
	state.Store
	phase        state.Phase
	interfere    atomic.Pointer[func(commit func() error) error]
	loads, takes atomic.Int32
}

func (s *faultyStore) use(f *fixture) {
	s.Store = state.Unseal((*state.Sealed)(f.options.Store))
	f.options.Store = (*core.Store)(state.Seal(s))
}

// onCommit interferes with the next commit that stores a card in a phase.
func (s *faultyStore) onCommit(phase state.Phase, interfere func(commit func() error) error) {
	s.phase = phase
	s.interfere.Store(&interfere)
}

func (s *faultyStore) Commit(ctx context.Context, change state.Change) error {
	commit := func() error { return s.Store.Commit(ctx, change) }
	if slices.ContainsFunc(change.Confirmations, func(c state.Confirmation) bool { return c.Status.Phase == s.phase }) {
		if interfere := s.interfere.Swap(nil); interfere != nil {
			return (*interfere)(commit)
		}
	}
	return commit()
}

func (s *faultyStore) Load(ctx context.Context, query state.Query) (state.Snapshot, error) {
	s.loads.Add(1)
	return s.Store.Load(ctx, query)
}

func (s *faultyStore) Take(ctx context.Context, key string, limit, want int) (int, time.Duration, error) {
	s.takes.Add(1)
	return s.Store.Take(ctx, key, limit, want)
}

var errConnectionLost = errors.New("connection lost")

// news drains Slack's delivery queue, and returns what was said to someone unasked.
func (f *fixture) news(to string) (said []core.Result) {
	f.t.Helper()
	for _, delivery := range f.deliveries() {
		var result core.Result
		if delivery.To.User == to && delivery.ReplyTo == "" && json.Unmarshal(delivery.Result, &result) == nil {
			said = append(said, result)
		}
	}
	return said
}

// deliveries takes all that is queued for Slack.
func (f *fixture) deliveries() (all []state.Delivery) {
	f.t.Helper()
	parts, queue := backend.Of(f.Engine), state.DeliveryQueue("slack")
	ctx, stop := context.WithCancel(f.t.Context())
	defer stop()
	// A marker goes round the queue until nothing else has run since its last time.
	marker, idle := state.Job{Queue: queue}, false
	if _, err := parts.Store.Enqueue(ctx, marker); err != nil {
		f.t.Fatalf("%v", err)
	}
	err := parts.Store.Work(ctx, queue, state.Worker{Concurrency: 1, Attempts: 1, Handle: func(ctx context.Context, job state.Attempt) error {
		if job.Payload == nil && idle {
			stop()
			return nil
		} else if idle = job.Payload == nil; idle {
			_, err := parts.Store.Enqueue(ctx, marker)
			return err
		}
		var delivery state.Delivery
		err := parts.Keys.OpenJSON(job.Payload, queue, &delivery)
		all = append(all, delivery)
		return err
	}})
	if err != nil {
		f.t.Fatalf("%v", err)
	}
	return all
}

func (f *fixture) answerWrites(status int) { f.api.set(func(a *shopAPI) { a.writeStatus = status }) }

// duringWrite acts once, when a write has arrived and before it is answered.
func (f *fixture) duringWrite(act func()) {
	f.api.set(func(a *shopAPI) { a.onWrite = sync.OnceFunc(act) })
}

// sent approves one of the person's own cards, has the API answer with a status, and then lets the API recover.
func (p person) sent(card *core.Confirmation, status int) *core.Confirmation {
	p.t.Helper()
	p.answerWrites(status)
	p.approve(card)
	p.answerWrites(0)
	return card
}

func (p person) flag(percent int) *core.Confirmation {
	p.t.Helper()
	return p.invoke("set_flag", fmt.Sprintf(`{"percent":%d}`, percent)).card()
}

func (p person) look(card *core.Confirmation) answer {
	p.t.Helper()
	return p.must(p.Confirmation(p.t.Context(), core.ConfirmationRequest{Caller: p.caller, Confirmation: card.ID}))
}

func (p person) under(tenant string) person {
	return p.with(func(c *core.Caller) { c.Context = map[string]any{"tenant": tenant} })
}

// repeating makes every call under one request id.
func (p person) repeating() person { return p.with(func(c *core.Caller) { c.RequestID = "click" }) }

func withAnotherKey(f *fixture) { f.options.CredentialKeys = keyring.Generate() }
