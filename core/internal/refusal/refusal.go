// Package refusal is the error by which any part of the engine says no to a person. It
// becomes a failed result, and what the turn changed before it is still committed. Any
// other error means that the store or the context failed, and commits nothing.
package refusal

import (
	"errors"

	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/schema"
)

// Code classifies a refusal. The values are those of core.Code.
type Code string

// The reasons to refuse.
const (
	InvalidInput Code = "invalid_input"
	Forbidden    Code = "forbidden"
	NotFound     Code = "not_found"
	Stale        Code = "stale"
	RateLimited  Code = "rate_limited"
	ModelError   Code = "model_error"
	APIError     Code = "api_error"
	Unavailable  Code = "unavailable"
	NotConnected Code = "not_connected"
	TooLarge     Code = "too_large"
)

// Temporary reports whether the same call may fare better later.
func (c Code) Temporary() bool { return c == RateLimited || c == Unavailable || c == ModelError }

// Error is a refusal.
type Error struct {
	Code    Code
	Message messages.Message
	// Fields holds a sentence for each field at fault.
	Fields map[string]messages.Message
	// RetryAfter is how many seconds a rate limit still lasts.
	RetryAfter int
	// Connect names the API for which the caller must give their own token.
	Connect string
	// RecordGone marks an API's answer that the thing looked up does not exist.
	RecordGone bool
	// Denied marks the text of a `deny` rule.
	Denied bool
	// HeldBack means that an open circuit kept a call from being made.
	HeldBack bool
	// Brief means that its cause is about to pass, so that the turn is worth starting again.
	Brief bool
}

// New makes a refusal.
func New(code Code, message messages.Message) *Error { return &Error{Code: code, Message: message} }

// Values refuses values that will not do, with the first problem of each field.
func Values(problems []schema.Problem) *Error {
	refused := &Error{Code: InvalidInput, Fields: map[string]messages.Message{}}
	var sentences []messages.Message
	for _, problem := range problems {
		if _, said := refused.Fields[problem.Field]; !said {
			refused.Fields[problem.Field], sentences = problem.Message, append(sentences, problem.Message)
		}
	}
	delete(refused.Fields, "")
	refused.Message = messages.Sentences(sentences...)
	return refused
}

// As finds the refusal in an error.
func As(err error) (*Error, bool) { return errors.AsType[*Error](err) }

func (e *Error) Error() string { return e.Message.String() }
