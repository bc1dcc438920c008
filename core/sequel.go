package core

import (
	"context"
	"fmt"
	"slices"

	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/state"
)

// sequel is work that follows a stored outcome. Its failure leaves that outcome, and its result, as they are.
type sequel func(ctx context.Context, c *card, result Result) (Result, error)

// sequel is nil where the outcome is the end.
func (t *turn) sequel(w *approvedWrite, answer request.Result) sequel {
	tool := w.call.Tool
	refreshes := func(need *catalog.Need) bool { return slices.Contains(need.RefreshOn, answer.Status) }
	switch {
	case answer.Outcome == request.Unknown && tool.Settle != nil:
		return t.settleAtOnce
	case answer.Outcome == request.Refused && !w.card.Lineage.inDoubt() && slices.ContainsFunc(tool.Needs, refreshes):
		return func(ctx context.Context, c *card, result Result) (Result, error) {
			if c.Status.Phase != state.Failed {
				return result, nil
			}
			notice := fmt.Sprintf("The API refused the last request with status %d, so I read the record again. Nothing was sent a second time.", answer.Status)
			next, err := t.askAnew(ctx, c, tool, notice)
			if err != nil {
				return Result{}, err
			}
			return t.resultOf(next), t.commit(ctx)
		}
	case answer.Outcome == request.Done && answer.Problem == "" && t.explains(tool):
		return func(ctx context.Context, c *card, result Result) (Result, error) {
			words := reply(StatusCompleted, t.explain(ctx, tool, c.Operation.Words, project(tool, w.values, answer, filledFields(tool))))
			words.Private = tool.Response.OnlyRequester
			return t.tellRequester(c, result, words), nil
		}
	}
	return nil
}

// filledFields are owned by lookups, so a model does not see them even when the API echoes them.
func filledFields(tool *catalog.Tool) []string {
	var names []string
	for _, need := range tool.Needs {
		for _, fill := range need.Fills {
			names = append(names, fill.Name)
		}
	}
	return names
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

// Retry makes a new card for a write that failed or whose outcome is unknown. Only
// its requester may, and only once. The new card needs approving like any other;
// after an unknown outcome it keeps the idempotency key.
func (e *Engine) Retry(ctx context.Context, r ConfirmationRequest) (Result, error) {
	return e.run(ctx, "retry", r.Caller, cardQuery(r.Confirmation), func(ctx context.Context, t *turn) (Result, error) {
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
		case c.Status.Successor != "":
			return Result{}, refuse(CodeStale, "This was already tried again, on a newer card.")
		case tool == nil || tool.Fingerprint != c.Fingerprint:
			return Result{}, refuse(CodeStale, "The tool's configuration has changed since. Ask again.")
		}
		next, err := t.askAnew(ctx, c, tool, "This is another try at an earlier request.")
		if err != nil {
			return Result{}, err
		}
		return t.resultOf(next), nil
	})
}
