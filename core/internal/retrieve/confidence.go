package retrieve

import (
	"math"
	"slices"
)

// confidence weighs what a document explains of a message against all that the message says.
func (s *search) confidence(terms []queryTerm, document int) float64 {
	var explained, said float64
	var content bool
	for _, t := range terms {
		postings := s.index.postingsOf(t.stem)
		weight := t.weight * fade(t.position, confLead, confFade) * math.Pow(s.rarity(postings), confRarity)
		match := strength(postings, document)
		if match == 0 {
			match = s.resemblance(t.grams, document)
		}
		content = content || !t.filler && match > 0.1
		explained += weight * (match + confPair*strength(s.index.postingsOf(t.pair), document))
		if len(postings) == 0 {
			weight *= confUnknown
		}
		said += weight
	}
	if !content {
		explained /= 2
	}
	return min(1, explained/math.Pow(said+confBase, confPower))
}

// resemblance is high for a misspelt, inflected or compounded form of a document's word.
func (s *search) resemblance(grams []key, document int) float64 {
	var shared, sum float64
	for _, gram := range grams {
		if match := strength(s.index.postingsOf(gram), document); match > 0 {
			shared++
			sum += match
		}
	}
	if shared == 0 {
		return 0
	}
	return sum / shared * math.Pow(shared/float64(len(grams)), confGram)
}

// strength nears 1 as a document repeats a feature, or has it in its name.
func strength(postings []posting, document int) float64 {
	at, found := slices.BinarySearchFunc(postings, document, func(p posting, document int) int { return int(p.document) - document })
	if !found {
		return 0
	}
	count := float64(postings[at].count)
	return count / (count + confSat)
}
