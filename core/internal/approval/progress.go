package approval

import (
	"strconv"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/visible"
)

// Line is one request as people see it, and where it stands. Its JSON is a stored format, for the audit trail.
type Line struct {
	Tool    string           `json:"tool"`
	Summary string           `json:"summary"`
	Details []Detail         `json:"fields,omitempty"`
	Request request.Prepared `json:"request"`
	// After is that of a timed undo.
	After time.Duration `json:"after,omitempty"`
	Undo  *Line         `json:"undo,omitempty"`

	Phase state.Phase      `json:"-"`
	Note  messages.Message `json:"-"`
	// At is when a timed undo is due or, once it has its outcome, when that came.
	At          time.Time            `json:"-"`
	TakenOverBy state.ConfirmationID `json:"-"`
	Unsettled   bool                 `json:"-"`
}

// Lines are a record's writes, each with its undo.
func Lines(r Record) []Line {
	lines := make([]Line, r.writes())
	for i := range lines {
		lines[i] = r.line(i)
		lines[i].Phase = r.shownPhase(i)
	}
	for i := len(lines); i < len(r.Steps); i++ {
		undoes, own, undo := r.Steps[i].Undoes, r.steps[i].undo(), r.line(i)
		undo.After, undo.At, undo.TakenOverBy = undoes.After, own.At, own.TakenOverBy
		switch {
		case !own.EndedAt.IsZero():
			undo.At = own.EndedAt
		case undo.Phase == state.Waiting && own.At.IsZero() && r.status.Phase.Finished():
			undo.Phase = state.Skipped
		}
		lines[undoes.Step].Undo = &undo
	}
	return lines
}

func (r Record) line(index int) Line {
	step, s := r.Step(index), r.steps[index]
	return Line{
		Tool: step.Tool, Summary: step.Summary, Details: step.Details, Request: step.visible().Show(Filler(r)),
		Phase: s.Phase, Note: s.Said, Unsettled: r.unsettled(index),
	}
}

// Unmasked is the record with its real requests, for showing.
func Unmasked(r Record) Record {
	r.Shown, r.Masked, r.Steps = nil, false, append([]Step(nil), r.Steps...)
	for i := range r.Steps {
		r.Steps[i].Shown = nil
	}
	return r
}

// sumUp is a plan's note: how many steps stand how, the first that went wrong, and what comes next.
func (r Record) sumUp() messages.Message {
	counts, firstWrong := map[state.Phase]int{}, messages.Message{}
	for i, s := range r.steps[:r.writes()] {
		counts[r.shownPhase(i)]++
		if firstWrong.IsZero() && (s.Phase == state.Failed || s.Phase == state.Unknown) && !s.Said.IsZero() {
			firstWrong = messages.Labelled(messages.StepNumbered(i+1, r.Steps[i].Summary), s.Said)
		}
	}
	tally := []messages.Message{messages.StepsDone(counts[state.Succeeded], r.writes())}
	count := func(phase state.Phase, words func(int) messages.Message) {
		if counts[phase] > 0 {
			tally = append(tally, words(counts[phase]))
		}
	}
	count(state.Undone, messages.StepsUndone)
	count(state.Failed, messages.StepsFailed)
	count(state.Unknown, messages.StepsUnknown)
	count(state.Skipped, messages.StepsSkipped)
	lines := []messages.Message{messages.Sentences(tally...), firstWrong, r.doubted()}
	if by := r.status.Progress.StoppedBy; by != "" {
		lines = append(lines, messages.PlanWithdrawn(by))
	}
	switch phase := r.status.Phase; {
	case r.NeedsNewCard():
		return messages.Sentences(messages.DatabaseRestored, messages.MayHaveHappened)
	case phase == state.Unknown && r.status.Restored:
		lines = append(lines, messages.PlanRestored)
	case phase == state.Unknown && counts[state.Waiting] > 0 && r.nextWrite() < 0:
		lines = append(lines, messages.PlanAwaits)
	case phase == state.Executing && r.status.Progress.RollingBack:
		lines = append(lines, messages.PlanRollingBack, r.status.Progress.Waits)
	case phase == state.Failed && r.CheckRepeatable() == nil:
		lines = append(lines, messages.PlanLeft(r.writes()-counts[state.Succeeded]))
	case !phase.Finished():
		lines = append(lines, r.status.Progress.Waits)
	}
	return messages.Lines(lines...)
}

// doubted names the steps for which an answer looked like a refusal, since a long plan's card leaves out the notes of those that are done.
func (r Record) doubted() (warning messages.Message) {
	warned := func(i int) bool {
		return i >= 0 && r.stepIn(i, state.Succeeded) && r.steps[i].Said.Mentions(messages.LooksRefused)
	}
	var numbers []string
	for i := range r.writes() {
		if warned(i) || warned(r.UndoOf(i)) {
			numbers = append(numbers, strconv.Itoa(i+1))
		}
	}
	if numbers == nil {
		return warning
	}
	return messages.StepsLookRefused(visible.Cut(strings.Join(numbers, ", "), maxDoubtedChars))
}

const maxDoubtedChars = 200

// shownPhase is a write's, as people see it.
func (r Record) shownPhase(write int) state.Phase {
	switch phase := r.steps[write].Phase; {
	case r.status.Phase.EndedUnsent():
		return state.Skipped
	case phase == state.Succeeded && (r.status.Undone || r.stepIn(r.sentFor(r.UndoOf(write)), state.Succeeded)):
		return state.Undone
	default:
		return phase
	}
}

// sentFor is the undo itself or, where later steps of its plan have taken it over, the last of theirs.
func (r Record) sentFor(undo int) int {
	for i := undo + 1; undo >= 0 && i < len(r.Steps) && r.steps[undo].undo().TakenOverBy == r.ID; i++ {
		if r.Steps[i].Undoes.Grant == r.Steps[undo].Undoes.Grant && !r.steps[i].undo().At.IsZero() {
			undo = i
		}
	}
	return undo
}
