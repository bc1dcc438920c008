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
	bySignIn
	byIssuedToken
	byQuery
	byCertificate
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
	case kind == "oauth2" && clientFlow(scheme).text("tokenUrl") != "":
		return byClientCredentials
	case kind == "oauth2" && signInFlow(scheme).text("tokenUrl") != "" && signInFlow(scheme).text("authorizationUrl") != "":
		return bySignIn
	case kind == "oauth2", kind == "openidconnect":
		return byIssuedToken
	case kind == "mutualtls":
		return byCertificate
	}
	return unsupported
}

func clientFlow(scheme *node) *node { return flow(scheme, "application", "clientCredentials") }
func signInFlow(scheme *node) *node { return flow(scheme, "accessCode", "authorizationCode") }

func flow(scheme *node, inSwagger, inOpenAPI string) *node {
	if scheme.text("flow") == inSwagger {
		return scheme
	}
	return scheme.get("flows").get(inOpenAPI)
}

// meets reports whether a requirement is met by the named scheme as auth, with others that can go beside it.
func meets(requirement *node, name string, schemes *node) bool {
	return requirement.has(name) && !slices.ContainsFunc(requirement.keys, func(other string) bool {
		how := mechanismOf(schemes.get(other))
		return other != name && how != byHeader && how != byCertificate
	})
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
			if slices.ContainsFunc(a.requirements(o), func(r *node) bool { return meets(r, name, schemes) }) {
				uses += len(operations) + 1
			} else if slices.ContainsFunc(a.requirements(o), func(r *node) bool { return r.has(name) }) {
				uses++ // It only breaks a tie.
			}
		}
		if uses > best || uses == best && mechanismOf(scheme) < mechanismOf(schemes.get(a.scheme)) {
			a.scheme, best = name, uses
		}
	}
	if a.scheme = cmp.Or(wanted, a.scheme); a.scheme == "" {
		return nil
	}
	a.sent = []string{a.scheme}
	a.credentials.set("auth", a.authFor(schemes.get(a.scheme), operations))
	for _, o := range operations {
		if i := slices.IndexFunc(a.requirements(o), func(r *node) bool { return meets(r, a.scheme, schemes) }); i >= 0 && a.unmet(o) != "" {
			for _, name := range a.requirements(o)[i].keys {
				a.sendToo(name, schemes)
			}
		}
	}
	if others = slices.DeleteFunc(others, a.sends); len(others) > 0 {
		a.note("auth is the security scheme %s; --security chooses among the others: %s", a.scheme, strings.Join(others, ", "))
	}
	return nil
}

func (a *api) sends(scheme string) bool { return slices.Contains(a.sent, scheme) }

// sendToo adds a key in a header, or a client certificate, beside auth.
func (a *api) sendToo(name string, schemes *node) {
	header := schemes.get(name).text("name")
	taken := func(sent string) bool {
		return schemes.get(sent).text("in") == "header" && strings.EqualFold(schemes.get(sent).text("name"), header)
	}
	switch {
	case a.sends(name):
		return
	case mechanismOf(schemes.get(name)) == byCertificate:
		a.presentCertificate()
	case slices.ContainsFunc(a.sent, taken):
		return
	default:
		suffix := strings.TrimPrefix(strings.ToUpper(underscored(header)), "X_")
		variable := a.declare(unique(suffix, a.declares), "the value of the "+header+" header")
		a.credentials.set("headers", cmp.Or(a.credentials.get("headers"), object()).set(header, object().put("env", variable)))
	}
	a.sent = append(a.sent, name)
}

func (a *api) presentCertificate() {
	if !a.credentials.has("client_cert_file") {
		a.credentials.put("client_cert_file", expression("env."+a.declare("CLIENT_CERT", "the path of the client certificate, in PEM form"))).
			put("client_key_file", expression("env."+a.declare("CLIENT_KEY", "the path of its key")))
	}
}

func (a *api) declares(suffix string) bool {
	return slices.ContainsFunc(a.variables, func(line string) bool { return strings.HasPrefix(line, "- "+a.variable(suffix)+":") })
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
		return a.oauth2(auth.put("type", "oauth2"), clientFlow(scheme), operations)
	case bySignIn:
		a.note("each person signs in with %s: register BOT_PUBLIC_URL/oauth/callback as the client's redirect address", a.scheme)
		a.variables = append(a.variables, "- BOT_PUBLIC_URL: where people's browsers reach the bot", "- BOT_CREDENTIAL_KEYS: the key that encrypts their tokens")
		auth.put("type", "oauth2_user").put("authorize_url", literal(a.endpoint(signInFlow(scheme).text("authorizationUrl"), "people are sent")))
		return a.oauth2(auth, signInFlow(scheme), operations)
	case byCertificate:
		a.presentCertificate()
		return nil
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

// endpoint resolves an address of OAuth2, and says what goes there if it is at another host.
func (a *api) endpoint(address, what string) string {
	resolved, err := a.base.JoinPath("/").Parse(address)
	if err != nil {
		return address
	}
	if a.checkTransport(resolved); resolved.Host != a.base.Host {
		a.note("%s to %s, as the document says", what, resolved)
	}
	return resolved.String()
}

func (a *api) oauth2(auth, flow *node, operations []*operation) *node {
	var scopes []string
	for _, o := range operations {
		for _, requirement := range a.requirements(o) {
			for _, scope := range requirement.texts(a.scheme) {
				scopes = append(scopes, literal(scope))
			}
		}
	}
	slices.Sort(scopes)
	return auth.put("token_url", literal(a.endpoint(flow.text("tokenUrl"), "the client secret is sent"))).
		put("client_id", expression("env."+a.declare("CLIENT_ID", "the OAuth2 client's id"))).
		put("client_secret_env", a.declare("CLIENT_SECRET", "the OAuth2 client's secret")).
		nest("scopes", textList(slices.Compact(scopes)))
}

// unmet names the schemes that an operation wants, if those that are sent do not satisfy it.
func (a *api) unmet(o *operation) string {
	var wanted []string
	for _, requirement := range a.requirements(o) {
		if requirement.empty() || len(requirement.keys) > 0 && !slices.ContainsFunc(requirement.keys, func(name string) bool { return !a.sends(name) }) {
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
