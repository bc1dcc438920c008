package schema

import (
	"maps"
	"strings"
	"sync"

	"github.com/countersign-bot/countersign/internal/messages"
)

// Inputs compiles the schemas of arguments, whose defaults are sent and so must be valid.
// It remembers its verdicts, because a large catalog repeats a few. It is safe for concurrent use.
type Inputs struct{ verdicts sync.Map }

// forAuthors rewords what a person may type in a chat but not write in a schema.
func forAuthors(message messages.Message) messages.Message {
	if message.Key == messages.WantsYesOrNo.Key {
		return messages.Text(wantsFlag)
	}
	message.Values = maps.Clone(message.Values)
	for name, value := range message.Values {
		message.Values[name] = forAuthors(value)
	}
	return message
}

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
			sentence := forAuthors(s.explain(titled("the default"), holder, value)).String()
			c.fault(under(path, "default"), "%s", strings.TrimSuffix(sentence, "."))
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
