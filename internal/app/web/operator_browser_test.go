package web_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/countersign-bot/countersign/core"
)

// drawnInOrder checks where the browser has put texts on one line, from left to right, in the last element that holds the first.
func (b *tab) drawnInOrder(selector string, texts ...string) {
	b.t.Helper()
	b.see(selector, texts[0])
	left := -1.0
	for _, text := range texts {
		at := evaluate[float64](b, fmt.Sprintf(`((walker, text) => {
			while (walker.nextNode()) {
				const from = walker.currentNode.data.lastIndexOf(text), range = new Range();
				if (from < 0) continue;
				range.setStart(walker.currentNode, from);
				range.setEnd(walker.currentNode, from + text.length);
				return range.getBoundingClientRect().left;
			}
			return -1;
		})(document.createTreeWalker(%s, NodeFilter.SHOW_TEXT), %s)`, last(selector, texts[0]), strconv.Quote(text)))
		if at <= left {
			b.t.Errorf("%s does not draw %q in that order: %q is at %v, after %v", selector, texts, text, at, left)
		}
		left = at
	}
}

func TestOperatorSearchDirectionAndPagesInABrowser(t *testing.T) {
	bank, b := newBranch(t), newTab(t)
	root := startOperator(t, bank.engine)
	open := func(path string) { b.do("opening", chromedp.Navigate(root+path)) }
	for i := range 104 {
		bank.ask("sam", "note", values{"text": fmt.Sprintf("c%d@example.com", i)})
	}
	bank.ask("sam", "note", values{"text": "c1@example.com.au"})
	transfer := bank.ask("sam", "note", values{"text": "حوّل من حساب 333 إلى حساب 444"})
	payment := bank.ask("ليلى", "pay", values{"to": "عمر", "amount": 600})
	edit, err := bank.engine.Edit(t.Context(), core.EditRequest{Caller: as("fay"), Confirmation: payment, Args: values{"to": "علي", "amount": 700}})
	payment = bank.carded("fay", edit, err)

	// Arabic runs from the right, so the account that pays is the one on the right.
	open("confirmations/" + transfer)
	b.drawnInOrder("pre", "444", "333", "حوّل")
	b.drawnInOrder("dd", "444", "333", "حوّل")
	b.look("ops-transfer")
	open("confirmations/" + payment)
	b.drawnInOrder("h1", "علي", "700", "EUR")
	b.drawnInOrder(".heading .muted", "ليلى", "2 from", "finance")
	b.look("ops-payment")
	open("")
	b.drawnInOrder("td a", "علي", "700", "EUR")
	b.drawnInOrder("td small", "ليلى", "2 from", "finance")
	b.drawnInOrder(".values", "444", "333", "حوّل")

	onPage := func(count string) {
		b.do("turning the page", chromedp.WaitReady(fmt.Sprintf(`//section[@id="pending"]//*[@class="count"][.=%q]`, count)))
	}
	onPage("1–50 of 107")
	b.look("ops-open")
	for _, step := range [][2]string{{"Older", "51–100 of 107"}, {"Older", "101–107 of 107"}, {"Newer", "51–100 of 107"}, {"Newest", "1–50 of 107"}} {
		b.press(".pager a", step[0])
		onPage(step[1])
	}

	open("audit")
	b.do("searching", chromedp.SendKeys("[name=q]", "c1@example.com\r"), chromedp.WaitReady("mark"), chromedp.WaitNotPresent("tbody tr + tr"))
	b.do("widening", chromedp.SendKeys("[name=match]", "A"), chromedp.SendKeys("[name=q]", "\r"), chromedp.WaitReady("tbody tr + tr"))
	b.see(".values", "text c1@example.com.au")
	b.see("mark", "c1@example.com")
	b.look("ops-search")
	open("audit?q=333")
	b.drawnInOrder(".values", "444", "333", "حوّل")
	open("catalog")
	b.look("ops-catalog")
}
