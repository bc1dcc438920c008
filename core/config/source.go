package config

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/countersign-bot/countersign/internal/yamltext"
)

// source is one file's text.
type source struct {
	name string
	text string
	// runes and starts find a position at once, however long its line. Many files never need them.
	runes  []rune
	starts []int32
}

// position is a place in a file. Lines and columns count from 1.
type position struct {
	file         *source
	line, column int
}

func (s *source) start() position { return position{s, 1, 1} }

func (s *source) lineCount() int {
	if s.starts == nil {
		s.runes, s.starts = []rune(yamltext.PlainBreaks(s.text)+"\n"), []int32{0}
		for i, r := range s.runes {
			if r == '\n' {
				s.starts = append(s.starts, int32(i+1))
			}
		}
	}
	return len(s.starts) - 1
}

// rest is what its line holds from a position on.
func (p position) rest() []rune {
	if p.line < 1 || p.line > p.file.lineCount() {
		return nil
	}
	line := p.file.runes[p.file.starts[p.line-1] : p.file.starts[p.line]-1]
	return line[min(p.column-1, len(line)):]
}

// maxSearched is how far into a scalar a position is looked for, and maxPrefix how far for its start.
const maxSearched, maxPrefix = 32 << 10, 200

// scalarPrefix matches the anchor and tag that may come before a scalar.
var scalarPrefix = regexp.MustCompile(`^([&!]\S*\s+)*`)

// within finds where a byte of a scalar's value was written. Quoting and folding
// only add or change spaces, quotes and backslashes, so the other characters can
// be paired off. Where an escape defeats that, it gives the scalar's start.
func (n *node) within(offset int) position {
	if offset < 0 || offset >= min(len(n.text), maxSearched) {
		return n.position
	}
	_, width := utf8.DecodeRuneInString(n.text[offset:])
	wanted := []rune(strings.Join(strings.Fields(n.text[:offset+width]), ""))
	for at := n.contentStart(); len(wanted) > 0 && at.line <= n.file.lineCount(); at.line, at.column = at.line+1, 1 {
		for _, written := range at.rest() {
			switch {
			case written == wanted[0]:
				if wanted = wanted[1:]; len(wanted) == 0 {
					return at
				}
			case !unicode.IsSpace(written) && written != '\\' && written != '\'':
				return n.position
			}
			at.column++
		}
	}
	return n.position
}

// contentStart steps over a scalar's anchor, tag, and opening quote or block header.
func (n *node) contentStart() position {
	at := n.position
	if n.isBlock() {
		return position{n.file, at.line + 1, 1}
	}
	if rest := at.rest(); len(rest) > 0 && (rest[0] == '&' || rest[0] == '!') {
		at.column += utf8.RuneCountInString(scalarPrefix.FindString(string(rest[:min(len(rest), maxPrefix)])))
	}
	if n.style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		at.column++
	}
	return at
}
