package core

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core/internal/present"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/visible"
)

// applyAnswer moves a card by what the API said. It may find that a sweep or a person got there first.
func (t *turn) applyAnswer(c *card, tool *catalog.Tool, answer request.Result, projection present.Projection) {
	status := &c.Status
	if answer.Outcome != request.NotSent {
		t.dropFacts(c)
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
