package doctor

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/app"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/providers"
	"github.com/countersign-bot/countersign/store/memory"
)

func checkModels(ctx context.Context, compiled *config.Catalog) []Finding {
	models, err := providers.FromCatalog(compiled)
	if err != nil {
		return []Finding{{Subject: "models", Problem: err.Error(), Advice: "docs/models.md lists each provider's settings."}}
	}
	var findings []Finding
	declared := app.Declared(compiled)
	if declared.RoutingModel != nil {
		findings = append(findings, checkModel("routing", declared.RoutingModel, func() error { return probeRouting(ctx, compiled, models.Routing) }))
	}
	if declared.PresentationModel != nil {
		findings = append(findings, checkModel("presentation", declared.PresentationModel, func() error { return probeWording(ctx, models.Presentation) }))
	}
	if findings == nil {
		return []Finding{{Subject: "none is configured, so routing is lexical and forms collect the values"}}
	}
	return findings
}

func checkModel(purpose string, settings *catalog.Model, probe func() error) Finding {
	finding := Finding{Subject: purpose + ": " + settings.Provider + " " + settings.Model}
	if !app.Usable(settings) {
		finding.Problem, finding.Warning = notTried, true
	} else if err := probe(); err != nil {
		finding.Problem = err.Error()
		if failed, ok := errors.AsType[*model.Error](err); ok {
			finding.Problem, finding.Advice = failed.Error(), modelAdvice(failed, settings, purpose == "routing")
		}
	}
	return finding
}

// probeRouting has an engine of its own route a tool's title, so that the model gets the
// bot's real prompt and tools. Some refuse only a request that has tools. Nothing is run.
func probeRouting(ctx context.Context, compiled *config.Catalog, m model.Model) error {
	engine, err := core.New(ctx, core.Options{
		Catalog: compiled, Models: core.Models{Routing: m}, Store: memory.New(memory.Options{}), CredentialKeys: keyring.Generate(),
	})
	if err != nil {
		return err
	}
	message, tools := "Hello.", app.Declared(compiled).Tools
	if at := slices.IndexFunc(tools, func(tool *catalog.Tool) bool { return tool.Routable }); at >= 0 {
		message = tools[at].Title
	}
	_, err = engine.Propose(ctx, message)
	return err
}

// probeWording offers no tool, as a presentation model never gets one.
func probeWording(ctx context.Context, m model.Model) error {
	_, err := m.Generate(ctx, model.Request{System: "Answer briefly.", Messages: []model.Message{{Role: model.User, Text: "Reply with the word OK."}}})
	return err
}

func modelAdvice(failed *model.Error, settings *catalog.Model, routes bool) string {
	switch failed.Kind {
	case model.Unauthorized:
		if len(settings.Headers) > 0 {
			return "Check the key in the variable that api_key_env names, and the model's headers."
		}
		return "Check the key in the variable that api_key_env names."
	case model.QuotaExhausted:
		return "Add credit to the provider's account."
	case model.RateLimited:
		return "Try again later, or raise the account's rate limit."
	case model.BadRequest:
		return refusalAdvice(failed, settings, routes && !settings.NoTools)
	case model.Truncated:
		return "Raise max_tokens."
	case model.PromptTooLong:
		if settings.Provider == "ollama" {
			return "Raise context_tokens."
		}
		return "Use a model with a larger context."
	case model.Malformed:
		return "Check provider and base_url. If the model writes calls that cannot be read, set `tools: false` or use a stronger one."
	}
	return "Check base_url and that the provider is up, then try again."
}

// refusalAdvice names the setting that a refusal speaks of or, if it speaks of none, each that may be at fault.
func refusalAdvice(failed *model.Error, settings *catalog.Model, offeredTools bool) string {
	says := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(strings.ToLower(failed.Detail), sign) })
	}
	chat, missing := settings.API == "chat", failed.Status == http.StatusNotFound
	var suspects []string
	for _, setting := range []struct {
		name, advice string
		// A suspect may be at fault even if the refusal does not blame it.
		suspect, blamed bool
	}{
		{"headers", "Set anthropic-workspace-id in the model's headers to the id of a workspace that the key may use.",
			len(settings.Headers) > 0, says("workspace-id")},
		{"api", "Set `api: responses`.", chat && offeredTools && !missing, chat && says("responses")},
		{"api", "", settings.API == "responses" && settings.BaseURL != "", false},
		{"reasoning_effort", "Remove reasoning_effort, or give it a value that this model takes.",
			settings.ReasoningEffort != "", settings.ReasoningEffort != "" && says("effort", "think", "reasoning")},
		{"temperature", "Remove temperature, or give it a value that this model takes.",
			settings.Temperature != nil, settings.Temperature != nil && says("temperature")},
		{"max_tokens_field", "Check max_tokens, and that max_tokens_field is the name that this server reads.",
			false, chat && settings.MaxTokens > 0 && says("max_tokens", "max_completion_tokens")},
		{"max_tokens", "Give max_tokens a value that this model takes.", settings.MaxTokens > 0, says("max_tokens", "max_output_tokens")},
		{"tools", "Set `tools: false`, or use a model that takes tools.", offeredTools && !missing,
			offeredTools && says("support tool", "support function", "tool choice", "tool_choice", "tools are not", "tool use", "tools param")},
		{"base_url", "", settings.BaseURL != "" && (missing || failed.Status/100 == 3), false},
	} {
		if setting.blamed {
			return setting.advice
		}
		if setting.suspect {
			suspects = append(suspects, setting.name)
		}
	}
	advice := "Check the model's name, and that this key may use it."
	if len(suspects) > 0 {
		advice += " Then check these settings: " + strings.Join(suspects, ", ") + "."
	}
	return advice
}
