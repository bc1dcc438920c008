package conversation

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/countersign-bot/countersign/core/internal/retrieve"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
)

// longestPhrase is in words.
const longestPhrase = 5

// controls maps a phrase's bare words to all that it can mean, in any language.
type controls map[string][]messages.Control

var builtInControls = controls{}.with(slices.Collect(maps.Values(messages.Controls))...)

func (known controls) with(languages ...map[messages.Control]string) controls {
	index := maps.Clone(known)
	for _, language := range languages {
		for control, phrases := range language {
			for phrase := range strings.SplitSeq(phrases, "|") {
				index[bareWords(phrase)] = append(slices.Clip(index[bareWords(phrase)]), control)
			}
		}
	}
	return index
}

// controlsOf adds a team's own words to those that are built in.
func controlsOf(assistant *catalog.Assistant) controls {
	if len(assistant.Controls) == 0 {
		return builtInControls
	}
	return builtInControls.with(assistant.Controls)
}

// bareWords is a message without its case, accents, punctuation and extra spaces.
func bareWords(text string) string {
	between := func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(".,;!?؟،¿¡。\"“”„«»", r)
	}
	return strings.Join(strings.FieldsFunc(strings.ReplaceAll(retrieve.Fold(text), "’", "'"), between), " ")
}

func (known controls) means(phrase string, control messages.Control) bool {
	return slices.Contains(known[bareWords(phrase)], control)
}

// leading counts the words of the longest phrase of a control that the words start with.
func (known controls) leading(words []string, control messages.Control) int {
	for n := min(len(words), longestPhrase); n > 0; n-- {
		if bareWords(words[n-1]) != "" && known.means(strings.Join(words[:n], " "), control) {
			return n
		}
	}
	return 0
}

// withoutPlease takes a politeness from either end of a message.
func (known controls) withoutPlease(text string) string {
	words := strings.Fields(text)
	words = words[known.leading(words, messages.SayPlease):]
	for end := max(1, len(words)-longestPhrase); end < len(words); end++ {
		if known.means(strings.Join(words[end:], " "), messages.SayPlease) {
			words = words[:end]
		}
	}
	return strings.Trim(strings.Join(words, " "), ",، ")
}

// says reports whether a whole message is a control, however politely.
func (known controls) says(text string, control messages.Control) bool {
	if strings.Count(text, " ") > longestCorrection {
		return false
	}
	words := strings.Fields(bareWords(text))
	words = words[known.leading(words, messages.SayPlease):]
	for end := range len(words) + 1 {
		if (end == len(words) || known.means(strings.Join(words[end:], " "), messages.SayPlease)) && known.means(strings.Join(words[:end], " "), control) {
			return true
		}
	}
	return false
}

func (known controls) holds(text string, control messages.Control) bool {
	return slices.ContainsFunc(strings.Fields(text), func(word string) bool { return known.means(word, control) })
}

func (known controls) isQuestion(text string) bool {
	return strings.ContainsAny(text, "?؟？") || known.leading(strings.Fields(text), messages.SayQuestion) > 0
}

// A correction is short. Past this many words, a message is not searched for one.
const longestCorrection = 40

// correction is a message without what it rules out, and without the phrases that make it a correction.
type correction struct {
	// words are as they were typed.
	words []string
	// marked means that it had such a phrase.
	marked bool
	// against is what follows a negation in mid-clause. "14:00 not 09:00" asks for 14:00, and "14:00 not possible" does not.
	against []string
}

func (known controls) readCorrection(text string) (c correction) {
	words := strings.Fields(text)
	if len(words) > longestCorrection {
		return correction{}
	}
	clause, ruledOut := 0, false
	for len(words) > 0 {
		not, but := known.leading(words, messages.SayNot), known.leading(words, messages.SayBut)
		instead, please := known.leading(words, messages.SayInstead), known.leading(words, messages.SayPlease)
		taken := max(not, but, instead, please, 1)
		endsClause := taken == len(words) || strings.TrimRight(words[taken-1], ",;.!،") != words[taken-1]
		switch taken {
		case not:
			if endsClause && !ruledOut {
				c.words = c.words[:clause]
			}
			ruledOut = true
		case but:
			ruledOut = false
		case instead, please:
		default:
			if !ruledOut {
				c.words = append(c.words, words[0])
			} else if len(c.words) > clause && !known.isFiller(words[0]) {
				c.against = append(c.against, words[0])
			}
		}
		c.marked, words = c.marked || not+but+instead > 0, words[taken:]
		if endsClause {
			clause, ruledOut = len(c.words), false
		}
	}
	return c
}

func (known controls) isFiller(word string) bool { return known.means(word, messages.SayFiller) }

// value is the correction without the filler around it.
func (known controls) value(c correction) string {
	words := c.words
	for len(words) > 0 && known.isFiller(words[0]) {
		words = words[1:]
	}
	for len(words) > 0 && known.isFiller(words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	return strings.TrimRight(strings.Join(words, " "), ",;.!?؟،")
}
