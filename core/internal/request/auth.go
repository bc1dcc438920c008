package request

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/countersign-bot/countersign/internal/catalog"
)

const authorization = "Authorization"

// credential returns the secret for the next attempt.
func (s *sender) credential(ctx context.Context) (string, error) {
	switch s.api.Auth.Type {
	case catalog.AuthUser, catalog.AuthOAuth2User:
		return s.Token, nil
	case catalog.AuthOAuth2:
		token, err := s.api.tokens.get(ctx, s.write)
		s.learn(token)
		return token, err
	case catalog.AuthBasic:
		return basic(s.api.Auth.Username, s.api.Auth.Secret), nil
	}
	return s.api.Auth.Secret, nil
}

// attach reports false for a credential that is missing or that no header can carry.
func attach(request *http.Request, auth catalog.Auth, secret string) bool {
	scheme := auth.Scheme
	switch auth.Type {
	case catalog.AuthNone, "":
		return true
	case catalog.AuthQuery:
		request.URL.RawQuery = setParam(request.URL.RawQuery, auth.Name, secret)
		return secret != ""
	case catalog.AuthBasic:
		scheme = "Basic"
	case catalog.AuthBearer, catalog.AuthOAuth2, catalog.AuthOAuth2User:
		scheme = cmp.Or(scheme, "Bearer")
	}
	request.Header.Set(cmp.Or(auth.Name, authorization), strings.TrimSpace(scheme+" "+secret))
	return secret != "" && headerFault(secret) == nil
}

func basic(user, password string) string {
	return base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
}

// echoes lists the forms in which a secret may come back.
func echoes(secret string) []string {
	return slices.Compact([]string{secret, url.QueryEscape(secret), escape(secret), url.PathEscape(secret)})
}

func authEchoes(auth catalog.Auth) []string {
	forms := echoes(auth.Secret)
	switch auth.Type {
	case catalog.AuthBasic:
		forms = append(forms, echoes(basic(auth.Username, auth.Secret))...)
	case catalog.AuthOAuth2, catalog.AuthOAuth2User:
		forms = append(forms, basic(url.QueryEscape(auth.ClientID), url.QueryEscape(auth.Secret)))
	}
	return forms
}

// tokenCache holds an API's OAuth2 token. It stands in for oauth2.ReuseTokenSource,
// which neither takes each caller's deadline nor forgets a revoked token.
type tokenCache struct {
	config *clientcredentials.Config
	client *http.Client
	// held passes the token, which may be nil, to one caller at a time, so that one fetch serves all.
	held chan *oauth2.Token
}

func newTokenCache(auth catalog.Auth, client *http.Client) *tokenCache {
	cache := &tokenCache{config: auth.ClientCredentials(), client: client, held: make(chan *oauth2.Token, 1)}
	cache.held <- nil
	return cache
}

var errClientRefused = errors.New("the token endpoint refused the client")

// get does not stake a write on a held token with no expiry: it may have lapsed, and a 401 would cost the approval.
func (c *tokenCache) get(ctx context.Context, write bool) (string, error) {
	var token *oauth2.Token
	select {
	case token = <-c.held:
	case <-ctx.Done():
		return "", ctx.Err()
	}
	defer func() { c.held <- token }()
	if !token.Valid() || write && token.Expiry.IsZero() {
		fetched, err := c.config.Token(context.WithValue(ctx, oauth2.HTTPClient, c.client))
		if err != nil {
			return "", withoutBody(err)
		}
		token = fetched
	}
	return token.AccessToken, nil
}

// withoutBody drops the token endpoint's answer, which could hold a token that is not yet known.
func withoutBody(err error) error {
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case !ok:
		return err
	case isTemporary(refusal.Response.StatusCode):
		return fmt.Errorf("the token endpoint answered HTTP %d", refusal.Response.StatusCode)
	}
	return fmt.Errorf("%w: HTTP %d %.40s", errClientRefused, refusal.Response.StatusCode, refusal.ErrorCode)
}

// forget drops a token that the API refused, unless another caller has replaced it.
func (c *tokenCache) forget(ctx context.Context, refused string) {
	select {
	case token := <-c.held:
		if token != nil && token.AccessToken == refused {
			token = nil
		}
		c.held <- token
	case <-ctx.Done():
	}
}
