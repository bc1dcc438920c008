package messages

import (
	"slices"
	"strings"
	"unicode"
)

// vocabulary is taken from a language's own sentences, so one that a team adds is recognised too.
type vocabulary struct {
	words map[string]bool
	// script is that of most of its words.
	script *unicode.RangeTable
}

func (l *Language) vocabulary() vocabulary {
	l.readWords.Do(func() {
		l.words.words = map[string]bool{}
		for key := range declared {
			if sayer := l.sayer(key); sayer.base() == l.base() {
				for text := range pieces(sayer.own()[key]["other"]) {
					for _, word := range plainWords(text) {
						l.words.words[word] = true
					}
				}
			}
		}
		counts := map[*unicode.RangeTable]int{}
		for word := range l.words.words {
			counts[scriptOf(word)]++
		}
		for script, count := range counts {
			if 2*count > len(l.words.words) {
				l.words.script = script
			}
		}
	})
	return l.words
}

// plainWords leaves out what has a digit or a sign in it, such as an address or an id.
func plainWords(text string) (words []string) {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsMark(r) }
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		if word = strings.TrimFunc(word, unicode.IsPunct); word != "" && !strings.ContainsFunc(word, func(r rune) bool { return !inWord(r) }) {
			words = append(words, word)
		}
	}
	return words
}

func scriptOf(word string) *unicode.RangeTable {
	first := []rune(word)[0]
	if unicode.Is(unicode.Latin, first) { // The search below is slow.
		return unicode.Latin
	}
	for _, script := range unicode.Scripts {
		if unicode.Is(script, first) {
			return script
		}
	}
	return nil
}

// Detect is the language that a message is plainly in, or nil. The first word gives
// the script, since later ones may be names. Among languages of one script, one must
// have at least two words more than any other.
func (all Languages) Detect(message string) *Language {
	words := plainWords(message)
	if len(words) == 0 {
		return nil
	}
	script := scriptOf(words[0])
	var rivals Languages
	for _, l := range all {
		if l.vocabulary().script == script && !slices.ContainsFunc(rivals, func(rival *Language) bool { return rival.base() == l.base() }) {
			rivals = append(rivals, l)
		}
	}
	if len(rivals) == 1 {
		return rivals[0]
	}
	var leader *Language
	var most, next int
	for _, l := range rivals {
		count := 0
		for _, word := range words {
			if l.vocabulary().words[word] {
				count++
			}
		}
		if count > most {
			leader, most, count = l, count, most
		}
		next = max(next, count)
	}
	if most < next+2 {
		return nil
	}
	return leader
}
