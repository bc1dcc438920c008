package retrieve

import (
	"math"
	"slices"
)

// Match is a document that shares something with a message.
type Match struct {
	// Document is a position in the list given to [New].
	Document int
	// Score orders the matches of one search, and means nothing beyond it.
	Score float64
}

// Result is the outcome of a search.
type Result struct {
	// Matches are best first. Equal scores keep the documents' order.
	Matches []Match
	// Confidence, from 0 to 1, is how well the first match accounts for the message.
	// It is comparable between messages and between catalogs.
	Confidence float64
}

// Search returns up to limit of the documents that admit accepts. A nil admit accepts all.
func (x *Index) Search(message string, admit func(document int) bool, limit int) Result {
	message = WithoutAddresses(message[:min(len(message), maxMessageBytes)])
	s := x.newSearch(admit)
	terms := parse(message)
	for _, t := range terms {
		s.score(t)
	}
	whole := phrase(message)
	exact := s.promote(x.names[whole]) || s.promote(x.phrases[whole])
	result := Result{Matches: s.best(limit)}
	if exact {
		result.Confidence = 1
	} else if len(result.Matches) > 0 {
		result.Confidence = s.confidence(terms, result.Matches[0].Document)
	}
	return result
}

// search holds the statistics of the admitted documents alone.
type search struct {
	index *Index
	// damping is BM25's length factor for each document, or zero for one that is not admitted.
	damping  []float32
	scores   []float32
	admitted int
	// hints is the admitted documents' total.
	hints int
}

func (x *Index) newSearch(admit func(int) bool) search {
	n := len(x.lengths)
	buffer := make([]float32, 2*n)
	s := search{index: x, damping: buffer[:n], scores: buffer[n:]}
	var total float64
	for document, length := range x.lengths {
		if length > 0 && (admit == nil || admit(document)) {
			s.damping[document] = 1
			s.admitted++
			s.hints += x.hints[document]
			total += length
		}
	}
	for document, length := range x.lengths {
		if s.damping[document] > 0 {
			s.damping[document] = float32(saturation * (1 - lengthBias + lengthBias*length*float64(s.admitted)/total))
		}
	}
	return s
}

func (s *search) score(t queryTerm) {
	weight := t.weight * fade(t.position, leadLength, fadeLength)
	s.add(t.stem, weight)
	s.add(t.sense, weight*senseShare)
	s.add(t.pair, weight*pairShare)
	for _, gram := range t.grams {
		s.add(gram, weight*t.gramWeight)
	}
}

func (s *search) add(k key, weight float64) {
	postings := s.index.postingsOf(k)
	if len(postings) == 0 {
		return
	}
	worth := float32(weight * math.Pow(s.rarity(s.holders(postings)), rarityPower))
	for _, p := range postings {
		if damping := s.damping[p.document]; damping > 0 {
			s.scores[p.document] += worth * p.count / (p.count + damping)
		}
	}
}

// holders counts the admitted documents that have a feature.
func (s *search) holders(postings []posting) int {
	if s.admitted == len(s.scores) {
		return len(postings)
	}
	holders := 0
	for _, p := range postings {
		if s.damping[p.document] > 0 {
			holders++
		}
	}
	return holders
}

// rarity is inverse document frequency, scaled so that it is 1 for a feature of one document or none.
func (s *search) rarity(holders int) float64 {
	if holders <= 1 {
		return 1
	}
	size := float64(s.admitted) + backgroundSize
	return math.Log(size/float64(holders)) / math.Log(size)
}

// promote puts the admitted ones among the documents far ahead of all others.
func (s *search) promote(documents []int) (promoted bool) {
	if len(documents) == 0 {
		return false
	}
	lead := 1 + 4*slices.Max(s.scores)
	for _, document := range documents {
		if s.damping[document] > 0 {
			s.scores[document], promoted = lead, true
		}
	}
	return promoted
}

func (s *search) best(limit int) []Match {
	if limit <= 0 {
		return nil
	}
	matches := make([]Match, 0, min(limit, s.admitted)+1)
	for document, score := range s.scores {
		at := len(matches)
		for at > 0 && matches[at-1].Score < float64(score) {
			at--
		}
		if score > 0 && at < limit {
			matches = slices.Insert(matches, at, Match{document, float64(score)})
			matches = matches[:min(len(matches), limit)]
		}
	}
	return matches
}
