package config

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/internal/catalog"
)

func (c *compiler) api(p pair) *catalog.API {
	c.checkName(p.key, "an API", plainName)
	f := c.declared(pair{p.key, c.withVariables(p.value)}, apiSection)
	f.require("base_url")
	retry, circuit := f.sub("retry", retrySection), f.sub("circuit", circuitSection)
	api := &catalog.API{
		Name:        p.key.text,
		BaseURL:     c.baseURL(f),
		Auth:        c.auth(f.sub("auth", authSection), f.boolean("allow_http", false)),
		Timeout:     f.positiveDuration("timeout", 10*time.Second),
		MaxResponse: f.size("max_response", 1<<20),
		Retry:       catalog.Retry{Attempts: retry.integer("attempts", 3, 1, 10), Writes: retry.boolean("writes", false)},
		Circuit: catalog.Circuit{
			Failures: circuit.integer("failures", 5, 0, unbounded),
			Reset:    circuit.positiveDuration("reset", 30*time.Second),
		},
		RootCAs:           c.rootCAs(f),
		ClientCertificate: c.clientCertificate(f),
	}
	findPathSecrets(api, f.get("base_url"))
	if f.has("headers") {
		api.Headers, api.SecretHeaders = c.fixedHeaders(f)
	}
	for _, p := range f.mapping("headers") {
		if isAuthHeader(api.Auth, p.key.text) {
			c.fail(p.key.position, "the header %s is already set by auth", p.key.text)
		}
	}
	return api
}

func isAuthHeader(auth catalog.Auth, name string) bool {
	return auth.Type != catalog.AuthQuery && strings.EqualFold(auth.Name, name)
}

func (c *compiler) clientCertificate(f fields) *tls.Certificate {
	if f.has("client_cert_file") != f.has("client_key_file") {
		f.lacks("both client_cert_file and client_key_file, which may name the same file")
		return nil
	}
	chain, hasChain := c.file(f, "client_cert_file")
	key, hasKey := c.file(f, "client_key_file")
	if !hasChain || !hasKey {
		return nil
	}
	certificate, err := tls.X509KeyPair([]byte(chain), []byte(key))
	if err != nil {
		c.fail(f.get("client_cert_file").position, "client_cert_file and client_key_file must be a certificate and its unencrypted key, in PEM form: %s",
			strings.TrimPrefix(err.Error(), "tls: "))
		return nil
	}
	return &certificate
}

