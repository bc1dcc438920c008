package apicall

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/random"
	"github.com/countersign-bot/countersign/internal/state"
)

const maxTokenBytes = 8 << 10

// Tokens keeps people's own tokens, each sealed to its account and API.
type Tokens struct {
	Store  state.Records
	Keys   *keyring.Keyring
	Clock  clock.Clock
	Random *random.Source
	// PublicURL is where browsers reach the bot. Without it nobody can sign in, and every token is pasted.
	PublicURL string
}

// SignsIn reports whether people get their token for an API, which may be nil, by signing in.
func (t Tokens) SignsIn(api *catalog.API) bool {
	return api != nil && api.Auth.Type == catalog.AuthOAuth2User && t.PublicURL != ""
}

func sealedTo(identity, api string) string { return "credential " + api + " " + identity }

// tidy takes the spaces from around a token, and refuses one that no header can carry.
func tidy(token string) (string, error) {
	token = strings.TrimSpace(token)
	if token == "" || len(token) > maxTokenBytes || strings.ContainsFunc(token, func(r rune) bool { return r > unicode.MaxASCII || unicode.IsControl(r) }) {
		return "", refusal.New(refusal.InvalidInput, messages.TokenUnfit(maxTokenBytes>>10))
	}
	return token, nil
}

// credential is a token, with what is needed to renew it. It is a stored format.
type credential struct {
	Access  string `json:"access"`
	Refresh string `json:"refresh,omitempty"`
	// RenewAt and ExpiresAt are on the store's clock. ExpiresAt is zero where the provider gave no lifetime.
	RenewAt   time.Time `json:"renew_at,omitzero"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	// InBody means that the provider takes the client's secret in the body, and not in a header.
	InBody bool `json:"in_body,omitempty"`
	// Lease names whoever is renewing it, until LeaseEnds.
	Lease     string    `json:"lease,omitempty"`
	LeaseEnds time.Time `json:"lease_ends,omitzero"`
}

// A pasted token is stored as it is. Any other starts with this, which no pasted one can.
const structured = "\x01"

// stored is a credential as it was read, so that it is replaced only if nothing else has replaced it.
type stored struct {
	credential
	sealed []byte
}

func (t Tokens) read(ctx context.Context, owner state.Party, api string) (s stored, err error) {
	if s.sealed, err = t.Store.Credential(ctx, owner.Identity(), api); err != nil {
		return s, fmt.Errorf("reading a token: %w", err)
	}
	plain, err := t.Keys.Open(s.sealed, sealedTo(owner.Identity(), api))
	if encoded, is := bytes.CutPrefix(plain, []byte(structured)); is {
		return s, json.Unmarshal(encoded, &s.credential)
	}
	s.Access = string(plain)
	return s, err
}

// write replaces previous or, if that is nil, whatever is there.
func (t Tokens) write(ctx context.Context, owner state.Party, api string, c credential, previous []byte) error {
	plain := []byte(c.Access)
	if c != (credential{Access: c.Access}) {
		plain = append([]byte(structured), jsonvalue.Encode(c)...)
	}
	sealed := t.Keys.Seal(plain, sealedTo(owner.Identity(), api))
	if err := t.Store.PutCredential(ctx, state.Credential{Owner: owner.Identity(), API: api, Token: sealed}, previous); err != nil {
		return fmt.Errorf("storing a token: %w", err)
	}
	return nil
}

// Put stores a token as a person pasted it.
func (t Tokens) Put(ctx context.Context, owner state.Party, api, token string) error {
	token, err := tidy(token)
	if err != nil {
		return err
	}
	return t.write(ctx, owner, api, credential{Access: token}, nil)
}

// Delete removes a token, if there is one.
func (t Tokens) Delete(ctx context.Context, owner state.Party, api string) error {
	if err := t.Store.DeleteCredential(ctx, owner.Identity(), api); err != nil {
		return fmt.Errorf("deleting a token: %w", err)
	}
	return nil
}

// Rotate seals every token under the newest key, so that an old key can be retired.
// A token that no key opens is left for its owner to replace.
func (t Tokens) Rotate(ctx context.Context) error {
	if !t.Keys.Encrypts() {
		return nil
	}
	credentials, err := t.Store.Credentials(ctx)
	if err != nil {
		return err
	}
	for _, old := range credentials {
		owner := sealedTo(old.Owner, old.API)
		token, unreadable := t.Keys.Open(old.Token, owner)
		if unreadable != nil || t.Keys.Current(old.Token) {
			continue
		}
		if err := t.Store.PutCredential(ctx, state.Credential{Owner: old.Owner, API: old.API, Token: t.Keys.Seal(token, owner)}, old.Token); err != nil {
			return err
		}
	}
	return nil
}

// CheckTokens finds a missing token before its owner is asked for anything else.
func (c *Client) CheckTokens(ctx context.Context, owner state.Party, tool *catalog.Tool) error {
	return tool.Walk(func(used *catalog.Tool) error {
		api := used.Request.API
		if !api.Auth.Personal() || carriedFor(ctx, owner, api) != "" {
			return nil
		}
		_, err := c.Tokens.read(ctx, owner, api.Name)
		return c.explain(owner, api, err)
	})
}

// token is empty for an API that takes no personal one.
func (c *Client) token(ctx context.Context, owner state.Party, api *catalog.API) (string, error) {
	if carried := carriedFor(ctx, owner, api); carried != "" || !api.Auth.Personal() {
		return carried, nil
	}
	held, err := c.Tokens.read(ctx, owner, api.Name)
	if err == nil && api.Auth.Type == catalog.AuthOAuth2User && !held.RenewAt.IsZero() && held.Access != c.renewed[api.Name] {
		held.Access, err = c.renew(ctx, owner, api, held, "")
	}
	return held.Access, c.explain(owner, api, err)
}

// explain turns the lack of a usable token into a refusal, which offers to connect only to the token's owner.
func (c *Client) explain(owner state.Party, api *catalog.API, err error) error {
	toOwner, toOthers := messages.TokenNeeded(api.Name), messages.RequesterHasNoToken(owner.DisplayName(), api.Name)
	switch ended := errors.Is(err, errEnded); {
	case !ended && !errors.Is(err, state.ErrNotFound) && !errors.Is(err, keyring.ErrUnreadable):
		return err
	case !c.Tokens.SignsIn(api):
	case ended:
		toOwner, toOthers = messages.SignInAgain(api.Name), messages.SignInEnded(owner.DisplayName(), api.Name)
	default:
		toOwner = messages.SignInNeeded(api.Name)
	}
	if owner.Identity() != c.Caller.Identity() || c.Caller.Agent != "" {
		return refusal.New(refusal.NotConnected, toOthers)
	}
	return &refusal.Error{Code: refusal.NotConnected, Message: toOwner, Connect: api.Name}
}
