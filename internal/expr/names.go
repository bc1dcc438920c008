package expr

import (
	"slices"
	"strings"
	"unicode"

	"github.com/expr-lang/expr/ast"

	"github.com/countersign-bot/countersign/internal/duration"
	"github.com/countersign-bot/countersign/internal/suggest"
)

func (r *resolver) root(name string, at int) ast.Node {
	var allowed []string
	for i, known := range rootNames {
		if root := Root(1 << i); r.scope.Roots&root != 0 {
			allowed = append(allowed, known)
			if known == name {
				ref := &reference{root: root}
				r.uses = append(r.uses, use{ref, at})
				return constant(ref)
			}
		}
	}
	switch {
	case slices.Contains(rootNames, name) && len(allowed) == 0:
		r.fault(at, "%s cannot be used here", name)
	case slices.Contains(rootNames, name):
		r.fault(at, "%s cannot be used here, only %s", name, strings.Join(allowed, ", "))
	case at > 1 && at <= len(r.source) && r.source[at-1] == '-' && unicode.IsLetter(r.source[at-2]):
		r.fault(at, `unknown name %q; a name with a hyphen goes in brackets, as in headers.order["last-modified"]`, name)
	case name == "null":
		r.fault(at, `unknown name "null"; did you mean "nil"?`)
	case slices.Contains(r.scope.Args, name):
		r.fault(at, "unknown name %q; did you mean %q?", name, "args."+name)
	case slices.Contains(r.scope.Needs, name):
		r.fault(at, "unknown name %q; did you mean %q?", name, "needs."+name)
	default:
		r.fault(at, "unknown name %q%s", name, suggest.Hint(name, allowed))
	}
	return constant(nil)
}

func (r *resolver) checkBuiltin(n *ast.BuiltinNode) {
	if _, isLoop := loops[n.Name]; isLoop {
		return // The parser has counted the arguments.
	}
	at := n.Location().From
	switch f, known := functions[n.Name]; {
	case !known:
		r.unknownFunction(n.Name, at)
	case len(n.Arguments) < f.least:
		r.fault(at, "%s() has too few arguments: it needs %d", n.Name, f.least)
	case len(n.Arguments) > f.most:
		r.fault(at, "%s() has too many arguments: it takes %d", n.Name, f.most)
	case n.Name == "duration":
		if written, fixed := constantOf(n.Arguments[0]).(string); fixed {
			if _, err := duration.Parse(written); err != nil {
				r.fault(at, `duration() takes a unit of %s, such as "90s" or "30d", not %q`, duration.Units, written)
			}
		}
	}
}

func (r *resolver) unknownFunction(name string, at int) {
	r.fault(at, "unknown function %q%s", name, suggest.Hint(name, functionNames()))
}

// check holds a finished reference against the scope's declared names.
func (r *resolver) check(u use) {
	var noun string
	var declared []string
	if r.scope.stored {
		return
	}
	switch u.ref.root {
	case RootSteps:
		if noun, declared = "earlier step without each", r.scope.Steps; u.ref.name() == "" {
			r.fault(u.at, "steps can only be read by a written id, as in steps.account.id")
			return
		}
	case RootArgs:
		noun, declared = "argument", r.scope.Args
	case RootNeeds, RootHeaders:
		noun, declared = "lookup", r.scope.Needs
	case RootUser:
		noun, declared = "field of user", []string{"id", "name", "platform", "email", "roles"}
	case RootTool:
		noun, declared = "field of tool", []string{"name", "effect", "api"}
	case RootEnv:
		if u.ref.name() == "" {
			r.fault(u.at, "env can only be read by a written name, as in env.SHOP_URL")
		}
		return
	default:
		return
	}
	if len(u.ref.path) == 0 {
		u.ref.reaches = slices.Clone(declared)
	} else if name := u.ref.name(); !slices.Contains(declared, name) && (u.ref.root != RootArgs || !r.scope.OpenArgs) {
		r.fault(u.at, "unknown %s %q%s", noun, name, suggest.Hint(name, declared))
	}
}
