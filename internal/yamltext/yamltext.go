// Package yamltext parses YAML that people wrote, and says where a syntax error is and how to mend it.
// Lines and columns count from 1, and columns count characters, as an editor does.
package yamltext

import (
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"
)

// Fault is a syntax error. Lines and columns count from 1.
type Fault struct {
	Line, Column int
	Message      string
	// TooDeep means that the parser gave up on nesting.
	TooDeep bool
}

// Text decodes a file by its byte order mark, and takes it as UTF-8 without one.
func Text(data []byte) string {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // What does not decode is replaced.
	return string(data)
}

// lineBreaks are what else YAML counts as the end of a line.
var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")

// Lines splits text as YAML does.
func Lines(text string) []string { return strings.Split(lineBreaks.Replace(text), "\n") }

// Parse returns the first two documents that are not empty.
func Parse(text string) ([]*yaml.Node, *Fault) {
	documents, err := decode(text)
	if err != nil {
		return nil, explain(text, err)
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
