package expr

import (
	"iter"
	"strconv"
	"strings"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

// Args lists the arguments that the template refers to, in written order.
func (t *Template) Args() []string { return t.names(RootArgs) }

// Needs lists the lookups that the template names, through `needs` or `headers`.
func (t *Template) Needs() []string { return t.names(RootNeeds | RootHeaders) }

// Steps lists the steps whose answers the template reads.
func (t *Template) Steps() []string { return t.names(RootSteps) }

// Vars lists the names that the template reads from `env`. `env` can only be read by a written name.
func (t *Template) Vars() []string { return t.names(RootEnv) }

// UserFields is what the template needs looked up about the user.
func (t *Template) UserFields() (fields UserFields) {
	for ref := range t.references(RootUser) {
		fields = fields.With(UserFields{Email: ref.name() == "email", Roles: ref.name() == "roles"})
	}
	return fields
}

// Uses reports whether the template refers to any of the roots.
func (t *Template) Uses(roots Root) bool {
	for range t.references(roots) {
		return true
	}
	return false
}

// UsesWhole reports whether the template takes one of the roots whole or by a
// computed name. Args and Needs then list every name in the scope.
func (t *Template) UsesWhole(roots Root) bool {
	for ref := range t.references(roots) {
		if len(ref.path) == 0 {
			return true
		}
	}
	return false
}

// PlainArgs maps each key of an object template whose value is exactly
// ${{ args.NAME }} to that NAME.
func (t *Template) PlainArgs() map[string]string {
	plain := map[string]string{}
	for _, member := range t.Members() {
		if member.Value == nil || member.Value.shape != shapeExpression {
			continue
		}
		if ref := member.Value.parts[0].expression.plain; ref != nil && len(ref.path) == 1 && ref.arg() != "" {
			plain[member.Key] = ref.arg()
		}
	}
	return plain
}

// Members returns an object template's members in written order, or nil for any other template.
func (t *Template) Members() []Member {
	if t == nil || t.shape != shapeObject {
		return nil
	}
	return t.members
}

// Constant returns the template's value if it holds no expression.
func (t *Template) Constant() (value any, ok bool) {
	if t == nil || !t.walk(func(*expression) bool { return false }) {
		return nil, false
	}
	value, _, err := t.Value(nil)
	return value, err == nil
}

// Source is canonical text for fingerprints: it ignores spacing within expressions.
func (t *Template) Source() string {
	if t == nil {
		return ""
	}
	var pieces []string
	for _, part := range t.parts {
		if part.expression == nil {
			pieces = append(pieces, strconv.Quote(part.text))
		} else {
			pieces = append(pieces, opening+part.expression.canonical()+closing)
		}
	}
	for _, member := range t.members {
		if t.shape == shapeObject {
			pieces = append(pieces, strconv.Quote(member.Key)+":"+member.Value.Source())
		} else {
			pieces = append(pieces, member.Value.Source())
		}
	}
	switch t.shape {
	case shapeLiteral:
		encoded, _ := jsonvalue.Marshal(t.literal) // Every free-form value can be encoded.
		return string(encoded)
	case shapeObject:
		return "{" + strings.Join(pieces, ",") + "}"
	case shapeList:
		return "[" + strings.Join(pieces, ",") + "]"
	default:
		return strings.Join(pieces, "")
	}
}

func (t *Template) names(roots Root) []string {
	var names []string
	seen := map[string]bool{}
	for ref := range t.references(roots) {
		reached := ref.reaches
		if len(ref.path) > 0 {
			reached = []string{ref.name()}
		}
		for _, name := range reached {
			if !seen[name] {
				names, seen[name] = append(names, name), true
			}
		}
	}
	return names
}

func (t *Template) references(roots Root) iter.Seq[*reference] {
	return func(yield func(*reference) bool) {
		t.walk(func(e *expression) bool {
			for _, ref := range e.references {
				if ref.root&roots != 0 && !yield(ref) {
					return false
				}
			}
			return true
		})
	}
}

// walk visits each expression until visit returns false, and reports whether it never did.
func (t *Template) walk(visit func(*expression) bool) bool {
	if t == nil {
		return true
	}
	for _, part := range t.parts {
		if part.expression != nil && !visit(part.expression) {
			return false
		}
	}
	for _, member := range t.members {
		if !member.Value.walk(visit) {
			return false
		}
	}
	return true
}
