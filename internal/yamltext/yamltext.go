// Package yamltext parses YAML that people wrote, and says where a syntax error is and how to mend it.
// Lines and columns count from 1, and columns count characters, as an editor does.
package yamltext

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"
)

// parserDepth is the nesting at which the parser gives up.
const parserDepth = 10_000

const tooDeep = "values nest too deeply"

func tooMany(limit int) string { return fmt.Sprintf("the file has more than %d values", limit) }

// Fault is a syntax error, or a limit that was passed. Lines and columns count from 1.
type Fault struct {
	Line, Column int
	Message      string
	// TooDeep is a fault of nesting, and TooLarge of the number of values.
	TooDeep, TooLarge bool
}

// Text decodes a file by its byte order mark, and takes it as UTF-8 without one.
func Text(data []byte) string {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // What does not decode is replaced.
	return strings.TrimLeft(string(data), "\uFEFF")
}

// lineBreaks are what else YAML counts as the end of a line.
var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")

// PlainBreaks ends every line with "\n".
func PlainBreaks(text string) string { return lineBreaks.Replace(text) }

// Lines splits text as YAML does.
func Lines(text string) []string { return strings.Split(PlainBreaks(text), "\n") }

// Parse returns the first two documents that are not empty, unless text has more than maxValues
// keys, values and comments. Its time and memory are in proportion to those and to its length.
func Parse(text string, maxValues int) ([]*yaml.Node, *Fault) {
	if !utf8.ValidString(text) { // The parser might take it for UTF-16, which is not what was counted.
		return nil, lines(Lines(text)).unreadableCharacter()
	}
	values, fault := count(text, maxValues)
	if fault != nil {
		return nil, fault
	}
	documents, err := decode(text)
	if err != nil {
		return nil, explain(text, values, err)
	}
	return documents, nil
}

func decode(text string) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); len(documents) < 2; {
		document := new(yaml.Node)
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if len(document.Content) > 0 && document.Content[0].Tag != "!!null" {
			documents = append(documents, document)
		}
	}
	return documents, nil
}
