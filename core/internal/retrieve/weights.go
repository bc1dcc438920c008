package retrieve

// These were tuned together, as docs/routing.md describes.

// What a word counts for by where it stands in a document. In a description or a hint it is 1.
const (
	nameWeight    = 2.0
	keywordWeight = 2.0
	detailWeight  = 0.5
	// proseFillerShare discounts stop words outside hints: only a hint shows how a request is worded.
	proseFillerShare = 0.1
)

// What a term counts for by its kind. An ordinary word is 1.
const (
	stopWeight          = 0.7
	numberWeight        = 0.2
	characterWeight     = 0.4
	characterPairWeight = 0.7
	// soundPairWeight is for kana and Thai, which spend more characters on a word.
	soundPairWeight = 0.3
)

// What a term counts for by where it stands in a message.
const (
	quotedWeight = 0.3
	repeatWeight = 0.1
	leadLength   = 6.0
	fadeLength   = 20.0
)

// Ranking.
const (
	// saturation and lengthBias are BM25's k1 and b.
	saturation  = 2.5
	lengthBias  = 0.7
	rarityPower = 0.8
	// backgroundSize keeps a word that every tool of a tiny catalog has from being worthless.
	backgroundSize = 2.0
	// The shares are relative to a word's stem.
	pairShare      = 0.3
	senseShare     = 0.4
	foreignShare   = 0.8
	gramShare      = 0.25
	abjadGramShare = 2.5
	minGram        = 3
	gramLengths    = 3
)

// Confidence. A sparse catalog has no hints, and an ample one ampleHints for each tool.
const (
	ampleHints          = 4
	unknownWeight       = 1.6
	sparseUnknownWeight = 0.5
	sparseFillerRelief  = 0.9
	sparseLeniency      = 0.7
	pairEvidence        = 0.7
	firmGramShare       = 0.35
	openingLength       = 3.0
	openingShare        = 0.45
	// recitedConfidence is the least for a message that has a hint or a name word for word.
	recitedConfidence = 0.4
)
