package web_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"

	"github.com/countersign-bot/countersign/internal/app/shop"
	"github.com/countersign-bot/countersign/internal/app/web/playground"
)

type point struct{ X, Y float64 }

// placeOf waits for a control, and gives a point near its start.
func (b *tab) placeOf(selector, text string) point {
	b.t.Helper()
	b.see(selector, text)
	return evaluate[point](b, "((r) => ({X: r.x + 20, Y: r.y + r.height / 2}))("+last(selector, text)+".getBoundingClientRect())")
}

// click says when it happened, so that a slow machine cannot turn a double click into two.
func (b *tab) click(at point, count int64, when time.Time) {
	b.t.Helper()
	for _, kind := range []input.DispatchMouseEventType{"mousePressed", "mouseReleased"} {
		b.do("clicking", command(input.DispatchMouseEvent, input.DispatchMouseEventParams{
			Type: kind, X: at.X, Y: at.Y, Button: "left", ClickCount: count, Timestamp: input.TimeSinceEpoch(float64(when.UnixMilli()) / 1000),
		}))
	}
}

// slideUnder moves a control to a point, as a redrawing can.
func (b *tab) slideUnder(at point, selector, text string) {
	b.t.Helper()
	now := b.placeOf(selector, text)
	evaluate[string](b, fmt.Sprintf("%s.style.translate = '%fpx %fpx'", last(selector, text), at.X-now.X, at.Y-now.Y))
}

// settle waits until the bot has answered whatever this person has done so far.
func (b *tab) settle() {
	b.t.Helper()
	const answers = `[...document.querySelectorAll(".message")].filter((m) => m.textContent.includes("Fine")).length`
	before := evaluate[int](b, answers)
	b.say("/bot run balance")
	b.until(fmt.Sprint(answers, " > ", before))
}

func TestADoubleClickPressesOnce(t *testing.T) {
	for name, second := range map[string]struct {
		count int64
		after time.Duration
	}{"slow, but counted by the system": {2, 900 * time.Millisecond}, "quick, but not counted": {1, 200 * time.Millisecond}} {
		holdBrowser(t)
		t.Run(name, func(t *testing.T) {
			b, api := playBank(t)
			b.say("/bot run close_account")
			at, began := b.placeOf(".card button", "Approve"), time.Now()
			b.click(at, 1, began)
			b.slideUnder(at, ".message[data-private] button", "")
			b.click(at, second.count, began.Add(second.after))
			b.settle()
			api.expect(t)
			b.click(b.placeOf(".message[data-private] button", ""), 1, began.Add(5*time.Second))
			b.see(`.card[data-tone="success"]`, "Done")
			api.expect(t, "DELETE /account ")
		})
	}
}

func TestAHeldKeyPressesOnce(t *testing.T) {
	b, api := playBank(t)
	b.say("/bot run freeze")
	b.until("((e) => (e?.focus(), e))(" + last(".card button", "Approve") + ")")
	b.do("holding Enter", command(input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "Enter", Text: "\r", AutoRepeat: new(true)}))
	b.settle()
	api.expect(t)
}

func TestACheckboxCanBeClearedAtOnce(t *testing.T) {
	inParallel(t)
	b := play(t, playground.Options{Catalog: shopCatalog(t, shop.New(shopToken))})
	b.say("collect returns from ada@example.com")
	at, began := b.placeOf(".menu label", "Coffee"), time.Now()
	at.X += 60
	b.click(at, 1, began)
	b.see(".message .line", "1 picked")
	b.click(point{at.X, b.placeOf(".menu label", "Coffee").Y}, 2, began.Add(100*time.Millisecond))
	b.until(`!document.querySelector(".menu :checked") && !` + last(".message .line", "1 picked"))
}
