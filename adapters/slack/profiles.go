package slack

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/slack-go/slack"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/core"
)

const memberPage, mostMemberPages = 1000, 10

func (d *directory) Profile(ctx context.Context, user string) (core.Profile, bool, error) {
	person, err := d.adapter.api.GetUserInfoContext(ctx, user)
	if code(err) == "missing_scope" {
		return core.Profile{User: user}, true, nil
	}
	return d.profileOf("users.info", person, err)
}

// ProfileByEmail finds nobody in an app that lacks users:read.email. The configuration's addresses still count.
func (d *directory) ProfileByEmail(ctx context.Context, address string) (core.Profile, bool, error) {
	person, err := d.adapter.api.GetUserByEmailContext(ctx, address)
	if code(err) == "missing_scope" {
		return core.Profile{}, false, nil
	}
	return d.profileOf("users.lookupByEmail", person, err)
}

func (d *directory) profileOf(method string, person *slack.User, err error) (core.Profile, bool, error) {
	if code(err) == "user_not_found" || code(err) == "users_not_found" {
		return core.Profile{}, false, nil
	}
	if err := d.adapter.outcome(method, err); err != nil || person.Deleted || person.IsBot {
		return core.Profile{}, false, err
	}
	return core.Profile{User: person.ID, Name: displayName(person), Email: person.Profile.Email}, true, nil
}

func displayName(person *slack.User) string {
	return cmp.Or(person.Profile.DisplayName, person.RealName, person.Name)
}

// Sees reports whether a user is in a channel. Slack tells nobody else of a mention there.
func (a *Adapter) Sees(ctx context.Context, place adapters.Place, user string) (bool, error) {
	if members, kept := a.rosters.Get(place.Channel); kept && slices.Contains(members, user) {
		return true, nil
	}
	var members []string
	query := &slack.GetUsersInConversationParameters{ChannelID: place.Channel, Limit: memberPage}
	for range mostMemberPages {
		page, next, err := a.api.GetUsersInConversationContext(ctx, query)
		if err := a.outcome("conversations.members", err); err != nil {
			return false, err
		}
		if members, query.Cursor = append(members, page...), next; next == "" {
			a.rosters.Set(place.Channel, members, keepMembers)
			return slices.Contains(members, user), nil
		}
	}
	return false, errors.New("conversations.members: the channel is too large to list")
}
