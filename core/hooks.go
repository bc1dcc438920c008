package core

import (
	"context"
	"time"

	"github.com/countersign-bot/countersign/core/model"
)

// Hooks let a host watch the engine. They run on the caller's goroutine, after
// the state is committed, and must be quick. They can change nothing.
type Hooks struct {
	// Turn is called once for each call that returns a [Result].
	Turn func(ctx context.Context, trace Trace)
	// Changed is called when this process has stored a confirmation or changed one.
	Changed func(ctx context.Context, confirmation Confirmation)
}

// Trace is what happened during one call. It holds no credential or masked value.
type Trace struct {
	// Call is the method's name in lower case, such as "chat".
	Call     string
	Caller   Person
	Started  time.Time
	Duration time.Duration
	// Status is empty if the call returned an error. Code is empty unless it failed.
	Status Status
	Code   Code
	// Confirmation is the id of the result's confirmation.
	Confirmation string
	Shortlist    []Candidate
	ModelCalls   []ModelCall
	APICalls     []APICall
	// Usage is the sum over ModelCalls.
	Usage model.Usage
}

// Candidate is a tool that retrieval ranked for a message.
type Candidate struct {
	Tool  string  `json:"tool"`
	Score float64 `json:"score"`
}

// ModelCall is one request to a model.
type ModelCall struct {
	// Purpose is "routing" or "presentation".
	Purpose  string
	Request  model.Request
	Response model.Response
	Err      error
	Duration time.Duration
}

// APICall is one use of a tool, with its retries and pages.
type APICall struct {
	// Purpose is "read", "lookup", "write" or "status".
	Purpose string
	Tool    string
	API     string
	Request Request
	// Outcome is "done", "refused", "not_sent" or "unknown".
	Outcome    string
	HTTPStatus int
	Duration   time.Duration
}
