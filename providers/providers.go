// Package providers builds the models that a configuration names. A host that
// wants only one provider can use that provider's own package.
// Building a model does no I/O.
package providers

import (
	"fmt"
	"net/http"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/publicnet"
	"github.com/countersign-bot/countersign/providers/anthropic"
	"github.com/countersign-bot/countersign/providers/cohere"
	"github.com/countersign-bot/countersign/providers/internal/wire"
	"github.com/countersign-bot/countersign/providers/mistral"
	"github.com/countersign-bot/countersign/providers/ollama"
	"github.com/countersign-bot/countersign/providers/openai"
)

// FromCatalog returns the configured models. One that is not configured is nil.
// Under a restricted configuration they reach public addresses only. It does no I/O.
func FromCatalog(compiled *config.Catalog) (core.Models, error) {
	c := catalog.Unseal((*catalog.Sealed)(compiled))
	var transport http.RoundTripper
	if c.PublicOnly {
		confined := wire.NewTransport()
		publicnet.Confine(confined)
		transport = confined
	}
	routing, err := build(c.RoutingModel, transport)
	if err != nil {
		return core.Models{}, fmt.Errorf("models.routing: %w", err)
	}
	presentation, err := build(c.PresentationModel, transport)
	if err != nil {
		return core.Models{}, fmt.Errorf("models.presentation: %w", err)
	}
	return core.Models{Routing: routing, Presentation: presentation}, nil
}

func build(m *catalog.Model, transport http.RoundTripper) (model.Model, error) {
	if m == nil {
		return nil, nil
	}
	built, err := ofProvider(m, transport)
	if client, ok := built.(*wire.Client); ok {
		client.SetHeaders(m.Headers)
	}
	return built, err
}

func ofProvider(m *catalog.Model, transport http.RoundTripper) (model.Model, error) {
	// Three providers take the same options, which the conversions below hold them to.
	shared := mistral.Options{
		Model: m.Model, APIKey: m.APIKey, BaseURL: m.BaseURL, Timeout: m.Timeout, MaxTokens: m.MaxTokens,
		Transport: transport, Temperature: m.Temperature, ReasoningEffort: m.ReasoningEffort, NoTools: m.NoTools,
	}
	switch m.Provider {
	case "mistral":
		return mistral.New(shared), nil
	case "anthropic":
		return anthropic.New(anthropic.Options(shared)), nil
	case "cohere":
		return cohere.New(cohere.Options(shared)), nil
	case "openai":
		return openai.New(openai.Options{
			Model: m.Model, APIKey: m.APIKey, BaseURL: m.BaseURL, Timeout: m.Timeout, MaxTokens: m.MaxTokens,
			Transport: transport, Temperature: m.Temperature, ReasoningEffort: m.ReasoningEffort, NoTools: m.NoTools, Responses: m.API == "responses",
			UseMaxTokens: m.MaxTokensField == "max_tokens",
		}), nil
	case "ollama":
		return ollama.New(ollama.Options{
			Model: m.Model, APIKey: m.APIKey, BaseURL: m.BaseURL, Timeout: m.Timeout, MaxTokens: m.MaxTokens,
			Transport: transport, Temperature: m.Temperature, ReasoningEffort: m.ReasoningEffort, NoTools: m.NoTools, ContextTokens: m.ContextTokens,
		}), nil
	}
	return nil, fmt.Errorf("there is no provider %q", m.Provider)
}
