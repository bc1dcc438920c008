package schema

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

// property is a top-level property, wherever in the schema it is declared.
type property struct {
	Name     string
	Required bool
	schema   any
	// undeclared is set for a name that is only required.
	undeclared bool
	// field is made at first use. It is a pointer so that an unused one takes no room.
	field func() *Field
}

func (s *Schema) findProperties() []*property {
	sure := s.view(s.root)
	declared := &node{}
	for name, schema := range sure.child("properties").all() {
		declared.entries = append(declared.entries, entry{name, schema})
	}
	branches := s.branches(s.root)
	for _, branch := range branches {
		for name, schema := range branch.child("properties").all() {
			if !sure.child("properties").has(name) && schema != false {
				combine(declared, name, "anyOf", schema)
			}
		}
	}
	var properties []*property
	add := func(name string, schema any, undeclared bool) {
		p := &property{Name: name, schema: schema, undeclared: undeclared, Required: slices.Contains(sure.list("required"), any(name))}
		p.field = sync.OnceValue(func() *Field { return s.describe(p) })
		properties = append(properties, p)
	}
	for name, schema := range declared.all() {
		add(name, schema, false)
	}
	for _, branch := range branches {
		for _, name := range branch.texts("required") {
			if !declared.has(name) {
				declared.set(name, true)
				add(name, true, true)
			}
		}
	}
	return properties
}

// combine adds a property's schema, joined by the keyword to any that is there.
func combine(properties *node, name, keyword string, schema any) {
	if earlier, found := properties.lookup(name); found {
		schema = nodeOf(keyword, []any{earlier, schema})
	}
	properties.set(name, schema)
}

// view merges a schema with all that applies with it, for describing it. Validation never relies on a view.
func (s *Schema) view(schema any) *node {
	parts := reach(schema, func(n *node) []any {
		if options := alternatives(n); len(options) == 1 {
			return slices.Concat(always(n, s.targets), options)
		}
		return always(n, s.targets)
	})
	if len(parts) == 1 {
		return parts[0]
	}
	merged, properties := &node{}, &node{}
	var required []any
	for _, part := range parts {
		for key, value := range part.all() {
			if !merged.has(key) && key != "$ref" && key != "allOf" {
				merged.set(key, value)
			}
		}
		for name, inner := range part.child("properties").all() {
			combine(properties, name, "allOf", inner)
		}
		for _, name := range part.list("required") {
			if !slices.Contains(required, name) {
				required = append(required, name)
			}
		}
	}
	if merged.has("properties") {
		merged.set("properties", properties)
	}
	if merged.has("required") {
		merged.set("required", required)
	}
	return merged
}

// alternatives lists the branches of anyOf and oneOf, apart from one for null.
func alternatives(n *node) []any {
	return slices.DeleteFunc(slices.Concat(n.list("anyOf"), n.list("oneOf")), func(schema any) bool {
		return asNode(schema).text("type") == "null"
	})
}

// options lists the only values that a view allows, or nothing if it is not so limited.
func options(view *node) []any {
	if value, found := view.lookup("const"); found {
		return []any{plain(value)}
	}
	if view.has("enum") {
		return slices.DeleteFunc(mapped(view.list("enum"), plain), func(value any) bool { return value == nil })
	}
	var values []any
	for _, branch := range alternatives(view) {
		inner := options(asNode(branch))
		if len(inner) == 0 {
			return nil
		}
		values = append(values, inner...)
	}
	return values
}

func choices(view *node) []string {
	if values := options(view); len(values) > 0 {
		return mapped(values, jsonvalue.Text)
	}
	return nil
}

// types lists the JSON types that a view takes apart from null, or nothing if it takes any.
func (s *Schema) types(view *node) []string {
	if view.has("type") {
		return slices.DeleteFunc(view.texts("type"), func(name string) bool { return name == "null" })
	}
	switch {
	case view.has("properties"):
		return []string{"object"}
	case view.has("items") || view.has("prefixItems"):
		return []string{"array"}
	case view.has("pattern") || view.has("minLength") || view.has("maxLength") || formatOf(view).isText():
		return []string{"string"}
	case view.has("minimum") || view.has("maximum") || view.has("exclusiveMinimum") || view.has("exclusiveMaximum"):
		return []string{"number"}
	}
	var types []string
	for _, branch := range s.branches(view)[1:] {
		for _, name := range branch.texts("type") {
			if name != "null" && !slices.Contains(types, name) {
				types = append(types, name)
			}
		}
	}
	return types
}

func (s *Schema) kind(view *node) Kind {
	types := s.types(view)
	switch only := strings.Join(types, " "); {
	case only == "boolean":
		return KindBoolean
	case len(options(view)) > 0:
		return KindEnum
	case only == "integer":
		return KindInteger
	case only == "number", only == "integer number", only == "number integer":
		return KindNumber
	case only == "array":
		return KindList
	case only != "string":
		return KindJSON
	case view.text("format") == "date":
		return KindDate
	case view.text("format") == "date-time":
		return KindDateTime
	default:
		return KindText
	}
}

func freeText(view *node) bool {
	return !view.has("pattern") && !formatOf(view).isText() && len(alternatives(view)) < 2
}

func (s *Schema) describe(p *property) *Field {
	view := s.view(p.schema)
	field := &Field{
		Name: p.Name, Title: titleOf(p.Name, view), Description: view.text("description"),
		Kind: s.kind(view), Required: p.Required, Wants: s.wants(view),
		Schema: encode(s.standalone(p.schema, func(*node) {})),
	}
	field.AnyText = field.Wants.Key == messages.WantsText.Key
	field.FreeText = field.Kind == KindText && freeText(view) || field.Kind == KindJSON && len(s.types(view)) == 0
	field.MaxLength, _ = strconv.Atoi(view.number("maxLength")) // None is 0.
	if field.Kind != KindText {
		field.measure = measureOf(*field)
	}
	field.Look = s.lookOf(view, field.measure)
	if field.Kind == KindEnum {
		field.Choices = choices(view)
	}
	if field.Kind == KindList {
		field.Choices = choices(s.view(view.get("items")))
	}
	return field
}

func titleOf(name string, view *node) string {
	if title := view.text("title"); title != "" {
		return title
	}
	words := inWords(name)
	if words == "" {
		return name
	}
	first, size := utf8.DecodeRuneInString(words)
	return string(unicode.ToUpper(first)) + words[size:]
}

// inWords turns order_id and orderId into "order id".
func inWords(name string) string {
	var out strings.Builder
	previous := ' '
	for _, r := range name {
		if r == '_' || r == '-' {
			r = ' '
		} else if unicode.IsUpper(r) && unicode.IsLower(previous) {
			out.WriteByte(' ')
		}
		out.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.Join(strings.Fields(out.String()), " ")
}
