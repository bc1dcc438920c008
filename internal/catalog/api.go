package catalog

import (
	"crypto/tls"
	"crypto/x509"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2/clientcredentials"
)

// API is one REST API and the policy for calling it.
type API struct {
	// Incomplete means that a lenient compilation put a placeholder for one of its variables or secrets.
	Incomplete bool
	Name       string
	// BaseURL is absolute, with no trailing slash, query, fragment or user.
	BaseURL string
	// PathSecrets are the parts of its path that may be secret. If there are any, MaskedPath is the path with masks for them.
	PathSecrets []string
	MaskedPath  string
	Auth        Auth
	// Headers go with every request, unless its tool sets the same one. Cards show them.
	Headers map[string]string
	// SecretHeaders are credentials, attached beside Auth's as a request leaves.
	SecretHeaders map[string]string
	// Timeout bounds one whole exchange.
	Timeout time.Duration
	// MaxResponse is in bytes, after decompression.
	MaxResponse int64
	Retry       Retry
	Circuit     Circuit
	// RootCAs is nil for the system's.
	RootCAs *x509.CertPool
	// ClientCertificate is nil without mutual TLS.
	ClientCertificate *tls.Certificate
}

// Path is that of BaseURL, as it is written there.
func (a *API) Path() string {
	_, rest, _ := strings.Cut(a.BaseURL, "://")
	host, _, _ := strings.Cut(rest, "/")
	return rest[len(host):]
}

// TLS returns new settings for connections to the API and its token endpoint.
func (a *API) TLS() *tls.Config {
	config := &tls.Config{RootCAs: a.RootCAs, ClientSessionCache: tls.NewLRUClientSessionCache(0)}
	if a.ClientCertificate != nil {
		// Config.Certificates would be withheld from a server that names other authorities, which hides the real fault.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return a.ClientCertificate, nil }
	}
	return config
}

// AuthType is a way to present a credential.
type AuthType string

// The ways to present a credential.
const (
	AuthNone   AuthType = "none"
	AuthBearer AuthType = "bearer"
	AuthHeader AuthType = "header"
	AuthQuery  AuthType = "query"
	AuthBasic  AuthType = "basic"
	AuthOAuth2 AuthType = "oauth2"
	AuthUser   AuthType = "user"
	// AuthOAuth2User is a token that each person gets by signing in.
	AuthOAuth2User AuthType = "oauth2_user"
)

// Auth is an API's credential.
type Auth struct {
	Type AuthType
	// Name is the header that carries the credential, or the key for AuthQuery.
	Name string
	// Scheme comes before the token in the header, as in "Bearer". It may be empty.
	Scheme string
	// Secret is the token, the password or the client secret. AuthUser has none.
	Secret   string
	Username string
	TokenURL string
	ClientID string
	Scopes   []string
	// AuthorizeURL is where a person signs in, for AuthOAuth2User.
	AuthorizeURL string
	// Params, such as audience, join the token request of AuthOAuth2 and the authorization request of AuthOAuth2User.
	Params map[string]string
}

// Personal reports whether requests carry the requester's own token.
func (a Auth) Personal() bool { return a.Type == AuthUser || a.Type == AuthOAuth2User }

// ClientCredentials is the grant of AuthOAuth2.
func (a Auth) ClientCredentials() *clientcredentials.Config {
	params := url.Values{}
	for name, value := range a.Params {
		params.Set(name, value)
	}
	return &clientcredentials.Config{ClientID: a.ClientID, ClientSecret: a.Secret, TokenURL: a.TokenURL, Scopes: a.Scopes, EndpointParams: params}
}

// Retry bounds repeated attempts.
type Retry struct {
	// Attempts counts the first one.
	Attempts int
	// Writes lets a write that declares an idempotency header be repeated.
	Writes bool
}

// Circuit stops calls to an API that keeps failing. Zero Failures turns it off.
type Circuit struct {
	Failures int
	Reset    time.Duration
}
