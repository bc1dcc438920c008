package config

import (
	"iter"
	"slices"

	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/suggest"
)

// Each suggestion compares a name with every declared one, so they stop after this many problems.
const maxSuggestions = 200

// didYouMean returns the end of a message, which may be empty.
func (c *compiler) didYouMean(word string, candidates iter.Seq[string]) string {
	if len(c.problems) >= maxSuggestions {
		return ""
	}
	return suggest.Hint(word, slices.Sorted(candidates))
}

// alternatives writes "a, b or c".
func alternatives(words []string) string { return messages.Or(messages.Texts(words)...).String() }
