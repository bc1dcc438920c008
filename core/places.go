package core

import (
	"context"
	"fmt"
	"slices"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/state"
)

// hostPlatform's people fetch their cards over HTTP, so none has to be delivered.
const hostPlatform = "http"

// places are where a new card is shown: the requester's conversation and its approvers' channels.
func (t *turn) places(ctx context.Context, c *card, replaced *card) ([]state.Place, error) {
	var places []state.Place
	own := placeOf(c.Requester)
	_, attached := t.directory(own.Platform)
	if own.Channel != "" && (attached || replaced != nil && slices.Contains(replaced.Status.Places, own)) {
		places = append(places, own)
	}
	var channels []catalog.Ref
	for _, rule := range c.Rules {
		channels = append(channels, rule.Channel)
	}
	if agent := t.catalog.Agents[c.Requester.Agent]; agent != nil {
		channels = append(channels, agent.Channel)
	}
	shownOn := map[string]bool{}
	for _, channel := range slices.Compact(slices.Sorted(slices.Values(channels))) {
		platform, _, id := channel.Split()
		if channel == "" || len(places) > 0 && places[0] == own && own.Platform == platform && own.Channel == id && own.Thread == "" {
			continue
		}
		delivered, err := t.delivered(ctx, platform)
		if err != nil {
			return nil, err
		}
		if delivered {
			places = append(places, state.Place{Platform: platform, Channel: id, Approvers: true})
		}
		shownOn[platform] = delivered || platform == hostPlatform
	}
	switch byAgent := c.Requester.Agent != ""; {
	case byAgent && (t.catalog.Agents[c.Requester.Agent] == nil || len(shownOn) == 0):
		return nil, refuse(CodeUnavailable, "There is no place to send the approval card: the agent has no channel. Nothing was sent.")
	case (byAgent || c.VotesOn != own.Platform) && !shownOn[c.VotesOn]:
		return nil, refuse(CodeUnavailable, "There is no place to send the approval card: the bot is not connected to %s. Nothing was sent.", c.VotesOn)
	}
	return places, nil
}

// delivered reports whether this process, or another on the same store, posts to a platform.
func (t *turn) delivered(ctx context.Context, platform string) (bool, error) {
	if _, attached := t.directory(platform); attached {
		return true, nil
	}
	worked, err := t.store.Worked(ctx, state.DeliveryQueue(platform))
	if err != nil {
		return false, fmt.Errorf("looking for a replica that serves %s: %w", platform, err)
	}
	return worked, nil
}
