package schema

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign-bot/countersign/internal/suggest"
)

type refUse struct {
	ref  string
	path []string
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

func pointer(path []string) string {
	return strings.Join(append([]string{"#"}, mapped(path, pointerEscaper.Replace)...), "/")
}

// resolve maps each $ref, as written, to the schema that it names.
func (c *compiler) resolve() map[string]any {
	if len(c.refs) == 0 {
		return nil
	}
	targets := map[string]any{}
	for _, use := range c.refs {
		unescaped, _ := url.PathUnescape(use.ref) // A bad escape names nothing.
		if target, found := c.schemas[unescaped]; found {
			targets[use.ref] = target
		} else if strings.HasPrefix(use.ref, "#") {
			hint := ""
			if len(c.faults) < maxHints {
				hint = suggest.Hint(use.ref, slices.Sorted(maps.Keys(c.schemas)))
			}
			c.fault(use.path, "$ref %q names no schema%s", use.ref, hint)
		} else {
			c.fault(use.path, `$ref %q is outside this schema: copy it under $defs and write "#/$defs/NAME"`, use.ref)
		}
	}
	finished := map[*node]bool{}
	for _, use := range c.refs {
		if circular(asNode(targets[use.ref]), targets, finished) {
			c.fault(use.path, "$ref %q leads back to itself without going into a property or an item", use.ref)
			break
		}
	}
	return targets
}

// circular finds a schema that applies to the same value for ever. In finished, false marks the way so far.
func circular(n *node, targets map[string]any, finished map[*node]bool) bool {
	if done, seen := finished[n]; seen || n == nil {
		return seen && !done
	}
	finished[n] = false
	next := slices.Concat(always(n, targets), sometimes(n), []any{n.get("if"), n.get("not")})
	found := slices.ContainsFunc(next, func(schema any) bool { return circular(asNode(schema), targets, finished) })
	finished[n] = true
	return found
}

// always lists the schemas that apply to a value whenever n does.
func always(n *node, targets map[string]any) []any {
	if target, found := targets[n.text("$ref")]; found {
		return append([]any{target}, n.list("allOf")...)
	}
	return n.list("allOf")
}

// sometimes lists the schemas that apply to n's value under some condition.
func sometimes(n *node) []any {
	list := slices.Concat(n.list("anyOf"), n.list("oneOf"))
	for _, key := range []string{"then", "else"} {
		if n.has(key) {
			list = append(list, n.get(key))
		}
	}
	for _, schema := range n.child("dependentSchemas").all() {
		list = append(list, schema)
	}
	return list
}

// reach lists a schema and those that next leads to, each once.
func reach(schema any, next func(*node) []any) []*node {
	var found []*node
	var visit func(any)
	visit = func(schema any) {
		if n := asNode(schema); n != nil && !slices.Contains(found, n) {
			found = append(found, n)
			for _, inner := range next(n) {
				visit(inner)
			}
		}
	}
	visit(schema)
	return found
}

// parts lists a schema and all that applies with it.
func (s *Schema) parts(schema any) []*node {
	return reach(schema, func(n *node) []any { return always(n, s.targets) })
}

// branches lists a schema and all that may apply with it.
func (s *Schema) branches(schema any) []*node {
	return reach(schema, func(n *node) []any { return slices.Concat(always(n, s.targets), sometimes(n)) })
}

// standalone copies a schema, with what it refers to under $defs. adjust may change each copied node.
func (s *Schema) standalone(schema any, adjust func(*node)) any {
	var refs []string
	var clone func(any) any
	clone = func(schema any) any {
		if asNode(schema) == nil {
			return schema
		}
		copied := &node{}
		for key, value := range asNode(schema).all() {
			if keywords[key].role == roleLibrary || key == "$id" || key == "$anchor" {
				continue
			}
			if ref, ok := value.(string); ok && key == "$ref" {
				if !slices.Contains(refs, ref) {
					refs = append(refs, ref)
				}
				value = "#/$defs/" + definitionName(slices.Index(refs, ref))
			}
			copied.entries = append(copied.entries, entry{key, rewrite(key, value, clone)})
		}
		adjust(copied)
		return copied
	}
	result := clone(schema)
	definitions := &node{}
	for i := 0; i < len(refs); i++ { // Cloning a target can add more.
		definitions.entries = append(definitions.entries, entry{definitionName(i), clone(s.targets[refs[i]])})
	}
	if len(refs) > 0 {
		asNode(result).set("$defs", definitions)
	}
	return result
}

func definitionName(index int) string { return "d" + strconv.Itoa(index+1) }
