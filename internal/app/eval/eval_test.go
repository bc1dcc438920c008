package eval_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/app/eval"
)

var tools = []string{"a", "b"}

func TestReadTakesFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	const clean = `{"message":"طلب","expect":["a"],"args":{"id":9007199254740993}}` + "\n" + `{"message":"hi","expect":[]}`
	want := []eval.Case{
		{Message: "طلب", Expect: []string{"a"}, Args: map[string]any{"id": json.Number("9007199254740993")}},
		{Message: "hi", Expect: []string{}},
	}
	windows := strings.ReplaceAll(clean, "\n", "\r\n \r\n") + "\r\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range []string{clean, "\ufeff" + windows, utf16} {
		got, err := eval.Read("f", strings.NewReader(file), tools)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", file, err, diff)
		}
	}
}

func TestReadNamesTheLineAndTheCause(t *testing.T) {
	t.Parallel()
	for file, want := range map[string]string{
		"\n":                                     "f: there are no cases",
		"\n\n{":                                  "f:3: the line holds more or less than one whole object",
		`{"message":"x"}`:                        `f:1: "expect" is missing`,
		`{"expect":[]}`:                          `f:1: "message" is missing`,
		`{"message":"x","expect":["c"]}`:         `f:1: the configuration has no tool "c"`,
		"{\"message\":\"\xe9\",\"expect\":[]}":   "f:1: the text is not UTF-8",
		"\n" + strings.Repeat("x", 2<<20) + "\n": "f:2: the line is longer",
	} {
		if _, err := eval.Read("f", strings.NewReader(file), tools); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func ranked(names ...string) (ranking []core.Candidate) {
	for _, name := range names {
		ranking = append(ranking, core.Candidate{Tool: name})
	}
	return ranking
}

func propose(_ context.Context, text string) (core.Proposal, error) {
	if text == "fails" {
		return core.Proposal{Ranking: ranked("a")}, errors.New("down")
	}
	return map[string]core.Proposal{
		"right": {Ranking: ranked("a"), Tool: "a", Args: map[string]any{"n": json.Number("20.0")}, Usage: model.Usage{Input: 7, Output: 2}},
		"menu":  {Ranking: ranked("b", "a"), Close: []string{"b", "a"}},
		"sixth": {Ranking: ranked("b", "c", "d", "e", "f", "a")},
	}[text], nil
}

func TestRunScores(t *testing.T) {
	t.Parallel()
	a := []string{"a"}
	cases := []eval.Case{
		{Message: "right", Expect: a, Args: map[string]any{"n": json.Number("20")}},
		{Message: "right", Expect: a, Args: map[string]any{"n": json.Number("21")}},
		{Message: "menu", Expect: a}, {Message: "sixth", Expect: a}, {Message: "fails", Expect: a},
		{Message: "nothing"}, {Message: "menu"}, {Message: "fails"}, {Message: "right"}, {Message: "menu"},
	}
	done := 0
	got, err := eval.Run(t.Context(), cases, propose, eval.Options{Model: true, Progress: func(n, _ int) { done = n }})
	want := eval.Report{
		Cases: 10, ValidCases: 5, NoToolCases: 5, RecallAt1: 0.6, RecallAt5: 0.8, RefusedNoTool: 0.2, RefusedValid: 0.2,
		Confused: []eval.Confusion{{Expected: "a", Got: "b", Count: 2}},
		Model: &eval.ModelReport{
			ChoiceAccuracy: 0.3, ArgsAccuracy: 0.5, ArgsCases: 2, Tokens: model.Usage{Input: 21, Output: 6}, Errors: 2, FirstError: "down",
		},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" || done != 10 {
		t.Fatalf("error %v, progress %d\n%s", err, done, diff)
	}
	if text := got.String(); !strings.Contains(text, "80.0% of 5") || !strings.Contains(text, "2  a taken for b") {
		t.Error(text)
	}
}

func TestReportAlwaysHasTheFourFractions(t *testing.T) {
	t.Parallel()
	report, _ := eval.Run(t.Context(), []eval.Case{{Message: "nothing"}}, propose, eval.Options{})
	got, err := json.Marshal(report)
	if err != nil || !strings.HasSuffix(string(got), `"recall_at_1":0,"recall_at_5":0,"refused_no_tool":1,"refused_valid":0,"confused":[]}`) {
		t.Errorf("%s, %v", got, err)
	}
}

func TestRunStopsWhenTheModelIsDown(t *testing.T) {
	t.Parallel()
	_, err := eval.Run(t.Context(), slices.Repeat([]eval.Case{{Message: "fails"}}, 50), propose, eval.Options{Model: true})
	if err == nil || err.Error() != "stopped at case 5 of 50: down" {
		t.Error(err)
	}
}

func TestReadNamesWhyALineIsNoCase(t *testing.T) {
	t.Parallel()
	const good = `{"message": "m", "expect": []}`
	for text, want := range map[string]string{
		"[" + good + "]":                  "cannot be in a JSON list",
		"# cases\n" + good:                "comments",
		good + "\r" + good:                "carriage return",
		`{"message": "m", "expect": "a"}`: `"expect" holds the wrong kind`,
		`{"message": "é", "expect": [],}`: "at character 31",
		good + ",":                        "one whole object",
	} {
		if _, err := eval.Read("c.jsonl", strings.NewReader(text), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %s", text, err, want)
		}
	}
}
