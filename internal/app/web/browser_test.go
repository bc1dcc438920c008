package web_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/app/shop"
	"github.com/countersign-bot/countersign/internal/app/web/operator"
	"github.com/countersign-bot/countersign/internal/app/web/playground"
	"github.com/countersign-bot/countersign/store/memory"
)

const markup = `<img src=x onerror="document.title='hit'"><b id=injected>Lamp</b>`

// markupShop sells things with awkward names, and notes the writes that it gets.
type markupShop struct {
	mu     sync.Mutex
	writes []string
}

func (s *markupShop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	if r.Method != http.MethodGet {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.writes = append(s.writes, r.Method+" "+r.URL.Path+" "+string(body))
		_, _ = io.WriteString(w, "{}")
		return
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"orders": []map[string]any{
		{"id": 1<<53 + 1, "product": markup, "total": 800, "refunded": 0, "status": "paid"},
		{"id": 2, "product": "آلة قهوة", "total": 900, "refunded": 0, "status": "تم الشحن"},
	}})
}

func (s *markupShop) expect(t *testing.T, want ...string) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Equal(s.writes, want) {
		t.Fatalf("the API received %q, want %q", s.writes, want)
	}
}

func (b *tab) expectNoMarkup() {
	b.t.Helper()
	if evaluate[bool](b, `Boolean(document.querySelector('#injected, img[src="x"]')) || document.title === "hit"`) {
		b.t.Error("markup from the API became part of the page")
	}
}

func TestTwoPeopleApproveARefundAndMarkupStaysText(t *testing.T) {
	inParallel(t)
	api := &markupShop{}
	b := play(t, playground.Options{Catalog: shopCatalog(t, api)})
	b.see("#people", "Finn")
	b.say("refund an order")
	b.press(".message button", "Open form")
	b.see("dialog[open]", "Customer email")
	b.keys("ada@example.com\t-4\r")
	b.until(`document.activeElement.matches('[name=amount][aria-invalid=true]') && document.getElementById("field-amount-error").textContent`)
	b.look("form")
	b.keys("\b\b600\r")
	b.until(`!document.querySelector("dialog[open]")`)
	b.press(".menu button", markup)
	b.see(".card", "Refund 600 EUR for "+markup)
	b.see("#steps", "Prepared request")
	b.see("#steps .shortlist", "refund_order")
	b.see("#steps", "/orders?email=ada")

	b.press(".card button", "Approve")
	b.see(".message[data-private]", "You cannot approve your own request")
	b.look("refused")
	b.press("#people button", "Fay")
	b.until(`!document.querySelector(".message[data-private]")`)
	b.press(".card button", "Approve")
	b.see(".card", "Still needed: 1 from finance")
	api.expect(t)
	b.press("#people button", "Finn")
	b.press("#channels button", "approvals")
	b.press(".card button", "Approve")
	b.see(`.card[data-tone="success"]`, "Approved by Fay, Finn")
	b.see("#steps", "Write sent")
	api.expect(t, `POST /orders/9007199254740993/refunds {"amount":600,"currency":"EUR"}`)
	if cards := evaluate[int](b, `document.querySelectorAll(".card").length`); cards != 1 {
		t.Errorf("there are %d cards, want one that changed in place", cards)
	}
	b.press("#channels button", "general")
	b.press("#tools button", "List orders")
	b.see("dialog[open]", "Customer email")
	b.keys("ada@example.com\r")
	b.see(".message .line", "1. "+markup)
	b.expectNoMarkup()
	b.look("done")
}

// refunder proposes the same refund whatever it is asked.
type refunder struct{}

func (refunder) Capabilities() model.Capabilities { return model.Capabilities{Tools: true} }

func (refunder) Generate(context.Context, model.Request) (model.Response, error) {
	return model.Response{
		Calls: []model.Call{{Name: "refund_order", Args: json.RawMessage(`{"email":"ada@example.com","amount":600}`)}},
		Usage: model.Usage{Input: 412, Output: 31},
	}, nil
}

func TestArabicRunsRightToLeftAndTheTraceShowsTheModel(t *testing.T) {
	inParallel(t)
	options := playground.Options{Catalog: shopCatalog(t, &markupShop{}), Models: core.Models{Routing: refunder{}}}
	b := play(t, options)
	b.see("#people", "Finn")
	b.say("استرجاع المبلغ 600 للعميل ada@example.com")
	b.until(last(".message .line", "استرجاع") + `?.matches(":dir(rtl)")`)
	b.see("#steps pre", `refund_order {"email":"ada@example.com","amount":600}`)
	b.see("#steps details", "[user]\nاسترجاع المبلغ")
	b.see("#totals", "412 tokens in, 31 out")
	b.look("menu")
	b.press(".menu button", "آلة قهوة")
	b.until(last(".card .line", "آلة قهوة") + `?.matches(":dir(ltr)")`)
	b.look("arabic")
	b.press(".show-trace", "Trace")
	b.look("trace")
}

