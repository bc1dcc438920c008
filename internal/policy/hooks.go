package policy

import (
	"fmt"
	"maps"
	"slices"

	"github.com/countersign-bot/countersign/internal/catalog"
)

// Hook is one whose events can start a tool. Its JSON is part of what `bot policy --json` prints.
type Hook struct {
	Name    string      `json:"hook"`
	Channel catalog.Ref `json:"channel"`
	// Asks means that the hook is the requester. Otherwise that is whoever presses its button.
	Asks bool `json:"asks,omitempty"`
	// Approvers are needed besides what the rules ask, and in place of the requester's own approval.
	Approvers []string `json:"approvers,omitempty"`
}

func hooksOf(c *catalog.Catalog, tool *catalog.Tool) (hooks []Hook) {
	for _, name := range slices.Sorted(maps.Keys(c.Hooks)) {
		hook := c.Hooks[name]
		described := Hook{Name: name, Channel: hook.Channel, Asks: hook.Ask != nil && hook.Ask.Tool.Name == tool.Name}
		if tool.Effect != catalog.Read {
			described.Approvers = hook.Approvers
		}
		if described.Asks || slices.ContainsFunc(hook.Offers, func(offer catalog.Offer) bool { return offer.Tool.Name == tool.Name }) {
			hooks = append(hooks, described)
		}
	}
	return hooks
}

// line follows a tool's limits on who may ask, which hold for the hook too.
func (h Hook) line() string {
	words := fmt.Sprintf("by a button of the hook %s, in %s", h.Name, h.Channel)
	if h.Asks {
		words = fmt.Sprintf("the hook %s asks by itself, as %s in %s", h.Name, catalog.UserRef(catalog.HookPlatform, h.Name), h.Channel)
	}
	if len(h.Approvers) > 0 {
		words += "; that needs " + Rule{Quorum: 1, Approvers: h.Approvers}.Demand() + " besides any rules, in place of the requester"
	}
	return words
}

// WhatHookDoes says, a line each, what a hook's events can start and whose approval that adds.
func WhatHookDoes(hook *catalog.Hook) (lines []string) {
	if hook.Off {
		lines = append(lines, "off: its secret is not set")
	}
	if hook.Ask != nil {
		lines = append(lines, "asks for "+hook.Ask.Tool.Name)
	}
	for _, offer := range hook.Offers {
		lines = append(lines, "offers "+offer.Tool.Name)
	}
	if len(hook.Approvers) > 0 {
		lines = append(lines, "needs "+Rule{Quorum: 1, Approvers: hook.Approvers}.Demand())
	}
	return slices.Compact(lines)
}
