package expr

import (
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser/lexer"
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

// blame makes a sentence about the expression's value.
func (e *expression) blame(predicate string) *Error {
	subject := "The value of " + e.source
	if e.plain != nil && e.arg() != "" {
		subject = "The value for " + e.arg()
	}
	return &Error{Message: subject + " " + predicate, Arg: e.arg()}
}

// filled refuses a value that would leave a hole in text.
func (e *expression) filled(value any) any {
	if value == nil {
		panic(e.blame("is empty, but it is needed here."))
	}
	return there(value)
}
