package adapters

import (
	"errors"
	"time"
)

// ErrMessageGone means that a message was deleted. A card is then posted again.
var ErrMessageGone = errors.New("the message no longer exists")

// RateLimitError means that the platform did nothing and asks for a wait. Only
// the card or conversation concerned waits.
type RateLimitError struct{ Wait time.Duration }

func (e *RateLimitError) Error() string { return "rate limited for " + e.Wait.String() }

// PermanentError means that the platform did nothing and that trying again would
// not help: the channel is gone, a permission is missing, an interaction has expired.
type PermanentError struct {
	// Err is the cause, for the log.
	Err error
	// Advice is a sentence that says what to do, such as "Invite the bot to the
	// channel." It is logged, and may be shown to a person.
	Advice string
}

func (e *PermanentError) Error() string {
	if e.Err == nil {
		return e.Advice
	}
	return e.Err.Error()
}

// Unwrap returns the cause.
func (e *PermanentError) Unwrap() error { return e.Err }
