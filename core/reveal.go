package core

import (
	"context"
	"strings"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/visible"
)

// Reveal shows a card's requester or approver what it masks: Result.Confirmation has the
// real request, and the sensitive arguments among its Details. Each use is audited.
// The result is neither stored nor queued, so show it at once, and in private.
func (e *Engine) Reveal(ctx context.Context, r ConfirmationRequest) (Result, error) {
	return e.look(ctx, "reveal", r.Caller, cardQuery(r.Confirmation), func(ctx context.Context, t *turn) (Result, error) {
		c, err := t.pendingCard()
		if err != nil {
			return Result{}, err
		}
		if err := t.involved(ctx, c, true); err != nil {
			return Result{}, err
		}
		c.quiet = true
		t.record(c, eventRevealed, &t.party, auditDetail{})
		view := t.view(c)
		view.Request, view.Masked = requestView(c.Request), false
		lines := []string{"Only you can see this."}
		if tool := t.toolOf(c); tool != nil {
			for _, name := range tool.Sensitive {
				if value, given := c.Operation.Args[name]; given {
					field, _ := tool.Input.Field(name)
					detail := Detail{field.Title, visible.Text(jsonvalue.Text(value))}
					view.Details, lines = append(view.Details, detail), append(lines, detail.Name+": "+detail.Value)
				}
			}
		}
		return Result{Status: StatusCompleted, Confirmation: view, Private: true}.saying(plain("%s", strings.Join(lines, "\n"))), nil
	})
}
