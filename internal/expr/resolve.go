package expr

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/parser/utils"

	"github.com/countersign-bot/countersign/internal/suggest"
)

// compiler gathers the faults of one template's expressions.
type compiler struct {
	scope  Scope
	faults []CompileError
	uuids  int
}

// The resolver puts these, references and compiled patterns into the tree as constants.
type (
	uuidSite string
	// presence is `"name" in args`, which depends on that argument alone.
	presence struct{ ref *reference }
)

func (c *compiler) expression(source string, offset int) *expression {
	r := resolver{compiler: c, written: source, source: []rune(source), offset: offset, bound: map[*ast.IdentifierNode]bool{}}
	limit := maxLength
	if c.scope.Bounded {
		limit = maxLengthBounded
	}
	e := &expression{source: strings.TrimSpace(source)}
	if e.source == "" {
		r.fault(0, "there is no expression between ${{ and }}")
		return e
	}
	if len(source) > limit {
		r.fault(0, "the expression is longer than %d bytes", limit)
		return e
	}
	if e.plain = r.dotted(source); e.plain != nil {
		e.references = []*reference{e.plain}
		return e
	}
	tree, err := parser.Parse(source)
	if err != nil {
		located := &file.Error{Message: err.Error()}
		errors.As(err, &located)
		r.fault(located.From, "the expression cannot be read: %s", located.Message)
		return e
	}
	e.tree = tree.Node
	if tooIntricate(&e.tree) {
		r.fault(0, "the expression is too intricate")
		return e
	}
	walk(&e.tree, r.markBound)
	// In a < b < c the parser puts one node for b in two places.
	resolved := map[ast.Node]ast.Node{}
	walk(&e.tree, func(node *ast.Node) {
		if original := *node; resolved[original] == nil {
			r.resolve(node)
			resolved[original] = *node
		} else {
			*node = resolved[original]
		}
	})
	for _, use := range r.uses {
		r.check(use)
		e.references = append(e.references, use.ref)
	}
	if e.plain = referenceOf(e.tree); e.plain != nil {
		e.tree = nil
	}
	return e
}

// dotted reads an expression that is only a root and names, as most are, and so spares it the parser.
func (r *resolver) dotted(source string) *reference {
	names := strings.Split(strings.Trim(source, " "), ".")
	at := slices.Index(rootNames, names[0])
	if at < 0 || r.scope.Roots&(1<<at)&^(RootHeaders|RootSentAt) == 0 {
		return nil
	}
	ref := &reference{root: 1 << at, path: make([]any, len(names)-1)}
	for i, name := range names[1:] {
		if !utils.IsValidIdentifier(name) {
			return nil
		}
		ref.path[i] = name
	}
	r.check(use{ref, len(source) - len(strings.TrimLeft(source, " "))})
	return ref
}

type visitor func(*ast.Node)

func (v visitor) Visit(node *ast.Node) { v(node) }

// walk visits children before their parents.
func walk(node *ast.Node, visit visitor) { ast.Walk(node, visit) }

// tooIntricate finds a tree whose shared nodes would make walking it take exponential time.
func tooIntricate(tree *ast.Node) bool {
	m := machine{budget: maxLength}
	var err error
	func() {
		defer catch(&err)
		walk(tree, func(*ast.Node) { m.spend(1) })
	}()
	return err != nil
}

// resolver checks one expression's names, and replaces what is known at start with constants.
type resolver struct {
	*compiler
	written string
	source  []rune
	offset  int
	// bound holds the identifiers that name a function or a `let` variable.
	bound map[*ast.IdentifierNode]bool
	uses  []use
}

type use struct {
	ref *reference
	at  int
}

// fault takes a position in runes, as the parser counts.
func (r *resolver) fault(at int, format string, args ...any) {
	// Bytes that are not UTF-8 have grown as runes, so the offset is counted in the written text.
	before := 0
	for range min(at, len(r.source)) {
		_, width := utf8.DecodeRuneInString(r.written[before:])
		before += width
	}
	r.faults = append(r.faults, CompileError{Offset: r.offset + before, Message: fmt.Sprintf(format, args...)})
}

