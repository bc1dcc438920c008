// Package eval measures routing against labelled messages.
// It only asks which tool a message would reach, so no tool is run.
package eval

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

const maxLineBytes = 1 << 20

// Case is a message and what should come of it.
type Case struct {
	Message string `json:"message"`
	// Expect holds the tools that are right. Empty means that none applies.
	Expect []string `json:"expect"`
	// Args, unless nil, are all the arguments that a model should give.
	Args jsonvalue.Object `json:"args"`
}

// Read reads JSON Lines whose expected tools are among tools. An error starts with name and the line.
func Read(name string, r io.Reader, tools []string) ([]Case, error) {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLineBytes)
	var cases []Case
	number := 1
	for ; lines.Scan(); number++ {
		line := strings.TrimSpace(lines.Text())
		if line == "" {
			continue
		}
		c, err := readCase(line, tools)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, number, err)
		}
		cases = append(cases, c)
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("%s:%d: the line is longer than 1 MiB", name, number)
	case err != nil:
		return nil, fmt.Errorf("%s:%d: %w", name, number, err)
	case len(cases) == 0:
		return nil, fmt.Errorf("%s: there are no cases", name)
	}
	return cases, nil
}

func readCase(line string, tools []string) (Case, error) {
	var c Case
	switch err := jsonvalue.Unmarshal([]byte(line), &c); {
	case strings.ToValidUTF8(line, "") != line:
		return c, errors.New("the text is not UTF-8; save the file as UTF-8")
	case err != nil:
		return c, fmt.Errorf(`%s; write a case as one JSON object on one line, such as {"message": "refund an order", "expect": ["refund_order"]}`, cause(line, err))
	case strings.TrimSpace(c.Message) == "":
		return c, errors.New(`"message" is missing or empty`)
	case c.Expect == nil:
		return c, errors.New(`"expect" is missing; write [] where no tool applies`)
	}
	for _, tool := range c.Expect {
		if !slices.Contains(tools, tool) {
			return c, fmt.Errorf("the configuration has no tool %q that a message can reach", tool)
		}
	}
	return c, nil
}

// cause says why a line could not be decoded.
func cause(line string, err error) string {
	mistyped, isMistyped := errors.AsType[*json.UnmarshalTypeError](err)
	syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
	switch {
	case line[0] == '[':
		return "the cases cannot be in a JSON list"
	case line[0] != '{':
		return "the line does not start with {, and comments and code fences are not allowed"
	case strings.Contains(line, "}\r"):
		return "the lines end in a bare carriage return, so save the file with LF or CRLF"
	case isMistyped && mistyped.Field != "":
		return fmt.Sprintf("%q holds the wrong kind of value", mistyped.Field)
	case isSyntax && syntax.Offset <= int64(len(line)):
		return fmt.Sprintf("the JSON is not valid at character %d", utf8.RuneCountInString(line[:syntax.Offset]))
	}
	return "the line holds more or less than one whole object"
}
