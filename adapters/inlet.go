package adapters

import (
	"context"
	"log/slog"
)

// Inlet is a platform's way into the [Hub]. It is safe for concurrent use.
type Inlet struct{ bridge *bridge }

// Receive stores the event or answers it on the spot, calls ack once, and returns ack's
// error. If the store fails it returns that error without calling ack: leave the event
// unacknowledged. It waits for no model or API, and for 2.5 s at most. Call it in order
// for the messages of one conversation; other events may overlap.
func (in *Inlet) Receive(ctx context.Context, event Event, ack func(Ack) error) error {
	return in.bridge.intake.receive(ctx, event, ack)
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
