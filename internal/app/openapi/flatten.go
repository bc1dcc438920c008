package openapi

import (
	"encoding/json"
	"slices"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

// flat merges a schema with its $ref and its allOf. A choice between one schema and null becomes that schema, nullable.
func (r *reader) flat(schema *node) *node {
	merged, seen := object(), map[*node]bool{}
	var add func(part *node)
	add = func(part *node) {
		if !part.is(kindMap) || seen[part] {
			return
		}
		seen[part] = true
		inner := slices.Clone(part.list("allOf"))
		for key, value := range part.all() {
			switch key {
			case "allOf":
			case "$ref":
				if isReference(part) {
					inner = append(inner, r.target(part))
				}
			case "oneOf", "anyOf":
				options := slices.DeleteFunc(slices.Clone(value.items), isNullSchema)
				if len(options) < len(value.items) {
					merged.set("nullable", flag(true))
				}
				if len(options) == 1 {
					inner = append(inner, options[0])
				} else if len(options) > 1 {
					// Once anything is loosened, a value may fit two options, which oneOf would refuse.
					mergeKeyword(merged, "anyOf", list(options...))
				}
			default:
				mergeKeyword(merged, key, value)
			}
		}
		for _, next := range inner {
			add(next)
		}
	}
	add(schema)
	return merged
}

func isNullSchema(schema *node) bool {
	return schema.text("type") == "null" || schema.get("type").is(kindNull)
}

func mergeKeyword(merged *node, key string, value *node) {
	earlier := merged.get(key)
	if earlier == nil {
		merged.set(key, value)
		return
	}
	switch key {
	case "properties":
		both := object()
		for name, schema := range earlier.all() {
			both.set(name, schema)
		}
		for name, schema := range value.all() {
			if both.has(name) {
				schema = object().set("allOf", list(both.get(name), schema))
			}
			both.set(name, schema)
		}
		merged.set(key, both)
	case "items":
		merged.set(key, object().set("allOf", list(earlier, value)))
	case "required", "anyOf": // Two choices become one, which takes more than they do together.
		merged.set(key, list(slices.Concat(earlier.items, value.items)...))
	case "enum":
		merged.nest(key, list(slices.DeleteFunc(slices.Clone(earlier.items), func(a *node) bool {
			return !slices.ContainsFunc(value.items, func(b *node) bool { return a.scalar == b.scalar })
		})...))
	case "minimum", "minLength", "minItems":
		if less(earlier, value) {
			merged.set(key, value)
		}
	case "maximum", "maxLength", "maxItems":
		if less(value, earlier) {
			merged.set(key, value)
		}
	}
}

func less(a, b *node) bool {
	if !a.is(kindNumber) || !b.is(kindNumber) {
		return false
	}
	x, okX := jsonvalue.Rat(json.Number(a.scalar))
	y, okY := jsonvalue.Rat(json.Number(b.scalar))
	return okX && okY && x.Cmp(y) < 0
}

// typeOf returns the one type that a flat schema takes apart from null, or "".
func typeOf(flat *node) string {
	types := slices.DeleteFunc(flat.texts("type"), func(name string) bool { return name == "null" })
	switch {
	case len(types) == 1:
		return types[0]
	case len(types) > 1:
		return ""
	case flat.has("properties") || flat.has("additionalProperties"):
		return "object"
	case flat.has("items"):
		return "array"
	}
	return ""
}

func isFile(flat *node) bool {
	return flat.text("type") == "file" || flat.text("format") == "binary" || flat.text("contentEncoding") == "binary"
}

// property is one that a request may hold.
type property struct {
	name     string
	schema   *node
	required bool
}

// writable lists a flat schema's properties without the read-only ones, and with those that are only required.
func (r *reader) writable(flat *node) []property {
	var found []property
	required := flat.texts("required")
	for name, schema := range flat.get("properties").all() {
		if schema.scalar != "false" && !r.flat(schema).on("readOnly") {
			found = append(found, property{name, schema, slices.Contains(required, name) || schema.on("required")})
		}
	}
	for i, name := range required {
		if !flat.get("properties").has(name) && slices.Index(required, name) == i {
			found = append(found, property{name, object(), true})
		}
	}
	return found
}

// fieldsOf lists the properties of a schema that is a plain object or a choice between
// such objects. A property is required only if it is so in every choice.
func (r *reader) fieldsOf(flat *node) (fields []property, ok bool) {
	options := flat.list("anyOf")
	if kind := typeOf(flat); kind != "object" && (kind != "" || len(options) == 0) {
		return nil, false
	}
	fields = r.writable(flat)
	shared, requiredBy, schemas := len(fields), map[string]int{}, map[string][]*node{}
	for _, option := range options {
		option = r.flat(option)
		if kind := typeOf(option); option.has("anyOf") || kind != "object" && (kind != "" || !option.has("required")) {
			return nil, false
		}
		for _, p := range r.writable(option) {
			if !slices.ContainsFunc(fields, func(q property) bool { return q.name == p.name }) {
				fields = append(fields, p)
			}
			if schemas[p.name] = append(schemas[p.name], p.schema); p.required {
				requiredBy[p.name]++
			}
		}
	}
	for i, p := range fields[shared:] {
		fields[shared+i] = property{p.name, object().set("anyOf", list(schemas[p.name]...)), requiredBy[p.name] == len(options)}
	}
	return fields, len(fields) > 0 || !flat.get("properties").empty()
}
