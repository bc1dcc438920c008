package core

import (
	"context"

	"github.com/countersign-bot/countersign/core/internal/card"
	"github.com/countersign-bot/countersign/core/internal/conversation"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/internal/policy"
	"github.com/countersign-bot/countersign/internal/state"
)

// Confirm records a vote. The vote that completes the approval has the facts
// checked again and, if nothing that matters has changed, sends the stored request.
// Once sending has begun, cancelling ctx does not stop it. It waits up to 20 seconds
// for a plan to end, and then gives [StatusExecuting].
func (e *Engine) Confirm(ctx context.Context, r ConfirmRequest) (Result, error) {
	return e.run(ctx, callOf("confirm", r.Caller, r.Confirmation, r.Destructive), card.Query(r.Confirmation), func(ctx context.Context, t *card.Manager) (reply.Reply, error) {
		return t.Confirm(ctx, r.Destructive)
	})
}

// Override is [Engine.Confirm] by someone in the tool's `override` roles. It stands in for the votes of
// the tool's own rules and for nothing else, so the confirmation may go on waiting for others.
func (e *Engine) Override(ctx context.Context, r OverrideRequest) (Result, error) {
	return e.run(ctx, callOf("override", r.Caller, r.Confirmation, r.Reason, r.Destructive), card.Query(r.Confirmation), func(ctx context.Context, t *card.Manager) (reply.Reply, error) {
		return t.Override(ctx, r.Reason, r.Destructive)
	})
}

// Reject ends a pending confirmation. Its requester and any of its approvers may.
func (e *Engine) Reject(ctx context.Context, r RejectRequest) (Result, error) {
	return e.run(ctx, callOf("reject", r.Caller, r.Confirmation, r.Reason), card.Query(r.Confirmation), func(ctx context.Context, t *card.Manager) (reply.Reply, error) {
		return t.Reject(ctx, r.Reason)
	})
}

// Cancel drops an operation in progress, or withdraws a confirmation. Only its requester may.
func (e *Engine) Cancel(ctx context.Context, r CancelRequest) (Result, error) {
	if r.Confirmation == "" {
		return e.run(ctx, callOf("cancel", r.Caller, r.Confirmation, r.Prompt), sessionQuery(r.Caller, r.Prompt), entering(r.Prompt, func(ctx context.Context, c *conversation.Conversation) (reply.Reply, error) {
			return c.Cancel(ctx, r.Prompt)
		}))
	}
	return e.run(ctx, callOf("cancel", r.Caller, r.Confirmation, r.Prompt), card.Query(r.Confirmation), func(ctx context.Context, t *card.Manager) (reply.Reply, error) {
		c, err := t.Named(ctx)
		if err != nil {
			return reply.Reply{}, err
		}
		return t.Withdraw(ctx, c)
	})
}

// Edit replaces a pending confirmation with one that has other arguments and no
// votes. The requester and the approvers may. An approver who edits can no longer
// vote under a rule that excludes the requester, and the requester must accept the edit.
func (e *Engine) Edit(ctx context.Context, r EditRequest) (Result, error) {
	return e.run(ctx, callOf("edit", r.Caller, r.Confirmation, r.Args, r.Typed), card.Query(r.Confirmation), func(ctx context.Context, t *card.Manager) (reply.Reply, error) {
		return conversation.Edit(ctx, t, r.Args, r.Typed)
	})
}

// EditForm returns a pending confirmation's fields and their values in Result.Form,
// to someone who may edit it. It calls no model or API.
func (e *Engine) EditForm(ctx context.Context, r ConfirmationRequest) (Result, error) {
	return e.runWithoutReceipt(ctx, "edit_form", r.Caller, card.Query(r.Confirmation), conversation.EditForm)
}

// Reveal shows a card's requester or approver what it masks: Result.Confirmation has the
// real request, and the sensitive arguments among its Details. Each use is audited.
// The result is neither stored nor queued, so show it at once, and in private.
func (e *Engine) Reveal(ctx context.Context, r ConfirmationRequest) (Result, error) {
	return e.runWithoutReceipt(ctx, "reveal", r.Caller, card.Query(r.Confirmation), func(ctx context.Context, t *card.Manager) (reply.Reply, error) {
		return t.Reveal(ctx)
	})
}

// Settle records whether a write with an unknown outcome happened. Anyone who could
// have approved it may. The result is completed either way, since settling worked.
func (e *Engine) Settle(ctx context.Context, r SettleRequest) (Result, error) {
	return e.run(ctx, callOf("settle", r.Caller, r.Confirmation, r.Outcome, r.Step, r.Undo), card.Query(r.Confirmation), func(ctx context.Context, t *card.Manager) (reply.Reply, error) {
		return t.Settle(ctx, state.Phase(r.Outcome), r.Step, r.Undo)
	})
}

// Retry makes a new card for a write that failed or whose outcome is unknown. Only
// its requester may, and not while a later try is open or was sent. The new card needs
// approving like any other; after an unknown outcome it keeps the idempotency key.
func (e *Engine) Retry(ctx context.Context, r ConfirmationRequest) (Result, error) {
	return e.run(ctx, callOf("retry", r.Caller, r.Confirmation), card.Query(r.Confirmation), func(ctx context.Context, t *card.Manager) (reply.Reply, error) {
		return t.Retry(ctx)
	})
}

// Undo reverses a write that is done. Its requester and its approvers may. Access that was to end by itself ends now,
// with no card. Any other undo is the caller's own request, under the rules of the undo's tool, and can be made once.
func (e *Engine) Undo(ctx context.Context, r ConfirmationRequest) (Result, error) {
	query := card.Query(r.Confirmation)
	query.Session = sessionOf(r.Caller)
	return e.run(ctx, callOf("undo", r.Caller, r.Confirmation), query, conversation.Undo)
}

// Confirmation returns a confirmation as it stands, with the Status and Text that
// fit its state. The caller may be empty; the requester also gets the write's Data.
// It changes nothing and calls no model or API.
func (e *Engine) Confirmation(ctx context.Context, r ConfirmationRequest) (Result, error) {
	in := e.invoke("confirmation", r.Caller)
	if r.Caller.User != "" {
		if refused, ok := reply.OfRefusal(in.identify()); ok {
			return render(in.Language(), refused), nil
		}
	}
	t, err := in.load(ctx, card.Query(r.Confirmation))
	if err != nil {
		return Result{}, err
	}
	c, err := t.Named(ctx)
	if refused, ok := reply.OfRefusal(err); ok {
		return render(in.Language(), refused), nil
	} else if err != nil {
		return Result{}, err
	}
	return renderFor(ctx, t, t.Show(c)), nil
}

// explain is behind `bot policy`. The question's tool must exist.
func (e *Engine) explain(ctx context.Context, q policy.Question) (policy.Answer, error) {
	platform, _, user := q.Person.Split()
	in := e.invoke("explain", Caller{Platform: platform, User: user, Channel: q.Channel, Groups: q.Groups, Context: q.Context})
	if platform == HookPlatform && in.Catalog.Hooks[user] != nil {
		in = e.invokeAsHook("explain", user)
	} else if err := in.identify(); err != nil {
		return policy.Answer{}, err
	}
	defer in.API.Close(ctx)
	t, err := in.load(ctx, state.Query{})
	if err != nil {
		return policy.Answer{}, err
	}
	return t.ExplainPolicy(ctx, in.Catalog.ToolByName[q.Tool], q)
}
