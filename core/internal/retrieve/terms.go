package retrieve

import (
	"slices"
	"unicode"
)

// A key is a feature's 64-bit hash. Among a million features, the odds of any collision are 1 in 30 million.
type key uint64

// The kinds of feature have separate keys.
const (
	stemSeed key = 14695981039346656037 + iota*0x9e3779b97f4a7c1
	gramSeed
	pairSeed
)

func (k key) with(r rune) key { return (k ^ key(r)) * 1099511628211 }

func stemKey(stem string) key {
	k := stemSeed
	for _, r := range stem {
		k = k.with(r)
	}
	return k
}

func pairKey(first, second key) key { return (pairSeed^first)*0x9e3779b97f4a7c15 + second }

// A term is a word, or in a script without spaces a few characters that may be one.
type term struct {
	stem  key
	grams []key
	// weight is what the term is worth before any catalog is seen.
	weight float64
	// filler is a stop word or a number: it helps to rank, but is no reason to act.
	filler bool
}

// maxWordLength keeps a pasted token or hash from making hundreds of n-grams.
const maxWordLength = 40

// analyze returns the terms of one word as written.
func analyze(written string) []term {
	word := Fold(written)
	if word == "" {
		return nil
	}
	if Spaceless(word) {
		return spacelessTerms(word)
	}
	terms := []term{wordTerm(word)}
	parts := camelParts(written)
	for _, part := range parts {
		terms = append(terms, wordTerm(Fold(part)))
	}
	if parts != nil {
		for i := range terms {
			terms[i].weight *= camelWeight
		}
	}
	return terms
}

func wordTerm(word string) term {
	switch {
	case IsNumber(word):
		return term{stem: stemKey(word), weight: numberWeight, filler: true}
	case IsStopWord(word):
		return term{stem: stemKey(word), weight: stopWeight, filler: true}
	case len([]rune(word)) > maxWordLength:
		return term{stem: stemKey(word), weight: numberWeight}
	}
	return term{stem: stemKey(stem(word)), grams: grams(WithoutArticle(word)), weight: 1}
}

// grams are the character n-grams of a word, with its edges marked.
func grams(word string) []key {
	runes := []rune(" " + word + " ")
	shortest, longest := int(minGram), int(maxGram)
	if unicode.In(runes[1], unicode.Arabic, unicode.Hebrew) {
		// These scripts leave out short vowels, so fewer letters say as much.
		shortest, longest = shortest-1, longest-1
	}
	keys := make([]key, 0, len(runes)*(longest-shortest+1))
	for start := range runes {
		k := gramSeed
		for i, r := range runes[start:min(start+longest, len(runes))] {
			if k = k.with(r); i+1 >= shortest {
				keys = append(keys, k)
			}
		}
	}
	return keys
}

// spacelessTerms stands in for a dictionary: every two neighbouring characters
// are a term, and so is a character that has a meaning alone.
func spacelessTerms(run string) []term {
	characters := clusters(run)
	var terms []term
	add := func(text string, weight float64, filler bool) {
		if filler {
			weight *= stopWeight
		}
		terms = append(terms, term{stem: stemKey(text), grams: []key{stemKey(text).with(' ')}, weight: weight, filler: filler})
	}
	for i, character := range characters {
		if len(characters) == 1 || unicode.In(firstRune(character), unicode.Han, unicode.Hangul) {
			add(character, characterWeight, grammatical(character))
		}
		if i > 0 {
			pair := characters[i-1 : i+1]
			add(pair[0]+pair[1], characterPairWeight, slices.ContainsFunc(pair, grammatical))
		}
	}
	return terms
}

// grammatical is true of hiragana, in which Japanese writes its particles and endings.
func grammatical(character string) bool {
	return IsStopWord(character) || unicode.Is(unicode.Hiragana, firstRune(character))
}

// clusters splits a run into characters, each with its marks.
func clusters(run string) []string {
	var characters []string
	start := 0
	for i, r := range run {
		if i > 0 && !unicode.IsMark(r) {
			characters, start = append(characters, run[start:i]), i
		}
	}
	return append(characters, run[start:])
}
