package approval

import (
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// Restored is the record being read in a store's epoch. It does nothing unless the store has been
// restored since the record was stored. Anything may then have happened to it that the backup lacks.
type Restored struct{ Epoch state.Epoch }

func (e Restored) apply(t *transition) error {
	if t.status.Epoch == e.Epoch || t.status.Phase == state.Succeeded || t.status.Phase.EndedUnsent() {
		return nil
	}
	t.status.Epoch, t.status.Restored = e.Epoch, true
	t.changedQuietly()
	// Even an overdue record may have been approved in time.
	t.clearTimer(Expiry, 0)
	t.clearTimer(SendTime, 0)
	for i := range t.steps {
		if t.stepIn(i, state.Waiting) {
			t.clearTimer(NextStep, i)
			t.status.LostApproval = t.status.LostApproval || t.status.Phase == state.Pending
			t.markUnknown(i, messages.DatabaseRestored, StatusReads{})
		}
	}
	return nil
}

// NeedsNewCard is a record that was pending in a backup. A press of Approve on it asks for a further try.
func (r Record) NeedsNewCard() bool { return r.status.LostApproval && r.status.Phase == state.Unknown }
