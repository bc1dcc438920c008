package slack

import (
	"context"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/adapters/internal/cache"
	"github.com/countersign-bot/countersign/core"
)

// keepMembers is short, and still spares a method that allows about 20 calls a minute.
const keepMembers = time.Minute

// directory is a [core.ProfileDirectory] of user groups and profiles.
type directory struct {
	adapter *Adapter
	members cache.Map[string, []string]
}

func (d *directory) InGroup(ctx context.Context, query core.Membership) (bool, error) {
	members, err := d.list(ctx, query.Group, query.Fresh)
	return slices.Contains(members, query.User), err
}

func (d *directory) GroupMembers(ctx context.Context, group string) ([]string, bool, error) {
	members, err := d.list(ctx, group, false)
	return slices.Clone(members), err == nil, err
}

func (d *directory) list(ctx context.Context, group string, fresh bool) ([]string, error) {
	if members, kept := d.members.Get(group); kept && !fresh {
		return members, nil
	}
	members, err := d.adapter.api.GetUserGroupMembersContext(ctx, group)
	if err := d.adapter.outcome("usergroups.users.list", err); err != nil {
		return nil, err
	}
	d.members.Set(group, members, keepMembers)
	return members, nil
}
