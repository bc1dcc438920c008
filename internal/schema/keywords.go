package schema

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"

	checker "github.com/santhosh-tekuri/jsonschema/v6"
)

// role is what a keyword's value is.
type role uint8

const (
	roleRule       role = iota // Constrains values.
	roleNote                   // Constrains nothing.
	roleSchema                 // One schema.
	roleSchemaList             // A list of schemas.
	roleSchemaMap              // Names with a schema each.
	roleLibrary                // Like roleSchemaMap, but applied only through $ref.
)

type keyword struct {
	role role
	// wants ends "KEYWORD must be", and is empty where any value will do.
	wants string
}

const (
	wantsText    = "text"
	wantsFlag    = "true or false"
	wantsNumber  = "a number"
	wantsCount   = "a whole number of at least 0"
	wantsSchemas = "a list of one or more schemas"
	wantsMap     = "a map of names to schemas"
)

var typeNames = []string{"string", "number", "integer", "boolean", "object", "array", "null"}

var keywords = map[string]keyword{
	"type":     {roleRule, `string, number, integer, boolean, object, array or "null", or a list of them`},
	"enum":     {roleRule, "a list of one or more values"},
	"const":    {roleRule, ""},
	"required": {roleRule, "a list of different property names, written beside properties"},
	"pattern":  {roleRule, wantsText}, "format": {roleRule, wantsText}, "$ref": {roleRule, wantsText},
	"minimum": {roleRule, wantsNumber}, "exclusiveMinimum": {roleRule, wantsNumber},
	"maximum": {roleRule, wantsNumber}, "exclusiveMaximum": {roleRule, wantsNumber},
	"multipleOf": {roleRule, "a number above 0"},
	"minLength":  {roleRule, wantsCount}, "maxLength": {roleRule, wantsCount},
	"minItems": {roleRule, wantsCount}, "maxItems": {roleRule, wantsCount},
	"minContains": {roleRule, wantsCount}, "maxContains": {roleRule, wantsCount},
	"minProperties": {roleRule, wantsCount}, "maxProperties": {roleRule, wantsCount},
	"uniqueItems":       {roleRule, wantsFlag},
	"dependentRequired": {roleRule, "a map of property names to lists of property names"},

	"items": {roleSchema, ""}, "contains": {roleSchema, ""}, "additionalProperties": {roleSchema, ""},
	"propertyNames": {roleSchema, ""}, "unevaluatedItems": {roleSchema, ""}, "unevaluatedProperties": {roleSchema, ""},
	"not": {roleSchema, ""}, "if": {roleSchema, ""}, "then": {roleSchema, ""}, "else": {roleSchema, ""},
	"allOf": {roleSchemaList, wantsSchemas}, "anyOf": {roleSchemaList, wantsSchemas},
	"oneOf": {roleSchemaList, wantsSchemas}, "prefixItems": {roleSchemaList, wantsSchemas},
	"properties": {roleSchemaMap, wantsMap}, "patternProperties": {roleSchemaMap, wantsMap},
	"dependentSchemas": {roleSchemaMap, wantsMap},
	"$defs":            {roleLibrary, wantsMap}, "definitions": {roleLibrary, wantsMap},

	"title": {roleNote, wantsText}, "description": {roleNote, wantsText}, "$comment": {roleNote, wantsText},
	"default": {roleNote, ""}, "examples": {roleNote, "a list"},
	"deprecated": {roleNote, wantsFlag}, "readOnly": {roleNote, wantsFlag}, "writeOnly": {roleNote, wantsFlag},
	"$schema": {roleNote, wantsText}, "$id": {roleNote, wantsText}, "$anchor": {roleNote, "a name"},
	"contentEncoding": {roleNote, wantsText}, "contentMediaType": {roleNote, wantsText}, "contentSchema": {roleNote, ""},

	// OpenAPI's.
	"nullable": {roleNote, ""}, "example": {roleNote, ""}, "discriminator": {roleNote, ""},
	"xml": {roleNote, ""}, "externalDocs": {roleNote, ""},
}

var keywordNames = slices.Sorted(maps.Keys(keywords))

// replacements are for keywords of other drafts, which would otherwise be ignored in silence.
var replacements = map[string]string{
	"dependencies": "dependentRequired or dependentSchemas", "additionalItems": "prefixItems with items",
	"$dynamicRef": "$ref", "$recursiveRef": "$ref", "$dynamicAnchor": "$anchor", "$recursiveAnchor": "$anchor",
	"min": "minimum", "max": "maximum",
}

// metaschema is built into the library, so it needs no network.
var metaschema = sync.OnceValue(func() *checker.Schema {
	return checker.NewCompiler().MustCompile("https://json-schema.org/draft/2020-12/schema")
})

// verdicts holds the metaschema's answers for the few small values that a large catalog repeats.
var verdicts sync.Map

// wellFormed asks the metaschema about one keyword, whose rules never depend on another's.
func wellFormed(key string, value any) bool {
	ask := func() bool { return metaschema().Validate(map[string]any{key: plain(value)}) == nil }
	switch typed := value.(type) {
	case string:
		if keywords[key].wants == wantsText {
			return true
		}
		if !slices.Contains(typeNames, typed) {
			return ask()
		}
	case json.Number:
		const maxCached = 4
		if keywords[key].wants == wantsNumber {
			return true
		}
		if len(typed) > maxCached {
			return ask()
		}
	case []any:
		return key == "enum" || key == "required" && differentTexts(typed) || ask()
	case bool:
	default:
		return ask()
	}
	if verdict, known := verdicts.Load(entry{key, value}); known {
		return verdict == true
	}
	verdict := ask()
	verdicts.Store(entry{key, value}, verdict)
	return verdict
}

func differentTexts(list []any) bool {
	seen := make(map[string]bool, len(list))
	for _, element := range list {
		if text, isText := element.(string); isText {
			seen[text] = true
		}
	}
	return len(seen) == len(list)
}

// rewrite applies convert to the schemas in a keyword's value.
func rewrite(key string, value any, convert func(schema any) any) any {
	switch keywords[key].role {
	case roleSchema:
		return convert(value)
	case roleSchemaList:
		list, _ := value.([]any)
		return mapped(list, convert)
	case roleSchemaMap, roleLibrary:
		converted := &node{}
		for name, schema := range asNode(value).all() {
			converted.entries = append(converted.entries, entry{name, convert(schema)})
		}
		return converted
	default:
		return value
	}
}
