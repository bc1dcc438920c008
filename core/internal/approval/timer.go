package approval

import (
	"cmp"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// The kinds of timer. A record has at most one of each kind for each step. They are a stored format.
const (
	// Expiry ends a record that is still unsent.
	Expiry state.TimerKind = "expiry"
	// Reminder and Escalation are set for a rule while it is awaited.
	Reminder   state.TimerKind = "reminder"
	Escalation state.TimerKind = "escalation"
	// SendTime rechecks and claims a scheduled record.
	SendTime state.TimerKind = "send_time"
	// SendDeadline calls a request unknown whose sender stored no outcome.
	SendDeadline state.TimerKind = "send_deadline"
	// NextStatusRead follows a 202, or tries to settle an unknown outcome.
	NextStatusRead state.TimerKind = "status_read"
	// NextStep is set while a step or an undo will be [Due].
	NextStep state.TimerKind = "next_step"
	// Alarm tells people again of what is not settled.
	Alarm state.TimerKind = "alarm"
	// KeyAlarm tells people while another timer waits for the record's key.
	KeyAlarm state.TimerKind = "key_alarm"
)

const (
	longestSkip = time.Hour
	// keyAwaitedFor is how long people are told nothing, since another replica may have the key.
	keyAwaitedFor = time.Minute
	// KeyLostAfter is when a key is given up for lost.
	KeyLostAfter = 24 * time.Hour
)

// NextTimer is the one that is due first.
func (r Record) NextTimer() (state.Timer, bool) {
	if len(r.status.Timers) == 0 {
		return state.Timer{}, false
	}
	return slices.MinFunc(r.status.Timers, func(a, b state.Timer) int { return a.At.Compare(b.At) }), true
}

func (t *transition) setTimer(kind state.TimerKind, step int, at time.Time) {
	t.clearTimer(kind, step)
	t.status.Timers = append(t.status.Timers, state.Timer{Kind: kind, Step: step, At: at})
}

func (t *transition) clearTimer(kind state.TimerKind, step int) {
	t.status.Timers = slices.DeleteFunc(t.status.Timers, func(timer state.Timer) bool { return timer.Kind == kind && timer.Step == step })
	t.changedQuietly()
}

// dueTimer is the next one, if its time has come.
func (t *transition) dueTimer() (state.Timer, bool) {
	timer, set := t.NextTimer()
	return timer, set && !timer.At.After(t.now)
}

// TimerFired is the sweep, come for [Record.NextTimer]. It does nothing if that is not due.
type TimerFired struct{ Reads StatusReads }

func (e TimerFired) apply(t *transition) error {
	timer, due := t.dueTimer()
	if !due {
		return nil
	}
	switch timer.Kind {
	case Expiry:
		if t.status.Phase == state.Scheduled {
			t.missItsTime()
		} else {
			t.endUnsent(state.Expired, messages.NotApprovedInTime, nil, nil)
		}
	case Reminder, Escalation:
		t.expireIfOverdue()
		t.remind()
		t.escalate()
	case SendTime:
		if !t.expireIfLate() {
			t.emit(Recheck{})
		}
	case SendDeadline:
		t.markUnknown(timer.Step, messages.StoppedWhileSending, e.Reads)
	case NextStatusRead:
		t.readStatus(timer.Step, e.Reads)
	case Alarm:
		t.soundAlarm()
	case NextStep: // Whoever finds a step due claims it. This only sets the timer anew.
		t.clearTimer(NextStep, 0)
	case KeyAlarm:
		t.clearTimer(KeyAlarm, 0)
	default: // A later release set it.
		return TimerSkipped{}.apply(t)
	}
	return nil
}

// TimerSkipped leaves the due timer for a replica that has the card's key or configuration.
// The wait starts at one sweep, so that such a replica is hardly held up, and grows in case there is none.
type TimerSkipped struct{}

func (TimerSkipped) apply(t *transition) error {
	if timer, due := t.dueTimer(); due {
		t.clearTimer(timer.Kind, timer.Step)
		timer.SkippedSince = cmp.Or(timer.SkippedSince, t.now)
		timer.At = t.now.Add(min(max(t.now.Sub(timer.SkippedSince)/10, state.SweepEvery), longestSkip))
		t.status.Timers, t.skipped = append(t.status.Timers, timer), true
	}
	return nil
}

// KeyMissing is [TimerSkipped] for a record that has requests to come and cannot be opened.
// Nobody can settle such a record, so people are told only until its key counts as lost.
type KeyMissing struct{}

func (KeyMissing) apply(t *transition) error {
	timer, due := t.dueTimer()
	if !due || timer.Kind != KeyAlarm {
		if due && timer.SkippedSince.IsZero() {
			t.setTimer(KeyAlarm, 0, t.now.Add(keyAwaitedFor))
		}
		return TimerSkipped{}.apply(t)
	}
	t.clearTimer(KeyAlarm, 0)
	if slices.ContainsFunc(t.status.Timers, func(other state.Timer) bool {
		return !other.SkippedSince.IsZero() && t.now.Sub(other.SkippedSince) < KeyLostAfter
	}) {
		t.setTimer(KeyAlarm, 0, t.now.Add(alarmEvery))
		t.emit(TellWithoutCard{messages.KeyMissing(t.Tool, string(t.ID))})
	}
	return nil
}

// markUnknown is an unknown outcome that no answer brought.
func (t *transition) markUnknown(index int, why messages.Message, reads StatusReads) {
	t.leaveUnknown(index, why, reads, AuditDetail{Note: why.String()})
	t.emit(DropFacts{})
}
