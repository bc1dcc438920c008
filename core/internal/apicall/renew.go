package apicall

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// A refresh token may work only once, so one caller at a time uses it: whoever has swapped their
// lease into the stored credential. The others wait for the result, and nobody holds a connection.

const (
	// leaseGrace is what a lease has beyond the API's timeout, to store the answer in.
	leaseGrace = 15 * time.Second
	leasePoll  = 50 * time.Millisecond
	// slowRenewal is as much of a write's time as renewing its token may take.
	slowRenewal = 500 * time.Millisecond
)

// renew gives a token that is not about to expire, and is not the one that the API has refused, if any.
func (c *Client) renew(ctx context.Context, owner state.Party, api *catalog.API, held stored, refused string) (string, error) {
	t, lease, first := c.Tokens, c.Tokens.Random.Text(), held.Access
	var awaited string
	for {
		now, err := t.now(ctx)
		if err != nil {
			return "", err
		}
		usable := held.Access != refused && (held.ExpiresAt.IsZero() || now.Before(held.ExpiresAt))
		leased := held.Lease != "" && now.Before(held.LeaseEnds)
		switch {
		case held.Lease == lease:
			return c.useLease(ctx, owner, api, held, now, usable)
		case held.Access != first:
			return c.noteRenewed(api, held.Access), nil
		case usable && (now.Before(held.RenewAt) || leased && !held.ExpiresAt.IsZero() || held.Refresh == ""):
			return held.Access, nil
		case held.Refresh == "":
			return "", errEnded
		case leased && awaited != "" && awaited != held.Lease: // A provider that hangs must not be waited for once for each caller.
			return "", notRenewed(api)
		case leased:
			awaited, err = held.Lease, clock.Sleep(ctx, t.Clock, leasePoll)
		default:
			// The holder goes on when its caller has gone, since the answer may hold the only refresh token that still works.
			ctx = context.WithoutCancel(ctx)
			held.Lease, held.LeaseEnds = lease, now.Add(api.Timeout+leaseGrace)
			err = t.write(ctx, owner, api.Name, held.credential, held.sealed)
		}
		if err == nil {
			held, err = t.read(ctx, owner, api.Name)
		}
		if err != nil {
			return "", err
		}
	}
}

// useLease makes do with a token that is still usable, if the provider gives no other.
func (c *Client) useLease(ctx context.Context, owner state.Party, api *catalog.API, held stored, now time.Time, usable bool) (string, error) {
	next, failed := c.Tokens.refresh(ctx, c.Requests, api, held.credential, now)
	if failed != nil {
		c.Trace.Warn(ctx, "a sign-in could not be renewed", failed, slog.String("api", api.Name))
		next = held.credential
		next.Lease, next.LeaseEnds = "", time.Time{}
	}
	kept, err := c.Tokens.endLease(ctx, owner, api.Name, held, next)
	switch {
	case err != nil:
		return "", err
	case failed == nil || usable || kept.Access != held.Access:
		return c.noteRenewed(api, kept.Access), nil
	case errors.Is(failed, errEnded):
		return "", errEnded
	}
	return "", notRenewed(api)
}

// endLease stores next for as long as the lease stands, through a change of keys and a store's short outage.
// It returns what is then stored: a disconnect or a new sign-in in the meantime wins.
func (t Tokens) endLease(ctx context.Context, owner state.Party, api string, held stored, next credential) (stored, error) {
	ctx, cancel := t.Clock.WithTimeout(ctx, leaseGrace)
	defer cancel()
	for lease := held.Lease; ; {
		unwritten := t.write(ctx, owner, api, next, held.sealed)
		switch current, err := t.read(ctx, owner, api); {
		case errors.Is(err, state.ErrNotFound), err == nil && current.Lease != lease:
			return current, err
		case clock.Sleep(ctx, t.Clock, leasePoll) != nil:
			return current, errors.Join(unwritten, err, ctx.Err())
		case err == nil:
			held = current
		}
	}
}

// noteRenewed keeps a call from renewing twice, however short a token's life.
func (c *Client) noteRenewed(api *catalog.API, token string) string {
	if c.renewed == nil {
		c.renewed = map[string]string{}
	}
	c.renewed[api.Name] = token
	return token
}

// renewRefused reports whether there is now another token than the one that the API has refused. Not every provider says when one expires.
func (c *Client) renewRefused(ctx context.Context, owner state.Party, api *catalog.API, token string) (bool, error) {
	if api.Auth.Type != catalog.AuthOAuth2User || carriedFor(ctx, owner, api) != "" || token == c.renewed[api.Name] {
		return false, nil
	}
	held, err := c.Tokens.read(ctx, owner, api.Name)
	if err == nil && held.Access == token {
		held.Access, err = c.renew(ctx, owner, api, held, token)
	}
	return err == nil && held.Access != token, c.explain(owner, api, err)
}

func notRenewed(api *catalog.API) *refusal.Error {
	return refusal.New(refusal.Unavailable, messages.SignInNotRenewed(api.Name))
}
