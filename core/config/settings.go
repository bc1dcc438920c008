package config

import (
	"maps"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Small container images have no time zone files.

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/state"
)

func (c *compiler) assistant(f fields) {
	assistant := catalog.Assistant{
		Name:         f.text("name", ""),
		Instructions: f.text("instructions", ""),
		Language:     f.text("language", ""),
		Timezone:     time.UTC,
		History:      f.integer("history", 12, 0, 200),
	}
	if strings.EqualFold(assistant.Language, "auto") {
		assistant.Language = ""
	}
	if n := f.scalar("timezone"); n != nil {
		var err error
		if assistant.Timezone, err = time.LoadLocation(n.text); err != nil {
			c.fail(n.position, "timezone must be a name such as Europe/Berlin or UTC, not %q", n.text)
		}
	}
	c.out.Assistant = assistant
	c.languages(f)
}

func (c *compiler) limits(f fields) {
	c.out.Limits = catalog.Limits{
		MessagesPerUser:   f.integer("messages_per_user", 60, 0, unbounded),
		ToolCalls:         f.integer("tool_calls", 1200, 0, unbounded),
		ModelCalls:        f.integer("model_calls", 600, 0, unbounded),
		OpenConfirmations: f.integer("open_confirmations", 50, 0, unbounded),
	}
}

func (c *compiler) retention(f fields) {
	c.out.Retention = catalog.Retention{
		Sessions:      f.duration("sessions", 720*time.Hour),
		Confirmations: f.duration("confirmations", 0),
		Audit:         f.duration("audit", 0),
	}
}

func (c *compiler) models(f fields) {
	if f.has("routing") {
		c.out.RoutingModel = c.model(f.pair("routing"))
	}
	if f.has("presentation") {
		c.out.PresentationModel = c.model(f.pair("presentation"))
	}
}

// providerDefaults are where each provider's own service is, and the usual variable for its key.
var providerDefaults = map[string]struct{ origin, keyVariable string }{
	"openai":    {"https://api.openai.com", "OPENAI_API_KEY"},
	"anthropic": {"https://api.anthropic.com", "ANTHROPIC_API_KEY"},
	"mistral":   {"https://api.mistral.ai", "MISTRAL_API_KEY"},
	"cohere":    {"https://api.cohere.com", "COHERE_API_KEY"},
	"ollama":    {"http://localhost:11434", ""},
}

func (c *compiler) model(p pair) *catalog.Model {
	f := c.declared(pair{p.key, c.withVariables(p.value)}, modelSection)
	f.require("provider", "model")
	model := &catalog.Model{
		Provider:        f.oneOf("provider", "", "openai", "anthropic", "mistral", "cohere", "ollama"),
		Model:           f.text("model", unsetText),
		BaseURL:         c.baseURL(f),
		APIKey:          c.secret(f, "api_key"),
		Timeout:         f.positiveDuration("timeout", time.Minute),
		NoTools:         !f.boolean("tools", true),
		MaxTokens:       f.integer("max_tokens", 0, 1, unbounded),
		Temperature:     c.temperature(f),
		ReasoningEffort: f.text("reasoning_effort", ""),
		ContextTokens:   f.integer("context_tokens", 0, 1, unbounded),
	}
	public, secret := c.fixedHeaders(f)
	if maps.Copy(public, secret); len(public) > 0 {
		model.Headers = public
	}
	if model.Provider == "" {
		if f.has("provider") && f.get("provider").standIn {
			model.Provider, model.BaseURL = "ollama", unsetOrigin
		}
		return model
	}
	if model.Provider == "openai" {
		// OpenAI's own current models take tools only on the Responses API, which most other servers lack.
		usual := "responses"
		if f.has("base_url") || f.has("max_tokens_field") {
			usual = "chat"
		}
		model.API = f.oneOf("api", usual, "chat", "responses")
		model.MaxTokensField = f.oneOf("max_tokens_field", "", "max_completion_tokens", "max_tokens")
		if model.API == "responses" {
			f.forbid("is only for api: chat", "max_tokens_field")
		}
	} else {
		f.forbid("is only for the provider openai", "api", "max_tokens_field")
	}
	if model.Provider != "ollama" {
		f.forbid("is only for the provider ollama", "context_tokens")
	}
	if !f.has("base_url") && !f.doubtful {
		c.useProvidersService(f, model)
	}
	return model
}

// useProvidersService reads the usual key variable, which no other address is given unasked.
func (c *compiler) useProvidersService(f fields, model *catalog.Model) {
	at, defaults := f.get("provider").position, providerDefaults[model.Provider]
	c.checkOrigin(at, defaults.origin)
	if !f.hasSecret("api_key") && defaults.keyVariable != "" {
		model.APIKey = c.keep(c.secretVariable(at, defaults.keyVariable))
	}
	if model.APIKey == unsetSecret {
		model.BaseURL = unsetOrigin
	}
}

func (c *compiler) temperature(f fields) *float64 {
	n := f.scalar("temperature")
	if n == nil {
		return nil
	}
	value, err := strconv.ParseFloat(n.text, 64)
	if !(err == nil && value >= 0 && value <= 2) {
		c.fail(n.position, "temperature must be a number from 0 to 2, not %q", n.shown())
		return nil
	}
	// Only a warning, because a proxy may take more, and such a file has always compiled.
	if provider := f.get("provider"); value > 1 && provider != nil && provider.text == "anthropic" {
		c.warn(n.position, "Anthropic refuses every call with a temperature above 1")
	}
	return &value
}

// botName is the main file's to give.
func (c *compiler) botName(files []fields) {
	for _, included := range files[1:] {
		included.forbid("belongs in the main file", "name")
	}
	if c.out.Name = files[0].text("name", state.DefaultName); !state.ValidName(c.out.Name) {
		c.fail(files[0].get("name").position, "name must be %s, not %q", state.NameRule, c.out.Name)
	}
}