func TestOperatorViewInABrowser(t *testing.T) {
	engine, err := core.New(t.Context(), core.Options{Catalog: shopCatalog(t, &markupShop{}), Store: memory.New(memory.Options{}), Logger: quiet(t)})
	must(t, err)
	refund(t, engine, "ada", "ada@example.com", "600", 0, "fay", "finn")
	refund(t, engine, "ليلى", "ada@example.com", "700", 1, "fay")
	b := newTab(t)
	b.do("opening", chromedp.Navigate(startOperator(t, engine)))
	b.see("td", "1 from finance")
	b.look("ops-arabic")
	b.press("nav a", "Audit trail")
	b.do("searching", chromedp.SendKeys("[name=q]", "lamp\r"))
	b.do("finding one", chromedp.WaitReady("[name=q][value=lamp]"), chromedp.WaitNotPresent("tbody tr + tr"))
	b.press("td a", markup)
	b.do("opening it", chromedp.WaitReady(".timeline"))
	b.see("h1", markup)
	b.see(".timeline li", "Approved by Finn")
	b.expectNoMarkup()
}

// startOperator signs each request in, as a browser does once it has asked for the password.
func startOperator(t *testing.T, engine *core.Engine) string {
	view := operator.Handler(engine, operator.Options{Token: "operator-token", Logger: quiet(t)})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.SetBasicAuth("anyone", "operator-token")
		view.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL + operator.Root
}

func as(user string) core.Caller {
	letters := []rune(user)
	return core.Caller{Platform: "http", User: user, Name: strings.ToUpper(string(letters[0])) + string(letters[1:]), Channel: "support"}
}

// refund asks for a refund of one of the customer's orders, has it approved, and returns its id.
func refund(t *testing.T, engine *core.Engine, asker, email, amount string, order int, approvers ...string) string {
	t.Helper()
	caller := as(asker)
	result, err := engine.Invoke(t.Context(), core.InvokeRequest{Caller: caller, Tool: "refund_order", Typed: map[string]string{"email": email, "amount": amount}})
	if err != nil || result.Selection == nil {
		t.Fatalf("asking gave %+v, %v", result, err)
	}
	result, err = engine.Select(t.Context(), core.SelectRequest{Caller: caller, Selection: result.Selection.ID, Option: result.Selection.Options[order].ID})
	must(t, err)
	for _, approver := range approvers {
		_, err := engine.Confirm(t.Context(), core.ConfirmRequest{Caller: as(approver), Confirmation: result.Confirmation.ID})
		must(t, err)
	}
	return result.Confirmation.ID
}

// TestPictures makes those of the docs, over the demo's shop.
func TestPictures(t *testing.T) {
	if *screenshots == "" {
		t.Skip("it runs only with -screenshots")
	}
	api := shop.New(shopToken)
	compiled, b := shopCatalog(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/orders/1004/refunds" {
			panic(http.ErrAbortHandler)
		}
		api.ServeHTTP(w, r)
	})), newTab(t)
	b.do("opening", chromedp.Navigate(startPlayground(t, playground.Options{Catalog: compiled})))
	b.see("#people", "Finn")
	b.look("welcome")
	b.say("refund an order")
	b.press(".message button", "Open form")
	b.see("dialog[open]", "Customer email")
	b.keys("ada@example.com\t600\r")
	b.until(`!document.querySelector("dialog[open]")`)
	b.press(".menu button", "Espresso")
	b.see(".card", "2 from finance")
	b.press("#people button", "Fay")
	b.press(".card button", "Approve")
	b.see(".card", "1 from finance")
	b.press("#people button", "Finn")
	b.press("#channels button", "approvals")
	b.see("#steps .standing", "1 from finance")
	b.do("leaving the button", chromedp.Evaluate[chromedp.Void]("document.activeElement.blur()"))
	b.look("playground")

	b = play(t, playground.Options{Catalog: compiled})
	b.say("collect returns from ada@example.com")
	b.see(".menu", "Espresso")
	b.do("going to the first box", chromedp.Focus(".menu input"))
	b.keys(" ")
	b.see(".message .line", "1 picked")
	b.press(".message button", "Continue")
	b.see("#steps .standing", "Add Espresso")
	b.do("making room", chromedp.EmulateViewport(1360, 1000))
	b.picture("plan-card", "light")

	engine, err := core.New(t.Context(), core.Options{Catalog: compiled, Store: memory.New(memory.Options{}), Logger: quiet(t)})
	must(t, err)
	done := refund(t, engine, "sam", "ada@example.com", "600", 0, "fay", "finn")
	refund(t, engine, "noor", "ada@example.com", "12.50", 2, "noor")
	refund(t, engine, "noor", "kim@example.com", "89.90", 1, "noor")
	refund(t, engine, "sam", "lee@example.com", "24.50", 2)
	refund(t, engine, "noor", "lee@example.com", "1249", 0)
	refund(t, engine, "sam", "kim@example.com", "750", 0, "fay")
	url := startOperator(t, engine)
	for name, path := range map[string]string{"operator": "", "audit": "audit", "timeline": "confirmations/" + done, "catalog": "catalog"} {
		b.do("opening", chromedp.Navigate(url+path))
		b.look(name)
	}
}
