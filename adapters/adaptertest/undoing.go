package adaptertest

import (
	"net/http"
	"time"
)

func undo(w *world) {
	w.run("create_account", map[string]string{"Login": "zoe"})
	card := w.card("Account for zoe")
	w.press(w.asker, card, "Approve")
	card = w.see(same(card), saying("Done"), button("Undo"))
	w.press(w.bystander, card, "Undo")
	w.see(onlyFor(w.bystander))

	w.press(w.asker, card, "Undo")
	reverse := w.card("Delete account 77")
	w.see(same(card), saying("Its undo has a card of its own"), noControls)
	w.wrote(createsZoe)
	w.approve(w.asker, reverse)
	w.see(same(card), saying("since undone"), noControls)
	w.wrote(createsZoe, "DELETE /accounts/77")
}

func (w *world) grant() Seen {
	w.t.Helper()
	w.run("grant_admin", map[string]string{"Login": "zoe"})
	card := w.card("Make zoe an administrator")
	w.press(w.asker, w.see(same(card), saying("Ends 2h after it is sent"), saying("DELETE ")), "Approve")
	return w.see(same(card), saying("Done"), saying("Ends "), button("End now"))
}

func (w *world) later(by time.Duration) {
	w.t.Helper()
	w.ahead.Add(int64(by))
	w.must(w.engine.Sweep(w.t.Context()))
}

func grantEndsEarly(w *world) {
	card := w.grant()
	w.must(w.driver.Command(w.asker, w.stage.Channel, "pending"))
	w.see(onlyFor(w.asker), saying("Granted now"), saying("Make zoe an administrator"), saying("Ends "))
	w.wrote("PUT /admins/zoe")

	w.press(w.asker, card, "End now")
	w.see(same(card), saying("Ended "), noControls)
	w.later(3 * time.Hour)
	w.wrote("PUT /admins/zoe", "DELETE /admins/zoe")
}

func grantDoesNotEnd(w *world) {
	w.api.statuses.Store("DELETE /admins/zoe", http.StatusBadGateway)
	card := w.grant()
	w.later(3 * time.Hour)
	card = w.see(same(card), saying("Needs attention"), saying("May not be undone"), button("The undo did not"))
	w.see(other(card), in(w.stage.Channel), saying("Make zoe an administrator"))
	w.must(w.driver.Command(w.asker, w.stage.Channel, "pending"))
	w.see(onlyFor(w.asker), saying("Needs attention"), saying("May not be undone"))

	w.press(w.asker, card, "The undo happened")
	w.see(same(card), saying("Ended "), saying("Marked as done"), noControls)
	w.wrote("PUT /admins/zoe", "DELETE /admins/zoe")
}

func scheduled(w *world) {
	w.run("open_sale", map[string]string{"Start": time.Now().Add(5 * time.Hour).UTC().Format(time.RFC3339)})
	card := w.card("Open the sale")
	w.press(w.asker, card, "Approve")
	w.see(same(card), saying("scheduled"), button("Withdraw"))
	w.must(w.driver.Command(w.asker, w.stage.Channel, "pending"))
	w.see(onlyFor(w.asker), saying("Scheduled"), saying("Open the sale"), saying("To be sent"))
	w.wrote()

	w.later(5*time.Hour + time.Minute)
	w.see(same(card), saying("Done"), noControls)
	w.wrote("POST /sale")
}
