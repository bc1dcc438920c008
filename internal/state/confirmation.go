package state

import "time"

// ConfirmationID is random and opaque.
type ConfirmationID string

// Phase is where a confirmation stands.
type Phase string

// The phases of a confirmation.
const (
	Pending    Phase = "pending"
	Executing  Phase = "executing"
	Accepted   Phase = "accepted"
	Succeeded  Phase = "succeeded"
	Failed     Phase = "failed"
	Unknown    Phase = "unknown"
	Rejected   Phase = "rejected"
	Cancelled  Phase = "cancelled"
	Expired    Phase = "expired"
	Superseded Phase = "superseded"
)

// Finished reports that the phase can never change again.
func (p Phase) Finished() bool {
	return p != Pending && p != Executing && p != Accepted && p != Unknown
}

// Confirmation is one write and its approval. Only Status ever changes.
type Confirmation struct {
	ID        ConfirmationID
	Session   SessionID
	Tool      string
	Requester Party
	CreatedAt time.Time
	ExpiresAt time.Time
	// Proposal is the request, its card and their hash, encoded and sealed by the engine.
	Proposal []byte
	// Version is zero before the first commit, and grows by one with each.
	Version int64
	Status  Status
}

// Status is the part of a confirmation that changes.
type Status struct {
	Phase Phase `json:"-"`
	// Due is when the sweep should next look at it. Zero means never.
	Due   time.Time `json:"-"`
	Votes []Vote    `json:"votes,omitempty"`
	// Places are where its card is shown.
	Places []Place `json:"places,omitempty"`
	// WasUnknown stays set when a person or a read has settled the outcome.
	WasUnknown bool           `json:"was_unknown,omitempty"`
	Successor  ConfirmationID `json:"successor,omitempty"`
	// DecidedBy rejected, withdrew, edited or settled it.
	DecidedBy *Party `json:"decided_by,omitempty"`
	// Note is the reason for the phase, or the result, in words that all may see.
	Note string `json:"note,omitempty"`
	// Data is the write's redacted result, sealed by the engine.
	Data []byte `json:"data,omitempty"`
	// Watch is the state of a status read, encoded and sealed by the engine.
	Watch []byte `json:"watch,omitempty"`
	// AuditSeq and AuditHash are those of the last audit event.
	AuditSeq  int    `json:"audit_seq"`
	AuditHash []byte `json:"audit_hash"`
}

// Vote is one person's approval.
type Vote struct {
	By Party     `json:"by"`
	At time.Time `json:"at"`
	// Rules are the indexes of the confirmation's requirements that it counts for.
	Rules []int `json:"rules,omitempty"`
}

// Place is where one copy of a card lives.
type Place struct {
	Platform  string `json:"platform"`
	Workspace string `json:"workspace,omitempty"`
	Channel   string `json:"channel"`
	Thread    string `json:"thread,omitempty"`
	// Approvers marks a rule's or an agent's channel, as opposed to the requester's conversation.
	Approvers bool `json:"approvers,omitempty"`
}
