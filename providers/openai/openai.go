// Package openai reaches OpenAI's models, and any server that speaks Chat Completions.
// A model is safe for concurrent use, retries within its timeout, and keeps its key out of errors.
package openai

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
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
	// BaseURL includes the version, and defaults to https://api.openai.com/v1.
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
	// Responses selects the Responses API in place of Chat Completions.
	Responses bool
	// UseMaxTokens sends MaxTokens to Chat Completions as max_tokens, for a server that ignores max_completion_tokens.
	UseMaxTokens bool
	// Transport replaces the network.
	Transport http.RoundTripper
}

// New returns a model that is safe for concurrent use. It does no I/O.
func New(options Options) model.Model {
	base := strings.TrimRight(cmp.Or(options.BaseURL, "https://api.openai.com/v1"), "/")
	path, format := "/chat/completions", wire.Format(completions(options, base))
	if options.Responses {
		path, format = "/responses", responses{options}
	}
	return &wire.Client{
		URL:       base + path,
		Header:    wire.Header(options.APIKey),
		Key:       options.APIKey,
		Timeout:   options.Timeout,
		Transport: options.Transport,
		NoTools:   options.NoTools,
		MaxTools:  128,
		Format:    format,
	}
}

func completions(options Options, base string) wire.Completions {
	format := wire.Completions{Model: options.Model, Temperature: options.Temperature, ReasoningEffort: options.ReasoningEffort}
	if options.UseMaxTokens {
		format.MaxTokens = options.MaxTokens
	} else {
		format.MaxCompletionTokens = options.MaxTokens
	}
	// OpenAI may keep an exchange unless it is told not to. Other servers may refuse the field.
	if address, err := url.Parse(base); err == nil && strings.HasSuffix("."+strings.ToLower(address.Hostname()), ".api.openai.com") {
		format.Store = new(false)
	}
	return format
}
