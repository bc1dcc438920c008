package openapi

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/publicnet"
)

// api is the one entry under apis.
type api struct {
	reader
	name string
	base *url.URL
	// server is the document's own address, which may be relative.
	server string
	// moved means that the address was given, and is not the document's.
	moved bool
	// scheme names the security scheme that auth stands for.
	scheme string
	// sent names it, and the schemes that go beside it.
	sent []string
	// credentials are the keys that send them.
	credentials *node
	// variables say what to set.
	variables []string
	plainHTTP bool
}

var (
	apiName    = regexp.MustCompile(`^[A-Za-z][\w-]{0,39}$`)
	titleNoise = regexp.MustCompile(`^(the|api|apis|rest|restful|http|web|swagger|openapi|v?\d.*)$`)
)

func newAPI(doc *document, operations []*operation, options Options) (*api, error) {
	a := &api{reader: reader{doc: doc}, credentials: object(), name: cmp.Or(options.Name, nameFromTitle(doc.get("info").text("title")))}
	if !apiName.MatchString(a.name) {
		return nil, errors.New("--name takes a letter, then up to 39 letters, digits, underscores and hyphens")
	}
	a.server, a.moved = cmp.Or(doc.server(), operations[0].server()), options.BaseURL != ""
	if err := a.locate(strings.TrimSpace(options.BaseURL)); err != nil {
		return nil, err
	}
	a.checkTransport(a.base)
	return a, a.secure(operations, options.Security)
}

func nameFromTitle(title string) string {
	for word := range strings.SplitSeq(strings.ToLower(underscored(title)), "_") {
		if apiName.MatchString(word) && !titleNoise.MatchString(word) {
			return word
		}
	}
	return "api"
}

func (d *document) server() string {
	if !d.swagger {
		return firstServer(d.node)
	}
	path := strings.TrimRight("/"+strings.TrimLeft(d.text("basePath"), "/"), "/")
	if d.text("host") == "" {
		return path
	}
	if schemes := d.texts("schemes"); slices.Contains(schemes, "http") && !slices.Contains(schemes, "https") {
		return "http://" + d.text("host") + path
	}
	return "https://" + d.text("host") + path
}

// server is "" unless the operation or its path names one.
func (o *operation) server() string { return cmp.Or(firstServer(o.node), firstServer(o.item)) }

// firstServer prefers an absolute address, and gives each variable its default.
func firstServer(owner *node) string {
	first := ""
	for _, server := range owner.list("servers") {
		address := strings.TrimRight(placeholder.ReplaceAllStringFunc(server.text("url"), func(variable string) string {
			if value := server.get("variables").get(strings.Trim(variable, "{}")).get("default"); value != nil {
				return value.scalar
			}
			return variable
		}), "/")
		if _, ok := absolute(address); ok {
			return address
		}
		first = cmp.Or(first, address)
	}
	return first
}

func absolute(address string) (*url.URL, bool) {
	u, err := url.Parse(address)
	return u, err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && !strings.ContainsAny(address, "{}")
}

var origin = regexp.MustCompile(`^([^/]*//|\{)[^/]*`)

func (a *api) locate(given string) error {
	base, ok := absolute(cmp.Or(given, a.server))
	switch {
	case !ok && given == "":
		return errors.New("the document names no whole address for its server; give one with --base-url")
	case !ok:
		return errors.New("--base-url must be a whole address that starts with https:// or http://")
	case base.User != nil || base.RawQuery != "" || base.Fragment != "":
		return errors.New("the base URL cannot hold a user, a password, a query or a # part; give --base-url without them")
	}
	a.base = base
	path := strings.Trim(strings.TrimPrefix(origin.ReplaceAllString(a.server, ""), "."), "/")
	if given == "" || strings.Trim(base.Path, "/") != "" || path == "" {
		return nil
	}
	if strings.ContainsAny(path, "{}") {
		return errors.New("the document's base path /" + oneLine(path) + " has a variable with no default; give --base-url with its path")
	}
	a.base = base.JoinPath(path)
	a.note("base_url is %s, with the document's base path", a.base)
	return nil
}

func (a *api) checkTransport(address *url.URL) {
	if address.Scheme == "http" && !publicnet.IsLoopback(address.Hostname()) {
		a.plainHTTP = true
		a.note("warning: %s is reached over plain HTTP, so allow_http is set and credentials travel unencrypted", address.Host)
	}
}

// header is the configuration up to its first tool.
func (a *api) header() string {
	info := a.doc.get("info")
	lines := []string{"Imported from " + cmp.Or(title(info.text("title")), "an OpenAPI document") + " " + prose(info.text("version"), maxTitle), ""}
	if len(a.variables) > 0 {
		lines = append(lines, "Set in the environment or in .env:")
	} else {
		lines = append(lines, "No credential is sent. If the API wants one, add auth beside base_url, such as",
			"auth: {type: bearer, token_env: "+a.variable("TOKEN")+"}")
	}
	lines = append(append(lines, a.variables...), "",
		"As it stands, whoever can reach the bot can use every tool, and confirms their own",
		"writes. Delete the tools that you do not need, and add allow and approval.rules.")
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(comment("", line))
	}
	entry := object().put("base_url", literal(strings.TrimRight(a.base.String(), "/")))
	if a.plainHTTP {
		entry.set("allow_http", flag(true))
	}
	for key, value := range a.credentials.all() {
		entry.set(key, value)
	}
	apis := object().set("apis", object().set(a.name, entry))
	return out.String() + "version: 1\n\n" + render(apis, "") + "\ntools:\n"
}
