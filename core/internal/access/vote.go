package access

import (
	"context"

	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// Rules are the tool's rules that hold for a request, and the one platform that takes their votes.
// It does no I/O, so the same values give the same rules at the recheck.
func (c *Checker) Rules(requester state.Party, tool *catalog.Tool, env *expr.Env) (rules []approval.Rule, votesOn string, err error) {
	votesOn = requester.Platform
	if agent := c.catalog.Agents[requester.Agent]; agent != nil {
		votesOn = agent.Channel.Platform()
		if len(agent.Approvers) > 0 {
			rules = append(rules, approval.Rule{Roles: agent.Approvers, Quorum: 1})
		}
	}
	for i, rule := range tool.Approval.Rules {
		if rule.When != nil {
			if holds, err := rule.When.Bool(env); err != nil {
				return nil, "", refusal.New(refusal.Forbidden, messages.RuleInDoubt(tool.Title, flow.ProblemOf(err).Message))
			} else if !holds {
				continue
			}
		}
		rules = append(rules, approval.Rule{Roles: rule.Approvers, Quorum: rule.Quorum, AllowRequester: rule.AllowRequester, Channel: rule.Channel, Number: i + 1})
		if rule.Channel != "" {
			votesOn = rule.Channel.Platform()
		}
	}
	return rules, votesOn, nil
}

// BareRights are those that need no role looked up.
func (c *Checker) BareRights(who state.Party) approval.Rights {
	return approval.Rights{Who: who, Outsider: c.IsOutsider(who)}
}

// Rights looks up which of a record's rules someone's vote counts for. With an error, they are the bare ones.
func (c *Checker) Rights(ctx context.Context, r approval.Record, who Member, freshness Freshness) (approval.Rights, error) {
	rights := c.BareRights(who.Party)
	if who.Agent != "" || rights.Outsider || who.Platform != r.VotesOn {
		return rights, nil
	}
	for i, rule := range r.Rules {
		if r.IsRequester(who.Party) && !rule.AllowRequester {
			continue
		}
		in, err := c.inAnyRole(ctx, who, rule.Roles, freshness)
		if err != nil {
			return c.BareRights(who.Party), err
		}
		rights.Approver = rights.Approver || in
		if in && (rule.AllowRequester || !r.IsRequesterOrEditor(who.Ref())) {
			rights.Rules = append(rights.Rules, i)
		}
	}
	return rights, nil
}

// CheckApprovable refuses a card that is known to be impossible to approve, or on which self-approval could not be told.
func (c *Checker) CheckApprovable(ctx context.Context, r approval.Record) error {
	requester := catalog.Ref(r.Requester.Identity())
	_, linked := c.catalog.PersonOf[requester]
	switch {
	case len(r.Rules) == 0 && !c.catalog.HasAccountOn(requester, r.VotesOn):
		return refusal.New(refusal.Forbidden, messages.NoAccountOn(r.Requester.DisplayName(), r.VotesOn))
	case r.VotesOn != r.Requester.Platform && r.Requester.Platform != AgentPlatform && !linked:
		return refusal.New(refusal.Forbidden, messages.AccountsNotLinked(r.VotesOn))
	}
	for _, rule := range r.Rules {
		if voters, known := c.possibleVoters(ctx, r, rule); known && voters < rule.Quorum {
			return refusal.New(refusal.Forbidden, messages.QuorumOutOfReach(rule.Describe(rule.Quorum), voters, r.VotesOn))
		}
	}
	return nil
}

func (c *Checker) possibleVoters(ctx context.Context, r approval.Record, rule approval.Rule) (count int, known bool) {
	people := map[string]bool{}
	for _, role := range rule.Roles {
		for _, member := range c.catalog.Roles[role] {
			identities, known := c.usersOf(ctx, member, r.VotesOn)
			if !known {
				return 0, false
			}
			for _, identity := range identities {
				if c.catalog.HasAccountOn(identity, r.VotesOn) && (rule.AllowRequester || !r.IsRequesterOrEditor(identity)) {
					people[c.catalog.Person(identity)] = true
				}
			}
		}
	}
	return len(people), true
}
