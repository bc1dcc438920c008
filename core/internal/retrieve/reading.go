package retrieve

import (
	"slices"
	"strings"
)

// A reading is what a close look at a document finds. Only those that lead a ranking get one.
type reading struct {
	// phrases are its hints and keywords, and its names and first sentence if they have several words.
	phrases [][]string
	// does is what its names and its description say that it does. covers adds all else that it answers to.
	does, covers map[stance]bool
	// actions are the roots of the verbs with which it is asked for. undoes means that it takes something away.
	actions map[string]bool
	undoes  bool
}

func (d Document) read() reading {
	r := reading{does: map[stance]bool{}, covers: map[stance]bool{}, actions: map[string]bool{}}
	sentence, _, _ := strings.Cut(WithoutAddresses(d.Description), ". ")
	for i, text := range slices.Concat(d.Hints, d.Keywords, d.Names, []string{sentence}) {
		words := Words(WithoutAddresses(text))
		r.noteAction(text, i >= len(d.Hints)+len(d.Keywords))
		if (i < len(d.Hints)+len(d.Keywords) || len(words) > 1) && slices.ContainsFunc(words, isContent) {
			r.phrases = append(r.phrases, words)
		}
	}
	for _, name := range d.Names {
		r.note(name, func(int, verb) bool { return true })
	}
	verbLast := languagesOf(sentence)&inEnglish == 0
	r.note(sentence, func(i int, v verb) bool { return i == 0 || v.undone || v.last && verbLast })
	for _, text := range slices.Concat(d.Hints, d.Keywords) {
		r.note(WithoutAddresses(text), func(int, verb) bool { return false })
	}
	// An input that names both ways, such as a choice of enable or disable, goes both ways.
	inputs := map[stance]bool{}
	for _, v := range verbsOf(d.Detail) {
		for _, s := range v.stances {
			if inputs[s] = true; inputs[s.opposite()] {
				r.covers[s], r.covers[s.opposite()] = true, true
			}
		}
	}
	return r
}

func isContent(word string) bool { return !IsStopWord(word) && !IsNumber(word) }

// note takes a text's first word on each matter, and those listed with it, as in "start or stop".
func (r reading) note(text string, acts func(place int, v verb) bool) {
	verbs := verbsOf(text)
	said := map[stance]bool{}
	for i, v := range verbs {
		for _, s := range v.stances {
			if v.listed || !said[s.opposite()] {
				said[s], r.covers[s] = true, true
				r.does[s] = r.does[s] || acts(i, v) && !s.undone()
			}
		}
	}
	// Whatever verb a text starts with can be undone, unless the text itself undoes something.
	if len(verbs) > 1 && acts(0, verbs[0]) && !slices.ContainsFunc(verbs, verb.against) {
		r.does[stance{matter: undoing + verbs[0].root}] = true
	}
}

// recitedIn reports whether a message has one of the phrases word for word. What else it has is then
// likely to be values, such as people's names. A phrase of one word must be what the message starts with.
func (r reading) recitedIn(words []string) bool {
	return slices.ContainsFunc(r.phrases, func(phrase []string) bool {
		for at := 0; at+len(phrase) <= len(words); at++ {
			if slices.Equal(words[at:at+len(phrase)], phrase) {
				return len(phrase) > 1 || at == slices.IndexFunc(words, isContent)
			}
		}
		return false
	})
}
