package adapters

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/countersign-bot/countersign/internal/state"
)

const (
	// ackWithin leaves time for the acknowledgement itself within the platforms' three seconds.
	ackWithin = 2500 * time.Millisecond
	// tokenWait is how long an acknowledgement waits for a token to be stored. What
	// takes longer is the operation that the token resumed.
	tokenWait = 1500 * time.Millisecond
)

// Inlet is a platform's way into the [Hub]. It is safe for concurrent use.
type Inlet struct{ bridge *bridge }

// Receive stores the event or answers it on the spot, calls ack once, and returns ack's
// error. If the store fails it returns that error without calling ack: leave the event
// unacknowledged. It waits for no model or API, and for 2.5 s at most. Call it in order
// for the messages of one conversation; other events may overlap.
func (in *Inlet) Receive(ctx context.Context, event Event, ack func(Ack) error) error {
	b := in.bridge
	if event.ID == "" || event.From.User == "" {
		return errors.New("an event needs an ID and a sender")
	}
	ctx, cancel := context.WithTimeout(ctx, ackWithin)
	defer cancel()

	next, err := b.plan(ctx, event)
	if err != nil {
		return fmt.Errorf("reading event %s: %w", event.ID, err)
	}
	if next.ignore {
		return ack(Ack{})
	}
	// What is answered on the spot stores an empty task, so that only one replica answers.
	queued := next.task
	if next.now {
		queued = task{}
	}
	switch claimed, err := b.enqueue(ctx, digest(event.ID), queued); {
	case err != nil:
		return fmt.Errorf("storing event %s: %w", event.ID, err)
	case !claimed:
		return ack(Ack{Duplicate: true})
	case next.task.token != "":
		select {
		case <-b.performNow(ctx, next.task):
		case <-time.After(tokenWait):
		case <-ctx.Done():
		}
	case next.now:
		defer b.performNow(ctx, next.task)
	}
	return ack(next.ack)
}

// SetHealth reports nil once the platform is connected or standing by, and otherwise
// what is wrong and what to do. A platform is not ready until it has reported nil.
func (in *Inlet) SetHealth(err error) {
	before := *in.bridge.health.Swap(&err)
	switch {
	case err == nil && before != nil:
		in.bridge.log.Info("ready")
	case err != nil && (before == nil || before.Error() != err.Error()):
		in.bridge.log.Error("not ready", "error", err)
	}
}

// Hold waits until no other replica holds this platform, then calls run and returns its
// error. It cancels run's context when the hold may have been lost: call it again then.
func (in *Inlet) Hold(ctx context.Context, run func(context.Context) error) error {
	return in.bridge.store.Hold(ctx, in.bridge.traits.Name+"_connection", run)
}

// Logger returns the hub's logger, with the platform's name.
func (in *Inlet) Logger() *slog.Logger { return in.bridge.log }

func (b *bridge) enqueue(ctx context.Context, id string, t task) (bool, error) {
	queue := state.EventQueue(b.traits.Name)
	return b.store.Enqueue(ctx, state.Job{Queue: queue, ID: id, Lane: t.lane(), Payload: b.seal(t, queue)})
}

// performNow does a task ahead of the queue, and leaves it to the queue only if that fails.
func (b *bridge) performNow(ctx context.Context, t task) <-chan struct{} {
	ctx, done := context.WithoutCancel(ctx), make(chan struct{})
	b.onTheSpot.RLock()
	go func() {
		defer b.onTheSpot.RUnlock()
		defer close(done)
		err := contained(func() error { return b.perform(ctx, t, 1) })
		if err == nil {
			return
		}
		b.log.Warn("could not answer on the spot", "event", t.Event.ID, "error", err)
		if t.token != "" {
			t = t.saying("I could not finish connecting. Please connect again.")
		}
		if _, err := b.enqueue(ctx, "", t); err != nil {
			b.log.Error("an answer was lost", "event", t.Event.ID, "error", err)
		}
	}()
	return done
}

var errPanic = errors.New("panic")

// contained turns a panic into an error, as the queue does for the work that it runs.
func contained(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errPanic, cause)
		}
	}()
	return do()
}
