package config

import (
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
)

func (c *compiler) request(d *draft) {
	f, r, s := d.request, &d.Request, d.sending().in("request")
	f.require("api", "method", "path")
	api, known := resolve(c, f.scalar("api"), "API", "apis", c.out.APIs)
	if !known {
		api = &catalog.API{}
	}
	r.API = api
	d.personal = d.personal || api.Auth.Personal()

	if r.Path = f.display("path", s); r.Path != nil {
		c.checkPath(f.get("path"))
	}
	for _, p := range f.mapping("query") {
		c.checkQueryKey(p.key, api)
	}
	r.Query = c.entries(f.mapping("query"), s.in("query"), c.parameter)
	r.Form = c.entries(f.mapping("form"), s.in("form"), c.parameter)
	r.Body = c.template(f.get("body"), s.in("body"))
	if r.Method == http.MethodGet || r.Method == http.MethodHead {
		f.forbid("cannot be sent with a "+r.Method+"; use query, or another method", "body", "form")
	} else if f.has("body") {
		f.forbid("cannot be used together with body", "form")
	}
	c.headers(d)
	r.ContentType, r.Timeout = c.contentType(f), f.optionalDuration("timeout")
	if d.isWrite() && api.Retry.Writes && !f.has("idempotency_header") && f.present() {
		c.warn(f.owner.position, "%s has no idempotency_header, so it is never retried, although %s has retry.writes", d.Name, api.Name)
	}
}

func (c *compiler) contentType(f fields) string {
	n := f.scalar("content_type")
	if n == nil {
		return ""
	}
	mediaType, params, err := mime.ParseMediaType(n.text)
	switch {
	case err != nil || !strings.Contains(mediaType, "/") || strings.ContainsFunc(n.text, unicode.IsControl) || strings.Contains(n.text, "${{"):
		c.fail(n.position, "content_type must be a media type, such as application/merge-patch+json")
	case params["charset"] != "" && !strings.EqualFold(params["charset"], "utf-8"):
		c.fail(n.position, "a body is sent in UTF-8, so content_type cannot name another charset")
	case !f.has("body"):
		f.forbid("is the type of body, which this request does not have", "content_type")
	case slices.ContainsFunc(f.mapping("headers"), func(p pair) bool { return strings.EqualFold(p.key.text, "Content-Type") }):
		f.forbid("cannot be used together with a Content-Type header", "content_type")
	}
	return strings.TrimSpace(n.text)
}

// checkPath checks the text around a path's expressions. Their values are checked when they are known.
func (c *compiler) checkPath(n *node) {
	// Blanking each expression keeps the offsets.
	path := expressionSpan.ReplaceAllStringFunc(n.text, func(span string) string { return strings.Repeat("x", len(span)) })
	if !strings.HasPrefix(path, "/") {
		c.fail(n.position, "path must start with /, and follows the API's base_url")
		return
	}
	if i := strings.IndexFunc(path, func(r rune) bool {
		return strings.ContainsRune(`?#{}\`, r) || unicode.IsSpace(r) || unicode.IsControl(r)
	}); i >= 0 {
		advice := map[byte]string{'?': "put parameters under query", '{': "an argument is written ${{ args.NAME }}"}[path[i]]
		if advice == "" {
			advice = "if the API's path has one, write it as a %-escape"
		}
		c.fail(n.within(i), "path cannot hold %q; %s", []rune(path[i:])[0], advice)
		return
	}
	offset := 0
	for segment := range strings.SplitSeq(path, "/") {
		if plain, err := url.PathUnescape(segment); err != nil {
			c.fail(n.within(offset), "a %% in path must start an escape; write %%25 for the sign itself")
		} else if plain == "." || plain == ".." {
			c.fail(n.within(offset), "path cannot have a . or .. segment")
		}
		offset += len(segment) + 1
	}
}

// parameter compiles a value of a query or a form, which is sent as text.
func (c *compiler) parameter(n *node, s scope) *expr.Template {
	if n.looksNumeric {
		return c.textTemplate(n, s)
	}
	return c.template(n, s)
}

func (c *compiler) checkQueryKey(key *node, api *catalog.API) {
	if api.Auth.Type == catalog.AuthQuery && key.text == api.Auth.Name {
		c.fail(key.position, "%s carries the credential of %s, and is set only by its auth", key.text, api.Name)
	}
}

var (
	httpToken = regexp.MustCompile("^[0-9A-Za-z!#$%&'*+.^_`|~-]+$")

	transportHeaders = []string{"host", "connection", "keep-alive", "proxy-connection", "te", "trailer",
		"transfer-encoding", "upgrade", "content-length"}
	credentialHeaders = []string{"authorization", "proxy-authorization", "cookie"}
	// likelyCredentials only warn, because an API may mean something else by them.
	likelyCredentials = []string{"x-api-key", "api-key", "x-auth-token", "x-access-token", "private-token"}
)

// checkHeaderName reports whether a configuration may set the header at all.
func (c *compiler) checkHeaderName(name *node) bool {
	switch {
	case !httpToken.MatchString(name.text):
		c.fail(name.position, "%q is not a valid header name", name.shown())
	case slices.Contains(transportHeaders, strings.ToLower(name.text)):
		c.fail(name.position, "the header %s belongs to the connection, and cannot be set", name.text)
	default:
		return true
	}
	return false
}

func (c *compiler) headers(d *draft) {
	f, r := d.request, &d.Request
	var names []*node
	for _, p := range f.mapping("headers") {
		names = append(names, p.key)
	}
	if name := f.scalar("idempotency_header"); name != nil {
		names, r.IdempotencyHeader = append(names, name), name.text
	}
	seen := map[string]bool{}
	for _, name := range names {
		switch lower := strings.ToLower(name.text); {
		case !c.checkHeaderName(name):
		case slices.Contains(credentialHeaders, lower) || isAuthHeader(r.API.Auth, lower):
			c.fail(name.position, "the header %s carries a credential, which is set only by the API's auth", name.text)
		case slices.Contains(lowered(r.API.SecretHeaders), lower):
			c.fail(name.position, "the header %s carries a credential, which is set only by the API's headers", name.text)
		case seen[lower]:
			c.fail(name.position, "the header %s is set twice", name.text)
		case slices.Contains(likelyCredentials, lower):
			c.warn(name.position, "if %s is a credential, move it to the API's auth: here it is shown on cards and stored", name.text)
		}
		seen[strings.ToLower(name.text)] = true
	}
	r.Headers = c.entries(f.mapping("headers"), d.sending().in("request").in("headers"), c.headerValue)
}

func (c *compiler) headerValue(n *node, s scope) *expr.Template {
	template := c.textTemplate(c.scalar(n, "a header"), s)
	breaks := func(r rune) bool { return unicode.IsControl(r) && r != '\t' }
	if template != nil && !isOneExpression(n.text) && strings.ContainsFunc(expressionSpan.ReplaceAllString(n.text, ""), breaks) {
		c.fail(n.position, "a header cannot hold a line break")
	}
	return template
}
