// Package retry times the pauses between attempts at an HTTP request. It starts none that would outlast its deadline.
package retry

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/random"
)

// Longer than any caller waits, and far from overflowing.
const longest = 24 * time.Hour

// Pauses are timed by a clock, with jitter from a random source.
type Pauses struct {
	Clock  clock.Clock
	Random *random.Source
}

// System pauses in real time.
var System = Pauses{clock.System, random.New()}

// After returns the pause that an answer asks for, or zero.
func (p Pauses) After(header http.Header) time.Duration {
	if millis, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil && millis > 0 {
		return duration(millis, time.Millisecond)
	}
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return duration(seconds, time.Second)
	}
	if date, err := http.ParseTime(value); err == nil {
		return min(max(date.Sub(p.Clock.Now()), 0), longest)
	}
	return 0
}

func duration(count float64, unit time.Duration) time.Duration {
	return time.Duration(min(count*float64(unit), float64(longest)))
}

// Backoff returns a random pause from half of first up to first, doubled for each attempt after the first.
func (p Pauses) Backoff(first time.Duration, tried int) time.Duration {
	half := first << min(tried-1, 10) / 2
	return half + p.Random.Below(half)
}

// Wait reports whether ctx outlived the pause. It does not start one that ctx's deadline would cut short.
func (p Pauses) Wait(ctx context.Context, pause time.Duration) bool {
	if deadline, ok := ctx.Deadline(); ok && deadline.Sub(p.Clock.Now()) <= pause {
		return false
	}
	return clock.Sleep(ctx, p.Clock, pause) == nil
}
