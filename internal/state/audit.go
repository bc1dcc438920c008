package state

import (
	"context"
	"encoding/json"
	"iter"
	"time"
)

// Trail is the audit trail. Its events are written by [Records.Commit].
type Trail interface {
	// Audit yields matching events, each confirmation's together and in order,
	// the chains in order of their first event. It holds bounded memory.
	Audit(ctx context.Context, filter AuditFilter) iter.Seq2[AuditEvent, error]
	// AuditHeads yields, for every confirmation, the last event that its status names.
	AuditHeads(ctx context.Context) iter.Seq2[AuditHead, error]
}

// AuditEvent is one link of a confirmation's append-only chain.
type AuditEvent struct {
	Confirmation ConfirmationID
	// Seq counts from 1 within the confirmation.
	Seq int
	// At has no more than microsecond precision.
	At   time.Time
	Kind string
	Tool string
	// Actor is an identity, or empty for the runtime.
	Actor string
	// Detail comes back byte for byte, because Hash covers it.
	Detail json.RawMessage
	// Hash covers this event and the one before.
	Hash []byte
}

// AuditFilter selects audit events. Empty fields match all.
type AuditFilter struct {
	Confirmation ConfirmationID
	// Since is inclusive and Until exclusive.
	Since, Until time.Time
	Tool         string
	// People keeps the chains in which one of these identities is an actor.
	People []string
	// NewestFirst reverses the order of the chains, not of the events in them.
	NewestFirst bool
}

// AuditHead is where a confirmation's chain must end.
type AuditHead struct {
	Confirmation ConfirmationID
	Seq          int
	Hash         []byte
}

// Retention is how long idle sessions, finished confirmations and their audit
// chains are kept. Zero keeps them for good. A chain goes whole, and takes its
// confirmation with it. A session with an unfinished confirmation stays.
type Retention struct {
	Sessions      time.Duration
	Confirmations time.Duration
	Audit         time.Duration
}
