package adaptertest

import (
	"slices"
	"strings"
)

func refund(w *world) {
	w.must(w.driver.Say(w.asker, w.stage.Channel, "refund a purchase"))
	question := w.see(in(w.stage.Channel), button("Open form"))
	w.press(w.asker, question, "Open form")
	w.fill(w.asker, map[string]string{"Email": "ada@example.com", "Amount": "19.90"})
	menu := w.see(in(w.stage.Channel), option("Lamp"), option("Kettle"))
	w.see(same(question), noControls)

	w.must(w.driver.Pick(w.asker, menu, "Kettle"))
	card := w.card("EUR for Kettle")
	w.see(same(menu), saying("Kettle"), noControls)
	w.see(same(card), saying("Refund an order"), saying("/orders/9007199254740993/refunds"), saying(`{"amount":19.9`), saying("Asked by"), saying("Expires"))
	w.wrote()

	w.approve(w.asker, card)
	if writes := w.api.writes(); len(writes) != 1 || !strings.Contains(card.Text, strings.TrimPrefix(writes[0], "POST /orders/9007199254740993/refunds ")) {
		w.fail("the API should have received what the card showed, once")
	}
	w.count(1, saying("/refunds"))
}

func directMessage(w *world) {
	w.must(w.driver.Say(w.asker, "", "refund a purchase"))
	w.press(w.asker, w.see(onlyFor(w.asker), button("Open form")), "Open form")
	w.fill(w.asker, map[string]string{"Email": "ada@example.com", "Amount": "5"})
	w.must(w.driver.Pick(w.asker, w.see(onlyFor(w.asker), option("Lamp")), "Lamp"))
	w.approve(w.asker, w.see(onlyFor(w.asker), button("Approve")))
	w.wrote(`POST /orders/41/refunds {"amount":5}`)
	w.count(0, onlyFor(""))
}

func typedAnswer(w *world) {
	w.must(w.driver.Say(w.asker, w.stage.Channel, "list orders"))
	question := w.see(in(w.stage.Channel), button("Open form"))
	w.must(w.driver.Reply(w.asker, question, "ada@example.com"))
	w.see(in(w.stage.Channel), saying("Kettle"), saying("9007199254740993"))
	w.see(same(question), noControls)
}

func duplicateEvents(w *world) {
	w.must(w.driver.Say(w.asker, w.stage.Channel, "wipe the cache"))
	for range 3 {
		w.must(w.driver.Redeliver())
	}
	card := w.card("Wipe everything cached")
	// A conversation keeps its order, so once this is answered the repeats have been dealt with.
	w.must(w.driver.Reply(w.asker, card, "list orders"))
	w.see(button("Open form"))
	w.count(1, saying("Wipe everything cached"))
}

func help(w *world) {
	w.must(w.driver.Command(w.asker, w.stage.Channel, "help"))
	w.see(onlyFor(w.asker), saying("Refund"))
	w.count(0, onlyFor(""))
}

func cancel(w *world) {
	w.run("refund_order", map[string]string{"Email": "ada@example.com", "Amount": "5"})
	first := w.see(option("Lamp"))
	w.press(w.asker, first, "Cancel")
	w.see(same(first), saying("Cancelled"), noControls)

	w.run("refund_order", map[string]string{"Email": "ada@example.com", "Amount": "5"})
	second := w.see(option("Lamp"))
	w.must(w.driver.Command(w.asker, w.stage.Channel, "cancel"))
	w.see(same(second), noControls)
	w.wrote()
}

func pagingAndSearch(w *world) {
	w.run("refund_order", map[string]string{"Email": "many@example.com", "Amount": "5"})
	menu := w.see(option("Item 001"), button("Next"))
	for page := menu; !slices.Contains(page.Options, "Zither"); {
		w.press(w.asker, page, "Next")
		first := page.Options[0]
		page = w.see(same(menu), trait{"on the next page", func(s Seen) bool { return len(s.Options) > 0 && s.Options[0] != first }})
	}
	w.press(w.asker, w.see(same(menu), button("Previous")), "Search")
	w.fill(w.asker, map[string]string{"Search for": "Item 137"})
	found := w.see(same(menu), option("Item 137"), saying("Search: Item 137"))
	w.must(w.driver.Pick(w.asker, found, "Item 137"))
	w.approve(w.asker, w.card("for Item 137"))
	w.see(same(menu), noControls)
	w.wrote(`POST /orders/137/refunds {"amount":5}`)
}

func longForm(w *world) {
	w.run("ship_parcel", map[string]string{
		"Name": "Ada", "Weight": "2.5", "Speed": "fast", "Insured": "yes", "Day": "2031-03-04", "Boxes": "3", "Tags": "glass\nheavy",
	})
	w.approve(w.asker, w.card("Parcel for Ada"))
	w.wrote(`POST /parcels {"boxes":3,"day":"2031-03-04","insured":true,"name":"Ada","speed":"fast","tags":["glass","heavy"],"weight":2.5}`)
}

func fieldError(w *world) {
	w.run("refund_order", map[string]string{"Email": "ada@example.com", "Amount": "-4"})
	besideField := w.stage.Platform.Traits().Limits.FieldErrors
	if !besideField {
		w.press(w.asker, w.see(onlyFor(w.asker), saying("Amount"), button("Correct it")), "Correct it")
	}
	fields := w.form(w.asker).Fields
	if len(fields) != 2 || fields[0].Value != "ada@example.com" || fields[0].Error != "" || besideField == (fields[1].Error == "") {
		w.fail("the form should keep the email and fault only the amount: %+v", fields)
	}
	w.fill(w.asker, map[string]string{"Amount": "4"})
	w.must(w.driver.Pick(w.asker, w.see(option("Lamp")), "Lamp"))
	w.card("Refund 4 EUR")
}

func connect(w *world) {
	w.must(w.driver.Say(w.asker, w.stage.Channel, "show my tickets"))
	w.press(w.asker, w.see(onlyFor(w.asker), button("Connect")), "Connect")
	w.fill(w.asker, map[string]string{"Token": personalToken})
	w.see(onlyFor(w.asker), saying("Printer on fire"))

	before := len(w.driver.Messages())
	w.must(w.driver.Command(w.asker, w.stage.Channel, "disconnect"))
	w.until("an answer to disconnect", func() bool { return len(w.driver.Messages()) > before })
	w.must(w.driver.Say(w.asker, w.stage.Channel, "connect tracker "+personalToken))
	w.see(onlyFor(w.asker), saying("never take a token from a message"), button("Connect"))
	w.run("my_tickets", nil)
	w.until("a third offer to connect", func() bool { return len(w.matching(button("Connect"))) == 3 })

	w.count(1, saying("Printer on fire"))
	w.count(0, saying(personalToken))
	w.count(0, onlyFor(""))
}

func markupAsText(w *world) {
	w.run("list_orders", map[string]string{"Email": "markup@example.com"})
	w.see(in(w.stage.Channel), saying("@everyone @here <!channel>"))
	w.run("publish_notice", map[string]string{"First": markup, "Second": "left\u202Eright"})
	card := w.card("Opening: " + markup)
	w.see(same(card), saying("left⟨U+202E⟩right"))
	w.approve(w.asker, card)
}
