package access

import (
	"cmp"
	"context"

	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/state"
)

// Recipients are those who can vote under a rule, by their accounts on the platform that takes the votes.
// A group stays one recipient unless singly is set and its members can be listed.
func (c *Checker) Recipients(ctx context.Context, r approval.Record, rule approval.Rule, singly bool) (to []state.Recipient) {
	for _, member := range c.membersOf(rule) {
		platform, kind, id := member.ref.Split()
		var identities []catalog.Ref
		known := false
		if kind == "user" || singly && platform == r.VotesOn {
			identities, known = c.usersOf(ctx, member.ref, r.VotesOn)
		} else if platform != r.VotesOn {
			identities = c.linkedMembers(ctx, member.ref, r.VotesOn)
		}
		if !known && platform == r.VotesOn {
			to = append(to, state.Recipient{ID: id, Group: true, Name: member.name})
		}
		for _, identity := range identities {
			if account, has := c.catalog.AccountOn(identity, r.VotesOn); has && c.mayVote(ctx, r, rule, identity) {
				_, _, user := account.Split()
				name := user
				if kind == "user" {
					name = member.name
				}
				to = append(to, state.Recipient{ID: user, Name: cmp.Or(c.catalog.PersonOf[identity], name)})
			}
		}
	}
	return to
}

// linkedMembers are those in another platform's group who have an account where the votes are taken.
func (c *Checker) linkedMembers(ctx context.Context, group catalog.Ref, votesOn string) (members []catalog.Ref) {
	_, _, id := group.Split()
	candidates, _ := c.usersOf(ctx, group, votesOn)
	for _, identity := range candidates {
		if in, err := c.inGroup(ctx, Member{}, identity, id, Cached); in && err == nil {
			members = append(members, identity)
		}
	}
	return members
}
