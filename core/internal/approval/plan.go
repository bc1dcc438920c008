package approval

import (
	"slices"
	"time"

	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// Events move single steps. What follows from that (skips, a rollback, the record's phase, the timer
// and the alarm) is worked out afresh after each, so that no way to an outcome can forget any of it.

const (
	// handOverAfter is how long the sweep leaves a plan's next step to whoever sent the one before.
	handOverAfter = time.Second
	// drawEvery keeps a running plan's cards within the platforms' rate limits.
	drawEvery = 3 * time.Second
)

// start uses up an approval. A plan's steps are then claimed one by one, any other write at once, and a gate has none.
func (t *transition) start(claim Claim) {
	if t.status.Phase == state.Pending {
		t.emit(Consume{})
	}
	if t.Gate {
		t.move(0, state.Succeeded, nil, messages.GatePassed, AuditDetail{})
		return
	}
	if t.Plan == nil {
		t.claim(0, claim)
		return
	}
	t.status.Phase = state.Executing
	t.audit(string(state.Executing), nil, AuditDetail{})
}

func (t *transition) advance(before Record) {
	if len(t.Steps) == 0 || t.save == nil || t.skipped || t.status.Phase.Unsent() || t.status.Phase.EndedUnsent() {
		return
	}
	if t.Plan != nil {
		t.skipWhatCannotFollow()
	}
	t.followWrites()
	t.raiseAlarm(before)
	t.clearTimer(NextStep, 0)
	next, at, waits := t.next(t.now)
	if waits {
		t.setTimer(NextStep, 0, latest(at, t.now.Add(t.headStart(next))))
	}
	if t.Plan == nil {
		return
	}
	was := t.status.Phase
	t.status.Phase = t.phaseOfPlan()
	if t.say(t.sumUp(), t.status.DecidedBy); t.status.Phase != was {
		t.audit(string(t.status.Phase), nil, AuditDetail{Note: t.status.Note})
	}
	goesOn := waits && !at.After(t.now) || t.anyStep(state.Executing)
	if t.routine && goesOn && t.status.Phase == was && t.now.Sub(t.status.Progress.DrawnAt) < drawEvery {
		t.save.Redraw = false
	} else if t.save.Redraw {
		t.status.Progress.DrawnAt = t.now
	}
}

func (r Record) headStart(index int) time.Duration {
	if r.Steps[index].Timed() {
		return 0
	}
	return handOverAfter
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func (t *transition) skipWhatCannotFollow() {
	progress, broken := &t.status.Progress, false
	notDone := func(index int) bool { return t.stepIn(index, state.Failed, state.Skipped) }
	var skipped []int
	for i := range t.writes() {
		stops := progress.Stopped || broken && t.Plan.OnFailure != catalog.Continue
		if t.stepIn(i, state.Waiting) && (stops || slices.ContainsFunc(t.Steps[i].Needs, notDone)) {
			t.steps[i].Phase, skipped = state.Skipped, append(skipped, i)
		}
		broken = broken || notDone(i)
	}
	if skipped != nil {
		t.audit(auditStep+string(state.Skipped), nil, AuditDetail{Positions: skipped})
	}
	progress.RollingBack = progress.RollingBack || broken && t.Plan.OnFailure == catalog.RollBack && !progress.Stopped
}

// nextWrite is -1 while the plan waits for an outcome, and once it has no write left.
func (r Record) nextWrite() int {
	if slices.ContainsFunc(r.steps[:r.writes()], stepState.inFlight) {
		return -1
	}
	notDone := func(index int) bool { return !r.stepIn(index, state.Succeeded) }
	for i, s := range r.steps[:r.writes()] {
		switch {
		case s.Phase == state.Unknown && r.Plan.OnFailure != catalog.Continue:
			return -1
		case s.Phase == state.Waiting && !slices.ContainsFunc(r.Steps[i].Needs, notDone):
			return i
		}
	}
	return -1
}

// rollback lists, last first, the undos that a failure has called for. Another record's grant is not cut short.
func (r Record) rollback() (undos []int) {
	for i := len(r.Steps) - 1; r.status.Progress.RollingBack && r.Steps[i].Undoes != nil; i-- {
		called := r.stepIn(r.Steps[i].Undoes.Step, state.Succeeded) && r.steps[i].undo().Inherited.IsZero()
		if !called {
			finished, others := r.sharing(i)
			called = finished && others.IsZero()
		}
		if called {
			undos = append(undos, i)
		}
	}
	return undos
}

// sharing looks at an undo, and at those of its own plan whose timers have come down to it. finished means that
// one of their writes has. others is the time that the first took over from another record.
func (r Record) sharing(index int) (finished bool, others time.Time) {
	for i := index; r.Steps[i].Undoes != nil; i-- {
		if r.Steps[i].Undoes.Grant != r.Steps[index].Undoes.Grant {
			continue
		}
		undo := r.steps[i].undo()
		if i < index && undo.TakenOverBy != r.ID {
			break
		}
		if finished, others = finished || r.stepIn(r.Steps[i].Undoes.Step, state.Succeeded), undo.Inherited; others.IsZero() {
			break
		}
	}
	return finished, others
}

func (r Record) nextToRollBack() int {
	for _, i := range r.rollback() {
		switch {
		case r.stepIn(i, state.Executing, state.Accepted, state.Unknown):
			return -1
		case r.stepIn(i, state.Waiting) && !r.status.Progress.Stopped:
			return i
		}
	}
	return -1
}

// next is the request to claim first, and from when. A timed undo that is due goes before all else.
func (r Record) next(now time.Time) (index int, at time.Time, waits bool) {
	if len(r.Steps) == 0 || r.status.Phase.Unsent() || r.status.Phase.EndedUnsent() {
		return 0, at, false
	}
	index, at, waits = r.nextTimedUndo()
	if r.Plan == nil || waits && !at.After(now) {
		return index, at, waits
	}
	if own := max(r.nextWrite(), r.nextToRollBack()); own >= 0 {
		if from := latest(r.status.Progress.NotBefore, r.steps[own].undo().RetryAt); !waits || from.Before(at) {
			return own, from, true
		}
	}
	return index, at, waits
}

// Due is the position of a request that may be claimed now, with [StepDue].
func Due(r Record, now time.Time) (index int, due bool) {
	index, at, waits := r.next(now)
	return index, waits && !at.After(now)
}

// Running reports whether a record is sending or, as a plan that is held up, will go on by a time.
func Running(r Record, now, by time.Time) bool {
	if r.status.Phase == state.Executing {
		now = by
	}
	_, due := Due(r, now)
	return due || r.anyStep(state.Executing, state.Accepted)
}

// StepDue claims the request that is [Due].
type StepDue struct {
	Step int
	Claim
}

func (e StepDue) apply(t *transition) error {
	return t.withDue(e.Step, func() { t.claim(e.Step, e.Claim) })
}

// StepHeld is a request that is [Due] and cannot leave. With no Wait that is final, except for a timed undo.
type StepHeld struct {
	Step int
	Why  messages.Message
	Wait time.Duration
}

func (e StepHeld) apply(t *transition) error {
	waited := t.status.Progress.Waits
	return t.withDue(e.Step, func() {
		switch {
		case t.Steps[e.Step].Timed():
			t.tryUndoAgain(e.Step, e.Why, AuditDetail{Note: e.Why.String()})
		case e.Wait == 0:
			t.failUnsent(e.Step, e.Why)
		default:
			t.holdUp(e.Wait, e.Why)
			if t.changedQuietly(); waited.Key != e.Why.Key {
				t.changed()
			}
		}
	})
}

func (t *transition) withDue(index int, do func()) error {
	if next, due := Due(t.Record, t.now); !due || next != index {
		return t.Stale()
	}
	if t.routine = true; !t.status.Progress.NotBefore.After(t.now) {
		t.holdUp(0, messages.Message{})
	}
	do()
	return nil
}

func (t *transition) holdUp(wait time.Duration, why messages.Message) {
	if t.status.Progress.NotBefore, t.status.Progress.Waits = (time.Time{}), why; wait > 0 {
		t.status.Progress.NotBefore = t.now.Add(wait)
	}
}

func (t *transition) failUnsent(index int, why messages.Message) {
	why = messages.Sentences(why, messages.NothingSent)
	t.move(index, state.Failed, nil, why, AuditDetail{Note: why.String(), Attempts: []request.Attempt{{Outcome: request.NotSent}}})
}

// CanStop reports whether a record is a plan under way that has steps left.
func CanStop(r Record) bool {
	return r.Plan != nil && !r.status.Phase.Unsent() && !r.status.Phase.EndedUnsent() &&
		slices.ContainsFunc(r.steps[:r.writes()], func(s stepState) bool { return s.Phase == state.Waiting })
}

func (r Record) phaseOfPlan() state.Phase {
	phases := map[state.Phase]bool{}
	for _, s := range r.steps[:r.writes()] {
		phases[s.Phase] = true
	}
	for _, i := range r.rollback() {
		phases[r.steps[i].Phase] = phases[r.steps[i].Phase] || !r.stepIn(i, state.Waiting) || !r.status.Progress.Stopped
	}
	switch {
	case phases[state.Unknown]:
		return state.Unknown
	case phases[state.Waiting] || phases[state.Executing] || phases[state.Accepted]:
		return state.Executing
	case phases[state.Failed] || phases[state.Skipped] || r.status.Progress.RollingBack:
		return state.Failed
	}
	return state.Succeeded
}
