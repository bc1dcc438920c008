package retrieve

import (
	"math"
	"slices"
	"strings"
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
	among := x.languages
	if languagesOf(message) == inEnglish {
		among = inEnglish
	}
	terms := parse(message, among)
	for _, t := range terms {
		s.score(t)
	}
	words := Words(message)
	whole := strings.Join(words, " ")
	if s.promote(x.names[whole]) || s.promote(x.phrases[whole]) {
		return Result{Matches: s.best(limit), Confidence: 1}
	}
	opposed := s.settleOpposites(message, terms)
	result := Result{Matches: s.best(limit)}
	if len(result.Matches) > 0 && !opposed {
		first := result.Matches[0].Document
		if result.Confidence = s.confidence(terms, first); result.Confidence < recitedConfidence && x.readings[first]().recitedIn(words) {
			result.Confidence = recitedConfidence
		}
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
	s.addForeign(t, weight)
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

// addForeign counts a word once for each document that has it only in another inflection, however many stemmers agree.
func (s *search) addForeign(t queryTerm, weight float64) {
	if len(t.foreign) == 0 {
		return
	}
	counted := make([]bool, len(s.scores))
	for _, p := range s.index.postingsOf(t.stem) {
		counted[p.document] = true
	}
	worth := float32(foreignShare * weight * math.Pow(s.rarity(s.wordHolders(t)), rarityPower))
	for _, stem := range t.foreign {
		for _, p := range s.index.postingsOf(stem) {
			if damping := s.damping[p.document]; damping > 0 && !counted[p.document] {
				s.scores[p.document] += worth * p.count / (p.count + damping)
				counted[p.document] = true
			}
		}
	}
}

// wordHolders is the holders of a word's commonest stem.
func (s *search) wordHolders(t queryTerm) int {
	holders := s.holders(s.index.postingsOf(t.stem))
	for _, stem := range t.foreign {
		holders = max(holders, s.holders(s.index.postingsOf(stem)))
	}
	return holders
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
