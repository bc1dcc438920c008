package approval

import (
	"slices"
	"time"

	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// Restored is the record being read in a store's epoch. It does nothing unless the store has been
// restored since the record was stored. Anything may then have happened to it that the backup lacks.
type Restored struct {
	Epoch state.Epoch
	// At is when the restore was noticed. No undo that is due later can have been sent.
	At time.Time
}

func (e Restored) apply(t *transition) error {
	phase := t.status.Phase
	if t.status.Epoch == e.Epoch || phase == state.Succeeded && len(t.status.Timers) == 0 || phase.EndedUnsent() {
		return nil
	}
	if t.changedQuietly(); t.status.Steps != nil && len(t.Steps) == 0 {
		return nil // Only a replica that has its key can tell its writes from its undos.
	}
	t.status.Epoch, t.status.Restored = e.Epoch, true
	if t.Gate { // As an unknown one, it could be settled as passed by a single press.
		t.endUnsent(state.Cancelled, messages.DatabaseRestored, nil, nil)
		return nil
	}
	// Even an overdue record may have been approved in time.
	t.clearTimer(Expiry, 0)
	t.clearTimer(SendTime, 0)
	t.status.LostApproval = t.status.LostApproval || phase == state.Pending
	rollback := t.rollback()
	for _, i := range t.waitingUndos() {
		if !t.steps[i].undo().At.After(e.At) {
			t.markUnknown(i, messages.UndoTimerLost, StatusReads{})
		}
	}
	if t.Plan == nil {
		if t.stepIn(0, state.Waiting) {
			t.markUnknown(0, messages.DatabaseRestored, StatusReads{})
		}
		return nil
	}
	var lost []int
	for i := range t.steps {
		if t.stepIn(i, state.Waiting) && (i < t.writes() || slices.Contains(rollback, i) && !t.status.Progress.Stopped) {
			t.steps[i].Phase, t.steps[i].WasUnknown, lost = state.Unknown, true, append(lost, t.position(i))
		}
	}
	if t.status.Progress.Stopped = true; lost != nil {
		t.status.Phase = state.Unknown
		t.audit(string(state.Unknown), nil, AuditDetail{Positions: lost, Note: messages.PlanRestored.String()})
		t.emit(DropFacts{})
	}
	return nil
}

// NeedsNewCard is a record that was pending in a backup. A press of Approve on it asks for a further try.
func (r Record) NeedsNewCard() bool { return r.status.LostApproval && r.status.Phase == state.Unknown }
