package approval

import (
	"slices"
	"time"

	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

const (
	alarmEvery      = 30 * time.Minute
	maxAlarmsListed = 5
)

// unsettled reports whether a request waits for a person's word: its outcome is open, or it is an undo that failed or cannot leave.
func (r Record) unsettled(index int) bool {
	return !r.Gate && r.stepIn(index, state.Unknown, state.Accepted) || r.stepIn(index, state.Waiting) && r.steps[index].undo().Unsent > 0 ||
		r.stepIn(index, state.Failed) && index >= r.writes() && !r.steps[index].undo().Settled
}

func (r Record) allUnsettled() (indexes []int) {
	for i := range r.steps {
		if r.unsettled(i) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// position is that of a request's write.
func (r Record) position(index int) int {
	if undoes := r.Step(index).Undoes; undoes != nil {
		return undoes.Step
	}
	return index
}

// Settled is a person's word on whether a request happened.
type Settled struct {
	By Rights
	// Step is a write's position, and Undo says whether its undo is meant. Either may be nil where that leaves no doubt.
	Step     *int
	Undo     *bool
	Happened bool
}

func (e Settled) apply(t *transition) error {
	if err := t.guard(Settle, e.By); err != nil {
		return err
	}
	meant := slices.DeleteFunc(t.allUnsettled(), func(i int) bool {
		return e.Step != nil && t.position(i) != *e.Step || e.Undo != nil && *e.Undo != (i >= t.writes())
	})
	switch {
	case e.Step != nil && (*e.Step < 0 || *e.Step >= t.writes()):
		return refusal.New(refusal.InvalidInput, messages.NoSuchStep)
	case len(meant) == 0:
		return refusal.New(refusal.Stale, messages.StepNotUnsure)
	case e.Step == nil && t.NeedsNewCard(): // Nobody knows more of one step than of another.
	case slices.ContainsFunc(meant, func(i int) bool { return t.position(i) != t.position(meant[0]) }):
		return refusal.New(refusal.InvalidInput, messages.WhichStep)
	default:
		meant = meant[:1]
	}
	for _, i := range meant {
		phase, note := state.Succeeded, messages.MarkedDone(e.By.Who.DisplayName())
		if !e.Happened {
			phase, note = state.Failed, messages.MarkedNotDone(e.By.Who.DisplayName())
			// The API may still finish what it accepted, so a further try must keep the idempotency key.
			t.steps[i].WasUnknown = true
		}
		if t.conclude(i, phase, &e.By.Who, note); i >= t.writes() {
			t.changeUndo(i, func(undo *state.Undo) { undo.Settled = true })
		}
	}
	return nil
}

// conclude ends a step by something other than its own answer.
func (t *transition) conclude(index int, phase state.Phase, by *state.Party, note messages.Message) {
	t.move(index, phase, by, note, AuditDetail{Note: note.String(), Successor: t.status.Successor})
	t.emit(DropFacts{})
}

// alarming are the requests that people are told of until they are settled: an undo that
// did not happen or may not have, and the steps of a plan that a restore interrupted.
func (r Record) alarming() (indexes []int) {
	interrupted := r.Plan != nil && r.status.Restored && !r.status.LostApproval
	writes := r.writes()
	for i, s := range r.steps {
		undone := i >= writes && (r.unsettled(i) && s.Phase != state.Accepted || s.undo().Unsent > 0 && s.Phase == state.Executing)
		if undone || interrupted && s.Phase == state.Unknown {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// raiseAlarm tells people at once of anything new, and keeps the timer that tells them again.
func (t *transition) raiseAlarm(before Record) {
	now, was := t.alarming(), before.alarming()
	isNew := func(i int) bool {
		return !slices.Contains(was, i) || t.stepIn(i, state.Failed, state.Unknown) && !before.stepIn(i, state.Failed, state.Unknown)
	}
	switch {
	case len(now) == 0:
		t.clearTimer(Alarm, 0)
	// An API that refuses one undo of a long plan is likely to refuse them all.
	case slices.ContainsFunc(now, isNew) && len(was) < maxAlarmsListed:
		t.soundAlarm()
	}
}

func (t *transition) soundAlarm() {
	t.clearTimer(Alarm, 0)
	if says := Alarmed(t.Record); !says.IsZero() {
		says = messages.Lines(says, messages.SettleToStop)
		t.setTimer(Alarm, 0, t.now.Add(alarmEvery))
		t.emit(TellRequester{Says: says, Urgent: true})
		t.emit(TellApprovers{Rules: t.RulesNow(), Says: says, Urgent: true})
	}
}

// Alarmed says what people are told until it is settled. It is empty if there is nothing.
func Alarmed(r Record) messages.Message {
	all := r.alarming()
	var lines []messages.Message
	for _, i := range all[:min(len(all), maxAlarmsListed)] {
		summary := r.Step(r.position(i)).Named()
		switch said := r.steps[i].Said; {
		case i < r.writes():
			lines = append(lines, messages.Labelled(messages.StepNumbered(i+1, summary), messages.MayHaveHappened))
		case r.stepIn(i, state.Unknown):
			lines = append(lines, messages.UndoUnknown(summary), said)
		default:
			lines = append(lines, messages.UndoFailed(summary), said)
		}
	}
	if more := len(all) - maxAlarmsListed; more > 0 {
		lines = append(lines, messages.AndMore(more))
	}
	return messages.Lines(lines...)
}
