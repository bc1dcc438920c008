package doctor

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/countersign-bot/countersign/core/config"
)

func TestModelsAreProbedAsTheBotCallsThem(t *testing.T) {
	t.Parallel()
	const (
		// It is a reply in each of the formats, and a call where the format is Chat Completions.
		reply = `{"choices":[{"message":{"tool_calls":[{"function":{"name":"purge","arguments":"{}"}}]}}],"message":{"content":"OK"},"content":[],"output":[]}`
		tools = `"name":"purge"`
	)
	for _, c := range []struct{ model, refuses, saying, advice string }{
		{"routing: {provider: openai", "nothing", "", ""},
		{"routing: {provider: openai", tools, "Function tools with reasoning_effort are not supported. Use /v1/responses.", "Set `api: responses`."},
		{"routing: {provider: ollama", tools, "gemma does not support tools", "Set `tools: false`"},
		{"routing: {provider: ollama, tools: false", tools, "gemma does not support tools", ""},
		{"presentation: {provider: ollama", tools, "gemma does not support tools", ""},
		{"routing: {provider: anthropic", "", "anthropic-workspace-id is required", "in the model's headers"},
		{"routing: {provider: anthropic, reasoning_effort: low, temperature: 1", "", "This model does not support the effort parameter.", "Remove reasoning_effort"},
		{"presentation: {provider: anthropic, reasoning_effort: low, temperature: 1", "", "temperature is deprecated", "Remove temperature"},
		{"routing: {provider: openai, max_tokens: 9", "", "Unknown field: max_completion_tokens", "max_tokens_field"},
		{"routing: {provider: mistral, reasoning_effort: low, temperature: 1", "", "Invalid request.", "settings: reasoning_effort, temperature, tools."},
	} {
		var requests atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), c.refuses) {
				http.Error(w, fmt.Sprintf(`{"error":%q}`, c.saying), http.StatusBadRequest)
				return
			}
			_, _ = io.WriteString(w, reply)
		}))
		t.Cleanup(server.Close)
		compiled, err := config.Parse("bot.yaml", fmt.Appendf(nil, `version: 1
models:
  %s, model: m, base_url: %[2]q}
apis:
  cache: {base_url: %[2]q}
tools:
  purge: {description: Purge the cache., request: {api: cache, method: GET, path: /purge}}
`, c.model, server.URL), config.Options{})
		if err != nil {
			t.Fatal(err)
		}
		got := checkModels(t.Context(), compiled)[0]
		if (got.Problem == "") != (c.advice == "") || !strings.Contains(got.Advice, c.advice) || requests.Load() != 1 {
			t.Errorf("%s}, %q: got %+v after %d requests, want advice with %q", c.model, c.saying, got, requests.Load(), c.advice)
		}
	}
}
