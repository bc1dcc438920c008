// Package mistral reaches Mistral's models.
// A model is safe for concurrent use, retries within its timeout, and keeps its key out of errors.
package mistral

import (
	"cmp"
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
	// BaseURL defaults to https://api.mistral.ai.
	BaseURL string
	// Timeout bounds one Generate with its retries. The default is a minute.
	Timeout time.Duration
	// MaxTokens bounds a reply, reasoning included. Zero leaves it to the provider.
	MaxTokens int
	// Temperature is not sent when nil.
	Temperature *float64
	// ReasoningEffort is sent as it is, unless empty.
	ReasoningEffort string
	// NoTools declares that the model has no native tool calls.
	NoTools bool
	// Transport replaces the network.
	Transport http.RoundTripper
}

// New returns a model that is safe for concurrent use. It does no I/O.
func New(options Options) model.Model {
	return &wire.Client{
		URL:       wire.Endpoint(cmp.Or(options.BaseURL, "https://api.mistral.ai"), "/v1", "/chat/completions"),
		Header:    wire.Header(options.APIKey),
		Key:       options.APIKey,
		Timeout:   options.Timeout,
		Transport: options.Transport,
		NoTools:   options.NoTools,
		MaxTools:  128,
		Format: wire.Completions{
			Model: options.Model, MaxTokens: options.MaxTokens, Temperature: options.Temperature, ReasoningEffort: options.ReasoningEffort,
		},
	}
}
