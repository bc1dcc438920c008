package core

import (
	"encoding/json"
	"time"
)

// State is where a [Confirmation] stands.
type State string

// The states of a confirmation.
const (
	StatePending State = "pending"
	// StateScheduled is approved, and is sent at its SendAt.
	StateScheduled State = "scheduled"
	StateExecuting State = "executing"
	// StateAccepted is a write that the API took on, and whose end is being awaited.
	StateAccepted  State = "accepted"
	StateSucceeded State = "succeeded"
	// StateFailed is a write that was not sent, or that the API refused.
	StateFailed State = "failed"
	// StateUnknown is a write that may or may not have happened.
	StateUnknown    State = "unknown"
	StateRejected   State = "rejected"
	StateCancelled  State = "cancelled"
	StateExpired    State = "expired"
	StateSuperseded State = "superseded"
)

// The further states of a [Step] or an [Undo]. A confirmation is never in them.
const (
	StateWaiting State = "waiting"
	// StateSkipped was not sent, and will not be.
	StateSkipped State = "skipped"
	// StateUndone is a step that was done, and then reversed.
	StateUndone State = "undone"
)

// Action is something that can be done to a [Confirmation].
type Action string

// The actions, in the order in which they are listed. Leave out one that you do not know.
const (
	// ActionApprove is [Engine.Confirm].
	ActionApprove Action = "approve"
	ActionReject  Action = "reject"
	ActionEdit    Action = "edit"
	// ActionWithdraw is [Engine.Cancel].
	ActionWithdraw Action = "withdraw"
	ActionOverride Action = "override"
	ActionReveal   Action = "reveal"
	ActionSettle   Action = "settle"
	ActionRetry    Action = "retry"
	ActionUndo     Action = "undo"
)

