// Package retry times the pauses between attempts at an HTTP request.
package retry

import (
	"context"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

// Longer than any caller waits, and far from overflowing.
const longest = 24 * time.Hour

// After returns the pause that an answer asks for, or zero.
func After(header http.Header) time.Duration {
	if millis, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil && millis > 0 {
		return duration(millis, time.Millisecond)
	}
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return duration(seconds, time.Second)
	}
	if date, err := http.ParseTime(value); err == nil {
		return min(max(time.Until(date), 0), longest)
	}
	return 0
}

func duration(count float64, unit time.Duration) time.Duration {
	return time.Duration(min(count*float64(unit), float64(longest)))
}

// Backoff returns a random pause from half of first up to first, doubled for each attempt after the first.
func Backoff(first time.Duration, tried int) time.Duration {
	half := first << min(tried-1, 10) / 2
	return half + rand.N(half)
}

// Wait reports whether ctx outlived the pause. It does not start one that ctx's deadline would cut short.
func Wait(ctx context.Context, pause time.Duration) bool {
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) <= pause {
		return false
	}
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
