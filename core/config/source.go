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
	name  string
	text  string
	split []string
}

// position is a place in a file. Lines and columns count from 1.
type position struct {
	file         *source
	line, column int
}

// lines splits on first use, because many files never need them.
func (s *source) lines() []string {
	if s.split == nil {
		s.split = yamltext.Lines(s.text)
	}
	return s.split
}

func (s *source) line(number int) string {
	if lines := s.lines(); number >= 1 && number <= len(lines) {
		return lines[number-1]
	}
	return ""
}

func (s *source) start() position { return position{s, 1, 1} }

// at is the position of a byte offset within a line.
func (s *source) at(line, offset int) position {
	return position{s, line, utf8.RuneCountInString(s.line(line)[:offset]) + 1}
}

// scalarPrefix matches the anchor and tag that may come before a scalar.
var scalarPrefix = regexp.MustCompile(`^([&!]\S*\s+)*`)

// within finds where a byte of a scalar's value was written. Quoting and folding
// only add or change spaces, quotes and backslashes, so the other characters can
// be paired off. Where an escape defeats that, it gives the scalar's start.
func (n *node) within(offset int) position {
	if offset < 0 || offset >= len(n.text) {
		return n.position
	}
	_, width := utf8.DecodeRuneInString(n.text[offset:])
	wanted := []rune(strings.Join(strings.Fields(n.text[:offset+width]), ""))
	for at := n.contentStart(); len(wanted) > 0 && at.line <= len(n.file.lines()); at.line, at.column = at.line+1, 1 {
		for line := []rune(n.file.line(at.line)); at.column <= len(line); at.column++ {
			switch written := line[at.column-1]; {
			case written == wanted[0]:
				if wanted = wanted[1:]; len(wanted) == 0 {
					return at
				}
			case !unicode.IsSpace(written) && written != '\\' && written != '\'':
				return n.position
			}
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
	if line := []rune(n.file.line(at.line)); at.column <= len(line) {
		at.column += utf8.RuneCountInString(scalarPrefix.FindString(string(line[at.column-1:])))
	}
	if n.style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		at.column++
	}
	return at
}
