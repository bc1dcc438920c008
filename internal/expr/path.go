package expr

import (
	"encoding/json"
	"net/url"
	"strings"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

// Path evaluates a URL path, escaping each expression's value within its segment.
func (t *Template) Path(env *Env) (path string, err error) {
	defer catch(&err)
	if t.shape != shapeText && t.shape != shapeExpression {
		return text(t.literal), nil
	}
	m := newMachine(env, t.bounded)
	var built pathBuilder
	for _, part := range t.parts {
		if part.expression == nil {
			built.addText(part.text)
		} else {
			built.addValue(m, part.expression)
		}
	}
	built.endSegment()
	return built.shown.String(), nil
}

type pathBuilder struct {
	shown strings.Builder
	// segment is the open segment as it is sent, whatever is hidden.
	segment string
	// blamed is one of the open segment's expressions, an argument if possible.
	blamed *expression
}

func (b *pathBuilder) addText(text string) {
	b.shown.WriteString(text)
	for i, piece := range strings.Split(text, "/") {
		if i > 0 {
			b.endSegment()
		}
		b.segment += piece
	}
}

func (b *pathBuilder) addValue(m *machine, e *expression) {
	if _, err := url.PathUnescape(b.segment); err != nil {
		panic(failure(messages.ExprPathOpenEscape))
	}
	value := e.filled(m.run(e))
	switch value.(type) {
	case string, json.Number, bool:
	default:
		panic(e.blame(messages.ExprPathWrongKind(e.subject(), kindOf(value))))
	}
	if value == "" && e.plain != nil {
		panic(e.blame(messages.ExprPathEmpty(e.subject())))
	}
	escaped := url.PathEscape(jsonvalue.Text(value))
	m.spend(len(b.segment) + len(escaped))
	b.segment += escaped
	if b.blamed == nil || b.blamed.arg() == "" {
		b.blamed = e
	}
	if m.env.public != nil {
		if shown, hidden := m.show(e); hidden {
			escaped = strings.ReplaceAll(url.PathEscape(jsonvalue.Text(shown)), url.PathEscape(Mask), Mask)
		}
	}
	b.shown.WriteString(escaped)
}

func (b *pathBuilder) endSegment() {
	if b.blamed != nil {
		plain, err := url.PathUnescape(b.segment)
		if err == nil && (plain == "" || plain == "." || plain == "..") {
			panic(b.blamed.blame(messages.ExprPathDots(b.blamed.subject())))
		}
	}
	b.segment, b.blamed = "", nil
}
