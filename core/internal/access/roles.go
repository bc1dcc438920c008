package access

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"

	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
)

type roleQuery struct{ identity, role string }

type roleAnswer struct {
	in        bool
	err       error
	freshness Freshness
}

// MayBeApprover is false for someone whom no rule can name.
func (c *Checker) MayBeApprover(ctx context.Context, who Member) bool {
	if c.catalog.RulesNamePeople {
		return true
	}
	in, _ := c.inAnyRole(ctx, who, slices.Sorted(maps.Keys(c.catalog.Roles)), Cached)
	return in
}

// inAnyRole answers yes if any membership is certain, and otherwise refuses if any is in doubt.
func (c *Checker) inAnyRole(ctx context.Context, who Member, roles []string, freshness Freshness) (bool, error) {
	var doubt error
	for _, role := range roles {
		query := roleQuery{who.Identity(), role}
		answer, asked := c.roles[query]
		if !asked || freshness == Fresh && answer.freshness == Cached {
			answer = roleAnswer{freshness: freshness}
			if answer.in, answer.err = c.inRole(ctx, who, role, freshness); answer.err != nil {
				c.trace.Warn(ctx, "a role could not be looked up", answer.err, slog.String("role", role))
			}
			c.roles[query] = answer
		}
		if answer.in {
			return true, nil
		}
		if answer.err != nil {
			doubt = refusal.New(refusal.Unavailable, messages.RoleInDoubt(who.DisplayName(), role))
		}
	}
	return false, doubt
}

func (c *Checker) inRole(ctx context.Context, who Member, role string, freshness Freshness) (bool, error) {
	accounts, members := c.catalog.Accounts(who.Ref()), c.catalog.Roles[role]
	if slices.ContainsFunc(accounts, func(account catalog.Ref) bool { return slices.Contains(members, account) }) {
		return true, nil
	}
	var doubt error
	for _, group := range members {
		platform, kind, groupID := group.Split()
		for _, account := range accounts {
			if kind == "user" || account.Platform() != platform {
				continue
			}
			in, err := c.inGroup(ctx, who, account, groupID, freshness)
			if in && err == nil {
				return true, nil
			}
			doubt = errors.Join(doubt, err)
		}
	}
	return false, doubt
}

func (c *Checker) inGroup(ctx context.Context, who Member, account catalog.Ref, group string, freshness Freshness) (bool, error) {
	platform, _, user := account.Split()
	query := Membership{User: user, Group: group, Fresh: bool(freshness)}
	if account == who.Ref() {
		if who.Groups != nil {
			return slices.Contains(who.Groups, group), nil
		}
		query.Workspace = who.Workspace
	}
	directory := c.platforms.directory(platform)
	if directory == nil {
		return false, fmt.Errorf("this process is not connected to %s", platform)
	}
	return directory.InGroup(ctx, query)
}

// usersOf lists the users behind a role's member, as far as they could vote on a platform.
func (c *Checker) usersOf(ctx context.Context, member catalog.Ref, votesOn string) (identities []catalog.Ref, known bool) {
	platform, kind, id := member.Split()
	if kind == "user" {
		return []catalog.Ref{member}, true
	}
	if platform != votesOn {
		// Only a linked person could be in it and vote elsewhere.
		for _, identity := range slices.Sorted(maps.Keys(c.catalog.PersonOf)) {
			if identity.Platform() == platform && c.catalog.HasAccountOn(identity, votesOn) {
				identities = append(identities, identity)
			}
		}
		return identities, true
	}
	listed, asked := c.members[member]
	if directory := c.platforms.directory(platform); !asked && directory != nil {
		if users, known, err := directory.GroupMembers(ctx, id); known && err == nil {
			for _, user := range users {
				identities = append(identities, catalog.UserRef(platform, user))
			}
			listed = &identities
		}
		c.members[member] = listed
	}
	if listed == nil {
		return nil, false
	}
	return *listed, true
}
