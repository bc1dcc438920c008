package schema

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/messages"
)

// Past these limits an object is described as a whole, so that a schema cannot flood a prompt.
const (
	maxModelDepth = 24
	maxModelNodes = 400
)

// modelRules mean the same in Draft 7, which some providers check against.
var modelRules = []string{
	"minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf",
	"minLength", "maxLength", "minItems", "maxItems",
}

// simplifier writes a schema with no reference or combinator, and one type on everything.
type simplifier struct {
	*Schema
	nodes int
}

func (s *Schema) simplify() json.RawMessage {
	m := simplifier{Schema: s}
	properties := &node{}
	var required []any
	for _, p := range s.properties {
		if p.schema == false {
			continue
		}
		properties.set(p.Name, m.value(p.schema, s.parts(s.root)))
		if p.Required {
			required = append(required, p.Name)
		}
	}
	root := &node{[]entry{{"type", "object"}, {"properties", properties}}}
	if len(required) > 0 {
		root.set("required", required)
	}
	return encode(root)
}

// value takes the schemas on the way to this one, to cut recursion.
func (m *simplifier) value(schema any, above []*node) *node {
	m.nodes++
	view := m.view(schema)
	name := m.soleType(view)
	out := nodeOf("type", name)
	if description := m.description(view); description != "" {
		out.set("description", description)
	}
	if values := options(view); len(values) > 0 {
		out.set("enum", values)
	}
	if formatOf(view).isText() {
		out.set("format", view.text("format"))
	}
	for _, key := range modelRules {
		if value, found := view.lookup(key); found {
			out.set(key, value)
		}
	}
	branches := m.branches(schema)
	cut := m.nodes > maxModelNodes || len(above) > maxModelDepth ||
		slices.ContainsFunc(branches, func(n *node) bool { return slices.Contains(above, n) })
	above = slices.Concat(above, branches)
	switch {
	case name == "array" && cut:
		out.set("items", m.stub(view.get("items")))
	case name == "array":
		out.set("items", m.value(itemsOf(view, branches), above))
	case name == "object" && !cut:
		m.addProperties(out, view, branches, above)
	}
	return out
}

func itemsOf(view *node, branches []*node) any {
	for _, n := range append([]*node{view}, branches...) {
		if items := n.child("items"); items != nil {
			return items
		}
		if prefix := n.list("prefixItems"); len(prefix) > 0 {
			return nodeOf("anyOf", prefix)
		}
	}
	return true
}

func (m *simplifier) stub(schema any) *node {
	out := nodeOf("type", m.soleType(m.view(schema)))
	if out.text("type") == "array" {
		out.set("items", nodeOf("type", "string"))
	}
	return out
}

func (m *simplifier) addProperties(out, view *node, branches, above []*node) {
	declared := &node{slices.Clone(view.child("properties").orEmpty().entries)}
	for _, branch := range branches {
		for name, schema := range branch.child("properties").all() {
			if !view.child("properties").has(name) {
				combine(declared, name, "anyOf", schema)
			}
		}
	}
	properties := &node{}
	for name, schema := range declared.all() {
		if schema != false {
			properties.set(name, m.value(schema, above))
		}
	}
	if len(properties.entries) > 0 {
		out.set("properties", properties)
	}
	if required := slices.DeleteFunc(view.texts("required"), func(name string) bool { return !properties.has(name) }); len(required) > 0 {
		out.set("required", anyList(required))
	}
}

func (n *node) orEmpty() *node {
	if n == nil {
		return &node{}
	}
	return n
}

func (m *simplifier) soleType(view *node) string {
	types := m.types(view)
	if m.kind(view) == KindNumber {
		return "number"
	}
	if len(types) > 0 {
		return types[0]
	}
	if values := options(view); len(values) > 0 {
		switch values[0].(type) {
		case json.Number:
			return "number"
		case bool:
			return "boolean"
		case []any:
			return "array"
		case map[string]any:
			return "object"
		}
	}
	return "string"
}

// description repeats the constraints in words, because some providers drop the keywords.
func (m *simplifier) description(view *node) string {
	var sentences []string
	for _, key := range []string{"title", "description"} {
		if text := strings.TrimSpace(view.text(key)); text != "" {
			sentences = append(sentences, text)
		}
	}
	bare := m.wants(nodeOf("type", m.soleType(view)))
	if kind := m.kind(view); kind != KindEnum && kind != KindBoolean {
		if wants := m.wantsWithin(view, 1); wants.Key != bare.Key && wants.Key != messages.WantsAnything.Key && !view.has("properties") {
			sentences = append(sentences, "Must be "+wants.String()+".")
		}
	}
	for _, branch := range m.branches(view) {
		if pattern := branch.text("pattern"); pattern != "" && !slices.Contains(sentences, "Pattern: "+pattern+" (RE2).") {
			sentences = append(sentences, "Pattern: "+pattern+" (RE2).")
		}
	}
	if value := view.get("default"); value != nil {
		sentences = append(sentences, "Default: "+string(encode(value))+".")
	}
	for i := 0; i < len(sentences)-1; i++ {
		if !strings.ContainsAny(sentences[i][len(sentences[i])-1:], ".?!") {
			sentences[i] += "."
		}
	}
	return strings.Join(sentences, " ")
}
