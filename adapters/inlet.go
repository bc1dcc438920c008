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
	// What is answered on the spot stores an empty job, so that only one replica answers.
	queued := next.job
	if next.now {
		queued = job{}
	}
	switch claimed, err := b.enqueue(ctx, digest(event.ID), queued); {
	case err != nil:
		return fmt.Errorf("storing event %s: %w", event.ID, err)
	case !claimed:
		return ack(Ack{Duplicate: true})
	case next.job.token != "":
		select {
		case <-b.runNow(ctx, next.job):
		case <-time.After(tokenWait):
		case <-ctx.Done():
		}
	case next.now:
		defer b.runNow(ctx, next.job)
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

func (b *bridge) enqueue(ctx context.Context, id string, j job) (bool, error) {
	queue := state.EventQueue(b.traits.Name)
	return b.store.Enqueue(ctx, state.Job{Queue: queue, ID: id, Lane: j.lane(), Payload: b.seal(j, queue)})
}

// runNow does a job ahead of the queue, and leaves it to the queue only if that fails.
func (b *bridge) runNow(ctx context.Context, j job) <-chan struct{} {
	ctx, done := context.WithoutCancel(ctx), make(chan struct{})
	b.immediate.RLock()
	go func() {
		defer b.immediate.RUnlock()
		defer close(done)
		err := catchPanic(func() error { return b.run(ctx, j, 1) })
		if err == nil {
			return
		}
		b.log.Warn("could not answer on the spot", "event", j.Event.ID, "error", err)
		if j.token != "" {
			j = j.saying("I could not finish connecting. Please connect again.")
		}
		if _, err := b.enqueue(ctx, "", j); err != nil {
			b.log.Error("an answer was lost", "event", j.Event.ID, "error", err)
		}
	}()
	return done
}

var errPanic = errors.New("panic")

// catchPanic turns a panic into an error, as the queue does for the work that it runs.
func catchPanic(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errPanic, cause)
		}
	}()
	return do()
}
