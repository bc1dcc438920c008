package openapi

import (
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"
)

// yaml.v3 refuses a few things that YAML 1.2 allows, and that other people's documents
// therefore hold. For a second try, each such character is moved to a private-use
// block, which the parser takes for letters. Lines and columns stay as they were.
const maskBlock = 0x10FE00

var (
	// refusedCharacters have the character to mask as their group.
	refusedCharacters = []*regexp.Regexp{
		regexp.MustCompile(`\\\\|(\\)/`),                       // The escape \/.
		regexp.MustCompile(`[^\s\[{,](\?+)`),                   // A question mark in a word, within […] or {…}.
		regexp.MustCompile(`[\[,] *(:)\S`),                     // A colon that starts a word, within […].
		regexp.MustCompile(`\s[|>][-+]?[ \r]*\n[ \r\n]* (\t)`), // A tab that starts a block of text.
		regexp.MustCompile(`([\x7f-\x84\x86-\x9f])`),           // What a wrong encoding leaves in a text.
	}
	// refusedTabs are on a line without a value, or after a dash.
	refusedTabs = regexp.MustCompile(`(?m)^ *\t[ \t]*(?:#|\r?$)|^[ -]*- *\t[ \t]*`)
)

func mask(content string) string {
	for _, pattern := range refusedCharacters {
		var out strings.Builder
		end := 0
		for _, span := range pattern.FindAllStringSubmatchIndex(content, -1) {
			if from, to := span[2], span[3]; from >= 0 {
				out.WriteString(content[end:from])
				out.WriteString(strings.Map(func(r rune) rune { return maskBlock + r }, content[from:to]))
				end = to
			}
		}
		content = out.String() + content[end:]
	}
	return refusedTabs.ReplaceAllStringFunc(content, func(start string) string { return strings.ReplaceAll(start, "\t", " ") })
}

func unmask(nodes []*yaml.Node) {
	for _, y := range nodes {
		y.Value = strings.Map(func(r rune) rune {
			switch {
			case r == maskBlock+'\\' && y.Style&yaml.DoubleQuotedStyle != 0:
				return -1 // Only there is it an escape.
			case r&^0xFF == maskBlock:
				return r - maskBlock
			}
			return r
		}, y.Value)
		unmask(y.Content)
	}
}
