package model

import "fmt"

// ErrorKind classifies a failure to get a reply.
type ErrorKind string

// The kinds of [Error]. Later releases may add more.
const (
	// Unavailable is a network failure, a timeout or a fault at the provider.
	Unavailable ErrorKind = "unavailable"
	// RateLimited passes with time.
	RateLimited ErrorKind = "rate_limited"
	// QuotaExhausted lasts until someone pays or raises a spending limit.
	QuotaExhausted ErrorKind = "quota_exhausted"
	// Unauthorized means that the provider refused the key.
	Unauthorized ErrorKind = "unauthorized"
	// PromptTooLong means that the request does not fit the model's context.
	PromptTooLong ErrorKind = "prompt_too_long"
	// BadRequest is any other refusal of the request, such as an unknown model.
	BadRequest ErrorKind = "bad_request"
	// Truncated means that the reply was cut off at the output limit.
	Truncated ErrorKind = "truncated"
	// Refused means that the model or a content filter declined to answer.
	Refused ErrorKind = "refused"
	// Malformed means that the reply could not be read.
	Malformed ErrorKind = "malformed"
)

// Error is a failure to get a finished reply from a model.
type Error struct {
	Kind ErrorKind
	// Status is the provider's HTTP status, or zero if it gave none.
	Status int
	// Detail is for the log, not for a person. It never holds the key.
	Detail string
}

// Error implements the error interface.
func (e *Error) Error() string {
	if e.Status == 0 {
		return fmt.Sprintf("model %s: %s", e.Kind, e.Detail)
	}
	return fmt.Sprintf("model %s (HTTP %d): %s", e.Kind, e.Status, e.Detail)
}
