// Package cohere reaches Cohere's models through version 2 of its Chat API.
// A model is safe for concurrent use, retries within its timeout, and keeps its key out of errors.
package cohere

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
	// APIKey is sent with each request, and appears in no error.
	APIKey string
	// BaseURL defaults to https://api.cohere.com.
	BaseURL string
	// Timeout bounds one Generate with its retries. The default is a minute.
	Timeout time.Duration
	// MaxTokens bounds a reply, reasoning included. Zero leaves it to the provider.
	MaxTokens int
	// Temperature is not sent when nil.
	Temperature *float64
	// ReasoningEffort turns thinking off if it is "none", and on if it is any other word.
	ReasoningEffort string
	// NoTools declares that the model has no native tool calls.
	NoTools bool
	// Transport replaces the network.
	Transport http.RoundTripper
}

// New returns a model that is safe for concurrent use. It does no I/O.
func New(options Options) model.Model {
	return &wire.Client{
		URL:       wire.Endpoint(cmp.Or(options.BaseURL, "https://api.cohere.com"), "/v2", "/chat"),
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
	Model          string         `json:"model"`
	Messages       []wire.Message `json:"messages"`
	Tools          []wire.Tool    `json:"tools,omitempty"`
	ResponseFormat mode           `json:"response_format,omitzero"`
	MaxTokens      int            `json:"max_tokens,omitempty"`
	Temperature    *float64       `json:"temperature,omitempty"`
	Thinking       mode           `json:"thinking,omitzero"`
	Stream         bool           `json:"stream"`
}

type mode struct {
	Type string `json:"type"`
}

func (f format) Encode(request model.Request) any {
	out := &chatRequest{
		Model:       f.Model,
		Messages:    wire.Messages(wire.SystemWithOutput(request), request.Messages),
		Tools:       wire.Tools(request.Tools),
		MaxTokens:   f.MaxTokens,
		Temperature: f.Temperature,
	}
	if len(request.Output) > 0 {
		out.ResponseFormat.Type = "json_object"
	}
	switch f.ReasoningEffort {
	case "":
	case "none":
		out.Thinking.Type = "disabled"
	default:
		out.Thinking.Type = "enabled"
	}
	return out
}

// tokens are typed as numbers, and may come as 12.0.
type tokens struct {
	Input  float64 `json:"input_tokens"`
	Output float64 `json:"output_tokens"`
}

func (format) Decode(body []byte, _ model.Request) (model.Response, error) {
	var answer struct {
		Message      *wire.Reply `json:"message"`
		FinishReason string      `json:"finish_reason"`
		Usage        struct {
			Tokens tokens `json:"tokens"`
			Billed tokens `json:"billed_units"`
		} `json:"usage"`
	}
	if err := json.Unmarshal(body, &answer); err != nil {
		return model.Response{}, err
	}
	used := cmp.Or(answer.Usage.Tokens, answer.Usage.Billed)
	return answer.Message.Response(answer.FinishReason, model.Usage{Input: int(used.Input), Output: int(used.Output)})
}
