package core

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/countersign-bot/countersign/core/internal/apicall"
	"github.com/countersign-bot/countersign/core/internal/card"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

const (
	// storeOutageWait is how long an outcome is held for a store that is down. After that it is unknown.
	storeOutageWait = 2 * time.Minute
	firstStorePause = 20 * time.Millisecond
	maxStorePause   = time.Second
)

var errCardGone = errors.New("the confirmation is no longer stored")

// claimAndSend is the only way that a write leaves. The commit consumes the approval:
// it succeeds for one caller, and only while the card is unchanged and, unless it was scheduled, unexpired.
func (in *invocation) claimAndSend(ctx context.Context, t *card.Manager) (Result, error) {
	write := t.Write
	// From here on, a caller that goes away must not leave the outcome unknown.
	ctx = context.WithoutCancel(ctx)
	inTime, cancel := in.Clock.WithTimeout(ctx, write.Deadline.Sub(in.Clock.Now()))
	defer cancel()

	claim := in.changeWithReceipt(receipt{Sending: write.Card.ID}, insertReceipt)
	if claim.Claims, claim.Epoch = true, t.Loaded.Epoch; write.Consumes {
		claim.Consumes = write.Card.ID
	}
	t.Session = nil // The outcome drops whatever the recheck learned.
	if err := in.commit(inTime, t, claim); err != nil {
		return Result{}, err
	}

	answer := request.Result{Outcome: request.NotSent, Problem: messages.NotSentInTime}
	if in.Clock.Now().Before(write.Deadline) {
		answer = in.API.Send(inTime, apicall.Write, write.Call)
	}

	outcome, err := in.storeOutcome(ctx, t, answer)
	if err != nil {
		in.Trace.Log(ctx, slog.LevelError, "an outcome could not be stored, so it will be called unknown",
			slog.String("confirmation", string(write.Card.ID)), slog.String("outcome", string(answer.Outcome)), slog.Any("error", err))
		return *outcome.Result, nil
	}
	in.API.Report(ctx, write.Call.Tool.Request.API, answer)
	if outcome.FollowUp != nil {
		return in.followUp(ctx, outcome), nil
	}
	return *outcome.Result, nil
}

// storeOutcome commits a write's answer on its own, to the latest version of its card,
// through races and a store's restart. It has a result even with an error.
func (in *invocation) storeOutcome(ctx context.Context, claimed *card.Manager, answer request.Result) (receipt, error) {
	ctx, cancel := in.Clock.WithTimeout(ctx, storeOutageWait)
	defer cancel()
	write := claimed.Write
	outcome := receipt{Remarks: remarks(claimed)}
	// attemptedHash is the audit hash that the last commit would have stored.
	var attemptedHash []byte
	store := func(t *card.Manager, c *card.Card) error {
		shown, followUp, err := t.Answered(ctx, c, write, answer)
		if err != nil {
			return err
		}
		attemptedHash = c.AuditHash()
		outcome.Result, outcome.FollowUp = new(renderFor(ctx, t, shown).after(outcome.Remarks)), followUp
		if followUp != nil {
			return in.commit(ctx, t, in.changeWithReceipt(outcome, replaceReceipt))
		}
		return in.commit(ctx, t, in.changeWithAnswer(t, *outcome.Result, replaceReceipt))
	}
	storeAgain := func() error {
		t, err := in.load(ctx, state.Query{Confirmation: write.Card.ID})
		if err != nil {
			return err
		}
		t.Access = claimed.Access // No platform is asked anything new while an outcome waits to be stored.
		c, err := t.Named(ctx)
		if err != nil || bytes.Equal(c.AuditHash(), attemptedHash) { // A commit whose answer was lost may have gone through.
			return err
		}
		return store(t, c)
	}

	err := store(claimed, write.Card)
	for tried := 1; err != nil; tried++ {
		if _, final := refusal.As(err); final || !in.engine.pauses.Wait(ctx, min(in.engine.pauses.Backoff(firstStorePause, tried), maxStorePause)) {
			break
		}
		err = storeAgain()
	}
	if outcome.Result == nil {
		outcome.Result = new(renderFor(ctx, claimed, claimed.Show(write.Card)))
	}
	return outcome, err
}

// followUp does what follows from a stored outcome, and gives the call its last answer. A repeat
// of the call may be doing the same: the first to commit wins, and both give its answer.
func (in *invocation) followUp(ctx context.Context, outcome receipt) Result {
	id := slog.String("confirmation", string(outcome.FollowUp.Card))
	result, err := in.retryRaces(ctx, state.Query{Confirmation: outcome.FollowUp.Card, Receipts: in.receipts}, func(t *card.Manager) (Result, error) {
		if stored, err := in.storedReceipt(t); err != nil {
			return Result{}, err
		} else if stored.Result != nil && stored.FollowUp == nil {
			return *stored.Result, nil
		}
		result := *outcome.Result
		switch later, err := t.Follow(ctx, *outcome.FollowUp); {
		case err != nil:
			in.Trace.Warn(ctx, "what follows a write could not be done", err, id)
			t = card.NewManager(t.Fresh())
		case later.Card != nil:
			result = renderFor(ctx, t, later).after(outcome.Remarks)
		case !later.Silent():
			result = result.then(render(later))
		}
		change := in.changeWithAnswer(t, result, replaceReceipt)
		if change.Receipt != nil && t.Loaded.Receipt != nil {
			change.Receipt.Previous = t.Loaded.Receipt.Result
		}
		return result, in.commit(ctx, t, change)
	})
	if err != nil {
		in.Trace.Warn(ctx, "a reply could not be stored", err, id)
		return *outcome.Result
	}
	return result
}
