package slack

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/adapters/internal/cache"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/retry"
)

const (
	// keepMembers is short, and still spares a method that allows about 20 calls a minute.
	keepMembers = time.Minute
	// shareMembers is how long a decision may go on using a list that was read after its press.
	shareMembers = 5 * time.Second
	// limitPatience is how long a decision waits for Slack's rate limit, which is by the minute.
	limitPatience = 65 * time.Second
)

// directory is a [core.ProfileDirectory] of user groups and profiles.
type directory struct {
	adapter *Adapter
	members cache.Map[string, listing]
	// reading has a lock for each group, so that decisions which wait together share one answer.
	reading sync.Map
}

type listing struct {
	members []string
	asked   time.Time
}

func (d *directory) InGroup(ctx context.Context, query core.Membership) (bool, error) {
	members, err := d.list(ctx, query.Group, query.Fresh)
	return slices.Contains(members, query.User), err
}

func (d *directory) GroupMembers(ctx context.Context, group string) ([]string, bool, error) {
	members, err := d.list(ctx, group, false)
	return slices.Clone(members), err == nil, err
}

// list waits out a rate limit only for a decision on an event, whose sender would otherwise have to press again.
func (d *directory) list(ctx context.Context, group string, fresh bool) ([]string, error) {
	if kept, ok := d.members.Get(group); ok && !fresh {
		return kept.members, nil
	}
	began, forEvent := cache.Began(ctx)
	if !fresh || !forEvent {
		return d.read(ctx, group)
	}
	ctx, cancel := context.WithTimeout(ctx, limitPatience)
	defer cancel()
	lock, _ := d.reading.LoadOrStore(group, semaphore.NewWeighted(1))
	if err := lock.(*semaphore.Weighted).Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer lock.(*semaphore.Weighted).Release(1)
	if kept, ok := d.members.Get(group); ok && kept.asked.After(began) && time.Since(kept.asked) < shareMembers {
		return kept.members, nil
	}
	for {
		members, err := d.read(ctx, group)
		if limited, ok := errors.AsType[*adapters.RateLimitError](err); !ok || !retry.System.Wait(ctx, limited.Wait) {
			return members, err
		}
	}
}

func (d *directory) read(ctx context.Context, group string) ([]string, error) {
	asked := time.Now()
	members, err := d.adapter.api.GetUserGroupMembersContext(ctx, group)
	if err := d.adapter.outcome("usergroups.users.list", err); err != nil {
		return nil, err
	}
	d.members.Set(group, listing{members, asked}, keepMembers)
	return members, nil
}
