package retrieve

import (
	"math"
	"slices"
	"strings"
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
	// gramWeight is the share of weight that each n-gram has.
	gramWeight float64
	// articleGrams is how many of the first n-grams start before the end of a joined article.
	articleGrams int
	// sense is shared by verbs that ask for the same operation, or is zero.
	sense key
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
	for _, part := range camelParts(written) {
		terms = append(terms, wordTerm(Fold(part)))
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
	root := stem(word)
	t := term{stem: stemKey(root), sense: senses[root], weight: 1}
	shortest, share := minGram, 1.0
	if unicode.In(firstRune(word), unicode.Arabic, unicode.Hebrew) {
		// These scripts leave out short vowels, so fewer letters say as much, and inflect inside the word, so stems say less.
		shortest, share = minGram-1, abjadGramShare
	}
	t.grams = grams(word, shortest, shortest+gramLengths-1)
	if article := strings.TrimSuffix(word, WithoutArticle(word)); article != "" {
		t.articleGrams = (1 + len([]rune(article))) * gramLengths
	}
	t.gramWeight = share * gramShare / math.Sqrt(float64(len(t.grams)))
	return t
}

// grams are the character n-grams of a word, with its edges marked.
func grams(word string, shortest, longest int) []key {
	runes := []rune(" " + word + " ")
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
		terms = append(terms, term{stem: stemKey(text), weight: weight, filler: filler})
	}
	for i, character := range characters {
		if len(characters) == 1 || !spellsSound(character) {
			add(character, characterWeight, grammatical(character))
		}
		if i > 0 {
			pair := characters[i-1 : i+1]
			weight := soundPairWeight
			if !slices.ContainsFunc(pair, spellsSound) {
				weight = characterPairWeight
			}
			add(pair[0]+pair[1], weight, slices.ContainsFunc(pair, grammatical))
		}
	}
	return terms
}

func spellsSound(character string) bool {
	return !unicode.In(firstRune(character), unicode.Han, unicode.Hangul)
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
