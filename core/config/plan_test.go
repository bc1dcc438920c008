package config

import (
	"strings"
	"testing"
)

// writes are for steps and undos to call.
const writes = base + `  take: {input: *input, request: {<<: *post, path: "/${{ args.id }}"}}
  ruled: {input: *input, request: *post, approval: {rules: [{when: "${{ args.id > 1 }}", approvers: pair}]}}
  looked: {input: *input, request: *post, needs: {found: {tool: list, args: {email: "${{ args.id }}@example.com"}}}}
  lend: {input: *input, request: *post, undo: {tool: ruled, args: {id: "${{ args.id }}"}, after: 1h}}
  several: {steps: [{id: a, tool: write}]}
  picked: {request: *post, needs: {order: {use: order}}}
`

func TestMistakesInPlans(t *testing.T) {
	t.Parallel()
	const first = "  t:\n    steps:\n      - {id: a, tool: write}\n      - "
	checkMistakes(t, writes, map[string]mistake{
		"no steps":           reports("  t: {steps: ‸[]}", "at least one"),
		"with a request":     reports("  t: {‸request: *post, steps: [{id: a, tool: write}]}", "beside steps"),
		"a read":             reports("  t: {effect: ‸read, steps: [{id: a, tool: write}]}", "cannot be read"),
		"on_failure alone":   reports("  t: {request: *post, ‸on_failure: stop}", "only for a tool with steps"),
		"on_failure":         reports("  t: {on_failure: ‸rollback, steps: [{id: a, tool: write}]}", "stop, continue or undo"),
		"no id":              reports(first+"‸{tool: write}", "needs id"),
		"an id twice":        reports(first+"{id: ‸a, tool: write}", "also called a"),
		"a read as a step":   reports(first+"{id: b, tool: ‸ping}", "must be a write"),
		"a plan as a step":   reports(first+"{id: b, tool: ‸several}", "cannot be a step"),
		"itself":             reports(first+"{id: b, tool: ‸t}", "cannot be a step"),
		"an argument":        reports(first+"{id: b, tool: take, args: {‸idd: 1}}", `did you mean "id"`),
		"a later step":       reports(first+`{id: b, tool: take, args: {id: "${{ ‸steps.b.id }}"}}`, "earlier step"),
		"all steps":          reports(first+`{id: b, tool: take, args: {id: "${{ len(‸steps) }}"}}`, "written id"),
		"item with no each":  reports(first+`{id: b, tool: take, args: {id: "${{ ‸item }}"}}`, "item cannot be used"),
		"each of a word":     reports(first+"{id: b, tool: write, each: ‸teams}", "must give a list"),
		"a pick":             reports(first+"{id: b, tool: picked, picks: {‸ordr: 1}}", `did you mean "order"`),
		"each of a blank":    reports(first+`{id: b, tool: write, each: ‸"${{ steps.a.ids }}"}`, "before approval"),
		"when of a blank":    reports(first+`{id: b, tool: write, when: ‸"${{ steps.a.ok }}"}`, "before approval"),
		"a pick of a blank":  reports(first+`{id: b, tool: picked, picks: ‸{order: "${{ steps.a.id }}"}}`, "before approval"),
		"a rule on a blank":  reports(first+`{id: b, tool: ‸ruled, args: {id: "${{ steps.a.id }}"}}`, "a rule of ruled"),
		"a lookup of one":    reports(first+`{id: b, tool: ‸looked, args: {id: "${{ sent_at().Unix() }}"}}`, "the lookup found"),
		"one passed on":      reports(first+`{id: b, tool: ‸lend, args: {id: "${{ steps.a.id }}"}}`, "a rule of ruled"),
		"sent_at in a rule":  reports(`  t: {request: *post, approval: {rules: [{when: "${{ ‸sent_at() > now() }}", approvers: pair}]}}`, "cannot be used here"),
		"sent_at in a read":  reports(`  t: {request: {<<: *get, query: {at: "${{ ‸sent_at() }}"}}}`, "cannot be used here"),
		"many with fills":    reports("  t: {input: *input, request: *post, needs: {o: {use: order, choose: {many: 5}, ‸fills: {id: 1}}}}", "for one record"),
		"too many":           reports("  t: {request: *post, needs: {o: {use: order, choose: {many: ‸501}}}}", "1 to 500"),
		"undo of a read":     reports("  t: {request: *get, ‸undo: {tool: write}}", "only for a write"),
		"undo after no time": reports("  t: {request: *post, undo: {tool: write, after: ‸0s}}", "longer than zero"),
		"undo when answered": reports(`  t: {request: *post, undo: {tool: write, when: ‸"${{ body.new }}"}}`, "before approval"),
		"a timed plan":       reports("  t: {request: *post, undo: {tool: ‸several, after: 1h}}", "sent by itself"),
		"timers in a row":    reports("  t: {request: *post, undo: {tool: ‸lend, after: 1h}}", "of its own"),
		"a rule on body":     reports(`  t: {request: *post, undo: {tool: ‸ruled, args: {id: "${{ body.id }}"}, after: 1h}}`, "a rule of ruled"),
	})
	signsIn := "{type: oauth2_user, authorize_url: 'http://127.0.0.1:1', token_url: 'http://127.0.0.1:1', client_id: a, client_secret_env: TOKEN}"
	checkMistakes(t, strings.Replace(writes, "{type: query, name: key, token_env: TOKEN}", signsIn, 1)+"  own: {request: {<<: *post, api: keyed}}\n", map[string]mistake{
		"a sign-in": reports("  t: {request: *post, undo: {tool: ‸own, after: 1h}}", "personal token"),
	})
	personal := strings.Replace(writes, "{type: query, name: key, token_env: TOKEN}", "{type: user}", 1)
	checkMistakes(t, personal+"  own: {request: {<<: *post, api: keyed}}\n", map[string]mistake{
		"a personal token": reports("  t: {request: *post, undo: {tool: ‸own, after: 1h}}", "personal token"),
	})
}

