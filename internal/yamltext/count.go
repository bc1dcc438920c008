package yamltext

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

// counter counts a text's values before the parser, which cannot be stopped, spends 200 bytes on each.
// It finds tokens as that parser does, and counts the places that they open for values, so it errs
// high. A comment costs the parser as much, and counts as one. It leaves syntax errors to the parser.
type counter struct {
	// text has no line break but "\n".
	text          string
	at, lineStart int
	values        int
	// indents are the columns of the open block collections, and flows the brackets of the others.
	indents []int
	flows   []byte
	// key is where the value starts that a colon would make a key. It is stale if before lineStart.
	key int
}

// count returns how many values text has at most, or where it passes the limit.
func count(text string, limit int) (int, *Fault) {
	c := counter{text: PlainBreaks(text), values: 1, indents: []int{-1}, key: -1}
	for c.skipSpace(); c.at < len(c.text); c.skipSpace() {
		start := c.at
		// A handle makes each use of a tag as long as its author likes.
		if c.column() == 0 && strings.HasPrefix(c.text[start:], "%TAG") {
			return 0, c.fault(start, Fault{Message: "%TAG has no meaning here; remove the line"})
		}
		if c.token(); c.values > limit {
			return 0, c.fault(start, Fault{Message: tooMany(limit), TooLarge: true})
		} else if len(c.indents)+len(c.flows) > parserDepth {
			return 0, c.fault(start, Fault{Message: tooDeep, TooDeep: true})
		}
	}
	return c.values, nil
}

func (c *counter) fault(at int, fault Fault) *Fault {
	before := c.text[:at]
	fault.Line, fault.Column = strings.Count(before, "\n")+1, utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])+1
	return &fault
}

func (c *counter) token() {
	inBlock, sign := len(c.flows) == 0, c.text[c.at]
	if sign == '#' {
		c.values++
		c.skipLine()
		return
	}
	for inBlock && c.indent() > c.column() {
		c.indents = c.indents[:len(c.indents)-1]
	}
	switch alone := c.blank(c.at + 1); {
	case c.atDocumentMarker():
		c.values, c.indents, c.at = c.values+1, c.indents[:1], c.at+len("---")
	case sign == '%' && c.column() == 0:
		c.skipLine()
	case sign == '-' && alone:
		c.openBlock(c.column(), 1)
	case sign == ':' && alone && inBlock && c.key >= c.lineStart:
		c.openBlock(c.key-c.lineStart, 2)
	case (sign == ':' || sign == '?') && alone && inBlock:
		c.openBlock(c.column(), 2)
	case (sign == ':' || sign == '?') && !inBlock:
		if c.at++; c.flows[len(c.flows)-1] == '[' {
			c.values += 2 // The item is a mapping of one key.
		}
	case sign == ',' && !inBlock:
		c.openEntry()
	case (sign == ']' || sign == '}') && !inBlock:
		c.flows, c.at = c.flows[:len(c.flows)-1], c.at+1
	default:
		if inBlock && c.key < c.lineStart {
			c.key = c.at
		}
		c.value(sign)
	}
}

func (c *counter) value(sign byte) {
	switch sign {
	case '[', '{':
		c.flows = append(c.flows, sign)
		c.openEntry()
	case '&', '*':
		c.at++
		c.at = len(c.text) - len(strings.TrimLeftFunc(c.text[c.at:], inAnchor))
	case '!':
		for !c.blank(c.at) {
			c.at++
		}
	case '"', '\'':
		c.quoted(sign)
	case '|', '>':
		c.block()
	default:
		c.plain()
	}
}

func inAnchor(r rune) bool {
	return r == '_' || r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

// openBlock steps over the sign of an entry in the block collection at a column.
func (c *counter) openBlock(column, values int) {
	if len(c.flows) == 0 && column > c.indent() {
		c.indents = append(c.indents, column)
	}
	c.values, c.key, c.at = c.values+values, -1, c.at+1
}

// openEntry steps over a bracket or a comma.
func (c *counter) openEntry() {
	if c.values, c.at = c.values+1, c.at+1; c.flows[len(c.flows)-1] == '{' {
		c.values++
	}
}

// quoted takes the quote that is written twice for the end of one text and the start of another.
func (c *counter) quoted(quote byte) {
	for c.at++; c.at < len(c.text) && c.text[c.at] != quote; c.step() {
		if quote == '"' && c.text[c.at] == '\\' {
			c.step()
		}
	}
	c.step()
}

func (c *counter) plain() {
	for c.at++; c.at < len(c.text); {
		switch sign := c.text[c.at]; {
		case sign == ':' && c.blank(c.at+1), len(c.flows) > 0 && strings.IndexByte(",?[]{}", sign) >= 0:
			return
		case !c.blank(c.at):
			c.at++
		default:
			c.skipSpace()
			if c.peek() == '#' || c.atDocumentMarker() || len(c.flows) == 0 && c.column() <= c.indent() {
				return
			}
		}
	}
}

// block steps over a text that starts with | or >. Its header or its first line sets its indent.
func (c *counter) block() {
	indent := 0
	for c.at++; strings.IndexByte("+-123456789", c.peek()) >= 0; c.at++ {
		if digit := c.peek(); digit >= '1' {
			indent = max(c.indent(), 0) + int(digit-'0')
		}
	}
	least := max(c.indent()+1, 1)
	for c.skipLine(); c.at < len(c.text); c.skipLine() {
		for c.step(); c.peek() == ' '; {
			c.at++
		}
		if least = max(least, c.column()); c.peek() != '\n' {
			if indent = cmp.Or(indent, least); c.column() < indent {
				return
			}
		}
	}
}

func (c *counter) column() int { return c.at - c.lineStart }

func (c *counter) indent() int { return c.indents[len(c.indents)-1] }

// peek is zero at the end.
func (c *counter) peek() byte {
	if c.at >= len(c.text) {
		return 0
	}
	return c.text[c.at]
}

func (c *counter) blank(at int) bool {
	return at >= len(c.text) || c.text[at] == ' ' || c.text[at] == '\t' || c.text[at] == '\n'
}

func (c *counter) atDocumentMarker() bool {
	rest := c.text[c.at:]
	return c.column() == 0 && (strings.HasPrefix(rest, "---") || strings.HasPrefix(rest, "...")) && c.blank(c.at+len("---"))
}

func (c *counter) step() {
	if c.peek() == '\n' {
		c.lineStart = c.at + 1
	}
	c.at = min(c.at+1, len(c.text))
}

func (c *counter) skipSpace() {
	for c.at < len(c.text) && c.blank(c.at) {
		c.step()
	}
}

// skipLine stops before the line break.
func (c *counter) skipLine() {
	line, _, _ := strings.Cut(c.text[c.at:], "\n")
	c.at += len(line)
}
