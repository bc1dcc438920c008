package approval

import (
	"slices"
	"time"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// Record is one confirmation: a [Proposal] that never changes, and where it stands.
type Record struct {
	ID        state.ConfirmationID
	Session   state.SessionID
	Tool      string
	Requester state.Party
	CreatedAt time.Time
	ExpiresAt time.Time
	Proposal
	// Hash is over the proposal's stored bytes.
	Hash string
	// People is from the configuration in force, and is not stored.
	People People

	status state.Status
	// steps has one entry for each request.
	steps []stepState
	// learned is what the blanks need of each request. A transition replaces it, and never changes it.
	learned map[int]expr.Learned
	// encoded is the hash and the proposal of a record that [New] made.
	encoded []byte
}

// People knows which accounts are one person's.
type People interface {
	// Person is the same for all of one person's accounts.
	Person(identity catalog.Ref) string
}

// clone copies what a transition changes in place.
func (r Record) clone() Record {
	r.steps, r.status.Timers, r.status.Escalated = slices.Clone(r.steps), slices.Clone(r.status.Timers), slices.Clone(r.status.Escalated)
	return r
}

// Phase is the stored one. See also [Record.Overdue].
func (r Record) Phase() state.Phase { return r.status.Phase }

// Overdue is a record that has expired, though nothing has stored that yet.
func (r Record) Overdue(now time.Time) bool {
	return r.status.Phase == state.Pending && !r.ExpiresAt.After(now)
}

// Open reports whether the record can still be decided.
func (r Record) Open(now time.Time) bool { return r.status.Phase == state.Pending && !r.Overdue(now) }

// At is the record as people should see it at a time, whether or not the sweep has been by.
func (r Record) At(now time.Time) Record {
	t := &transition{Record: r, now: now}
	t.expireIfOverdue()
	return t.Record
}

// Votes are the approvals that count.
func (r Record) Votes() []state.Vote { return slices.Clone(r.status.Votes) }

// Places are where its card is shown.
func (r Record) Places() []state.Place { return slices.Clone(r.status.Places) }

// Successor is the confirmation that took its place, if any. A retry that ended unsent did not,
// though it stays in the row, where a replica of an older release looks for it.
func (r Record) Successor() state.ConfirmationID {
	if !r.status.Phase.EndedUnsent() && len(r.status.LaterTries) == 0 {
		return ""
	}
	return r.status.Successor
}

// DecidedBy rejected, withdrew, edited or settled it.
func (r Record) DecidedBy() (state.Party, bool) {
	if r.status.DecidedBy == nil {
		return state.Party{}, false
	}
	return *r.status.DecidedBy, true
}

// Note is the result, or the reason for the phase.
func (r Record) Note() messages.Message { return r.status.Said.OrText(r.status.Note) }

// Reason is the note without the words that only name the phase.
func (r Record) Reason() messages.Message { return r.Note().Without(messages.Done, messages.Withdrawn) }

// SealedData is the write's result, as [Answered] gave it.
func (r Record) SealedData() []byte { return r.status.Data }

// IsRequester reports whether a party is the person who asked, on any of their accounts.
func (r Record) IsRequester(party state.Party) bool { return r.samePerson(party, r.Requester) }

// Admits reports whether a rule lets the person behind an identity vote. Unless it allows the requester, it excludes them and every editor.
func (r Record) Admits(rule Rule, identity catalog.Ref) bool {
	same := func(other catalog.Ref) bool { return r.People.Person(other) == r.People.Person(identity) }
	return rule.AllowRequester || !same(catalog.Ref(r.Requester.Identity())) && !slices.ContainsFunc(r.Origin.Editors, same)
}

func (r Record) person(party state.Party) string {
	return r.People.Person(catalog.Ref(party.Identity()))
}

func (r Record) samePerson(a, b state.Party) bool { return r.person(a) == r.person(b) }
