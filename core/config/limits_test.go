package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// numbered repeats a text, with a new number in place of each #.
func numbered(count int, text string) string {
	var out strings.Builder
	for i := range count {
		out.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)))
	}
	return out.String()
}

func TestWhatWouldExhaustTheMachineIsRefused(t *testing.T) {
	t.Parallel()
	const values, work = "more than 1500000 values", "too much work"
	// using gives tools that share an anchor, written before them.
	using := func(count int, anchored, tool string) string {
		return "x-a: &a " + anchored + "\n" + base + numbered(count, "  t#: {request: *get, "+tool+"}\n")
	}
	input := func(count int, properties string) string {
		return using(count, "{type: object, properties: {"+properties+"}}", "input: *a")
	}
	for name, m := range map[string]mistake{
		"a flow list":           reports("version: 1\nx-a: ["+strings.Repeat("a,", 3e6)+"a]", values),
		"short block lines":     reports("x-a:\n"+strings.Repeat("-\n", maxValues), values),
		"keys with no value":    reports("x-a: {"+strings.Repeat("a,", maxValues/2)+"a}", values),
		"comments":              reports(strings.Repeat("#\n", maxValues), values),
		"a long line of keys":   reports("version: 1\nx-a: {k: v,"+strings.Repeat("a,", 50_000)+"a}", "after 1000 mistakes"),
		"aliases of short ones": reports("x-a: &a ["+strings.Repeat("a,", 2000)+"a]\nx-b: ["+strings.Repeat("*a,", 1000)+"a]", "more than 2000000 values"),
		"aliases of long ones":  reports("x-a: &a "+strings.Repeat("a", 40_000)+"\nx-b: ["+strings.Repeat("*a,", 1000)+"a]", "larger than 32 MB"),
		"a tag's handle":        reports("%TAG !a! tag:a\n---\nversion: 1", "%TAG"),
		"a long key":            reports("? "+strings.Repeat("a", maxKeyBytes+1), "at most 1024 bytes"),
		"a vast tool":           reports(input(1, numbered(40_000, "p#: {},")), work),
		"references":            reports(input(1, numbered(2000, "p#: {$ref: x},")), work),
		"patterns":              reports(input(300, "p: {pattern: "+strings.Repeat("a", 10_000)+"}"), work),
		"expressions":           reports(using(2000, `"${{`+strings.Repeat("1+", 1000)+`1}}"`, "response: {items: *a}"), work),
		"a lookup's uses": reports("lookups: {l: {tool: t0, fills: {a: ["+strings.Repeat("1,", 30_000)+"1]}}}\n"+
			using(10, "{n: {use: l}}", "needs: *a"), work),
		"include patterns": reports("version: 1\ninclude: ["+numbered(2000, `"none/*#",`)+"]", work),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if _, err := Parse("bot.yaml", []byte(m.text), testOptions); err == nil || !strings.Contains(err.Error(), m.messages[0]) {
				t.Errorf("%.300v", err)
			}
		})
	}
}

// Work and values grow in line with the tools, so a tenth stands for the whole, which the benchmark compiles.
func TestTenThousandToolsLeaveRoomToSpare(t *testing.T) {
	t.Parallel()
	c := newCompiler(testOptions)
	c.run("bot.yaml", []byte(catalogOf(maxTools/10)))
	t.Logf("%d values, and %d%% of the work", 10*c.values, 1000*c.spent/maxWork)
	if len(c.problems) > 0 || len(c.out.ToolByName) != maxTools/10 || 10*c.spent > maxWork*2/3 || 10*c.values > maxValues {
		t.Errorf("%d tools, with %.300v", len(c.out.ToolByName), fmt.Sprint(c.problems))
	}
}

func TestSignsWithinATextAreNoValues(t *testing.T) {
	t.Parallel()
	mustParse(t, "version: 1\nx-a: |\n  ["+strings.Repeat("a,", maxValues), testOptions)
}

func TestValuesAreCountedAcrossFiles(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	// The second alone is within the limit.
	if err := os.WriteFile(filepath.Join(folder, "more.yaml"), []byte(strings.Repeat("#\n", maxValues-100)), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Parse(filepath.Join(folder, "bot.yaml"), []byte("version: 1\ninclude: more.yaml\nx-a: ["+strings.Repeat("a,", 100)+"a]"), testOptions)
	if got := problemsOf(t, err); len(got) != 1 || !strings.HasSuffix(got[0].File, "more.yaml") || !strings.Contains(got[0].Message, "1500000 values") {
		t.Errorf("%v", err)
	}
}
