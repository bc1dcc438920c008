// Package ollama reaches models that Ollama serves, through its own chat API.
// A model is safe for concurrent use, retries within its timeout, and keeps its key out of errors.
package ollama

import (
	"cmp"
	"encoding/json"
	"net/http"
	"time"

	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/providers/internal/wire"
)

// Options configure a model. Only Model has no usable zero value.
type Options struct {
	// Model is the provider's name for it.
	Model string
	// APIKey is needed only for a hosted server. It appears in no error.
	APIKey string
	// BaseURL defaults to http://localhost:11434.
	BaseURL string
	// Timeout bounds one Generate with its retries. The default is a minute.
	Timeout time.Duration
	// MaxTokens bounds a reply, reasoning included. Zero leaves it to the provider.
	MaxTokens int
	// Temperature is not sent when nil.
	Temperature *float64
	// ReasoningEffort is sent as `think`, unless empty. "none" turns thinking off.
	ReasoningEffort string
	// NoTools declares that the model has no native tool calls.
	NoTools bool
	// ContextTokens is the context window to ask for. The default is 16,384.
	ContextTokens int
	// Transport replaces the network.
	Transport http.RoundTripper
}

// Ollama's own default, 4,096 on most machines, is too small for a shortlist of tools.
const defaultContextTokens = 16384

// New returns a model that is safe for concurrent use. It does no I/O.
func New(options Options) model.Model {
	return &wire.Client{
		URL:       wire.Endpoint(cmp.Or(options.BaseURL, "http://localhost:11434"), "/api", "/chat"),
		Header:    wire.Header(options.APIKey),
		Key:       options.APIKey,
		Timeout:   options.Timeout,
		Transport: options.Transport,
		NoTools:   options.NoTools,
		Format:    format{options},
	}
}

type format struct{ Options }

type chatRequest struct {
	Model    string          `json:"model"`
	Messages []wire.Message  `json:"messages"`
	Tools    []wire.Tool     `json:"tools,omitempty"`
	Format   json.RawMessage `json:"format,omitempty"`
	Options  sampling        `json:"options"`
	// Think is false or a level.
	Think  any  `json:"think,omitempty"`
	Stream bool `json:"stream"`
	// Left out, these two let the server drop the start of a long prompt without a word.
	Truncate bool `json:"truncate"`
	Shift    bool `json:"shift"`
}

type sampling struct {
	ContextTokens int      `json:"num_ctx"`
	MaxTokens     int      `json:"num_predict,omitempty"`
	Temperature   *float64 `json:"temperature,omitempty"`
}

func (f format) Encode(request model.Request) any {
	out := &chatRequest{
		Model:    f.Model,
		Messages: wire.Messages(request.System, request.Messages),
		Tools:    wire.Tools(request.Tools),
		Format:   request.Output,
		Options:  sampling{cmp.Or(f.ContextTokens, defaultContextTokens), f.MaxTokens, f.Temperature},
	}
	switch f.ReasoningEffort {
	case "":
	case "none":
		out.Think = false
	default:
		out.Think = f.ReasoningEffort
	}
	return out
}

func (format) Decode(body []byte, _ model.Request) (model.Response, error) {
	var answer struct {
		Message    *wire.Reply `json:"message"`
		DoneReason string      `json:"done_reason"`
		Input      int         `json:"prompt_eval_count"`
		Output     int         `json:"eval_count"`
	}
	if err := json.Unmarshal(body, &answer); err != nil {
		return model.Response{}, err
	}
	return answer.Message.Response(answer.DoneReason, model.Usage{Input: answer.Input, Output: answer.Output})
}
