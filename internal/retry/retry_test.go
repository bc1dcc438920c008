package retry

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

func TestAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		date := func(d time.Duration) string { return time.Now().Add(d).UTC().Format(http.TimeFormat) }
		for value, want := range map[string]time.Duration{
			"": 0, "2": 2 * time.Second, "0.5": time.Second / 2, "-1": 0, "soon": 0, "NaN": 0, "1e300": longest,
			date(time.Minute): time.Minute, date(-time.Minute): 0,
		} {
			if got := System.After(http.Header{"Retry-After": {value}}); got != want {
				t.Errorf("%q: got %v, want %v", value, got, want)
			}
		}
		if got := System.After(http.Header{"Retry-After": {"9"}, "Retry-After-Ms": {"20"}}); got != 20*time.Millisecond {
			t.Errorf("milliseconds come first: got %v", got)
		}
	})
}

func TestBackoffDoublesWithJitter(t *testing.T) {
	seen := map[time.Duration]bool{}
	for range 50 {
		pause := System.Backoff(time.Second, 3)
		if seen[pause] = true; pause < 2*time.Second || pause > 4*time.Second {
			t.Fatalf("got %v", pause)
		}
	}
	if len(seen) == 1 {
		t.Error("no jitter")
	}
}

func TestWaitDoesNotSleepIntoADeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
		defer cancel()
		start := time.Now()
		if !System.Wait(ctx, 2*time.Second) || System.Wait(ctx, 2*time.Second) || time.Since(start) != 2*time.Second {
			t.Errorf("want one pause of 2s, waited %v", time.Since(start))
		}
	})
}
