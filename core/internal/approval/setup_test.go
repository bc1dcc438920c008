package approval

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/state"
)

var (
	start = time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)
	keys  = &keyring.Keyring{}
	// people links dana's two accounts.
	people = &catalog.Catalog{PersonOf: map[catalog.Ref]string{"http:user:dana": "dana", "slack:user:U_DANA": "dana"}}

	dana      = Rights{Who: party("dana")}
	eve       = Rights{Who: party("eve")}
	fay, finn = approver("fay", 0), approver("finn", 0)

	reads = StatusReads{Settle: true, FollowEvery: 5 * time.Second, FollowFor: time.Minute}
	claim = Claim{Within: 30 * time.Second, Check: &StatusCheck{}}
)

const ttl = time.Hour

func party(name string) state.Party { return state.Party{Platform: "http", User: name} }

func approver(name string, rules ...int) Rights {
	return Rights{Who: party(name), Approver: true, Rules: rules}
}

func write(body string) PreparedWrite {
	return PreparedWrite{
		Request: request.Prepared{Method: "POST", URL: "https://shop.example.com/refunds", Body: body},
		Summary: "Refund", Rules: []Rule{{Roles: []string{"finance"}, Quorum: 2}}, VotesOn: "http",
	}
}

// story is a record and its time. It goes through its row after every event, as it would between turns.
type story struct {
	Record
	t       *testing.T
	now     time.Time
	sealed  []byte
	effects []Effect
}

// pending is dana's refund, which needs two from finance.
func pending(t *testing.T, adjust ...func(*Record)) *story {
	r := Record{
		ID: "first", Tool: "refund", Requester: dana.Who, CreatedAt: start, ExpiresAt: start.Add(ttl), People: people,
		Proposal: Proposal{Operation: flow.Operation{Tool: "refund"}, PreparedWrite: write("5"), Editable: true, Masked: true},
	}
	for _, change := range adjust {
		change(&r)
	}
	r, effects := New(r, "", []state.Place{{Platform: "http", Channel: "general"}}, "")
	return &story{Record: r, t: t, now: start, sealed: r.Row(keys).Proposal, effects: effects}
}

func (s *story) row() state.Confirmation {
	row := s.Row(keys)
	row.Proposal = s.sealed
	return row
}

func (s *story) wait(d time.Duration) *story {
	s.now = s.now.Add(d)
	return s
}

func (s *story) try(event Event) error {
	s.t.Helper()
	before, was := s.Record, s.row()
	next, effects, refused := Apply(before, event, s.now)
	if !reflect.DeepEqual(s.row(), was) {
		s.t.Fatalf("%T changed the record that it was given", event)
	}
	s.Record, s.effects = next, effects
	if _, saved := Find[Save](effects); !saved && !reflect.DeepEqual(s.row(), was) {
		s.t.Fatalf("%T changed the record, and did not have it saved", event)
	}
	var err error
	if s.Record, err = new(Opener).Open(s.row(), keys, people); err != nil {
		s.t.Fatal(err)
	}
	return refused
}

func (s *story) then(events ...Event) *story {
	s.t.Helper()
	for _, event := range events {
		if err := s.try(event); err != nil {
			s.t.Fatalf("%T was refused: %v", event, err)
		}
	}
	return s
}

// deciding is finn's vote after fay's.
func deciding(write PreparedWrite) Rechecked {
	return Rechecked{Vote: Voted{By: finn, Earlier: []Rights{fay}}, Write: write, Claim: claim}
}

func (s *story) approved() *story {
	s.t.Helper()
	return s.then(Voted{By: fay}, deciding(s.PreparedWrite))
}

// later is due after ttl, and late after half as long again.
func later(body string) PreparedWrite {
	w := write(body)
	w.Schedule = Schedule{At: start.Add(ttl), Late: ttl / 2}
	return w
}

func (s *story) scheduled() *story {
	return pending(s.t, func(r *Record) { r.PreparedWrite = later("5") }).approved()
}

func answer(step int, outcome request.Outcome) Answered {
	return Answered{Step: step, Outcome: outcome, Reads: reads, Check: &StatusCheck{}}
}

var accepted = Answered{Outcome: request.Done, Accepted: true, Reads: reads, Check: &StatusCheck{}}

// outcome describes what an event did: a refusal's code, a new phase, and the effects. An audit event is its kind, after a #.
func (s *story) outcome(event Event) string {
	s.t.Helper()
	var words []string
	was := s.Phase()
	if refused, ok := refusal.As(s.try(event)); ok {
		words = append(words, string(refused.Code)+"!")
	}
	if s.Phase() != was {
		words = append(words, "→"+string(s.Phase()))
	}
	for _, effect := range s.effects {
		switch effect := effect.(type) {
		case Audit:
			words = append(words, "#"+effect.Kind)
		case Save:
			words = append(words, map[bool]string{true: "Redraw", false: "Save"}[effect.Redraw])
		default:
			words = append(words, reflect.TypeOf(effect).Name())
		}
	}
	return strings.Join(words, " ")
}

func (s *story) expect(event Event, want string) *story {
	s.t.Helper()
	if got := s.outcome(event); got != want {
		s.t.Errorf("%T:\n got %s\nwant %s", event, got, want)
	}
	return s
}
