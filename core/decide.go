package core

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/visible"
)

// Reject ends a pending confirmation. Its requester and any of its approvers may.
func (e *Engine) Reject(ctx context.Context, r RejectRequest) (Result, error) {
	return e.run(ctx, "reject", r.Caller, cardQuery(r.Confirmation), func(ctx context.Context, t *turn) (Result, error) {
		if utf8.RuneCountInString(r.Reason) > maxReasonChars {
			return Result{}, refuse(CodeTooLarge, "A reason may have at most %d characters.", maxReasonChars)
		}
		c, err := t.pendingCard()
		if err != nil {
			return Result{}, err
		}
		if err := t.involved(ctx, c, true); err != nil {
			return Result{}, err
		}
		note := ""
		if reason := strings.TrimSpace(r.Reason); reason != "" {
			note = "Reason: " + visible.Text(strings.ReplaceAll(reason, "\r\n", "\n"))
		}
		t.end(c, state.Rejected, &t.party, note)
		return t.resultOf(c), nil
	})
}

// Cancel drops an operation in progress, or withdraws a confirmation. Only its requester may.
func (e *Engine) Cancel(ctx context.Context, r CancelRequest) (Result, error) {
	if r.Confirmation == "" {
		return e.run(ctx, "cancel", r.Caller, sessionQuery(r.Caller, r.Prompt), func(ctx context.Context, t *turn) (Result, error) {
			if err := t.enter(ctx, r.Prompt); err != nil {
				return Result{}, err
			}
			return t.cancel(ctx, t.session.task(r.Prompt), r.Prompt != "")
		})
	}
	return e.run(ctx, "cancel", r.Caller, cardQuery(r.Confirmation), func(_ context.Context, t *turn) (Result, error) {
		c, err := t.pendingCard()
		if err != nil {
			return Result{}, err
		}
		// An agent may withdraw what it asked for, but not what its person did.
		if !t.samePerson(t.party, c.Requester) || t.party.Agent != "" && t.party.Agent != c.Requester.Agent {
			return Result{}, refuse(CodeForbidden, "Only %s, who asked, can withdraw this.", nameOf(c.Requester))
		}
		return t.withdraw(c), nil
	})
}

// cancel drops a task. Where no task was named and none is waiting, it means the latest card.
func (t *turn) cancel(ctx context.Context, k *task, named bool) (Result, error) {
	if k == nil || !named && t.idle(k) {
		latest, err := t.latestCard(ctx)
		if err != nil {
			return Result{}, err
		}
		if latest != nil {
			t.remember(model.Assistant, "The request was withdrawn.")
			return t.withdraw(latest).after(plain("Cancelled: %s.", latest.Title)), nil
		}
	}
	if k == nil {
		return reply(StatusReplied, plain("There is nothing in progress to cancel. To withdraw an earlier card, press Withdraw on it.")), nil
	}
	t.session.finish(k)
	t.remember(model.Assistant, "The request was cancelled.")
	if tool := t.catalog.ToolByName[k.Tool]; tool != nil {
		return reply(StatusCancelled, plain("Cancelled: %s. Nothing was sent.", tool.Title)), nil
	}
	return reply(StatusCancelled, plain("Cancelled. Nothing was sent.")), nil
}

func (t *turn) withdraw(c *card) Result {
	t.end(c, state.Cancelled, &t.party, "Withdrawn. Nothing was sent.")
	return t.resultOf(c)
}

// Settle records whether a write with an unknown outcome happened. Anyone who could
// have approved it may. The result is completed either way, since settling worked.
func (e *Engine) Settle(ctx context.Context, r SettleRequest) (Result, error) {
	return e.run(ctx, "settle", r.Caller, cardQuery(r.Confirmation), func(ctx context.Context, t *turn) (Result, error) {
		notes := map[State]string{StateSucceeded: "Marked as done by ", StateFailed: "Marked as not done by "}
		if notes[r.Outcome] == "" {
			return Result{}, refuse(CodeInvalidInput, "The outcome must be \"succeeded\" or \"failed\".")
		}
		c, err := t.card()
		if err != nil {
			return Result{}, err
		}
		if c.Status.Phase != state.Unknown && c.Status.Phase != state.Accepted {
			return Result{}, t.stale(c)
		}
		s, err := t.standing(ctx, c, t.asMember(), true)
		if err != nil {
			return Result{}, err
		}
		if !s.maySettle(c) {
			return Result{}, refuse(CodeForbidden, "Only someone who could approve this request can say how it ended.")
		}
		t.end(c, state.Phase(r.Outcome), &t.party, notes[r.Outcome]+nameOf(t.party)+".")
		t.dropFacts(c)
		result := t.resultOf(c)
		result.Status, result.Error = StatusCompleted, nil
		return result, nil
	})
}

// maySettle leaves out a requester who could only accept an edit.
func (s standing) maySettle(c *card) bool { return len(s.rules) > 0 || len(c.Rules) == 0 && s.accepts }
