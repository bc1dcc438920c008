package schema

import (
	"strings"
	"sync"
)

// Inputs compiles the schemas of arguments, whose defaults are sent and so must be valid.
// It remembers its verdicts, because a large catalog repeats a few. It is safe for concurrent use.
type Inputs struct{ verdicts sync.Map }

// forAuthors rewords what a person may type in a chat but not write in a schema.
var forAuthors = strings.NewReplacer("yes or no", "true or false")

// Compile is [CompileValue], and also checks each default against the schema that holds it.
func (in *Inputs) Compile(root any) (*Schema, []CompileError) {
	var c compiler
	s, faults := c.compile(root)
	if s == nil {
		return nil, faults
	}
	for _, path := range c.defaults {
		holder := asNode(c.schemas[pointer(path)])
		if value := plain(holder.get("default")); !in.accepts(s, holder, value) {
			c.fault(under(path, "default"), "%s", forAuthors.Replace(strings.TrimSuffix(s.explain("the default", holder, value), ".")))
		}
	}
	if len(c.faults) > 0 {
		return nil, c.faults
	}
	return s, nil
}

func (in *Inputs) accepts(s *Schema, holder *node, value any) bool {
	question := string(appendJSON(encode(s.standalone(holder, keepRules)), value))
	verdict, known := in.verdicts.Load(question)
	if !known {
		verdict = s.accepts(holder, value)
		s.validators.Delete(holder) // Most tools are never called, so it is not worth its memory yet.
		in.verdicts.Store(question, verdict)
	}
	return verdict == true
}
