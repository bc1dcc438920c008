package discord

import (
	"context"
	"errors"
	"slices"

	"github.com/countersign-bot/countersign/core"
)

// directory answers for roles by fetching one member, which needs no privileged intent.
type directory struct{ guilds *guilds }

// InGroup looks in the guild where the person spoke or, after a direct message, in each of the team's.
func (d *directory) InGroup(ctx context.Context, query core.Membership) (bool, error) {
	candidates := []string{query.Workspace}
	var doubt error
	if query.Workspace == "" {
		candidates, doubt = d.guilds.team(ctx)
	}
	for _, id := range candidates {
		roles, err := d.guilds.rolesOf(ctx, id, query.User, query.Fresh)
		if slices.Contains(roles, query.Group) {
			return true, nil
		}
		doubt = errors.Join(doubt, err)
	}
	return false, doubt
}

// GroupMembers cannot say: listing members takes a privileged intent.
func (d *directory) GroupMembers(context.Context, string) (users []string, known bool, err error) {
	return nil, false, nil
}
