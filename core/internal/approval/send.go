package approval

import (
	"slices"
	"time"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// stepState is where one request stands.
type stepState struct {
	state.Step
	// check is Watch, opened. It is nil if there is none, or its key is lost.
	check *StatusCheck
}

func (s stepState) inFlight() bool { return s.Phase == state.Executing || s.Phase == state.Accepted }

func (r Record) anyStep(phases ...state.Phase) bool {
	return slices.ContainsFunc(r.steps, func(s stepState) bool { return slices.Contains(phases, s.Phase) })
}

// stepIn reports whether there is such a step, in one of the phases.
func (r Record) stepIn(index int, phases ...state.Phase) bool {
	return index >= 0 && index < len(r.steps) && slices.Contains(phases, r.steps[index].Phase)
}

// isWhole reports whether a request's phase is also its record's.
func (r Record) isWhole(index int) bool { return r.Plan == nil && index == 0 }

// move puts a step in a phase, and clears the timers of the one that it leaves.
func (t *transition) move(index int, phase state.Phase, by *state.Party, note messages.Message, detail AuditDetail) {
	s := &t.steps[index]
	if phase == state.Succeeded && index < t.writes() && len(t.status.LaterTries) > 0 {
		t.status.Progress.DoneLate = t.Plan != nil
	}
	s.Phase, s.WasUnknown = phase, s.WasUnknown || phase == state.Unknown
	t.clearTimer(SendDeadline, index)
	t.clearTimer(NextStatusRead, index)
	if phase == state.Succeeded || phase == state.Failed {
		s.check, s.Watch = nil, nil
	}
	if t.isWhole(index) {
		t.status.Phase = phase
		t.say(note, by)
	} else {
		s.Said = note.Without(messages.Done)
	}
	if t.auditStep(index, string(phase), by, detail); !t.Step(index).Timed() || s.inFlight() {
		return
	}
	t.changeUndo(index, func(undo *state.Undo) { undo.EndedAt = t.now })
	if phase == state.Succeeded && !t.status.Progress.RollingBack && len(t.waitingUndos()) == 0 {
		t.emit(TellRequester{Says: messages.ToldUndone(t.Summary)})
	}
}

// auditStep gives a step's and an undo's events kinds of their own, so that none passes for the record's.
func (t *transition) auditStep(index int, kind string, actor *state.Party, detail AuditDetail) {
	if step := t.Step(index); !t.isWhole(index) {
		prefix := auditStep
		if step.Undoes != nil {
			prefix = auditUndo
		}
		kind, detail.Step, detail.Tool, detail.Summary = prefix+kind, new(t.position(index)), step.Tool, step.Summary
	}
	t.audit(kind, actor, detail)
}

// Claim is what is stored before a request leaves.
type Claim struct {
	// Within is how long its sender has to store an outcome. After that, the outcome is unknown.
	Within time.Duration
	// Check lets a status read be made even after a crash. It is nil if the tool declares none.
	Check *StatusCheck
	// Earlier is for a write that has a timed undo.
	Earlier Earlier
}

// claim is the only source of a [Send]. A step leaves Waiting here, and only [transition.tryUndoAgain] puts one back.
func (t *transition) claim(index int, claim Claim) {
	send, err := t.fill(index)
	if err != nil {
		t.failUnsent(index, flow.ProblemOf(err).Message)
		return
	}
	var detail AuditDetail
	if len(t.Blanks) > 0 || !t.isWhole(index) {
		detail.Request = &send.Shown
	}
	t.move(index, state.Executing, nil, messages.Message{}, detail)
	if t.steps[index].check = claim.Check; claim.Check != nil && !t.isWhole(index) {
		check := *claim.Check
		check.Args, t.steps[index].check = send.Values.Args, &check
	}
	t.setTimer(SendDeadline, index, t.now.Add(claim.Within))
	t.startUndoTimer(index, claim.Earlier)
	send.Try = t.steps[index].undo().Unsent
	t.emit(send)
}

// Answered is what became of a [Send]. A sweep or a person may have got there first.
type Answered struct {
	Step, Try int
	Outcome   request.Outcome
	Attempts  []request.Attempt
	// Accepted is a 202.
	Accepted   bool
	RetryAfter time.Duration
	// Problem and Result are for all to see.
	Problem, Result messages.Message
	SealedData      []byte
	// Learned is what [PreparedWrite.Awaited] asks for.
	Learned expr.Learned
	Reads   StatusReads
	// Check is that of the claim, with the answer. The stored one is gone if a person has settled the step.
	Check *StatusCheck
}

func (e Answered) apply(t *transition) error {
	if !t.stepIn(e.Step, state.Executing, state.Accepted, state.Succeeded, state.Failed, state.Unknown) || e.Try != t.steps[e.Step].undo().Unsent {
		return t.Stale()
	}
	if e.Outcome != request.NotSent {
		t.emit(DropFacts{})
	}
	if e.Learned.Answered {
		t.learn(e.Step, e.Learned)
	}
	detail := AuditDetail{Attempts: e.Attempts, Note: e.Problem.String()}
	// Once an outcome is stored, only a 2xx says more: a refusal may be of a repeat.
	if t.routine = t.stepIn(e.Step, state.Executing); !t.routine && (e.Outcome != request.Done || t.stepIn(e.Step, state.Succeeded)) {
		t.auditStep(e.Step, auditLateAnswer, nil, detail)
		return nil
	}
	switch {
	case e.Outcome == request.Done && e.Accepted && e.Reads.FollowEvery > 0:
		t.move(e.Step, state.Accepted, nil, messages.Following, detail)
		t.follow(e.Step, e.Check, e.Reads)
	case e.Outcome == request.Done:
		t.move(e.Step, state.Succeeded, nil, e.doneNote(), detail)
	case e.Outcome == request.Unknown, e.Outcome == request.Refused && t.inDoubt(e.Step):
		t.leaveUnknown(e.Step, e.Problem, e.Reads, detail)
	case e.Outcome == request.NotSent && t.Step(e.Step).Timed():
		t.tryUndoAgain(e.Step, e.Problem, detail)
	default:
		t.move(e.Step, state.Failed, nil, e.Problem, detail)
	}
	if e.RetryAfter > 0 && t.Plan != nil {
		t.holdUp(e.RetryAfter, messages.PlanHeldByAPI)
	}
	if e.SealedData != nil {
		t.status.Data = e.SealedData
	}
	return nil
}

func (r Record) inDoubt(index int) bool {
	return r.isWhole(index) && r.Origin.InDoubt() || r.Step(index).InDoubt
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
