package approval

import (
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// Rejected is a press of Reject.
type Rejected struct {
	By Rights
	// Reason is in the person's own words, and may be empty.
	Reason string
}

func (e Rejected) apply(t *transition) error {
	if err := t.guard(Reject, e.By); err != nil {
		return err
	}
	var note messages.Message
	if e.Reason != "" {
		note = messages.RejectedBecause(e.Reason)
	}
	t.endUnsent(state.Rejected, note, &e.By.Who, &e.By.Who)
	return nil
}

// Withdrawn is the requester taking a request back, or stopping a plan between its steps.
type Withdrawn struct{ By state.Party }

func (e Withdrawn) apply(t *transition) error {
	if err := t.guard(Withdraw, Rights{Who: e.By}); err != nil {
		return err
	}
	if CanStop(t.Record) {
		t.status.Progress.Stopped, t.status.Progress.StoppedBy = true, e.By.DisplayName()
		t.audit(auditWithdrawn, &e.By, AuditDetail{})
		return nil
	}
	t.endUnsent(state.Cancelled, messages.Sentences(messages.Withdrawn, messages.NothingSent), &e.By, &e.By)
	return nil
}

// Edited closes a card whose values or picks were changed.
type Edited struct {
	By Rights
	// Changes is empty where only a pick changes.
	Changes []messages.Message
	// Successor is empty while the requester has yet to pick. [Replaced] then names it.
	Successor state.ConfirmationID
}

func (e Edited) apply(t *transition) error {
	action := Edit
	if len(e.Changes) == 0 {
		action = Repick
	}
	if err := t.guard(action, e.By); err != nil {
		return err
	}
	t.status.Successor = e.Successor
	t.audit(auditEdited, &e.By.Who, AuditDetail{Changes: Origin{}.Noting(e.Changes...).Notices})
	t.endUnsent(state.Superseded, messages.ClosedByEdit, &e.By.Who, &e.By.Who)
	return nil
}

// Replaced names the card that follows an edit, once its pick has been made.
type Replaced struct {
	By        state.Party
	Successor state.ConfirmationID
}

func (e Replaced) apply(t *transition) error {
	if t.status.Phase != state.Superseded || t.status.Successor != "" {
		return t.Stale()
	}
	t.status.Successor = e.Successor
	t.audit(auditReplaced, &e.By, AuditDetail{Successor: e.Successor})
	return nil
}

// VoidReason is why a card no longer says what would happen.
type VoidReason int

// The reasons to void a card.
const (
	ToolChanged VoidReason = iota
	ContextChanged
	RequesterBarred
	RecordGone
	FactsChanged
	EarlierTryDone
	OtherTryStands
	// Denied is a `deny` rule that holds at a scheduled write's time.
	Denied
	// EventOver is a hook's `withdraw_when`.
	EventOver
)

// Voided ends a card that nobody decided against.
type Voided struct {
	Reason VoidReason
	// Detail is a denial's text, or says which record is gone, or why changed facts could not make a Successor.
	Detail    messages.Message
	Successor state.ConfirmationID
	// FoundBy is whose call brought it to light, if anyone's.
	FoundBy *state.Party
	// Approving means that this call was their deciding vote, and Override is its reason if it was an override.
	Approving bool
	Override  string
}

func (e Voided) apply(t *transition) error {
	if t.expireIfOverdue(); !t.status.Phase.Unsent() {
		return t.Stale()
	}
	phase, actor := state.Superseded, e.FoundBy
	if e.Reason == RequesterBarred || e.Reason == Denied || e.Reason == EventOver {
		phase = state.Cancelled
	}
	if e.Approving {
		t.auditVote(e.FoundBy, e.Override)
		actor = nil
	}
	t.status.Successor = e.Successor
	t.endUnsent(phase, e.note(t.Requester), nil, actor)
	return nil
}

func (e Voided) note(requester state.Party) messages.Message {
	switch e.Reason {
	case ToolChanged:
		return messages.VoidedByConfiguration
	case ContextChanged:
		return messages.VoidedByContext
	case RequesterBarred:
		return messages.VoidedByAccess(requester.DisplayName())
	case RecordGone, Denied:
		return messages.Sentences(e.Detail, messages.NothingSent)
	case OtherTryStands:
		return messages.Sentences(messages.AlreadyRetried, messages.NothingSent)
	case EventOver:
		return messages.Sentences(messages.EventWithdrawn, messages.NothingSent)
	case EarlierTryDone:
		return messages.VoidedByEarlierTry
	}
	if e.Successor != "" {
		return messages.Sentences(messages.VoidedByFacts, messages.NewCardSaysWhat)
	}
	return messages.Sentences(messages.VoidedByFacts, e.Detail)
}

func (t *transition) expireIfOverdue() {
	if t.Overdue(t.now) {
		t.endUnsent(state.Expired, messages.NotApprovedInTime, nil, nil)
	}
}

func (t *transition) endUnsent(phase state.Phase, note messages.Message, decidedBy, actor *state.Party) {
	t.status.Phase, t.status.Timers = phase, nil
	t.say(note, decidedBy)
	t.audit(string(phase), actor, AuditDetail{Note: t.status.Note, Successor: t.status.Successor})
}
