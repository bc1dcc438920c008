// Package approval is the state machine of a confirmation. [Apply] takes a [Record], an
// [Event] and the time, and gives the next record and the [Effect]s that must go with it.
//
// It does no I/O and reads no clock: whatever had to be looked up is in the event. A record's
// state and timers are unexported, so nothing else can change them. It promises that a [Send]
// comes only after the deciding vote on a pending, unexpired record whose write is unchanged,
// and at most once for each request that may have left.
//
//	vote.go     votes and the recheck; override.go, overrides
//	quorum.go   stages, and what is still missing
//	notify.go   who is told, reminders and escalation
//	schedule.go a write that is approved now and sent later
//	end.go      the ways to end unsent
//	send.go     each request's claim and outcome
//	plan.go     which step is next, and what a failure means for the rest
//	undo.go     timed undos, their takeover, and cards that undo another
//	blanks.go   filling what was not known at approval
//	settle.go   a person's word on an outcome, and telling people until they give it
//	timer.go    expiry, deadlines and status reads
//	tries.go    further tries at one write
//	restore.go  a database that was put back to an earlier state
//	actions.go  who may do what, and when
package approval

import (
	"cmp"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// Event is something that happened to a confirmation.
type Event interface {
	apply(t *transition) error
}

// Apply leaves r as it is. An error is a refusal, and the record and the effects count even
// then: a press on an overdue card is refused, and expires it.
func Apply(r Record, event Event, now time.Time) (Record, []Effect, error) {
	t := &transition{Record: r.clone(), now: now}
	err := event.apply(t)
	t.advance(r)
	t.tellOtherTries(r)
	t.tellUndone(r.status.Phase)
	t.followStages(r.awaited())
	t.tellRequester(r.status.Phase)
	return t.Record, t.finish(), err
}

// transition is a record on its way through one event.
type transition struct {
	Record
	now     time.Time
	effects []Effect
	// save is nil while the record is unchanged.
	save *Save
	// routine marks a step that only takes its course, which a card need not show at once.
	routine bool
	// skipped means that a timer was only put off.
	skipped bool
}

func (t *transition) emit(effect Effect) { t.effects = append(t.effects, effect) }

// changed has the record stored, and its cards drawn again.
func (t *transition) changed() { t.save = &Save{Redraw: true} }

// changedQuietly has the record stored, for a change that no card shows.
func (t *transition) changedQuietly() { t.save = cmp.Or(t.save, &Save{}) }

func (t *transition) finish() []Effect {
	if t.save == nil {
		return t.effects
	}
	return append([]Effect{*t.save}, t.effects...)
}

// audit records a change. An actor of nil is the runtime.
func (t *transition) audit(kind string, actor *state.Party, detail AuditDetail) {
	t.emit(Audit{Kind: kind, Actor: actor, Detail: detail})
	t.changed()
}

// say gives the reason for the record's phase, and who decided on it.
func (t *transition) say(note messages.Message, by *state.Party) {
	t.status.Said, t.status.Note, t.status.DecidedBy = note, note.String(), by
}

// New makes a pending record from one whose exported fields are set, all but its Hash.
// Its cards go to places. channel is where it was asked, for the audit trail.
func New(r Record, epoch state.Epoch, places []state.Place, channel catalog.Ref) (Record, []Effect) {
	r.fix()
	r.status = state.Status{Phase: state.Pending, Places: places, Epoch: epoch}
	r.steps = slices.Repeat([]stepState{{Step: state.Step{Phase: state.Waiting}}}, max(len(r.Steps), 1))
	t := &transition{Record: r, now: r.CreatedAt}
	t.setTimer(Expiry, 0, r.ExpiresAt)
	detail := AuditDetail{
		Channel: string(channel), Words: r.Operation.Words, Summary: r.Summary, Fields: r.Details, Arguments: r.ArgumentValues(),
		Undoes: r.Origin.Undoes, Hook: r.Origin.Event.Hook, RequesterToo: r.RequesterToo,
		Rules: r.Rules, Hash: r.Hash, ExpiresAt: r.ExpiresAt, SendAt: r.SendAt(), Predecessor: r.Origin.Predecessor, Changes: r.Origin.Notices,
	}
	if lines := Lines(r); r.Plan != nil {
		detail.Steps, detail.OnFailure = lines, string(r.Plan.OnFailure)
	} else if !r.Gate {
		detail.Request, detail.Undo = &lines[0].Request, lines[0].Undo
	}
	t.audit(auditRequested, &r.Requester, detail)
	t.tellEarlierTries(true)
	t.tellUndone("")
	t.followStages(nil)
	t.askAgentsPerson()
	return t.Record, t.finish()
}
