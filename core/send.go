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

// claimAndSend is the only way that a write leaves. The commit claims it: that succeeds for one caller,
// and only while the card is unchanged, the store has not been restored and an approval that it uses up has not expired.
func (in *invocation) claimAndSend(ctx context.Context, t *card.Manager, claim state.Change) (request.Result, error) {
	write := t.Write
	inTime, cancel := in.Clock.WithTimeout(ctx, write.Deadline.Sub(in.Clock.Now()))
	defer cancel()
	claim.Claims, claim.Epoch = true, t.Loaded.Epoch
	t.Session = nil // The outcome drops whatever the recheck learned.
	if err := in.commit(inTime, t, claim); err != nil {
		return request.Result{}, err
	}
	if !in.Clock.Now().Before(write.Deadline) {
		return request.Result{Outcome: request.NotSent, Problem: messages.NotSentInTime}, nil
	}
	return in.API.Send(inTime, apicall.Write, write.Call), nil
}

// sendWrite sends a card's one write, and answers with its outcome.
func (in *invocation) sendWrite(ctx context.Context, claimed *card.Manager) (Result, error) {
	// From here on, a caller that goes away must not leave the outcome unknown.
	ctx = context.WithoutCancel(ctx)
	write := claimed.Write
	answer, err := in.claimAndSend(ctx, claimed, in.changeWithReceipt(receipt{Sending: write.Card.ID}, insertReceipt))
	if err != nil {
		return Result{}, err
	}
	outcome := receipt{Remarks: remarks(claimed)}
	_, _, err = in.storeOutcome(ctx, claimed, answer, func(ctx context.Context, t *card.Manager, c *card.Card) (state.Change, error) {
		shown, followUp, err := t.Answered(ctx, c, write, answer)
		if err != nil {
			return state.Change{}, err
		}
		outcome.Result, outcome.FollowUp = new(renderFor(ctx, t, shown).after(outcome.Remarks)), followUp
		if followUp != nil {
			return in.changeWithReceipt(outcome, replaceReceipt), nil
		}
		return in.changeWithAnswer(t, *outcome.Result, replaceReceipt), nil
	})
	switch {
	case outcome.Result == nil:
		return renderFor(ctx, claimed, claimed.Show(write.Card)), nil
	case err == nil && outcome.FollowUp != nil:
		return in.followUp(ctx, outcome), nil
	}
	return *outcome.Result, nil
}

// sendStep sends a plan's step or an undo. It returns the card, and the turn that holds it, as they are afterwards.
func (in *invocation) sendStep(ctx context.Context, claimed *card.Manager) (*card.Manager, *card.Card, error) {
	ctx = context.WithoutCancel(ctx)
	answer, err := in.claimAndSend(ctx, claimed, state.Change{})
	if err != nil {
		return nil, nil, err
	}
	return in.storeOutcome(ctx, claimed, answer, func(ctx context.Context, t *card.Manager, c *card.Card) (state.Change, error) {
		return state.Change{}, t.StepAnswered(ctx, c, claimed.Write, claimed.Write.Judge(answer))
	})
}

// storeOutcome commits a write's answer on its own, to the latest version of its card,
// through races and a store's restart. take applies the answer, and starts the commit.
func (in *invocation) storeOutcome(ctx context.Context, claimed *card.Manager, answer request.Result,
	take func(context.Context, *card.Manager, *card.Card) (state.Change, error),
) (t *card.Manager, c *card.Card, err error) {
	ctx, cancel := in.Clock.WithTimeout(ctx, storeOutageWait)
	defer cancel()
	write := claimed.Write
	// attemptedHash is the audit hash that the last commit would have stored.
	var attemptedHash []byte
	store := func() error {
		change, err := take(ctx, t, c)
		if err != nil {
			return err
		}
		attemptedHash = c.AuditHash()
		return in.commit(ctx, t, change)
	}
	storeAgain := func() (err error) {
		if t, err = in.load(ctx, state.Query{Confirmation: write.Card.ID}); err != nil {
			return err
		}
		t.Access = claimed.Access                                                           // No platform is asked anything new while an outcome waits to be stored.
		if c, err = t.Named(ctx); err != nil || bytes.Equal(c.AuditHash(), attemptedHash) { // A commit whose answer was lost may have gone through.
			return err
		}
		return store()
	}
	t, c = claimed, write.Card
	err = store()
	for tried := 1; err != nil; tried++ {
		if _, final := refusal.As(err); final || !in.engine.pauses.Wait(ctx, min(in.engine.pauses.Backoff(firstStorePause, tried), maxStorePause)) {
			in.Trace.Log(ctx, slog.LevelError, "an outcome could not be stored, so it will be called unknown",
				slog.String("confirmation", string(write.Card.ID)), slog.String("outcome", string(answer.Outcome)), slog.Any("error", err))
			return nil, nil, err
		}
		err = storeAgain()
	}
	in.API.Report(ctx, write.Call.Tool.Request.API, answer)
	return t, c, nil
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
			result = result.then(render(t.Language(), later))
			result.Usage = usageOf(t)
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
