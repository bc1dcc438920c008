package core

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/countersign-bot/countersign/internal/catalog"
)

// roleQuery is asked at most once in a turn.
type roleQuery struct {
	identity, role string
	fresh          bool
}

// inAnyRole answers yes if any membership is certain, and otherwise refuses if any is in doubt.
// A decision asks for a fresh answer; listing and routing may use a cached one.
func (t *turn) inAnyRole(ctx context.Context, who member, roles []string, fresh bool) (bool, error) {
	var doubt error
	for _, role := range roles {
		query := roleQuery{who.Identity(), role, fresh}
		in, known := t.roles[query]
		if !known {
			err := t.doubts[query]
			if err == nil {
				in, err = t.inRole(ctx, who, role, fresh)
			}
			if err != nil {
				doubt = t.doubt(ctx, query, who, err)
				continue
			}
			t.roles[query] = in
		}
		if in {
			return true, nil
		}
	}
	return false, doubt
}

func (t *turn) doubt(ctx context.Context, query roleQuery, who member, err error) error {
	if t.doubts[query] == nil {
		t.doubts[query] = err
		t.warn(ctx, "a role could not be looked up", err, slog.String("role", query.role))
	}
	return refuse(CodeUnavailable, "I could not check whether %s is in %s, so nothing was done. Try again shortly.", nameOf(who.Party), query.role)
}

func (t *turn) inRole(ctx context.Context, who member, role string, fresh bool) (bool, error) {
	identities, members := t.identities(who.Party), t.catalog.Roles[role]
	if slices.ContainsFunc(identities, func(id catalog.Ref) bool { return slices.Contains(members, id) }) {
		return true, nil
	}
	var doubt error
	for _, group := range members {
		platform, kind, groupID := group.Split()
		for _, identity := range identities {
			if kind == "user" || identity.Platform() != platform {
				continue
			}
			in, err := t.inGroup(ctx, who, identity, groupID, fresh)
			if in && err == nil {
				return true, nil
			}
			doubt = errors.Join(doubt, err)
		}
	}
	return false, doubt
}

func (t *turn) inGroup(ctx context.Context, who member, identity catalog.Ref, group string, fresh bool) (bool, error) {
	platform, _, user := identity.Split()
	query := Membership{User: user, Group: group, Fresh: fresh}
	if string(identity) == who.Identity() {
		if who.groups != nil {
			return slices.Contains(who.groups, group), nil
		}
		query.Workspace = who.Workspace
	}
	directory, _ := t.directory(platform)
	if directory == nil {
		return false, fmt.Errorf("this process is not connected to %s", platform)
	}
	return directory.InGroup(ctx, query)
}

// admit refuses someone who may not use the bot at all where they are.
func (t *turn) admit(ctx context.Context, who member, fresh bool) error {
	if err := t.admitOutsider(who); err != nil {
		return err
	}
	if refused := t.checkAgent(who.Agent); who.Agent != "" && refused != nil {
		return refused
	}
	return t.allows(ctx, t.catalog.Allow, who, "This bot", fresh)
}

func (t *turn) admitOutsider(who member) error {
	if who.External && !t.catalog.Allow.External {
		return refuse(CodeForbidden, "People from outside this workspace cannot use this bot.")
	}
	return nil
}

// permit refuses someone who may not use a tool, or one of its lookups, where they are.
func (t *turn) permit(ctx context.Context, who member, tool *catalog.Tool, fresh bool) error {
	return eachTool(tool, func(used *catalog.Tool) error { return t.allows(ctx, used.Allow, who, tool.Title, fresh) })
}

func (t *turn) allows(ctx context.Context, allow catalog.Allow, who member, what string, fresh bool) error {
	if len(allow.Channels) > 0 && !slices.Contains(allow.Channels, t.channelOf(who)) {
		return refuse(CodeForbidden, "%s cannot be used in this conversation.", what)
	}
	if len(allow.Roles) == 0 {
		return nil
	}
	in, err := t.inAnyRole(ctx, who, allow.Roles, fresh)
	if err == nil && !in {
		return refuse(CodeForbidden, "%s is only for people in %s.", what, listed(allow.Roles, "or"))
	}
	return err
}

func (t *turn) channelOf(who member) catalog.Ref {
	if agent := t.catalog.Agents[who.Agent]; agent != nil {
		return agent.Channel
	}
	return catalog.ChannelRef(who.Platform, who.Channel)
}

// offers returns a test of whether the caller may start a tool. Doubt hides it.
func (t *turn) offers(ctx context.Context) func(*catalog.Tool) bool {
	return func(tool *catalog.Tool) bool { return tool.Routable && t.permit(ctx, t.requester, tool, false) == nil }
}

func (t *turn) offeredTools(ctx context.Context) []*catalog.Tool {
	offers := t.offers(ctx)
	return slices.DeleteFunc(slices.Clone(t.catalog.Tools), func(tool *catalog.Tool) bool { return !offers(tool) })
}

// startable finds a tool by name, if the caller may start it.
func (t *turn) startable(ctx context.Context, name string) (*catalog.Tool, error) {
	tool := t.catalog.ToolByName[name]
	if tool == nil || !tool.Routable {
		return nil, refuse(CodeNotFound, "There is no tool of that name. Say \"help\" to see what I can do.")
	}
	return tool, t.permit(ctx, t.requester, tool, false)
}

// eachTool visits a tool and those of its lookups, at any depth, until one fails.
func eachTool(tool *catalog.Tool, visit func(*catalog.Tool) error) error {
	if err := visit(tool); err != nil {
		return err
	}
	for _, need := range tool.Needs {
		if err := eachTool(need.Tool, visit); err != nil {
			return err
		}
	}
	return nil
}
