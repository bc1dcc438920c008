package approval

import (
	"slices"
	"time"

	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// A timed undo gets its time in the commit that claims its write, so no crash can leave access with no end.

// The pause before a timed undo that did not leave is tried again starts at the first, and doubles up to the last.
const firstUndoPause, lastUndoPause = time.Second, time.Minute

// undo is a copy, and empty for a step that has none.
func (s stepState) undo() state.Undo {
	if s.Undo == nil {
		return state.Undo{}
	}
	return *s.Undo
}

// changeUndo leaves the record that the transition began with as it was.
func (t *transition) changeUndo(index int, change func(*state.Undo)) {
	undo := t.steps[index].undo()
	change(&undo)
	t.steps[index].Undo = &undo
}

// Earlier is what is known of the confirmation that last held a grant's key.
type Earlier struct {
	// ID is empty if there is none.
	ID state.ConfirmationID
	// Stands means that its undo has not been done. If that still waits, At is its time.
	Stands bool
	At     time.Time
	// Busy means that its write or its undo is under way, so that nobody can say whether the access is there.
	Busy    bool
	EndedAt time.Time
	step    int
}

// EarlierGrant looks at the record that holds a grant's key.
func EarlierGrant(r Record, grant string, now time.Time) Earlier {
	earlier := Earlier{ID: r.ID}
	for i, step := range r.Steps {
		if step.Undoes == nil || step.Undoes.Grant != grant || r.steps[i].undo().At.IsZero() {
			continue
		}
		undo := r.steps[i].undo()
		earlier.EndedAt = latest(earlier.EndedAt, undo.EndedAt)
		switch {
		case r.underWay(i, now), r.stepIn(i, state.Waiting) && r.underWay(step.Undoes.Step, now):
			earlier.Busy, earlier.Stands = true, true
		case r.stepIn(i, state.Waiting):
			earlier.Stands, earlier.At, earlier.step = true, undo.At, i
		case r.stepIn(i, state.Executing, state.Failed, state.Unknown):
			earlier.Stands = true
		}
	}
	return earlier
}

// underWay does not wait for the sweep to find that a sender has died.
func (r Record) underWay(index int, now time.Time) bool {
	return r.stepIn(index, state.Accepted) || slices.ContainsFunc(r.status.Timers, func(timer state.Timer) bool {
		return timer.Kind == SendDeadline && timer.Step == index && timer.At.After(now)
	})
}

// startUndoTimer is part of a write's claim.
func (t *transition) startUndoTimer(write int, earlier Earlier) {
	index := t.UndoOf(write)
	if index < 0 || !t.Steps[index].Timed() {
		return
	}
	undoes := t.Steps[index].Undoes
	at := latest(t.now.Add(undoes.After), earlier.At)
	t.steps[index].Undo = &state.Undo{At: at, Inherited: earlier.At}
	detail := AuditDetail{SendAt: at}
	if !earlier.At.IsZero() {
		detail.Predecessor = earlier.ID
		t.emit(Tell{earlier.ID, takenOver{earlier.step, t.ID}})
	}
	if t.auditStep(index, string(state.Scheduled), nil, detail); undoes.Grant != "" {
		t.emit(HoldGrant{Key: undoes.Grant, Previous: earlier.ID, Holder: t.ID})
	}
}

type takenOver struct {
	step int
	by   state.ConfirmationID
}

func (e takenOver) apply(t *transition) error {
	if !t.stepIn(e.step, state.Waiting) {
		return t.Stale()
	}
	t.changeUndo(e.step, func(undo *state.Undo) { undo.TakenOverBy = e.by })
	t.steps[e.step].Phase, t.steps[e.step].Said = state.Skipped, messages.TakenOver
	t.auditStep(e.step, auditTakenOver, nil, AuditDetail{Successor: e.by})
	return nil
}

// followWrites keeps each timed undo in line with how its write has ended.
func (t *transition) followWrites() {
	for i := t.writes(); i < len(t.Steps); i++ {
		if !t.Steps[i].Timed() {
			continue
		}
		of := t.Steps[i].Undoes.Step
		write, undo := t.steps[of], t.steps[i].undo()
		armed, failed := !undo.At.IsZero(), write.Phase == state.Failed
		switch {
		case t.stepIn(i, state.Skipped) && armed && undo.TakenOverBy == "" && write.Phase == state.Succeeded: // Its 2xx came late.
			t.steps[i].Phase = state.Waiting
		case !t.stepIn(i, state.Waiting):
		case !armed && write.Phase == state.Succeeded: // A restore has erased its claim.
			t.markUnknown(i, messages.UndoTimerLost, StatusReads{})
		case !undo.Inherited.IsZero():
			at, rollingBack := undo.Inherited, t.status.Progress.RollingBack
			if rollingBack {
				if _, others := t.sharing(i); !others.IsZero() && others.Before(at) {
					at = others
				}
			}
			if (failed || rollingBack) && !undo.At.Equal(at) {
				t.changeUndo(i, func(undo *state.Undo) { undo.At = at })
				t.auditStep(i, string(state.Scheduled), nil, AuditDetail{SendAt: at})
			}
		case armed && failed && (!write.WasUnknown || slices.Contains(t.Steps[i].Needs, of)):
			t.steps[i].Phase = state.Skipped
			t.auditStep(i, string(state.Skipped), nil, AuditDetail{})
		}
	}
}

// waitingUndos are the timed ones that have their time.
func (r Record) waitingUndos() (undos []int) {
	for i := r.writes(); i < len(r.Steps); i++ {
		if r.stepIn(i, state.Waiting) && !r.steps[i].undo().At.IsZero() {
			undos = append(undos, i)
		}
	}
	return undos
}

// nextTimedUndo passes over one whose write has no outcome yet.
func (r Record) nextTimedUndo() (index int, at time.Time, waits bool) {
	for _, i := range r.waitingUndos() {
		undo := r.steps[i].undo()
		if from := latest(undo.At, undo.RetryAt); !r.steps[r.Steps[i].Undoes.Step].inFlight() && (!waits || from.Before(at)) {
			index, at, waits = i, from, true
		}
	}
	return index, at, waits
}

// EndsAt is when the first access that the record has granted is to end, or was to. It is zero if none stands.
func EndsAt(r Record) (at time.Time) {
	for i := r.writes(); i < len(r.Steps); i++ {
		own := r.steps[i].undo().At
		stands := r.stepIn(i, state.Waiting, state.Executing) || r.unsettled(i)
		if stands && !own.IsZero() && (at.IsZero() || own.Before(at)) {
			at = own
		}
	}
	return at
}

// tryUndoAgain is the only way back to Waiting, and only for a timed undo that certainly did not leave.
func (t *transition) tryUndoAgain(index int, why messages.Message, detail AuditDetail) {
	t.clearTimer(SendDeadline, index)
	t.steps[index].Phase, t.steps[index].Said = state.Waiting, messages.Sentences(why, messages.UndoKeepsTrying)
	t.changeUndo(index, func(undo *state.Undo) {
		undo.RetryAt = t.now.Add(min(firstUndoPause<<min(undo.Unsent, 10), lastUndoPause))
		undo.Unsent++
	})
	t.auditStep(index, auditNotSent, nil, detail)
}

// EndedEarly is a press of Undo on a record that has timed undos. It makes them due.
type EndedEarly struct{ By Rights }

func (e EndedEarly) apply(t *transition) error {
	if err := t.guard(Undo, e.By); err != nil {
		return err
	}
	if !CanEndEarly(t.Record, t.now) {
		return t.Stale()
	}
	for _, i := range t.waitingUndos() {
		t.changeUndo(i, func(undo *state.Undo) {
			if undo.At = t.now; !undo.Inherited.IsZero() {
				undo.Inherited = t.now
			}
		})
	}
	t.audit(auditEndedEarly, &e.By.Who, AuditDetail{})
	return nil
}

// CanEndEarly reports whether Undo needs no card.
func CanEndEarly(r Record, now time.Time) bool {
	return slices.ContainsFunc(r.waitingUndos(), func(i int) bool { return r.steps[i].undo().At.After(now) })
}

// checkUndoable refuses unless a grant can be ended early, or a card made that undoes the record.
func (r Record) checkUndoable(now time.Time) error {
	// A timed undo that the API refused may be asked for by hand.
	timed := -1
	if r.Plan == nil {
		timed = r.UndoOf(0)
	}
	switch {
	case CanEndEarly(r, now):
		return nil
	case r.status.Phase != state.Succeeded:
		return r.Stale()
	case timed >= 0 && r.steps[timed].undo().TakenOverBy != "":
		return refusal.New(refusal.Stale, messages.TakenOver)
	case len(r.status.UndoCards) > 0, timed >= 0 && !r.stepIn(timed, state.Failed):
		return refusal.New(refusal.Stale, messages.AlreadyUndone)
	case r.Undo == nil:
		return refusal.New(refusal.InvalidInput, messages.NothingToUndo)
	}
	return nil
}

// UndoOrigin is that of a card which undoes the record.
func UndoOrigin(r Record, epoch state.Epoch) Origin {
	origin := Origin{Undoes: r.ID}.Noting(messages.UndoFor(r.Summary))
	if r.status.Epoch != epoch || r.status.Restored {
		return origin.AfterRestore()
	}
	return origin
}

// UndoneBy is the latest card that undoes the record, if one is open or was sent. done means that it has succeeded.
func UndoneBy(r Record) (id state.ConfirmationID, done bool) {
	if cards := r.status.UndoCards; len(cards) > 0 {
		id = cards[len(cards)-1]
	}
	return id, r.status.Undone
}

// tellUndone has a card that undoes another say how it stands, as tries do.
func (t *transition) tellUndone(before state.Phase) {
	phase := t.status.Phase
	if t.Origin.Undoes != "" && phase != before && (before == "" || phase == state.Succeeded || phase.EndedUnsent()) {
		t.emit(Tell{t.Origin.Undoes, undoCardChanged{t.ID, phase, t.Requester}})
	}
}

type undoCardChanged struct {
	id    state.ConfirmationID
	phase state.Phase
	by    state.Party
}

func (e undoCardChanged) apply(t *transition) error {
	t.status.UndoCards = withMember(t.status.UndoCards, e.id, !e.phase.EndedUnsent())
	switch t.changed(); e.phase {
	case state.Pending:
		t.audit(auditUndo+auditRequested, &e.by, AuditDetail{Successor: e.id})
	case state.Succeeded:
		t.status.Undone = true
		t.audit(string(state.Undone), nil, AuditDetail{Successor: e.id})
		if timed := t.UndoOf(0); t.Plan == nil && t.stepIn(timed, state.Failed) {
			t.changeUndo(timed, func(undo *state.Undo) { undo.Settled = true })
		}
	}
	return nil
}
