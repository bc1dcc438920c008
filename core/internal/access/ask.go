package access

import (
	"context"
	"slices"

	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// IsOutsider reports someone from outside the workspace, unless the configuration admits those.
func (c *Checker) IsOutsider(who state.Party) bool { return who.External && !c.catalog.Allow.External }

// MayUseBot refuses someone who may not use the bot at all where they are.
func (c *Checker) MayUseBot(ctx context.Context, who Member, freshness Freshness) error {
	if c.IsOutsider(who.Party) {
		return refusal.New(refusal.Forbidden, messages.OutsiderRefused)
	}
	if IsHook(who.Party) {
		if c.catalog.Hooks[who.Agent] == nil {
			return refusal.New(refusal.Forbidden, messages.HookRemoved(who.Agent))
		}
	} else if err := checkAgent(c.catalog, who.Agent); err != nil {
		return err
	}
	return c.allows(ctx, c.catalog.Allow, who, messages.ThisBot, freshness)
}

// MayUseTool refuses someone who may not use a tool, or one of its lookups, where they are.
func (c *Checker) MayUseTool(ctx context.Context, who Member, tool *catalog.Tool, freshness Freshness) error {
	return tool.Walk(func(used *catalog.Tool) error {
		return c.allows(ctx, used.Allow, who, messages.Text(tool.Title), freshness)
	})
}

func (c *Checker) allows(ctx context.Context, allow catalog.Allow, who Member, what messages.Message, freshness Freshness) error {
	if len(allow.Channels) > 0 && !slices.Contains(allow.Channels, c.ChannelOf(who.Party)) {
		return refusal.New(refusal.Forbidden, messages.NotHere(what))
	}
	if len(allow.Roles) == 0 {
		return nil
	}
	in, err := c.inAnyRole(ctx, who, allow.Roles, freshness)
	if err == nil && !in {
		return refusal.New(refusal.Forbidden, messages.OnlyForRoles(what, messages.Or(messages.Texts(allow.Roles)...)))
	}
	return err
}

// ChannelOf is where `allow.channels` takes a party to be.
func (c *Checker) ChannelOf(who state.Party) catalog.Ref {
	if agent := c.catalog.AgentOf(who.Platform, who.Agent); agent != nil {
		return agent.Channel
	}
	return catalog.ChannelRef(who.Platform, who.Channel)
}

// Offers returns a test of whether someone may start a tool. Doubt hides it.
func (c *Checker) Offers(ctx context.Context, who Member) func(*catalog.Tool) bool {
	return func(tool *catalog.Tool) bool { return tool.Routable && c.MayUseTool(ctx, who, tool, Cached) == nil }
}

// OfferedTools lists what someone may start, in the configuration's order.
func (c *Checker) OfferedTools(ctx context.Context, who Member) []*catalog.Tool {
	offers := c.Offers(ctx, who)
	return slices.DeleteFunc(slices.Clone(c.catalog.Tools), func(tool *catalog.Tool) bool { return !offers(tool) })
}

// Startable finds a tool by name, if someone may start it.
func (c *Checker) Startable(ctx context.Context, who Member, name string) (*catalog.Tool, error) {
	tool := c.catalog.ToolByName[name]
	if tool == nil || !tool.Routable {
		if who.Agent != "" { // It has no conversation in which to ask for help.
			return nil, refusal.New(refusal.NotFound, messages.NoSuchToolForAgent)
		}
		return nil, refusal.New(refusal.NotFound, messages.NoSuchTool)
	}
	return tool, c.MayUseTool(ctx, who, tool, Cached)
}

// MayConnect refuses someone who may not give or delete a token of their own for an API.
func (c *Checker) MayConnect(who state.Party, name string) error {
	switch api := c.catalog.APIs[name]; {
	case who.Agent != "":
		return refusal.New(refusal.Forbidden, messages.AgentCannotConnect)
	case api == nil:
		return refusal.New(refusal.NotFound, messages.NoSuchAPI)
	case !api.Auth.Personal():
		return refusal.New(refusal.InvalidInput, messages.NoPersonalTokens(name))
	case c.IsOutsider(who):
		return refusal.New(refusal.Forbidden, messages.OutsiderRefused)
	}
	return nil
}
