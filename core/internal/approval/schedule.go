package approval

import (
	"slices"
	"time"

	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// A scheduled write is approved now and claimed at its time, after a second recheck.

// recheckEvery is the pause after a recheck, at the time of sending, that could not be made.
const recheckEvery = 15 * time.Second

// Schedule is when a write is to be sent. The zero value is at once. It is a stored format.
type Schedule struct {
	At time.Time `json:"at"`
	// Late is how long after At it may still leave.
	Late time.Duration `json:"late"`
}

// SendAt is zero for a write that leaves on approval, as does another try at one whose time has passed.
func (r Record) SendAt() time.Time {
	if len(r.Origin.Tries) == 0 || r.Schedule.At.After(r.CreatedAt) {
		return r.Schedule.At
	}
	return time.Time{}
}

// LastMoment is when a record that is still unsent ends, if it is scheduled.
func (r Record) LastMoment() (at time.Time, scheduled bool) {
	return r.Schedule.At.Add(r.Schedule.Late), !r.SendAt().IsZero()
}

func (t *transition) schedule() {
	t.status.Phase = state.Scheduled
	t.setTimer(SendTime, 0, t.SendAt())
	// This one fires even if the card's key is lost.
	last, _ := t.LastMoment()
	t.setTimer(Expiry, 0, last)
	t.audit(string(state.Scheduled), nil, AuditDetail{SendAt: t.SendAt()})
}

func (t *transition) expireIfLate() bool {
	last, _ := t.LastMoment()
	if t.status.Phase != state.Scheduled || t.now.Before(last) {
		return false
	}
	t.missItsTime()
	return true
}

// missItsTime says why the last recheck failed, if one did.
func (t *transition) missItsTime() {
	t.endUnsent(state.Expired, messages.Sentences(messages.MissedItsTime, t.Note()), nil, nil)
}

// SendTimeCame answers the [Recheck] that a scheduled record's timer asks for.
type SendTimeCame struct {
	// Voters are the rights that those of [Record.Votes] have now.
	Voters []Rights
	Write  PreparedWrite
	Claim
}

func (e SendTimeCame) apply(t *transition) error {
	if t.expireIfLate() || t.status.Phase != state.Scheduled || t.now.Before(t.SendAt()) || len(e.Voters) != len(t.status.Votes) {
		return t.Stale()
	}
	// A rule that has ceased to hold asks for nothing more.
	approved := func(rule Rule) bool { return slices.ContainsFunc(t.Rules, rule.Same) }
	if !slices.ContainsFunc(e.Write.Rules, func(rule Rule) bool { return !approved(rule) }) {
		e.Write.Rules, e.Write.VotesOn, e.Write.RequesterToo = t.Rules, t.VotesOn, t.RequesterToo
	}
	standing, _ := t.standing(t.Votes(), e.Voters)
	switch {
	case len(t.missing(standing)) > 0:
		t.emit(ProposeSuccessor{t.NextOrigin(messages.ApproverLeftNotice)})
	case !t.same(e.Write):
		t.proposeSuccessor(e.Write)
	default:
		t.clearTimer(SendTime, 0)
		t.clearTimer(Expiry, 0)
		t.start(e.Claim)
	}
	return nil
}

// Postponed is a recheck at the time of sending that could not be made, and is to be repeated.
type Postponed struct{ Why messages.Message }

func (e Postponed) apply(t *transition) error {
	if t.status.Phase != state.Scheduled {
		return t.Stale()
	}
	t.setTimer(SendTime, 0, t.now.Add(recheckEvery))
	if t.status.Note == "" {
		t.emit(TellRequester{Says: messages.Lines(messages.NotSentYet(t.Summary), e.Why)})
	}
	if e.Why.String() != t.status.Note {
		t.say(e.Why, nil)
		t.changed()
	}
	return nil
}
