package core

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/countersign-bot/countersign/internal/clock"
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
// over or [Engine.Run] has ended. Any number of calls that wait share one query to the store.
func (e *Engine) Await(ctx context.Context, r AwaitRequest) (Result, error) {
	named, id := ConfirmationRequest{r.Caller, r.Confirmation}, state.ConfirmationID(r.Confirmation)
	result, err := e.Confirmation(ctx, named)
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
	return e.Confirmation(ctx, named)
}

func awaited(phase state.Phase) bool { return phase == state.Pending || phase == state.Executing }

// watch finds what other replicas have changed, for as long as anyone waits.
func (e *Engine) watch(ctx context.Context) {
	for clock.Sleep(ctx, e.services.Clock, watchEvery) == nil {
		ids := e.watchers.list()
		if len(ids) == 0 {
			return
		}
		phases, err := e.store.Phases(ctx, ids)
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