// Confirmation is a write and its approval, as a card shows them. Secrets are masked.
type Confirmation struct {
	// ID is opaque and at most 32 ASCII characters.
	ID          string `json:"id"`
	State       State  `json:"state"`
	Tool        string `json:"tool"`
	Title       string `json:"title"`
	Destructive bool   `json:"destructive,omitempty"`
	Summary     string `json:"summary"`
	// Details are the tool's declared fields.
	Details []Detail `json:"fields,omitempty"`
	// Arguments are all that the tool was given, also those that the request does not use.
	Arguments map[string]json.RawMessage `json:"arguments"`
	// ArgumentLines are those of them that Details do not show, under their titles.
	ArgumentLines []Detail `json:"argument_lines,omitempty"`
	// Language is that of the card's own sentences, as in [Result].
	Language string `json:"language,omitempty"`
	// Notices are what an approver should know first, such as what changed since the last card.
	Notices []string `json:"notices,omitempty"`
	// Request is empty for a plan, which has Steps. OnFailure is then "stop", "continue" or "undo".
	Request   Request `json:"request"`
	Steps     []Step  `json:"steps,omitempty"`
	OnFailure string  `json:"on_failure,omitempty"`
	// Gate means that it has no request: the approval is the result.
	Gate bool `json:"gate,omitempty"`
	// Undo is a single write's timed undo.
	Undo *Undo `json:"undo,omitempty"`
	// EndsAt is set while access that it has granted stands. It is when the first of that ends, or should have.
	EndsAt time.Time `json:"ends_at,omitzero"`
	// Alarm is what people are told until they settle it, such as an undo that did not happen.
	Alarm string `json:"alarm,omitempty"`
	// Undoes is the confirmation that this one reverses. UndoneBy is the reverse, and Undone means that it has succeeded.
	Undoes   string `json:"undoes,omitempty"`
	UndoneBy string `json:"undone_by,omitempty"`
	Undone   bool   `json:"undone,omitempty"`
	// Masked means that [Engine.Reveal] has more to show.
	Masked bool `json:"masked,omitempty"`
	// Editable means that the tool has arguments for [Engine.Edit] to change.
	Editable bool   `json:"editable,omitempty"`
	Hash     string `json:"hash"`

	RequestedBy Person `json:"requested_by"`
	// Agent names the program that asked, if one did.
	Agent string `json:"agent,omitempty"`
	// Hook names the one whose event it was made for. Where nobody pressed a button, that is also its requester, on [HookPlatform].
	Hook string `json:"hook,omitempty"`
	// ApprovedBy holds the User of each of Approvers.
	ApprovedBy []string `json:"approved_by"`
	Approvers  []Person `json:"approvers,omitempty"`
	// Waiting says who is still needed, as in "2 from finance".
	Waiting []string `json:"waiting,omitempty"`
	// Needs are Waiting in parts, with the reasons.
	Needs []Need `json:"needs,omitempty"`
	// Override is set once someone has passed over the tool's own rules.
	Override *Override `json:"override,omitempty"`
	// VotesOn is the platform whose people can vote.
	VotesOn string `json:"votes_on"`
	// Actions are what the caller can do to it now or, with no caller, what anyone can.
	Actions []Action `json:"actions"`

	// DecidedBy rejected, withdrew, edited or settled it.
	DecidedBy *Person `json:"decided_by,omitempty"`
	// Note is the result, or the reason for the state, in plain text.
	Note string `json:"note,omitempty"`
	// Reason is Note without the words that only repeat State, for showing beside it.
	Reason string `json:"reason,omitempty"`
	// Successor is the confirmation that took its place.
	Successor string    `json:"successor,omitempty"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
	// SendAt is zero for a write that is sent as soon as it is approved.
	SendAt time.Time `json:"send_at,omitzero"`
}

// Step is one write of a plan.
type Step struct {
	Tool    string   `json:"tool"`
	Summary string   `json:"summary"`
	Details []Detail `json:"fields,omitempty"`
	// Request shows a blank as its expression between ‹ and ›, until it has been filled.
	Request Request `json:"request"`
	State   State   `json:"state"`
	// Note is the result, or the reason for the state.
	Note string `json:"note,omitempty"`
	// Unsettled means that [Engine.Settle] can be called for it.
	Unsettled bool `json:"unsettled,omitempty"`
	// Undo is set if the approval covers the write that reverses this one.
	Undo *Undo `json:"undo,omitempty"`
}

// Undo is a write that reverses another and is sent by itself. Its first fields are as those of a [Step].
type Undo struct {
	Tool      string   `json:"tool"`
	Summary   string   `json:"summary"`
	Details   []Detail `json:"fields,omitempty"`
	Request   Request  `json:"request"`
	State     State    `json:"state"`
	Note      string   `json:"note,omitempty"`
	Unsettled bool     `json:"unsettled,omitempty"`
	// After is how long after its write it is sent, as in "2h". It is empty for one that only a failure of its plan sends.
	After string `json:"after,omitempty"`
	// At is set once that write has left. It is when the undo is due or, once it has an outcome, when that came.
	At time.Time `json:"at,omitzero"`
	// TakenOverBy is the later grant of the same access, which sends the undo instead.
	TakenOverBy string `json:"taken_over_by,omitempty"`
}

// Need is approval that a pending confirmation waits for.
type Need struct {
	// Who is as in "2 from finance".
	Who string `json:"who"`
	// Why says what made its rules hold, as in "amount is over 500".
	Why []string `json:"why,omitempty"`
	// Stage is zero for the requester's own approval. Later means that the stage has not opened.
	Stage int  `json:"stage,omitempty"`
	Later bool `json:"later,omitempty"`
}

// Override is who sent a write without its quorum, and why.
type Override struct {
	By     Person `json:"by"`
	Reason string `json:"reason"`
}

// Detail is one named value on a card.
type Detail struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Request is what the API receives, apart from the credential.
type Request struct {
	Method  string            `json:"method"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
	Body    string            `json:"body"`
}
