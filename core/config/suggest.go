package config

import (
	"iter"
	"slices"

	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/suggest"
)

// Each suggestion compares a name with every declared one, so they stop after this many comparisons.
const maxCompared = 2_000_000

// didYouMean returns the end of a message, which may be empty.
func (c *compiler) didYouMean(word string, candidates iter.Seq[string]) string {
	if c.compared >= maxCompared {
		return ""
	}
	known := slices.Sorted(candidates)
	c.compared += len(known)
	return suggest.Hint(word, known)
}

// alternatives writes "a, b or c".
func alternatives(words []string) string { return messages.Or(messages.Texts(words)...).String() }
