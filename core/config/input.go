package config

import (
	"slices"
	"strconv"
	"sync"

	"github.com/countersign-bot/countersign/internal/schema"
)

var noArguments = sync.OnceValue(func() *schema.Schema {
	s, _ := schema.Compile([]byte(`{"type":"object","properties":{}}`)) // The constant is valid.
	return s
})

type compiledSchema struct {
	schema *schema.Schema
	faults []schema.CompileError
}

// compileSchema reports nothing, so it is safe for concurrent use. A broken node gives neither a schema nor faults.
func compileSchema(n *node, compile func(any) (*schema.Schema, []schema.CompileError)) (compiled compiledSchema) {
	if n.is(kindMapping) {
		if value, sound := n.schemaValue(); sound {
			compiled.schema, compiled.faults = compile(value)
		}
	}
	return compiled
}

// compileInputsAhead does a slow part of a large catalog in parallel.
func (c *compiler) compileInputsAhead(tools []pair) {
	compiled := make([]compiledSchema, len(tools))
	inParallel(len(tools), func(i int) { compiled[i] = compileSchema(tools[i].value.find("input").value, c.inputs.Compile) })
	for i, tool := range tools {
		c.schemas[tool.value.find("input").value] = compiled[i]
	}
}

// schema returns nil if the schema is absent or has a mistake.
func (c *compiler) schema(n *node, what string) *schema.Schema {
	if !n.is(kindMapping) {
		c.pairs(n, what)
		return nil
	}
	compiled, done := c.schemas[n]
	if !done {
		compiled = compileSchema(n, schema.CompileValue)
		c.schemas[n] = compiled
	}
	for _, fault := range compiled.faults {
		c.fail(locate(n, fault.Path), "%s", fault.Message)
	}
	return compiled.schema
}

// locate finds the key or list entry at the end of a path, or the last one on the way.
func locate(n *node, path []string) position {
	at := n.position
	for _, step := range path {
		if p := n.find(step); p.key != nil {
			at, n = p.key.position, p.value
		} else if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(n.items) {
			at, n = n.items[i].position, n.items[i]
		} else {
			break
		}
	}
	return at
}

// input compiles a tool's input schema and notes the names of its arguments.
func (c *compiler) input(d *draft) {
	n := d.fields.get("input")
	switch kind := n.find("type").value; {
	case n == nil && (d.fields.doubtful || !d.fields.present()):
	case n == nil:
		d.Input = noArguments()
	case kind != nil && kind.text != "object":
		c.fail(kind.position, "the type of input must be object, with each argument under properties")
	default:
		d.Input = c.schema(n, "input")
	}
	if d.Input != nil {
		d.scope.anyArg, d.scope.args = d.Input.Open(), d.Input.Names()
		return
	}
	// The written names still show which references are wrong.
	properties := n.find("properties").value
	d.scope.anyArg = !properties.is(kindMapping)
	if !d.scope.anyArg {
		for _, p := range properties.pairs {
			d.scope.args = append(d.scope.args, p.key.text)
		}
	}
}

// checkArgument reports whether a tool's input has the name, as far as can be told.
func (c *compiler) checkArgument(d *draft, name *node) bool {
	if d.scope.anyArg || slices.Contains(d.scope.args, name.text) {
		return true
	}
	c.fail(name.position, "the input of %s has no property %q%s", d.Name, name.text, c.didYouMean(name.text, slices.Values(d.scope.args)))
	return false
}

// narrowInput derives what a caller supplies, and what a model sees.
func (c *compiler) narrowInput(d *draft) {
	for _, name := range d.fields.list("sensitive") {
		c.checkArgument(d, name)
		d.Sensitive = append(d.Sensitive, name.text)
	}
	if d.Input == nil {
		return
	}
	var filled []string
	for _, need := range d.Needs {
		for _, fill := range need.Fills {
			filled = append(filled, fill.Name)
		}
	}
	d.Asked = without(d.Input, filled)
	d.Offered = without(d.Asked, d.Sensitive)
}

func without(s *schema.Schema, names []string) *schema.Schema {
	if len(names) == 0 {
		return s
	}
	return s.Without(names...)
}