func (r *resolver) markBound(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.CallNode:
		if callee, ok := n.Callee.(*ast.IdentifierNode); ok {
			r.bound[callee] = true
		}
	case *ast.VariableDeclaratorNode:
		// Released configurations may have a variable called tool or steps.
		if slices.Contains(rootNames, n.Name) && n.Name != "tool" && n.Name != "steps" {
			r.fault(n.Location().From, "%q cannot be the name of a variable", n.Name)
		}
		walk(&n.Expr, func(inner *ast.Node) {
			if name, ok := (*inner).(*ast.IdentifierNode); ok && name.Value == n.Name {
				r.bound[name] = true
			}
		})
	}
}

func (r *resolver) resolve(node *ast.Node) {
	at := (*node).Location().From
	switch n := (*node).(type) {
	case *ast.IntegerNode:
		*node = constant(integer(int64(n.Value)))
	case *ast.FloatNode:
		*node = constant(r.decimal(n))
	case *ast.StringNode:
		*node = constant(n.Value)
	case *ast.BoolNode:
		*node = constant(n.Value)
	case *ast.NilNode:
		*node = constant(nil)
	case *ast.BytesNode:
		r.fault(at, "byte strings are not supported: write ordinary text")
	case *ast.IdentifierNode:
		if !r.bound[n] {
			*node = r.root(n.Value, at)
		}
	case *ast.MemberNode:
		*node = extend(n)
	case *ast.ChainNode:
		if referenceOf(n.Node) != nil {
			*node = n.Node
		}
	case *ast.BinaryNode:
		*node = r.binary(n)
	case *ast.CallNode:
		*node = r.call(n)
	case *ast.BuiltinNode:
		r.checkBuiltin(n)
	}
}

func constant(value any) ast.Node { return &ast.ConstantNode{Value: value} }

func constantOf(node ast.Node) any {
	if n, ok := node.(*ast.ConstantNode); ok {
		return n.Value
	}
	return nil
}

func referenceOf(node ast.Node) *reference {
	ref, _ := constantOf(node).(*reference)
	return ref
}

// decimal keeps a literal's written digits where they are plain JSON.
func (r *resolver) decimal(n *ast.FloatNode) json.Number {
	if at := n.Location(); 0 <= at.From && at.From < at.To && at.To <= len(r.source) {
		if written := string(r.source[at.From:at.To]); plainDecimal.MatchString(written) {
			return json.Number(written)
		}
	}
	return keepFloat(float(n.Value))
}

// extend folds a written name or position into the reference before it.
func extend(n *ast.MemberNode) ast.Node {
	ref := referenceOf(n.Node)
	if ref == nil || n.Method || ref.root == RootSentAt {
		return n
	}
	switch key := constantOf(n.Property).(type) {
	case string:
		if ref.root == RootHeaders && len(ref.path) == 1 {
			key = strings.ToLower(key)
		}
		ref.path = append(ref.path, key)
	case json.Number:
		ref.path = append(ref.path, key)
	default:
		return n
	}
	ref.optional = ref.optional || n.Optional
	return n.Node
}

func (r *resolver) binary(n *ast.BinaryNode) ast.Node {
	switch n.Operator {
	case "in":
		name, isName := constantOf(n.Left).(string)
		if ref := referenceOf(n.Right); isName && ref != nil && len(ref.path) == 0 && ref.root&(RootArgs|RootNeeds|RootEnv) != 0 {
			ref.path, ref.optional = []any{name}, false
			return constant(presence{ref})
		}
	case "matches":
		if source, ok := constantOf(n.Right).(string); ok {
			pattern, err := regexp.Compile(source)
			if err != nil {
				r.fault(n.Location().From, "the pattern is not valid: %v", err)
			}
			n.Right = constant(pattern)
		}
	}
	return n
}

func (r *resolver) call(n *ast.CallNode) ast.Node {
	at := n.Location().From
	switch callee := n.Callee.(type) {
	case *ast.IdentifierNode:
		if callee.Value+"()" == SentAt && len(n.Arguments) == 0 {
			return r.root(SentAt, at)
		}
		if callee.Value != "uuid" {
			r.unknownFunction(callee.Value, at)
		} else if len(n.Arguments) > 0 {
			r.fault(at, "uuid() takes no arguments")
		}
		r.uuids++
		return constant(uuidSite(r.scope.Site + "#" + strconv.Itoa(r.uuids)))
	case *ast.MemberNode:
		if name, _ := constantOf(callee.Property).(string); !slices.Contains(methods, name) {
			r.fault(at, "unknown method %q%s", name, suggest.Hint(name, methods))
		}
	}
	return n
}
