package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/internal/policy"
)

func policyPlace(t *testing.T, env ...string) *place {
	source, err := os.ReadFile("testdata/policy.yaml")
	must(t, err)
	p := newPlace(t, env...)
	p.write("bot.yaml", string(source))
	return p
}

func TestPolicyListsWhoAsksAndApproves(t *testing.T) {
	out, _ := policyPlace(t).bot(0, "policy")
	contains(t, out, "get_account (read)\n  ask            any user of the bot\n  approve        no approval\n",
		"rule 1: 1 from ${{ needs.account.manager }}", `rule 2, when args.hours > 4 || args.pin == "0000": 1 from security, or after 24h from leads, in stage 2`,
		`top-level rule 1, when now().Format("01-02") == "12-31": denied: Not on`, "override       oncall")
}

func TestPolicyExplainsARequest(t *testing.T) {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			t.Errorf("the API got a %s", r.Method)
		}
		_, _ = w.Write([]byte(`{"manager": "mara@example.com"}`))
	}))
	defer api.Close()
	p := policyPlace(t, "DIRECTORY_URL="+api.URL, "DATABASE_URL=postgres://127.0.0.1:1/none")
	asking := func(person, args, at string, more ...string) []string {
		return append([]string{"policy", "grant", "--as", person, "--args", args, "--at", at}, more...)
	}
	out, _ := p.bot(0, asking("dana", `{"hours": 8, "pin": "4711"}`, "2027-06-01")...)
	contains(t, out, "asked by http:user:dana at 2027-06-01T00:00:00Z", "holds          rule 2", "args.hours = 8", `args.pin = "••••"`,
		"does not hold  top-level rule 1", "It needs approval by mara, then 1 from security.", "Someone in oncall may override")

	offline := policyPlace(t)
	for _, c := range []struct {
		in       *place
		args     []string
		decision policy.Decision
		says     string
	}{
		{p, asking("dana", `{"hours": 1, "pin": "1"}`, "2027-06-01"), policy.NeedsApproval, "mara"},
		{p, asking("dana", `{"hours": 1, "pin": "1"}`, "2027-12-31T10:00:00Z"), policy.Denied, "Not on the last day"},
		{p, asking("mara@example.com", `{"hours": 1, "pin": "1"}`, "2027-06-01"), policy.Refused, "only 0 could approve"},
		{p, asking("dana", `{"hours": "many"}`, "2027-06-01"), policy.Undecided, "Hours"},
		{offline, asking("dana", `{"hours": 9}`, "2027-06-01"), policy.Undecided, "lookups were not made"},
		{offline, asking("dana", `{"hours": 9}`, "2027-12-31"), policy.Denied, "Not on the last day"},
		{offline, asking("dana", `{"hours": 9}`, "2027-06-01", "--needs", `{"account": {"manager": 7}}`), policy.Refused, "Rule 1 of grant gave 7"},
	} {
		out, _ := c.in.bot(0, append(c.args, "--json")...)
		var answer policy.Answer
		must(t, json.Unmarshal([]byte(out), &answer))
		if answer.Decision != c.decision || !strings.Contains(answer.Reason+strings.Join(answer.Waiting, ";"), c.says) || len(answer.Rules) != 3 {
			t.Errorf("%q gave %s", c.args, out)
		}
	}
	for want, args := range map[string][]string{
		`did you mean "grant"`: {"policy", "grnt"}, "give --as": {"policy", "grant", "--args", "{}"}, "a JSON object": asking("dana", "[1]", "2027-06-01"),
		"a date": asking("dana", "{}", "noon"), "nobody under people": asking("who@example.com", "{}", "2027-06-01"),
	} {
		_, said := p.bot(2, args...)
		contains(t, said, want)
	}
}

func TestWrittenConversationsCoverPolicies(t *testing.T) {
	p := policyPlace(t)
	p.write("bot.test.yaml", `
api:
  - {request: GET /account, body: {manager: mara}}
  - {request: PUT /admins}
conversations:
  - name: stages and timers
    steps:
      - {run: grant, args: {hours: 8}, expect: {told: mara, card: {waiting: [mara, then 1 from security], arguments: {hours: 8}, expires_in: 2d}}}
      - {as: mara, press: approve, expect: {told: sue}}
      - {wait: 12h, expect: {told: sue}}
      - {as: lea, press: approve, expect: {error: forbidden, told: []}}
      - {wait: 0.5d, expect: {told: [sue, lea]}}
      - {press: approve, expect: {write: {}, told: you}}
  - name: break-glass
    steps:
      - {as: olga, run: grant, args: {hours: 8}}
      - {press: override, reason: outage, expect: {write: {}, told: [mara, sue]}}
  - name: nobody is told
    steps:
      - {run: grant, args: {hours: 8}, expect: {told: []}}
`)
	out, _ := p.bot(1, "test")
	contains(t, out, "ok    stages and timers", "ok    break-glass", "FAIL  nobody is told", "+  mara")
}

