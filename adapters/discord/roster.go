package discord

import (
	"context"
	"errors"

	"github.com/bwmarrin/discordgo"

	"github.com/countersign-bot/countersign/adapters"
)

// Sees is false for someone who is not in the server, or from whom the channel's own permissions hide it.
func (a *Adapter) Sees(ctx context.Context, place adapters.Place, user string) (bool, error) {
	var in discordgo.Channel
	if err := a.guilds.lookUp(ctx, route("channels", place.Channel), &in); err != nil || in.GuildID == "" {
		return true, err
	}
	server, err := a.guilds.withMember(ctx, in.GuildID, user)
	if hasCode(err, discordgo.ErrCodeUnknownMember, discordgo.ErrCodeUnknownUser) {
		return false, nil
	} else if err != nil {
		return true, err
	}
	// The owner needs no role and is not named here, so the server's own grant is taken as given.
	for _, role := range server.Roles {
		role.Permissions |= discordgo.PermissionViewChannel
	}
	state := discordgo.NewState()
	if err := errors.Join(state.GuildAdd(server), state.ChannelAdd(&in)); err != nil {
		return true, err
	}
	granted, err := state.UserChannelPermissions(user, in.ID)
	return granted&(discordgo.PermissionViewChannel|discordgo.PermissionAdministrator) != 0, err
}

// withMember is as much of a server as the library needs to work out one user's permissions.
func (g *guilds) withMember(ctx context.Context, guildID, user string) (*discordgo.Guild, error) {
	member := &discordgo.Member{GuildID: guildID, User: &discordgo.User{ID: user}}
	server := &discordgo.Guild{ID: guildID, Members: []*discordgo.Member{member}}
	if err := g.lookUp(ctx, route("guilds", guildID, "roles"), &server.Roles); err != nil {
		return nil, err
	}
	return server, g.lookUp(ctx, route("guilds", guildID, "members", user), member)
}
