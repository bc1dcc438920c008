package discord

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/countersign-bot/countersign/adapters/internal/cache"
	"github.com/countersign-bot/countersign/core"
)

const memberLife = 30 * time.Second

// directory answers for roles by fetching one member, which needs no privileged intent.
type directory struct {
	guilds  *guilds
	members cache.Map[[2]string, []string]
}

// InGroup looks in the guild where the person spoke or, after a direct message, in each of the bot's.
func (d *directory) InGroup(ctx context.Context, query core.Membership) (bool, error) {
	candidates := []guild{{ID: query.Workspace}}
	var doubt error
	if query.Workspace == "" {
		candidates, doubt = d.guilds.list(ctx)
	}
	for _, g := range candidates {
		roles, err := d.rolesOf(ctx, g.ID, query)
		if slices.Contains(roles, query.Group) {
			return true, nil
		}
		doubt = errors.Join(doubt, err)
	}
	return false, doubt
}

func (d *directory) rolesOf(ctx context.Context, guildID string, query core.Membership) ([]string, error) {
	key := [2]string{guildID, query.User}
	if roles, known := d.members.Get(key); known && !query.Fresh {
		return roles, nil
	}
	var found member
	var roles []string
	switch err := d.guilds.lookUp(ctx, route("guilds", guildID, "members", query.User), &found); {
	case err == nil:
		roles = found.groups(guildID)
	case !hasCode(err, discordgo.ErrCodeUnknownMember, discordgo.ErrCodeUnknownUser):
		return nil, err
	}
	d.members.Set(key, roles, memberLife)
	return roles, nil
}

// GroupMembers cannot say: listing members takes a privileged intent.
func (d *directory) GroupMembers(context.Context, string) (users []string, known bool, err error) {
	return nil, false, nil
}
