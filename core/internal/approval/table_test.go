package approval

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// states are every phase, and a pending record whose time is up.
var states = map[string]func(*story) *story{
	"pending":   func(s *story) *story { return s.then(Voted{By: fay}) },
	"overdue":   func(s *story) *story { return s.then(Voted{By: fay}).wait(ttl) },
	"scheduled": (*story).scheduled,
	"executing": (*story).approved,
	"accepted":  func(s *story) *story { return s.approved().then(accepted) },
	"succeeded": func(s *story) *story { return s.approved().then(answer(0, request.Done)) },
	"failed":    func(s *story) *story { return s.approved().then(answer(0, request.Refused)) },
	"unknown":   func(s *story) *story { return s.approved().then(answer(0, request.Unknown)) },

	"rejected":   func(s *story) *story { return s.then(Rejected{By: fay}) },
	"cancelled":  func(s *story) *story { return s.then(Withdrawn{By: dana.Who}) },
	"expired":    func(s *story) *story { return s.wait(ttl).then(TimerFired{}) },
	"superseded": func(s *story) *story { return s.then(Edited{By: dana}) },
}

// in maps states, separated by spaces, to what an event does in them. "*" is all the others.
type in map[string]string

const (
	stale     = "stale!"
	forbidden = "forbidden!"
	nothing   = ""
	tooLate   = "stale! →expired Redraw #expired TellRequester"
	unsent    = "pending overdue scheduled rejected cancelled expired superseded"
)

