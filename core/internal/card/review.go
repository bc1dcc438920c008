package card

import (
	"cmp"
	"context"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/policy"
	"github.com/countersign-bot/countersign/internal/state"
)

// Review holds the named card against the rules and roles of now. It calls no API, and changes nothing.
func (m *Manager) Review(ctx context.Context) (review policy.Review, err error) {
	c, err := m.Named(ctx)
	if err != nil || m.outdatedFor(c) {
		return review, err
	}
	if !m.sameTool(c) {
		return policy.Review{Obstacle: policy.ToolChanged}, nil
	}
	who := m.Member(c.Requester)
	barred := cmp.Or(m.Access.MayUseBot(ctx, who, access.Cached), m.Access.MayUseTool(ctx, who, m.ToolOf(c), access.Cached))
	for _, step := range c.Steps {
		if covered := m.Catalog.ToolByName[step.Tool]; covered != nil && barred == nil {
			barred = m.Access.MayUseTool(ctx, who, covered, access.Cached)
		}
	}
	if refused, ok := refusal.As(barred); ok && refused.Code == refusal.Forbidden {
		return policy.Review{Obstacle: policy.RequesterBarred}, nil
	} else if barred != nil || c.Phase() != state.Pending {
		return review, barred
	}
	rights := make([]approval.Rights, len(c.Voters()))
	for i, voter := range c.Voters() {
		if rights[i], err = m.Access.Rights(ctx, c.Record, access.Member{Party: voter}, access.Cached); err != nil {
			return review, err
		}
	}
	recounted, lapsed := approval.Recounted(c.Record, rights)
	for _, voter := range lapsed {
		review.Lapsed = append(review.Lapsed, catalog.Ref(voter.Identity()))
	}
	for _, who := range recounted.Waiting() {
		review.Waiting = append(review.Waiting, who.String())
	}
	if refused, ok := refusal.As(m.Access.CheckApprovable(ctx, recounted)); ok {
		review.Obstacle = policy.OutOfReach + refused.Message.String()
	}
	return review, nil
}
