package core

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/present"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/state"
)

const (
	// commitGrace is the time allowed for the commit before a send, and for the one after it.
	commitGrace = 2 * time.Second
	// storeOutageWait is how long an outcome is held for a store that is down. After that it is unknown.
	storeOutageWait = 2 * time.Minute
	maxNoteChars    = 1500
	maxKeptData     = 64 << 10
)

// approvedWrite is a write that may be sent once its approval is consumed.
type approvedWrite struct {
	card   *card
	call   request.Call
	values flow.Values
}

// claimAndSend is the only way that a write leaves. The commit consumes the approval:
// it succeeds for one caller, and only while the card is pending, unchanged and unexpired.
func (t *turn) claimAndSend(ctx context.Context) (Result, error) {
	w, c := t.write, t.write.card
	// From here on, a caller that goes away must not leave the outcome unknown.
	ctx = context.WithoutCancel(ctx)
	allowed := commitGrace + request.Budget(w.call.Tool)
	deadline := time.Now().Add(allowed)
	c.Status.Phase, c.Status.Due = state.Executing, t.clock().Add(allowed+commitGrace)
	t.watch(c, w.call.Tool, w.values)
	t.record(c, string(state.Executing), nil, auditDetail{})
	t.keepReceipt(receipt{Sending: c.ID}, false)
	t.session = nil
	if err := t.commitBy(ctx, deadline); err != nil {
		return Result{}, err
	}

	answer := request.Result{Outcome: request.NotSent, Problem: "It could not be sent in time."}
	if time.Now().Before(deadline) {
		sending, cancel := context.WithDeadline(ctx, deadline)
		answer = t.exchange(sending, "write", w.call, w.values)
		cancel()
	}
	return t.conclusion(ctx, w, answer)
}

func (t *turn) commitBy(ctx context.Context, deadline time.Time) error {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	return t.commit(ctx)
}

// conclusion stores a write's outcome on its own, and only then does what may follow from it.
func (t *turn) conclusion(ctx context.Context, w *approvedWrite, answer request.Result) (Result, error) {
	tool := w.call.Tool
	var projection present.Projection
	if answer.Outcome == request.Done && answer.Problem == "" {
		var hidden []string
		if w.card.Requester.Agent != "" {
			hidden = filledFields(tool)
		}
		projection = project(tool, w.values, answer, hidden)
	}
	sequel := t.sequel(w, answer)
	var result Result
	c, err := t.insist(ctx, w.card, func(c *card) {
		t.applyAnswer(c, tool, answer, projection)
		if result = t.outcomeResult(c, tool, answer, projection); sequel == nil {
			t.answer(result, true)
		}
	})
	if err != nil {
		t.logAt(ctx, slog.LevelError, "an outcome could not be stored, so it will be called unknown",
			slog.String("confirmation", string(w.card.ID)), slog.String("outcome", string(answer.Outcome)), slog.Any("error", err))
		return result, nil
	}
	t.tellCircuit(ctx, tool.Request.API, answer)
	if sequel == nil {
		return result, nil
	}
	if later, err := sequel(ctx, c, result); err != nil {
		t.warn(ctx, "what follows a write could not be done", err, slog.String("confirmation", string(c.ID)))
	} else {
		result = later
	}
	t.change, t.cards, t.session = state.Change{Jobs: t.change.Jobs}, nil, nil
	t.answer(result, true)
	if err := t.commit(ctx); err != nil {
		t.warn(ctx, "a reply could not be stored", err, slog.String("confirmation", string(c.ID)))
	}
	return result, nil
}

// insist applies a change to the latest version of a card until it is stored, through races and a store's restart.
func (t *turn) insist(ctx context.Context, c *card, apply func(*card)) (*card, error) {
	id, waits := c.ID, backoff.NewExponentialBackOff()
	waits.InitialInterval, waits.MaxInterval = 10*time.Millisecond, time.Second
	ctx, cancel := context.WithTimeout(ctx, storeOutageWait)
	defer cancel()
	var unsure []byte
	return backoff.Retry(ctx, func() (*card, error) {
		if c == nil {
			var err error
			if c, err = t.otherCard(ctx, id); err != nil {
				return nil, err
			} else if c == nil {
				return nil, backoff.Permanent(errors.New("the confirmation is gone"))
			}
			// A commit whose answer was lost may have gone through.
			if string(c.Status.AuditHash) == string(unsure) {
				return c, nil
			}
		}
		latest := c
		apply(latest)
		c, unsure = nil, latest.Status.AuditHash
		return latest, t.commit(ctx)
	}, backoff.WithBackOff(waits))
}
