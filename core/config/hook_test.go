package config

import (
	"strings"
	"testing"
)

func TestMistakesInGates(t *testing.T) {
	t.Parallel()
	checkMistakes(t, base+"  go: {effect: gate}\n", map[string]mistake{
		"with a request": reports("  t: {effect: gate, ‸request: *post}", "sends nothing"),
		"as a step":      reports("  t: {steps: [{id: a, tool: ‸go}]}", "is a gate"),
		"as an undo":     reports("  t: {request: *post, undo: {tool: ‸go}}", "is a gate"),
		"as a lookup":    reports("  t: {request: *post, needs: {a: {tool: ‸go}}}", "is not a read"),
	})
}

const hookStart = `  take: {input: {<<: *input, required: [id]}, sensitive: [amount], request: *post}
x-hook: &hook {auth: {type: bearer, token_env: OTHER}, channel: "slack:channel:C1"}
hooks:
`

func TestMistakesInHooks(t *testing.T) {
	t.Parallel()
	const asks, signed = "  h: {<<: *hook, approvers: pair, ", "  h: {channel: slack:channel:C1, text: a, "
	checkMistakes(t, base+hookStart, map[string]mistake{
		"no auth":            reports("  ‸h: {channel: slack:channel:C1, text: a}", "needs auth"),
		"no header":          reports(signed+"‸auth: {type: hmac, secret_env: OTHER}}", "needs header"),
		"a written secret":   reports(signed+"auth: {type: hmac, header: X-S, ‸secret: abc}}", "never written here"),
		"no whsec":           reports(signed+"‸auth: {type: standard_webhooks, secret_env: OTHER}}", "whsec_"),
		"nothing to say":     reports("  ‸h: {<<: *hook}", "needs text"),
		"no approvers":       reports("  ‸h: {<<: *hook, ask: {tool: write}}", "needs approvers"),
		"ask and offer":      reports(asks+"ask: {tool: write}, ‸offer: [{label: a, tool: write}]}", "either a message or a card"),
		"asks for a read":    reports(asks+"ask: {tool: ‸ping}}", "is a read"),
		"lacks an argument":  reports(asks+"‸ask: {tool: take}}", "requires id"),
		"a sensitive one":    reports(asks+"ask: {tool: take, args: {id: 1, ‸amount: 2}}}", "only a person"),
		"a tool from a body": reports(asks+`ask: {tool: ‸"${{ body.tool }}"}}`, "there is no tool"),
		"withdraws no key":   reports(asks+"text: a, ‸withdraw_when: true}", "needs key"),
		"a constant key":     reports(asks+"text: a, key: ‸id}", "must be an expression"),
		"item in each":       reports(asks+`text: a, each: "${{ ‸item.list }}"}`, "item cannot be used"),
		"no buttons":         reports(asks+"text: a, offer: ‸[]}", "1 to 5"),
	})
}

func TestMistakesInSubscriptions(t *testing.T) {
	t.Parallel()
	options := Options{LookupEnv: environment("URL", "http://127.0.0.1:8080", "TOKEN", "s3cret-token", "SIGN", "whsec_c2VjcmV0")}
	for keys, want := range map[string]string{
		"url: ‸http://siem.example.com":                  "plain HTTP",
		"url: https://siem.example.com, kinds: ‸aproved": `did you mean "approved"`,
		"url: https://siem.example.com, tools: [‸wrote]": `did you mean "write"`,
		"url: https://siem.example.com, ‸kinds: []":      "is empty",
	} {
		wantProblems(t, base+"subscriptions:\n  s: {secret_env: SIGN, "+keys+"}\n", options, want)
	}
}

func TestHookThatAnAllowWouldRefuseIsWarnedOf(t *testing.T) {
	t.Parallel()
	text := base + hookStart + "  h: {<<: *hook, approvers: pair, ask: {tool: write}}\nallow: {roles: [crowd]}\n"
	if warnings := mustParse(t, text, testOptions).Warnings; len(warnings) != 1 || !strings.Contains(warnings[0].Message, "add hook:user:h to the role crowd") {
		t.Error(warnings)
	}
	if warnings := mustParse(t, strings.Replace(text, "[slack:group:S1]", "[hook:user:h]", 1), testOptions).Warnings; len(warnings) > 0 {
		t.Error(warnings)
	}
}
