// Package units measures and cuts text in UTF-16 units, which is how chat platforms count.
// A cut never splits a character.
package units

import (
	"strings"
	"unicode/utf16"
)

// Ellipsis ends text that was cut. It is one unit long.
const Ellipsis = "…"

// Len returns the length of text.
func Len(text string) int {
	length := 0
	for _, r := range text {
		length += utf16.RuneLen(r)
	}
	return length
}

// Cut shortens text to at most limit units, which must be positive.
func Cut(text string, limit int) string {
	if Len(text) <= limit {
		return text
	}
	length := 0
	for i, r := range text {
		if length += utf16.RuneLen(r); length >= limit {
			return text[:i] + Ellipsis
		}
	}
	return text
}

// Line is like [Cut], but first puts the text on one line.
func Line(text string, limit int) string {
	return Cut(strings.Join(strings.Fields(text), " "), limit)
}
