package config

import (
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
	return &catalog.API{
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
		RootCAs: c.rootCAs(f),
	}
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
	catalog.AuthNone:   nil,
	catalog.AuthBearer: {"name", "scheme", "token_env", "token_file"},
	catalog.AuthHeader: {"name", "scheme", "token_env", "token_file"},
	catalog.AuthQuery:  {"name", "token_env", "token_file"},
	catalog.AuthBasic:  {"username", "username_env", "password_env", "password_file"},
	catalog.AuthOAuth2: {"token_url", "client_id", "client_secret_env", "client_secret_file", "scopes"},
	catalog.AuthUser:   {"name", "scheme"},
}

func (c *compiler) auth(f fields, allowHTTP bool) catalog.Auth {
	f.require("type")
	auth := catalog.Auth{Type: catalog.AuthType(f.oneOf("type", "", "none", "bearer", "header", "query", "basic", "oauth2", "user"))}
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
	case catalog.AuthOAuth2:
		for _, key := range []string{"token_url", "client_id"} {
			if !f.has(key) {
				f.lacks(key)
			}
		}
		auth.Name, auth.Scheme = "Authorization", "Bearer"
		auth.ClientID, auth.Secret = f.text("client_id", unsetText), c.requiredSecret(f, "client_secret")
		auth.Scopes = texts(f.list("scopes"))
		if address := c.address(f.get("token_url"), "token_url", allowHTTP); address != nil {
			auth.TokenURL = address.String()
		}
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
	if auth.Type != catalog.AuthUser {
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
