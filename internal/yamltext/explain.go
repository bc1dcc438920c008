package yamltext

import (
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ColonAdvice is for a value that YAML has split at a colon.
const ColonAdvice = `YAML reads ": " as the end of a key, also within ${{ a ? b : c }}; put the whole value in quotes`

// Finding a syntax error's line parses the file again a few times, so it is done only up to these sizes.
const maxSearchedBytes, maxSearchedValues = 512 << 10, 100_000

var syntaxMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)

// lines are a file's, and are numbered from 1.
type lines []string

func (l lines) line(number int) string {
	if number < 1 || number > len(l) {
		return ""
	}
	return l[number-1]
}

func (l lines) fault(number, offset int, message string) *Fault {
	return &Fault{Line: number, Column: utf8.RuneCountInString(l.line(number)[:offset]) + 1, Message: message}
}

// explain gives what the parser refused its place and its likely cause.
func explain(text string, values int, err error) *Fault {
	parts := syntaxMessage.FindStringSubmatch(err.Error())
	number, _ := strconv.Atoi(parts[1]) // The parser omits line 1.
	cause, file := parts[2], lines(Lines(text))
	number = min(max(number, 1), len(file))
	if fault := file.unreadableCharacter(); fault != nil {
		return fault
	}
	if len(text) <= maxSearchedBytes && values <= maxSearchedValues {
		number = file.faultyLine(number, err)
	}
	if fault := file.falseSpace(number); fault != nil {
		return fault
	}
	return file.diagnose(number, cause)
}

// faultyLine finds the first line with which the file fails in the same way.
// The parser itself often names the line where the enclosing mapping starts.
func (l lines) faultyLine(reported int, err error) int {
	return reported + sort.Search(len(l)-reported, func(i int) bool {
		_, again := decode(strings.Join(l[:reported+i], "\n") + "\n")
		return again != nil && again.Error() == err.Error()
	})
}

func (l lines) unreadableCharacter() *Fault {
	for i, line := range l {
		for offset, r := range line {
			if r == utf8.RuneError && !strings.HasPrefix(line[offset:], string(utf8.RuneError)) {
				return l.fault(i+1, offset, "the file is not in UTF-8; save it in that encoding")
			}
			if unicode.IsControl(r) && r != '\t' {
				return l.fault(i+1, offset, "YAML does not allow the control character "+strconv.QuoteRune(r))
			}
		}
	}
	return nil
}

// structuralSpace matches a no-break or other special space in an indent, after a dash or after a key.
var structuralSpace = regexp.MustCompile(`^ *(?:- *)?(?:[\w.-]+:)?([^\PZ ])`)

// falseSpace looks at the faulty line and those before it, which YAML may have joined to it as text.
func (l lines) falseSpace(number int) *Fault {
	const reach = 10
	for n := max(number-reach, 1); n <= number; n++ {
		if span := structuralSpace.FindStringSubmatchIndex(l.line(n)); span != nil {
			return l.fault(n, span[2], "this is a no-break space or another that YAML reads as a letter; type an ordinary one")
		}
	}
	return nil
}

var (
	secondColon = regexp.MustCompile(`:\s.*?(:)(\s|$)`)
	// reservedStart matches a value that starts with one of YAML's own signs.
	reservedStart = regexp.MustCompile("(?:^|[:-] |[\\[{,])\\s*([@`%]|[*&][^\\w-]|[*&]$)")
)

func (l lines) diagnose(number int, cause string) *Fault {
	line := l.line(number)
	indent := len(line) - len(strings.TrimLeftFunc(line, unicode.IsSpace))
	if tab := strings.IndexByte(line[:indent], '\t'); tab >= 0 {
		return l.fault(number, tab, "this line is indented with a tab; YAML takes only spaces")
	}
	message := "this is not valid YAML: " + cause
	switch {
	case strings.HasPrefix(line[indent:], "```"):
		message = "this ``` is Markdown, not YAML; remove the line"
	case strings.HasPrefix(cause, "did not find expected ','"):
		if fault := l.unquotedInFlow(number); fault != nil {
			return fault
		}
		message = "a { or [ is not closed, or a comma is missing in it"
	case strings.HasPrefix(cause, "mapping values are not allowed"):
		if colon := secondColon.FindStringSubmatchIndex(line); colon != nil {
			return l.fault(number, colon[2], ColonAdvice)
		}
		message = "this key does not line up with its neighbours, or the line before it lacks a colon"
	case strings.HasPrefix(cause, "could not find expected ':'"):
		message = "this line or the one before lacks a colon and a space after its key"
	case strings.HasPrefix(cause, "did not find expected key"), strings.HasPrefix(cause, "did not find expected '-'"):
		message = "this line does not line up with its neighbours, or has text after a closing quote or bracket"
	case strings.HasPrefix(cause, "unknown anchor"):
		return l.fault(number, max(strings.IndexByte(line, '*'), 0), cause+"; an anchor must come earlier in the same file")
	case strings.Contains(cause, "unknown escape"):
		message = `within double quotes a backslash starts an escape; use single quotes, or write \\`
	case strings.Contains(cause, "unexpected end of stream"):
		message = "a quote is never closed"
	case strings.Contains(cause, "cannot start any token"), strings.Contains(cause, "alphabetic or numeric"):
		if sign := reservedStart.FindStringSubmatchIndex(line); sign != nil {
			return l.fault(number, sign[2], "a value that starts with "+line[sign[2]:sign[2]+1]+" must be in quotes")
		}
	}
	return l.fault(number, indent, message)
}

var flowToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\B'[^']*'|\$\{\{|[\[\]{}?]|(?:^|\s)#.*`)

// unquotedInFlow looks for what needs quotes in the collection that opens on a line.
func (l lines) unquotedInFlow(number int) *Fault {
	advice := func(sign string) string {
		return "inside {…} or […] a value with " + sign + " in it must be in quotes"
	}
	const lookBack = 100
	for depth, left := 0, maxSearchedBytes; number <= len(l); number++ {
		line := l.line(number)
		if left -= len(line) + 1; left < 0 {
			break
		}
		for _, span := range flowToken.FindAllStringIndex(line, -1) {
			switch token := strings.TrimSpace(line[span[0]:span[1]]); {
			case token == "${{":
				return l.fault(number, span[0], `inside {…} or […] an expression must be in quotes, as in "${{ args.id }}"; or write one key on each line`)
			case token == "?":
				return l.fault(number, span[0], advice("?"))
			case token[0] == '#' && depth > 0 && strings.ContainsAny(token, "]}"):
				return l.fault(number, span[0]+strings.IndexByte(line[span[0]:], '#'), advice("#"))
			case token == "{", token == "[":
				if before := strings.TrimSpace(line[max(span[0]-lookBack, 0):span[0]]); depth > 0 && !startsValue.MatchString(before) {
					return l.fault(number, span[0], advice(token))
				}
				depth++
			case token == "}", token == "]":
				depth--
			}
		}
		// A key that opens a block shows that the collection was never closed.
		if depth <= 0 || strings.HasSuffix(l.line(number+1), ":") {
			break
		}
	}
	return nil
}

// startsValue matches what may come before a collection, or after one that lacks its comma.
var startsValue = regexp.MustCompile(`(?:^|[:,\[\]{}]|&\S+)$`)
