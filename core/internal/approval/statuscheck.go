package approval

import (
	"cmp"
	"time"

	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// settleWaits are the pauses before each settling read that the sweep makes. After the last, a person must look.
var settleWaits = []time.Duration{time.Second, 10 * time.Second, time.Minute, 5 * time.Minute}

// heldBackWait is the pause after a settling read that an open circuit kept from the API.
const heldBackWait = 30 * time.Second

// StatusReads are the reads that a tool declares for finding out how its write ended.
type StatusReads struct {
	Settle bool
	// FollowEvery is zero unless a 202 is followed.
	FollowEvery, FollowFor time.Duration
}

// StatusCheck is what a status read needs. It is a stored format.
type StatusCheck struct {
	Args    map[string]any               `json:"args,omitempty"`
	Needs   map[string]any               `json:"needs,omitempty"`
	Headers map[string]map[string]string `json:"headers,omitempty"`
	// Body is the 202's.
	Body any `json:"body,omitempty"`
	// Until is when following gives up.
	Until time.Time `json:"until,omitzero"`
	// Settles counts the settling reads so far.
	Settles int `json:"settles,omitempty"`
}

// StatusCheck is empty if none was stored, and the read then fails for want of its values.
func (r Record) StatusCheck(step int) StatusCheck {
	return *cmp.Or(r.steps[step].check, &StatusCheck{})
}

func (t *transition) follow(index int, given *StatusCheck, reads StatusReads) {
	check := *cmp.Or(given, &StatusCheck{})
	check.Until = t.now.Add(reads.FollowFor)
	t.steps[index].check = &check
	t.setTimer(NextStatusRead, index, t.now.Add(reads.FollowEvery))
}

// readStatus plans the read after this one first. That commit keeps other sweeps from making the same read.
func (t *transition) readStatus(index int, reads StatusReads) {
	t.clearTimer(NextStatusRead, index)
	switch following := t.stepIn(index, state.Accepted); {
	case following && reads.FollowEvery > 0:
		t.setTimer(NextStatusRead, index, t.now.Add(reads.FollowEvery))
		t.emit(ReadStatus{Step: index, Following: true})
	case following:
		t.markUnknown(index, messages.FollowRemoved, reads)
	case reads.Settle:
		if made := t.countSettles(index, 1); made < len(settleWaits) {
			t.setTimer(NextStatusRead, index, t.now.Add(settleWaits[made]))
		}
		t.emit(ReadStatus{Step: index})
	}
}

func (t *transition) countSettles(index, more int) int {
	check := t.StatusCheck(index)
	check.Settles = max(0, check.Settles+more)
	t.steps[index].check = &check
	return check.Settles
}

// Proof is what a status read showed.
type Proof int

// The results of a status read.
const (
	ProvesNothing Proof = iota
	ProvesSuccess
	ProvesFailure
	// HeldBack is a read that was never made, because the circuit was open.
	HeldBack
)

// StatusRead answers [ReadStatus]. It does nothing if the step has moved on since.
type StatusRead struct {
	ReadStatus
	Proof Proof
	Reads StatusReads
}

func (e StatusRead) apply(t *transition) error {
	began := state.Unknown
	if e.Following {
		began = state.Accepted
	}
	switch {
	case !t.stepIn(e.Step, began):
	case e.Proof == ProvesSuccess:
		t.conclude(e.Step, state.Succeeded, nil, messages.ProvedDone)
	case e.Proof == ProvesFailure:
		t.conclude(e.Step, state.Failed, nil, messages.ProvedNotDone)
	case e.Proof == HeldBack && e.Following: // The next is planned already, and time runs out only on a read that was made.
	case e.Following && !t.now.Before(t.StatusCheck(e.Step).Until):
		t.markUnknown(e.Step, messages.FollowTimedOut, e.Reads)
	case e.Proof == HeldBack:
		t.countSettles(e.Step, -1)
		t.setTimer(NextStatusRead, e.Step, t.now.Add(heldBackWait))
	}
	return nil
}
