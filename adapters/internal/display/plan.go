package display

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

var onFailure = map[string]messages.Message{
	"stop": messages.CardFailureStops, "continue": messages.CardFailureGoesOn, "undo": messages.CardFailureUndoes,
}

// Overview sums a plan up: how many requests it has, what a failure does, and how many end by themselves.
func Overview(c *core.Confirmation) messages.Message {
	words, timed := []messages.Message{messages.CardRequests(len(c.Steps))}, 0
	if len(c.Steps) > 1 {
		words = append(words, onFailure[c.OnFailure])
	}
	for _, step := range c.Steps {
		if step.Undo != nil && step.Undo.After != "" {
			timed++
		}
	}
	if timed > 0 {
		words = append(words, messages.CardStepsThatEnd(timed))
	}
	return messages.Sentences(words...)
}

var stepStates = map[core.State]messages.Message{
	core.StateWaiting: messages.CardStepWaiting, core.StateExecuting: messages.CardStepExecuting, core.StateAccepted: messages.CardStepAccepted,
	core.StateSucceeded: messages.CardStepSucceeded, core.StateFailed: messages.CardStepFailed, core.StateUnknown: messages.CardStepUnknown,
	core.StateSkipped: messages.CardStepSkipped, core.StateUndone: messages.CardStepUndone,
}

// StepState is empty until the plan is under way, since every step would say the same.
func StepState(c *core.Confirmation, step core.Step) messages.Message {
	if c.State == core.StatePending || c.State == core.StateScheduled {
		return messages.Message{}
	}
	if words, known := stepStates[step.State]; known {
		return words
	}
	return messages.Text(string(step.State))
}

// Note is a step's or an undo's note, without the words that only repeat its state.
func Note(in *messages.Language, note string) string {
	for _, repeated := range []messages.Message{messages.Done, messages.TakenOver} {
		note = strings.TrimPrefix(note, in.Say(repeated))
	}
	return strings.TrimSpace(note)
}

// Target is a request's method and its address without the origin, which tells like steps apart on one line.
func Target(request core.Request) string {
	_, address, _ := strings.Cut(request.URL, "://")
	_, path, _ := strings.Cut(cmp.Or(address, request.URL), "/")
	return request.Method + " /" + path
}

// WentWrong reports a step that failed or is unknown, or whose undo is or cannot leave.
func WentWrong(step core.Step) bool {
	wrong := func(state core.State) bool { return state == core.StateFailed || state == core.StateUnknown }
	undo := step.Undo
	return wrong(step.State) || undo != nil && (wrong(undo.State) || undo.Unsettled && undo.State == core.StateWaiting)
}

// UndoState says where an undo stands. at is how the surface shows its At.
func UndoState(undo *core.Undo, at messages.Message) messages.Message {
	switch timed := undo.After != ""; undo.State {
	case core.StateWaiting:
		switch {
		case !timed:
			return messages.CardUndoOnFailure
		case undo.At.IsZero():
			return messages.CardEndsAfter(undo.After)
		case undo.Unsettled:
			return messages.CardEndOverdue(at)
		}
		return messages.EndsAt(at)
	case core.StateExecuting, core.StateAccepted:
		return messages.CardUndoSending
	case core.StateSucceeded:
		if timed && !undo.At.IsZero() {
			return messages.CardEndedAt(at)
		}
		return messages.CardUndoSent
	case core.StateSkipped:
		if undo.TakenOverBy != "" {
			return messages.TakenOver
		}
		return messages.CardUndoUnsent
	case core.StateFailed:
		return messages.CardUndoFailed
	}
	return messages.CardUndoUnknown
}

// Ending says when what a card grants ends, or how it did, and gives the moment that at stands for. It is empty if the card grants nothing.
func Ending(c *core.Confirmation, at messages.Message) (messages.Message, time.Time) {
	switch undo := c.Undo; {
	case c.Undone, undo != nil && undo.State == core.StateSkipped && undo.TakenOverBy == "":
	case undo != nil:
		return UndoState(undo, at), undo.At
	case !c.EndsAt.IsZero() && c.Alarm == "":
		return messages.CardFirstEndsAt(at), c.EndsAt
	}
	return messages.Message{}, time.Time{}
}

// Standing is what a list says of a card besides its state: the undo that is amiss, or when it
// is sent or ends. It gives the moment that at stands for, and is empty if there is nothing to say.
func Standing(c *core.Confirmation, at messages.Message) (messages.Message, time.Time) {
	undos := undosOf(c)
	switch amiss := slices.IndexFunc(undos, func(undo *core.Undo) bool { return undo.Unsettled }); {
	case c.Alarm != "" && amiss >= 0:
		return UndoState(undos[amiss], at), undos[amiss].At
	case !c.SendAt.IsZero() && (c.State == core.StatePending || c.State == core.StateScheduled):
		return messages.CardSendAt(at), c.SendAt
	case !c.EndsAt.IsZero():
		return messages.EndsAt(at), c.EndsAt
	}
	return messages.Message{}, time.Time{}
}

func undosOf(c *core.Confirmation) []*core.Undo {
	undos := []*core.Undo{c.Undo}
	for _, step := range c.Steps {
		undos = append(undos, step.Undo)
	}
	return slices.DeleteFunc(undos, func(undo *core.Undo) bool { return undo == nil })
}

// EndsEarly reports whether Undo would end a grant now, rather than make a card.
func EndsEarly(c *core.Confirmation) bool {
	// One that is overdue is unsettled, so this needs no clock.
	return slices.ContainsFunc(undosOf(c), func(undo *core.Undo) bool {
		return undo.State == core.StateWaiting && !undo.At.IsZero() && !undo.Unsettled
	})
}

// Part is one request of a card.
type Part struct {
	// Step counts from one, as people do. It is zero for a card that is no plan.
	Step int
	Undo bool
}

// Unsettled is the first request that waits for a person's word. A write comes before its undo.
func Unsettled(c *core.Confirmation) Part {
	for i, step := range c.Steps {
		if step.Unsettled || step.Undo != nil && step.Undo.Unsettled {
			return Part{Step: i + 1, Undo: !step.Unsettled}
		}
	}
	open := c.State == core.StateUnknown || c.State == core.StateAccepted
	return Part{Undo: !open && c.Undo != nil && c.Undo.Unsettled}
}

// Settling names the part and nothing else, so that a repeated or a late press cannot settle another.
func (p Part) Settling(caller core.Caller, confirmation string, outcome core.State) core.SettleRequest {
	request := core.SettleRequest{Caller: caller, Confirmation: confirmation, Outcome: outcome, Undo: &p.Undo}
	if p.Step > 0 {
		request.Step = new(p.Step - 1)
	}
	return request
}
