package core_test

import (
	"flag"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/countersign-bot/countersign/core"
)

// story is an independent account of who did what, against which every write is judged.
type story struct {
	*fixture
	// threshold is the amount above which the configuration in force wants two from finance.
	threshold int
	cards     []*told
	menus     map[string]*core.Selection
	// amounts holds what each person's operation in progress is for.
	amounts map[string]int
	judged  int
}

type told struct {
	*core.Confirmation
	amount, threshold int
	editors           map[string]bool
	// unaccepted means that someone else's edit awaits the requester.
	unaccepted  bool
	clicks      map[string]bool
	ended, sent bool
}

var (
	everyone = []string{"dana", "fay", "finn", "fred", "eve"}
	finance  = []string{"fay", "finn", "fred"}
)

func TestNoWriteWithoutItsApprovalAndNoneTwice(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("20270301")
	}
	writes, underRule := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		s := &story{fixture: newFixture(t), threshold: 500, menus: map[string]*core.Selection{}, amounts: map[string]int{}}
		for range 60 {
			s.act(t)
			if len(s.api.received()) != s.judged {
				t.Fatalf("a write left without a click on Approve")
			}
		}
		for _, card := range s.cards {
			if card.sent {
				writes++
			}
			if card.sent && card.amount > card.threshold {
				underRule++
			}
		}
	})
	if writes < 50 || underRule < 10 {
		t.Errorf("only %d writes, %d of them under a rule: the stories prove too little", writes, underRule)
	}
}

func (s *story) act(t *rapid.T) {
	name := rapid.SampledFrom(everyone).Draw(t, "who")
	who, amount := s.user(name), rapid.SampledFrom([]int{600, 5, 700, 500, 300}).Draw(t, "amount")
	action := rapid.SampledFrom([]string{
		"approve", "ask", "approve", "approve", "edit", "approve", "wait", "approve", "start", "pick", "say",
		"change", "deploy", "fault", "reject", "withdraw", "retry", "settle", "approve",
	}).Draw(t, "action")
	switch action {
	case "ask", "start", "pick":
		if action != "pick" {
			s.amounts[name] = amount
			s.note(name, who.invoke("refund_order", fmt.Sprintf(`{"email":"kim@example.com","amount":%d}`, amount)), nil)
		}
		if menu := s.menus[name]; menu != nil && action != "start" {
			s.note(name, who.pick(menu, rapid.SampledFrom(menu.Options).Draw(t, "option").Label), nil)
		}
	case "say":
		s.note(name, who.say(rapid.SampledFrom([]string{"yes", "approve", "1", "cancel", "help"}).Draw(t, "text")), nil)
	case "wait":
		s.wait(rapid.SampledFrom([]time.Duration{2 * time.Minute, time.Second, time.Hour, 5 * time.Hour}).Draw(t, "time"))
		if rapid.Bool().Draw(t, "sweep") {
			s.sweepAfter(0)
		}
	case "change":
		s.api.set(func(a *shopAPI) { a.orders[0].Total++ })
	case "fault":
		status := rapid.SampledFrom([]int{0, http.StatusConflict, http.StatusBadGateway}).Draw(t, "status")
		s.api.set(func(a *shopAPI) { a.writeStatus = status })
	case "deploy":
		s.threshold = rapid.SampledFrom([]int{500, 100}).Draw(t, "threshold")
		s.fixture = s.replica(editing("> 500", fmt.Sprint("> ", s.threshold)))
	default:
		if len(s.cards) > 0 {
			age := rapid.IntRange(0, min(len(s.cards)-1, 3)).Draw(t, "age")
			s.press(t, action, who, s.cards[len(s.cards)-1-age], amount)
		}
	}
}

func (s *story) press(t *rapid.T, action string, who person, card *told, amount int) {
	name := who.caller.User
	successor := told{amount: card.amount, editors: maps.Clone(card.editors), unaccepted: card.unaccepted && !card.clicks[card.RequestedBy.User]}
	switch action {
	case "approve":
		result := who.approve(card.Confirmation)
		if result.Error == nil || len(s.api.received()) > s.judged {
			card.clicks[name] = true
		}
		for _, sent := range s.api.received()[s.judged:] {
			s.judge(t, card, sent)
		}
		successor.unaccepted = successor.unaccepted && (!card.sent || name != card.RequestedBy.User)
		if s.note(name, result, &successor) {
			card.ended = true
		}
	case "edit":
		if successor.amount = amount; name != card.RequestedBy.User {
			successor.editors[name], successor.unaccepted = true, true
		}
		if s.note(name, who.edit(card.Confirmation, fmt.Sprintf(`{"amount":%d}`, amount)), &successor) {
			card.ended = true
		}
	case "reject":
		card.ended = who.reject(card.Confirmation, "").Status == core.StatusRejected || card.ended
	case "withdraw":
		card.ended = who.withdraw(card.Confirmation).Status == core.StatusCancelled || card.ended
	case "retry":
		s.note(name, who.retry(card.Confirmation), &successor)
	case "settle":
		who.settle(card.Confirmation, core.StateFailed)
	}
}

// note keeps a result's menu or card, and reports whether the card is new.
func (s *story) note(name string, result answer, successor *told) bool {
	if result.Selection != nil {
		s.menus[name] = result.Selection
	}
	card := result.Confirmation
	if card == nil {
		return false
	}
	if i := slices.IndexFunc(s.cards, func(c *told) bool { return c.ID == card.ID }); i >= 0 {
		s.cards[i].ended = s.cards[i].ended || result.Status == core.StatusCancelled
		return false
	}
	if successor == nil {
		successor = &told{amount: s.amounts[name], editors: map[string]bool{}}
	}
	successor.Confirmation, successor.threshold, successor.clicks = card, s.threshold, map[string]bool{}
	s.cards = append(s.cards, successor)
	return true
}

func (s *story) judge(t *rapid.T, card *told, sent write) {
	s.judged++
	requester, votes := card.RequestedBy.User, 0
	for name := range card.clicks {
		if slices.Contains(finance, name) && name != requester && !card.editors[name] {
			votes++
		}
	}
	underRule := card.amount > card.threshold
	for fault, found := range map[string]bool{
		"twice":                        card.sent,
		"after it ended":               card.ended,
		"after it expired":             !card.ExpiresAt.After(time.Unix(0, s.clock.Load())),
		"under other rules":            card.threshold != s.threshold,
		"short of its quorum":          underRule && votes < 2,
		"without its requester":        (!underRule || card.unaccepted) && !card.clicks[requester],
		"with bytes that were not its": sent != write{card.Request.Method, card.Request.URL[len(s.api.URL):], card.Request.Headers["Idempotency-Key"], "", card.Request.Body},
		"for another amount":           object(sent.body)["amount"].(fmt.Stringer).String() != fmt.Sprint(card.amount),
	} {
		if found {
			t.Fatalf("a card was sent %s: %+v", fault, card)
		}
	}
	card.sent = true
}
