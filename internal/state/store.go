package state

import (
	"context"
	"errors"
	"time"
)

var (
	// ErrConflict means that a commit lost a race and changed nothing.
	ErrConflict = errors.New("state changed since it was read")
	// ErrNotFound means that no such record is stored.
	ErrNotFound = errors.New("not found")
)

// Store keeps all state. It is safe for concurrent use by many processes, reads
// one clock, and holds no connection between calls. Every string may be any
// valid UTF-8 without NUL.
type Store interface {
	Records
	Controls
	Queue
	// Ping reports whether the store can be reached.
	Ping(ctx context.Context) error
	// Close releases the store. Closing twice is safe.
	Close() error
}

// Records are sessions, confirmations and what belongs to them.
type Records interface {
	Trail
	HookEvents
	Publications
	// Load reads what a turn starts from, in one round trip.
	Load(ctx context.Context, query Query) (Snapshot, error)
	// Commit applies all of the change durably, or none of it.
	Commit(ctx context.Context, change Change) error
	// Confirmations lists those that match, newest first or, with Due, longest overdue first.
	Confirmations(ctx context.Context, filter Filter) ([]Confirmation, error)
	// Phases leaves out those that are not stored.
	Phases(ctx context.Context, ids []ConfirmationID) (map[ConfirmationID]Phase, error)

	// Credential returns a sealed token, or ErrNotFound.
	Credential(ctx context.Context, owner, api string) ([]byte, error)
	// Credentials lists every credential, so that they can be sealed under a new key.
	Credentials(ctx context.Context) ([]Credential, error)
	// PutCredential stores a credential. With previous set, it does so only
	// while the stored token equals it, and otherwise does nothing.
	PutCredential(ctx context.Context, credential Credential, previous []byte) error
	// DeleteCredential removes a credential, if there is one.
	DeleteCredential(ctx context.Context, owner, api string) error

	// Posted returns what was noted under key about a platform message, or "".
	Posted(ctx context.Context, key string) (string, error)
	// SetPosted notes it. Notes outlive every card that can still change.
	SetPosted(ctx context.Context, key, note string) error

	// MarkRestored starts a new epoch, for a restore that the store cannot see. As with one that
	// it can, every confirmation whose phase is unfinished becomes due.
	MarkRestored(ctx context.Context) error

	// Prune deletes a bounded batch of expired facts, old receipts, job ids,
	// posting notes, hooks' events, publications and counters, and of whatever retention lets go.
	Prune(ctx context.Context, retention Retention) error
}

// Query names what to load. Empty fields load nothing.
type Query struct {
	Session      SessionID
	Confirmation ConfirmationID
	// Receipts are keys, of which the first that is stored is loaded.
	Receipts []string
	// PendingOf counts the pending, unexpired confirmations of this identity.
	PendingOf string
	// Grant loads, as the Confirmation, the one that last held this key.
	Grant string
	// Events are keys.
	Events []string
}

// Snapshot is the answer to a Query.
type Snapshot struct {
	// Now is the store's clock, in UTC with microsecond precision.
	Now   time.Time
	Epoch Epoch
	// RestoredAt is when the Epoch began. It is zero for the first.
	RestoredAt time.Time
	// Session has only its ID if it has never been stored.
	Session Session
	// Facts are the session's unexpired facts.
	Facts []Fact
	// Confirmation is nil if there is none.
	Confirmation *Confirmation
	// Receipt is nil if there is none.
	Receipt *Receipt
	Pending int
	// Events are those that are stored, in no order.
	Events []HookEvent
	// Troubled names the APIs whose circuit has counted a failure since its last success.
	Troubled []string
}

// Change is one transaction. Versions are those that were read; where one is no
// longer current, the commit fails with ErrConflict.
type Change struct {
	// Session is stored if set.
	Session *Session
	// FactsOf is the session that DropFacts and then PutFacts apply to. Its
	// version is not checked, and it need not exist.
	FactsOf   SessionID
	DropFacts bool
	PutFacts  []Fact
	// Confirmations are inserted at version zero, and otherwise have their Status
	// replaced.
	Confirmations []Confirmation
	// Consumes names the one among them whose approval this commit uses up. The commit
	// also conflicts once that one's ExpiresAt has passed, on the store's clock.
	Consumes ConfirmationID
	// Claims means that a request leaves after the commit, which then conflicts unless Epoch is still the store's.
	Claims  bool
	Epoch   Epoch
	Grants  []Grant
	Audit   []AuditEvent
	Receipt *Receipt
	Jobs    []Job
	// Events have different keys, and are inserted at version zero.
	Events []HookEvent
	// Told ends the hold of a storm's events up to its Until. The commit conflicts unless there are Count of them.
	Told         *Storm
	Publications []Publication
}

// Grant gives the key of a timed undo to the confirmation that is to send it. The commit conflicts unless
// Previous, which is empty for none, is the stored confirmation that held it last. A key goes with its confirmation.
type Grant struct {
	Key              string
	Previous, Holder ConfirmationID
}

// Filter selects confirmations. Empty fields match all.
type Filter struct {
	Session SessionID
	// Requesters are identities.
	Requesters []string
	Phases     []Phase
	// Unfinished leaves out those that are [Status.Finished]. Phases that are all unfinished imply it.
	Unfinished bool
	// Due keeps those whose Status.Due has passed.
	Due bool
	// Before keeps those that come after this one in the listing, for paging.
	Before ConfirmationID
	// Limit must be positive.
	Limit int
}

// Controls are limits and circuits that hold across replicas.
type Controls interface {
	// Take claims up to want of the limit units in key's current window, which
	// lasts a minute from its first use. It returns how many it got, and how long
	// the window has left.
	Take(ctx context.Context, key string, limit, want int) (granted int, left time.Duration, err error)
	// Admit reports whether a call to the API may go ahead. An open circuit admits
	// one probe once its reset time has passed, and then none for probeFor.
	Admit(ctx context.Context, api string, probeFor time.Duration) (Admission, error)
	// ReturnProbe lets another call be the probe at once, unless the circuit has changed since.
	ReturnProbe(ctx context.Context, api string, unused Admission) error
	// RecordFailure counts a failure. From the threshold on, it opens the circuit for reset.
	RecordFailure(ctx context.Context, api string, threshold int, reset time.Duration) error
	// RecordSuccess closes the circuit and clears its count.
	RecordSuccess(ctx context.Context, api string) error
	// Hold waits until no other process holds name, then calls run and returns its
	// error. It cancels run's context when the hold may have been lost.
	Hold(ctx context.Context, name string, run func(context.Context) error) error
}

// Admission is a circuit's answer to a call.
type Admission struct {
	Admitted bool
	// ProbeUntil is set if the call is an open circuit's one probe.
	ProbeUntil time.Time
}

// Sealed hides a Store from programs outside the module.
type Sealed struct{ store Store }

// Seal wraps a store for a public API.
func Seal(s Store) *Sealed { return &Sealed{s} }

// Unseal is the inverse of [Seal].
func Unseal(s *Sealed) Store { return s.store }
