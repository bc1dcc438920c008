package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/suggest"
)

// maxDepth bounds the nesting of schemas and of the values that they check.
const maxDepth = 128

// Each hint compares a name with every other, so a schema gets only a few.
const maxHints = 10

// CompileError is a fault in a schema.
type CompileError struct {
	// Path leads from the schema's root to the key at fault; list positions are in decimal.
	Path    []string
	Message string
}

// Compile checks a JSON Schema (2020-12). The schema is nil if there are faults.
func Compile(source []byte) (*Schema, []CompileError) {
	if !json.Valid(source) {
		return nil, []CompileError{{Message: "the schema is not valid JSON"}}
	}
	return CompileValue(parse(source))
}

// CompileValue is Compile for a free-form value whose objects are each an [Object]. The schema keeps the value.
func CompileValue(root any) (*Schema, []CompileError) { return new(compiler).compile(root) }

func (c *compiler) compile(root any) (*Schema, []CompileError) {
	if !inBounds(root, maxDepth) {
		return nil, []CompileError{{Message: fmt.Sprintf(
			"the schema nests deeper than %d levels, or holds a number of more than %d digits", maxDepth, jsonvalue.MaxDigits)}}
	}
	c.schemas = map[string]any{}
	c.schema(root, nil)
	targets := c.resolve()
	if len(c.faults) > 0 {
		return nil, c.faults
	}
	s := newSchema(root, targets)
	c.checkRequired(s)
	if len(c.faults) > 0 {
		return nil, c.faults
	}
	return s, nil
}

type compiler struct {
	faults []CompileError
	// schemas holds every schema in the document, by its pointer and by its anchor.
	schemas map[string]any
	refs    []refUse
	// defaults are the paths of the schemas that have one.
	defaults [][]string
}

func (c *compiler) fault(path []string, format string, args ...any) {
	c.faults = append(c.faults, CompileError{Path: slices.Clone(path), Message: fmt.Sprintf(format, args...)})
}

func under(path []string, key string) []string { return append(slices.Clip(path), key) }

func (c *compiler) schema(value any, path []string) {
	c.schemas[pointer(path)] = value
	if _, isFlag := value.(bool); isFlag {
		return
	}
	n := asNode(value)
	if n == nil {
		c.fault(path, "a schema must be a map of keywords, such as {type: string}")
		return
	}
	if n.get("default") != nil {
		c.defaults = append(c.defaults, path)
	}
	// YAML reads the null in [string, null] as a value, and nobody means that.
	if at := slices.Index(n.list("type"), nil); at >= 0 {
		n.list("type")[at] = "null"
	}
	for key, value := range n.all() {
		if !strings.HasPrefix(key, "x-") {
			c.keyword(n, key, value, under(path, key))
		}
	}
}

func (c *compiler) keyword(parent *node, key string, value any, path []string) {
	k, known := keywords[key]
	list, isList := value.([]any)
	switch {
	case replacements[key] != "":
		c.fault(path, "the schema keyword %q is not supported: use %s", key, replacements[key])
	case !known && len(path) == 1 && asNode(value).has("type"):
		c.fault(path, "unknown schema keyword %q; a field is declared under properties", key)
	case !known:
		c.fault(path, "unknown schema keyword %q%s", key, suggest.Hint(key, keywordNames))
	case k.role == roleSchema:
		c.schema(value, path)
	case k.role == roleSchemaList && len(list) > 0:
		for i, element := range list {
			c.schema(element, under(path, strconv.Itoa(i)))
		}
	case (k.role == roleSchemaMap || k.role == roleLibrary) && asNode(value) != nil:
		for name, element := range asNode(value).all() {
			if key == "patternProperties" {
				c.pattern(name, under(path, name))
			}
			c.schema(element, under(path, name))
		}
	case k.wants == "":
	case key == "enum" && isList && len(list) == 0, !wellFormed(key, value):
		hint := ""
		if name, isText := value.(string); isText && key == "type" {
			hint = suggest.Hint(name, typeNames)
		}
		c.fault(path, "%s must be %s%s", key, k.wants, hint)
	default:
		c.meaning(parent, key, path)
	}
}

// meaning checks what the metaschema cannot.
func (c *compiler) meaning(parent *node, key string, path []string) {
	switch text := parent.text(key); key {
	case "pattern":
		c.pattern(text, path)
	case "$ref":
		c.refs = append(c.refs, refUse{text, path})
	case "$anchor":
		c.schemas["#"+text] = parent
	case "format":
		if _, known := formats[text]; !known && !slices.Contains(unassertedFormats, text) {
			// Formats are an open set, so only a near miss is taken for a mistake.
			if hint := suggest.Hint(text, slices.Sorted(maps.Keys(formats))); hint != "" {
				c.fault(path, "unknown format %q%s", text, hint)
			}
		}
	case "minLength", "maxLength", "minItems", "maxItems", "minContains", "maxContains", "minProperties", "maxProperties":
		if _, err := strconv.ParseFloat(parent.number(key), 64); err != nil {
			c.fault(path, "%s is too large", key)
		}
	}
}

func (c *compiler) pattern(source string, path []string) {
	if _, err := syntax.Parse(source, syntax.Perl); err != nil {
		c.fault(path, "the pattern is not valid in RE2 syntax: %s", strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
}

// checkRequired finds a required name that is a slip for a declared one.
func (c *compiler) checkRequired(s *Schema) {
	root := asNode(s.root)
	required := root.texts("required")
	var optional []string
	for _, p := range s.properties {
		if !p.Required {
			optional = append(optional, p.Name)
		}
	}
	hints := 0
	for i, name := range required {
		if p := s.property(name); p != nil && p.undeclared && hints < maxHints {
			hints++
			if hint := suggest.Hint(name, optional); hint != "" {
				c.fault([]string{"required", strconv.Itoa(i)}, "%q is required but is not a property%s", name, hint)
			}
		}
	}
}

// inBounds keeps hostile numbers and nesting away from the validators.
func inBounds(value any, depth int) bool {
	if depth < 0 {
		return false
	}
	switch value := value.(type) {
	case json.Number:
		return jsonvalue.InBounds(value)
	case []any:
		return !slices.ContainsFunc(value, func(element any) bool { return !inBounds(element, depth-1) })
	case map[string]any:
		for _, element := range value {
			if !inBounds(element, depth-1) {
				return false
			}
		}
	case *node:
		return !slices.ContainsFunc(value.entries, func(e entry) bool { return !inBounds(e.value, depth-1) })
	}
	return true
}
