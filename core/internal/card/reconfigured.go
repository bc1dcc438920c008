package card

import (
	"context"
	"slices"

	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/internal/state"
)

// Reconfigured lists the unsent cards that were made under an earlier configuration of their tool, apart from those of spared tools.
func (m *Manager) Reconfigured(ctx context.Context, spared []string) (ids []state.ConfirmationID, err error) {
	for filter := (state.Filter{Phases: []state.Phase{state.Pending, state.Scheduled}, Limit: laterBatch}); ; {
		rows, err := m.rows(ctx, filter)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if r, err := approval.Open(row, m.Keys, m.Catalog); err == nil && m.replaced(&Card{Record: r}) && !slices.Contains(spared, r.Tool) {
				ids = append(ids, r.ID)
			}
		}
		if len(rows) < filter.Limit {
			return ids, nil
		}
		filter.Before = rows[len(rows)-1].ID
	}
}

func (m *Manager) replaced(c *Card) bool { return !m.sameTool(c) && c.Configured.Before(m.Configured) }

// VoidReconfigured ends the named card, if it is still one that [Manager.Reconfigured] lists.
func (m *Manager) VoidReconfigured(ctx context.Context) error {
	if m.Loaded.Confirmation == nil {
		return nil
	}
	c, err := m.open(ctx, *m.Loaded.Confirmation)
	if err == nil && c.At(m.Now()).Phase().Unsent() && m.replaced(c) {
		_, err = m.apply(ctx, c, approval.Voided{Reason: approval.ToolChanged})
	}
	return err
}
