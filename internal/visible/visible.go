// Package visible makes hidden characters readable, so that a value cannot look like another.
// Text without such characters comes back unchanged.
package visible

import (
	"fmt"
	"strings"
	"unicode"
)

// Text writes each invisible or direction-changing character as ⟨U+202E⟩.
// Line breaks, tabs and plain spaces stay, as do the joiners and variation
// selectors that Persian, Indic scripts and emoji need after a character of theirs.
func Text(text string) string {
	if !strings.ContainsFunc(text, hidden) {
		return text
	}
	var out strings.Builder
	var previous rune
	for _, r := range text {
		if hidden(r) && !shapes(previous, r) {
			fmt.Fprintf(&out, "⟨U+%04X⟩", r)
			previous = 0
		} else {
			out.WriteRune(r)
			previous = r
		}
	}
	return out.String()
}

const (
	nonJoiner         = '\u200C'
	joiner            = '\u200D'
	emojiPresentation = '\uFE0F'
	blankBraille      = '\u2800'
)

func hidden(r rune) bool {
	if r < unicode.MaxASCII {
		return r < ' ' && r != '\n' && r != '\t'
	}
	return r == blankBraille || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp,
		unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// shapes reports whether r changes how the previous character is drawn.
func shapes(previous, r rune) bool {
	emoji := unicode.In(previous, unicode.So, unicode.Sk) && previous > unicode.MaxLatin1 && !hidden(previous)
	switch r {
	case emojiPresentation:
		return emoji
	case joiner, nonJoiner:
		joining := unicode.In(previous, unicode.Arabic, unicode.Devanagari, unicode.Bengali, unicode.Malayalam, unicode.Sinhala)
		return emoji || previous == emojiPresentation || joining && unicode.In(previous, unicode.L, unicode.M)
	}
	return false
}
