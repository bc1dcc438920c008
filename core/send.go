package core

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/present"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/visible"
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
	c.Status.Phase, c.Status.Deadline = state.Executing, t.clock().Add(allowed)
	c.Status.Due = c.Status.Deadline.Add(commitGrace)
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
		projection = project(tool, w.values, answer, nil)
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
			snapshot, err := t.store.Load(ctx, state.Query{Confirmation: id})
			if err != nil {
				return nil, err
			}
			if snapshot.Confirmation == nil {
				return nil, backoff.Permanent(errors.New("the confirmation is gone"))
			}
			if c, err = t.openCard(*snapshot.Confirmation); err != nil {
				return nil, backoff.Permanent(err)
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

// applyAnswer moves a card by what the API said. It may find that a sweep or a person got there first.
func (t *turn) applyAnswer(c *card, tool *catalog.Tool, answer request.Result, projection present.Projection) {
	status := &c.Status
	if answer.Outcome != request.NotSent {
		t.change.FactsOf, t.change.DropFacts = c.Session, true
	}
	// Once the outcome is unknown, only a 2xx says more: a refusal may be of a repeat.
	if status.Phase != state.Executing && (answer.Outcome != request.Done || status.Phase == state.Succeeded) {
		t.record(c, eventLateAnswer, nil, auditDetail{Attempts: answer.Attempts, Note: answer.Problem})
		return
	}
	problem := answer.Problem
	if tool.Response.OnlyRequester && answer.Status != 0 && problem != "" {
		problem = fmt.Sprintf("The API answered with status %d.", answer.Status)
	}
	status.Due, status.DecidedBy = time.Time{}, nil
	switch {
	case answer.Outcome == request.Done && answer.Status == http.StatusAccepted && tool.Follow != nil:
		status.Phase, status.Note = state.Accepted, "The API accepted it. I am waiting for it to finish."
		t.startFollowing(c, tool, answer)
	case answer.Outcome == request.Done:
		status.Phase, status.Note, status.Watch = state.Succeeded, doneNote(tool, answer, projection, problem), nil
	case answer.Outcome == request.Unknown || answer.Outcome == request.Refused && c.Lineage.inDoubt():
		t.leaveUnknown(c, tool, problem)
	default:
		status.Phase, status.Note, status.Watch = state.Failed, problem, nil
	}
	if data := encode(projection.Data); projection.Data != nil && len(data) <= maxKeptData {
		status.Data = t.keys.Seal(data, string(c.ID))
	}
	t.record(c, string(status.Phase), nil, auditDetail{Attempts: answer.Attempts, Note: problem})
}

func doneNote(tool *catalog.Tool, answer request.Result, projection present.Projection, problem string) string {
	note := "Done."
	if answer.Status == http.StatusAccepted {
		note = "The API accepted it."
	}
	switch {
	case problem != "":
		return note + " " + problem
	case tool.Response.OnlyRequester || projection.Text == "":
		return note
	}
	return strings.TrimSpace(note + "\n" + visible.Cut(projection.Text, maxNoteChars) + "\n" + projection.Cut)
}

// outcomeResult is the clicker's answer. What only the requester may see goes to them alone.
func (t *turn) outcomeResult(c *card, tool *catalog.Tool, answer request.Result, projection present.Projection) Result {
	result := t.resultOf(c)
	if result.Error != nil {
		refused := refuseAnswer(tool.Request.API, answer)
		result.Error.Code = refused.Code
	}
	if projection.Data != nil && t.mayRead(c) {
		result.Data = encode(projection.Data)
	}
	var private Result
	switch {
	case tokenRefused(tool.Request.API, answer):
		private = refuseAnswer(tool.Request.API, answer).result()
	case tool.Response.OnlyRequester:
		private = reply(result.Status, append(rawParts(projection, ""), plain("%s", answer.Problem))...)
	}
	private.Private = true
	return t.tellRequester(c, result, private)
}

// tellRequester adds words to the result if the caller is the requester, and otherwise sends them to the requester's conversation.
func (t *turn) tellRequester(c *card, result, words Result) Result {
	switch {
	case words.Text == "":
	case c.Requester.Identity() == t.party.Identity():
		result.Private, result.Connect = result.Private || words.Private, words.Connect
		return result.then(words.Parts...)
	case len(c.Status.Places) > 0 && !c.Status.Places[0].Approvers:
		t.deliver(c.Status.Places[0], c.Requester, "", words)
	}
	return result
}