var table = []struct {
	name  string
	event Event
	// after is how long passes first.
	after time.Duration
	want  in
}{
	{name: "a press of Approve", event: Pressed{Approve}, want: in{"pending": nothing, "overdue": tooLate, "*": stale}},
	{name: "a press of It happened", event: Pressed{Settle}, want: in{"accepted unknown": nothing, "overdue": tooLate, "*": stale}},

	{name: "a second vote", event: Voted{By: finn}, want: in{"pending": "CheckVoters", "overdue": tooLate, "*": stale}},
	{name: "a second vote, the first still good", event: deciding(write("5")).Vote, want: in{"pending": "Recheck", "overdue": tooLate, "*": stale}},
	{name: "a second vote, the first no longer good", event: Voted{By: finn, Earlier: []Rights{{Who: fay.Who}}},
		want: in{"pending": "Redraw #vote_dropped Remark #approved", "overdue": tooLate, "*": stale}},
	{name: "the same vote again", event: Voted{By: fay}, want: in{"pending": "Unchanged", "overdue": tooLate, "*": stale}},
	{name: "the requester's vote", event: Voted{By: dana}, want: in{"pending": forbidden, "overdue": tooLate, "*": stale}},
	{name: "a bystander's vote", event: Voted{By: eve}, want: in{"pending": forbidden, "overdue": tooLate, "*": stale}},

	{name: "a recheck that finds no change", event: deciding(write("5")),
		want: in{"pending": "→executing Redraw #approved Consume #executing Send", "overdue": tooLate, "*": stale}},
	{name: "a recheck that finds a change", event: deciding(write("6")), want: in{"pending": "ProposeSuccessor", "overdue": tooLate, "*": stale}},
	{name: "a recheck with no deciding vote", event: Rechecked{Vote: Voted{By: finn, Earlier: []Rights{{Who: fay.Who}}}, Write: write("5")},
		want: in{"overdue": tooLate, "*": stale}},
	{name: "a recheck with a bystander's vote", event: Rechecked{Vote: Voted{By: eve, Earlier: []Rights{fay}}, Write: write("5")},
		want: in{"pending": forbidden, "overdue": tooLate, "*": stale}},

	{name: "its time, too early", event: SendTimeCame{Voters: []Rights{fay, finn}, Write: later("5")}, want: in{"*": stale}},
	{name: "its time", event: SendTimeCame{Voters: []Rights{fay, finn}, Write: later("5")}, after: ttl, want: in{"scheduled": "→executing Redraw #executing Send", "*": stale}},
	{name: "its time, and a change", event: SendTimeCame{Voters: []Rights{fay, finn}, Write: later("6")}, after: ttl, want: in{"scheduled": "ProposeSuccessor", "*": stale}},
	{name: "its time, and a voter gone", event: SendTimeCame{Voters: []Rights{fay, {Who: finn.Who}}, Write: later("5")}, after: ttl,
		want: in{"scheduled": "ProposeSuccessor", "*": stale}},
	{name: "its time, too late", event: SendTimeCame{Voters: []Rights{fay, finn}, Write: later("5")}, after: 2 * ttl, want: in{"scheduled": tooLate, "*": stale}},
	{name: "put off", event: Postponed{messages.RecheckFailed}, want: in{"scheduled": "Redraw TellRequester", "*": stale}},

	{name: "an approver rejects", event: Rejected{By: finn}, want: in{"pending scheduled": "→rejected Redraw #rejected TellRequester", "overdue": tooLate, "*": stale}},
	{name: "a bystander rejects", event: Rejected{By: eve}, want: in{"pending scheduled": forbidden, "overdue": tooLate, "*": stale}},
	{name: "the requester withdraws", event: Withdrawn{dana.Who}, want: in{"pending scheduled": "→cancelled Redraw #cancelled TellRequester", "overdue": tooLate, "*": stale}},
	{name: "an approver withdraws", event: Withdrawn{fay.Who}, want: in{"pending scheduled": forbidden, "overdue": tooLate, "*": stale}},
	{name: "an approver edits", event: Edited{By: fay, Successor: "second"},
		want: in{"pending": "→superseded Redraw #edited #superseded TellRequester", "overdue": tooLate, "*": stale}},
	{name: "a bystander edits", event: Edited{By: eve}, want: in{"pending": forbidden, "overdue": tooLate, "*": stale}},
	{name: "an edit's pick is made", event: Replaced{dana.Who, "second"}, want: in{"superseded": "Redraw #replaced", "*": stale}},
	{name: "the tool changed", event: Voided{Reason: ToolChanged}, want: in{"pending scheduled": "→superseded Redraw #superseded TellRequester", "overdue": tooLate, "*": stale}},
	{name: "the requester lost access", event: Voided{Reason: RequesterBarred, FoundBy: &finn.Who, Approving: true},
		want: in{"pending scheduled": "→cancelled Redraw #approved #cancelled TellRequester", "overdue": tooLate, "*": stale}},
	{name: "shown again", event: Shown{}, want: in{"pending": "Redraw", "overdue": tooLate, "*": stale}},
	{name: "sent to an approver", event: SentDirectly{state.Place{User: "fay"}}, want: in{"*": "Save"}},
	{name: "an override that the tool does not have", event: Voted{By: Rights{Who: eve.Who, Overrides: []string{""}}, Override: "outage"},
		want: in{"pending": forbidden, "overdue": tooLate, "*": stale}},
	{name: "an approver reveals", event: Revealed{fay}, want: in{"pending scheduled": "Save #revealed", "overdue": tooLate, "*": stale}},
	{name: "a bystander reveals", event: Revealed{eve}, want: in{"pending scheduled": forbidden, "overdue": tooLate, "*": stale}},

	{name: "a 2xx", event: answer(0, request.Done), want: in{
		"executing accepted failed unknown": "→succeeded Redraw DropFacts #succeeded TellRequester", "succeeded": "Redraw DropFacts #late_answer", unsent: stale}},
	{name: "a 202 that is followed", event: accepted, want: in{
		"executing failed unknown": "→accepted Redraw DropFacts #accepted TellRequester", "accepted": "Redraw DropFacts #accepted",
		"succeeded": "Redraw DropFacts #late_answer", unsent: stale}},
	{name: "a 4xx", event: answer(0, request.Refused), want: in{
		"executing": "→failed Redraw DropFacts #failed TellRequester", "*": "Redraw DropFacts #late_answer", unsent: stale}},
	{name: "not sent", event: answer(0, request.NotSent), want: in{"executing": "→failed Redraw #failed TellRequester", "*": "Redraw #late_answer", unsent: stale}},
	{name: "no answer", event: answer(0, request.Unknown), want: in{
		"executing": "→unknown Redraw DropFacts #unknown TellRequester", "*": "Redraw DropFacts #late_answer", unsent: stale}},
	{name: "an answer for no step", event: answer(1, request.Done), want: in{"*": stale}},

	{name: "marked as done", event: Settled{By: fay, Happened: true},
		want: in{"accepted unknown": "→succeeded Redraw #succeeded DropFacts TellRequester", "overdue": tooLate, "*": stale}},
	{name: "marked as not done", event: Settled{By: fay}, want: in{"accepted unknown": "→failed Redraw #failed DropFacts TellRequester", "overdue": tooLate, "*": stale}},
	{name: "marked by the requester", event: Settled{By: dana}, want: in{"accepted unknown": forbidden, "overdue": tooLate, "*": stale}},

	{name: "a sweep, too early", event: TimerFired{Reads: reads}, want: in{"overdue": "→expired Redraw #expired TellRequester", "*": nothing}},
	{name: "a sweep", event: TimerFired{Reads: reads}, after: ttl, want: in{
		"pending overdue": "→expired Redraw #expired TellRequester", "scheduled": "Recheck", "executing": "→unknown Redraw #unknown DropFacts TellRequester",
		"accepted unknown": "Save ReadStatus", "*": nothing}},
	{name: "a sweep, the reads removed", event: TimerFired{}, after: ttl, want: in{
		"pending overdue": "→expired Redraw #expired TellRequester", "scheduled": "Recheck", "executing accepted": "→unknown Redraw #unknown DropFacts TellRequester", "unknown": "Save", "*": nothing}},
	{name: "a sweep with no key", event: KeyMissing{}, after: ttl, want: in{"pending overdue scheduled executing accepted unknown": "Save", "*": nothing}},
	{name: "a sweep that cannot", event: TimerSkipped{}, after: ttl, want: in{"pending overdue scheduled executing accepted unknown": "Save", "*": nothing}},

	{name: "settle proves success", event: StatusRead{Proof: ProvesSuccess}, want: in{"unknown": "→succeeded Redraw #succeeded DropFacts TellRequester", "*": nothing}},
	{name: "settle proves failure", event: StatusRead{Proof: ProvesFailure}, want: in{"unknown": "→failed Redraw #failed DropFacts TellRequester", "*": nothing}},
	{name: "settle proves nothing", event: StatusRead{}, after: ttl, want: in{"*": nothing}},
	{name: "settle is held back", event: StatusRead{Proof: HeldBack}, want: in{"unknown": "Save", "*": nothing}},
	{name: "follow proves success", event: StatusRead{ReadStatus{Following: true}, ProvesSuccess, reads},
		want: in{"accepted": "→succeeded Redraw #succeeded DropFacts TellRequester", "*": nothing}},
	{name: "follow proves nothing", event: StatusRead{ReadStatus{Following: true}, ProvesNothing, reads}, want: in{"*": nothing}},
	{name: "follow is held back past its time", event: StatusRead{ReadStatus{Following: true}, HeldBack, reads}, after: ttl, want: in{"*": nothing}},
	{name: "follow runs out of time", event: StatusRead{ReadStatus{Following: true}, ProvesNothing, reads}, after: reads.FollowFor,
		want: in{"accepted": "→unknown Redraw #unknown DropFacts TellRequester", "*": nothing}},

	{name: "the requester tries again", event: Retried{By: dana.Who, Successor: "second"},
		want: in{"failed unknown": "Redraw #replaced", "overdue": tooLate, "*": stale}},
	{name: "an approver tries again", event: Retried{By: fay.Who, Successor: "second"},
		want: in{"overdue": "forbidden! →expired Redraw #expired TellRequester", "*": forbidden}},
	{name: "refresh_on tries again", event: Retried{By: fay.Who, Successor: "second", Automatic: true},
		want: in{"failed unknown": "Redraw #replaced", "overdue": tooLate, "*": stale}},
	{name: "read in its own epoch", event: Restored{}, want: in{"*": nothing}},
	{name: "read after a restore", event: Restored{Epoch: "next"}, want: in{
		"pending overdue scheduled": "→unknown Redraw #unknown DropFacts TellRequester", "executing accepted failed unknown": "Save", "*": nothing}},

	// A single write has no step to send and no grant. The tests of package core have the records that do.
	{name: "a step is claimed", event: StepDue{}, want: in{"*": stale}},
	{name: "a step is held", event: StepHeld{}, want: in{"*": stale}},
	{name: "a grant is taken over", event: takenOver{step: 1}, want: in{"*": stale}},
	{name: "a bystander ends a grant", event: EndedEarly{eve}, want: in{"overdue": "forbidden! →expired Redraw #expired TellRequester", "*": forbidden}},
	{name: "a card that undoes it opens", event: undoCardChanged{"undo", state.Pending, dana.Who}, want: in{"*": "Redraw #undo_requested"}},

	{name: "a later try opens", event: laterTryChanged{"second", true}, want: in{"*": "Redraw"}},
	{name: "a later try that it never knew ends", event: laterTryChanged{"second", false}, want: in{"*": "Redraw"}},
	{name: "an earlier try is done", event: earlierTryChanged{"zeroth", true}, want: in{"pending overdue scheduled": "→superseded Redraw #superseded TellRequester", "*": "Redraw"}},
}

