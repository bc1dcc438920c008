package schema

import "slices"

// Without returns the schema less the named properties, which it no longer
// requires. Conditions that turn on one of them are dropped too.
func (s *Schema) Without(names ...string) *Schema {
	if len(names) == 0 {
		return s
	}
	r := remover{s, names, map[*node]*node{}}
	// The copy stands alone, so it is resolved afresh.
	root := s.standalone(r.strip(s.root), func(*node) {})
	targets := map[string]any{}
	for name, target := range asNode(root).child("$defs").all() {
		targets["#/$defs/"+name] = target
	}
	return newSchema(root, targets)
}

type remover struct {
	*Schema
	names    []string
	stripped map[*node]*node
}

func (r remover) removed(name string) bool { return slices.Contains(r.names, name) }

func (r remover) turnsOnRemoved(schemas ...any) bool {
	return slices.ContainsFunc(r.mentioned(schemas...), r.removed)
}

func (r remover) strip(schema any) any {
	n := asNode(schema)
	if n == nil {
		return schema
	}
	if done, found := r.stripped[n]; found {
		return done
	}
	out := &node{}
	r.stripped[n] = out
	together := mapped(always(n, r.targets), r.strip)
	for key, value := range n.all() {
		switch key {
		case "$ref", "allOf", "minProperties":
		case "required":
			if kept := slices.DeleteFunc(n.texts(key), r.removed); len(kept) > 0 {
				out.set(key, anyList(kept))
			}
		case "properties", "dependentRequired", "dependentSchemas":
			out.set(key, r.stripMap(key, asNode(value)))
		case "if", "then", "else":
			if !r.turnsOnRemoved(n.get("if")) {
				out.set(key, r.strip(value))
			}
		case "not":
			if !r.turnsOnRemoved(value) {
				out.set(key, value)
			}
		case "anyOf", "oneOf":
			if r.turnsOnRemoved(n.list(key)...) {
				// What told the branches apart may be gone, so several may now hold.
				together = append(together, nodeOf("anyOf", rewrite(key, value, r.strip)))
			} else {
				out.set(key, value)
			}
		default:
			out.set(key, value)
		}
	}
	if len(together) > 0 {
		out.set("allOf", together)
	}
	return out
}

func (r remover) stripMap(key string, byName *node) *node {
	out := &node{}
	for name, value := range byName.all() {
		switch {
		case r.removed(name):
		case key == "dependentRequired":
			out.set(name, anyList(slices.DeleteFunc(byName.texts(name), r.removed)))
		case key == "dependentSchemas":
			out.set(name, r.strip(value))
		default:
			out.set(name, value)
		}
	}
	return out
}
