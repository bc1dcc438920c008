package core

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/state"
)

// Confirmation returns a confirmation as it stands, with the Status and Text that
// fit its state. The caller may be empty; the requester also gets the write's Data.
// It changes nothing and calls no model or API.
func (e *Engine) Confirmation(ctx context.Context, r ConfirmationRequest) (Result, error) {
	c := e.newCall("confirmation", r.Caller)
	if r.Caller.User != "" {
		if refused := c.identify(); refused != nil {
			return refused.result(), nil
		}
	}
	t, err := c.load(ctx, cardQuery(r.Confirmation))
	if err != nil {
		return Result{}, err
	}
	found, err := t.card()
	if err != nil {
		return asResult(Result{}, err)
	}
	return t.resultOf(found), nil
}

func (t *turn) view(c *card) *Confirmation {
	view := &Confirmation{
		ID: string(c.ID), State: State(c.Status.Phase), Tool: c.Tool, Title: c.Title, Destructive: c.Destructive,
		Summary: c.Summary, Details: c.Details, Notices: c.Lineage.Notices,
		Request: requestView(c.shown()), Masked: c.Masked, Editable: c.Editable, Hash: c.hash,
		RequestedBy: personOf(c.Requester), Agent: c.Requester.Agent, ApprovedBy: []string{}, VotesOn: c.VotesOn,
		Note: c.Status.Note, Successor: string(c.Status.Successor), CreatedAt: c.CreatedAt, ExpiresAt: c.ExpiresAt,
	}
	for _, vote := range c.Status.Votes {
		view.ApprovedBy, view.Approvers = append(view.ApprovedBy, vote.By.User), append(view.Approvers, personOf(vote.By))
	}
	if by := c.Status.DecidedBy; by != nil {
		view.DecidedBy = new(personOf(*by))
	}
	if t.overdue(c) {
		view.State, view.Note = StateExpired, expiredNote
	} else if c.Status.Phase == state.Pending {
		view.Waiting = t.waiting(c)
	}
	view.Actions, view.Reason = []Action{}, strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(view.Note, "Done."), "Withdrawn."))
	offer := func(action Action, when bool) {
		if when {
			view.Actions = append(view.Actions, action)
		}
	}
	pending := view.State == StatePending
	offer(ActionApprove, pending)
	offer(ActionReject, pending)
	offer(ActionEdit, pending && c.Editable)
	offer(ActionWithdraw, pending)
	offer(ActionReveal, pending && c.Masked)
	offer(ActionSettle, view.State == StateUnknown || view.State == StateAccepted)
	offer(ActionRetry, (view.State == StateUnknown || view.State == StateFailed) && view.Successor == "")
	return view
}

const (
	expiredNote = "Nobody approved it in time, so nothing was sent."
	unknownNote = "This may or may not have happened. Check in the other system before you try again."
)

// overdue is a card that has expired, though the sweep has not said so yet.
func (t *turn) overdue(c *card) bool {
	return c.Status.Phase == state.Pending && !c.ExpiresAt.After(t.now)
}

// resultOf is the answer that a card's state gives.
func (t *turn) resultOf(c *card) Result {
	view := t.view(c)
	result := Result{Confirmation: view}
	words := []string{view.Summary}
	switch view.State {
	case StatePending:
		result.Status = StatusNeedsConfirmation
		words = slices.Concat(view.Notices, words)
		for _, detail := range view.Details {
			words = append(words, detail.Name+": "+detail.Value)
		}
		words = append(words, fmt.Sprintf("Waiting for approval by %s.", listed(view.Waiting, "and")))
	case StateExecuting:
		result.Status, words = StatusUnknown, append(words, "Approved, and being sent.")
	case StateSucceeded, StateAccepted:
		result.Status = StatusCompleted
		if t.mayRead(c) && len(c.Status.Data) > 0 {
			result.Data, _ = t.keys.Open(c.Status.Data, string(c.ID)) // Its state is the answer; the data is a courtesy.
		}
	case StateUnknown:
		result.Status = StatusUnknown
	case StateRejected:
		result.Status, words = StatusRejected, append(words, "Rejected. Nothing was sent.")
	case StateCancelled:
		result.Status = StatusCancelled
	case StateFailed:
		result.Status, result.Error = StatusFailed, &Failure{Code: CodeAPIError, Message: view.Note}
	default:
		result.Status, result.Error = StatusFailed, &Failure{Code: CodeStale, Message: view.Note}
	}
	return result.saying(echo("%s", strings.TrimSpace(strings.Join(append(words, view.Note), "\n"))))
}

// mayRead reports whether the caller may see the write's result.
func (t *turn) mayRead(c *card) bool {
	tool := t.toolOf(c)
	return t.samePerson(t.party, c.Requester) || t.party.User != "" && tool != nil && !tool.Response.OnlyRequester
}

// stale refuses a press on a card that is past it.
func (t *turn) stale(c *card) *refusal {
	reasons := map[State]string{
		StatePending:    "is still waiting for approval",
		StateExecuting:  "is already approved and is being sent",
		StateAccepted:   "was already approved and sent",
		StateSucceeded:  "was already approved and is done",
		StateFailed:     "was already approved, and failed",
		StateUnknown:    "was already approved, and its outcome is unknown",
		StateRejected:   "was already rejected",
		StateCancelled:  "was withdrawn",
		StateExpired:    "has expired",
		StateSuperseded: "is no longer current",
	}
	view := t.view(c)
	refused := refuse(CodeStale, "This request %s, so that did nothing.", reasons[view.State])
	if view.State == StateSuperseded {
		refused.Message += " " + view.Note
	}
	return refused.with(Result{Confirmation: view})
}