func TestEveryEventInEveryState(t *testing.T) {
	t.Parallel()
	for _, row := range table {
		wants := map[string]string{}
		for names, want := range row.want {
			for name := range strings.FieldsSeq(names) {
				if wants[name] = want; states[name] == nil && name != "*" {
					t.Fatalf("%s: there is no state %s", row.name, name)
				}
			}
		}
		for name, reach := range states {
			t.Run(row.name+"/"+name, func(t *testing.T) {
				want, listed := wants[name]
				if !listed {
					want = wants["*"]
				}
				s := reach(pending(t))
				if phase := string(s.Phase()); phase != name && name != "overdue" {
					t.Fatalf("the record is %s", phase)
				}
				s.wait(row.after).expect(row.event, want)
				if _, waits := s.NextTimer(); waits && s.Phase().Finished() {
					t.Errorf("it is %s, and has timers: %v", s.Phase(), s.status.Timers)
				}
			})
		}
	}
}

func TestTableLeavesNothingOut(t *testing.T) {
	t.Parallel()
	tabled := map[string]bool{}
	for _, row := range table {
		tabled[reflect.TypeOf(row.event).Name()] = true
	}
	files, _ := filepath.Glob("*.go")
	var source []byte
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		source = append(source, text...)
	}
	events := regexp.MustCompile(`(?m)^func \((?:e )?(\w+)\) apply\(`).FindAllSubmatch(source, -1)
	if len(events) != len(tabled) {
		t.Errorf("%d events, and %d in the table", len(events), len(tabled))
	}
	for _, event := range events {
		if !tabled[string(event[1])] {
			t.Errorf("the table lacks the event %s", event[1])
		}
	}
	for phase := range staleBecause {
		if states[string(phase)] == nil {
			t.Errorf("the table lacks the state %s", phase)
		}
	}
}

