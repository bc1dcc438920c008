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
	// Notices are what an approver should know first, such as what changed since the last card.
	Notices []string `json:"notices,omitempty"`
	Request Request  `json:"request"`
	// Masked means that [Engine.Reveal] has more to show.
	Masked bool `json:"masked,omitempty"`
	// Editable means that the tool has arguments for [Engine.Edit] to change.
	Editable bool   `json:"editable,omitempty"`
	Hash     string `json:"hash"`

	RequestedBy Person `json:"requested_by"`
	// Agent names the program that asked, if one did.
	Agent string `json:"agent,omitempty"`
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
