package card

import (
	"context"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

// Undo is a press of Undo on the named card. It ends a grant early, or else returns the task that leads to the undo's card.
func (m *Manager) Undo(ctx context.Context) (*Card, *session.Task, error) {
	c, err := m.Named(ctx)
	if err != nil {
		return nil, nil, err
	}
	rights, err := m.rights(ctx, c, approval.Undo, access.Fresh)
	if err != nil {
		return nil, nil, err
	}
	if approval.CanEndEarly(c.Record, m.Now()) {
		if _, err = m.apply(ctx, c, approval.EndedEarly{By: rights}); err == nil {
			m.goOn(c, approval.Undo)
		}
		return c, nil, err
	}
	if err := approval.Allowed(c.Record, approval.Undo, rights, m.Now()); err != nil {
		return nil, nil, m.besideIfStale(c, err)
	}
	k, err := m.undoTask(c)
	return c, k, err
}

func (m *Manager) undoTask(c *Card) (*session.Task, error) {
	if given, err := m.Context(); err != nil {
		return nil, err
	} else if given != nil && c.IsRequester(m.Caller.Party) && !jsonvalue.Same(given, c.Context) {
		return nil, refusal.New(refusal.Stale, messages.ContextChangedSince)
	}
	// An id from one system must not be taken to another.
	tool := m.Catalog.ToolByName[c.Undo.Tool]
	if tool == nil || m.toolToRead(c, 0) == nil {
		return nil, refusal.New(refusal.Stale, messages.Sentences(messages.CannotUndo, messages.StepReconfigure))
	}
	op, err := approval.UndoOperation(c.Record)
	if err != nil {
		return nil, refusal.New(refusal.InvalidInput, messages.Sentences(messages.CannotUndo, flow.ProblemOf(err).Message))
	}
	op.Started, op.Seed = m.Loaded.Now, m.Random.Text()
	op.Picks, err = flow.GivenPicks(tool, c.Undo.Picks)
	return &session.Task{Operation: op, Epoch: m.AskedIn(), Origin: approval.UndoOrigin(c.Record, m.Loaded.Epoch), Context: c.Context}, err
}

// checkNotUndone is for an undo that may have waited for a pick. Its card is stored with the undone one, so two cannot race.
func (s *Set) checkNotUndone(ctx context.Context, origin approval.Origin) error {
	undone, err := s.load(ctx, origin.Undoes)
	if undone == nil || len(origin.Tries) > 0 {
		return err
	}
	if by, _ := approval.UndoneBy(undone.Record); by != "" {
		return refusal.New(refusal.Stale, messages.AlreadyUndone)
	}
	return err
}
