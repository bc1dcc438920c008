package openapi

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// mechanism is how a security scheme is sent. Those that work with one lasting secret come first.
type mechanism int

const (
	byBearer mechanism = iota
	byAuthorization
	byClientCredentials
	byHeader
	byBasic
	byIssuedToken
	byQuery
	unsupported
)

var (
	httpToken = regexp.MustCompile("^[0-9A-Za-z!#$%&'*+.^_`|~-]+$")
	// statedPrefix finds the word that a description puts before a key.
	statedPrefix = regexp.MustCompile(`(?i)(?:prepend|prefix|preced)\w*(?: it)?(?: with| by)?(?: the word)? ["'\x60](\w+) ?["'\x60]|` +
		`["'\x60](\w+) ?["'\x60] prefix|(?:Authorization: |["'\x60])(\w+) [<{\[]|\b(bearer)|\b(bot) ?token`)
	// ownVariables hold the bot's own credentials, which no imported API should get by accident.
	ownVariables = []string{"DISCORD_TOKEN", "SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "BOT_HTTP_TOKEN"}
)

func (d *document) schemes() *node {
	r, schemes := reader{doc: d}, object()
	for name, scheme := range r.follow(cmp.Or(d.get("securityDefinitions"), r.follow(d.get("components")).get("securitySchemes"))).all() {
		schemes.set(name, cmp.Or(r.follow(scheme), scheme))
	}
	return schemes
}

func mechanismOf(scheme *node) mechanism {
	kind, name := strings.ToLower(scheme.text("type")), scheme.text("name")
	switch http := strings.ToLower(scheme.text("scheme")); {
	case kind == "basic", kind == "http" && http == "basic":
		return byBasic
	case kind == "http" && httpToken.MatchString(http) && !slices.Contains([]string{"digest", "negotiate", "ntlm", "oauth"}, http):
		return byBearer
	case kind == "apikey" && scheme.text("in") == "header" && strings.EqualFold(name, "Authorization"):
		return byAuthorization
	case kind == "apikey" && scheme.text("in") == "header" && httpToken.MatchString(name):
		return byHeader
	case kind == "apikey" && scheme.text("in") == "query" && name != "":
		return byQuery
	case kind == "oauth2" && tokenURL(scheme) != "":
		return byClientCredentials
	case kind == "oauth2", kind == "openidconnect":
		return byIssuedToken
	}
	return unsupported
}

func tokenURL(scheme *node) string {
	if scheme.text("flow") == "application" {
		return scheme.text("tokenUrl")
	}
	return scheme.get("flows").get("clientCredentials").text("tokenUrl")
}

// requirements lists an operation's alternatives, each a map of the schemes that go together.
func (a *api) requirements(o *operation) []*node {
	if o.has("security") {
		return o.list("security")
	}
	return a.doc.list("security")
}

// secure chooses the scheme that the most operations take.
func (a *api) secure(operations []*operation, wanted string) error {
	schemes, best := a.doc.schemes(), -1
	if wanted != "" && mechanismOf(schemes.get(wanted)) == unsupported {
		return fmt.Errorf("the document has no security scheme %q that can be imported; it declares: %s",
			wanted, cmp.Or(oneLine(strings.Join(schemes.keys, ", ")), "none"))
	}
	var others []string
	for name, scheme := range schemes.all() {
		if mechanismOf(scheme) == unsupported {
			a.note("dropped the security scheme %s: auth has no type for it", strings.TrimSpace(name+" "+scheme.text("$ref")))
			continue
		}
		others = append(others, name)
		uses := 0
		for _, o := range operations {
			if slices.ContainsFunc(a.requirements(o), func(r *node) bool { return r.has(name) }) {
				uses++
			}
		}
		if uses > best || uses == best && mechanismOf(scheme) < mechanismOf(schemes.get(a.scheme)) {
			a.scheme, best = name, uses
		}
	}
	if a.scheme = cmp.Or(wanted, a.scheme); a.scheme == "" {
		return nil
	}
	if others = slices.DeleteFunc(others, func(name string) bool { return name == a.scheme }); len(others) > 0 {
		a.note("auth is the security scheme %s; --security chooses among the others: %s", a.scheme, strings.Join(others, ", "))
	}
	a.auth = a.authFor(schemes.get(a.scheme), operations)
	return nil
}

func (a *api) variable(suffix string) string {
	stem := strings.ToUpper(underscored(a.name))
	if slices.Contains(ownVariables, stem+"_"+suffix) {
		stem += "_API"
	}
	return stem + "_" + suffix
}

func (a *api) declare(suffix, meaning string) string {
	a.variables = append(a.variables, "- "+a.variable(suffix)+": "+meaning)
	return a.variable(suffix)
}

func (a *api) authFor(scheme *node, operations []*operation) *node {
	auth, meaning := object(), "the API's token"
	switch mechanismOf(scheme) {
	case byBasic:
		return auth.put("type", "basic").
			put("username_env", a.declare("USERNAME", "the user name")).put("password_env", a.declare("PASSWORD", "the password"))
	case byClientCredentials:
		return a.clientCredentials(scheme, operations)
	case byQuery:
		auth.put("type", "query").put("name", literal(scheme.text("name")))
	case byAuthorization:
		prefix := prefixOf(a.scheme + ". " + scheme.text("description"))
		auth.put("type", "header").put("name", "Authorization").put("scheme", prefix)
		if meaning = "the whole value of the Authorization header"; prefix != "" {
			meaning = fmt.Sprintf("the API's token, without the word %q before it", prefix)
		}
	case byHeader:
		auth.put("type", "header").put("name", scheme.text("name"))
	case byBearer:
		if auth.put("type", "bearer"); !strings.EqualFold(scheme.text("scheme"), "bearer") {
			auth.put("scheme", scheme.text("scheme"))
		}
	case byIssuedToken, unsupported:
		auth.put("type", "bearer")
		meaning = "an OAuth2 access token"
		a.note("the sign-in flow of %s is not run: obtain an access token, or use auth type user", a.scheme)
	}
	return auth.put("token_env", a.declare("TOKEN", meaning))
}

func prefixOf(description string) string {
	match := statedPrefix.FindStringSubmatch(description)
	if match == nil {
		return ""
	}
	word := cmp.Or(match[1:]...)
	return cmp.Or(map[string]string{"bearer": "Bearer", "bot": "Bot"}[strings.ToLower(word)], word)
}

func (a *api) clientCredentials(scheme *node, operations []*operation) *node {
	address := tokenURL(scheme)
	if resolved, err := a.base.JoinPath("/").Parse(address); err == nil {
		address = resolved.String()
		a.checkTransport(resolved)
		if resolved.Host != a.base.Host {
			a.note("the client secret is sent to %s, as the document says", address)
		}
	}
	var scopes []string
	for _, o := range operations {
		for _, requirement := range a.requirements(o) {
			for _, scope := range requirement.texts(a.scheme) {
				scopes = append(scopes, literal(scope))
			}
		}
	}
	slices.Sort(scopes)
	return object().put("type", "oauth2").put("token_url", literal(address)).
		put("client_id", expression("env."+a.declare("CLIENT_ID", "the OAuth2 client's id"))).
		put("client_secret_env", a.declare("CLIENT_SECRET", "the OAuth2 client's secret")).
		nest("scopes", textList(slices.Compact(scopes)))
}

// unmet names the schemes that an operation wants, if auth alone does not satisfy it.
func (a *api) unmet(o *operation) string {
	var wanted []string
	for _, requirement := range a.requirements(o) {
		if requirement.empty() || len(requirement.keys) == 1 && requirement.has(a.scheme) {
			return ""
		}
		wanted = append(wanted, strings.Join(requirement.keys, " with "))
	}
	return strings.Join(wanted, " or ")
}

var credentialHeader = regexp.MustCompile(
	`(?i)authorization|^cookie$|(api|access|secret|subscription)[-_]?key$|(^|api|auth|access|private|session|security)[-_]?token$|secret$|password$`)

// isCredential reports whether a parameter carries what only auth may send.
func (a *api) isCredential(in, name string) bool {
	for _, scheme := range a.doc.schemes().all() {
		if scheme.text("in") == in && (scheme.text("name") == name || in == "header" && strings.EqualFold(scheme.text("name"), name)) {
			return true
		}
	}
	return in == "header" && credentialHeader.MatchString(name) ||
		in == "query" && slices.Contains([]string{"api_key", "apikey", "access_token"}, snake(name))
}
