// Package request turns checked values into an HTTP request, and that into an outcome.
package request

// SKELETON: the signatures are agreed; the bodies are to be written.

import (
	"context"
	"net/http"
	"time"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
)

// Prepared is a request with everything but its credential. It is a stored format.
type Prepared struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	// Headers include Content-Type and the idempotency key, which comes from the Env's Seed.
	Headers map[string]string `json:"headers,omitempty"`
	Body    string            `json:"body,omitempty"`
}

// Prepare maps values to a request. The same inputs give the same bytes. A value
// that does not fit is an *expr.Error. With a hiding Env, it gives the request to show.
func Prepare(tool *catalog.Tool, env *expr.Env) (Prepared, error) { panic("skeleton") }

// Outcome is what is known about a request.
type Outcome string

// The four outcomes.
const (
	NotSent Outcome = "not_sent"
	Refused Outcome = "refused"
	Done    Outcome = "done"
	Unknown Outcome = "unknown"
)

// Attempt is one try at sending. It is a stored format.
type Attempt struct {
	Outcome Outcome `json:"outcome"`
	Status  int     `json:"status,omitempty"`
	Millis  int64   `json:"ms"`
}

// Result is how a call ended.
type Result struct {
	Outcome Outcome
	// Status is the last answer's, or zero.
	Status int
	// Headers are in lower case, without cookies or credentials.
	Headers map[string]string
	// Body is free-form JSON, or a string for a text answer, with every known credential
	// removed and its private fields still in. Pages are merged into one.
	Body any
	// More means that pagination stopped at its bound.
	More bool
	// Problem is one sentence for a person, with the API's own declared and redacted message. It is
	// set for every outcome but Done, and for Done when the body was too large, unreadable or against its schema.
	Problem string
	// Cause is for the log. It holds no credential.
	Cause error
	// Unhealthy reports a fault that counts towards opening the circuit.
	Unhealthy bool
	Attempts  []Attempt
}

// Call is a request to send.
type Call struct {
	Tool    *catalog.Tool
	Request Prepared
	// Token is the requester's own, for an API that takes one.
	Token string
}

// Client sends requests to a catalog's APIs. It is safe for concurrent use.
type Client struct{}

// NewClient uses the network unless a transport is given.
func NewClient(c *catalog.Catalog, transport http.RoundTripper) *Client { panic("skeleton") }

// Send makes the call, with retries and, for a read, pages. No attempt starts after ctx ends.
func (c *Client) Send(ctx context.Context, call Call) Result { panic("skeleton") }

// CloseIdle releases idle connections.
func (c *Client) CloseIdle() { panic("skeleton") }

// Budget is the longest that Send takes for a write by this tool.
func Budget(tool *catalog.Tool) time.Duration { panic("skeleton") }