func TestFingerprintCoversStepsAndUndos(t *testing.T) {
	t.Parallel()
	const text = writes + `  on: {request: {<<: *post, path: /on}, undo: {tool: off, when: true, after: 2h}}
  off: {request: {<<: *post, path: /off}, undo: {tool: on}}
  plan:
    on_failure: stop
    needs: {orders: {use: order, choose: {many: 5}}}
    steps:
      - {id: one, tool: on, when: "${{ 1 < 2 }}"}
      - {id: two, tool: take, each: [1, 2], args: {id: "${{ item }}"}}
      - {id: three, tool: picked, picks: {order: 7}}
`
	fingerprint := func(text string) string { return mustParse(t, text, testOptions).ToolByName["plan"].Fingerprint }
	for _, edit := range [][2]string{
		{"/on}", "/up}"}, {"/off}", "/down}"}, {"after: 2h", "after: 3h"}, {"when: true", "when: false"}, {"on_failure: stop", "on_failure: undo"},
		{"many: 5", "many: 6"}, {"1 < 2", "1 < 3"}, {"[1, 2]", "[1]"}, {`"${{ item }}"`, "3"}, {"order: 7", "order: 8"}, {"id: three", "id: last"},
	} {
		if fingerprint(strings.Replace(text, edit[0], edit[1], 1)) == fingerprint(text) {
			t.Errorf("%q to %q changes nothing", edit[0], edit[1])
		}
	}
}

func TestAPlanExpiresNoLaterThanItsSteps(t *testing.T) {
	t.Parallel()
	c := mustParse(t, writes+`  brief: {request: *post, approval: {ttl: 5m}}
  short: {steps: [{id: a, tool: write}, {id: b, tool: brief}], approval: {ttl: 24h}}
  long: {steps: [{id: a, tool: write}], approval: {ttl: 24h}}
`, testOptions)
	same(t, "lives", []string{c.ToolByName["short"].Approval.TTL.String(), c.ToolByName["long"].Approval.TTL.String()}, []string{"5m0s", "24h0m0s"})
}
