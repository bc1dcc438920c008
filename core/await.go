package core

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

const watchEvery = 250 * time.Millisecond

// AwaitRequest names a confirmation, and how long to wait for it at most.
type AwaitRequest struct {
	Caller       Caller
	Confirmation string
	Wait         time.Duration
}

// Await is [Engine.Confirmation], once the state is neither pending nor executing, the wait is
// over or [Engine.Run] has ended. Any number of calls that wait share one connection to the store.
// An agent is refused any confirmation but its own.
func (e *Engine) Await(ctx context.Context, r AwaitRequest) (Result, error) {
	id := state.ConfirmationID(r.Confirmation)
	result, err := e.readAwaited(ctx, r)
	if err != nil || r.Wait <= 0 || result.Confirmation == nil || !awaited(state.Phase(result.Confirmation.State)) {
		return result, err
	}
	waiting, end := e.services.Clock.WithTimeout(ctx, r.Wait)
	defer end()
	if e.watchers.add(id, &end) {
		go e.watch(context.WithoutCancel(ctx))
	}
	<-waiting.Done()
	e.watchers.remove(id, &end)
	return e.readAwaited(ctx, r)
}

func (e *Engine) readAwaited(ctx context.Context, r AwaitRequest) (Result, error) {
	if r.Wait > 0 {
		e.watchers.reading.Lock()
		defer e.watchers.reading.Unlock()
	}
	result, err := e.Confirmation(ctx, ConfirmationRequest{r.Caller, r.Confirmation})
	if c := result.Confirmation; c != nil && r.Caller.Platform == AgentPlatform && c.Agent != r.Caller.User {
		refused, _ := reply.OfRefusal(refusal.New(refusal.Forbidden, messages.NotTheAgentsOwn))
		return render(nil, refused), nil
	}
	return result, err
}

func awaited(phase state.Phase) bool { return phase == state.Pending || phase == state.Executing }

// watch finds what other replicas have changed, for as long as anyone waits.
func (e *Engine) watch(ctx context.Context) {
	for clock.Sleep(ctx, e.services.Clock, watchEvery) == nil {
		ids := e.watchers.list()
		if len(ids) == 0 {
			return
		}
		e.watchers.reading.Lock()
		phases, err := e.store.Phases(ctx, ids)
		e.watchers.reading.Unlock()
		_, stopped := e.senders.state()
		for _, id := range ids {
			if stopped || err == nil && !awaited(phases[id]) {
				e.watchers.wake(id)
			}
		}
	}
}

// watchers are the calls that wait. The zero value is ready.
type watchers struct {
	// reading makes them take turns at the store. They all come at once after a restart, and must not fill its pool.
	reading sync.Mutex

	mu       sync.Mutex
	ends     map[state.ConfirmationID][]*context.CancelFunc
	watching bool
}

// add reports whether the caller is to start watching.
func (w *watchers) add(id state.ConfirmationID, end *context.CancelFunc) (first bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if first = !w.watching; first {
		w.watching, w.ends = true, map[state.ConfirmationID][]*context.CancelFunc{}
	}
	w.ends[id] = append(w.ends[id], end)
	return first
}

func (w *watchers) remove(id state.ConfirmationID, end *context.CancelFunc) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ends[id] = slices.DeleteFunc(w.ends[id], func(other *context.CancelFunc) bool { return other == end }); len(w.ends[id]) == 0 {
		delete(w.ends, id)
	}
}

// list ends the watching if it is empty.
func (w *watchers) list() []state.ConfirmationID {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.watching = len(w.ends) > 0
	return slices.Sorted(maps.Keys(w.ends))
}

func (w *watchers) wake(id state.ConfirmationID) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, end := range w.ends[id] {
		(*end)()
	}
}
