package card

import (
	"context"
	"fmt"
	"slices"

	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// hostPlatform's people fetch their cards over HTTP, so none has to be delivered.
const hostPlatform = "http"

// places are where a new card is shown: the requester's conversation and its approvers' channels.
func (s *Set) places(ctx context.Context, r approval.Record, replacedIn []state.Place) ([]state.Place, error) {
	var places []state.Place
	own := r.Requester.Place()
	shownToRequester := own.Channel != "" && (s.Platforms.Attached(own.Platform) || slices.Contains(replacedIn, own))
	if shownToRequester {
		places = append(places, own)
	}
	var channels []catalog.Ref
	for _, rule := range r.Rules {
		channels = append(channels, rule.Channel)
	}
	agent := s.Catalog.AgentOf(r.Requester.Platform, r.Requester.Agent)
	if agent != nil {
		channels = append(channels, agent.Channel)
	}
	shownOn := map[string]bool{}
	for _, channel := range slices.Compact(slices.Sorted(slices.Values(channels))) {
		platform, _, id := channel.Split()
		if channel == "" || shownToRequester && own.Platform == platform && own.Channel == id && own.Thread == "" {
			continue
		}
		served, err := s.served(ctx, platform)
		if err != nil {
			return nil, err
		}
		if served {
			places = append(places, state.Place{Platform: platform, Channel: id, Approvers: true})
		}
		shownOn[platform] = served || platform == hostPlatform
	}
	switch byAgent := r.Requester.Agent != ""; {
	case byAgent && (agent == nil || len(shownOn) == 0):
		return nil, refusal.New(refusal.Unavailable, messages.AgentHasNoChannel)
	case (byAgent || r.VotesOn != own.Platform) && !shownOn[r.VotesOn]:
		return nil, refusal.New(refusal.Unavailable, messages.PlatformNotServed(r.VotesOn))
	}
	return places, nil
}

func (s *Set) servedElsewhere(ctx context.Context, platform string) (bool, error) {
	if platform == hostPlatform || s.Platforms.Attached(platform) {
		return false, nil
	}
	return s.served(ctx, platform)
}

// served reports whether this process, or another on the same store, posts to a platform.
func (s *Set) served(ctx context.Context, platform string) (bool, error) {
	if s.Platforms.Attached(platform) {
		return true, nil
	}
	worked, err := s.Store.Worked(ctx, state.DeliveryQueue(platform))
	if err != nil {
		return false, fmt.Errorf("looking for a replica that serves %s: %w", platform, err)
	}
	return worked, nil
}
