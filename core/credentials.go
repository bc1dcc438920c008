package core

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/state"
)

// Connect stores the caller's own token for an API. If the caller's conversation
// has an operation that was waiting for it, that goes on.
func (e *Engine) Connect(ctx context.Context, r CredentialRequest) (Result, error) {
	return e.run(ctx, "connect", r.Caller, sessionQuery(r.Caller, ""), func(ctx context.Context, t *turn) (Result, error) {
		token := strings.TrimSpace(r.Token)
		if err := t.checkPersonalAPI(r.API); err != nil {
			return Result{}, err
		}
		if token == "" || len(token) > maxTokenBytes || strings.ContainsFunc(token, func(r rune) bool { return r > unicode.MaxASCII || unicode.IsControl(r) }) {
			return Result{}, refuse(CodeInvalidInput, "The token must be one line of plain ASCII, at most %d KiB long.", maxTokenBytes>>10)
		}
		owner := t.party.Identity()
		credential := state.Credential{Owner: owner, API: r.API, Token: t.keys.Seal([]byte(token), credentialOwner(owner, r.API))}
		if err := t.store.PutCredential(ctx, credential, nil); err != nil {
			return Result{}, fmt.Errorf("storing a token: %w", err)
		}
		t.session.facts = facts{dropped: true}
		if k := t.session.current(); k != nil && k.Connect == r.API && t.admit(ctx, t.requester, false) == nil {
			t.note("Connected to %s.", r.API)
			return t.advance(ctx, k.clone())
		}
		return Result{Status: StatusCompleted, Private: true}.saying(plain("Connected to %s.", r.API)), nil
	})
}

// Disconnect deletes the caller's own token for an API, if there is one.
func (e *Engine) Disconnect(ctx context.Context, r CredentialRequest) (Result, error) {
	return e.run(ctx, "disconnect", r.Caller, sessionQuery(r.Caller, ""), func(ctx context.Context, t *turn) (Result, error) {
		if err := t.checkPersonalAPI(r.API); err != nil {
			return Result{}, err
		}
		if err := t.store.DeleteCredential(ctx, t.party.Identity(), r.API); err != nil {
			return Result{}, fmt.Errorf("deleting a token: %w", err)
		}
		t.session.facts = facts{dropped: true}
		return Result{Status: StatusCompleted, Private: true}.saying(plain("Disconnected from %s. Your token is deleted.", r.API)), nil
	})
}

// PersonalAPIs names the APIs that take a person's own token, in order.
func (e *Engine) PersonalAPIs() []string { return e.current.Load().catalog.PersonalAPIs() }

func (t *turn) checkPersonalAPI(name string) error {
	if t.party.Agent != "" {
		return refuse(CodeForbidden, "An agent cannot change a person's token.")
	}
	if api := t.catalog.APIs[name]; api == nil {
		return refuse(CodeNotFound, "There is no API of that name.")
	} else if api.Auth.Type != catalog.AuthUser {
		return refuse(CodeInvalidInput, "The %s API does not take personal tokens.", name)
	}
	return t.admitOutsider(t.requester)
}

func credentialOwner(identity, api string) string { return "credential " + api + " " + identity }

// token returns the requester's own token, for an API that takes one.
func (t *turn) token(ctx context.Context, api *catalog.API) (string, error) {
	if api.Auth.Type != catalog.AuthUser {
		return "", nil
	}
	owner := t.requester.Identity()
	token, err := t.store.Credential(ctx, owner, api.Name)
	if err == nil {
		token, err = t.keys.Open(token, credentialOwner(owner, api.Name))
	}
	switch {
	case err == nil:
		return string(token), nil
	case !errors.Is(err, state.ErrNotFound) && !errors.Is(err, keyring.ErrUnreadable):
		return "", fmt.Errorf("reading a token: %w", err)
	case owner != t.party.Identity() || t.party.Agent != "":
		return "", refuse(CodeNotConnected, "%s must first connect their own token for %s. Nothing was sent.", nameOf(t.requester.Party), api.Name)
	}
	return "", refuse(CodeNotConnected, "This needs your own token for %s. Connect it in the private form, never in a message.", api.Name).
		with(Result{Connect: api.Name})
}

// checkTokens finds a missing token before the person is asked for anything else.
func (t *turn) checkTokens(ctx context.Context, tool *catalog.Tool) error {
	return eachTool(tool, func(used *catalog.Tool) error {
		_, err := t.token(ctx, used.Request.API)
		return err
	})
}

// rotateCredentials lets an old key be retired. A token that no key opens is left for its owner to replace.
func (e *Engine) rotateCredentials(ctx context.Context) error {
	if !e.keys.Encrypts() {
		return nil
	}
	credentials, err := e.store.Credentials(ctx)
	if err != nil {
		return err
	}
	for _, old := range credentials {
		owner := credentialOwner(old.Owner, old.API)
		token, unreadable := e.keys.Open(old.Token, owner)
		if unreadable != nil || e.keys.Current(old.Token) {
			continue
		}
		if err := e.store.PutCredential(ctx, state.Credential{Owner: old.Owner, API: old.API, Token: e.keys.Seal(token, owner)}, old.Token); err != nil {
			return err
		}
	}
	return nil
}
