package access

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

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
	named := func(person approval.Person) bool {
		return c.catalog.Person(person.Identity) == c.catalog.Person(who.Ref())
	}
	var doubt error
	for i, rule := range r.RulesNow() {
		if r.IsRequester(who.Party) && !rule.AllowRequester {
			continue
		}
		in := slices.ContainsFunc(rule.People, named)
		if !in {
			var err error
			if in, err = c.inAnyRole(ctx, who, rule.Roles, freshness); err != nil && rule.Stage() == r.StageFor(who.Party) {
				return c.BareRights(who.Party), err
			}
			doubt = cmp.Or(doubt, err)
		}
		rights.Approver = rights.Approver || in
		if in && c.mayVote(ctx, r, rule, who.Ref()) {
			rights.Rules = append(rights.Rules, i)
		}
	}
	// A doubt about another stage does not hold up someone who is known to be an approver.
	var err error
	if rights.Overrides, err = c.MayOverride(ctx, r, who, freshness); doubt != nil && !rights.Approver && len(rights.Overrides) == 0 {
		return c.BareRights(who.Party), doubt
	}
	// A doubt about the overriding roles holds up nobody but someone who has used them.
	if vote, overridden := r.Overridden(); err != nil && overridden && named(approval.Person{Identity: catalog.Ref(vote.By.Identity())}) {
		return c.BareRights(who.Party), err
	}
	return rights, nil
}

// mayVote is for someone whom a rule names. Nobody spends their one stage where a later one could not be met without them.
func (c *Checker) mayVote(ctx context.Context, r approval.Record, rule approval.Rule, identity catalog.Ref) bool {
	return r.Admits(rule, identity) && !slices.ContainsFunc(r.Rules, func(later approval.Rule) bool {
		if later.Stage() <= rule.Stage() || r.StageVotedIn(identity) > 0 {
			return false
		}
		voters := c.possibleVoters(ctx, r, later.Escalated())
		return voters[c.catalog.Person(identity)] && len(voters) <= later.Quorum
	})
}

// MayOverride names the tools of a record whose overriding roles someone is known to be in.
func (c *Checker) MayOverride(ctx context.Context, r approval.Record, who Member, freshness Freshness) (tools []string, doubt error) {
	all := r.AllOverriders()
	for _, tool := range slices.Sorted(maps.Keys(all)) {
		in, err := c.inAnyRole(ctx, who, all[tool], freshness)
		if doubt = cmp.Or(doubt, err); in {
			tools = append(tools, tool)
		}
	}
	return tools, doubt
}

// CheckApprovable refuses a card that is known to be impossible to approve, or on which self-approval could not be told.
func (c *Checker) CheckApprovable(ctx context.Context, r approval.Record) error {
	requester := catalog.Ref(r.Requester.Identity())
	_, linked := c.catalog.PersonOf[requester]
	switch {
	case (len(r.Rules) == 0 || r.RequesterToo && r.Requester.Agent != "") && !c.catalog.HasAccountOn(requester, r.VotesOn):
		return refusal.New(refusal.Forbidden, messages.NoAccountOn(r.Requester.DisplayName(), r.VotesOn))
	case r.VotesOn != r.Requester.Platform && !ActsForNobody(r.Requester) && !linked:
		return refusal.New(refusal.Forbidden, messages.AccountsNotLinked(r.VotesOn))
	}
	voters := make([]map[string]bool, len(r.Rules))
	overrides, _ := c.MayOverride(ctx, r, Member{Party: r.Requester}, Cached) // In doubt, they are none.
	for i, rule := range r.Rules {
		if rule.OfTool() && slices.Contains(overrides, rule.Tool) && r.Requester.Agent == "" {
			continue
		}
		if voters[i] = c.possibleVoters(ctx, r, rule.Escalated()); voters[i] != nil && len(voters[i]) < rule.Quorum {
			return refusal.New(refusal.Forbidden, messages.QuorumOutOfReach(rule.Describe(rule.Quorum), len(voters[i]), r.VotesOn))
		}
	}
	for i, first := range r.Rules {
		for j, second := range r.Rules {
			if first.Stage() >= second.Stage() || voters[i] == nil || voters[j] == nil {
				continue
			}
			either := maps.Clone(voters[i])
			if maps.Copy(either, voters[j]); len(either) < first.Quorum+second.Quorum {
				return refusal.New(refusal.Forbidden, messages.StagesOverlap(first.Describe(first.Quorum), second.Describe(second.Quorum)))
			}
		}
	}
	return nil
}

// possibleVoters is a set of people. It is nil if they cannot all be known.
func (c *Checker) possibleVoters(ctx context.Context, r approval.Record, rule approval.Rule) map[string]bool {
	people := map[string]bool{}
	for _, member := range c.membersOf(rule) {
		identities, known := c.usersOf(ctx, member.ref, r.VotesOn)
		if !known {
			return nil
		}
		for _, identity := range identities {
			voted := r.StageVotedIn(identity)
			if c.catalog.HasAccountOn(identity, r.VotesOn) && r.Admits(rule, identity) && (voted == 0 || voted == rule.Stage()) {
				people[c.catalog.Person(identity)] = true
			}
		}
	}
	return people
}

// ruleMember is a user or a group that a rule names, and what to call it if it has no name under `people`.
type ruleMember struct {
	ref  catalog.Ref
	name string
}

func (c *Checker) membersOf(rule approval.Rule) (members []ruleMember) {
	for _, person := range rule.People {
		members = append(members, ruleMember{person.Identity, person.Name})
	}
	for _, role := range rule.Roles {
		for _, member := range c.catalog.Roles[role] {
			name := role
			if _, kind, id := member.Split(); kind == "user" {
				name = id
			}
			members = append(members, ruleMember{member, name})
		}
	}
	return members
}
