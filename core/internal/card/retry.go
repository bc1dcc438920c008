package card

import (
	"context"
	"fmt"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// Retry makes a new card for the named one, whose write failed or has an unknown outcome.
func (m *Manager) Retry(ctx context.Context) (reply.Reply, error) {
	c, err := m.Named(ctx)
	if err != nil {
		return reply.Reply{}, err
	}
	if err := approval.Allowed(c.Record, approval.Retry, m.Access.BareRights(m.Caller.Party), m.Now()); err != nil {
		return reply.Reply{}, m.besideIfStale(c, err)
	}
	return m.retry(ctx, c, approval.Retried{By: m.Caller.Party})
}

// renewRestored answers a press of Approve on a card that was pending in a backup, with a new card that warns of that.
func (m *Manager) renewRestored(ctx context.Context, c *Card) (reply.Reply, error) {
	rights, err := m.Access.Rights(ctx, c.Record, m.Caller, access.Fresh)
	if err != nil {
		return reply.Reply{}, err
	}
	if !c.IsInvolved(rights) || !m.sameTool(c) {
		return reply.Reply{}, m.beside(c, c.Stale())
	}
	if err := c.CheckRepeatable(); err != nil {
		return reply.Reply{}, m.beside(c, err)
	}
	return m.retry(ctx, c, approval.Retried{By: m.Caller.Party, Automatic: true})
}

func (m *Manager) retry(ctx context.Context, c *Card, event approval.Retried) (reply.Reply, error) {
	if !m.sameTool(c) {
		return reply.Reply{}, refusal.New(refusal.Stale, messages.ToolChangedSince)
	}
	if err := m.openSessionForRetry(ctx, c); err != nil {
		return reply.Reply{}, err
	}
	given, err := m.Context()
	if err == nil && m.speaksFor(c) {
		err = m.AdoptContext(ctx)
	}
	if err != nil {
		return reply.Reply{}, err
	}
	if given != nil && c.IsRequester(m.Caller.Party) && !jsonvalue.Same(given, c.Context) {
		return reply.Reply{}, refusal.New(refusal.Stale, messages.ContextChangedSince)
	}
	// The caller may be on another of the requester's accounts.
	open, err := m.Store.Load(ctx, state.Query{PendingOf: c.Requester.Identity()})
	if err != nil {
		return reply.Reply{}, fmt.Errorf("counting open cards: %w", err)
	}
	if err := m.checkOpenCards(c.Requester, open.Pending); err != nil {
		return reply.Reply{}, err
	}
	return m.proposeRetry(ctx, c, messages.RetryNotice, event)
}

// openSessionForRetry gives a session that retention has removed the card's own context back.
func (m *Manager) openSessionForRetry(ctx context.Context, c *Card) error {
	err := m.OpenSession(ctx, c)
	if err == nil && !m.Session.Stored() {
		m.Session.SwitchContext(c.Context)
	}
	return err
}

// proposeRetry makes the next try at a card's write, from fresh facts, in the session that is open.
func (m *Manager) proposeRetry(ctx context.Context, c *Card, notice messages.Message, event approval.Retried) (reply.Reply, error) {
	tool := m.ToolOf(c)
	if !jsonvalue.Same(m.Session.Context, c.Context) {
		return reply.Reply{}, refusal.New(refusal.Stale, messages.ContextChangedSince)
	}
	if err := m.checkNoTaskRetries(ctx, c); err != nil {
		return reply.Reply{}, err
	}
	m.Session.AddCard()
	m.Session.Facts.Drop()
	if err := m.checkRequester(ctx, c, tool); err != nil {
		return reply.Reply{}, err
	}
	values, err := m.reloadValues(ctx, c, tool)
	if err != nil {
		return reply.Reply{}, err
	}
	op, notices := c.Operation.Clone(), []messages.Message{notice}
	again := preparation{m: m, requester: c.Requester, op: new(op.Clone()), pinned: true, origin: c.Origin}
	if c.Plan != nil {
		if op.Rest = approval.RestOf(c.Record); op.Rest.Stand > 0 {
			notices = append(notices, messages.RestNotice(op.Rest.Stand))
		}
		if steps := approval.Stranded(c.Record); steps != nil {
			notices = append(notices, messages.StrandedNotice(messages.Join("; ", steps...)))
		}
	} else if again.prepare(ctx, values) == nil {
		notices = append(notices, c.Changes(again.write)...)
	}
	next, err := m.renew(ctx, c, op, values, c.NextOrigin(notices...))
	if err != nil {
		return reply.Reply{}, flow.RefuseUnfit(err, refusal.InvalidInput)
	}
	event.Successor = next.record.ID
	return m.replace(ctx, c, event, next)
}
