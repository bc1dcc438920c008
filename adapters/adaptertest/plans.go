package adaptertest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
)

const createsZoe = `POST /accounts {"login":"zoe"}`

func (w *world) onboarding() Seen {
	w.t.Helper()
	w.run("onboard", map[string]string{"Login": "zoe"})
	return w.card("Onboard zoe")
}

func wholePlan(w *world) {
	card := w.onboarding()
	w.see(same(card), saying("3 requests"), saying(`{"login":"zoe"}`), saying("/teams/support/‹steps.account.id›"), saying("Delete account"))
	w.wrote()
	w.press(w.asker, card, "Approve")
	w.see(same(card), saying("3. Done"), saying("/teams/support/77"), noControls)
	w.wrote(createsZoe, "PUT /teams/sales/77", "PUT /teams/support/77")
	w.count(1, saying("/teams/sales"))
}

func planRollsBack(w *world) {
	w.api.statuses.Store("PUT /teams/sales/77", http.StatusUnprocessableEntity)
	card := w.onboarding()
	w.press(w.asker, card, "Approve")
	card = w.see(same(card), saying("1. Undone"), saying("2. Failed"), saying("3. Not sent"), button("Try again"))
	w.wrote(createsZoe, "PUT /teams/sales/77", "DELETE /accounts/77")

	w.press(w.asker, card, "Try again")
	w.see(other(card), saying("3 requests"), button("Approve"))
}

func planIsWithdrawn(w *world) {
	card := w.onboarding()
	w.api.answering.Lock()
	release := sync.OnceFunc(w.api.answering.Unlock)
	defer release()
	w.press(w.asker, card, "Approve")
	w.press(w.asker, w.see(same(card), saying("1. Sending"), saying("2. Waiting"), button("Withdraw")), "Withdraw")
	w.see(same(card), saying("2. Not sent"))
	release()
	w.see(same(card), saying("1. Done"), saying("3. Not sent"), button("Try again"))
	w.wrote(createsZoe)
}

func unknownStep(w *world) {
	w.api.statuses.Store("PUT /teams/sales/77", http.StatusBadGateway)
	w.api.statuses.Store("PUT /teams/support/77", http.StatusBadGateway)
	card := w.onboarding()
	w.press(w.asker, card, "Approve")
	second := w.see(same(card), saying("2. Unknown"), saying("3. Waiting"), button("Step 2 did not"))
	w.wrote(createsZoe, "PUT /teams/sales/77")
	w.press(w.asker, second, "Step 2 happened")

	third := w.see(same(card), saying("2. Done"), saying("3. Unknown"), button("Step 3 did not"))
	w.press(w.asker, third, "Step 3 did not")
	w.see(same(card), saying("1. Undone"), saying("2. Done"), saying("3. Failed"))
	w.wrote(createsZoe, "PUT /teams/sales/77", "PUT /teams/support/77", "DELETE /accounts/77")
}

// tick picks the option that ends with a label, whatever number or box comes before it.
func (w *world) tick(menu Seen, label string) {
	w.t.Helper()
	at := slices.IndexFunc(menu.Options, func(option string) bool { return strings.HasSuffix(option, label) })
	if at < 0 {
		w.fail("there is no option %q among %q", label, menu.Options)
	}
	w.must(w.driver.Pick(w.asker, menu, menu.Options[at]))
}

func (w *world) turn(menu Seen, label string) Seen {
	w.t.Helper()
	w.press(w.asker, menu, label)
	return w.see(same(menu), trait{"on another page", func(s Seen) bool { return len(s.Options) > 0 && s.Options[0] != menu.Options[0] }})
}

func pickSeveral(w *world) {
	w.run("hold_orders", map[string]string{"Email": "many@example.com"})
	menu := w.see(button("Continue"), button("Next"))
	w.press(w.asker, menu, "Continue")
	w.see(onlyFor(w.asker), saying("Pick at least one"))

	w.tick(menu, "Item 002")
	w.tick(w.see(same(menu), saying("1 picked: Item 002")), "Item 003")
	menu = w.see(same(menu), saying("2 picked: Item 002, Item 003"))
	for slices.Contains(menu.Buttons, "Next") {
		menu = w.turn(menu, "Next")
	}
	w.tick(menu, "Zither")
	menu = w.see(same(menu), saying("3 picked"))
	for slices.Contains(menu.Buttons, "Previous") {
		menu = w.turn(menu, "Previous")
	}
	// Continue is pressed before the menu is drawn again, and still counts the last change.
	w.tick(menu, "Item 002")
	w.press(w.asker, menu, "Continue")

	card := w.card("2 requests")
	w.see(same(menu), saying("Item 003, Zither"), noControls)
	w.approve(w.asker, card)
	w.wrote("POST /orders/3/hold", "POST /orders/230/hold")
}

func pickAfterSearch(w *world) {
	w.run("hold_orders", map[string]string{"Email": "many@example.com"})
	menu := w.see(button("Search"))
	w.tick(menu, "Item 001")
	w.press(w.asker, w.see(same(menu), saying("1 picked")), "Search")
	w.fill(w.asker, map[string]string{"Search for": "Item 13"})
	w.tick(w.see(same(menu), saying("Search: Item 13")), "Item 137")
	w.press(w.asker, w.see(same(menu), saying("1 picked: Item 137")), "Continue")
	w.approve(w.asker, w.card("1 request"))
	w.wrote("POST /orders/137/hold")
}

func pickAll(w *world) {
	w.run("hold_orders", map[string]string{"Email": "ada@example.com"})
	menu := w.see(button("All 2 that match"))
	w.press(w.bystander, menu, "All 2 that match")
	w.see(onlyFor(w.bystander))
	w.press(w.asker, menu, "All 2 that match")
	w.approve(w.asker, w.card("2 requests"))
	w.see(same(menu), noControls)
	w.wrote("POST /orders/41/hold", "POST /orders/9007199254740993/hold")
}

func longPlan(w *world) {
	w.api.statuses.Store("POST /orders/499/hold", http.StatusConflict)
	w.run("hold_orders", map[string]string{"Email": "bulk@example.com"})
	w.press(w.asker, w.see(button("All 500 that match")), "All 500 that match")
	card := w.card("500 requests")
	w.press(w.bystander, w.see(same(card), saying("more steps are not listed"), saying("Expires")), "Full request")

	var holds []string
	read := w.readOn(w.bystander, "Expires")
	for id := 1; id <= 500; id++ {
		path := fmt.Sprintf("/orders/%d/hold", id)
		if holds = append(holds, "POST "+path); strings.Count(read, path) != 1 {
			w.fail("the full request should have %s once", path)
		}
	}
	w.press(w.asker, card, "Approve")
	w.see(same(card), saying("499. Failed"), button("Try again"), button("Full request"))
	w.wrote(holds[:499]...)
}

// readOn presses each Read on until a person has been shown the last words, and returns all that they saw, without spaces.
func (w *world) readOn(user, last string) string {
	w.t.Helper()
	pressed := map[string]bool{}
	w.until("the end of the request", func() bool {
		for _, seen := range w.matching(onlyFor(user), button("Read on")) {
			if !pressed[seen.ID] {
				pressed[seen.ID] = true
				w.press(user, seen, "Read on")
			}
		}
		return len(w.matching(onlyFor(user), saying(last))) > 0
	})
	var read strings.Builder
	for _, seen := range w.matching(onlyFor(user)) {
		read.WriteString(strings.Join(strings.Fields(seen.Text), ""))
	}
	return read.String()
}
