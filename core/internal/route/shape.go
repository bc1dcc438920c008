package route

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A shape is every part of a schema that speaks of one value, with references and
// alternatives opened. It says what a value may be meant as, and never that it is valid.
type shape struct {
	root  any
	parts []map[string]any
}

func shapeOf(root any, schemas ...any) shape {
	s := shape{root: root}
	followed := map[string]bool{}
	for len(schemas) > 0 {
		part, ok := schemas[0].(map[string]any)
		if schemas = schemas[1:]; !ok {
			continue
		}
		s.parts = append(s.parts, part)
		if ref, ok := part["$ref"].(string); ok && !followed[ref] {
			followed[ref], schemas = true, append(schemas, pointedAt(root, ref))
		}
		schemas = slices.Concat(schemas, listed(part["anyOf"]), listed(part["oneOf"]), listed(part["allOf"]))
	}
	return s
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

func pointedAt(schema any, ref string) any {
	steps := strings.Split(ref, "/")
	if steps[0] != "#" {
		return nil
	}
	for _, step := range steps[1:] {
		if at, err := strconv.Atoi(step); err == nil && 0 <= at && at < len(listed(schema)) {
			schema = listed(schema)[at]
		} else {
			schema = keyed(schema)[pointerEscapes.Replace(step)]
		}
	}
	return schema
}

func listed(value any) []any {
	list, _ := value.([]any)
	return list
}

func keyed(value any) map[string]any {
	object, _ := value.(map[string]any)
	return object
}

func (s shape) property(name string) shape {
	var schemas []any
	for _, part := range s.parts {
		found := len(schemas)
		if declared, ok := keyed(part["properties"])[name]; ok {
			schemas = append(schemas, declared)
		}
		for pattern, schema := range keyed(part["patternProperties"]) {
			if matched, _ := regexp.MatchString(pattern, name); matched { // The schema has compiled.
				schemas = append(schemas, schema)
			}
		}
		if len(schemas) == found {
			schemas = append(schemas, part["additionalProperties"])
		}
	}
	return shapeOf(s.root, schemas...)
}

// item also reports whether the item means something by its position.
func (s shape) item(at int) (item shape, fixed bool) {
	var schemas []any
	for _, part := range s.parts {
		if prefix := listed(part["prefixItems"]); at < len(prefix) {
			schemas, fixed = append(schemas, prefix[at]), true
		} else {
			schemas = append(schemas, part["items"])
		}
	}
	return shapeOf(s.root, schemas...), fixed
}

func choicesOf(part map[string]any) []any {
	if only, ok := part["const"]; ok {
		return []any{only}
	}
	return listed(part["enum"])
}

// offers reports whether a text is one of the choices, in any case.
func (s shape) offers(text string) bool {
	return slices.ContainsFunc(s.parts, func(part map[string]any) bool {
		return slices.ContainsFunc(choicesOf(part), func(choice any) bool {
			word, ok := choice.(string)
			return ok && strings.EqualFold(word, text)
		})
	})
}

// takes reports whether some part asks for a value's type. Where the part has choices, a text must be one.
func (s shape) takes(value any) bool {
	text, isText := value.(string)
	return isText && s.offers(text) || slices.ContainsFunc(s.parts, func(part map[string]any) bool {
		if choices := choicesOf(part); len(choices) > 0 {
			return !isText && slices.ContainsFunc(choices, func(choice any) bool { return typeOf(choice) == typeOf(value) })
		}
		return slices.ContainsFunc(slices.Concat(listed(part["type"]), []any{part["type"]}), func(name any) bool {
			name, _ = name.(string)
			return name == typeOf(value) || name == "integer" && typeOf(value) == "number"
		})
	})
}

func typeOf(value any) string {
	switch value.(type) {
	case string:
		return "string"
	case json.Number:
		return "number"
	case bool:
		return "boolean"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return "null"
}
