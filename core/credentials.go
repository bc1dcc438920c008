package core

import (
	"context"

	"github.com/countersign-bot/countersign/core/internal/card"
	"github.com/countersign-bot/countersign/core/internal/conversation"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/internal/messages"
)

// Connect stores the caller's own token for an API. If the caller's conversation
// has an operation that was waiting for it, that goes on. With no token, for an
// API that [Engine.SignsIn], it gives a private link that does the same.
func (e *Engine) Connect(ctx context.Context, r CredentialRequest) (Result, error) {
	return e.changeToken(ctx, "connect", r, func(ctx context.Context, c *conversation.Conversation) (reply.Reply, error) {
		if r.Token == "" && e.tokens.SignsIn(c.Catalog.APIs[r.API]) {
			return e.linkReply(ctx, c, r)
		}
		if err := e.tokens.Put(ctx, c.Caller.Party, r.API, r.Token); err != nil {
			return reply.Reply{}, err
		}
		return c.Connected(ctx, r.API)
	})
}

// Disconnect deletes the caller's own token for an API, if there is one.
func (e *Engine) Disconnect(ctx context.Context, r CredentialRequest) (Result, error) {
	return e.changeToken(ctx, "disconnect", r, func(ctx context.Context, c *conversation.Conversation) (reply.Reply, error) {
		c.Session.Facts.Drop()
		return reply.Say(reply.Completed, messages.Disconnected(r.API)).Privately(), e.tokens.Delete(ctx, c.Caller.Party, r.API)
	})
}

// PersonalAPIs names the APIs that take a person's own token, in order.
func (e *Engine) PersonalAPIs() []string { return e.config.Load().Catalog.PersonalAPIs() }

func (e *Engine) changeToken(ctx context.Context, name string, r CredentialRequest, do talk) (Result, error) {
	return e.run(ctx, callOf(name, r.Caller, r.API, r.Token), sessionQuery(r.Caller, ""), func(ctx context.Context, t *card.Manager) (reply.Reply, error) {
		if err := t.Access.MayConnect(t.Caller.Party, r.API); err != nil {
			return reply.Reply{}, err
		}
		return entering("", do)(ctx, t)
	})
}
