package state

import (
	"time"

	"github.com/countersign-bot/countersign/internal/messages"
)

// ConfirmationID is random and opaque.
type ConfirmationID string

// Phase is where a confirmation stands.
type Phase string

// The phases of a confirmation.
const (
	Pending    Phase = "pending"
	Scheduled  Phase = "scheduled"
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

// The further phases of one request among several. A confirmation is never in them.
const (
	Waiting Phase = "waiting"
	Skipped Phase = "skipped"
	// Undone is only shown: the write stays succeeded, and so is its undo.
	Undone Phase = "undone"
)

// Finished reports that the outcome is known. Only a late 2xx can still change such a phase. See also [Status.Finished].
func (p Phase) Finished() bool {
	return !p.Unsent() && p != Executing && p != Accepted && p != Unknown
}

// Unsent reports that the confirmation is not over, and nothing has left yet.
func (p Phase) Unsent() bool { return p == Pending || p == Scheduled }

// EndedUnsent reports that the confirmation is over, and nothing left.
func (p Phase) EndedUnsent() bool {
	return p == Rejected || p == Cancelled || p == Expired || p == Superseded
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

// Status is the part of a confirmation that changes. A replica of an older release drops
// the fields that it does not know when it writes, so a reader must cope without each.
type Status struct {
	Phase Phase `json:"-"`
	// Due is the time of the earliest of Timers, which the sweep searches by. Zero means never.
	Due    time.Time `json:"-"`
	Timers []Timer   `json:"timers,omitempty"`
	Votes  []Vote    `json:"votes,omitempty"`
	// Escalated are the indexes of the rules whose further roles may vote by now.
	Escalated []int `json:"escalated,omitempty"`
	// Places are where its card is shown.
	Places []Place `json:"places,omitempty"`
	// WasUnknown stays set when a person or a read has settled the outcome.
	WasUnknown bool           `json:"was_unknown,omitempty"`
	Successor  ConfirmationID `json:"successor,omitempty"`
	// LaterTries are the later tries at the same write that are open or were sent.
	LaterTries []ConfirmationID `json:"later_tries,omitempty"`
	// SuccessorEnded means that the tries which Successor leads to ended unsent. It answers for those that retention removes.
	SuccessorEnded bool `json:"successor_ended,omitempty"`
	// DoneTries are the earlier tries that turned out to be done.
	DoneTries []ConfirmationID `json:"done_tries,omitempty"`
	// DecidedBy rejected, withdrew, edited or settled it.
	DecidedBy *Party `json:"decided_by,omitempty"`
	// Said is the reason for the phase, or the result. It is not encrypted, so all may see its values.
	Said messages.Message `json:"said,omitzero"`
	// Note is Said in English, for replicas and rows that have no Said.
	Note string `json:"note,omitempty"`
	// Data is the write's redacted result, sealed by the engine.
	Data []byte `json:"data,omitempty"`
	// Watch is the state of a status read, encoded and sealed by the engine.
	Watch []byte `json:"watch,omitempty"`
	// Steps stand in for WasUnknown and Watch where there are several requests.
	Steps []Step `json:"steps,omitempty"`
	// Learned is what blanks need of the answers so far, encoded and sealed by the engine.
	Learned  []byte   `json:"learned,omitempty"`
	Progress Progress `json:"progress,omitzero"`
	// UndoCards are the cards, open or sent, that undo this one. Undone means that one of them has.
	UndoCards []ConfirmationID `json:"undo_cards,omitempty"`
	Undone    bool             `json:"undone,omitempty"`
	// Epoch is the store's, when the confirmation was made or a restore was last noted on it.
	Epoch Epoch `json:"epoch,omitempty"`
	// Restored means that it has been through a restore, and LostApproval that it was pending then.
	Restored     bool `json:"restored,omitempty"`
	LostApproval bool `json:"lost_approval,omitempty"`
	// AuditSeq and AuditHash are those of the last audit event.
	AuditSeq  int    `json:"audit_seq"`
	AuditHash []byte `json:"audit_hash"`
}

// Finished reports that nothing is awaited any more, so that retention may remove the confirmation.
func (s Status) Finished() bool { return s.Phase.Finished() && s.Due.IsZero() }

// Step is where one of a confirmation's requests stands.
type Step struct {
	Phase      Phase  `json:"phase"`
	WasUnknown bool   `json:"was_unknown,omitempty"`
	Watch      []byte `json:"watch,omitempty"`
	// Said is the reason for the phase, or the result. It is not encrypted.
	Said messages.Message `json:"said,omitzero"`
	// Repeats is how many steps after it are the same. It keeps a long plan's row short.
	Repeats int `json:"repeats,omitempty"`
	// Undo is nil but for an undo that has been set going.
	Undo *Undo `json:"undo,omitempty"`
}

// Undo is the further state of a step that undoes another.
type Undo struct {
	// At is when a timed one is due. Inherited is the time of the earlier grant that it took over.
	At        time.Time `json:"at,omitzero"`
	Inherited time.Time `json:"inherited,omitzero"`
	// TakenOverBy is the later grant that sends it instead.
	TakenOverBy ConfirmationID `json:"taken_over_by,omitempty"`
	// Unsent counts the tries that certainly did not leave, and RetryAt is the time of the next.
	Unsent  int       `json:"unsent,omitempty"`
	RetryAt time.Time `json:"retry_at,omitzero"`
	// EndedAt is when it got its outcome.
	EndedAt time.Time `json:"ended_at,omitzero"`
	// Settled means that a person knows that it failed.
	Settled bool `json:"settled,omitempty"`
}

// Progress is how a plan goes on.
type Progress struct {
	// NotBefore holds up its next request, for the reason in Waits.
	NotBefore time.Time        `json:"not_before,omitzero"`
	Waits     messages.Message `json:"waits,omitzero"`
	// Stopped means that it starts no further step and no rollback.
	Stopped bool `json:"stopped,omitempty"`
	// StoppedBy names whoever withdrew it.
	StoppedBy   string `json:"stopped_by,omitempty"`
	RollingBack bool   `json:"rolling_back,omitempty"`
	// DoneLate means that a step turned out to be done after a further try was made.
	DoneLate bool `json:"done_late,omitempty"`
	// DrawnAt is when its cards last showed its progress.
	DrawnAt time.Time `json:"drawn_at,omitzero"`
}

// TimerKind says what a [Timer] is for.
type TimerKind string

// Timer is something that the sweep must do to a confirmation.
type Timer struct {
	Kind TimerKind `json:"kind"`
	// Step is the index of a request or, for a reminder or an escalation, of a rule.
	Step int       `json:"step,omitempty"`
	At   time.Time `json:"at"`
	// SkippedSince is when it was first due, if replicas have since left it for another.
	SkippedSince time.Time `json:"skipped_since,omitzero"`
}

// Vote is one person's approval.
type Vote struct {
	By Party     `json:"by"`
	At time.Time `json:"at"`
	// Rules are the indexes of the confirmation's rules that it counts for.
	Rules []int `json:"rules,omitempty"`
	// Override is their reason for sending without the votes of the tool's own rules, if they do.
	Override string `json:"override,omitempty"`
	// Passes names the tools whose rules that stands in for, with "" for the confirmation's own. Nil is that one alone.
	Passes []string `json:"passes,omitempty"`
}

// Place is where one copy of a card lives.
type Place struct {
	Platform  string `json:"platform"`
	Workspace string `json:"workspace,omitempty"`
	Channel   string `json:"channel"`
	Thread    string `json:"thread,omitempty"`
	// User, in place of a Channel, is an approver's own conversation with the bot.
	User string `json:"user,omitempty"`
	// Approvers marks a place for approvers, as opposed to the requester's conversation.
	Approvers bool `json:"approvers,omitempty"`
}
