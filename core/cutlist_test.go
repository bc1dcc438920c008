package core_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
)

const mayBeMore = "there may be more"

// pagedShop is a shop whose orders have a second page, which the bot may not read, while cut is set.
func pagedShop(t *testing.T, edits ...string) (dana person, cut *atomic.Bool) {
	cut = &atomic.Bool{}
	return newFixture(t, func(f *fixture) {
		api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if cut.Load() {
				w.Header().Set("Link", `<?page=2>; rel="next"`)
			}
			f.api.ServeHTTP(w, r)
		}))
		t.Cleanup(api.Close)
		const read = "description: List a customer's orders."
		editing(append(edits, "${{ env.API }}", api.URL, read, read+"\n    paginate: {type: link, max_pages: 1}")...)(f)
	}).user("dana"), cut
}

// matching gives the refund's lookup a match.
func matching(condition string) []string {
	const refund = "\n    request:\n      api: shop\n      method: POST\n      path: /orders/"
	return []string{"{use: order}" + refund, "{use: order, choose: {match: '${{ " + condition + " }}'}}" + refund}
}

func TestNothingIsPickedUnaskedFromACutList(t *testing.T) {
	t.Parallel()
	refund := func(reason string) func(person) answer {
		return func(p person) answer {
			return p.invoke("refund_order", `{"email":"kim@example.com","amount":5,"reason":"`+reason+`"}`)
		}
	}
	for name, c := range map[string]struct {
		edits  []string
		before func(person)
		ask    func(person) answer
	}{
		"a match":           {edits: matching("item.product == args.reason"), ask: refund("Keyboard")},
		"a match on the id": {edits: matching("string(item.id) == args.reason"), ask: refund(keyboardID)},
		"a label": {ask: func(p person) answer {
			p.say("refund the keyboard order of kim@example.com")
			return p.say("5")
		}},
		"a remembered pick": {edits: []string{"refresh_on: [409]", "remember: 1h"}, before: func(p person) { p.refund("1") }, ask: refund("")},
		"the only option":   {before: func(p person) { p.api.set(func(a *shopAPI) { a.orders = a.orders[:1] }) }, ask: refund("")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dana, cut := pagedShop(t, c.edits...)
			if c.before != nil {
				c.before(dana)
			}
			dana.withdraw(c.ask(dana).says("Keyboard").card())

			cut.Store(true)
			dana.wait(2 * time.Minute)
			menu := c.ask(dana).says(mayBeMore).menu()
			if !menu.Partial {
				t.Error("the menu is not marked as partial")
			}
			dana.approve(dana.pick(menu, "Keyboard").card()).is(core.StatusCompleted)
		})
	}
}

func TestListPastTheOptionLimitIsCutUnlessAMatchNarrowsIt(t *testing.T) {
	t.Parallel()
	dana, _ := pagedShop(t, matching("item.product == args.reason")...)
	dana.api.set(func(a *shopAPI) {
		for i := range 1000 {
			a.orders = append(a.orders, order{ID: json.Number(strconv.Itoa(i)), Product: fmt.Sprint("Cable ", i)})
		}
	})
	dana.say("refund the keyboard order of kim@example.com")
	dana.say("5").says(mayBeMore).menu()
	dana.invoke("refund_order", `{"email":"kim@example.com","amount":5,"reason":"Cable 999"}`).says("Cable 999").card()
}

func TestSearchOfACutListSaysThatItMayBeFurtherDown(t *testing.T) {
	t.Parallel()
	dana, cut := pagedShop(t)
	cut.Store(true)
	menu := dana.invoke("refund_order", `{"email":"kim@example.com","amount":5}`).menu()
	dana.must(dana.Search(t.Context(), core.SearchRequest{Caller: dana.caller, Selection: menu.ID, Query: "piano"})).says("further down")
}

func TestPickThatACutListLacksIsNotCalledGone(t *testing.T) {
	t.Parallel()
	dana, cut := pagedShop(t)
	card := dana.refund("5")
	menu := dana.invoke("refund_order", `{"email":"kim@example.com","amount":6}`).menu()
	all := dana.api.orders
	dana.api.set(func(a *shopAPI) { a.orders = all[1:] })
	cut.Store(true)
	dana.wait(2 * time.Minute)

	wantNone(t, "the menu", dana.pick(menu, "Keyboard").says("not in the part that I read").Text, "no longer listed")
	dana.approve(card).fails(core.CodeAPIError).says("not in the part that I read")
	dana.wantState(card, core.StatePending)
	dana.wantWrites(0)

	dana.api.set(func(a *shopAPI) { a.orders = all })
	dana.wait(2 * time.Minute)
	dana.approve(card).is(core.StatusCompleted)
}
