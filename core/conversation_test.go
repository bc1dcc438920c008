package core_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
)

func TestRefundFromQuestionToResult(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	dana := f.user("dana")
	if asked := dana.say("refund an order").is(core.StatusNeedsInput); len(asked.Missing) != 2 || asked.Missing[0].Title != "Customer email" {
		t.Fatalf("missing: %+v", asked.Missing)
	}
	dana.say("<mailto:kim@example.com|kim@example.com>").is(core.StatusNeedsInput)
	dana.say("lots").is(core.StatusNeedsInput).says("Amount")
	dana.say(" 12.50 ").menu()
	card := dana.say("1").card()
	if card.Summary != "Refund 12.50 of 800 EUR for Keyboard" {
		t.Errorf("summary: %s", card.Summary)
	}
	f.wantWrites(0)
	done := dana.approve(card).is(core.StatusCompleted).says("R-1")
	wantNone(t, "the result", done.Text+string(done.Data), cardNumber, shopToken)

	sent := f.api.received()[0]
	want := write{"POST", "/orders/" + keyboardID + "/refunds", card.Request.Headers["Idempotency-Key"], "", `{"amount":12.50,"currency":"EUR","at":"2027-03-01T09:00:00Z"}`}
	if sent != want || sent.body != card.Request.Body || f.api.URL+sent.uri != card.Request.URL || sent.key == "" {
		t.Errorf("sent %+v\nwant %+v\ncard %+v", sent, want, card.Request)
	}
}

func TestBadValuesAreNamedAndGoodOnesKept(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	refused := dana.invoke("refund_order", `{"email":"kim@example.com","amount":-1}`).fails(core.CodeInvalidInput).says("Amount")
	if len(refused.Missing) != 1 || refused.Error.Fields["amount"] == "" {
		t.Fatalf("%+v", refused.Result)
	}
	dana.answer(`{"amount":5}`).menu()
}

func TestLookupOwnedFieldCannotBeSupplied(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	dana.invoke("refund_order", `{"email":"kim@example.com","amount":5,"order_id":1}`).fails(core.CodeInvalidInput)
	dana.edit(dana.refund("5"), `{"order_id":1}`).fails(core.CodeInvalidInput)
	dana.invoke("get_flag", `{}`).fails(core.CodeNotFound)
}

func TestNoOptionIsSaidPlainlyAndTheRestIsKept(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	dana.invoke("refund_order", `{"email":"nobody@example.com","amount":5}`).fails(core.CodeNotFound).says("There is no order")
	dana.pick(dana.say("email: kim@example.com").menu(), "Mouse").says("Refund 5 of 40")
}

func TestOnlyThePersonAskedCanAnswerAMenu(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	dana := f.user("dana")
	menu := dana.invoke("refund_order", `{"email":"kim@example.com","amount":5}`).menu()
	f.user("eve").pick(menu, "Mouse").fails(core.CodeForbidden)
	dana.with(func(c *core.Caller) { c.Channel = "elsewhere" }).pick(menu, "Mouse").fails(core.CodeNotFound)
	f.must(f.Select(t.Context(), core.SelectRequest{Caller: dana.caller, Selection: menu.ID, Option: "7002"})).fails(core.CodeInvalidInput)
	dana.with(func(c *core.Caller) { c.Channel = "" }).pick(menu, "Mouse").card()
	dana.pick(menu, "Mouse").fails(core.CodeStale)
}

func TestMenuExpires(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	menu := dana.invoke("refund_order", `{"email":"kim@example.com","amount":5}`).menu()
	dana.wait(time.Hour)
	dana.pick(menu, "Mouse").fails(core.CodeStale)
}

func TestPickThatVanishedIsNotReplacedByTheOneLeft(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	menu := dana.invoke("refund_order", `{"email":"kim@example.com","amount":5}`).menu()
	dana.api.set(func(a *shopAPI) { a.orders = a.orders[1:] })
	dana.wait(2 * time.Minute)
	if again := dana.pick(menu, "Keyboard").says("no longer listed").menu(); len(again.Options) != 1 {
		t.Errorf("options: %v", again.Options)
	}
}

func TestRecordsWithOneIDAreRefused(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	dana.api.set(func(a *shopAPI) { a.orders[1].ID = keyboardID })
	dana.invoke("refund_order", `{"email":"kim@example.com","amount":5}`).fails(core.CodeAPIError).says("same id")
}

func TestFailedLookupKeepsTheMenuAndTheValues(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	dana.api.set(func(a *shopAPI) { a.readStatus = http.StatusBadGateway })
	dana.invoke("refund_order", `{"email":"kim@example.com","amount":5}`).fails(core.CodeAPIError)
	dana.api.set(func(a *shopAPI) { a.readStatus = 0 })
	dana.say("try again").menu()
}

