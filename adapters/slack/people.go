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
	keepPerson    = time.Minute
	keepDM        = 24 * time.Hour
	keepLocale    = 24 * time.Hour
	lookupTimeout = 3 * time.Second
	// localeTimeout is taken from the three seconds in which a form must open.
	localeTimeout = 400 * time.Millisecond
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

// Resolve adds the sender's name, time zone and locale, settles whether they are external, and names
// the people mentioned. Only users.info tells a guest from a member, so an event waits for its answer.
func (a *Adapter) Resolve(ctx context.Context, event adapters.Event) (adapters.Event, error) {
	self, err := a.identify(ctx)
	if err != nil {
		return event, err
	}
	knownOutsider := event.From.External && !readOrigin(event.Interaction).Doubtful
	// A press may be a decision, which rests on nothing older than itself.
	switch person, err := a.person(ctx, event.From.User, event.Kind == adapters.EventPress); {
	case err == nil:
		event.From.Name = cmp.Or(displayName(person), event.From.Name)
		event.From.Timezone, event.From.Locale = person.TZ, person.Locale
		if person.TeamID != "" && !knownOutsider {
			event.From.External = !self.owns(person.TeamID) && !self.owns(person.Enterprise.EnterpriseID)
		}
		event.From.External = event.From.External || person.IsStranger || person.IsRestricted || person.IsUltraRestricted || person.Deleted
	case knownOutsider, code(err) == "unknown_method": // Slack has the method. A service that only speaks its protocol may not.
	case event.From.External && permanent(err):
	default:
		return event, err
	}
	a.nameMentioned(ctx, event)
	if event.Kind == adapters.EventCommand && isDM(event.Place.Channel) {
		// A command can be typed in two people's own conversation, where the bot cannot post.
		if dm, err := a.openDM(ctx, event.From.User); err == nil {
			event.Place.Channel, event.Direct = dm, true
		}
	}
	return event, nil
}

// localeOf is for what is answered before [Adapter.Resolve], since no payload has a locale.
// Only a command waits for it: any other form is in the language of its card or question.
func (a *Adapter) localeOf(ctx context.Context, event adapters.Event) string {
	locale, known := a.locales.Get(event.From.User)
	if known || event.Kind != adapters.EventCommand {
		return locale
	}
	ctx, cancel := context.WithTimeout(ctx, localeTimeout)
	defer cancel()
	if person, err := a.person(ctx, event.From.User, false); err == nil {
		return person.Locale
	}
	return ""
}

// nameMentioned leaves the id of anyone who cannot be looked up, and tells an outsider nobody's address.
func (a *Adapter) nameMentioned(ctx context.Context, event adapters.Event) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	for i, reference := range event.References {
		if !strings.HasPrefix(reference.ID, "U") && !strings.HasPrefix(reference.ID, "W") {
			continue
		}
		if person, err := a.person(ctx, reference.ID, false); err == nil {
			event.References[i].Text = "@" + cmp.Or(displayName(person), reference.ID)
			if !event.From.External {
				event.References[i].Email = person.Profile.Email
			}
		}
	}
}

func (a *Adapter) person(ctx context.Context, id string, fresh bool) (*slack.User, error) {
	if person, kept := a.people.Get(id); kept && !fresh {
		return person, nil
	}
	person, err := a.api.GetUserInfoContext(ctx, id)
	if err := a.outcome("users.info", err); err != nil {
		return nil, err
	}
	a.people.Set(id, person, keepPerson)
	a.locales.Set(id, person.Locale, keepLocale)
	return person, nil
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
