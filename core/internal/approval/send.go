package approval

import (
	"slices"
	"time"

	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// step is where one request stands. Once a record is approved, its phase follows from those of its steps.
type step struct {
	state.Step
	// check is Watch, opened. It is nil if there is none, or its key is lost.
	check *StatusCheck
}

func (r Record) waitingSteps() []step {
	return slices.Repeat([]step{{Step: state.Step{Phase: state.Waiting}}}, len(r.requests()))
}

func (r Record) anyStep(phases ...state.Phase) bool {
	return slices.ContainsFunc(r.steps, func(s step) bool { return slices.Contains(phases, s.Phase) })
}

// stepIn reports whether there is such a step, in one of the phases.
func (r Record) stepIn(index int, phases ...state.Phase) bool {
	return index >= 0 && index < len(r.steps) && slices.Contains(phases, r.steps[index].Phase)
}

func (r Record) phaseOfSteps() state.Phase {
	switch {
	case r.anyStep(state.Unknown):
		return state.Unknown
	case r.anyStep(state.Accepted):
		return state.Accepted
	case r.anyStep(state.Executing, state.Waiting):
		return state.Executing
	case r.anyStep(state.Failed, state.Skipped):
		return state.Failed
	}
	return state.Succeeded
}

// move puts a step in a phase, with all that follows for its timers and for the steps after it.
func (t *transition) move(index int, phase state.Phase, by *state.Party, note messages.Message, detail AuditDetail) {
	s := &t.steps[index]
	s.Phase, s.WasUnknown = phase, s.WasUnknown || phase == state.Unknown
	t.clearTimer(SendDeadline, index)
	t.clearTimer(NextStatusRead, index)
	if phase == state.Succeeded || phase == state.Failed {
		s.check, s.Watch = nil, nil
	}
	if phase == state.Succeeded && t.stepIn(index+1, state.Waiting) {
		t.setTimer(NextStep, index+1, t.now)
	}
	for later := index + 1; phase == state.Failed && t.stepIn(later, state.Waiting); later++ {
		t.steps[later].Phase = state.Skipped
	}
	t.status.Phase = t.phaseOfSteps()
	t.say(note, by)
	t.auditStep(index, string(phase), by, detail)
}

func (t *transition) auditStep(index int, kind string, actor *state.Party, detail AuditDetail) {
	if len(t.steps) > 1 {
		detail.Step = &index
	}
	t.audit(kind, actor, detail)
}

// Claim is what is stored before a request leaves.
type Claim struct {
	// Within is how long its sender has to store an outcome. After that, the outcome is unknown.
	Within time.Duration
	// Check lets a status read be made even after a crash. It is nil if the tool declares none.
	Check *StatusCheck
}

// claim is the only source of a [Send]. A step leaves Waiting here, and nothing ever puts it back.
func (t *transition) claim(index int, claim Claim) {
	consumes := t.status.Phase == state.Pending
	t.move(index, state.Executing, nil, messages.Message{}, AuditDetail{})
	t.steps[index].check = claim.Check
	t.setTimer(SendDeadline, index, t.now.Add(claim.Within))
	t.emit(Send{Step: index, Request: t.requests()[index], Consumes: consumes})
}

// Answered is what became of a [Send]. A sweep or a person may have got there first.
type Answered struct {
	Step     int
	Outcome  request.Outcome
	Attempts []request.Attempt
	// Accepted is a 202.
	Accepted bool
	// Problem and Result are for all to see.
	Problem, Result messages.Message
	SealedData      []byte
	Reads           StatusReads
	// Check is that of the claim, with the answer. The stored one is gone if a person has settled the step.
	Check *StatusCheck
}

func (e Answered) apply(t *transition) error {
	if !t.stepIn(e.Step, state.Executing, state.Accepted, state.Succeeded, state.Failed, state.Unknown) {
		return t.Stale()
	}
	if e.Outcome != request.NotSent {
		t.emit(DropFacts{})
	}
	detail := AuditDetail{Attempts: e.Attempts, Note: e.Problem.String()}
	// Once an outcome is stored, only a 2xx says more: a refusal may be of a repeat.
	if !t.stepIn(e.Step, state.Executing) && (e.Outcome != request.Done || t.stepIn(e.Step, state.Succeeded)) {
		t.auditStep(e.Step, auditLateAnswer, nil, detail)
		return nil
	}
	switch {
	case e.Outcome == request.Done && e.Accepted && e.Reads.FollowEvery > 0:
		t.move(e.Step, state.Accepted, nil, messages.Following, detail)
		t.follow(e.Step, e.Check, e.Reads)
	case e.Outcome == request.Done:
		t.move(e.Step, state.Succeeded, nil, e.doneNote(), detail)
	case e.Outcome == request.Unknown, e.Outcome == request.Refused && t.Origin.InDoubt():
		t.leaveUnknown(e.Step, e.Problem, e.Reads, detail)
	default:
		t.move(e.Step, state.Failed, nil, e.Problem, detail)
	}
	if e.SealedData != nil {
		t.status.Data = e.SealedData
	}
	return nil
}

func (e Answered) doneNote() messages.Message {
	done := messages.Done
	if e.Accepted {
		done = messages.AcceptedByAPI
	}
	return messages.Lines(messages.Sentences(done, e.Problem), e.Result)
}

// leaveUnknown says plainly that the request may have happened, and plans the settling read if there is one.
func (t *transition) leaveUnknown(index int, why messages.Message, reads StatusReads, detail AuditDetail) {
	t.move(index, state.Unknown, nil, messages.Sentences(why, messages.MayHaveHappened), detail)
	if reads.Settle {
		t.setTimer(NextStatusRead, index, t.now.Add(settleWaits[0]))
	}
}

// Settled is a person's word on whether a request happened.
type Settled struct {
	By       Rights
	Step     int
	Happened bool
}

func (e Settled) apply(t *transition) error {
	if err := t.guard(Settle, e.By); err != nil {
		return err
	}
	if !t.stepIn(e.Step, state.Unknown, state.Accepted) {
		return t.Stale()
	}
	phase, note := state.Succeeded, messages.MarkedDone(e.By.Who.DisplayName())
	if !e.Happened {
		phase, note = state.Failed, messages.MarkedNotDone(e.By.Who.DisplayName())
		// The API may still finish what it accepted, so a further try must keep the idempotency key.
		t.steps[e.Step].WasUnknown = true
	}
	t.conclude(e.Step, phase, &e.By.Who, note)
	return nil
}

// conclude ends a step by something other than its own answer.
func (t *transition) conclude(index int, phase state.Phase, by *state.Party, note messages.Message) {
	t.move(index, phase, by, note, AuditDetail{Note: note.String(), Successor: t.status.Successor})
	t.emit(DropFacts{})
}
