package web_test

import (
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestAFormHidesSecretsAndLosesNothing(t *testing.T) {
	b, api := playBank(t)
	b.say("set the secret number")
	b.see(".message button", "Open form")
	b.say("it is 4711")
	b.until(`document.querySelectorAll("#steps > li").length === 2`)
	b.expectNone("#trace", "4711")
	b.press(".message button", "Open form")
	b.see("dialog[open] [name=pin][type=password]", "")
	b.keys(kb.Escape)
	b.until(`!document.querySelector("dialog[open]")`)

	b.press("#tools button", "Set pin")
	b.see("dialog[open]", "Pin")
	b.keys("s3cr3t\t")
	b.do("pasting", command(input.InsertText, input.InsertTextParams{Text: "holiday"}))
	b.see("#field-label-error", "7 characters, and the most is 5")
	b.keys("\r" + kb.Escape + kb.Escape + kb.Escape)
	b.see("dialog[open]", "Cancel discards it")
	b.look("secret")
	b.fill("\b\b")
	b.press(".card button", "Approve")
	b.see("#steps", "Write sent")
	api.expect(t, `POST /pin {"pin":"s3cr3t","label":"holid"}`)
	b.expectNone("body", "s3cr3t")
}

func TestThePageKnowsWhoYouAre(t *testing.T) {
	b, _ := playBank(t)
	b.say("/as nobody")
	b.see("#problem", "Guest")
	b.do("clearing", chromedp.Evaluate[chromedp.Void](`void (document.getElementById("text").value = "")`))
	b.say("/as Finn")
	b.press("#channels button", "approvals")
	b.do("reloading", chromedp.Reload())
	b.see("#people [aria-current]", "Finn")
	b.see("#title", "approvals")
	b.say("/help")
	b.see(".message[data-private]", "Only Finn can see this")
	b.see(".message", "/bot pending")
	b.say("/approve")
	b.see("#problem", "/approve is no command here")
	b.expectNone(".message", "/approve")
	b.do("resizing", chromedp.EmulateViewport(390, 800))
	b.until(`((r) => r.height > 10 && document.elementFromPoint(r.x + r.width / 2, r.y + 5).id === "live")(document.getElementById("live").getBoundingClientRect())`)
}

func TestAnEditorIsToldWhereTheNewCardIs(t *testing.T) {
	b, _ := playBank(t)
	b.say("/bot run transfer amount=600 note=rent")
	b.see(".card", "2 from finance")
	b.press(".card button", "Edit")
	b.fill("\tpaid")
	b.see(".card", "Send paid")
	b.press("#channels button", "approvals")
	b.see(".card", "Send paid")
	b.press(".card button", "Edit")
	b.see("dialog[open]", "Amount")
	b.do("changing it", chromedp.SetValue("[name=amount]", "20"))
	b.fill("")
	b.see(".message[data-private]", "It is where Guest asked for it.")
	b.press(".message[data-private] button", "Show")
	b.see(".message[data-private] .card pre", `"amount":20`)
	b.press("#channels button", "general")
	b.expectNone(".message", "made a new card")
}
