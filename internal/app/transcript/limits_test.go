package transcript

import (
	"fmt"
	"strings"
	"testing"
)

func TestFileThatWouldExhaustTheMachineIsRefused(t *testing.T) {
	t.Parallel()
	const body = "api:\n- request: GET /a\n  body: "
	bomb, keys := "- &a0 [a]\n", ""
	for i := range 1001 {
		keys += fmt.Sprintf("k%d: 1, ", i)
	}
	for i := range 40 {
		bomb += fmt.Sprintf("    - &a%d [*a%[2]d, *a%[2]d]\n", i+1, i)
	}
	for text, want := range map[string]string{
		"[" + strings.Repeat("a,", maxValues) + "a]": "more than 500000 values",
		"\n    " + bomb:  "with its aliases expanded",
		"&a [*a]":        "nest too deeply",
		"{" + keys + "}": "at most 1000 keys",
		"{a: 1, a: 2}":   "already set",
	} {
		if _, err := Read("t.yaml", strings.NewReader(body+text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %.200v, want %q", text, err, want)
		}
	}
}
