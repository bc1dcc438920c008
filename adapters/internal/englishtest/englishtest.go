// Package englishtest finds the bot's English in what should be another language.
package englishtest

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/countersign-bot/countersign/internal/messages"
)

var value = regexp.MustCompile(`\{\w+\}`)

// Finder returns what lists the pieces of English sentences in a text. It allows those that are in the
// team's own words, and those that a translation has too, such as "API".
func Finder(language *messages.Language, teams string) func(text string) []string {
	allowed := teams
	translated := language.Sentences()
	for _, forms := range translated {
		for _, sentence := range forms {
			allowed += "\n" + sentence
		}
	}
	allowed = spaced(allowed)
	pieces := map[string]bool{}
	for _, key := range messages.Keys() {
		for _, sentence := range messages.English(key) {
			for _, piece := range value.Split(sentence, -1) {
				// A lone word in lower case may as well be a value.
				if piece = spaced(piece); (strings.Count(piece, " ") > 2 || piece != strings.ToLower(piece)) && !strings.Contains(allowed, piece) {
					pieces[piece] = true
				}
			}
		}
	}
	return func(text string) (found []string) {
		text = spaced(text)
		for piece := range pieces {
			if strings.Contains(text, piece) {
				found = append(found, piece)
			}
		}
		return found
	}
}

// spaced is a text's words, with a space on each side of each.
func spaced(text string) string {
	return " " + strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }), " ") + " "
}
