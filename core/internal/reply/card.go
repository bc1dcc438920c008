package reply

import (
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/retrieve"
	"github.com/countersign-bot/countersign/internal/duration"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/visible"
)

// OfCard is the answer that a card's state gives.
func OfCard(card approval.Record) Reply {
	r := Reply{Card: &card}
	lines := []messages.Message{messages.Text(card.Summary)}
	switch card.Phase() {
	case state.Pending:
		r.Status, lines = NeedsConfirmation, append(card.Origin.Noted(), lines...)
		lines = append(lines, belowSummary(card))
	case state.Scheduled:
		r.Status, lines = Scheduled, append(lines, messages.ApprovedForLater, sendAt(card))
	case state.Executing:
		if card.Plan != nil {
			r.Status, lines = Executing, append(lines, messages.PlanRunning)
		} else {
			r.Status, lines = Unknown, append(lines, messages.BeingSent)
		}
	case state.Succeeded, state.Accepted:
		r.Status = Completed
	case state.Unknown:
		r.Status = Unknown
	case state.Rejected:
		r.Status, lines = Rejected, append(lines, messages.RejectedUnsent)
	case state.Cancelled:
		r.Status = Cancelled
	case state.Failed:
		r.Status, r.Failure = Failed, refusal.New(refusal.APIError, card.Note())
	default:
		r.Status, r.Failure = Failed, refusal.New(refusal.Stale, card.Note())
	}
	if lines = append(lines, card.Note()); card.Phase() != state.Pending {
		lines = append(lines, ends(card))
	}
	return r.Then(Echo(messages.Lines(lines...)))
}

// Contents are what a pending card says of its request, masked as it is there. They leave out its notices and the request itself.
func Contents(card approval.Record) messages.Message {
	return messages.Lines(messages.Text(card.Summary), belowSummary(card))
}

func belowSummary(card approval.Record) messages.Message {
	details := slices.Clone(card.Details)
	for _, argument := range card.Arguments {
		if _, given := card.Operation.Args[argument.Name]; given && !Says(card.Summary, card.Details, argument.Text()) {
			details = append(details, approval.Detail{Name: argument.Title, Value: visible.Cut(approval.OneLine(argument.Text()), maxArgumentInText)})
		}
	}
	return messages.Lines(Details(details), steps(card), sendAt(card), ends(card), messages.WaitingFor(messages.And(card.Waiting()...)))
}

// Says reports whether a card's words hold a value, or each of the parts that its commas mark off.
func Says(summary string, details []approval.Detail, value string) bool {
	phrase := func(text string) string { return " " + strings.Join(retrieve.Words(text), " ") + " " }
	said := phrase(summary)
	for _, detail := range details {
		said += phrase(detail.Value)
	}
	return !slices.ContainsFunc(strings.Split(value, ", "), func(part string) bool {
		return phrase(part) == phrase("") || !strings.Contains(said, phrase(part))
	})
}

// OfEnding gives a card's answer the status of its timed undos, for someone who has just ended them early.
func OfEnding(r Reply) Reply {
	r.Status, r.Failure = Completed, nil
	for _, line := range approval.Lines(*r.Card) {
		switch undo := line.Undo; {
		case undo == nil || undo.At.IsZero():
		case undo.Unsettled && undo.Phase == state.Failed:
			r.Status, r.Failure = Failed, refusal.New(refusal.APIError, messages.Lines(messages.UndoFailed(messages.Text(line.Summary)), undo.Note))
			return r
		case undo.Phase == state.Unknown:
			r.Status = Unknown
		case !undo.Phase.Finished() || undo.Phase == state.Waiting:
			r.Status = Executing
		}
	}
	return r
}

const maxStepsInText, maxArgumentInText = 10, 500

func steps(card approval.Record) messages.Message {
	if card.Plan == nil {
		return messages.Message{}
	}
	var lines []messages.Message
	for i, step := range card.Steps {
		if step.Undoes == nil {
			lines = append(lines, messages.StepNumbered(i+1, step.Named()))
		}
	}
	if more := len(lines) - maxStepsInText; more > 0 {
		lines = append(lines[:maxStepsInText], messages.AndMore(more))
	}
	return messages.Lines(lines...)
}

// ends says when what a card grants is to end, or why it has not.
func ends(card approval.Record) messages.Message {
	if alarm := approval.Alarmed(card); !alarm.IsZero() {
		return alarm
	}
	if at := approval.EndsAt(card); !at.IsZero() {
		return messages.EndsAt(messages.Text(Time(at)))
	}
	for _, step := range card.Steps {
		if step.Timed() && card.Phase().Unsent() {
			return messages.EndsAfter(duration.Format(step.Undoes.After))
		} else if step.Timed() && card.Plan == nil && approval.Lines(card)[0].Undo.Phase == state.Succeeded {
			return messages.HasEnded
		}
	}
	return messages.Message{}
}

// Time is a moment in words, where the reader's zone is not known.
func Time(at time.Time) string { return at.UTC().Format("2 Jan 2006, 15:04 MST") }

func sendAt(card approval.Record) messages.Message {
	if card.SendAt().IsZero() {
		return messages.Message{}
	}
	return messages.CardSendAt(messages.Text(Time(card.SendAt())))
}

// Details lists a card's fields, one a line.
func Details(details []approval.Detail) messages.Message {
	lines := make([]messages.Message, len(details))
	for i, detail := range details {
		lines[i] = messages.Labelled(detail.Name, messages.Text(detail.Value))
	}
	return messages.Lines(lines...)
}
