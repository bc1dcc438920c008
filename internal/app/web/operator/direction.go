package operator

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/bidi"
)

// mostIsolated bounds the values that one page looks for in its sentences.
const mostIsolated = 2000

var quoted = regexp.MustCompile(`"((?:[^"\\]|\\.)*)"|“([^”]*)”`)

func rightToLeft(r rune) bool {
	properties, _ := bidi.LookupRune(r)
	return properties.Class() == bidi.R || properties.Class() == bidi.AL
}

// isolator holds a page's right-to-left values.
type isolator []string

func isolatorOf(all values) (known isolator) {
	for _, value := range all {
		if len(known) < mostIsolated && strings.ContainsFunc(value.Value, rightToLeft) && !slices.Contains(known, shown(value.Value)) {
			known = append(known, shown(value.Value))
		}
	}
	return known
}

type run struct{ Plain, Isolated string }

// runs sets apart each known or quoted right-to-left value in a text. Left as it is, such a value draws
// the numbers and signs beside it into its own order. Cut into words, its own numbers change places.
func (known isolator) runs(text string) (all []run) {
	if text = shown(text); !strings.ContainsFunc(text, rightToLeft) || slices.Contains(known, text) {
		return []run{{Plain: text}}
	}
	var spans [][2]int
	for _, found := range quoted.FindAllStringSubmatchIndex(text, -1) {
		spans = append(spans, [2]int{max(found[2], found[4]), max(found[3], found[5])})
	}
	for _, value := range known {
		for from := 0; strings.Contains(text[from:], value); from += len(value) {
			from += strings.Index(text[from:], value)
			spans = append(spans, [2]int{from, from + len(value)})
		}
	}
	slices.SortFunc(spans, func(a, b [2]int) int { return cmp.Or(a[0]-b[0], b[1]-a[1]) })
	end := 0
	for _, span := range spans {
		if value := text[span[0]:span[1]]; span[0] >= end && strings.ContainsFunc(value, rightToLeft) && !inPhrase(text[:span[0]], text[span[1]:]) {
			all, end = append(all, run{text[end:span[0]], value}), span[1]
		}
	}
	return append(all, run{Plain: text[end:]})
}

// inPhrase reports that right-to-left words go on beside a value, so that it is only a part of a longer one.
func inPhrase(before, after string) bool {
	gap := func(r rune) bool { return r == ' ' || unicode.IsDigit(r) }
	before, after = strings.TrimRightFunc(before, gap), strings.TrimLeftFunc(after, gap)
	return strings.TrimRightFunc(before, rightToLeft) != before || strings.TrimLeftFunc(after, rightToLeft) != after
}
