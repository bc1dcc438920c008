package schema

// CompileError is a fault in a schema.
type CompileError struct {
	// Path leads from the schema's root to the key at fault; list positions are in decimal.
	Path    []string
	Message string
}

// Compile checks a JSON Schema (2020-12). The schema is nil if there are faults.
func Compile(source []byte) (*Schema, []CompileError) { panic("skeleton") }

// Without returns the schema less the named properties, which it no longer requires.
func (s *Schema) Without(names ...string) *Schema { panic("skeleton") }

// SearchText returns the names, titles, descriptions and choices of the properties, for retrieval.
func (s *Schema) SearchText() string { panic("skeleton") }

// Open reports whether the schema expressly allows properties that it does not declare.
func (s *Schema) Open() bool { panic("skeleton") }
