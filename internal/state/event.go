package state

import (
	"context"
	"time"
)

// HookEvents are what other systems have sent. They are read by key with [Records.Load], and written by [Records.Commit].
type HookEvents interface {
	// DueEvents lists the keys of those whose Due has passed, longest overdue first.
	DueEvents(ctx context.Context, limit int) ([]string, error)
	// ShownEvents lists those of the hooks that are Shown, newest first.
	ShownEvents(ctx context.Context, hooks []string, limit int) ([]HookEvent, error)
	// Storms has an entry for each hook that has Held events.
	Storms(ctx context.Context) ([]Storm, error)
}

// HookEvent is the last event that a hook had under a key.
type HookEvent struct {
	Key, Hook string
	// Version is zero before the first commit, and grows by one with each.
	Version int64
	At      time.Time
	// Due is set while its card is still to be made.
	Due time.Time
	// KeepUntil is when the store may forget it, unless it is Held.
	KeepUntil time.Time
	// Shown means that it has a message. Held means that a storm kept it from having one, and nobody has been told yet.
	Shown, Held bool
	// Data is encoded and sealed by the engine.
	Data []byte
}

// StormSettles is longer than an event usually takes from its At to its commit, so that a count stays true.
const StormSettles = time.Second

// Storm is a hook's Held events.
type Storm struct {
	Hook        string
	First, Last time.Time
	// Count is of those up to Until, which is [StormSettles] ago.
	Count int
	Until time.Time
}
