package openapi

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/schema"
)

// What one argument's schema may hold.
const (
	maxDepth   = 5
	maxSchemas = 150
	maxLiteral = 1000
)

var (
	// ruleKeywords mean the same in every version, and are copied in this order.
	ruleKeywords = strings.Fields(`format const pattern minimum exclusiveMinimum maximum exclusiveMaximum multipleOf
		minLength maxLength minItems maxItems uniqueItems minProperties maxProperties dependentRequired`)
	// uncheckedKeywords would refuse good values once the schemas within them are loosened.
	uncheckedKeywords = strings.Fields(`not if contains propertyNames patternProperties dependencies dependentSchemas
		prefixItems unevaluatedItems $dynamicRef`)

	unicodeEscape = regexp.MustCompile(`\\\\|\\u([0-9A-Fa-f]{4})`)
)

// conversion turns one argument's schema into JSON Schema 2020-12 without references.
// What it cannot keep it loosens, so that it never refuses a value that the API takes.
type conversion struct {
	reader
	argument string
	budget   int
	within   []*node
}

// convert keeps as many levels as fit.
func (r *reader) convert(argument string, source *node) *node {
	for depth := maxDepth; ; depth-- {
		c := conversion{reader: reader{doc: r.doc}, argument: argument, budget: maxSchemas}
		converted := c.schema(source, depth)
		if c.budget < 0 && depth > 0 {
			continue
		}
		r.err = cmp.Or(r.err, c.err)
		for _, note := range c.notes {
			r.note("%s", note)
		}
		return converted
	}
}

func (c *conversion) schema(source *node, depth int) *node {
	out := object()
	if c.budget--; c.budget < 0 {
		return out
	}
	flat := c.withSubtypes(source)
	c.types(flat, out)
	out.put("description", prose(cmp.Or(flat.text("description"), flat.text("title")), maxArgumentText))
	c.rules(flat, out)
	if c.choices(flat, out) {
		return out
	}
	// Properties and options are the same nodes however their schema was reached.
	identity := cmp.Or(flat.get("properties"), flat.get("items"), flat.get("additionalProperties"))
	if options := flat.list("anyOf"); identity == nil && len(options) > 0 {
		identity = options[0]
	}
	switch {
	case !identity.is(kindMap):
	case slices.Contains(c.within, identity):
		c.note("%s is recursive, and is not checked where it repeats", c.argument)
	case depth == 0:
		c.note("%s is large or deep, and its innermost values are not checked", c.argument)
	default:
		c.within = append(c.within, identity)
		c.children(flat, out, depth-1)
		c.within = c.within[:len(c.within)-1]
	}
	return out
}

func nullable(flat *node) bool {
	return flat.on("nullable") || flat.on("x-nullable") || slices.Contains(flat.texts("type"), "null")
}

func (c *conversion) types(flat, out *node) {
	types := flat.texts("type")
	if inferred := typeOf(flat); len(types) == 0 && inferred != "" {
		types = []string{inferred}
	}
	if len(types) > 0 && nullable(flat) && !slices.Contains(types, "null") {
		types = append(types, "null")
	}
	if len(types) == 1 {
		c.keep(out, "type", text(types[0]))
	} else if len(types) > 1 {
		c.keep(out, "type", textList(types))
	}
}

func (c *conversion) rules(flat, out *node) {
	for _, key := range ruleKeywords {
		value := flat.get(key)
		switch {
		case value == nil:
			continue
		case key == "minimum" && flat.on("exclusiveMinimum"):
			key = "exclusiveMinimum"
		case key == "maximum" && flat.on("exclusiveMaximum"):
			key = "exclusiveMaximum"
		case strings.HasPrefix(key, "exclusive") && value.is(kindFlag):
			continue
		case key == "const" && nullable(flat):
			key, value = "enum", list(value, &node{})
		case key == "pattern":
			value = text(unicodeEscape.ReplaceAllStringFunc(value.scalar, func(escape string) string {
				if digits, found := strings.CutPrefix(escape, `\u`); found {
					return `\x{` + digits + `}`
				}
				return escape
			}))
		}
		c.keep(out, key, value)
	}
	for _, key := range uncheckedKeywords {
		if flat.has(key) {
			c.note("dropped the %q rule of %s: it is left to the API to check", key, c.argument)
		}
	}
}

