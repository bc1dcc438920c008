package yamltext_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/countersign-bot/countersign/internal/yamltext"
)

func TestFaultsNameTheirPlaceAndCause(t *testing.T) {
	t.Parallel()
	for marked, want := range map[string]string{
		"hints: [what is open‸?]":                   "with ? in it must be in quotes",
		"hints: [\"why?\", it's,\n  ماذا‸? then]":   "with ? in it",
		"a: {b: {description: Which one‸?}}":        "with ? in it",
		"hints: [close issue ‸#12]\nb: 1":           "with # in it",
		"a: {pattern: ^‸[a-z]+$}":                   "with [ in it",
		"a: {path: /x/‸{id}}":                       "with { in it",
		"z: 1\n‸a: [b # why?\n  c\nd:":              "not closed",
		"‸a: [{b: 1} {c: 2}]":                       "comma is missing",
		"hints: [‸@me please]":                      "starts with @",
		"a: 1\nhints:\n  - ‸`ls` it":                "starts with `",
		"include: [‸*.yaml]":                        "starts with *",
		"‸```yaml\na: 1\n```":                       "Markdown",
		"version:‸\u00a01\n\nassistant:\n  name: x": "no-break space",
		"a:\n  - b:‸\u00a01\n    c: 2":              "no-break space",
		"en:\n  a.b:‸\u00a0x\n  c.d: y":             "no-break space",
		"a:\n‸\tb: 1":                               "tab",
	} {
		before, _, _ := strings.Cut(marked, "‸")
		lines := yamltext.Lines(before)
		line, column := len(lines), utf8.RuneCountInString(lines[len(lines)-1])+1
		_, fault := yamltext.Parse(strings.Replace(marked, "‸", "", 1)+"\n", 100)
		if fault == nil || fault.Line != line || fault.Column != column || !strings.Contains(fault.Message, want) {
			t.Errorf("%q: got %+v, want %d:%d: %s", marked, fault, line, column, want)
		}
	}
}
