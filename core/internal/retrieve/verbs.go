package retrieve

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A verb is a content word, read as though it said what to do.
type verb struct {
	stem    key
	root    string
	stances []stance
	// clause counts the clauses before it.
	clause int
	// listed means that it starts its clause or follows "and" or "or". last means that it ends its clause.
	listed, last bool
	// wished is true of the last word of "I want it revoked".
	wished bool
	// undone is true of the last word of "lift the ban".
	undone bool
}

// against reports whether it is a known word for taking away, ending or refusing.
func (v verb) against() bool {
	return undoers[v.root] || slices.ContainsFunc(antonyms[v.root], func(s stance) bool { return s.against })
}

// undo turns a known verb, as in "lift the ban". Any other word there is likely a thing, as in "remove the label".
func (v *verb) undo() {
	v.stances, v.undone = opposites(slices.Concat(antonyms[v.root], antonyms["^"+v.root])), true
}

// undoerReach is how many content words after "cancel" may be what it cancels.
const undoerReach = 3

func verbsOf(text string) (verbs []verb) {
	for clause, part := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(",;:.!?\n،؛؟", r) }) {
		words, start := wordsAndParts(part), len(verbs)
		listed, wanted, reach := true, false, 0
		for i, word := range words {
			if len(verbs) == maxTerms {
				return verbs
			}
			wanted = wanted || wanting[word]
			if conjunctions[word] {
				listed, reach = true, 0
			} else if word == "from" {
				reach = 0
			}
			if !isContent(word) || Spaceless(word) || len(word) > maxWordLength {
				continue
			}
			v := verb{stem: stemKey(stem(word)), root: rootOf(word), clause: clause, listed: listed}
			// "Locked" tells how things are, unless it is how they are wanted.
			participle := strings.HasSuffix(word, "ed")
			if v.wished = wanted && participle; v.wished || !participle {
				v.stances = stancesOf(word, v.root, words[i+1:], listed)
			}
			if reach == undoerReach && !undoers[v.root] {
				v.undo()
			}
			if reach > 0 {
				v.stances, reach = append(v.stances, stance{undoing + v.root, true}), reach-1
			}
			if undoers[v.root] && v.stances != nil {
				reach = undoerReach
			}
			verbs, listed = append(verbs, v), false
		}
		if last := len(verbs) - 1; last >= start {
			verbs[last].last = true
			if last > start && lastUndoers[verbs[last].root] {
				verbs[last-1].undo()
				verbs[last-1].stances = append(verbs[last-1].stances, stance{undoing + verbs[last-1].root, true})
			}
		}
	}
	return verbs
}

func opposites(stances []stance) []stance {
	var turned []stance
	for _, s := range stances {
		turned = append(turned, s.opposite())
	}
	return turned
}

// hyphenedPrefix is the start of "un-block".
var hyphenedPrefix = regexp.MustCompile(`(?i)\b(un|de|dis|re)-`)

func wordsAndParts(text string) (words []string) {
	if strings.Contains(text, "-") {
		text = hyphenedPrefix.ReplaceAllStringFunc(text, func(prefix string) string { return strings.TrimSuffix(prefix, "-") })
	}
	for _, word := range split(text) {
		parts := camelParts(word)
		if parts == nil {
			parts = []string{word}
		}
		for _, part := range parts {
			words = append(words, Fold(part))
		}
	}
	return words
}

// stancesOf reads a word by the table of antonyms, with a particle that follows it, and by its prefix.
func stancesOf(word, root string, following []string, leads bool) []stance {
	for _, particle := range following {
		if stances := antonyms[root+"+"+particle]; stances != nil {
			return slices.Clone(stances)
		}
	}
	stances := append(slices.Clone(antonyms[root]), stance{matter: "0" + root})
	if leads {
		stances = append(stances, antonyms["^"+root]...)
	}
	for i, pair := range prefixes {
		for side, prefixes := range pair {
			for _, prefix := range prefixes {
				rest, ok := strings.CutPrefix(word, prefix)
				if !ok || utf8.RuneCountInString(rest) < minRoot || senses[stem(word)] != 0 {
					continue
				}
				rest = rootOf(rest)
				own := []stance{{matter: string(rune('0'+i)) + rest}}
				if i == 0 && (side == 1 || prefix == "re") {
					own = slices.Concat(own, antonyms[rest], antonyms["^"+rest])
				}
				if side == 1 {
					own = opposites(own)
				}
				stances = append(stances, own...)
			}
		}
	}
	return stances
}

const minRoot = 3

// rootOf takes off only a verb's commonest endings. A stemmer would make "activity" say "activate".
func rootOf(word string) string {
	if unicode.Is(unicode.Arabic, firstRune(word)) {
		return stemArabic(word)
	}
	for _, endings := range [][]string{{"ungen", "ung", "ing", "ed", "s"}, {"en", "ez", "ar", "e", "a"}} {
		for _, ending := range endings {
			if rest, ok := strings.CutSuffix(word, ending); ok && len(rest) >= minRoot {
				word = rest
				break
			}
		}
	}
	if last := len(word) - 1; last >= minRoot && word[last] < utf8.RuneSelf && word[last] == word[last-1] {
		return word[:last]
	}
	return word
}
