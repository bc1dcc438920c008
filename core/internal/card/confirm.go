package card

import (
	"context"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// Confirm is a press of Approve on the named card. The deciding one sets [Manager.Write].
func (m *Manager) Confirm(ctx context.Context, sure bool) (reply.Reply, error) {
	c, err := m.Pressed(ctx, approval.Approve)
	if c != nil && c.NeedsNewCard() {
		return m.renewRestored(ctx, c)
	}
	if err != nil {
		return reply.Reply{}, err
	}
	return m.vote(ctx, c, approval.Approve, approval.Voted{Sure: sure})
}

// Override is a vote that stands in for those of the tool's own rules.
func (m *Manager) Override(ctx context.Context, reason string, sure bool) (reply.Reply, error) {
	reason, err := readReason(reason)
	if err == nil && reason == "" {
		err = refusal.New(refusal.InvalidInput, messages.OverrideNeedsWhy)
	}
	if err != nil {
		return reply.Reply{}, err
	}
	c, err := m.Pressed(ctx, approval.Override)
	if err != nil {
		return reply.Reply{}, err
	}
	if _, err := m.Access.MayOverride(ctx, c.Record, m.Caller, access.Fresh); err != nil {
		return reply.Reply{}, err
	}
	// Who is to be told is looked up now, and not in the time that the claim has.
	for _, rule := range c.RulesNow() {
		m.Access.Recipients(ctx, c.Record, rule, true)
	}
	return m.vote(ctx, c, approval.Override, approval.Voted{Sure: sure, Override: reason})
}

func (m *Manager) vote(ctx context.Context, c *Card, action approval.Action, vote approval.Voted) (_ reply.Reply, err error) {
	if vote.By, err = m.checkCurrent(ctx, c, action, access.Fresh); err != nil {
		return reply.Reply{}, err
	}
	// An override that has waited for other votes lapses once its condition no longer holds.
	var closed error
	if _, overridden := c.Overridden(); overridden || action == approval.Override {
		closed = m.Access.CheckOverrideOpen(ctx, m.Member(c.Requester), m.ToolOf(c), c.Context, m.Now())
	}
	if refused, ok := refusal.As(closed); closed != nil && (action == approval.Override || !ok || refused.Code.Temporary()) {
		return reply.Reply{}, closed
	}
	vote.By.Overrider = vote.By.Overrider && closed == nil
	effects, err := m.apply(ctx, c, vote)
	if check, asked := approval.Find[approval.CheckVoters](effects); asked {
		if vote.Earlier, err = m.rightsOf(ctx, c, check.Voters, closed == nil); err == nil {
			effects, err = m.apply(ctx, c, vote)
		}
	}
	if _, deciding := approval.Find[approval.Recheck](effects); deciding {
		return m.recheck(ctx, c, occasion{&vote, func(write approval.PreparedWrite, claim approval.Claim) approval.Event {
			return approval.Rechecked{Vote: vote, Write: write, Claim: claim}
		}})
	}
	shown := m.Show(c)
	if unchanged, ok := approval.Find[approval.Unchanged](effects); ok {
		shown = shown.After(unchanged.Message).Privately()
		shown.AskAgain = unchanged.AskAgain
	}
	return shown, err
}

func (m *Manager) rightsOf(ctx context.Context, c *Card, voters []state.Party, overrideOpen bool) ([]approval.Rights, error) {
	all := make([]approval.Rights, len(voters))
	for i, voter := range voters {
		var err error
		if all[i], err = m.Access.Rights(ctx, c.Record, access.Member{Party: voter}, access.Fresh); err != nil {
			return nil, err
		}
		all[i].Overrider = all[i].Overrider && overrideOpen
	}
	return all, nil
}
