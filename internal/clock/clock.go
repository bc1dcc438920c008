// Package clock is how the engine and the hub read the time and wait. They are given
// one [Clock] and use no other, so that a simulation can stand in for time.
//
// It measures how long things take in one process. What is stored is on the store's clock.
package clock

import (
	"context"
	"time"
)

// Clock is safe for concurrent use.
type Clock interface {
	Now() time.Time
	// After is as [time.After].
	After(wait time.Duration) <-chan time.Time
	// WithTimeout is as [context.WithTimeout], with a deadline on this clock.
	WithTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc)
}

// System is the machine's clock.
var System Clock = system{}

type system struct{}

func (system) Now() time.Time { return time.Now() }

func (system) After(wait time.Duration) <-chan time.Time { return time.After(wait) }

func (system) WithTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, limit)
}

// Since is as [time.Since].
func Since(c Clock, start time.Time) time.Duration { return c.Now().Sub(start) }

// Sleep waits, unless ctx ends first. It then returns ctx's error.
func Sleep(ctx context.Context, c Clock, wait time.Duration) error {
	select {
	case <-ctx.Done():
	case <-c.After(wait):
	}
	return ctx.Err()
}
