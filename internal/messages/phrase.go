package messages

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Phrase reports whether a whole message is one of a control's phrases, and in which language. That is empty for one of the team's own.
func Phrase(text string, control Control, own map[Control]string) (language string, is bool) {
	const longest = 200 // bytes
	if len(text) > longest {
		return "", false
	}
	text = letters(text)
	among := func(phrases string) bool {
		return text != "" && slices.ContainsFunc(strings.Split(phrases, "|"), func(phrase string) bool { return letters(phrase) == text })
	}
	for _, language := range slices.Sorted(maps.Keys(Controls)) {
		if among(Controls[language][control]) {
			return language, true
		}
	}
	return "", among(own[control])
}

// letters is a text in lower case, with no marks, signs or spaces.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
}
