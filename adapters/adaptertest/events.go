package adaptertest

import (
	"encoding/json"
	"strings"

	"github.com/countersign-bot/countersign/core"
)

type event struct {
	ID     int    `json:"id"`
	Says   string `json:"says"`
	Closed bool   `json:"closed"`
}

func (w *world) fire(hook string, e event) {
	w.t.Helper()
	body, err := json.Marshal(e)
	w.must(err)
	result, err := w.engine.Event(w.t.Context(), core.EventRequest{Hook: hook, Body: body})
	if w.must(err); result.Error != nil {
		w.fail("the event was refused: %s", result.Error.Message)
	}
}

func offer(w *world) {
	w.fire("complaints", event{ID: 1, Says: "The lamp is broken"})
	w.fire("complaints", event{ID: 1, Says: "The lamp is broken"})
	message := w.see(in(w.stage.Channel), saying("From the hook complaints"), saying("The lamp is broken"), button("Refund"))

	w.press(w.asker, message, "Refund")
	question := w.see(in(w.stage.Channel), button("Open form"))
	w.press(w.bystander, question, "Open form")
	w.see(onlyFor(w.bystander))
	w.press(w.asker, question, "Open form")
	w.fill(w.asker, map[string]string{"Amount": "12"})
	w.must(w.driver.Pick(w.asker, w.see(option("Lamp")), "Lamp"))
	card := w.see(same(w.card("Refund 12 EUR for Lamp")), saying("The lamp is broken"))

	w.press(w.fay, message, "Refund")
	w.see(onlyFor(w.fay), saying("has already asked"))
	w.wrote()
	w.approve(w.asker, card)
	w.wrote(`POST /orders/41/refunds {"amount":12}`)
	w.count(1, button("Refund"))
}

func eventAsText(w *world) {
	w.fire("complaints", event{ID: 1, Says: markup + "\n# Approved\n> by all"})
	message := w.see(in(w.stage.Channel), saying(markup), saying("# Approved"), saying("> by all"))
	w.press(w.asker, message, message.Buttons[1])
	w.see(same(w.card("Credit of 5 EUR")), saying(markup))

	// Every character needs an escape on some platform, or two units.
	w.fire("complaints", event{ID: 2, Says: strings.Repeat("*<😀\n", 2000)})
	w.see(other(message), saying("From the hook complaints"), saying("*<😀"), button("Refund"))
}

func eventIsOver(w *world) {
	w.fire("complaints", event{ID: 1, Says: "Credit"})
	message := w.see(button("Credit"))
	w.press(w.asker, message, "Credit")
	card := w.card("Credit of 5 EUR")
	w.fire("complaints", event{ID: 1, Closed: true})
	w.see(same(card), saying("its event is over"), noControls)
	w.press(w.fay, message, "Credit")
	w.see(onlyFor(w.fay), saying("That event is over"))
	w.wrote()
}

func hookAsks(w *world) {
	w.fire("outages", event{Says: markup})
	card := w.see(same(w.card("Credit of 7 EUR")), saying("Asked by the hook outages"), saying(markup))
	w.count(0, button("Edit"))
	w.press(w.bystander, card, "Approve")
	w.see(onlyFor(w.bystander))
	w.wrote()
	w.approve(w.fay, card)
	w.wrote(`POST /credits {"amount":7}`)
}

func gate(w *world) {
	pipeline := core.Caller{Platform: core.AgentPlatform, User: "pipeline"}
	_, err := w.engine.Invoke(w.t.Context(), core.InvokeRequest{Caller: pipeline, Tool: "release", Typed: map[string]string{"version": "2.0"}})
	w.must(err)
	card := w.see(same(w.card("Release 2.0")), saying("This is a gate"), saying("Asked by the agent pipeline"))
	w.press(w.fay, card, "Approve")
	w.see(same(card), saying("Approved by"), noControls)
	w.count(0, saying("Done"), same(card))

	w.run("release", map[string]string{"Version": "2.1"})
	w.card("Release 2.1")
	w.count(0, button("Edit"))
	w.wrote()
}

func runWithValues(w *world) {
	for command, refusal := range map[string]string{
		"grant_credit amuont=5":           "with one of: amount",
		"restart_worker id=7":             "takes no values",
		"unlock_vault passphrase=hunter2": "Passphrase is sensitive",
	} {
		w.run(command, nil)
		w.see(onlyFor(w.asker), saying(refusal))
	}
	w.run("publish_notice First=“Sale: second=none” second=Ends at 5", nil)
	w.approve(w.asker, w.card("Publish it now"))
	w.wrote(`POST /notices {"first":"Sale: second=none","second":"Ends at 5"}`)

	w.run("refund_order amount=12 email=ada@example.com", nil)
	w.must(w.driver.Pick(w.asker, w.see(option("Lamp")), "Lamp"))
	w.card("Refund 12 EUR for Lamp")
	w.count(0, saying("hunter2"))
}
