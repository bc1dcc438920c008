package core

import (
	"context"
	"time"

	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/state"
)

const awaitSendEvery = 50 * time.Millisecond

// receipt is the stored answer to a call that has a RequestID.
type receipt struct {
	Result *Result `json:"result,omitempty"`
	// Sending stands in for Result while an approved write is under way.
	Sending state.ConfirmationID `json:"sending,omitempty"`
}

func receiptKey(caller Caller) string {
	switch {
	case caller.RequestID == "":
		return ""
	case caller.ReplyTo != "":
		// A platform's event ids are unique, while its idea of the thread may improve between tries.
		return digest.Of(caller.Platform, caller.User, caller.RequestID)
	}
	return digest.Of(string(sessionOf(caller)), caller.RequestID)
}

// answer adds the receipt and the queued reply to the turn's commit.
func (t *turn) answer(result Result, replace bool) {
	queued := t.caller.ReplyTo != ""
	if replace || queued || !result.Error.passing() {
		t.keepReceipt(receipt{Result: &result}, replace)
	}
	if queued {
		t.deliver(t.replyPlace(), t.party, t.caller.ReplyTo, result)
	}
}

func (t *turn) keepReceipt(r receipt, replace bool) {
	if t.receipt != "" {
		t.change.Receipt = &state.Receipt{Key: t.receipt, Result: t.seal(r, t.receipt), Replace: replace}
	}
}

// replay gives the first answer to a repeated call, waiting for it if its write is still under way.
func (t *turn) replay(ctx context.Context) (Result, error) {
	var first receipt
	if err := t.open(t.snapshot.Receipt, t.receipt, &first); err != nil {
		return Result{}, err
	}
	if first.Result != nil {
		return *first.Result, nil
	}
	for {
		next, err := t.load(ctx, state.Query{Confirmation: first.Sending, Receipt: t.receipt})
		if err != nil {
			return Result{}, err
		}
		var latest receipt
		if t.open(next.snapshot.Receipt, t.receipt, &latest) == nil && latest.Result != nil {
			return *latest.Result, nil
		}
		c, err := next.card()
		if err != nil {
			return Result{}, err
		}
		// A platform needs no waiting for: its card will show the outcome.
		if c.Status.Phase != state.Executing || t.caller.ReplyTo != "" || next.now.After(c.Status.Due) {
			return next.resultOf(c), nil
		}
		if err := pause(ctx, awaitSendEvery); err != nil {
			return Result{}, err
		}
	}
}
