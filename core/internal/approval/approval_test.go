package approval

import (
	"slices"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

func TestAnyChangeToTheWriteNeedsANewCard(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*PreparedWrite){
		"method":    func(w *PreparedWrite) { w.Request.Method = "PUT" },
		"address":   func(w *PreparedWrite) { w.Request.URL += "/2" },
		"header":    func(w *PreparedWrite) { w.Request.Headers = map[string]string{"If-Match": ""} },
		"mask":      func(w *PreparedWrite) { w.Shown = &request.Prepared{} },
		"undo":      func(w *PreparedWrite) { w.Undo = &flow.Call{Tool: "charge"} },
		"requester": func(w *PreparedWrite) { w.RequesterToo = true },
		"summary":   func(w *PreparedWrite) { w.Summary += " " },
		"details":   func(w *PreparedWrite) { w.Details = []Detail{{}} },
		"rules":     func(w *PreparedWrite) { w.Rules[0].Quorum = 1 },
		"platform":  func(w *PreparedWrite) { w.VotesOn = "slack" },
	} {
		t.Run(name, func(t *testing.T) {
			again := write("5")
			change(&again)
			pending(t).then(Voted{By: fay}).expect(deciding(again), "ProposeSuccessor")
		})
	}
}

func TestOnePersonHasOneVote(t *testing.T) {
	t.Parallel()
	s := pending(t, func(r *Record) { r.Requester = eve.Who })
	onSlack := Rights{Who: state.Party{Platform: "slack", User: "U_DANA"}, Rules: []int{0}}
	s.then(Voted{By: approver("dana", 0)}).expect(Voted{By: onSlack}, "Unchanged")
	if missing := Missing(s.Record); len(missing) != 1 || missing[0].Count != 1 {
		t.Errorf("missing: %+v", missing)
	}
}

func TestDestructiveVoteCountsOnlyWhenSure(t *testing.T) {
	t.Parallel()
	pending(t, func(r *Record) { r.Destructive = true }).expect(Voted{By: fay}, "Unchanged").expect(Voted{By: fay, Sure: true}, "Redraw #approved")
}

func TestEarliestOfSeveralTimersIsDue(t *testing.T) {
	t.Parallel()
	s := pending(t)
	s.status.Timers = append(s.status.Timers, state.Timer{Kind: "of a later release", At: start.Add(time.Minute)})
	if due := s.row().Status.Due; !due.Equal(start.Add(time.Minute)) {
		t.Fatalf("due at %v", due)
	}
	var waits []time.Duration
	for s.Phase() == state.Pending {
		waits = append(waits, s.row().Status.Due.Sub(s.now))
		s.wait(waits[len(waits)-1]).then(TimerFired{})
	}
	if !s.now.Equal(start.Add(ttl)) || waits[1] != state.SweepEvery || len(waits) > 100 {
		t.Errorf("expired at %v, after the waits %v", s.now, waits)
	}
}

func TestSettlingReadsEndUnlessTheyAreHeldBack(t *testing.T) {
	t.Parallel()
	s, made := pending(t).approved().then(answer(0, request.Unknown)), 0
	for i := 0; !s.row().Status.Due.IsZero(); i++ {
		s.now = s.row().Status.Due
		s.expect(TimerFired{Reads: reads}, "Save ReadStatus")
		if i%3 == 0 {
			made++
		} else {
			s.then(StatusRead{Proof: HeldBack})
		}
	}
	if made != len(settleWaits) {
		t.Errorf("%d reads were made", made)
	}
}

func TestRowOfSchema0002HasItsTimer(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"pending", "executing", "accepted", "unknown"} {
		s := states[name](pending(t))
		old := s.row()
		old.Status.Timers, old.Status.Said = nil, messages.Message{}
		opened, err := new(Opener).Open(old, keys, people)
		if err != nil || !slices.Equal(opened.status.Timers, s.status.Timers) || opened.Note().String() != s.Note().String() {
			t.Errorf("%s: timers %v, note %q (%v)", name, opened.status.Timers, opened.Note(), err)
		}
	}
}

// tell applies to a story what another's last event had to tell it.
func (s *story) tell(other *story) *story {
	s.t.Helper()
	for _, effect := range s.effects {
		if told, ok := effect.(Tell); ok && told.ID == other.ID {
			return other.then(told.Event)
		}
	}
	s.t.Fatalf("%s told %s nothing", s.ID, other.ID)
	return nil
}

func (s *story) retried(id state.ConfirmationID) *story {
	s.t.Helper()
	origin := s.NextOrigin()
	s.then(Retried{By: dana.Who, Successor: id})
	return pending(s.t, func(r *Record) { r.ID, r.Origin = id, origin })
}

func TestTriesTellEachOther(t *testing.T) {
	t.Parallel()
	first := states["unknown"](pending(t))
	withdrawn := first.retried("withdrawn")
	first.expect(Retried{By: dana.Who}, stale)
	withdrawn.then(Withdrawn{dana.Who}).tell(first)

	second := first.retried("second").approved()
	if _, locked := Find[Save](second.tell(first).effects); !locked {
		t.Error("the claim does not depend on the first try's version")
	}
	third := second.expect(answer(0, request.Refused), "→unknown Redraw DropFacts #unknown TellRequester").retried("third")
	third.tell(first)

	first.then(accepted)
	if first.tell(third).Phase() != state.Superseded {
		t.Errorf("the third try is %s", third.Phase())
	}
	third.tell(second)
	first.tell(second).expect(Retried{By: dana.Who}, stale)
	first.then(StatusRead{ReadStatus{Following: true}, ProvesFailure, reads}).tell(second).retried("fourth")
}
