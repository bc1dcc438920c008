package simulation

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/adapters"
)

var (
	finance  = []string{"fay", "finn", "fred"}
	everyone = append([]string{"dana", "eve"}, finance...)
	// habits are how much more often than others a button is pressed.
	habits = map[string]int{"Approve": 24, "Try again": 16, "It happened": 4, "It did not": 1, "Reject": 1, "Withdraw": 1, "Edit": 2, "Override": 3, "Pay": 8}
)

// act has someone ask for a write, or press a button.
func (w *world) act(ctx context.Context, d dice, id string) {
	m, buttons := w.lookAround(d, "")
	if len(buttons) == 0 || d.chance(0.15) {
		w.ask(ctx, d, id)
	} else {
		w.race(ctx, d, id, m, buttons)
	}
}

// race presses a button. Someone else may press in that thread at nearly the same moment.
func (w *world) race(ctx context.Context, d dice, id string, m message, buttons []adapters.Button) {
	if rival := w.diceFor(id); d.chance(0.4) {
		w.tasks.Go(func() {
			w.sleep(rival.upTo(30 * time.Millisecond))
			if m, buttons := w.lookAround(rival, m.place.Thread); len(buttons) > 0 {
				w.press(ctx, rival, id+"b", m, buttons)
			}
		})
	}
	w.press(ctx, d, id, m, buttons)
}

// ask starts a thread. Its name is also the event's and the ticket's, and starts with whoever asked.
func (w *world) ask(ctx context.Context, d dice, id string) {
	user := oneOf(d, everyone...)
	id = user + "-" + id
	text := fmt.Sprint(oneOf(d, "refund", "refund", "payout", "grant", "grant"), " ", id, " ", oneOf(d, 5, 5, 700))
	w.perform(ctx, acted{event: id, user: user}, adapters.Event{Kind: adapters.EventMessage, Text: text, Message: id, Place: adapters.Place{Channel: "team", Thread: id}})
}

func (w *world) press(ctx context.Context, d dice, id string, m message, buttons []adapters.Button) {
	button := oneOf(d, buttons...)
	requester, _, _ := strings.Cut(m.place.Thread, "-")
	user := oneOf(d, everyone...)
	staged := strings.Contains(m.versions[0].Summary, "Grant")
	switch {
	case button.Label == "Edit" && (w.events || requester == ""):
		return
	case w.events:
		user = oneOf(d, user, "eve")
	case requester != "" && (!staged && d.chance(0.6) || button.Label == "Edit"):
		user = requester
	}
	press := acted{id, user, m.card, button.Label}
	form := w.perform(ctx, press, adapters.Event{Kind: adapters.EventPress, Control: button.ID, Message: m.id, Place: m.place, Interaction: id})
	if form == nil {
		return
	}
	values := map[string]string{}
	for _, field := range form.Fields {
		if values[field.ID] = field.Value; field.Kind == "integer" {
			values[field.ID] = oneOf(d, "6", "800")
		} else if button.Label == "Override" {
			values[field.ID] = "outage"
		}
	}
	w.sleep(d.upTo(2 * time.Second))
	press.event += "-sent"
	w.perform(ctx, press, adapters.Event{Kind: adapters.EventSubmit, Control: form.ID, Values: values, Interaction: press.event})
}

func (w *world) perform(ctx context.Context, act acted, event adapters.Event) *adapters.Form {
	event.ID, event.From.User = act.event, act.user
	w.locked(func() { w.history.add(act) })
	return w.deliver(ctx, event)
}

// lookAround picks a card, mostly a recent one, in one thread or in any. It lists each of its buttons as often as habit has it.
func (w *world) lookAround(d dice, thread string) (seen message, buttons []adapters.Button) {
	w.mu.Lock()
	defer w.mu.Unlock()
	stale := d.chance(0.15)
	for _, m := range slices.Backward(w.channels.messages) {
		version := m.versions[len(m.versions)-1]
		if stale {
			version = oneOf(d, m.versions...)
		}
		for _, button := range version.Buttons {
			buttons = append(buttons, slices.Repeat([]adapters.Button{button}, habits[button.Label])...)
		}
		if len(buttons) > 0 && (thread == "" || thread == m.place.Thread) && d.chance(0.4) {
			return *m, buttons
		}
		buttons = nil
	}
	return seen, nil
}
