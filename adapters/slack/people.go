package slack

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"github.com/countersign-bot/countersign/adapters"
)

const (
	keepPerson = 10 * time.Minute
	// keepFailure spares each event the wait for a lookup that has just failed.
	keepFailure   = 15 * time.Second
	keepDM        = 24 * time.Hour
	lookupTimeout = 3 * time.Second
)

// standing is what a payload says about whether its sender belongs to the workspace.
type standing int

const (
	member standing = iota
	// doubtful counts as an outsider, unless users.info says otherwise.
	doubtful
	outsider
)

// standingOf judges by the person's own team where the payload names it, and
// otherwise by any sign of a shared channel: either side's id can be in teams.
func (app identity) standingOf(ownTeam string, shared bool, teams ...string) standing {
	switch {
	case app.owns(ownTeam):
		return member
	case ownTeam != "" && app.enterprise == "":
		return outsider
	case ownTeam != "":
		return doubtful // It may be another workspace of the same organisation.
	case shared || slices.ContainsFunc(teams, func(team string) bool { return team != "" && !app.owns(team) }):
		return doubtful
	}
	return member
}

// Resolve adds the sender's name and time zone, and settles whether they are external. Where
// Slack cannot say, the event goes on as its payload left it.
func (a *Adapter) Resolve(ctx context.Context, event adapters.Event) (adapters.Event, error) {
	self, err := a.identify(ctx)
	if err != nil {
		return event, err
	}
	if person := a.person(ctx, event.From.User); person != nil {
		event.From.Name = cmp.Or(displayName(person), event.From.Name)
		event.From.Timezone = person.TZ
		if person.TeamID != "" && (!event.From.External || readOrigin(event.Interaction).Doubtful) {
			event.From.External = person.IsStranger || !self.owns(person.TeamID) && !self.owns(person.Enterprise.EnterpriseID)
		}
	}
	if event.Kind == adapters.EventCommand && isDM(event.Place.Channel) {
		// A command can be typed in two people's own conversation, where the bot cannot post.
		if dm, err := a.openDM(ctx, event.From.User); err == nil {
			event.Place.Channel, event.Direct = dm, true
		}
	}
	return event, nil
}

// person returns nil if Slack cannot say.
func (a *Adapter) person(ctx context.Context, id string) *slack.User {
	if person, kept := a.people.Get(id); kept {
		return person
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	person, err := a.api.GetUserInfoContext(ctx, id)
	if a.outcome("users.info", err) != nil {
		a.people.Set(id, nil, keepFailure)
		return nil
	}
	a.people.Set(id, person, keepPerson)
	return person
}

// openDM returns the id of a person's conversation with the bot.
func (a *Adapter) openDM(ctx context.Context, user string) (string, error) {
	if dm, kept := a.dms.Get(user); kept {
		return dm, nil
	}
	channel, _, _, err := a.api.OpenConversationContext(ctx, &slack.OpenConversationParameters{Users: []string{user}})
	if err := a.outcome("conversations.open", err); err != nil {
		return "", err
	}
	if channel == nil {
		return "", errors.New("conversations.open: the answer names no channel")
	}
	a.dms.Set(user, channel.ID, keepDM)
	return channel.ID, nil
}

func isDM(channel string) bool { return strings.HasPrefix(channel, "D") }
