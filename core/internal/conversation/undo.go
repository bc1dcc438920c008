package conversation

import (
	"context"

	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/card"
	"github.com/countersign-bot/countersign/core/internal/reply"
)

// Undo ends the named card's grants early, or asks for its undo as the caller's own request.
func Undo(ctx context.Context, cards *card.Manager) (reply.Reply, error) {
	undone, k, err := cards.Undo(ctx)
	if err != nil {
		return reply.Reply{}, err
	} else if k == nil {
		return cards.ShowAfter(undone, approval.Undo), nil
	}
	c := &Conversation{Turn: cards.Turn, cards: cards, asker: cards.Caller}
	// A requester who names no conversation means the one in which they asked.
	if asked := undone.Requester; c.Caller.Channel == "" && c.Caller.Identity() == asked.Identity() && asked.Agent == "" {
		c.Session, c.asker.Party = nil, asked
		if err := cards.OpenSession(ctx, undone); err != nil {
			return reply.Reply{}, err
		}
		c.Session.ReadOnly = false
		c.ReplyWhereAsked(asked)
	}
	if err := c.Admit(ctx); err != nil {
		return reply.Reply{}, err
	}
	if err := c.CountMessage(ctx); err != nil {
		return reply.Reply{}, err
	}
	return c.advance(ctx, k)
}
