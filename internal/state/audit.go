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
	// It fails with ErrNotFound where the store has no tables.
	Audit(ctx context.Context, filter AuditFilter) iter.Seq2[AuditEvent, error]
	// TrailEnd reads where the trail stands, in one round trip that writes nothing.
	// It looks up the hash of the checkpoint with the number known.
	TrailEnd(ctx context.Context, known int64) (TrailEnd, error)
	// ReadTrail gives read the trail as it stands at one moment. It fails with
	// ErrNotFound where the store has no tables.
	ReadTrail(ctx context.Context, read func(TrailReader) error) error
	// ExtendTrail runs extend, one caller at a time across all processes, and keeps all of its changes or none.
	// No commit waits for it. It fails with ErrConflict if the store was restored and has not noticed yet.
	ExtendTrail(ctx context.Context, extend func(TrailWriter) error) error
}

// TrailReader is one look at the trail. Whoever has one makes no call to the store itself,
// and none to it from inside a loop over one of its lists.
type TrailReader interface {
	// End is [Trail.TrailEnd].
	End(ctx context.Context, known int64) (TrailEnd, error)
	// Checkpoints yields them in order. It holds bounded memory.
	Checkpoints(ctx context.Context) iter.Seq2[Checkpoint, error]
	// Chains yields, in order of id, each that has an event, a confirmation or
	// a place among the waiting. It holds bounded memory.
	Chains(ctx context.Context) iter.Seq2[Chain, error]
}

// TrailWriter makes a checkpoint. Commits go on meanwhile.
type TrailWriter interface {
	TrailReader
	// Take ends the wait of up to limit events. It yields their chains up to the last
	// event taken, with no Head. Every event waits from its commit until it is taken.
	Take(ctx context.Context, limit int) iter.Seq2[Chain, error]
	// Stored says which of these still have an event or a confirmation: true for an unfinished one, else false.
	Stored(ctx context.Context, ids []ConfirmationID) (map[ConfirmationID]bool, error)
	// Prunable reports whether [Records.Prune] would remove a chain with this [Retention.AuditBefore].
	Prunable(ctx context.Context, before time.Time) (bool, error)
	// Append stores a checkpoint, replaces the signature, and removes the checkpoints before the number first.
	// It conflicts if there has been a restore since End.
	Append(ctx context.Context, checkpoint Checkpoint, signature []byte, first int64) error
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

// Chain is all that is stored of one confirmation's trail.
type Chain struct {
	ID     ConfirmationID
	Events []AuditEvent
	// Head is nil once the confirmation is gone.
	Head *AuditHead
	// Waiting counts its events that wait for a checkpoint, and WaitingSeq and WaitingAt are the
	// last one's. They are stored apart from the events and the confirmation, and outlive both.
	Waiting, WaitingSeq int
	WaitingAt           time.Time
}

// AuditHead is the last event that a confirmation's status names.
type AuditHead struct {
	Seq  int
	Hash []byte
}

// Checkpoint is one link of the chain over all chains. Package audit gives it its meaning.
type Checkpoint struct {
	Number              int64
	Hash, Header, Marks []byte
}

// TrailEnd is where the trail stands.
type TrailEnd struct {
	Now   time.Time
	Epoch Epoch
	// Last is the checkpoint with the highest number, without its Marks, or zero.
	Last Checkpoint
	// Signature is nil before the first checkpoint, and empty if its row was removed.
	Signature []byte
	// KnownHash is that of the checkpoint that was asked for, or nil.
	KnownHash []byte
	// Waiting means that an event waits for a checkpoint.
	Waiting bool
	// KeyCheck is the last [Bot.CheckKeys]'s answer, or nil.
	KeyCheck []byte
	// Inherited means that a release without checkpoints has used the store, and
	// Unmigrated that its tables are still that release's.
	Inherited, Unmigrated bool
}

// Retention is how long idle sessions, finished confirmations and their audit
// chains are kept. Zero keeps them for good. A session with an unfinished confirmation stays.
type Retention struct {
	Sessions      time.Duration
	Confirmations time.Duration
	// AuditBefore lets go of each chain that ended, and whose confirmation finished, before
	// it. A chain goes whole, and takes its confirmation with it.
	AuditBefore time.Time
}

type onlyTrailKey struct{}

// WithOnlyTrail asks that a store be opened as it is, changing nothing, for [Trail.Audit] and [Trail.ReadTrail].
func WithOnlyTrail(ctx context.Context) context.Context {
	return context.WithValue(ctx, onlyTrailKey{}, true)
}

// OnlyTrail reports whether ctx came from [WithOnlyTrail].
func OnlyTrail(ctx context.Context) bool { return ctx.Value(onlyTrailKey{}) != nil }
