package retrieve

import (
	"slices"
)

// confidence weighs what a document explains of a message against all that the
// message says. The opening is also judged alone, so that a long story after a
// plain request does not hide it.
func (s *search) confidence(terms []queryTerm, document int) float64 {
	// Hints show how people word things. With few of them, an unknown word proves little.
	sparse := 1 - float64(s.hints)/float64(s.admitted*ampleHints)
	unknown := unknownWeight + sparse*(sparseUnknownWeight-unknownWeight)
	var explained, said, opening float64
	var anchored bool
	var fillers int
	for _, t := range terms {
		holders := s.wordHolders(t)
		weight := t.weight * fade(t.position, leadLength, fadeLength) * s.rarity(holders)
		match, firm := s.match(t, document)
		anchored = anchored || firm && !t.filler
		if firm && t.filler {
			fillers++
		}
		explained += weight * (match + pairEvidence*strength(s.index.postingsOf(t.pair), document))
		switch {
		case t.filler && !firm:
			weight *= 1 - sparse*sparseFillerRelief
		case holders == 0:
			weight *= unknown
		}
		said += weight
		if t.position < openingLength && anchored {
			opening = explained / said
		}
	}
	// Stop words alone count only when they are nearly the whole message, as in "who are you then".
	if !anchored && (fillers < 3 || 3*fillers < 2*len(terms)) {
		return 0
	}
	return min(1, max(explained/said, openingShare*opening)*(1+sparse*sparseLeniency))
}

// match is how strongly a document has a term. It is firm if the document has the
// word itself, or a misspelt, inflected or compounded form of it.
func (s *search) match(t queryTerm, document int) (match float64, firm bool) {
	if match = s.wordStrength(t, document); match > 0 || len(t.grams) == 0 {
		return match, match > 0
	}
	grams := t.grams[t.articleGrams:]
	var shared float64
	for _, gram := range grams {
		if each := strength(s.index.postingsOf(gram), document); each > 0 {
			shared++
			match += each
		}
	}
	all := float64(len(grams))
	return max(match/all, senseShare*strength(s.index.postingsOf(t.sense), document)), shared/all >= firmGramShare
}

// wordStrength is the strength of the first of a word's stems that a document has.
func (s *search) wordStrength(t queryTerm, document int) float64 {
	found := strength(s.index.postingsOf(t.stem), document)
	for i := 0; found == 0 && i < len(t.foreign); i++ {
		found = strength(s.index.postingsOf(t.foreign[i]), document)
	}
	return found
}

// strength nears 1 as a document repeats a feature, or has it in its name.
func strength(postings []posting, document int) float64 {
	at, found := slices.BinarySearchFunc(postings, document, func(p posting, document int) int { return int(p.document) - document })
	if !found {
		return 0
	}
	count := float64(postings[at].count)
	return count / (count + 1)
}
