package expr

import (
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

var comparisons = map[string]func(left, right string) messages.Message{
	">": messages.IsOver, ">=": messages.IsAtLeast, "<": messages.IsUnder, "<=": messages.IsAtMost,
	"==": messages.Is, "!=": messages.IsNot, "in": messages.IsAmong,
}

// Written is a single value, or a list of them, as its author wrote it.
func (t *Template) Written() string {
	if t == nil {
		return ""
	}
	if t.shape == shapeLiteral {
		return jsonvalue.Text(t.literal)
	}
	var text strings.Builder
	for _, part := range t.parts {
		if text.WriteString(part.text); part.expression != nil {
			text.WriteString(opening + " " + part.expression.source + " " + closing)
		}
	}
	for i, member := range t.members {
		if i > 0 {
			text.WriteString(", ")
		}
		text.WriteString(member.Value.Written())
	}
	return text.String()
}

// Words says a condition plainly, as in "amount is over 500". One that is more than
// comparisons joined by "and" or "or" is given as it was written. It holds no value of a request.
func (t *Template) Words() messages.Message {
	if t == nil || t.shape != shapeExpression {
		return messages.Message{}
	}
	e := t.parts[0].expression
	if e.plain != nil {
		return messages.Is(e.plain.words(), "true")
	}
	if words, plain := conditionWords(e.tree, ""); plain {
		return words
	}
	return messages.Text(strings.Join(strings.Fields(e.source), " "))
}

var connectives = map[string]string{"&&": "and", "and": "and", "||": "or", "or": "or"}

// conditionWords refuses to mix "and" with "or", since words have no brackets.
func conditionWords(node ast.Node, within string) (words messages.Message, plain bool) {
	switch n := node.(type) {
	case *ast.UnaryNode:
		if ref := referenceOf(n.Node); ref != nil && (n.Operator == "!" || n.Operator == "not") {
			return messages.Is(ref.words(), "false"), true
		}
	case *ast.BinaryNode:
		if compare := comparisons[n.Operator]; compare != nil {
			left, right := operandWords(n.Left), operandWords(n.Right)
			return compare(left, right), left != "" && right != ""
		}
		if connective := connectives[n.Operator]; connective != "" && (within == "" || within == connective) {
			left, leftPlain := conditionWords(n.Left, connective)
			right, rightPlain := conditionWords(n.Right, connective)
			if connective == "and" {
				return messages.And(left, right), leftPlain && rightPlain
			}
			return messages.Or(left, right), leftPlain && rightPlain
		}
	default:
		if ref := referenceOf(node); ref != nil {
			return messages.Is(ref.words(), "true"), true
		}
	}
	return words, false
}

// operandWords is empty for anything but a reference, a fixed value or a list of those.
func operandWords(node ast.Node) string {
	if list, isList := node.(*ast.ArrayNode); isList {
		var items []string
		for _, item := range list.Nodes {
			words := operandWords(item)
			if words == "" {
				return ""
			}
			items = append(items, words)
		}
		return strings.Join(items, ", ")
	}
	switch value := constantOf(node).(type) {
	case *reference:
		return value.words()
	case nil, presence, uuidSite:
		return ""
	default:
		return jsonvalue.Text(value)
	}
}

func (r *reference) words() string {
	path := r.String()
	if r.root&(RootArgs|RootNeeds) != 0 {
		_, path, _ = strings.Cut(path, ".")
	}
	return strings.NewReplacer(".", " ", "_", " ").Replace(path)
}

// Inputs lists what the template reads, each with its value, as in `args.amount = 600`. It honours [Env.Hiding].
func (t *Template) Inputs(env *Env) []string {
	if env.Hides() {
		public := *env.public
		public.Tool, env = env.Tool, &public
	}
	var inputs []string
	seen := map[string]bool{}
	for ref := range t.references(^Root(0)) {
		value := ref.read(env)
		if _, absent := value.(missing); !absent && !seen[ref.String()] {
			inputs, seen[ref.String()] = append(inputs, ref.String()+" = "+string(encode(value))), true
		}
	}
	return inputs
}
