package web_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

// expectDrawn measures that words of the last element with the first of them stand in this order, from the left.
func (b *tab) expectDrawn(selector string, words ...string) {
	b.t.Helper()
	b.see(selector, words[0])
	lefts := evaluate[[]float64](b, fmt.Sprintf(`((root) => %s.map((word) => {
		const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), range = new Range();
		while (texts.nextNode() && !texts.currentNode.data.includes(word));
		const at = texts.currentNode.data.indexOf(word);
		range.setStart(texts.currentNode, at);
		range.setEnd(texts.currentNode, at + word.length);
		return range.getBoundingClientRect().x;
	}))(%s)`, jsonvalue.Encode(words), last(selector, words[0])))
	if !slices.IsSorted(lefts) {
		b.t.Errorf("in %s, %q are drawn at %v", selector, words, lefts)
	}
}

const transferNote = "حوّل 5 EUR من حساب 111 إلى حساب 222"

func TestArabicValuesKeepTheirOrder(t *testing.T) {
	b, _ := playBank(t)
	b.do("making room, so that no line wraps", chromedp.EmulateViewport(1600, 900))
	b.say("/bot run transfer amount=600 note=" + transferNote)
	for _, place := range []string{".card pre", ".card .line:has(b)", ".card .line:not(:has(b))", "#steps pre"} {
		b.expectDrawn(place, "222", "إلى", "111", "EUR", "حوّل")
	}
	b.expectDrawn(".card .line", "Still", "ليلى", ";", "2", "from finance")
	b.say("/pending")
	b.expectDrawn(".message[data-private] .line", "222", "إلى", "111", "EUR", "حوّل")
	b.say("/as layla")
	b.press(".card button", "Approve")
	b.expectDrawn(".card .note .line", "Approved", "ليلى")
	b.look("values")
}

func TestAnArabicCardRunsRightToLeft(t *testing.T) {
	b, _ := playBank(t)
	arabic := messages.BuiltIn().Named("ar")
	card := adapters.Message{Tone: adapters.ToneWaiting, Blocks: []adapters.Block{
		{Kind: adapters.BlockHeading, Spans: []adapters.Span{{Text: "Transfer"}}},
		{Spans: []adapters.Span{{Text: "Note:", Bold: true}, {Text: " +49 30 1234"}}},
		{Kind: adapters.BlockCode, Spans: []adapters.Span{{Text: "POST /transfers"}}},
		{Kind: adapters.BlockNote, Spans: []adapters.Span{{Text: arabic.Say(messages.CardAskedBy("12@example.com"))}}},
	}, Buttons: []adapters.Button{{Label: arabic.Say(messages.ButtonApprove)}, {Label: arabic.Say(messages.ButtonReject)}}}
	b.do("drawing it", chromedp.Evaluate[chromedp.Void](fmt.Sprintf(`import("./assets/message.js").then(({ messageParts }) => {
		const node = Object.assign(document.createElement("article"), { className: "message" });
		node.append(...messageParts({ at: 0, content: %s }, undefined, { botName: "Bot" }));
		document.getElementById("messages").append(node);
	})`, jsonvalue.Encode(card)), chromedp.EvalAwaitPromise))
	b.expectDrawn(".card .line", "+49", "30", "1234", ":", "Note")
	b.expectDrawn(".card .line", "12@", "example.com", "بطلب")
	b.expectDrawn(".card pre", "POST", "/transfers")
	b.expectDrawn(".card .buttons", card.Buttons[1].Label, card.Buttons[0].Label)
	b.look("right-to-left")
}
