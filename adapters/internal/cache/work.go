package cache

import (
	"context"
	"time"
)

type beganKey struct{}

// Begin marks the start of the work on one event. An answer that was asked for since is as fresh as one that the work asks for itself.
func Begin(ctx context.Context) context.Context {
	return context.WithValue(ctx, beganKey{}, time.Now())
}

// Began is the time of [Begin], if the context is that of an event.
func Began(ctx context.Context) (time.Time, bool) {
	began, ok := ctx.Value(beganKey{}).(time.Time)
	return began, ok
}
