package card

import (
	"cmp"
	"context"
	"fmt"

	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/state"
)

// AdoptContext gives the turn's session the host's context, and voids all that was learned or proposed under another.
func (m *Manager) AdoptContext(ctx context.Context) error {
	given, err := m.Context()
	if given == nil || jsonvalue.Same(given, m.Session.Context) {
		return err
	}
	cards, err := m.unsent(ctx)
	if err != nil {
		return err
	}
	for _, c := range cards {
		if _, err := m.apply(ctx, c, approval.Voided{Reason: approval.ContextChanged, FoundBy: &m.Caller.Party}); err != nil {
			return err
		}
	}
	m.Session.ReadOnly = false
	m.Session.SwitchContext(given)
	return nil
}

// checkContext voids a pending card that its requester presses under another context, and with it the rest of its session.
func (m *Manager) checkContext(ctx context.Context, c *Card) error {
	if !c.IsRequester(m.Caller.Party) {
		return nil
	}
	given, err := m.Context()
	if given == nil || jsonvalue.Same(given, c.Context) {
		return err
	}
	refused := m.void(ctx, c, approval.Voided{Reason: approval.ContextChanged, FoundBy: &m.Caller.Party})
	if _, voided := refusal.As(refused); !voided || !m.speaksFor(c) {
		return refused
	}
	if err := m.OpenSession(ctx, c); err != nil {
		return err
	}
	return cmp.Or(m.AdoptContext(ctx), refused)
}

// speaksFor reports whether the caller's context is that of the card's conversation, and not of another.
func (m *Manager) speaksFor(c *Card) bool {
	return m.OwnSession == c.Session || m.Caller.Channel == "" && m.Caller.Identity() == c.Requester.Identity() && c.Requester.Agent == ""
}

// OpenSession makes a card's session the turn's, read-only, unless the turn has one already.
func (m *Manager) OpenSession(ctx context.Context, c *Card) error {
	if m.Session != nil {
		return nil
	}
	snapshot, err := m.Store.Load(ctx, state.Query{Session: c.Session})
	if err != nil {
		return fmt.Errorf("loading the requester's session: %w", err)
	}
	m.Session = session.Open(snapshot, m.Keys)
	m.Session.ReadOnly = true
	return nil
}
