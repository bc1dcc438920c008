package app

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAgentsAndHooksCannotShareAStrongerToken(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bot.yaml")
	const source = `version: 1
roles: {ops: [slack:user:U1]}
agents: {coder: {token_env: CODER_TOKEN, approvers: [ops]}}
hooks: {alerts: {auth: {type: bearer, token_env: ALERTS_TOKEN}, channel: "slack:channel:C1", text: Hello}}
apis: {a: {base_url: "https://a.example.com"}}
tools: {ping: {description: Ping., request: {api: a, method: GET, path: /}}}
`
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("CODER_TOKEN", "one-token-0123456789")
	t.Setenv("ALERTS_TOKEN", "hook-token-0123456789")
	for _, variable := range []string{"BOT_HTTP_TOKEN", "BOT_OPERATOR_TOKEN"} {
		t.Setenv(variable, "one-token-0123456789")
		if _, err := (&Source{Path: path}).Load(); err == nil || !strings.Contains(err.Error(), "same token as "+variable) {
			t.Errorf("%s: %v", variable, err)
		}
		t.Setenv(variable, "another-token-0123456789")
	}
	if _, err := (&Source{Path: path}).Load(); err != nil {
		t.Error(err)
	}
	for token, owner := range map[string]string{"one-token-0123456789": "the agent coder", "another-token-0123456789": "BOT_"} {
		t.Setenv("ALERTS_TOKEN", token)
		if _, err := (&Source{Path: path}).Load(); err == nil || !strings.Contains(err.Error(), "hook alerts has the same token as "+owner) {
			t.Errorf("%s: %v", owner, err)
		}
	}
}
