package openapi

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

var (
	separators = map[string]string{
		"form": `","`, "simple": `","`, "spaceDelimited": `" "`, "pipeDelimited": `"|"`,
		"csv": `","`, "ssv": `" "`, "pipes": `"|"`, "tsv": `"\t"`,
	}
	// ownHeaders are set from the body, or by the connection.
	ownHeaders = strings.Fields(`accept accept-encoding content-type content-length host connection keep-alive
		proxy-connection te trailer transfer-encoding upgrade`)
	pathEscapes = strings.NewReplacer(" ", "%20", `\`, "%5C")
)

// parameters lists the path's and the operation's, which override them.
func (t *tool) parameters() []*node {
	var all []*node
	for _, p := range slices.Concat(t.item.list("parameters"), t.list("parameters")) {
		p = t.follow(p)
		if i := slices.IndexFunc(all, func(q *node) bool { return sameParameter(p, q) }); i >= 0 {
			all[i] = p
		} else {
			all = append(all, p)
		}
	}
	return all
}

func sameParameter(p, q *node) bool {
	in, a, b := p.text("in"), p.text("name"), q.text("name")
	return in == q.text("in") && (a == b || in == "body" || in == "header" && strings.EqualFold(a, b))
}

// asProperty finds a parameter's schema. In Swagger, the parameter is its own.
func asProperty(p *node) property {
	schema := p.get("schema")
	for _, media := range p.get("content").all() {
		schema = cmp.Or(schema, media.get("schema"), object())
	}
	if schema == nil {
		schema = object()
		for key, value := range p.all() {
			if key != "required" {
				schema.set(key, value)
			}
		}
		if typeOf(schema) == "" && !schema.has("type") {
			schema.put("type", "string")
		}
	}
	return property{p.text("name"), object().put("description", p.text("description")).set("allOf", list(schema)), p.on("required")}
}

func (t *tool) mapPath(parameters []*node) {
	path, fragment, _ := strings.Cut(t.path, "#")
	if fragment != "" {
		t.note("dropped #%s from its path: a fragment is never sent", fragment)
	}
	path, fixed, _ := strings.Cut(path, "?")
	for pair := range strings.SplitSeq(fixed, "&") {
		if key, value, _ := strings.Cut(pair, "="); key != "" && !strings.Contains(value, "{") {
			t.query.set(unescaped(key), text(literal(unescaped(value))))
		}
	}
	if strings.ContainsAny(placeholder.ReplaceAllString(path, ""), "{}") {
		t.fail("the braces in its path do not pair up")
	}
	codes := map[string]string{}
	t.template = placeholder.ReplaceAllStringFunc("/"+strings.TrimPrefix(path, "/"), func(match string) string {
		name := strings.Trim(match, "{}")
		if codes[name] == "" {
			p := object().put("name", name).put("in", "path")
			if i := slices.IndexFunc(parameters, func(q *node) bool { return sameParameter(p, q) }); i >= 0 {
				p = parameters[i]
			}
			codes[name] = t.pathValue(p)
		}
		return "{" + url.PathEscape(name) + "}"
	})
	t.template = placeholder.ReplaceAllStringFunc(pathEscapes.Replace(t.template), func(match string) string {
		return codes[unescaped(strings.Trim(match, "{}"))]
	})
	for _, p := range parameters {
		if p.text("in") == "path" && codes[p.text("name")] == "" {
			t.note("dropped the path parameter %s: the path has no place for it", p.text("name"))
		}
	}
}

func (t *tool) pathValue(p *node) string {
	field := asProperty(p)
	field.required = true
	if flat := t.flat(field.schema); typeOf(flat) == "object" && !flat.has("properties") {
		// Generators write this for a type that they do not know.
		field.schema = object().put("type", "string").put("description", p.text("description"))
	}
	name := t.argument("path", field)
	t.pathArguments = append(t.pathArguments, name)
	code, style, kind := "args."+name, p.text("style"), typeOf(t.flat(field.schema))
	prefix := map[string]string{"label": ".", "matrix": ";" + url.PathEscape(field.name) + "="}[style]
	switch {
	case kind == "object", kind == "array" && prefix != "":
		t.fail("its path parameter %s is an %s in a style that cannot be written", field.name, kind)
	case kind == "array":
		code = "join(" + code + ", " + cmp.Or(separators[p.text("collectionFormat")], `","`) + ")"
	}
	return prefix + expression(code)
}

func (t *tool) mapParameters(parameters []*node) {
	for _, p := range parameters {
		in, name := p.text("in"), p.text("name")
		what := "the " + in + " parameter " + name
		switch {
		case in == "path" || in == "body" || in == "formData":
		case name == "" || in == "":
			t.note("dropped a parameter that lacks its name or its place")
		case t.api.isCredential(in, name):
			t.note("dropped %s: a credential is sent only by the API's auth", what)
		case in == "query" && t.query.has(name):
		case in == "query":
			t.queryParameters.set(name, t.flat(asProperty(p).schema))
			t.mapPair(t.query, "query", asProperty(p), p)
		case in == "header":
			t.mapHeader(p, what)
		default:
			t.cannotSend(p.on("required"), what, "parameters can be sent only in the path, the query and headers")
		}
	}
}

func (t *tool) mapHeader(p *node, what string) {
	field := asProperty(p)
	switch lower := strings.ToLower(field.name); {
	case slices.Contains(ownHeaders, lower):
		t.note("dropped %s: it is set for each request", what)
	case !httpToken.MatchString(lower):
		t.cannotSend(field.required, what, "that is not a valid header name")
	case strings.HasSuffix(lower, "idempotency-key") && t.method != http.MethodGet && t.idempotencyHeader == "":
		t.idempotencyHeader = field.name
	case typeOf(t.flat(field.schema)) == "object" && !p.has("content"):
		t.cannotSend(field.required, what, "a header cannot hold an object")
	case isJSONContent(p):
		t.headers.put(field.name, applying("toJSON(%)", t.argument("header", field)))
	default:
		t.headers.put(field.name, expression("args."+t.argument("header", field)))
	}
}

func isJSONContent(p *node) bool { return isJSON(p.get("content").firstKey()) }

// applying puts an argument for the % in some code, and sends nothing if the argument is absent.
func applying(code, argument string) string {
	value := "args." + argument
	return expression(value + " == nil ? nil : " + strings.ReplaceAll(code, "%", value))
}

// mapPair adds a value to a query or a form. how has its style, explode or collectionFormat.
func (t *tool) mapPair(pairs *node, place string, p property, how *node) {
	what := "the " + place + " value " + p.name
	if strings.Contains(p.name, "${{") {
		t.cannotSend(p.required, what, "a key cannot hold ${{")
		return
	}
	flat, style := t.flat(p.schema), cmp.Or(how.text("style"), "form")
	exploded := how.on("explode") || !how.has("explode") && style == "form"
	if t.doc.swagger {
		style = cmp.Or(how.text("collectionFormat"), "csv")
		exploded = style == "multi"
	}
	kind, separator := typeOf(flat), cmp.Or(separators[style], `","`)
	nested := kind == "array" && typeOf(t.flat(flat.get("items"))) == "object"
	// A form's objects are JSON unless its encoding gives them a style.
	unstyled := place == "body" && !how.has("style") && !how.has("explode")
	key, code := p.name, ""
	switch {
	case isJSONContent(how), kind == "object" && unstyled:
		code = "toJSON(%)"
	case nested && unstyled:
		code = "map(%, toJSON(#))"
	case style == "deepObject" && kind == "array" && !nested:
		key = strings.TrimSuffix(key, "[]") + "[]"
	case style == "deepObject", nested:
	case kind == "array" && !exploded:
		code = "join(%, " + separator + ")"
	case kind == "object" && !exploded:
		code = "join(flatten(toPairs(%)), " + separator + ")"
	case kind == "object":
		t.spread(pairs, place, p, flat)
		return
	}
	switch {
	case pairs.has(key):
		t.note("dropped a second %s value called %s", place, key)
	case code == "":
		pairs.put(key, expression("args."+t.argument(place, p)))
	default:
		pairs.put(key, applying(code, t.argument(place, p)))
	}
}

// spread sends each property of an exploded object as a value of its own.
func (t *tool) spread(pairs *node, place string, p property, flat *node) {
	fields, ok := t.fieldsOf(flat)
	if !ok {
		t.cannotSend(p.required, "the "+place+" value "+p.name, "the names in it are not declared")
	}
	for _, field := range fields {
		field.required = field.required && p.required
		how := object().put("collectionFormat", "multi")
		if typeOf(t.flat(field.schema)) == "object" {
			how.put("style", "deepObject").put("collectionFormat", "deepObject")
		}
		t.mapPair(pairs, place, field, how)
	}
}
