// Package marks reads text in a chat's markup back into what the person meant.
package marks

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// styles are the marks that go on both sides of styled text, longest first.
var styles = []string{"```", "``", "`", "***", "**", "*", "_"}

var label = regexp.MustCompile(`^[\pL\pN][\pL\pN _-]*(?::\s|=)\s*`)

// Bare takes a style off a whole message, or off each value of one that has a "field: value" on every line.
// Marks anywhere else may be part of the text, so they stay.
func Bare(text string) string {
	if inner := unwrap(text); inner != text {
		return inner
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		name := label.FindString(line)
		if name == "" && strings.TrimSpace(line) != "" {
			return text
		}
		lines[i] = name + unwrap(line[len(name):])
	}
	return strings.Join(lines, "\n")
}

func unwrap(text string) string {
	for _, mark := range styles {
		inner, opened := strings.CutPrefix(text, mark)
		inner, closed := strings.CutSuffix(inner, mark)
		switch trimmed := strings.TrimSpace(inner); {
		case !opened || !closed || trimmed == "" || strings.Contains(inner, mark) || strings.Trim(inner, mark) == "":
		case mark[0] == '`':
			return strings.Trim(inner, "\n")
		case trimmed == inner:
			return unwrap(inner)
		}
	}
	return text
}

// Replacer is [strings.NewReplacer], but where one old text starts another the longer counts.
func Replacer(oldAndNew ...string) *strings.Replacer {
	pairs := slices.Collect(slices.Chunk(oldAndNew, 2))
	slices.SortStableFunc(pairs, func(a, b []string) int { return cmp.Compare(len(b[0]), len(a[0])) })
	return strings.NewReplacer(slices.Concat(pairs...)...)
}
