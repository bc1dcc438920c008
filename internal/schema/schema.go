// Package schema checks values against a JSON Schema, reads them from what a person typed,
// and describes the schema for a form or a model.
//
// It never fetches a schema, keeps numbers exact, and refuses an answer that could be read
// in several ways. What it says to a person is a [messages.Message] that never repeats the
// value. Mistakes in a schema and descriptions for a model are plain English.
package schema

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/countersign-bot/countersign/internal/messages"
)

// Schema is a compiled JSON Schema. It is safe for concurrent use.
type Schema struct {
	root       any            // A *node or a bool, like every schema within it.
	targets    map[string]any // By $ref.
	properties []*property
	validators sync.Map // From *node to *validator.
	forModel   func() json.RawMessage
}

// Kind is the sort of form control that suits a field.
type Kind string

// The kinds of field.
const (
	KindText     Kind = "text"
	KindNumber   Kind = "number"
	KindInteger  Kind = "integer"
	KindBoolean  Kind = "boolean"
	KindEnum     Kind = "enum"
	KindDate     Kind = "date"
	KindDateTime Kind = "date-time"
	KindList     Kind = "list"
	KindJSON     Kind = "json"
)

// Field is one top-level property of an object schema.
type Field struct {
	Name string
	// Title defaults to the name in words, capitalised.
	Title       string
	Description string
	Kind        Kind
	Required    bool
	// Wants says what the field takes, as in "a number above 0".
	Wants messages.Message
	// AnyText reports that Wants asks only for text, with no format, pattern or length.
	AnyText bool
	// Choices are an enum's values as text, or those of a list's items.
	Choices []string
	// FreeText reports that nearly any message would be a valid value.
	FreeText  bool
	MaxLength int
	// Look is how its values, or a list's items, can be told among other words.
	Look Look
	// Schema is the property's own schema, standing alone.
	Schema json.RawMessage

	measure measure
}

// Problem is what is wrong with one field, or with the whole when Field is empty.
type Problem struct {
	Field string
	// Message is one sentence that names the field and what it wants. It never holds the value.
	Message messages.Message
}

func newSchema(root any, targets map[string]any) *Schema {
	s := &Schema{root: root, targets: targets}
	s.properties = s.findProperties()
	s.forModel = sync.OnceValue(s.simplify)
	return s
}

// JSON returns the schema as written, with properties in their written order.
func (s *Schema) JSON() json.RawMessage { return encode(s.root) }

// Value returns a free-form copy of the schema.
func (s *Schema) Value() any { return plain(s.root) }

// Names lists the properties' names in their written order. It is far cheaper than Fields.
func (s *Schema) Names() []string {
	return mapped(s.properties, func(p *property) string { return p.Name })
}

// Required lists the names that are required whatever else is given.
func (s *Schema) Required() []string {
	return slices.DeleteFunc(s.Names(), func(name string) bool { return !s.property(name).Required })
}

// ForModel returns the schema in the form that every provider takes.
func (s *Schema) ForModel() json.RawMessage { return slices.Clone(s.forModel()) }

// Fields lists the properties in their written order.
func (s *Schema) Fields() []Field {
	return mapped(s.properties, func(p *property) Field { return *p.field() })
}

// Field finds a property by its name.
func (s *Schema) Field(name string) (Field, bool) {
	if p := s.property(name); p != nil {
		return *p.field(), true
	}
	return Field{}, false
}

func (s *Schema) property(name string) *property {
	for _, p := range s.properties {
		if p.Name == name {
			return p
		}
	}
	return nil
}

// Open reports whether the schema expressly allows properties that it does not declare.
func (s *Schema) Open() bool {
	return slices.ContainsFunc(s.parts(s.root), func(n *node) bool {
		return n.has("patternProperties") || allowsOthers(n)
	})
}

func allowsOthers(n *node) bool {
	others := otherProperties(n)
	return others != nil && others != false
}

func otherProperties(n *node) any {
	if others, found := n.lookup("additionalProperties"); found {
		return others
	}
	return n.get("unevaluatedProperties")
}

// WithDefaults returns a copy of args with the schema's defaults for what is
// absent, also within the objects and lists that were given.
func (s *Schema) WithDefaults(args map[string]any) map[string]any {
	return s.objectWithDefaults(s.view(s.root), args, maxDepth)
}

func (s *Schema) objectWithDefaults(view *node, given map[string]any, depth int) map[string]any {
	filled := make(map[string]any, len(given))
	maps.Copy(filled, given)
	for name, schema := range view.child("properties").all() {
		inner := s.view(schema)
		if value, present := given[name]; present {
			filled[name] = s.valueWithDefaults(inner, value, depth-1)
		} else if value := inner.get("default"); value != nil { // A null default only says "none".
			filled[name] = plain(value)
		}
	}
	return filled
}

func (s *Schema) valueWithDefaults(view *node, value any, depth int) any {
	if depth < 0 {
		return value
	}
	switch typed := value.(type) {
	case map[string]any:
		return s.objectWithDefaults(view, typed, depth)
	case []any:
		if view.has("items") && !view.has("prefixItems") {
			items := s.view(view.get("items"))
			return mapped(typed, func(item any) any { return s.valueWithDefaults(items, item, depth-1) })
		}
	}
	return value
}

// SearchText returns the names, titles, descriptions and choices of the properties, for retrieval.
func (s *Schema) SearchText() string {
	var words []string
	var add func(name string, schema any, depth int)
	add = func(name string, schema any, depth int) {
		view := s.view(schema)
		words = append(words, inWords(name), view.text("title"), view.text("description"))
		words = append(words, choices(view)...)
		if depth == 0 {
			return
		}
		if view.has("items") {
			add("", view.get("items"), depth-1)
		}
		for name, inner := range view.child("properties").all() {
			add(name, inner, depth-1)
		}
	}
	const levelsBelowFields = 2
	for _, p := range s.properties {
		add(p.Name, p.schema, levelsBelowFields)
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), "\n")
}
