// Package schema wraps JSON Schema validation, and says what is wrong in words.
package schema

// SKELETON: the signatures are agreed; the bodies and the compile side are to be written.

import "encoding/json"

// Schema is a compiled JSON Schema. It is safe for concurrent use.
type Schema struct{}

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
	Wants string
	// Choices are an enum's values as text, or those of a list's items.
	Choices []string
	// FreeText reports that nearly any message would be a valid value.
	FreeText  bool
	MaxLength int
	// Schema is the property's own schema, standing alone.
	Schema json.RawMessage
}

// Problem is what is wrong with one field, or with the whole when Field is empty.
type Problem struct {
	Field string
	// Message is one sentence that names the field and what it wants. It never holds the value.
	Message string
}

// JSON returns the schema as written, with properties in their written order.
func (s *Schema) JSON() json.RawMessage { panic("skeleton") }

// ForModel returns the schema in the form that every provider takes.
func (s *Schema) ForModel() json.RawMessage { panic("skeleton") }

// Fields lists the properties in their written order.
func (s *Schema) Fields() []Field { panic("skeleton") }

// Field finds a property by its name.
func (s *Schema) Field(name string) (Field, bool) { panic("skeleton") }

// WithDefaults returns a copy of args with the schema's defaults for what is absent.
func (s *Schema) WithDefaults(args map[string]any) map[string]any { panic("skeleton") }

// Missing lists the fields that args still needs, conditional ones included, in written order.
func (s *Schema) Missing(args map[string]any) []Field { panic("skeleton") }

// CheckSupplied checks each given argument alone, ignoring what is missing. An
// undeclared name is a problem unless the schema expressly allows other properties.
func (s *Schema) CheckSupplied(args map[string]any) []Problem { panic("skeleton") }

// Check validates a whole value.
func (s *Schema) Check(value any) []Problem { panic("skeleton") }