// rootCAs adds to the system's authorities, because the token endpoint may have a public certificate.
func (c *compiler) rootCAs(f fields) *x509.CertPool {
	certificates, ok := c.file(f, "ca_file")
	if !ok {
		return nil
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	if n := f.get("ca_file"); !pool.AppendCertsFromPEM([]byte(certificates)) {
		c.fail(n.position, "%s holds no certificate in PEM form", n.shown())
	}
	return pool
}

// authKeys are the keys that each type takes, besides type.
var authKeys = map[catalog.AuthType][]string{
	catalog.AuthNone:       nil,
	catalog.AuthBearer:     {"name", "scheme", "token_env", "token_file"},
	catalog.AuthHeader:     {"name", "scheme", "token_env", "token_file"},
	catalog.AuthQuery:      {"name", "token_env", "token_file"},
	catalog.AuthBasic:      {"username", "username_env", "password_env", "password_file"},
	catalog.AuthOAuth2:     {"token_url", "client_id", "client_secret_env", "client_secret_file", "scopes", "params"},
	catalog.AuthOAuth2User: {"authorize_url", "token_url", "client_id", "client_secret_env", "client_secret_file", "scopes", "params"},
	catalog.AuthUser:       {"name", "scheme"},
}

func (c *compiler) auth(f fields, allowHTTP bool) catalog.Auth {
	f.require("type")
	auth := catalog.Auth{Type: catalog.AuthType(f.oneOf("type", "", "none", "bearer", "header", "query", "basic", "oauth2", "user", "oauth2_user"))}
	if auth.Type == "" {
		return catalog.Auth{Type: catalog.AuthNone}
	}
	for _, p := range f.pairs {
		if key := p.key.text; key != "type" && !slices.Contains(authKeys[auth.Type], key) {
			f.forbid("does not go with the auth type "+string(auth.Type), key)
			f.doubtful = true
		}
	}
	switch auth.Type {
	case catalog.AuthBearer, catalog.AuthHeader, catalog.AuthUser:
		c.headerAuth(f, &auth)
	case catalog.AuthQuery:
		if !f.has("name") {
			f.lacks("name, the query key that takes the token")
		}
		auth.Name, auth.Secret = f.text("name", ""), c.requiredSecret(f, "token")
	case catalog.AuthBasic:
		c.basicAuth(f, &auth)
	case catalog.AuthOAuth2, catalog.AuthOAuth2User:
		c.oauth2(f, &auth, allowHTTP)
	case catalog.AuthNone:
	}
	return auth
}

func (c *compiler) headerAuth(f fields, auth *catalog.Auth) {
	if auth.Type == catalog.AuthHeader {
		f.require("name")
	}
	if n := f.scalar("name"); n != nil {
		c.checkHeaderName(n)
	}
	auth.Name = f.text("name", "Authorization")
	if auth.Type == catalog.AuthBearer || auth.Type == catalog.AuthUser && strings.EqualFold(auth.Name, "Authorization") {
		auth.Scheme = "Bearer"
	}
	if auth.Scheme = f.text("scheme", auth.Scheme); auth.Scheme != "" && !httpToken.MatchString(auth.Scheme) {
		c.fail(f.get("scheme").position, "scheme must be one word, such as Bearer or token")
	}
	if !auth.Personal() {
		auth.Secret = c.requiredSecret(f, "token")
	}
}

func (c *compiler) basicAuth(f fields, auth *catalog.Auth) {
	auth.Name, auth.Scheme = "Authorization", "Basic"
	if f.has("username_env") {
		f.forbid("cannot be used together with username_env", "username")
		auth.Username, auth.Secret = c.namedVariable(f, "username_env"), c.secret(f, "password")
		if auth.Secret == "" {
			c.keep(auth.Username) // Some APIs take their key as the user name.
		}
	} else {
		if !f.has("username") {
			f.lacks("username or username_env")
		}
		auth.Username, auth.Secret = f.text("username", unsetText), c.requiredSecret(f, "password")
	}
	c.keep(base64.StdEncoding.EncodeToString([]byte(auth.Username + ":" + auth.Secret)))
}

// ownParams are what the bot itself puts in an OAuth2 request. Some providers want a grant_type of their own, so that is not among them.
var ownParams = []string{"client_id", "client_secret", "scope", "redirect_uri", "response_type", "state",
	"code", "code_challenge", "code_challenge_method", "code_verifier"}

func (c *compiler) oauth2(f fields, auth *catalog.Auth, allowHTTP bool) {
	address := func(key string) string {
		if !f.has(key) {
			f.lacks(key)
		}
		if address := c.address(f.get(key), key, allowHTTP); address != nil {
			return address.String()
		}
		return ""
	}
	if auth.Personal() {
		auth.AuthorizeURL = address("authorize_url")
	}
	auth.TokenURL = address("token_url")
	if !f.has("client_id") {
		f.lacks("client_id")
	}
	auth.Name, auth.Scheme = "Authorization", "Bearer"
	auth.ClientID, auth.Secret = f.text("client_id", unsetText), c.requiredSecret(f, "client_secret")
	auth.Scopes = texts(f.list("scopes"))
	if f.has("params") {
		auth.Params = map[string]string{}
	}
	for _, p := range f.mapping("params") {
		switch name := p.key.text; {
		case slices.Contains(ownParams, name):
			c.fail(p.key.position, "params cannot set %s, which the bot sends by itself", name)
		case namesSecret(name) || name == "refresh_token" || name == "client_assertion":
			c.fail(p.key.position, "params are not kept secret, so they cannot hold %s", name)
		case c.scalar(p.value, "each of params") != nil:
			auth.Params[name] = p.value.text
		}
	}
}
