package config

import (
	"slices"
	"testing"
)

func TestModelHeadersKeepTheirSecrets(t *testing.T) {
	t.Parallel()
	c := mustParse(t, `
version: 1
models:
  routing:
    provider: anthropic
    model: small
    base_url: http://127.0.0.1:1
    headers: {Anthropic-Workspace-Id: w1, X-Gateway: {env: OTHER}}
`, testOptions)
	same(t, "headers", c.RoutingModel.Headers, map[string]string{"Anthropic-Workspace-Id": "w1", "X-Gateway": "other-token"})
	same(t, "secrets", []bool{slices.Contains(c.Secrets, "other-token"), slices.Contains(c.Secrets, "w1")}, []bool{true, false})
}

func TestOpenAIsOwnServiceGetsTheResponsesAPI(t *testing.T) {
	t.Parallel()
	for more, want := range map[string]string{"": "responses", ", api: chat": "chat", ", base_url: 'http://127.0.0.1:1'": "chat"} {
		c := mustParse(t, "version: 1\nmodels: {routing: {provider: openai, model: small, api_key_env: OTHER"+more+"}}", testOptions)
		same(t, more, c.RoutingModel.API, want)
	}
}

func TestMistakesInFixedHeaders(t *testing.T) {
	t.Parallel()
	checkMistakes(t, "version: 1\nmodels:\n  routing:\n    provider: ollama\n    model: m\n    headers:\n      ", map[string]mistake{
		"written credential": reports("‸Authorization: Bearer x", "{env: NAME}"),
		"twice":              reports("X-A: a\n      ‸x-a: b", "set twice"),
		"no source":          reports("‸X-A: {}", "env or file"),
		"line break":         reports(`X-A: ‸"a\nb"`, "line break"),
		"secret as a text":   reports("X-A: {env: OTHER}\n      X-B: ${{ ‸env.OTHER }}", "holds a secret"),
	})
}
