package web_test

import (
	"testing"
	"time"

	"github.com/countersign-bot/countersign/internal/app/shop"
	"github.com/countersign-bot/countersign/internal/app/web/playground"
)

func TestTheTraceSaysWhyACallWentWrong(t *testing.T) {
	b, _ := playBank(t)
	for _, c := range []struct{ tool, why, now string }{
		{"knock", "could not be reached", "Failed"},
		{"stall", "in time", "Outcome unknown"},
		{"refuse", "Only 40 EUR is left.", "Failed"},
	} {
		b.approve(c.tool)
		b.see("#steps .problem", c.why)
		b.see("#steps .standing h3", c.now)
	}
	b.see("#steps pre", "over_limit")
	b.expectNone("body", "tok-0123456789")
	b.look("refusal")

	b.press("#tools button", "Set pin")
	b.fill("weak")
	b.press(".card button", "Approve")
	b.see("#steps .problem", "422")
	b.expectNone("#trace", "W-E-A-K")
}

func TestTheTraceFollowsAStatusRead(t *testing.T) {
	b, _ := playBank(t)
	b.approve("drop")
	b.see("#steps .problem", "The connection ended")
	b.see("#steps section", "Status read")
	b.see("#steps .standing h3", "Done")

	// This one is settled after the press has been answered.
	b.approve("queue")
	b.see("#steps .outcome", "Under way")
	b.until(last("#steps > li", "The bot went on") + `?.textContent.includes("Status read")`)
	b.see("#steps .standing h3", "Done")
	b.look("settled")
}

func TestEachRequestHasItsOwnTrace(t *testing.T) {
	inParallel(t)
	b := play(t, playground.Options{Catalog: shopCatalog(t, shop.New(shopToken))})
	b.say("cancel an order")
	b.see("#steps", "Asked for values")
	b.say("refund an order")
	b.see("#steps h3", "refund an order")
	b.expectNone("#steps h3", "cancel an order")
	b.say("what is the status of order number 1001")
	b.see("#steps pre", "/orders/1001")
	b.expectNone("#steps h3", "refund an order")
	b.say("ada@example.com")
	b.see("#steps h3", "ada@example.com")
	b.see("#steps h3", "refund an order")
	b.expectNone("#steps h3", "status")
}

func TestStagesGrantsAndScheduledWritesShow(t *testing.T) {
	b, api := playBank(t)
	b.say("/bot run transfer amount=6000 note=rent")
	b.see("#steps .parts li", "Needs2 from finance")
	b.see("#steps .parts li", "Then1 from board")
	b.press(".card button", "Withdraw")
	b.see("#steps .standing", "Cancelled")

	b.approve("freeze")
	b.see("#granted:not([hidden]) button", "until")
	b.see("#steps .standing", "Granted until")
	b.approve("pay_rent at=" + time.Now().Add(48*time.Hour).UTC().Format(time.RFC3339))
	b.see("#scheduled:not([hidden]) button", "Pay rent")
	b.look("timed")
	b.say("/as fay")
	b.press("#channels button", "approvals")
	b.press("#granted button", "Freeze")
	b.until(`document.activeElement.matches(".message") && document.activeElement.textContent.includes("/freeze")`)
	b.say("/as guest")
	b.press(".card button", "End now")
	b.see("#granted[hidden]", "")
	b.see("#steps pre", "DELETE")
	api.expect(t, "PUT /freeze ", "DELETE /freeze ")
}
