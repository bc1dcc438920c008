package core

import (
	"cmp"
	"context"
	"slices"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/state"
)

// Retry makes a new card for a write that failed or whose outcome is unknown. Only
// its requester may, and not while an earlier try is open or was sent. The new card needs approving like any other;
// after an unknown outcome it keeps the idempotency key.
func (e *Engine) Retry(ctx context.Context, r ConfirmationRequest) (Result, error) {
	query := cardQuery(r.Confirmation)
	query.PendingOf = string(catalog.UserRef(r.Caller.Platform, r.Caller.User))
	return e.run(ctx, "retry", r.Caller, query, func(ctx context.Context, t *turn) (Result, error) {
		c, err := t.card()
		if err != nil {
			return Result{}, err
		}
		tool := t.toolOf(c)
		switch {
		case t.party.Agent != "" || !t.samePerson(t.party, c.Requester):
			return Result{}, refuse(CodeForbidden, "Only %s, who asked, can try this again.", nameOf(c.Requester))
		case c.Status.Phase != state.Failed && c.Status.Phase != state.Unknown:
			return Result{}, t.stale(c)
		case tool == nil || tool.Fingerprint != c.Fingerprint:
			return Result{}, refuse(CodeStale, "The tool's configuration has changed since. Ask again.")
		}
		if err := cmp.Or(t.checkUnrepeated(ctx, c), t.checkOpenCards()); err != nil {
			return Result{}, err
		}
		next, err := t.askAnew(ctx, c, tool, "This is another try at an earlier request.")
		if err != nil {
			return Result{}, err
		}
		return t.resultOf(next), nil
	})
}

// checkUnrepeated refuses unless every later card of this write ended unsent.
func (t *turn) checkUnrepeated(ctx context.Context, c *card) error {
	unsent := []state.Phase{state.Rejected, state.Cancelled, state.Expired, state.Superseded}
	for c.Status.Successor != "" {
		var err error
		if c, err = t.otherCard(ctx, c.Status.Successor); err != nil {
			return err
		}
		if c == nil || !slices.Contains(unsent, c.Status.Phase) {
			return refuse(CodeStale, "This was already tried again, on a newer card.")
		}
	}
	return nil
}

// askAnew makes a new card, from fresh facts, for a write that failed or whose outcome is unknown.
func (t *turn) askAnew(ctx context.Context, c *card, tool *catalog.Tool, notice string) (*card, error) {
	if err := t.borrowSession(ctx, c); err != nil {
		return nil, err
	}
	if !sameObject(t.session.Context, c.Context) {
		return nil, refuse(CodeStale, "The conversation's context has changed since. Ask again.")
	}
	// Writing the session makes this race with a change of its context, which would miss the new card.
	t.session.borrowed, t.session.written, t.session.HasCards, t.session.facts = false, true, true, facts{dropped: true}
	if err := t.actFor(ctx, c, tool); err != nil {
		return nil, err
	}
	values, err := t.pinned(ctx, c, tool)
	if err != nil {
		return nil, err
	}
	notices := []string{notice}
	if again, err := t.draft(tool, values.At(c.Prepared, c.Operation.Seed)); err == nil {
		notices = append(notices, differences(c.draft, again)...)
	}
	next, err := t.renew(ctx, c, tool, values, t.inherit(c, notices))
	if err != nil {
		return nil, asRefusal(err)
	}
	t.record(c, eventReplaced, &t.party, auditDetail{Successor: next.ID})
	return next, nil
}