func TestActionsAreWhatApplyTakes(t *testing.T) {
	t.Parallel()
	agent, outsider := dana, fay
	agent.Who.Agent, outsider.Outsider = "coder", true
	change := []messages.Message{messages.RulesChanged}
	for name, reach := range states {
		var anyones []Action
		for _, who := range []Rights{finn, dana, fay, eve, agent, outsider} {
			s := reach(pending(t))
			listed := Actions(s.Record, &who, s.now)
			anyones = append(anyones, listed...)
			for action, event := range map[Action]Event{
				Approve: Voted{By: who}, Reject: Rejected{By: who}, Edit: Edited{By: who, Changes: change}, Withdraw: Withdrawn{who.Who},
				Reveal: Revealed{who}, Settle: Settled{By: who}, Retry: Retried{By: who.Who, Successor: "second"},
			} {
				_, effects, err := Apply(s.Record, event, s.now)
				if _, idle := Find[Unchanged](effects); slices.Contains(listed, action) != (err == nil && !idle) {
					t.Errorf("%s: %+v is offered %v, and %s gives %v", name, who, listed, action, err)
				}
			}
		}
		s := reach(pending(t))
		if got := slices.Sorted(slices.Values(Actions(s.Record, nil, s.now))); !slices.Equal(got, slices.Compact(slices.Sorted(slices.Values(anyones)))) {
			t.Errorf("%s: anyone is offered %v, and people %v", name, got, anyones)
		}
	}
	plain := pending(t, func(r *Record) { r.Editable, r.Masked = false, false })
	if got := Actions(plain.Record, nil, start); !slices.Equal(got, []Action{Approve, Reject, Withdraw}) {
		t.Errorf("with nothing to edit or reveal: %v", got)
	}
}
