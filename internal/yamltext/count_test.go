package yamltext

import (
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
	"pgregory.net/rapid"
)

func nodesIn(nodes []*yaml.Node) int {
	total := len(nodes)
	for _, n := range nodes {
		total += nodesIn(n.Content)
	}
	return total
}

// parsed is how many values the parser makes of a text, if it takes it.
func parsed(text string) (total int, ok bool) {
	documents, err := decode(text)
	return nodesIn(documents) - len(documents), err == nil
}

var signsAsText = []string{
	"a: 'b, [c, d]: ''e'', {f}'\ng: \"h, \\\" [i, j]: \\\\\"\n",
	"a: b, c, [d, e] - f\n  \"g, {h, i}\nj: [k, l]\n",
	"a: |\n\n  b: [c, d]\n    - 'e\n  # f\ng: [h, i]\n",
	"- a: >2-\n     b, [c\n    \"d: e\n  f: {g, h}\n- - ? i\n    : [j: k]\n",
	"a: &b !!str c\r\nd: [*b, it's, e#f]\u2028g:\n-\n- h\n",
	"${{ a }}, ${{ [b, c] }}: d\n",
}

func TestSignsWithinTextAreNotCounted(t *testing.T) {
	t.Parallel()
	for _, text := range signsAsText {
		want, ok := parsed(text)
		want += 2 * strings.Count(text, "? ") // Its colon counts again.
		if got, fault := count(text, 100); !ok || fault != nil || got != want {
			t.Errorf("%q: counted %d, want %d (%v, %v)", text, got, want, ok, fault)
		}
	}
}

// A list that the counter took for text would be missed, so one follows whatever came before.
func checkNothingIsMissed(t interface{ Fatalf(string, ...any) }, text string) {
	for _, text := range []string{text, text + "[a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a]"} {
		text = Text([]byte(strings.ToValidUTF8(text, "")))
		got, fault := count(text, 1<<30)
		if want, ok := parsed(text); ok && fault == nil && got < want {
			t.Fatalf("%q: counted %d of %d", text, got, want)
		}
	}
}

func TestNoValueIsMissed(t *testing.T) {
	t.Parallel()
	pieces := rapid.SampledFrom([]string{
		"a", "a: ", "a:", "\n", "\n ", "\n  ", "\n   ", " ", "\t", "- ", "-", "? ", "?", ": ", ":", ",", "[", "]", "{", "}", "'", `"`, `\`,
		"#", " #", "|", ">", "|1", "|-2", "&a ", "*a", "!a ", "--- ", "...", "é", "\r", "\u0085", "\uFEFF",
	})
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			checkNothingIsMissed(t, strings.Join(rapid.SliceOfN(pieces, 1, 14).Draw(t, "pieces"), ""))
		}
	})
}

func FuzzNoValueIsMissed(f *testing.F) {
	for _, text := range signsAsText {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { checkNothingIsMissed(t, text) })
}
