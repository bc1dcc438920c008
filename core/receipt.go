package core

import (
	"context"
	"time"

	"github.com/countersign-bot/countersign/core/internal/card"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

const awaitSendEvery = 50 * time.Millisecond

// receipt is how far a call that has a RequestID has come. It is a stored format.
type receipt struct {
	// Call is a digest of what was asked.
	Call string `json:"call,omitempty"`
	// Sending stands in for Result while an approved write is under way.
	Sending state.ConfirmationID `json:"sending,omitempty"`
	Result  *Result              `json:"result,omitempty"`
	// FollowUp is still to be done, and may change Result. Remarks must then be said again.
	FollowUp *card.FollowUp `json:"follow_up,omitempty"`
	// GoesOn stands in for Result where the call has set steps going. A repeat gets the card as it stands.
	GoesOn  *card.GoesOn `json:"goes_on,omitempty"`
	Remarks []Part       `json:"remarks,omitempty"`
}

// receiptKeys are where a caller's receipt may be. It is stored under the first.
func receiptKeys(caller Caller) []string {
	switch {
	case caller.RequestID == "":
		return nil
	case caller.ReplyTo != "":
		return []string{digest.Of(caller.Platform, caller.User, caller.RequestID)}
	}
	// Schema 0002 kept an id to its session.
	return []string{digest.Of("call", caller.Platform, caller.User, caller.RequestID), digest.Of(string(sessionOf(caller)), caller.RequestID)}
}

// digest tells a repeat from another call with the same id. It is empty where there is nothing to tell: a
// platform's event ids are unique, while its idea of the thread may improve between tries.
func (c call) digest() string {
	if c.caller.RequestID == "" || c.caller.ReplyTo != "" {
		return ""
	}
	encoded, _ := jsonvalue.Marshal(append(c.asked, c.caller.Context)) // Values that are not JSON are refused by the work itself.
	return digest.Of(c.name, string(sessionOf(c.caller)), string(encoded))
}

// A call's first receipt is inserted, so that of two that race only one commits. A write's later ones replace it.
const (
	insertReceipt  = false
	replaceReceipt = true
)

// changeWithReceipt starts a commit with a receipt.
func (in *invocation) changeWithReceipt(r receipt, replace bool) (change state.Change) {
	if r.Call = in.digest; len(in.receipts) > 0 {
		change.Receipt = &state.Receipt{Key: in.receipts[0], Result: in.Keys.SealJSON(r, in.receipts[0]), Replace: replace}
	}
	return change
}

// changeWithAnswer starts a commit with a call's last receipt and its queued reply.
// A refusal that may be over by the time of a repeat is not kept, unless it is being delivered.
func (in *invocation) changeWithAnswer(t *card.Manager, result Result, replace bool) (change state.Change) {
	kept := result
	if in.Queued && in.QueuedIn != nil {
		kept = Result{Status: result.Status} // A job that runs again needs only to know that it is done.
	}
	if replace || in.Queued || !result.temporary() {
		change = in.changeWithReceipt(receipt{Result: &kept}, replace)
	}
	// Any reply also takes the controls from a prompt that is over.
	if in.Queued && (in.echoes || !result.onlyEchoes() || t.Session != nil && t.Session.HadTasks) {
		change.Jobs = []state.Job{in.replyJob(in.ReplyPlace, in.Caller.Party, in.caller.ReplyTo, result)}
	}
	return change
}

func (in *invocation) storedReceipt(t *card.Manager) (stored receipt, err error) {
	if loaded := t.Loaded.Receipt; loaded != nil {
		err = in.Keys.OpenJSON(loaded.Result, loaded.Key, &stored)
	}
	return stored, err
}

// replay gives a repeated call the first one's answer. It waits for a write that is still under way, and
// joins in a follow-up rather than wait for it, since the first call's process may have died.
func (in *invocation) replay(ctx context.Context, t *card.Manager) (Result, error) {
	for {
		first, err := in.storedReceipt(t)
		switch {
		case err != nil:
			return Result{}, err
		case first.Call != "" && first.Call != in.digest:
			reused, _ := reply.OfRefusal(refusal.New(refusal.InvalidInput, messages.RequestIDReused))
			return render(in.Language(), reused), nil
		case first.GoesOn != nil:
			return in.awaitSteps(ctx, first, nil)
		case first.FollowUp != nil:
			return in.followUp(ctx, first), nil
		case first.Result != nil:
			return *first.Result, nil
		}
		if row := t.Loaded.Confirmation; row != nil && row.ID == first.Sending {
			c, err := t.Named(ctx)
			if err != nil {
				return Result{}, err
			}
			// A platform needs no waiting for: its card will show the outcome.
			if deadline, _ := c.NextTimer(); c.Phase() != state.Executing || in.Queued || t.Now().After(deadline.At) {
				return renderFor(ctx, t, t.Show(c)), nil
			}
		}
		if err := clock.Sleep(ctx, in.Clock, awaitSendEvery); err != nil {
			return Result{}, err
		}
		if t, err = in.load(ctx, state.Query{Confirmation: first.Sending, Receipts: in.receipts}); err != nil {
			return Result{}, err
		}
		if t.Loaded.Confirmation == nil {
			return Result{}, errCardGone
		}
	}
}
