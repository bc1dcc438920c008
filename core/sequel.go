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
