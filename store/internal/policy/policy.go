// Package policy holds the periods and rules on which both stores must agree.
package policy

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/internal/state"
)

const (
	// RepeatWindow is how long receipts, job ids and posting notes are kept.
	// No platform repeats an event as late as this.
	RepeatWindow = 48 * time.Hour
	// RateWindow is how long a rate limit's window lasts from its first use.
	RateWindow = time.Minute

	firstBackoff   = 250 * time.Millisecond
	longestBackoff = time.Minute
)

var (
	// ErrLimit is returned for a listing that has no positive limit.
	ErrLimit = errors.New("a listing of confirmations needs a positive limit")
	// ErrClosed is returned by a store that has been closed.
	ErrClosed = errors.New("the store is closed")
)

// CardOf names the confirmation whose card a posting note is about, if any.
// The key of such a note starts with "card:ID:".
func CardOf(key string) state.ConfirmationID {
	rest, isCard := strings.CutPrefix(key, "card:")
	if !isCard {
		return ""
	}
	id, _, _ := strings.Cut(rest, ":")
	return state.ConfirmationID(id)
}

// Backoff is the wait after a job's attempt, counted from 1, has failed.
func Backoff(attempt int) time.Duration {
	wait := firstBackoff
	for ; attempt > 1 && wait < longestBackoff; attempt-- {
		wait *= 2
	}
	return min(wait, longestBackoff)
}

// Attempt runs a job once. A panic becomes an error.
func Attempt(ctx context.Context, worker state.Worker, attempt state.Attempt) (err error) {
	defer contain(&err)
	return worker.Handle(ctx, attempt)
}

// GiveUp tells the worker that a job has used its attempts. A panic becomes an error.
func GiveUp(ctx context.Context, worker state.Worker, payload []byte) (err error) {
	defer contain(&err)
	if worker.GiveUp != nil {
		worker.GiveUp(ctx, payload)
	}
	return nil
}

func contain(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
}
