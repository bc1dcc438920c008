package schema

import "slices"

// Missing lists the fields that args still needs, conditional ones included, in written order.
func (s *Schema) Missing(args map[string]any) []Field {
	parts := s.parts(s.root)
	if inBounds(args, maxDepth+1) {
		parts = s.applying(args)
	}
	needed := lacking(parts, args)
	var fields []Field
	for _, p := range s.properties {
		if slices.Contains(needed, p.Name) {
			field := *p.field()
			field.Required = true
			fields = append(fields, field)
		}
	}
	return fields
}

func lacking(parts []*node, args map[string]any) []string {
	var names []string
	for _, part := range parts {
		names = append(names, part.texts("required")...)
		dependents := part.child("dependentRequired")
		for name := range dependents.all() {
			if _, given := args[name]; given {
				names = append(names, dependents.texts(name)...)
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		_, given := args[name]
		return given
	})
}

// applying lists the parts of the schema that these arguments must meet.
func (s *Schema) applying(args map[string]any) []*node {
	awaited := lacking(s.parts(s.root), args)
	isAwaited := func(name string) bool { return slices.Contains(awaited, name) }
	return reach(s.root, func(n *node) []any {
		next := slices.Clone(always(n, s.targets))
		for name, schema := range n.child("dependentSchemas").all() {
			if _, given := args[name]; given {
				next = append(next, schema)
			}
		}
		// A condition on a field that will be asked for anyway is not decided yet.
		if condition, found := n.lookup("if"); found && !slices.ContainsFunc(s.mentioned(condition), isAwaited) {
			if s.accepts(condition, args) {
				next = append(next, n.get("then"))
			} else {
				next = append(next, n.get("else"))
			}
		}
		for _, key := range []string{"anyOf", "oneOf"} {
			if branches := n.list(key); !slices.ContainsFunc(s.mentioned(branches...), isAwaited) {
				next = append(next, s.nearestBranch(branches, args))
			}
		}
		return next
	})
}

// nearestBranch picks, of the branches that the given values fit, the first that lacks the fewest.
func (s *Schema) nearestBranch(branches []any, args map[string]any) any {
	var nearest any
	fewest := -1
	for _, branch := range branches {
		parts := s.parts(branch)
		count := len(lacking(parts, args))
		if (fewest < 0 || count < fewest) && s.fits(parts, args) && (count > 0 || s.accepts(branch, args)) {
			nearest, fewest = branch, count
		}
	}
	return nearest
}

func (s *Schema) fits(parts []*node, args map[string]any) bool {
	for _, part := range parts {
		for name, schema := range part.child("properties").all() {
			if value, given := args[name]; given && !s.accepts(schema, value) {
				return false
			}
		}
	}
	return true
}

// mentioned lists the properties that the schemas constrain or require.
func (s *Schema) mentioned(schemas ...any) []string {
	var names []string
	for _, n := range reach(nodeOf("allOf", schemas), func(n *node) []any {
		return slices.Concat(always(n, s.targets), sometimes(n), []any{n.get("if"), n.get("not")})
	}) {
		for _, name := range slices.Concat(n.child("properties").keys(), n.texts("required")) {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}
