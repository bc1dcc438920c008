package card

import (
	"cmp"
	"context"
	"maps"
	"slices"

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
	var closed []string
	if _, overridden := c.Overridden(); overridden || action == approval.Override {
		var why error
		closed, why = m.closedOverrides(ctx, c)
		vote.By = withoutOverrides(vote.By, closed)
		if refused, ok := refusal.As(why); why != nil && (action == approval.Override && len(vote.By.Overrides) == 0 || !ok || refused.Code.Temporary()) {
			return reply.Reply{}, why
		}
	}
	effects, err := m.apply(ctx, c, vote)
	if check, asked := approval.Find[approval.CheckVoters](effects); asked {
		if vote.Earlier, err = m.rightsOf(ctx, c, check.Voters, closed); err == nil {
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

func (m *Manager) rightsOf(ctx context.Context, c *Card, voters []state.Party, closed []string) ([]approval.Rights, error) {
	all := make([]approval.Rights, len(voters))
	for i, voter := range voters {
		var err error
		if all[i], err = m.Access.Rights(ctx, c.Record, access.Member{Party: voter}, access.Fresh); err != nil {
			return nil, err
		}
		all[i] = withoutOverrides(all[i], closed)
	}
	return all, nil
}

// closedOverrides are the tools whose condition for an override does not hold. The error says why, or that one is in doubt.
func (m *Manager) closedOverrides(ctx context.Context, c *Card) (closed []string, why error) {
	for _, name := range slices.Sorted(maps.Keys(c.AllOverriders())) {
		tool := m.Catalog.ToolByName[cmp.Or(name, c.Tool)]
		if err := m.Access.CheckOverrideOpen(ctx, m.Member(c.Requester), asApproved(tool, c.Destructive), c.Context, m.Now()); err != nil {
			if refused, ok := refusal.As(err); !ok || refused.Code.Temporary() {
				return nil, err
			}
			closed, why = append(closed, name), err
		}
	}
	return closed, why
}

func withoutOverrides(who approval.Rights, closed []string) approval.Rights {
	who.Overrides = slices.DeleteFunc(slices.Clone(who.Overrides), func(tool string) bool { return slices.Contains(closed, tool) })
	return who
}
