package config

import (
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const colonAdvice = `YAML reads ": " as the end of a key, also within ${{ a ? b : c }}; put the whole value in quotes`

// Finding a syntax error's line parses the file again a few times, so it is done only up to this size.
const maxSearchedBytes = 512 << 10

var syntaxMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)

// syntaxError reports what the YAML parser refused, at its place and with the likely cause.
func (c *compiler) syntaxError(file *source, err error) {
	parts := syntaxMessage.FindStringSubmatch(err.Error())
	reported, _ := strconv.Atoi(parts[1]) // The parser omits line 1.
	cause := parts[2]
	if strings.Contains(cause, "exceeded max depth") {
		c.fail(position{file, max(reported, 1), 1}, "values nest more than %d deep", maxDepth)
		return
	}
	if at, message := unreadableCharacter(file); message != "" {
		c.fail(at, "%s", message)
		return
	}
	at, message := diagnose(file, faultyLine(file, max(reported, 1), err), cause)
	c.fail(at, "%s", message)
}

// faultyLine finds the first line with which the file fails in the same way.
// The parser itself often names the line where the enclosing mapping starts.
func faultyLine(file *source, reported int, err error) int {
	lines := file.lines()
	reported = min(reported, len(lines))
	if len(file.text) > maxSearchedBytes {
		return reported
	}
	return reported + sort.Search(len(lines)-reported, func(i int) bool {
		_, again := decode(strings.Join(lines[:reported+i], "\n") + "\n")
		return again != nil && again.Error() == err.Error()
	})
}

func unreadableCharacter(file *source) (position, string) {
	for i, line := range file.lines() {
		for offset, r := range line {
			if r == utf8.RuneError && !strings.HasPrefix(line[offset:], string(utf8.RuneError)) {
				return file.at(i+1, offset), "the file is not in UTF-8; save it in that encoding"
			}
			if unicode.IsControl(r) && r != '\t' {
				return file.at(i+1, offset), "YAML does not allow the control character " + strconv.QuoteRune(r)
			}
		}
	}
	return position{}, ""
}

var secondColon = regexp.MustCompile(`:\s.*?(:)(\s|$)`)

func diagnose(file *source, number int, cause string) (position, string) {
	line := file.line(number)
	indent := line[:len(line)-len(strings.TrimLeftFunc(line, unicode.IsSpace))]
	if tab := strings.IndexByte(indent, '\t'); tab >= 0 {
		return file.at(number, tab), "this line is indented with a tab; YAML takes only spaces"
	}
	start := file.at(number, len(indent))
	switch {
	case strings.HasPrefix(cause, "did not find expected ','"):
		if at, found := bareExpressionInFlow(file, number); found {
			return at, `inside {…} or […] an expression must be in quotes, as in "${{ args.id }}"; or write one key on each line`
		}
		return start, "a { or [ is not closed, or a comma is missing in it"
	case strings.HasPrefix(cause, "mapping values are not allowed"):
		if colon := secondColon.FindStringSubmatchIndex(line); colon != nil {
			return file.at(number, colon[2]), colonAdvice
		}
		return start, "this key does not line up with its neighbours, or the line before it lacks a colon"
	case strings.HasPrefix(cause, "did not find expected key"), strings.HasPrefix(cause, "did not find expected '-'"):
		return start, "this line does not line up with its neighbours, or has text after a closing quote or bracket"
	case strings.HasPrefix(cause, "unknown anchor"):
		return file.at(number, max(strings.IndexByte(line, '*'), 0)), cause + "; an anchor must come earlier in the same file"
	case strings.Contains(cause, "unknown escape"):
		return start, `within double quotes a backslash starts an escape; use single quotes, or write \\`
	case strings.Contains(cause, "unexpected end of stream"):
		return start, "a quote is never closed"
	}
	return start, "this is not valid YAML: " + cause
}

var flowToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\B'[^']*'|\$\{\{|[\[\]{}]`)

// bareExpressionInFlow looks for an unquoted ${{ in the collection that opens on a line.
func bareExpressionInFlow(file *source, number int) (position, bool) {
	for depth := 0; number <= len(file.lines()); number++ {
		line := file.line(number)
		for _, span := range flowToken.FindAllStringIndex(line, -1) {
			switch line[span[0]:span[1]] {
			case "${{":
				return file.at(number, span[0]), true
			case "{", "[":
				depth++
			case "}", "]":
				depth--
			}
		}
		// A key that opens a block shows that the collection was never closed.
		if next := file.line(number + 1); depth <= 0 || strings.HasSuffix(next, ":") {
			break
		}
	}
	return position{}, false
}
