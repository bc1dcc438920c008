package expr

import "strings"

// Root is a set of the names that an expression may start from.
type Root uint16

// The roots. Combine them with |.
const (
	RootArgs Root = 1 << iota
	RootNeeds
	RootHeaders
	RootUser
	RootContext
	RootBody
	RootItem
	RootEnv
	RootTool
	RootSteps
	// RootSentAt is the function sent_at().
	RootSentAt
)

// Scope says what the expressions of one value may refer to.
type Scope struct {
	Roots Root
	// Args are the declared arguments. With OpenArgs, other names pass too.
	Args     []string
	OpenArgs bool
	// Needs are the lookups that `needs` and `headers` may name.
	Needs []string
	// Steps are the ids that `steps` may name.
	Steps []string
	// Site names the value, as in "refund/request/body/id". It makes each uuid()
	// distinct, so it must differ between values and hold no line number.
	Site string
	// Bounded tightens the limits on size and work, for authors who are not trusted.
	Bounded bool
	// stored lets any name pass.
	stored bool
}

// CompileError is a fault in a template's text.
type CompileError struct {
	// Offset counts bytes from the start of the text.
	Offset  int
	Message string
}

const (
	opening = "${{"
	closing = "}}"

	maxLength        = 16 << 10
	maxLengthBounded = 2 << 10
)

// Compile compiles a string that may hold expressions. The template is nil if there are faults.
func Compile(text string, scope Scope) (*Template, []CompileError) {
	if !strings.Contains(text, opening) {
		return Literal(text), nil
	}
	c := compiler{scope: scope}
	t := &Template{shape: shapeText, bounded: scope.Bounded}
	for at := 0; at < len(text); {
		literal, rest, found := strings.Cut(text[at:], opening)
		if literal != "" {
			t.parts = append(t.parts, part{text: literal})
		}
		if !found {
			break
		}
		at += len(literal)
		length := expressionLength(rest)
		if length < 0 {
			c.faults = append(c.faults, CompileError{Offset: at, Message: unclosed})
			break
		}
		at += len(opening)
		t.parts = append(t.parts, part{expression: c.expression(rest[:length], at)})
		at += length + len(closing)
	}
	if len(c.faults) > 0 {
		return nil, c.faults
	}
	// A YAML block ends in a line break that its author does not mean as text.
	if t.parts[0].expression != nil && (len(t.parts) == 1 || len(t.parts) == 2 && t.parts[1].text == "\n") {
		t.shape, t.parts = shapeExpression, t.parts[:1]
	}
	return t, nil
}

const unclosed = `this ${{ is never closed by }}: check its quotes and braces, ` +
	`and put the whole value in quotes if it holds " #", where YAML starts a comment`

// expressionLength finds the }} that is outside every string and map literal, or returns -1.
func expressionLength(text string) int {
	var quote byte
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0:
			if c == quote {
				quote = 0
			} else if c == '\\' && quote != '`' {
				i++
			}
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case strings.HasPrefix(text[i:], closing):
			return i
		}
	}
	return -1
}
