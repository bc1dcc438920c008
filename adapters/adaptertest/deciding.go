package adaptertest

import (
	"fmt"
	"strings"
	"sync"
	"time"
)

func bystander(w *world) {
	w.run("refund_order", map[string]string{"Email": "ada@example.com", "Amount": "5"})
	menu := w.see(option("Lamp"))
	refusals := func(want int) {
		w.until("a private refusal", func() bool { return len(w.matching(onlyFor(w.bystander))) == want })
	}
	w.must(w.driver.Pick(w.bystander, menu, "Kettle"))
	refusals(1)
	w.must(w.driver.Pick(w.asker, w.see(same(menu), option("Lamp")), "Lamp"))

	card := w.card("for Lamp")
	for i, label := range []string{"Approve", "Reject", "Withdraw", "Edit"} {
		w.press(w.bystander, card, label)
		refusals(i + 2)
	}
	w.wrote()
	w.approve(w.asker, w.card("for Lamp"))
	w.wrote(`POST /orders/41/refunds {"amount":5}`)
}

func quorum(w *world) {
	card := w.credit("600")
	w.see(same(card), saying("2 from finance"))
	w.press(w.asker, card, "Approve")
	w.see(onlyFor(w.asker))
	w.press(w.fay, card, "Approve")
	card = w.see(same(card), saying("Approved by"), saying("Still needed: 1"), button("Approve"))
	w.wrote()
	w.approve(w.finn, card)
	w.wrote(`POST /credits {"amount":600}`)
	w.count(1, saying("/credits"))
}

func approvalsChannel(w *world) {
	own := w.credit("9000")
	w.approve(w.fay, w.see(in(w.stage.Approvals), saying("Credit of 9000 EUR"), button("Approve")))
	w.see(same(own), saying("Done"), saying("Approved by"), noControls)
	w.wrote(`POST /credits {"amount":9000}`)
}

func edit(w *world) {
	card := w.credit("30")
	w.press(w.asker, card, "Edit")
	if fields := w.form(w.asker).Fields; len(fields) != 1 || fields[0].Value != "30" {
		w.fail("the form should hold the current amount: %+v", fields)
	}
	w.fill(w.asker, map[string]string{"Amount": "45"})
	w.see(same(card), saying("Superseded"), noControls)
	w.approve(w.asker, w.see(other(card), saying("Credit of 45 EUR"), button("Approve")))
	w.wrote(`POST /credits {"amount":45}`)
}

func reject(w *world) {
	card := w.credit("600")
	w.press(w.fay, card, "Reject")
	w.see(same(card), saying("Rejected by"), noControls)
	w.wrote()
}

func rejectWithReason(w *world) {
	card := w.credit("600")
	w.press(w.fay, card, "Reject with reason")
	w.fill(w.fay, map[string]string{"Reason": "Over budget"})
	w.see(same(card), saying("Rejected by"), saying("Over budget"), noControls)
	w.wrote()
}

func destructive(w *world) {
	w.run("wipe_cache", nil)
	card := w.card("Destructive")
	question := w.pressFor(w.asker, card, "Approve", onlyFor(w.asker), saying("Are you sure"))
	w.wrote()
	w.press(w.asker, question, "Yes, approve")
	w.see(same(card), saying("Done"), noControls)
	w.see(same(question), noControls)
	w.wrote("DELETE /cache")
}

func withdraw(w *world) {
	card := w.credit("600")
	w.press(w.asker, card, "Withdraw")
	w.see(same(card), saying("Withdrawn"), noControls)
	w.wrote()
}

func slowAPI(w *world) {
	card := w.credit("30")
	w.api.answering.Lock()
	release := sync.OnceFunc(w.api.answering.Unlock)
	defer release()
	w.press(w.asker, card, "Approve")
	w.see(same(card), saying("sending"), noControls)
	w.run("list_orders", map[string]string{"Email": "ada@example.com"})
	w.run("refund_order", nil)
	w.form(w.asker)
	release()
	w.see(same(card), saying("Done"))
	w.see(saying("Kettle"))
	w.wrote(`POST /credits {"amount":30}`)
}

func expiry(w *world) {
	card := w.credit("30")
	w.ahead.Store(int64(2 * time.Hour))
	w.must(w.engine.Sweep(w.t.Context()))
	w.see(same(card), saying("Expired"), noControls)
	w.wrote()
}

func unknownAndSettle(w *world) {
	w.run("restart_worker", nil)
	card := w.card("Restart worker seven")
	card = w.pressFor(w.asker, card, "Approve", same(card), saying("may have happened"), button("It happened"), button("Try again"))
	card = w.pressFor(w.asker, card, "It did not", same(card), saying("Failed"), button("Try again"))
	w.wrote("POST /broken")

	again := w.pressFor(w.asker, card, "Try again", other(card), button("Approve"))
	w.see(same(card), noControls)
	w.press(w.asker, again, "Approve")
	w.press(w.asker, w.see(same(again), button("It happened")), "It happened")
	w.see(same(again), saying("Done"), noControls)
	w.wrote("POST /broken", "POST /broken")
}

func pending(w *world) {
	card := w.credit("9000")
	w.must(w.driver.Command(w.fay, w.stage.Channel, "pending"))
	list := w.see(onlyFor(w.fay), saying("Waiting for you"), saying("Credit of 9000 EUR"))
	w.must(w.driver.Pick(w.fay, list, "1. Credit of 9000 EUR"))
	snapshot := w.see(onlyFor(w.fay), button("Approve"), saying("/credits"))
	w.approve(w.fay, snapshot)
	w.see(same(card), saying("Done"), noControls)
	w.wrote(`POST /credits {"amount":9000}`)
}

func reveal(w *world) {
	const secret = "opensesame42"
	w.run("unlock_vault", map[string]string{"Passphrase": secret})
	card := w.card("Open the main vault")
	w.press(w.bystander, card, "Reveal")
	w.see(onlyFor(w.bystander))
	w.press(w.asker, card, "Reveal")
	w.see(onlyFor(w.asker), saying(secret))
	w.approve(w.asker, card)
	w.wrote(`POST /vault {"passphrase":"` + secret + `"}`)
	w.count(1, saying(secret))
}

func longRequest(w *world) {
	var halves [2]string
	for i := range 830 {
		halves[i%2] += fmt.Sprintf("w%04d&", i)
	}
	w.run("publish_notice", map[string]string{"First": halves[0], "Second": halves[1]})
	card := w.card("Publish it now")
	w.see(same(card), saying("Expires"))
	readers := []trait{same(card)}
	if button("Full request").has(card) {
		w.press(w.bystander, card, "Full request")
		readers = []trait{onlyFor(w.bystander)}
	}
	readOn := map[string]bool{}
	w.until("all of the request to be readable", func() bool {
		var read strings.Builder
		for _, seen := range w.matching(readers...) {
			if button("Read on").has(seen) && !readOn[seen.ID] {
				readOn[seen.ID] = true
				w.press(w.bystander, seen, "Read on")
			}
			read.WriteString(strings.Join(strings.Fields(seen.Text), ""))
		}
		return strings.Contains(read.String(), `{"first":"`+halves[0]+`","second":"`+halves[1]+`"}`)
	})
	w.press(w.asker, card, "Approve")
	if done := w.see(same(card), saying("Done")); strings.Contains(done.Text, "Shortened") != button("Full request").has(done) {
		w.fail("a shortened card should stay readable once it is decided")
	}
	w.wrote(`POST /notices {"first":"` + halves[0] + `","second":"` + halves[1] + `"}`)
}
