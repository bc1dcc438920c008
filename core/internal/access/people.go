package access

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/policy"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/visible"
)

const (
	maxPeople      = 50
	maxQuotedChars = 120
)

// Profile has the fields of core.Profile.
type Profile struct{ User, Name, Email string }

// Profiles is core.ProfileDirectory.
type Profiles interface {
	Profile(ctx context.Context, user string) (profile Profile, found bool, err error)
	ProfileByEmail(ctx context.Context, address string) (profile Profile, found bool, err error)
}

// BareUser is as much of `user` as needs no looking up.
func BareUser(who state.Party) expr.User {
	return expr.User{ID: who.User, Name: cmp.Or(who.Name, who.User), Platform: who.Platform}
}

// User is what a tool's expressions see as `user`. Only what they read is looked up.
func (c *Checker) User(ctx context.Context, who Member, tool *catalog.Tool, freshness Freshness) (expr.User, error) {
	user := BareUser(who.Party)
	var reads expr.UserFields
	_ = tool.Walk(func(used *catalog.Tool) error { reads = reads.With(used.ReadsOfUser); return nil }) // The visit cannot fail.
	if reads.Roles {
		for _, role := range slices.Sorted(maps.Keys(c.catalog.Roles)) {
			if in, err := c.inAnyRole(ctx, who, []string{role}, freshness); err != nil {
				return user, err
			} else if in {
				user.Roles = append(user.Roles, role)
			}
		}
	}
	if addresses := c.catalog.Addresses[c.catalog.PersonOf[who.Ref()]]; len(addresses) > 0 {
		user.Email = addresses[0]
	} else if profiles := c.platforms.profiles(who.Platform); reads.Email && profiles != nil {
		profile, _, err := profiles.Profile(ctx, who.User)
		if err != nil {
			return user, c.personInDoubt(ctx, who.DisplayName(), err)
		}
		user.Email, _ = catalog.EmailAddress(profile.Email)
	}
	return user, nil
}

func (c *Checker) personInDoubt(ctx context.Context, who string, cause error) error {
	c.trace.Warn(ctx, "a person could not be looked up", cause)
	return refusal.New(refusal.Unavailable, messages.PersonInDoubt(who))
}

// peopleOf finds everyone that a rule's `people` gives, each once and in a fixed order, or refuses.
func (c *Checker) peopleOf(ctx context.Context, rule catalog.Rule, tool *catalog.Tool, env ruleEnv, votesOn string) ([]approval.Person, error) {
	if rule.People == nil {
		return nil, nil
	}
	value, _, err := rule.People.Value(env.real)
	if err != nil {
		return nil, ruleInDoubt(rule, tool, err)
	}
	shown, _, _ := rule.People.Value(env.shown) // Without it, a value is only left out of a sentence.
	name, given, quotable := policy.Name(rule, tool), asList(value), asList(shown)
	switch {
	case value == nil || value == "" || len(given) == 0:
		return nil, refusal.New(refusal.Forbidden, messages.PeopleAreNobody(name, quote(value)))
	case len(given) > maxPeople:
		return nil, refusal.New(refusal.Forbidden, messages.TooManyPeople(name, maxPeople))
	}
	found := map[string]approval.Person{}
	for i, item := range given {
		quoted := expr.Mask
		if len(quotable) == len(given) {
			quoted = quote(quotable[i])
		}
		text, isText := item.(string)
		if !isText {
			return nil, refusal.New(refusal.Forbidden, messages.PeopleUnfit(name, quoted))
		}
		switch matches, err := c.find(ctx, strings.TrimSpace(text), votesOn); {
		case err != nil:
			return nil, c.personInDoubt(ctx, quoted, err)
		case len(matches) == 0:
			return nil, refusal.New(refusal.Forbidden, messages.PersonUnknown(name, quoted))
		case len(matches) > 1:
			return nil, refusal.New(refusal.Forbidden, messages.PersonAmbiguous(name, quoted))
		default:
			if rule.People.ReadsSecret(env.shown) {
				matches[0].Name = expr.Mask
			}
			found[c.catalog.Person(matches[0].Identity)] = matches[0]
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b approval.Person) int { return cmp.Compare(a.Identity, b.Identity) }), nil
}

func asList(value any) []any {
	if list, isList := value.([]any); isList {
		return list
	}
	return []any{value}
}

func quote(value any) string {
	return visible.Cut(approval.OneLine(string(jsonvalue.Encode(value))), maxQuotedChars)
}

// find lists the different people that a name, an identity or an address may mean.
func (c *Checker) find(ctx context.Context, text, votesOn string) ([]approval.Person, error) {
	if _, listed := c.catalog.People[text]; listed {
		return c.listed(text, votesOn), nil
	}
	if identity := catalog.Ref(text); identity.IsUser() {
		return c.findIdentity(ctx, identity, votesOn)
	}
	address, valid := catalog.EmailAddress(strings.TrimPrefix(text, "email:"))
	if !valid {
		return nil, nil
	}
	matches := c.listed(c.catalog.PersonAt[address], votesOn)
	if profiles := c.platforms.profiles(votesOn); profiles != nil {
		profile, found, err := profiles.ProfileByEmail(ctx, address)
		identity := catalog.UserRef(votesOn, profile.User)
		if err != nil {
			return nil, err
		} else if found && (len(matches) == 0 || c.catalog.Person(identity) != c.catalog.Person(matches[0].Identity)) {
			matches = append(matches, c.person(identity, profile.Name))
		}
	}
	return matches, nil
}

func (c *Checker) findIdentity(ctx context.Context, identity catalog.Ref, votesOn string) ([]approval.Person, error) {
	if name, linked := c.catalog.PersonOf[identity]; linked {
		return c.listed(name, votesOn), nil
	}
	platform, _, user := identity.Split()
	profile := Profile{}
	if profiles := c.platforms.profiles(platform); profiles != nil {
		var found bool
		var err error
		if profile, found, err = profiles.Profile(ctx, user); !found || err != nil {
			return nil, err
		}
	}
	return []approval.Person{c.person(identity, profile.Name)}, nil
}

// listed is someone under `people`, by the account that they would vote with. It is empty if they have none at all.
func (c *Checker) listed(name, votesOn string) []approval.Person {
	accounts := c.catalog.People[name]
	if len(accounts) == 0 {
		return nil
	}
	voting := slices.IndexFunc(accounts, func(account catalog.Ref) bool { return account.Platform() == votesOn })
	return []approval.Person{c.person(accounts[max(voting, 0)], "")}
}

func (c *Checker) person(identity catalog.Ref, profileName string) approval.Person {
	_, _, id := identity.Split()
	return approval.Person{Identity: identity, Name: approval.OneLine(cmp.Or(c.catalog.PersonOf[identity], profileName, id))}
}
