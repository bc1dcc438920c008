package retrieve

import (
	"regexp"
	"slices"
	"strings"
)

// A message is read up to whichever of these comes first.
const (
	maxMessageBytes = 4096
	maxTerms        = 128
)

// A queryTerm's weight also reflects where it stands in the message.
type queryTerm struct {
	term
	// foreign are its stems in the other languages that it may be in.
	foreign []key
	// pair joins it to the content word before it, or is zero.
	pair key
	// position is how much content comes before it, in words.
	position float64
}

// quotations leaves apostrophes alone: a single quote opens only after a space.
var quotations = regexp.MustCompile("(?s)```.*?```|`[^`]*`|\"[^\"]*\"|“[^”]*”|„[^“]*“|«[^»]*»|「[^」]*」|\\s'[^']*'\\B")

// parse weighs a message's terms. People say what they want first, and quote values.
func parse(message string, among languageSet) []queryTerm {
	quoted := quotedSpans(message)
	terms := make([]queryTerm, 0, 8)
	var previous key
	var position float64
	for offset, word := range split(message) {
		for i, t := range analyze(word) {
			if len(terms) == maxTerms {
				return terms
			}
			q := queryTerm{term: t, position: position}
			if i == 0 {
				q.foreign = foreignStems(word, among)
			}
			if slices.ContainsFunc(quoted, func(span []int) bool { return span[0] <= offset && offset < span[1] }) {
				q.weight *= quotedWeight
			}
			if !t.filler {
				if previous != 0 {
					q.pair = pairKey(previous, t.stem)
				}
				previous = t.stem
				position += q.weight
			}
			if slices.ContainsFunc(terms, func(earlier queryTerm) bool { return earlier.stem == t.stem }) {
				q.weight *= repeatWeight
			}
			terms = append(terms, q)
		}
	}
	return terms
}

// quotedSpans finds nothing in a message that is all one quotation.
func quotedSpans(message string) [][]int {
	if !strings.ContainsAny(message, "`\"“«「'") {
		return nil
	}
	spans := quotations.FindAllStringIndex(message, -1)
	if len(spans) == 1 && spans[0][1]-spans[0][0] >= len(strings.TrimSpace(message)) {
		return nil
	}
	return spans
}

// fade is 1 for the first lead words, and half that after a further length.
func fade(position, lead, length float64) float64 {
	return length / (length + max(0, position-lead))
}
