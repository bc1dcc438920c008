package retrieve

import (
	"slices"
	"strings"
)

const (
	// contenders is how many of the best matches are compared with what the message asks for.
	contenders = 5
	// opposedShare of its rival's score keeps an opposite in the ranking, and out of a menu.
	opposedShare = 0.5
)

// settleOpposites moves each leading document that does the opposite of what is asked below one that
// does just that. It reports whether the first is still an opposite: "revoke admin" shares much with "Grant admin".
func (s *search) settleOpposites(message string, terms []queryTerm) (opposed bool) {
	verbs := verbsOf(withoutQuotations(message))
	verbLast := languagesOf(message)&inEnglish == 0
	// A verb in common is no sign that two documents are about the same thing.
	things := slices.DeleteFunc(slices.Clone(terms), func(t queryTerm) bool {
		return t.filler || slices.ContainsFunc(verbs, func(v verb) bool { return v.stem == t.stem && antonyms[v.root] != nil })
	})
	leaders := s.best(contenders)
	clashes := make([]verb, len(leaders))
	for i, leader := range leaders {
		clashes[i] = s.index.readings[leader.Document]().clash(s.asking(verbs, verbLast, leader.Document))
	}
	for i, leader := range leaders {
		for j, rival := range leaders {
			if clashes[i].stances != nil && clashes[j].stances == nil && s.replaces(rival.Document, leader.Document, clashes[i], things) {
				s.scores[leader.Document] = float32(min(leader.Score, opposedShare*rival.Score))
				break
			}
		}
	}
	first := s.best(1)
	return len(first) > 0 && clashes[slices.IndexFunc(leaders, func(m Match) bool { return m.Document == first[0].Document })].stances != nil
}

func withoutQuotations(message string) string {
	if quotedSpans(message) == nil {
		return message
	}
	return quotations.ReplaceAllLiteralString(message, " ")
}

// asking picks the words that may say what to do: those up to the one after the first that a
// document has, and in a language that puts its verb last, the last. The rest may be a story or a value.
func (s *search) asking(verbs []verb, verbLast bool, document int) []verb {
	topic := slices.IndexFunc(verbs, func(v verb) bool { return strength(s.index.postingsOf(v.stem), document) > 0 })
	var asking []verb
	for i, v := range verbs {
		if topic < 0 || i <= topic || v.clause == verbs[topic].clause && (i == topic+1 || v.last && (verbLast || v.wished)) {
			asking = append(asking, v)
		}
	}
	return asking
}

// clash finds the word that asks for the opposite of what a document does, with only that stance. The first word on a matter decides it.
func (r reading) clash(asking []verb) verb {
	var agreed []string
	for _, v := range asking {
		for _, s := range v.stances {
			if r.covers[s] {
				agreed = append(agreed, s.matter)
			} else if r.does[s.opposite()] && !slices.Contains(agreed, s.matter) {
				return verb{stem: v.stem, stances: []stance{s}}
			}
		}
	}
	return verb{}
}

// replaces reports whether a rival does what was asked, to all that the opposed document has of the message.
func (s *search) replaces(rival, opposed int, asked verb, things []queryTerm) bool {
	return s.index.readings[rival]().covers[asked.stances[0]] && !slices.ContainsFunc(things, func(t queryTerm) bool {
		_, firm := s.match(t, rival)
		return !firm && t.stem != asked.stem && s.wordStrength(t, opposed) > 0
	})
}

// A stance is for or against a matter, as "grant" and "revoke" are.
type stance struct {
	matter  string
	against bool
}

// undoing starts the matter of a word that follows one such as "cancel".
const undoing = "undo "

func (s stance) opposite() stance { return stance{s.matter, !s.against} }

func (s stance) undone() bool { return strings.HasPrefix(s.matter, undoing) }
