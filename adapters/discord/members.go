package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/countersign-bot/countersign/adapters"
)

const memberLife = 30 * time.Second

// Resolve settles whether the sender of a direct message is external, which its payload does not say.
// The event waits while Discord cannot tell.
func (a *Adapter) Resolve(ctx context.Context, event adapters.Event) (adapters.Event, error) {
	if event.Place.Workspace != "" {
		return event, nil
	}
	// A press may be a decision, which rests on nothing older than itself.
	member, err := a.guilds.hasMember(ctx, event.From.User, event.Kind == adapters.EventPress)
	if lacksRoute(err) && len(a.guilds.named) == 0 {
		return event, nil
	}
	event.From.External = event.From.External || !member
	return event, err
}

// lacksRoute reports answers that Discord never gives, but a service that speaks only part of its protocol does:
// a 404 with none of its codes, or an object for the list of servers.
func lacksRoute(err error) bool {
	if unfit, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return unfit.Value == "object" && unfit.Field == ""
	}
	refused, ok := errors.AsType[*refusal](err)
	return ok && refused.status == http.StatusNotFound && refused.Code == 0
}

// foreign reports a server that is not among those named as the team's.
func (g *guilds) foreign(guildID string) bool {
	return guildID != "" && len(g.named) > 0 && !slices.Contains(g.named, guildID)
}

// team lists the ids of the team's servers.
func (g *guilds) team(ctx context.Context) (ids []string, err error) {
	if len(g.named) > 0 {
		return g.named, nil
	}
	joined, err := g.list(ctx)
	for _, server := range joined {
		ids = append(ids, server.ID)
	}
	return ids, err
}

// hasMember reports whether a user is in any of the team's servers.
func (g *guilds) hasMember(ctx context.Context, user string, fresh bool) (bool, error) {
	ids, doubt := g.team(ctx)
	for _, id := range ids {
		roles, err := g.rolesOf(ctx, id, user, fresh)
		if roles != nil {
			return true, nil
		}
		if !hasCode(err, discordgo.ErrCodeUnknownGuild, discordgo.ErrCodeMissingAccess) { // The bot is no longer in that one.
			doubt = cmp.Or(doubt, err)
		}
	}
	return false, doubt
}

// rolesOf is nil for someone who is not in the guild.
func (g *guilds) rolesOf(ctx context.Context, guildID, user string, fresh bool) ([]string, error) {
	key := [2]string{guildID, user}
	if roles, known := g.members.Get(key); known && !fresh {
		return roles, nil
	}
	var found member
	var roles []string
	switch err := g.lookUp(ctx, route("guilds", guildID, "members", user), &found); {
	case err == nil:
		roles = found.groups(guildID)
	case !hasCode(err, discordgo.ErrCodeUnknownMember, discordgo.ErrCodeUnknownUser):
		return nil, err
	}
	g.members.Set(key, roles, memberLife)
	return roles, nil
}
