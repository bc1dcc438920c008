package card

import (
	"context"
	"slices"

	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/internal/state"
)

// Reconfigured lists the unsent cards that were made under an earlier configuration of their tool, apart from those of spared tools.
func (s *Set) Reconfigured(ctx context.Context, spared []string) (ids []state.ConfirmationID, err error) {
	for filter := (state.Filter{Phases: []state.Phase{state.Pending, state.Scheduled}, Limit: laterBatch}); ; {
		rows, err := s.rows(ctx, filter)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if r, err := s.Cards.Open(row, s.Keys, s.Catalog); err == nil && s.replaced(&Card{Record: r}) && !slices.Contains(spared, r.Tool) {
				ids = append(ids, r.ID)
			}
		}
		if len(rows) < filter.Limit {
			return ids, nil
		}
		filter.Before = rows[len(rows)-1].ID
	}
}

func (s *Set) replaced(c *Card) bool { return !s.sameTool(c) && c.Configured.Before(s.Configured) }

// VoidReconfigured ends the named card, if it is still one that [Set.Reconfigured] lists.
func (s *Set) VoidReconfigured(ctx context.Context) error {
	if s.Loaded.Confirmation == nil {
		return nil
	}
	c, err := s.open(ctx, *s.Loaded.Confirmation)
	if err == nil && c.At(s.Now()).Phase().Unsent() && s.replaced(c) {
		_, err = s.apply(ctx, c, approval.Voided{Reason: approval.ToolChanged})
	}
	return err
}