// keep sets a keyword if the configuration's compiler takes it.
func (c *conversion) keep(out *node, key string, value *node) {
	if value.size > maxLiteral || len(value.items) > maxLiteral {
		c.note("dropped the %s of %s: it has more than %d values", key, c.argument, maxLiteral)
		return
	}
	alone := object().set(key, value).json()
	valid, known := c.doc.verdicts[alone]
	if !known {
		_, faults := schema.Compile([]byte(alone))
		valid = len(faults) == 0
		c.doc.verdicts[alone] = valid
	}
	switch {
	case valid:
		out.set(key, value)
	case key == "pattern":
		c.note("dropped the pattern of %s: Go cannot compile %s", c.argument, value.scalar)
	default:
		c.note("dropped the %s of %s: %s is not valid there", key, c.argument, value.json())
	}
}

// choices writes an enum, and reports whether that says all that the schema's options say.
func (c *conversion) choices(flat, out *node) bool {
	values, kind := flat.list("enum"), typeOf(flat)
	constants, legend := c.constants(flat.list("anyOf"), values)
	if len(values) == 0 {
		values = constants
	}
	if len(values) == 0 || listsItsItems(flat) {
		return false
	}
	enum := list()
	for _, value := range values {
		if !value.is(kindNull) {
			enum.items, enum.size = append(enum.items, coerced(value, kind)), enum.size+value.size
		}
	}
	if nullable(flat) || len(enum.items) < len(values) {
		enum.items = append(enum.items, &node{})
	}
	c.keep(out, "enum", enum)
	if len(legend) > 0 {
		out.put("description", strings.TrimSpace(out.text("description")+" "+prose(strings.Join(legend, ", "), maxToolText)))
	}
	return len(constants) > 0
}

// listsItsItems finds the common slip of an array that has its items' enum.
func listsItsItems(flat *node) bool {
	values := flat.list("enum")
	return typeOf(flat) == "array" && len(values) > 0 && !values[0].is(kindList)
}

// constants reads options that are one value each, with what the numbers among them stand for.
func (c *conversion) constants(options, allowed []*node) (values []*node, legend []string) {
	for _, option := range options {
		value, title := option.get("const"), option.text("title")
		if value == nil {
			return nil, nil
		}
		values = append(values, value)
		offered := len(allowed) == 0 || slices.ContainsFunc(allowed, func(a *node) bool { return a.scalar == value.scalar })
		if offered && value.is(kindNumber) && title != "" {
			legend = append(legend, value.scalar+" = "+title)
		}
	}
	return values, legend
}

// coerced gives a literal its schema's type, which documents often quote wrongly.
func coerced(value *node, kind string) *node {
	switch {
	case kind == "string" && (value.is(kindNumber) || value.is(kindFlag)):
		return text(value.scalar)
	case (kind == "integer" || kind == "number") && value.is(kindText) && jsonNumber.MatchString(value.scalar):
		return number(value.scalar)
	case kind == "boolean" && (value.scalar == "true" || value.scalar == "false"):
		return flag(value.scalar == "true")
	}
	return value
}

func (c *conversion) children(flat, out *node, depth int) {
	if items := flat.get("items"); items.is(kindMap) && !flat.has("prefixItems") {
		if listsItsItems(flat) {
			items = object().set("enum", flat.get("enum")).set("allOf", list(items))
		}
		out.nest("items", c.schema(items, depth))
	}
	properties, required := object(), list()
	for _, p := range c.writable(flat) {
		properties.set(p.name, c.schema(p.schema, depth))
		if p.required {
			required.items = append(required.items, text(p.name))
		}
	}
	out.nest("properties", properties).nest("required", required)
	switch others := flat.get("additionalProperties"); {
	case flat.has("patternProperties"):
	case others.is(kindMap):
		out.nest("additionalProperties", c.schema(others, depth))
	case others.is(kindFlag) && !flat.has("anyOf"):
		out.set("additionalProperties", others)
	}
	c.options(flat, out, depth)
}

func (c *conversion) options(flat, out *node, depth int) {
	options, seen := list(), map[string]bool{}
	for _, option := range flat.list("anyOf") {
		converted := c.schema(option, depth)
		if written := converted.json(); !seen[written] {
			seen[written], options.items = true, append(options.items, converted)
		}
	}
	if len(options.items) > 0 && nullable(flat) {
		options.items = append(options.items, object().put("type", "null"))
	}
	if len(options.items) != 1 || !out.empty() {
		out.nest("anyOf", options)
		return
	}
	for key, value := range options.items[0].all() {
		out.set(key, value)
	}
}
