package openapi

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// listing is the list in an operation's answer.
type listing struct {
	// code is the expression for it.
	code string
	item *node
}

var (
	messageFields = []string{"message", "error.message", "error_description", "errorMessage", "detail", "error", "title"}
	usualLists    = []string{"data", "items", "results", "records", "values", "value", "entries"}
	binaryType    = regexp.MustCompile(`^(image|audio|video)/|octet-stream|zip|pdf`)
)

// mapResponse has a reader of its own, because a tool works without knowing its answer.
func (t *tool) mapResponse() {
	r := &reader{doc: t.doc}
	answer := t.success(r)
	content := t.content(answer)
	mediaType := preferred(content, named(jsonType), isJSON, isWildcard)
	body := r.flat(content.get(mediaType).get("schema"))
	switch {
	case content.empty():
	case mediaType == "", isFile(body), !isJSON(mediaType) && typeOf(body) == "string":
		t.response.put("format", "text")
		if isFile(body) || binaryType.MatchString(content.firstKey()) {
			t.note("it answers with a file, which is shown as text")
		}
	default:
		if !isWildcard(mediaType) && strings.ToLower(mediaType) != jsonType && (len(content.keys) > 1 || baseMediaType(mediaType) != jsonType) {
			t.headers.put("Accept", literal(mediaType))
		}
		if t.method == http.MethodGet {
			t.listing = r.listIn(body)
			t.inferPagination(r, answer, body)
		}
		t.inferFailure(r, body)
	}
	message := t.errorMessage(r)
	if t.response.has("failed_when") {
		message = append(message, slices.DeleteFunc(r.messageIn(body), func(field string) bool { return slices.Contains(message, field) })...)
	}
	switch len(message) {
	case 0:
	case 1:
		t.response.put("error", expression(message[0]))
	default:
		t.response.put("error", expression("["+strings.Join(message, ", ")+"]"))
	}
	if t.get("responses").has("202") && t.method != http.MethodGet {
		t.note("it may answer 202, which counts as done unless you add follow")
	}
	if r.err != nil {
		t.note("its answer's description was not read: %v", r.err)
	}
}

// success returns the first successful response that has a body, or else any successful one.
func (t *tool) success(r *reader) *node {
	var bodiless *node
	responses := r.follow(t.get("responses"))
	for status, response := range responses.all() {
		if strings.HasPrefix(status, "2") {
			if response = r.follow(response); response.has("schema") || !response.get("content").empty() {
				return response
			}
			bodiless = cmp.Or(bodiless, response, object())
		}
	}
	if bodiless != nil {
		return bodiless
	}
	return r.follow(responses.get("default"))
}

func (t *tool) content(response *node) *node {
	if t.doc.swagger && (response.has("schema") || t.has("produces") && t.method == http.MethodGet) {
		return t.swaggerContent("produces", response.get("schema"))
	}
	return response.get("content")
}

// inferFailure finds the flag of an envelope. In a record that is read, such a flag is data.
func (t *tool) inferFailure(r *reader, body *node) {
	for _, name := range []string{"ok", "success"} {
		switch {
		case typeOf(r.fieldAt(body, name)) != "boolean":
			continue
		case body.get("properties").has("id") && t.method == http.MethodGet:
			t.note("if a false %s in its answer means a refusal, add failed_when", name)
		default:
			t.response.put("failed_when", expression("body?."+name+" == false"))
		}
		return
	}
}

// errorMessage finds where the operation's errors have their message.
func (t *tool) errorMessage(r *reader) []string {
	for status, response := range r.follow(t.get("responses")).all() {
		if !strings.HasPrefix(status, "4") && status != "default" {
			continue
		}
		response = r.follow(response)
		// go-swagger describes the fields of an error as headers.
		if response.get("headers").has("message") {
			return []string{"body.message"}
		}
		content := response.get("content")
		body := r.flat(cmp.Or(response.get("schema"), content.get(preferred(content, isJSON)).get("schema")))
		if fields := r.messageIn(body); len(fields) > 0 {
			return fields
		}
	}
	return nil
}

// messageIn gives the expressions for a body's one message and for its list of errors, where it has them.
func (r *reader) messageIn(body *node) (fields []string) {
	if i := slices.IndexFunc(messageFields, func(field string) bool { return typeOf(r.fieldAt(body, field)) == "string" }); i >= 0 {
		fields = append(fields, "body."+messageFields[i])
	}
	errors := r.fieldAt(body, "errors")
	entry := r.flat(errors.get("items"))
	if slices.Contains([]string{typeOf(entry), typeOf(r.fieldAt(entry, "message")), typeOf(r.fieldAt(entry, "detail"))}, "string") ||
		typeOf(r.flat(errors.get("additionalProperties"))) == "array" {
		fields = append(fields, "body.errors")
	}
	return fields
}

func (r *reader) fieldAt(flat *node, dotted string) *node {
	for name := range strings.SplitSeq(dotted, ".") {
		flat = r.flat(flat.get("properties").get(name))
	}
	return flat
}

// listIn finds a body that is an array, or an envelope around one.
func (r *reader) listIn(body *node) *listing {
	if typeOf(body) == "array" {
		return &listing{"body", r.flat(body.get("items"))}
	}
	var lists []*listing
	for name, schema := range body.get("properties").all() {
		flat := r.flat(schema)
		if typeOf(flat) != "array" || !identifier.MatchString(name) {
			continue
		}
		found := &listing{"body." + name, r.flat(flat.get("items"))}
		if slices.Contains(usualLists, name) {
			return found
		}
		lists = append(lists, found)
	}
	// With an id, it is a record that happens to hold a list.
	if len(lists) != 1 || body.get("properties").has("id") {
		return nil
	}
	return lists[0]
}
