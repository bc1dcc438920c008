package openapi

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/schema"
)

// tool is an operation on its way to becoming a tool.
type tool struct {
	reader
	*operation
	api *api

	arguments *node
	required  []string
	// secrets are the arguments that look like passwords.
	secrets []string
	// pathArguments and queryParameters are what lookups and pagination are inferred from.
	pathArguments   []string
	queryParameters *node

	template                       string
	query, headers, body, form     *node
	idempotencyHeader, contentType string

	response, paginate *node
	listing            *listing
	lookup             *lookup
}

func newTool(a *api, o *operation) *tool {
	t := &tool{
		reader: reader{doc: a.doc}, operation: o, api: a,
		arguments: object(), queryParameters: object(), query: object(), headers: object(), response: object(),
	}
	if o.method == http.MethodTrace || o.method == "QUERY" {
		t.fail("the method %s cannot be sent", o.method)
	}
	if t.node = t.follow(o.node); !t.is(kindMap) {
		t.fail("it is not described")
	}
	if own := o.server(); own != "" && own != a.server {
		if !a.moved {
			t.fail("it is on another server, %s; import it by itself with that as --base-url", own)
		}
		t.note("dropped its own server, %s: it is sent to base_url", own)
	}
	parameters := t.parameters()
	t.mapPath(parameters)
	t.mapParameters(parameters)
	t.mapBody(parameters)
	t.mapResponse()
	if wanted := a.unmet(o); wanted != "" {
		t.note("it wants the security scheme %s, and is sent with %s", wanted, cmp.Or(strings.Join(a.sent, " and "), "no credential"))
	}
	if !t.get("callbacks").empty() {
		t.note("dropped its callbacks: the bot receives none")
	}
	return t
}

// argument declares one for a value that goes to the given place, and returns its name.
func (t *tool) argument(place string, p property) string {
	name := argumentName(p.name)
	if t.arguments.has(name) {
		name = unique(place+"_"+name, t.arguments.has)
	}
	flat, converted := t.flat(p.schema), t.convert(name, p.schema)
	if value := flat.get("default"); value != nil && !value.is(kindNull) && value.size <= maxLiteral {
		value = coerced(value, typeOf(flat))
		// A default is sent, so in a write it would set what the person never named.
		harmless := place != "body" && (t.method == http.MethodGet || p.required && place != "path")
		if harmless && accepts(converted, value) {
			converted.set("default", value)
		} else if t.method != http.MethodPatch {
			converted.put("description", strings.TrimSpace(converted.text("description")+" (The API's default: "+prose(value.json(), maxTitle)+")"))
		}
	}
	t.arguments.set(name, converted)
	if p.required {
		t.required = append(t.required, name)
	}
	if words := snake(name); flat.text("format") == "password" ||
		typeOf(flat) == "string" && (strings.HasSuffix(words, "password") || strings.HasSuffix(words, "secret")) {
		t.secrets = append(t.secrets, name)
	}
	return name
}

func accepts(converted, value *node) bool {
	var decoded any
	compiled, _ := schema.Compile([]byte(converted.json()))
	return compiled != nil && jsonvalue.Unmarshal([]byte(value.json()), &decoded) == nil && len(compiled.Check(decoded)) == 0
}

func (t *tool) description() string {
	summary, details := prose(t.text("summary"), maxToolText), prose(t.text("description"), maxToolText)
	if strings.TrimSuffix(summary, ".") != title(summary) && !strings.HasPrefix(details, summary) {
		details = prose(summary+" "+details, maxToolText) // The title does not say all that the summary does.
	}
	description := cmp.Or(details, summary, strings.ReplaceAll(t.name, "_", " ")+" ("+oneLine(t.String())+")")
	if t.on("deprecated") {
		return "Deprecated. " + description
	}
	return description
}

func (t *tool) effect() string {
	switch t.method {
	case http.MethodGet:
		return ""
	case http.MethodDelete:
		return "destructive"
	}
	return "write"
}

// yaml writes the tool's entry under tools, with its lookup in force or as a comment.
func (t *tool) yaml(lookups bool) string {
	const indent = "    "
	tags := slices.DeleteFunc(t.texts("tags"), func(tag string) bool { return oneLine(tag) != tag || tag == "" })
	head := object().put("title", title(t.text("summary"))).put("description", t.description()).
		nest("keywords", textList(tags)).put("effect", t.effect())
	if !t.arguments.empty() {
		head.set("input", object().put("type", "object").set("properties", t.arguments).nest("required", textList(t.required)))
	}
	out := render(object().set(t.name, head), "  ")
	if len(t.secrets) > 0 {
		out += comment(indent, "To keep these off cards and away from models, set BOT_CREDENTIAL_KEYS and uncomment:") +
			render(object().set("sensitive", textList(t.secrets)), indent+"# ")
	}
	if t.lookup != nil && lookups {
		out += render(t.lookup.needs, indent)
	} else if t.lookup != nil {
		out += comment(indent, "To pick "+t.lookup.argument+" from a menu, uncomment:") + render(t.lookup.needs, indent+"# ")
	}
	request := object().put("api", t.api.name).put("method", t.method).put("path", t.template).
		nest("query", t.query).nest("headers", t.headers).put("idempotency_header", t.idempotencyHeader).
		put("content_type", t.contentType).set("body", t.body).nest("form", t.form)
	return out + render(object().set("request", request).nest("paginate", t.paginate).nest("response", t.response), indent)
}
