package transcript_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/app/transcript"
)

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func play(t *testing.T, configuration, conversations string) (failed int, report string) {
	t.Helper()
	file, err := transcript.Read("t.yaml", strings.NewReader(conversations))
	if err != nil {
		t.Fatal(err)
	}
	compiled, err := config.Parse("../../../configs/bot.yaml", []byte(configuration), file.ConfigOptions())
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if failed, err = file.Play(t.Context(), compiled, &out); err != nil {
		t.Fatal(err)
	}
	return failed, out.String()
}

func TestEverySampleConfigurationPassesItsConversations(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob("../../../configs/*.yaml")
	played := 0
	for _, path := range paths {
		if strings.HasSuffix(path, ".test.yaml") {
			continue
		}
		played++
		if failed, report := play(t, read(t, path), read(t, strings.TrimSuffix(path, ".yaml")+".test.yaml")); failed > 0 {
			t.Errorf("%s:\n%s", path, report)
		}
	}
	if played == 0 {
		t.Fatal("no configuration was found")
	}
}

func TestConversationsStayCoherentAcrossTurns(t *testing.T) {
	t.Parallel()
	refreshing := strings.Replace(read(t, "../../../configs/shop.yaml"), "    fills:\n", "    refresh_on: [409]\n    fills:\n", 1)
	if failed, report := play(t, refreshing, read(t, "testdata/turns.test.yaml")); failed > 0 {
		t.Error(report)
	}
}

func TestEventsAndGatesArePlayed(t *testing.T) {
	t.Parallel()
	hooks, conversations := read(t, "testdata/hooks.yaml"), read(t, "testdata/hooks.test.yaml")
	if failed, report := play(t, hooks, conversations); failed > 0 {
		t.Error(report)
	}
	for _, test := range []struct{ old, mistaken, report string }{
		{"messages: 0", "messages: 2", "+messages: 0"},
		{"offers: Lock", "offers: []", "+  Lock"},
		{"event: desk", "event: dsek", `did you mean "desk"`},
		{`"cyd"}'`, `"cyd"'`, "+error: invalid_input"},
		{"offer: lock", "offer: Unlock", `the buttons so far are ["Lock" "Lock"]`},
		{"offer: lock", "as: slack:user:U1\n        offer: lock", "as: http:user:ID"},
	} {
		failed, report := play(t, hooks, strings.Replace(conversations, test.old, test.mistaken, 1))
		if failed != 1 || !strings.Contains(report, test.report) {
			t.Errorf("with %q, %d failed, and the report lacks %q:\n%s", test.mistaken, failed, test.report, report)
		}
	}
}

func TestQuotesAndCaseDoNotChangeAStatusOrAPick(t *testing.T) {
	t.Parallel()
	typed := strings.NewReplacer("status: 201", `status: "201"`, "status: completed", "status: Completed", "error: forbidden", "error: FORBIDDEN",
		"pick: Keyboard", "pick: KEYBOARD")
	if failed, report := play(t, read(t, "../../../configs/shop.yaml"), typed.Replace(read(t, "../../../configs/shop.test.yaml"))); failed > 0 {
		t.Error(report)
	}
}

func TestEveryKindOfExpectationCanFail(t *testing.T) {
	t.Parallel()
	shop, conversations := read(t, "../../../configs/shop.yaml"), read(t, "../../../configs/shop.test.yaml")
	for _, test := range []struct{ old, mistaken, report string }{
		{"amount: 12.50,", "amount: 12.5,", "-    \"amount\": 12.5,\n    +    \"amount\": 12.50,"},
		{"[email, amount]", "[email]", "+  amount"},
		{"waiting: 2 from", "waiting: 3 from", "t.yaml:39: "},
		{"{error: forbidden}", "{}", "+error: forbidden"},
		{"write: {request: DELETE /orders/7002}", "status: completed", "+write: DELETE /orders/7002"},
		{"says: destructive", "write: {}", "+write: none"},
		{"says: destructive", "says: harmless", `lacks "harmless"`},
		{"says: destructive", "never_says: destructive", `holds "destructive"`},
		{"- request: DELETE /orders/7002", "- request: DELETE /orders/1", "no api reply is scripted for DELETE /orders/7002"},
		{"email=kim@", "email=lee@", "+  GET /orders?email=kim@example.com"},
		{"say: mouse", "pick: EUR", "names 2 of the options"},
		{"say: mouse", "pick_all: true", "does not offer all"},
		{"            - request: DELETE /pickups/31\n", "", "+write 5: DELETE /pickups/31"},
		{"[{state: undone}, ", "[{state: succeeded}, ", "+step 1 state: undone"},
		{", {state: failed}]", "]", "+card steps: 3"},
		{"waiting: you}", "undo: {}}", "+card undo: none"},
		{"/‹body.id›", "/31", "+step 1 undo request: DELETE /pickups/‹body.id›"},
		{"waiting: you}", "ends_in: 1h}", "+card ends in: 0s"},
		{"waiting: you}", "alarm: not undone}", `lacks "not undone"`},
	} {
		failed, report := play(t, shop, strings.Replace(conversations, test.old, test.mistaken, 1))
		if failed != 1 || !strings.Contains(report, test.report) {
			t.Errorf("with %q, %d failed, and the report lacks %q:\n%s", test.mistaken, failed, test.report, report)
		}
	}
}

func TestMistakesInTheFileAreNamed(t *testing.T) {
	t.Parallel()
	const start = "\uFEFFconversations:\r\n  - name: a\r\n    steps:\r\n      - "
	for source, want := range map[string]string{
		"":                                       "t.yaml: there are no conversations",
		start + "{say: hi, expct: {}}":           `t.yaml:4: unknown key "expct"`,
		start + "{say: hi, press: approve}":      "t.yaml:4: a step needs exactly one of",
		start + "{say: why?}":                    "t.yaml:4:18: inside {…} or […] a value with ? in it",
		start + "say: hi\n\texpect: {}":          "t.yaml:5:1: this line is indented with a tab",
		start + "{say: hi, api: [{status: ok}]}": "t.yaml:4: status must be a number",
		start + "{press: aprove}":                "t.yaml:4: press must be one of",
		start + "{say: hi, picks: {a: 1}}":       "picks goes with run",
		start + "{press: approve, undo: true}":   "step and undo go with",
		start + "{press: done, step: 0}":         "step counts from 1",
		start + "{event: alerts}":                "goes with the body",
		"env: {}\nnow: 2030-01-01 09:00Z":        "t.yaml:2: write a time as",
		start + "{wait: soon}":                   "t.yaml:4: a duration has a unit",
		start + "{say: hi, api: [{body: 1}]}":    "a method and a path",
		start + "{say: hi}\n---\nenv: {}":        "second YAML document",
	} {
		if _, err := transcript.Read("t.yaml", strings.NewReader(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %s", source, err, want)
		}
	}
}

func TestLocalesAndToolsAreCompared(t *testing.T) {
	t.Parallel()
	const conversations = `
conversations:
  - name: in two languages
    locale: de
    steps:
      - {run: refund_order, expect: {tool: refund_order, says: braucht}}
      - {as: kim, locale: en, run: list_orders, expect: {says: needs}}
      - {as: lee, run: list_orders, expect: {says: needs, tool: get_order}}
`
	if _, report := play(t, read(t, "../../../configs/shop.yaml"), conversations); !strings.Contains(report, "t.yaml:8") || !strings.Contains(report, "tool: list_orders") || strings.Contains(report, "lacks") {
		t.Error(report)
	}
}
