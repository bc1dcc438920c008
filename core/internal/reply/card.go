package reply

import (
	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// OfCard is the answer that a card's state gives.
func OfCard(card approval.Record) Reply {
	r := Reply{Card: &card}
	lines := []messages.Message{messages.Text(card.Summary)}
	switch card.Phase() {
	case state.Pending:
		r.Status, lines = NeedsConfirmation, append(messages.Texts(card.Origin.Notices), lines...)
		lines = append(append(lines, Details(card.Details), sendAt(card)), messages.WaitingFor(messages.And(card.Waiting()...)))
	case state.Scheduled:
		r.Status, lines = Scheduled, append(lines, messages.ApprovedForLater, sendAt(card))
	case state.Executing:
		r.Status, lines = Unknown, append(lines, messages.BeingSent)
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
	return r.Then(Echo(messages.Lines(append(lines, card.Note())...)))
}

func sendAt(card approval.Record) messages.Message {
	if card.SendAt().IsZero() {
		return messages.Message{}
	}
	return messages.CardSendAt(messages.Text(card.SendAt().Format("2 Jan 2006, 15:04 MST")))
}

// Details lists a card's fields, one a line.
func Details(details []approval.Detail) messages.Message {
	lines := make([]messages.Message, len(details))
	for i, detail := range details {
		lines[i] = messages.Labelled(detail.Name, messages.Text(detail.Value))
	}
	return messages.Lines(lines...)
}
