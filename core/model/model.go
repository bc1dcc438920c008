// Package model is the contract between the engine and a language model.
//
// A model only proposes. Nothing in a [Response] is trusted: the engine checks
// every call against the catalog, and no text approves anything.
package model

import (
	"context"
	"encoding/json"
)

// Model answers one request at a time. Implementations are safe for concurrent
// use, make their own bounded retries, and stop when the context ends.
type Model interface {
	// Capabilities returns the same value on every call and does no I/O.
	Capabilities() Capabilities
	// Generate returns a finished reply. A truncated or refused reply is an
	// [*Error], returned beside a Response that holds only the Usage.
	Generate(ctx context.Context, request Request) (Response, error)
}

// Capabilities says what a [Request] may ask of a model.
type Capabilities struct {
	// Tools reports that the model takes Request.Tools. Without it, the engine
	// describes the tools in the prompt and reads the call from a JSON reply.
	Tools bool
	// StructuredOutput reports that the model takes Request.Output.
	StructuredOutput bool
	// MaxTools is the most tools in one request. Zero means no known limit.
	MaxTools int
}

// Request is one prompt. Tools and Output are never set together.
type Request struct {
	// System holds the instructions.
	System string
	// Messages is the conversation, oldest first. It ends with a [User] message.
	Messages []Message
	// Tools are the calls that the model may propose. It may also propose none.
	Tools []Tool
	// Output, when set, is the JSON Schema of an object that the reply's text must be.
	Output json.RawMessage
}

// Role says who wrote a [Message].
type Role string

// The writers of messages.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// Message is one turn of a conversation.
type Message struct {
	Role Role
	Text string
}

// Tool describes a call that a model may propose.
type Tool struct {
	// Name matches ^[A-Za-z][A-Za-z0-9_]{0,63}$.
	Name        string
	Description string
	// Input is the JSON Schema of the arguments: an object, with no $ref.
	Input json.RawMessage
}

// Response is a model's reply.
type Response struct {
	// Text is what the model said, without its reasoning.
	Text string
	// Calls are the proposed calls, in the model's order.
	Calls []Call
	Usage Usage
}

// Call is a proposed use of a tool.
type Call struct {
	Name string
	// Args is as the model wrote it, so numbers keep their digits. It may be invalid JSON.
	Args json.RawMessage
}

// Usage counts tokens. Input includes cached tokens, and Output reasoning tokens.
type Usage struct {
	Input  int `json:"input"`
	Output int `json:"output"`
}
