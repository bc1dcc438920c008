package adapters

import (
	"context"
	"log/slog"

	"github.com/countersign-bot/countersign/core"
)

// Options adjust a [Hub]. The zero value is ready to use.
type Options struct {
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
}

// Hub joins an engine to chat platforms.
type Hub struct{}

// New attaches the platforms to the engine.
func New(engine *core.Engine, options Options, platforms ...Platform) (*Hub, error) {
	panic("skeleton")
}

// Run listens to each platform and works its queues until ctx ends, then finishes what
// is in hand and returns nil. Run [core.Engine.Run] beside it.
func (h *Hub) Run(ctx context.Context) error { panic("skeleton") }

// Ready returns nil if every platform has reported itself healthy, and otherwise what is wrong.
func (h *Hub) Ready() error { panic("skeleton") }

// Inlet is a platform's way into the [Hub]. It is safe for concurrent use.
type Inlet struct{}

// Receive stores the event or answers it on the spot, calls ack once, and returns ack's
// error. If the store fails it returns that error without calling ack: leave the event
// unacknowledged. It waits only for the store, and for 2.5 s at most. Call it in order
// for the messages of one conversation; other events may overlap.
func (in *Inlet) Receive(ctx context.Context, event Event, ack func(Ack) error) error {
	panic("skeleton")
}

// SetHealth reports nil once the platform is connected or standing by, and otherwise
// what is wrong and what to do. A platform is not ready until it has reported nil.
func (in *Inlet) SetHealth(err error) { panic("skeleton") }

// Hold waits until no other replica holds this platform, then calls run and returns its
// error. It cancels run's context when the hold may have been lost: call it again then.
func (in *Inlet) Hold(ctx context.Context, run func(context.Context) error) error {
	panic("skeleton")
}

// Logger returns the hub's logger, with the platform's name.
func (in *Inlet) Logger() *slog.Logger { panic("skeleton") }