func TestSearchNarrowsAMenu(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	search := func(menu *core.Selection, query string) answer {
		return dana.must(dana.Search(t.Context(), core.SearchRequest{Caller: dana.caller, Selection: menu.ID, Query: query}))
	}
	menu := dana.invoke("refund_order", `{"email":"kim@example.com","amount":5}`).menu()
	if same := search(menu, "piano").says("Nothing matches").menu(); same.ID != menu.ID {
		t.Error("a search that found nothing replaced the menu")
	}
	narrowed := search(menu, "MOU").menu()
	if len(narrowed.Options) != 1 {
		t.Fatalf("options: %v", narrowed.Options)
	}
	card := dana.pick(narrowed, "Mouse").card()
	dana.pick(dana.say("back").menu(), "Keyboard").card()
	dana.wantState(card, core.StateSuperseded)
}

func TestSideReadKeepsTheMenu(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	menu := dana.invoke("refund_order", `{"email":"kim@example.com","amount":5}`).menu()
	dana.say("list orders").is(core.StatusNeedsInput)
	dana.say("kim@example.com").is(core.StatusCompleted)
	dana.pick(menu, "Mouse").card()
}

func TestTypedYesShowsTheCardAgain(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	card := dana.refund("5")
	dana.wait(time.Minute)
	dana.invoke("list_orders", `{"email":"kim@example.com"}`).is(core.StatusCompleted)
	for _, text := range []string{"yes", "Approve!", "نعم"} {
		if again := dana.say(text).card(); again.ID != card.ID || !again.ExpiresAt.Equal(card.ExpiresAt) {
			t.Errorf("%q gave %+v", text, again)
		}
	}
	dana.wantWrites(0)
	dana.say("Cancel.").is(core.StatusCancelled)
	dana.approve(card).fails(core.CodeStale)
}

func TestChangedContextVoidsFactsAndCards(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	tenant := func(name string) person {
		return f.user("dana").with(func(c *core.Caller) { c.Context = map[string]any{"tenant": name} })
	}
	card := tenant("a").refund("5")
	tenant("a").say("help")
	f.user("dana").say("help")
	f.wantState(card, core.StatePending)

	second := tenant("b").refund("5")
	if f.api.readCount() != 2 {
		t.Errorf("%d lookups, want one for each context", f.api.readCount())
	}
	f.user("dana").approve(card).fails(core.CodeStale)
	tenant("a").approve(second).fails(core.CodeStale)
	f.wantWrites(0)
}

func TestFactsAreReusedUntilAWriteCompletes(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	first, second := dana.refund("5"), dana.refund("6")
	dana.approve(first).is(core.StatusCompleted)
	if dana.api.readCount() != 1 {
		t.Fatalf("%d lookups before the write, want 1", dana.api.readCount())
	}
	dana.approve(second).is(core.StatusCompleted)
	if dana.api.readCount() != 2 {
		t.Errorf("%d lookups after the write, want 2", dana.api.readCount())
	}
	dana.wantWrites(2)
}

func TestRepeatedRequestIDGivesTheFirstResult(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	once := func(id string) person { return f.user("dana").with(func(c *core.Caller) { c.RequestID = id }) }
	card := once("a").invoke("set_flag", `{"percent":20}`).card()
	if again := once("a").invoke("set_flag", `{"percent":20}`).card(); again.ID != card.ID {
		t.Error("the repeat made another card")
	}
	first := once("b").approve(card).is(core.StatusCompleted)
	if again := once("b").approve(card).is(core.StatusCompleted); string(again.Data) != string(first.Data) {
		t.Errorf("first %s, then %s", first.Data, again.Data)
	}
	f.wantWrites(1)
}

func TestInputPastALimitIsRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t, editing("messages_per_user: 0,", "messages_per_user: 6, open_confirmations: 2,"))
	dana := f.user("dana")
	dana.say(strings.Repeat("x", 16_001)).fails(core.CodeTooLarge)
	dana.invoke("refund_order", `{"reason":"`+strings.Repeat("x", 300<<10)+`"}`).fails(core.CodeTooLarge)
	f.user("a\x00b").say("help").fails(core.CodeInvalidInput)
	dana.refund("1")
	dana.refund("2")
	dana.invoke("set_flag", `{"percent":1}`).fails(core.CodeRateLimited).says("2 requests")

	dana.say("help").is(core.StatusReplied)
	f.replica().user("dana").say("help").is(core.StatusReplied)
	dana.say("help").fails(core.CodeRateLimited)
	f.user("eve").say("help").is(core.StatusReplied)
	f.wait(time.Minute)
	dana.say("help").is(core.StatusReplied)
}
