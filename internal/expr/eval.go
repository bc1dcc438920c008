package expr

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/google/uuid"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

// eval may return missing, which the caller must deal with.
func (m *machine) eval(node ast.Node) any {
	m.spend(stepCost)
	value := m.step(node)
	if text, ok := value.(string); ok {
		m.watch(text)
	}
	return value
}

func (m *machine) step(node ast.Node) any {
	switch n := node.(type) {
	case *ast.ConstantNode:
		return m.constant(n.Value)
	case *ast.IdentifierNode:
		return m.variable(n.Value)
	case *ast.PointerNode:
		return m.pointer(n.Name)
	case *ast.UnaryNode:
		return unary(n.Operator, m.eval(n.Node))
	case *ast.BinaryNode:
		return m.binary(n)
	case *ast.ChainNode:
		return m.eval(n.Node)
	case *ast.PredicateNode:
		return m.eval(n.Node)
	case *ast.MemberNode:
		return m.member(n)
	case *ast.SliceNode:
		return m.slice(n)
	case *ast.CallNode:
		return m.method(n)
	case *ast.BuiltinNode:
		return m.builtin(n)
	case *ast.ConditionalNode:
		if truth(m.nullable(n.Cond, m.lenient, false)) {
			return m.eval(n.Exp1)
		}
		return m.eval(n.Exp2)
	case *ast.VariableDeclaratorNode:
		value := m.eval(n.Value)
		m.variables = append(m.variables, variable{n.Name, value})
		value = m.eval(n.Expr)
		m.variables = m.variables[:len(m.variables)-1]
		return value
	case *ast.SequenceNode:
		var last any
		for _, inner := range n.Nodes {
			last = m.eval(inner)
		}
		return last
	case *ast.ArrayNode:
		return m.list(n, m.eval)
	case *ast.MapNode:
		return m.object(n, m.eval)
	}
	panic(failure(messages.ExprUnsupported))
}

// nullable evaluates a node, and where allowed puts fallback in the place of nothing.
func (m *machine) nullable(node ast.Node, allowed bool, fallback any) any {
	value := m.eval(node)
	if allowed && isEmpty(value) {
		return fallback
	}
	return value
}

func (m *machine) constant(value any) any {
	switch value := value.(type) {
	case *reference:
		if value.root == RootHeaders {
			m.spendEach(len(m.env.Headers), 64*stepCost)
		}
		return value.read(m.env)
	case presence:
		return !isMissing(value.ref.read(m.env))
	case uuidSite:
		return m.uuid(value)
	}
	return value
}

// uuid differs by seed, by place and by the round of each enclosing loop.
func (m *machine) uuid(site uuidSite) string {
	m.spend(8 * stepCost)
	name := fmt.Appendf(nil, "%q%q", m.env.Seed, site)
	for _, frame := range m.frames {
		name = fmt.Appendf(name, "/%d", frame.index)
	}
	const version = 4
	return uuid.NewHash(sha256.New(), uuid.Nil, name, version).String()
}

func (m *machine) variable(name string) any {
	for _, v := range slices.Backward(m.variables) {
		if v.name == name {
			return v.value
		}
	}
	return missing{}
}

func (m *machine) pointer(name string) any {
	frame := m.frames[len(m.frames)-1]
	switch name {
	case "":
		return frame.element
	case "index":
		return integer(int64(frame.index))
	case "acc":
		return frame.total
	}
	panic(failure(messages.ExprUnknownPointer))
}

func (m *machine) member(n *ast.MemberNode) any {
	parent := m.eval(n.Node)
	if gap, ok := parent.(missing); ok && gap.absent() {
		return gap
	}
	key := there(m.eval(n.Property))
	if name, ok := key.(string); ok {
		m.spend(len(name))
	}
	if value, found := child(parent, key); found {
		return value
	}
	if forgiving(n) {
		return nil
	}
	if gap, ok := parent.(missing); ok {
		return gap
	}
	return missing{}
}

// forgiving reports whether ?. is written on the way to a field.
func forgiving(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.ChainNode:
		return true
	case *ast.MemberNode:
		return n.Optional || forgiving(n.Node)
	case *ast.SliceNode:
		return n.Optional || forgiving(n.Node)
	}
	ref := referenceOf(node)
	return ref != nil && ref.optional
}

func (m *machine) slice(n *ast.SliceNode) any {
	value := m.eval(n.Node)
	if isEmpty(value) && forgiving(n) {
		return nil
	}
	if text, ok := value.(string); ok {
		m.spendEach(len(text), 4)
		return string(cut(m, n, []rune(text)))
	}
	return cut(m, n, as[[]any](value, messages.ExprListOrText))
}

func cut[T any](m *machine, n *ast.SliceNode, all []T) []T {
	bound := func(node ast.Node, fallback int) int {
		if node == nil {
			return fallback
		}
		return max(0, min(position(m.eval(node), len(all)), len(all)))
	}
	from, to := bound(n.From, 0), bound(n.To, len(all))
	return all[min(from, to):to:to]
}

func (m *machine) list(n *ast.ArrayNode, eval func(ast.Node) any) []any {
	list := make([]any, 0, len(n.Nodes))
	for _, node := range n.Nodes {
		if value, present := m.optional(eval(node)); present {
			list = append(list, value)
		}
	}
	return list
}

func (m *machine) object(n *ast.MapNode, eval func(ast.Node) any) map[string]any {
	m.spendEach(len(n.Pairs)+1, 4*stepCost)
	fields := make(map[string]any, len(n.Pairs))
	for _, node := range n.Pairs {
		pair := as[*ast.PairNode](node, messages.ExprPair)
		if value, present := m.optional(eval(pair.Value)); present {
			fields[m.text(eval(pair.Key))] = value
		}
	}
	return fields
}

// text writes any value but a missing or null one.
func (m *machine) text(value any) string {
	if there(value) == nil {
		return text(value)
	}
	return jsonvalue.Text(m.export(value))
}
