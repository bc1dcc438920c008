package apicall

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

const maxTokenBytes = 8 << 10

// Tokens keeps people's own tokens, each sealed to its account and API.
type Tokens struct {
	Store state.Records
	Keys  *keyring.Keyring
}

func sealedTo(identity, api string) string { return "credential " + api + " " + identity }

// Put stores a token as a person pasted it.
func (t Tokens) Put(ctx context.Context, owner state.Party, api, token string) error {
	token = strings.TrimSpace(token)
	if token == "" || len(token) > maxTokenBytes || strings.ContainsFunc(token, func(r rune) bool { return r > unicode.MaxASCII || unicode.IsControl(r) }) {
		return refusal.New(refusal.InvalidInput, messages.TokenUnfit(maxTokenBytes>>10))
	}
	sealed := t.Keys.Seal([]byte(token), sealedTo(owner.Identity(), api))
	if err := t.Store.PutCredential(ctx, state.Credential{Owner: owner.Identity(), API: api, Token: sealed}, nil); err != nil {
		return fmt.Errorf("storing a token: %w", err)
	}
	return nil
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
		_, err := c.token(ctx, owner, used.Request.API)
		return err
	})
}

// token is empty for an API that takes no personal one.
func (c *Client) token(ctx context.Context, owner state.Party, api *catalog.API) (string, error) {
	if api.Auth.Type != catalog.AuthUser {
		return "", nil
	}
	token, err := c.Tokens.Store.Credential(ctx, owner.Identity(), api.Name)
	if err == nil {
		token, err = c.Tokens.Keys.Open(token, sealedTo(owner.Identity(), api.Name))
	}
	switch {
	case err == nil:
		return string(token), nil
	case !errors.Is(err, state.ErrNotFound) && !errors.Is(err, keyring.ErrUnreadable):
		return "", fmt.Errorf("reading a token: %w", err)
	case owner.Identity() != c.Caller.Identity() || c.Caller.Agent != "":
		return "", refusal.New(refusal.NotConnected, messages.RequesterHasNoToken(owner.DisplayName(), api.Name))
	}
	return "", &refusal.Error{Code: refusal.NotConnected, Message: messages.TokenNeeded(api.Name), Connect: api.Name}
}
