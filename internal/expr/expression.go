package expr

import (
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser/lexer"

	"github.com/countersign-bot/countersign/internal/messages"
)

// expression is what stands between ${{ and }}.
type expression struct {
	source     string
	references []*reference
	// plain is set, and tree is not, when the expression is one reference.
	plain *reference
	tree  ast.Node
}

// canonical is the expression's tokens, one space apart.
func (e *expression) canonical() string {
	if e.plain != nil {
		if e.plain.optional {
			return e.plain.String() + "?"
		}
		return e.plain.String()
	}
	tokens, _ := lexer.Lex(file.NewSource(e.source)) // It has been parsed already.
	words := make([]string, 0, len(tokens))
	for _, token := range tokens {
		if token.Kind == lexer.String || token.Kind == lexer.Bytes {
			words = append(words, strconv.Quote(token.Value))
		} else if token.Kind != lexer.EOF {
			words = append(words, token.Value)
		}
	}
	return strings.Join(words, " ")
}

// arg names the one argument that the expression uses, if there is exactly one.
func (e *expression) arg() string {
	name := ""
	for _, ref := range e.references {
		if arg := ref.arg(); arg != "" {
			if name != "" && name != arg {
				return ""
			}
			name = arg
		}
	}
	return name
}

// subject names the expression's value in a sentence.
func (e *expression) subject() messages.Message {
	if e.plain != nil && e.arg() != "" {
		return messages.ExprValueFor(e.arg())
	}
	return messages.ExprValueOf(e.source)
}

// blame is a failure that the expression's argument, if it has one, is at fault for.
func (e *expression) blame(message messages.Message) *Error {
	return &Error{Message: message, Arg: e.arg()}
}

// filled refuses a value that would leave a hole in text.
func (e *expression) filled(value any) any {
	if value == nil {
		panic(e.blame(messages.ExprEmpty(e.subject())))
	}
	return there(value)
}
