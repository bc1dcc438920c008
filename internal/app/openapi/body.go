package openapi

import (
	"cmp"
	"mime"
	"net/http"
	"slices"
	"strings"
)

const (
	jsonType      = "application/json"
	formType      = "application/x-www-form-urlencoded"
	multipartType = "multipart/form-data"
	plainType     = "text/plain"

	uploadReason = "it is a file upload"
)

func baseMediaType(mediaType string) string {
	name, _, _ := strings.Cut(strings.ToLower(mediaType), ";")
	return strings.TrimSpace(name)
}

func isJSON(mediaType string) bool {
	name := baseMediaType(mediaType)
	return strings.HasSuffix(name, "/json") || strings.HasSuffix(name, "+json")
}

func isWildcard(mediaType string) bool { return strings.Contains(mediaType, "*") }

func named(name string) func(string) bool {
	return func(mediaType string) bool { return baseMediaType(mediaType) == name }
}

// preferred returns the first of a content's media types that passes the earliest test.
func preferred(content *node, tests ...func(string) bool) string {
	for _, test := range tests {
		for mediaType := range content.all() {
			if test(mediaType) {
				return mediaType
			}
		}
	}
	return ""
}

// swaggerContent spreads a Swagger schema over the media types under consumes or produces.
func (t *tool) swaggerContent(key string, schema *node) *node {
	types, content := t.texts(key), object()
	if len(types) == 0 {
		types = t.doc.texts(key)
	}
	if len(types) == 0 {
		types = []string{jsonType}
	}
	for _, mediaType := range types {
		content.set(mediaType, object().set("schema", schema))
	}
	return content
}

// requestBody gives a Swagger body or form the shape of OpenAPI 3.
func (t *tool) requestBody(parameters []*node) *node {
	properties, required, encoding := object(), list(), object()
	for _, p := range parameters {
		switch name := p.text("name"); p.text("in") {
		case "body":
			return object().set("required", p.get("required")).set("description", p.get("description")).
				set("content", t.swaggerContent("consumes", p.get("schema")))
		case "formData":
			properties.set(name, asProperty(p).schema)
			if encoding.set(name, p); p.on("required") {
				required.items = append(required.items, text(name))
			}
		}
	}
	if properties.empty() {
		return t.follow(t.get("requestBody"))
	}
	media := object().set("schema", object().set("properties", properties).set("required", required)).set("encoding", encoding)
	mediaType := cmp.Or(preferred(t.swaggerContent("consumes", nil), named(formType), named(multipartType)), formType)
	return object().set("required", flag(!required.empty())).set("content", object().set(mediaType, media))
}

func (t *tool) mapBody(parameters []*node) {
	body := t.requestBody(parameters)
	content := body.get("content")
	if content.firstKey() == "" {
		return
	}
	if t.method == http.MethodGet || t.method == http.MethodHead {
		t.cannotSend(body.on("required"), "a body", "a "+t.method+" cannot have one")
		return
	}
	mediaType := preferred(content, named(jsonType), t.fitting(content), isJSON, named(formType), named(plainType), named("*/*"), named("application/*"))
	media := content.get(cmp.Or(mediaType, content.firstKey()))
	whole := property{"body", object().put("description", body.text("description")).set("allOf", list(media.get("schema"))), body.on("required")}
	flat := t.withSubtypes(whole.schema)
	if isJSON(mediaType) && baseMediaType(mediaType) != jsonType && !isWildcard(mediaType) || baseMediaType(mediaType) == plainType {
		t.contentType = literal(inUTF8(mediaType))
	}
	switch {
	case isFile(flat) && isJSON(mediaType):
		// Generators write this for a handler that reads its JSON from a stream.
		whole.schema = object().put("description", body.text("description"))
		t.mapJSON(whole, whole.schema)
	case isFile(flat), !isJSON(mediaType) && t.holdsFile(flat), baseMediaType(content.firstKey()) == "application/octet-stream" && mediaType == "":
		t.fail(uploadReason)
	case mediaType == "":
		t.fail("its body is %s, and only JSON, URL-encoded forms and plain text can be sent", strings.Join(content.keys, " or "))
	case baseMediaType(mediaType) == formType:
		t.mapForm(whole, flat, media.get("encoding"))
	case baseMediaType(mediaType) == plainType:
		if typeOf(flat) != "string" {
			whole.schema = object().put("type", "string").put("description", body.text("description"))
		}
		t.body = text(expression("args." + t.argument("body", whole)))
	default:
		t.mapJSON(whole, flat)
	}
}

// fitting tests for a JSON type that can hold its schema. A JSON Patch is a list, and a merge patch is not.
func (t *tool) fitting(content *node) func(string) bool {
	return func(mediaType string) bool {
		r := reader{doc: t.doc} // A type that is not taken cannot fail the tool.
		switch kind := typeOf(r.flat(content.get(mediaType).get("schema"))); baseMediaType(mediaType) {
		case "application/json-patch+json":
			return kind == "array"
		case "application/merge-patch+json", "application/strategic-merge-patch+json":
			return kind != "array"
		}
		return isJSON(mediaType)
	}
}

// inUTF8 corrects a media type's charset, since every body is sent in UTF-8.
func inUTF8(mediaType string) string {
	name, params, err := mime.ParseMediaType(mediaType)
	if err != nil {
		return baseMediaType(mediaType)
	}
	if params["charset"] != "" {
		params["charset"] = "utf-8"
	}
	return mime.FormatMediaType(name, params)
}

func (t *tool) holdsFile(flat *node) bool {
	return slices.ContainsFunc(t.writable(flat), func(p property) bool {
		inner := t.flat(p.schema)
		return isFile(inner) || isFile(t.flat(inner.get("items")))
	})
}

func (t *tool) mapJSON(whole property, flat *node) {
	fields, ok := t.fieldsOf(flat)
	if !ok {
		t.body = text(expression("args." + t.argument("body", whole)))
		return
	}
	t.noteFlattening(flat)
	t.body = object()
	for _, p := range fields {
		if strings.Contains(p.name, "${{") {
			t.cannotSend(p.required, "the body's property "+p.name, "a key cannot hold ${{")
		} else {
			t.body.put(p.name, expression("args."+t.argument("body", p)))
		}
	}
}

func (t *tool) mapForm(whole property, flat, encoding *node) {
	fields, ok := t.fieldsOf(flat)
	if !ok {
		// A form with "properties: {}" says that there is nothing to send.
		if !flat.has("properties") {
			t.cannotSend(whole.required, "a form", "the form's fields are not declared")
		}
		return
	}
	t.noteFlattening(flat)
	t.form = object()
	for _, p := range fields {
		t.mapPair(t.form, "body", p, encoding.get(p.name))
	}
}

// noteFlattening says what is lost when a body's properties become arguments.
func (t *tool) noteFlattening(flat *node) {
	if flat.has("anyOf") || flat.has(hasSubtypes) {
		t.note("its body has several shapes: the arguments are those of all, and the API checks which go together")
	}
	if others := flat.get("additionalProperties"); others.is(kindMap) || flat.on("additionalProperties") {
		t.note("dropped the body's additional properties: only the declared ones are arguments")
	}
	for _, key := range append([]string{"dependentRequired", "minProperties", "maxProperties"}, uncheckedKeywords...) {
		if flat.has(key) {
			t.note("dropped the %q rule of the body: it is left to the API to check", key)
		}
	}
}
