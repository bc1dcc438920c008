package expr

import (
	"reflect"
	"slices"

	"github.com/expr-lang/expr/ast"
)

// Mask stands for a value that must not be shown.
const Mask = "••••"

// Hiding returns an environment for showing things. In it, each expression has
// its value from e, unless that depends on what differs between e and public,
// which is e with its secrets replaced by Mask. Then the value is Mask or, for an
// object, a list or a plain reference, public's. Value, JSON, Path (which leaves
// Mask unescaped) and Display all honour it; Bool does not.
func (e *Env) Hiding(public *Env) *Env {
	hiding := *e
	hiding.public = public
	return &hiding
}

// Hides reports whether the environment came from Hiding.
func (e *Env) Hides() bool { return e != nil && e.public != nil }

// ReadsSecret reports whether the template refers to anything that the environment hides.
func (t *Template) ReadsSecret(env *Env) bool {
	for ref := range t.references(^Root(0)) {
		if env.Hides() && (&machine{env: env}).differs(ref) {
			return true
		}
	}
	return false
}

// show is run, with secrets hidden if the Env asks for that.
func (m *machine) show(e *expression) (value any, hidden bool) {
	value = m.run(e)
	if m.env.public == nil || m.waits(e) || !slices.ContainsFunc(e.references, m.differs) {
		return value, false
	}
	if e.plain == nil {
		return m.conceal(e.tree), true
	}
	if public := e.plain.read(m.env.public); !isEmpty(public) {
		return public, true
	}
	return Mask, true
}

func (m *machine) differs(ref *reference) bool {
	return ref.root&(RootTool|RootUser) == 0 && !reflect.DeepEqual(ref.read(m.env), ref.read(m.env.public))
}

// conceal shows a result only if it can be had from the public values without
// using a masked one. Equal results alone would not do: len(pin) may match by chance.
func (m *machine) conceal(node ast.Node) any {
	switch n := node.(type) {
	case *ast.ArrayNode:
		return m.list(n, m.conceal)
	case *ast.MapNode:
		return m.object(n, m.conceal)
	}
	masked := *m.env.public
	masked.Now, masked.Seed, masked.Tool = m.env.Now, m.env.Seed, m.env.Tool
	observer := machine{env: &masked, budget: m.budget, lenient: m.lenient, watching: true}
	e := &expression{tree: node}
	public, publicErr := observer.try(e)
	m.budget = observer.budget
	switch public.(type) {
	case []any, map[string]any:
		return public
	}
	if observer.sawMask {
		return Mask
	}
	actual, actualErr := m.try(e)
	if (publicErr == nil) != (actualErr == nil) || !reflect.DeepEqual(public, actual) {
		return Mask
	}
	return public
}
