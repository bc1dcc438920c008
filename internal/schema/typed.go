package schema

// SKELETON

import "time"

// ReadTyped reads and checks what a person typed for a field. Dates without a
// zone, and words such as "tomorrow", are taken in now's location.
func (s *Schema) ReadTyped(name, text string, now time.Time) (any, *Problem) { panic("skeleton") }

// AsTyped writes a value as a person would type it: ReadTyped gives it back.
func (s *Schema) AsTyped(name string, value any) string { panic("skeleton") }
