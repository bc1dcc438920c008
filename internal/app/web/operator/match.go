package operator

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// aroundMatch is how many characters a row shows on each side of what matched.
const aroundMatch = 60

var termPattern = regexp.MustCompile(`["“]([^"“”]*[^"“”\s][^"“”]*)["”](?:\s|$)|\S+`)

// termsOf gives a search's words, and each of its quoted phrases as one.
func termsOf(text string) (terms []string) {
	for _, found := range termPattern.FindAllStringSubmatch(text, -1) {
		if found[1] != "" {
			found[0] = strings.TrimSpace(found[1])
		}
		terms = append(terms, found[0])
	}
	return terms
}

// match is a value, in the parts before, in and after what was looked for.
type match struct {
	Name, Before, Found, After string
	value                      string
}

// fold keeps each character in its place.
func fold(text string) string { return strings.ToLower(norm.NFC.String(text)) }

// find gives the value that is the term itself, or else the first that holds it.
func (all values) find(term string, anyPart bool) (best match, found bool) {
	term = fold(term)
	for _, value := range all {
		folded := fold(value.Value)
		if folded == term {
			return match{Name: value.Name, Found: value.Value, value: value.Value}, true
		}
		if found {
			continue
		}
		if at := index(folded, term, anyPart); at >= 0 {
			text, from := []rune(norm.NFC.String(value.Value)), utf8.RuneCountInString(folded[:at])
			to := from + utf8.RuneCountInString(term)
			best, found = match{value.Name, string(text[:from]), string(text[from:to]), string(text[to:]), value.Value}, true
			if from > aroundMatch {
				best.Before = "…" + string(text[from-aroundMatch:from])
			}
			if to+aroundMatch < len(text) {
				best.After = string(text[to:to+aroundMatch]) + "…"
			}
		}
	}
	return best, found
}

func index(text, term string, anyPart bool) int {
	first, _ := utf8.DecodeRuneInString(term)
	last, _ := utf8.DecodeLastRuneInString(term)
	for from := 0; ; from++ {
		offset := strings.Index(text[from:], term)
		if offset < 0 {
			return -1
		}
		from += offset
		before, size := utf8.DecodeLastRuneInString(text[:from])
		earlier, _ := utf8.DecodeLastRuneInString(text[:from-size])
		after, size := utf8.DecodeRuneInString(text[from+len(term):])
		later, _ := utf8.DecodeRuneInString(text[from+len(term)+size:])
		isSuffix := before == '\'' && inWord(earlier) // As in o'brien, while ada's is still ada.
		if anyPart || !isSuffix && !goesOn(term, first, before, earlier) && !goesOn(term, last, after, later) {
			return from
		}
	}
}

// goesOn reports whether a value goes on past a term's edge, given the next two characters outwards.
// So ada@example.com is no whole value in ada@example.com.au, nor 42 in 42.50, while both are at the end of a sentence.
func goesOn(term string, edge, next, further rune) bool {
	switch {
	case inWord(next):
		return unspaced(next) == unspaced(edge)
	case next == ',':
		return unicode.IsDigit(edge) && unicode.IsDigit(further)
	case slices.Contains([]rune(`/\:`), next):
		// These part an id from the rest of a path, but not one path from a longer one.
		return strings.ContainsRune(term, next) && inWord(further)
	}
	return strings.ContainsRune(".@+-", next) && inWord(further)
}

func inWord(r rune) bool { return r == '_' || unicode.In(r, unicode.L, unicode.M, unicode.N) }

func unspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}
