package simulation

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core"
)

// The facts of a story of events, in which every request starts from a hook.
type (
	// fired is another system sending an alert, or saying that it is over. taken is the bot's 202.
	fired struct {
		ticket string
		over   bool
	}
	taken struct{ fired }
	// published is an audit event that the subscription took.
	published struct{ id, card string }
)

// watchAlerts has another system raise an alert, or someone press a button.
func (w *world) watchAlerts(ctx context.Context, d dice, id string) {
	if m, buttons := w.lookAround(d, ""); len(buttons) == 0 || d.chance(0.15) {
		w.raise(ctx, d, id)
	} else {
		w.race(ctx, d, id, m, buttons)
	}
}

// raise sends an alert twice at nearly the same moment, as a pair of senders does, and may repeat or end it later.
func (w *world) raise(ctx context.Context, d dice, id string) {
	hook := oneOf(d, "asks", "offers")
	ticket := hook + "-" + id
	send := func(sender string, over bool) {
		alert, task := fired{ticket, over}, context.WithValue(ctx, taskKey{}, id+sender)
		w.locked(func() { w.history.add(alert) })
		if _, stored := w.host(w.diceFor(id+sender), func(e *core.Engine) (core.Result, error) {
			return e.Event(task, core.EventRequest{Hook: hook, Body: fmt.Appendf(nil, `{"ticket":%q,"over":%t}`, ticket, over)})
		}); stored {
			w.locked(func() { w.history.add(taken{alert}) })
		}
	}
	w.tasks.Go(func() { send("twin", false) })
	send("first", false)
	w.sleep(d.upTo(8 * time.Second))
	send("later", d.chance(0.3))
}

// receive is the subscription's receiver.
func (n network) receive(d dice, id string, body []byte) *http.Response {
	var event struct{ Confirmation string }
	if json.Unmarshal(body, &event) != nil || d.fault(0.2) {
		return answer(http.StatusServiceUnavailable, "")
	}
	n.history.add(published{id, event.Confirmation})
	return answer(http.StatusNoContent, "")
}

// alert is all that was sent under one key.
type alert struct {
	// taken is when the bot first had it. ending and ended are when its end was sent, and taken.
	taken, ending, ended time.Time
	restored             bool
}

// mayRepeat means that the bot can have forgotten the key, and so takes a repeat as new.
func (a *alert) mayRepeat() bool { return a != nil && (a.restored || !a.ending.IsZero()) }

func (f fired) judge(c *checker) {
	if c.alerts[f.ticket] == nil {
		c.seen["alerts"]++
		c.alerts[f.ticket] = &alert{}
	}
	if f.over {
		c.alerts[f.ticket].ending = c.now
	}
}

func (f taken) judge(c *checker) {
	switch a := c.alerts[f.ticket]; {
	case f.over:
		c.seen["alerts ended"]++
		a.ended = c.now
	case a.taken.IsZero():
		a.taken = c.now
	default:
		c.seen["repeated alerts"]++
	}
}

func (f published) judge(c *checker) {
	c.seen["published events"]++
	k := c.cards[f.card]
	if k.publishedAs != "" && k.publishedAs != f.id && !k.restored {
		c.report(twice, "%s was published under two ids", k.id)
	}
	k.publishedAs = f.id
}

func (c *checker) restoreAlerts(backup time.Time) {
	for _, a := range c.alerts {
		a.restored = a.restored || a.taken.IsZero() || a.taken.After(backup) || a.ended.After(backup)
	}
}

// judgeAlertClaim leaves alone a card that came after the alert's end was sent, since a late repeat is a new alert.
func (c *checker) judgeAlertClaim(k *card) {
	if a := c.alerts[k.paysFor()]; a != nil && !a.ended.IsZero() && !a.restored && k.made.Before(a.ending) {
		c.report(unapproved, "%s was claimed after its alert was over", k.id)
	}
}

func (c *checker) judgeAlertWrite(k *card, ticket string) {
	hook, _, _ := strings.Cut(ticket, "-")
	c.seen["writes that a hook "+hook]++
	if !slices.Contains(k.pressed["Approve"], "eve") || k.requester == "eve" {
		c.report(unapproved, "%s of %s was approved by %v", k.id, k.requester, k.pressed["Approve"])
	}
}

func (c *checker) judgeAlertsShown() {
	for _, ticket := range slices.Sorted(maps.Keys(c.alerts)) {
		cards, messages := map[string]bool{}, 0
		for _, m := range c.screen {
			switch {
			case !strings.Contains(m.text, "Alert "+ticket+"."):
			case m.card != "":
				cards[m.card] = true
			case strings.Contains(m.text, "\nAlert "):
				messages++
			}
		}
		switch a := c.alerts[ticket]; {
		case a.mayRepeat():
		case !a.taken.IsZero() && len(cards)+messages == 0:
			c.report(lost, "%s was taken, and never shown", ticket)
		case messages > 1 && c.seen["restores"] == 0:
			c.report(twice, "%s has %d messages", ticket, messages)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(c.cards)) {
		if len(c.alerts) > 0 && c.state(id) == "succeeded" && c.cards[id].publishedAs == "" {
			c.report(lost, "the subscription never heard that %s succeeded", id)
		}
	}
}
