// Package retrieve ranks short documents for a message in any script, with no
// model: BM25 over stems, pairs of stems and character n-grams.
package retrieve

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// Document is the searchable text of one tool.
type Document struct {
	// Names are what it is called. A message that is one of them ranks it first.
	Names       []string
	Description string
	// Hints are example messages.
	Hints    []string
	Keywords []string
	// Detail counts least. It is the text of an input schema.
	Detail string
}

// Index is safe for concurrent use. It stores nothing that depends on more than
// one document, so a search among some gives what an index of only those would.
type Index struct {
	features map[key]int32
	// The postings of feature f are postings[starts[f]:starts[f+1]], in document order.
	starts   []int32
	postings []posting
	lengths  []float64
	// hints is how many each document has, up to ampleHints.
	hints []int
	// names and phrases find the documents for which a whole message is a name, or a hint or keyword.
	names, phrases map[string][]int
	// languages are those that some document may be in.
	languages languageSet
	// readings are made when a document first leads a ranking.
	readings []func() reading
}

type posting struct {
	document int32
	count    float32
}

// New indexes the documents. A [Match] names one by its position.
func New(documents []Document) *Index {
	index := &Index{
		features: map[key]int32{},
		lengths:  make([]float64, len(documents)),
		names:    map[string][]int{},
		phrases:  map[string][]int{},
	}
	b := builder{index: index, words: map[string][]indexedTerm{}, stems: map[foreignWord][]int32{}}
	rows := make([][]cell, len(documents))
	for i, document := range documents {
		rows[i], index.lengths[i] = b.row(document)
		index.hints = append(index.hints, min(len(document.Hints), ampleHints))
		index.readings = append(index.readings, sync.OnceValue(document.read))
		addPhrases(index.names, i, document.Names)
		addPhrases(index.phrases, i, document.Hints)
		addPhrases(index.phrases, i, document.Keywords)
	}
	index.invert(rows)
	return index
}

func phrase(text string) string { return strings.Join(Words(text), " ") }

func addPhrases(to map[string][]int, document int, texts []string) {
	for _, text := range texts {
		if p := phrase(WithoutAddresses(text)); p != "" {
			to[p] = append(to[p], document)
		}
	}
}

// invert lays all postings out in one allocation.
func (x *Index) invert(rows [][]cell) {
	x.starts = make([]int32, len(x.features)+1)
	for _, row := range rows {
		for _, c := range row {
			x.starts[c.feature+1]++
		}
	}
	for f := range len(x.features) {
		x.starts[f+1] += x.starts[f]
	}
	x.postings = make([]posting, x.starts[len(x.features)])
	next := slices.Clone(x.starts)
	for document, row := range rows {
		for _, c := range row {
			x.postings[next[c.feature]] = posting{int32(document), c.count}
			next[c.feature]++
		}
	}
}

func (x *Index) postingsOf(k key) []posting {
	f, ok := x.features[k]
	if !ok {
		return nil
	}
	return x.postings[x.starts[f]:x.starts[f+1]]
}

// A cell is how often one document has a feature, weighted by where.
type cell struct {
	feature int32
	count   float32
}

type indexedTerm struct {
	term
	features []int32
}

// builder counts the features of one document at a time.
type builder struct {
	index *Index
	// words saves analysing a word twice, which is most of the work.
	words  map[string][]indexedTerm
	stems  map[foreignWord][]int32
	counts []float32
	seen   []int32
	length float64
}

type foreignWord struct {
	word  string
	among languageSet
}

func (b *builder) row(d Document) ([]cell, float64) {
	// A text that does not show its language is in the document's, and a document that does not may be in any.
	usual := cmp.Or(languagesOf(strings.Join(slices.Concat(d.Names, []string{d.Description}, d.Hints, d.Keywords), " ")), anyLanguage)
	add := func(text string, weight, fillerShare float64) {
		b.add(text, cmp.Or(languagesOf(text), usual), weight, fillerShare)
	}
	for i, name := range d.Names {
		// A title is often just the name in words.
		if !slices.ContainsFunc(d.Names[:i], func(earlier string) bool { return phrase(earlier) == phrase(name) }) {
			add(name, nameWeight, proseFillerShare)
		}
	}
	add(d.Description, 1, proseFillerShare)
	b.add(d.Detail, usual, detailWeight, proseFillerShare)
	for _, hint := range d.Hints {
		add(hint, 1, 1)
	}
	for _, keyword := range d.Keywords {
		add(keyword, keywordWeight, 1)
	}
	row, length := make([]cell, len(b.seen)), b.length
	for i, f := range b.seen {
		row[i], b.counts[f] = cell{f, b.counts[f]}, 0
	}
	b.seen, b.length = b.seen[:0], 0
	return row, length
}

func (b *builder) add(text string, among languageSet, weight, fillerShare float64) {
	var previous key
	b.index.languages |= among
	for _, word := range split(WithoutAddresses(text)) {
		for _, f := range b.foreignStems(word, among) {
			b.count(f, weight)
		}
		for _, t := range b.terms(word) {
			weight := weight
			if t.filler {
				weight *= fillerShare
			}
			b.length += weight * t.weight
			for _, f := range t.features {
				b.count(f, weight)
			}
			if t.filler {
				continue
			}
			if previous != 0 {
				b.count(b.feature(pairKey(previous, t.stem)), weight)
			}
			previous = t.stem
		}
	}
}

func (b *builder) count(f int32, weight float64) {
	if b.counts[f] == 0 {
		b.seen = append(b.seen, f)
	}
	b.counts[f] += float32(weight)
}

func (b *builder) terms(word string) []indexedTerm {
	terms, ok := b.words[word]
	if ok {
		return terms
	}
	for _, t := range analyze(word) {
		features := []int32{b.feature(t.stem)}
		for _, gram := range t.grams {
			features = append(features, b.feature(gram))
		}
		if t.sense != 0 {
			features = append(features, b.feature(t.sense))
		}
		terms = append(terms, indexedTerm{t, features})
	}
	// Whole clauses seldom repeat, so keeping them would only cost memory.
	if !Spaceless(word) {
		b.words[word] = terms
	}
	return terms
}

func (b *builder) foreignStems(word string, among languageSet) []int32 {
	if among == inEnglish || Spaceless(word) {
		return nil
	}
	features, ok := b.stems[foreignWord{word, among}]
	if !ok {
		for _, stem := range foreignStems(word, among) {
			features = append(features, b.feature(stem))
		}
		b.stems[foreignWord{word, among}] = features
	}
	return features
}

func (b *builder) feature(k key) int32 {
	f, ok := b.index.features[k]
	if !ok {
		f = int32(len(b.counts))
		b.index.features[k] = f
		b.counts = append(b.counts, 0)
	}
	return f
}
