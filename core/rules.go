package core

import (
	"context"
	"fmt"
	"slices"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
)

// requirement is a rule that holds for one card. It is a stored format.
type requirement struct {
	Roles          []string    `json:"roles"`
	Quorum         int         `json:"quorum"`
	AllowRequester bool        `json:"allow_requester,omitempty"`
	Channel        catalog.Ref `json:"channel,omitempty"`
	// Rule counts the tool's rules from 1. It is zero for an agent's approvers.
	Rule int `json:"rule,omitempty"`
}

// requirements are the rules that hold, and the one platform that takes their votes.
func (t *turn) requirements(tool *catalog.Tool, env *expr.Env) ([]requirement, string, error) {
	var rules []requirement
	votesOn := t.requester.Platform
	if agent := t.catalog.Agents[t.requester.Agent]; agent != nil {
		votesOn = agent.Channel.Platform()
		if len(agent.Approvers) > 0 {
			rules = append(rules, requirement{Roles: agent.Approvers, Quorum: 1})
		}
	}
	for i, rule := range tool.Approval.Rules {
		if rule.When != nil {
			if holds, err := rule.When.Bool(env); err != nil {
				return nil, "", refuse(CodeForbidden, "An approval rule of %s could not be worked out, so the request is refused. %v", tool.Title, err)
			} else if !holds {
				continue
			}
		}
		rules = append(rules, requirement{rule.Approvers, rule.Quorum, rule.AllowRequester, rule.Channel, i + 1})
		if rule.Channel != "" {
			votesOn = rule.Channel.Platform()
		}
	}
	return rules, votesOn, nil
}

// checkReach refuses a card that is known to be impossible to approve, or on which self-approval could not be told.
func (t *turn) checkReach(ctx context.Context, c *card) error {
	requester := catalog.Ref(c.Requester.Identity())
	_, linked := t.catalog.PersonOf[requester]
	switch {
	case len(c.Rules) == 0 && !t.hasAccountOn(requester, c.VotesOn):
		return refuse(CodeForbidden, "%s has no account on %s under people, so nobody could approve this.", nameOf(c.Requester), c.VotesOn)
	case c.VotesOn != c.Requester.Platform && c.Requester.Platform != AgentPlatform && !linked:
		return refuse(CodeForbidden, "This is approved on %s, so an administrator must first list your accounts under people in the configuration.", c.VotesOn)
	}
	for _, rule := range c.Rules {
		if voters, known := t.possibleVoters(ctx, c, rule); known && voters < rule.Quorum {
			return refuse(CodeForbidden, "This needs %s, but only %d could approve it on %s, so it is refused.", rule.describe(rule.Quorum), voters, c.VotesOn)
		}
	}
	return nil
}

func (t *turn) possibleVoters(ctx context.Context, c *card, rule requirement) (count int, known bool) {
	people := map[string]bool{}
	for _, role := range rule.Roles {
		for _, listed := range t.catalog.Roles[role] {
			identities, known := t.expand(ctx, listed, c.VotesOn)
			if !known {
				return 0, false
			}
			for _, identity := range identities {
				if t.hasAccountOn(identity, c.VotesOn) && (rule.AllowRequester || !t.interested(c, identity)) {
					people[t.personKey(identity)] = true
				}
			}
		}
	}
	return len(people), true
}

// expand lists the users behind a role's member, as far as they could vote on a platform.
func (t *turn) expand(ctx context.Context, listed catalog.Ref, votesOn string) (identities []catalog.Ref, known bool) {
	platform, kind, id := listed.Split()
	if kind == "user" {
		return []catalog.Ref{listed}, true
	}
	if platform != votesOn {
		// Only a linked person could be in it and vote elsewhere.
		for identity := range t.catalog.PersonOf {
			if identity.Platform() == platform && t.hasAccountOn(identity, votesOn) {
				identities = append(identities, identity)
			}
		}
		return identities, true
	}
	directory, _ := t.directory(platform)
	if directory == nil {
		return nil, false
	}
	users, known, err := directory.GroupMembers(ctx, id)
	for _, user := range users {
		identities = append(identities, catalog.UserRef(platform, user))
	}
	return identities, known && err == nil
}

// interested reports whether an identity is the requester's or an editor's.
func (t *turn) interested(c *card, identity catalog.Ref) bool {
	same := func(other catalog.Ref) bool { return t.personKey(other) == t.personKey(identity) }
	return same(catalog.Ref(c.Requester.Identity())) || slices.ContainsFunc(c.Lineage.Editors, same)
}

func (r requirement) describe(count int) string {
	return fmt.Sprintf("%d from %s", count, listed(r.Roles, "or"))
}
