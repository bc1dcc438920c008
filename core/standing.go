package core

import (
	"context"
	"slices"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/state"
)

// standing is what one person is to one card.
type standing struct {
	requester bool
	// approver is in the roles of one of its rules, whether or not they may vote.
	approver bool
	// rules are the indexes of the requirements that their vote counts for.
	rules []int
	// accepts means that the card needs their approval as its requester.
	accepts bool
}

func (s standing) mayVote() bool { return s.accepts || len(s.rules) > 0 }

func (t *turn) standing(ctx context.Context, c *card, who member, fresh bool) (standing, error) {
	if who.Agent != "" {
		return standing{}, refuse(CodeForbidden, "An agent cannot decide on a request. A person must.")
	}
	if err := t.admitOutsider(who); err != nil {
		return standing{}, err
	}
	s := standing{requester: t.samePerson(who.Party, c.Requester)}
	s.accepts = s.requester && (c.Lineage.Unaccepted || len(c.Rules) == 0 && who.Platform == c.VotesOn)
	if who.Platform != c.VotesOn {
		return s, nil
	}
	interested := t.interested(c, catalog.Ref(who.Identity()))
	for i, rule := range c.Rules {
		if s.requester && !rule.AllowRequester {
			continue
		}
		in, err := t.inAnyRole(ctx, who, rule.Roles, fresh)
		if err != nil {
			return standing{}, err
		}
		s.approver = s.approver || in
		if in && (rule.AllowRequester || !interested) {
			s.rules = append(s.rules, i)
		}
	}
	return s, nil
}

// whyNot refuses someone who may not vote, and says who may.
func (t *turn) whyNot(c *card, s standing) *refusal {
	switch {
	case t.party.Platform != c.VotesOn:
		return refuse(CodeForbidden, "This request is decided on %s.", c.VotesOn)
	case len(c.Rules) == 0:
		return refuse(CodeForbidden, "Only %s, who asked, can decide on this.", nameOf(c.Requester))
	case s.requester:
		return refuse(CodeForbidden, "You cannot approve your own request. It needs %s.", t.needs(c))
	case s.approver:
		return refuse(CodeForbidden, "You edited this request, so you cannot approve it. It needs %s.", t.needs(c))
	}
	return refuse(CodeForbidden, "You are not an approver of this request. It needs %s.", t.needs(c))
}

func (t *turn) needs(c *card) string {
	var all []string
	for _, rule := range c.Rules {
		all = append(all, rule.describe(rule.Quorum))
	}
	return listed(all, "and")
}

// waiting says who must still approve. It is empty when the votes are enough.
func (t *turn) waiting(c *card) []string {
	var missing []string
	if (len(c.Rules) == 0 || c.Lineage.Unaccepted) && !t.voted(c, c.Requester) {
		missing = append(missing, nameOf(c.Requester))
	}
	for i, rule := range c.Rules {
		people := map[string]bool{}
		for _, vote := range c.Status.Votes {
			if slices.Contains(vote.Rules, i) {
				people[t.personKey(catalog.Ref(vote.By.Identity()))] = true
			}
		}
		if short := rule.Quorum - len(people); short > 0 {
			missing = append(missing, rule.describe(short))
		}
	}
	return missing
}

func (t *turn) voted(c *card, party state.Party) bool {
	return slices.ContainsFunc(c.Status.Votes, func(vote state.Vote) bool { return t.samePerson(vote.By, party) })
}