func TestCheckWarnsOfWeakPolicies(t *testing.T) {
	p := newPlace(t)
	p.write("bot.yaml", `version: 1
roles: {leads: [http:user:lea]}
apis: {a: {base_url: "https://a.example.com"}}
x-post: &post {api: a, method: POST, path: /}
tools:
  wipe: {effect: destructive, request: *post}
  big: {request: *post, approval: {rules: [{when: "${{ user.id == 'x' }}", approvers: leads}]}}
  pick: {input: {type: object, properties: {boss: {type: string}}}, request: *post, approval: {rules: [{people: "${{ args.boss }}"}]}}
  login:
    input: {type: object, properties: {apiKey: {type: string}, code: {type: string, format: password}, page_token: {type: string}, max_token: {type: integer}, password: {type: string}}}
    sensitive: [password]
    request: *post
  covered: {effect: destructive, request: *post, approval: {rules: [{when: false, approvers: leads}, {otherwise: true, approvers: leads}]}}
  late: {request: *post, approval: {rules: [{people: [marra], escalate: {after: 2h, to: leads}}]}}
  nested: {input: {type: object, properties: {db: {type: object, properties: {password: {type: string}}}}}, request: *post}
  meant: {effect: destructive, request: *post, approval: {requester_alone: true}}
`)
	_, said := p.bot(0, "check")
	contains(t, said, "wipe is destructive", "when no rule of big holds", "people reads args", "apiKey looks like a credential", "code looks like a credential",
		"db looks like a credential", "before a rule of it is escalated", `no person "marra"`)
	if count := strings.Count(said, "warning"); count != 8 {
		t.Errorf("%d warnings:\n%s", count, said)
	}
}

func TestPolicyShowsTheRulesOfStepsAndUndos(t *testing.T) {
	p := newPlace(t)
	p.write("bot.yaml", `version: 1
roles: {leads: [http:user:lea], staff: [http:user:dana]}
apis: {a: {base_url: "http://127.0.0.1:1"}}
x-post: &post {api: a, method: POST, path: /}
tools:
  note: {request: *post}
  grant: {request: *post, undo: {tool: revoke, after: 2h}}
  revoke: {routable: false, effect: destructive, request: *post, allow: {roles: staff}, approval: {override: {roles: leads}, rules: [{approvers: leads}]}}
  mixed: {steps: [{id: a, tool: note}, {id: b, tool: revoke}]}
  maybe: {steps: [{id: a, tool: note}, {id: b, tool: revoke, when: "${{ user.id == 'x' }}"}], on_failure: continue}
  ruled: {steps: [{id: a, tool: revoke, each: "${{ [1, 2] }}"}]}
`)
	out, _ := p.bot(0, "policy")
	contains(t, out, "grant (destructive)\n  ask            staff, for revoke\n  approve        the requester\n  undo           revoke, after 2h\n"+
		"                   ask: staff\n                   rule 1: 1 from leads\n                   override: leads\n",
		"  ask            staff, for revoke\n  approve        the requester, if no rule holds for a step or for the plan\n  step           note\n",
		"revoke, when user.id == 'x'\n                   ask: staff", "on failure     continue", "staff, for revoke\n  step           revoke, for each of [1, 2]")

	out, _ = p.bot(0, "policy", "--json")
	var all struct{ Tools []policy.Tool }
	must(t, json.Unmarshal([]byte(out), &all))
	for _, tool := range all.Tools {
		if tool.RequesterAlone != (tool.Name == "note" || tool.Name == "maybe") {
			t.Errorf("%s has requester_alone %t", tool.Name, tool.RequesterAlone)
		}
	}
	out, _ = p.bot(0, "policy", "mixed", "--as", "dana")
	contains(t, out, "step           revoke\n                   rule 1: 1 from leads", "It needs approval by dana, 1 from leads.")
}

func TestPolicyExplainsAHooksRequest(t *testing.T) {
	p := newPlace(t)
	p.write("bot.yaml", `version: 1
roles: {leads: [http:user:lea]}
apis: {a: {base_url: "http://127.0.0.1:1"}}
tools: {lock: {request: {api: a, method: POST, path: /}}}
hooks: {intrusions: {optional: true, auth: {type: bearer, token_env: T}, channel: "http:channel:s", ask: {tool: lock}, approvers: leads}}
`)
	out, _ := p.bot(0, "policy", "lock", "--as", "hook:user:intrusions")
	contains(t, out, "It needs approval by 1 from leads.")
}
