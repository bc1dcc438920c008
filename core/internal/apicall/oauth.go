package apicall

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/oauth2"

	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/redact"
	"github.com/countersign-bot/countersign/internal/state"
)

// CallbackPath is where a provider sends the browser back to.
const CallbackPath = "/oauth/callback"

// renewEarly keeps a token from expiring on its way to the API.
const renewEarly = time.Minute

// trustedFor is how long a token with no stated lifetime is used. It may lapse, and a write that met a 401 would cost its approval.
const trustedFor = 10 * time.Minute

// errEnded means that only signing in again will give a token.
var errEnded = errors.New("the sign-in is no longer good")

func (t Tokens) config(api *catalog.API, inBody bool) *oauth2.Config {
	// The library's own guess would send a refresh token twice after any failure, and report only the second.
	style := oauth2.AuthStyleInHeader
	if inBody {
		style = oauth2.AuthStyleInParams
	}
	return &oauth2.Config{
		ClientID: api.Auth.ClientID, ClientSecret: api.Auth.Secret, Scopes: api.Auth.Scopes, RedirectURL: t.PublicURL + CallbackPath,
		Endpoint: oauth2.Endpoint{AuthURL: api.Auth.AuthorizeURL, TokenURL: api.Auth.TokenURL, AuthStyle: style},
	}
}

// AuthorizeURL is the provider's page for one sign-in.
func (t Tokens) AuthorizeURL(api *catalog.API, attempt, verifier string) string {
	options := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(verifier)}
	for name, value := range api.Auth.Params {
		options = append(options, oauth2.SetAuthURLParam(name, value))
	}
	return t.config(api, false).AuthCodeURL(attempt, options...)
}

// Exchange trades a provider's code for its owner's token, and stores that. The error holds no secret.
func (t Tokens) Exchange(ctx context.Context, requests *request.Client, owner state.Party, api *catalog.API, code, verifier string) error {
	now, err := t.now(ctx)
	if err != nil {
		return err
	}
	exchange := func(inBody bool) (credential, error) {
		token, err := t.config(api, inBody).Exchange(through(ctx, requests, api), code, oauth2.VerifierOption(verifier))
		if err != nil {
			return credential{}, withoutSecrets(err, api.Auth.Secret, code, verifier)
		}
		return t.credentialOf(token, inBody, now)
	}
	got, inHeader := exchange(false)
	if err = inHeader; errors.Is(err, errEnded) || errors.Is(err, errClientRefused) {
		got, err = exchange(true)
	}
	if err != nil {
		return errors.Join(inHeader, err)
	}
	return t.write(ctx, owner, api.Name, got, nil)
}

// refresh gets the credential that follows one. Where the provider gives no new refresh token, the library keeps the old.
func (t Tokens) refresh(ctx context.Context, requests *request.Client, api *catalog.API, old credential, now time.Time) (credential, error) {
	token, err := t.config(api, old.InBody).TokenSource(through(ctx, requests, api), &oauth2.Token{RefreshToken: old.Refresh}).Token()
	if err != nil {
		return credential{}, withoutSecrets(err, api.Auth.Secret, old.Access, old.Refresh)
	}
	return t.credentialOf(token, old.InBody, now)
}

func through(ctx context.Context, requests *request.Client, api *catalog.API) context.Context {
	return context.WithValue(ctx, oauth2.HTTPClient, requests.TokenClient(api))
}

// credentialOf counts a token's life from when it was asked for.
func (t Tokens) credentialOf(token *oauth2.Token, inBody bool, asked time.Time) (c credential, err error) {
	c = credential{Refresh: token.RefreshToken, InBody: inBody}
	if !token.Expiry.IsZero() {
		life := token.Expiry.Sub(t.Clock.Now())
		c.ExpiresAt, c.RenewAt = asked.Add(life), asked.Add(life-min(renewEarly, life/2))
	} else if c.Refresh != "" {
		c.RenewAt = asked.Add(trustedFor)
	}
	c.Access, err = tidy(token.AccessToken)
	return c, err
}

// now is the store's clock, on which all replicas agree.
func (t Tokens) now(ctx context.Context) (time.Time, error) {
	snapshot, err := t.Store.Load(ctx, state.Query{})
	if err != nil {
		return time.Time{}, fmt.Errorf("reading the store's clock: %w", err)
	}
	return snapshot.Now, nil
}

// errClientRefused is the operator's to mend. People's sign-ins are as good as before.
var errClientRefused = errors.New("the provider refused client_id or the client's secret")

// withoutSecrets drops the token endpoint's answer, which could hold a token, and says what kind of failure it was.
func withoutSecrets(err error, secrets ...string) error {
	refused, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return errors.New(redact.Text(err.Error(), secrets))
	}
	status := refused.Response.StatusCode
	err = fmt.Errorf("the token endpoint answered HTTP %d %.40q", status, redact.Text(refused.ErrorCode, secrets))
	switch {
	case refused.ErrorCode == "invalid_client":
		return fmt.Errorf("%w: %w", errClientRefused, err)
	case refused.ErrorCode == "temporarily_unavailable", refused.ErrorCode == "server_error":
	case status == http.StatusOK, status == http.StatusBadRequest, status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fmt.Errorf("%w: %w", errEnded, err)
	}
	return err
}
