package core_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/model"
)

const kimsRefund = `{"email":"kim@example.com","amount":5}`

func remembering() func(*fixture) { return editing("refresh_on: [409]", "remember: 10m") }

func TestWordsThatPointTwoWaysPickNothing(t *testing.T) {
	t.Parallel()
	for message, args := range map[string]string{
		"refund the keyboard that she bought with the mouse": `{"email":"kim@example.com","amount":5,"reason":"the keyboard is broken"}`,
		"refund anything but the keyboard":                   kimsRefund,
		"refund the mouse or the keyboard":                   kimsRefund,
	} {
		dana := newFixture(t, remembering(), routedBy(&script{replies: []model.Response{calling("refund_order", args)}})).user("dana")
		dana.refund("1")
		dana.say(message).menu()
	}
}

func TestLaterWordsUndoAnEarlierPreference(t *testing.T) {
	t.Parallel()
	s := &script{replies: []model.Response{calling("refund_order", `{"email":"kim@example.com"}`), calling("Amend", `{"amount":10}`)}}
	dana := newFixture(t, routedBy(s)).user("dana")
	dana.say("refund kim's keyboard").is(core.StatusNeedsInput)
	dana.say("sorry, I meant the mouse, 10 euros").menu()
}

func TestRequestForSomeoneElseInheritsNothing(t *testing.T) {
	t.Parallel()
	s := &script{replies: []model.Response{
		calling("refund_order", `{"email":"kim@example.com","reason":"late"}`), calling("refund_order", `{"email":"lee@example.com","amount":7}`),
	}}
	dana := newFixture(t, routedBy(s)).user("dana")
	dana.say("refund kim's keyboard, it was late").is(core.StatusNeedsInput)
	wantNone(t, "the second request", dana.say("first refund lee 7 for the mouse").says("dropped").says("for Mouse").card().Request.Body, "late")
}

func TestTwoNeedsOfOneListAreTwoPicks(t *testing.T) {
	t.Parallel()
	twins := editing("    fills:\n      order_id: ${{ item.id }}\n", "",
		"required: [email, order_id]}\n    needs:\n", "required: [email]}\n    needs:\n      credited: {use: order}\n")
	dana := newFixture(t, twins, routedBy(&script{replies: []model.Response{calling("charge_card", `{"email":"kim@example.com"}`)}})).user("dana")
	second := dana.pick(dana.say("charge it to the mouse").menu(), "Keyboard").menu()
	dana.pick(second, "Mouse").says("Credited: Keyboard").says("Order: Mouse")
}

func TestFailedSideReadGivesWay(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	failRead := func() {
		dana.api.set(func(a *shopAPI) { a.readStatus = http.StatusNotFound })
		dana.invoke("list_orders", `{"email":"lee@example.com"}`).fails(core.CodeAPIError)
		dana.api.set(func(a *shopAPI) { a.readStatus = 0 })
	}
	dana.invoke("refund_order", `{"email":"kim@example.com"}`).is(core.StatusNeedsInput)
	failRead()
	dana.pick(dana.say("20").menu(), "Mouse").card()
	failRead()
	card := dana.say("amount: 30").says("Refund 30").card()
	dana.say("cancel").says("Cancelled: Refund an order")
	dana.wantState(card, core.StateCancelled)
}

func TestCancelLeavesAnOlderCardAloneOnceALaterOneIsSent(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	older := dana.refund("600")
	dana.approve(dana.refund("5")).is(core.StatusCompleted)
	dana.say("cancel that").is(core.StatusReplied)
	dana.wantState(older, core.StatePending)
}

func TestPickDoesNotSurviveAChangeOfContext(t *testing.T) {
	t.Parallel()
	dana := newFixture(t, editing("path: /orders/${{ args.order_id }}/refunds", "path: /orders/${{ args.reason }}")).user("dana")
	dana.pick(dana.invoke("refund_order", kimsRefund).menu(), "Mouse").fails(core.CodeInvalidInput).says("reason")
	dana.with(func(c *core.Caller) { c.Context = map[string]any{"tenant": "b"} }).answer(`{"reason":"late"}`).menu()
}

func TestRenamedPickSupersedesACardThatShowsIt(t *testing.T) {
	t.Parallel()
	dana := newFixture(t, editing("refresh_on: [409]", "ttl: 0s")).user("dana")
	card := dana.pick(dana.invoke("charge_card", `{"email":"kim@example.com"}`).menu(), "Mouse").card()
	dana.api.set(func(a *shopAPI) { a.orders[1].Product = "Disputed mouse" })
	dana.approve(card).says("Order: Disputed mouse").card()
	dana.wantWrites(0)
}

func TestEveryFurtherTryKeepsTheKey(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	first := dana.refund("5")
	dana.api.set(func(a *shopAPI) { a.writeStatus = http.StatusBadGateway })
	dana.approve(first).is(core.StatusUnknown)
	dana.settle(first, core.StateFailed)
	dana.withdraw(dana.retry(first).card())
	edited := dana.edit(dana.retry(first).card(), `{"reason":"late"}`).says("may have gone through").card()
	if key := "Idempotency-Key"; edited.Request.Headers[key] != first.Request.Headers[key] {
		t.Errorf("the key changed: %v, then %v", first.Request.Headers, edited.Request.Headers)
	}
}

func TestEditLeavesUntouchedFieldsAsTheyAre(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	card := dana.pick(dana.invoke("refund_order", `{"email":"kim@example.com","amount":5,"reason":"  two\nlines\n"}`).menu(), "Mouse").card()
	typed := map[string]string{}
	for _, field := range dana.must(dana.EditForm(t.Context(), core.ConfirmationRequest{Caller: dana.caller, Confirmation: card.ID})).Form.Fields {
		typed[field.Name] = strings.ReplaceAll(field.Value, "\n", "\r\n")
	}
	typed["amount"] = "6"
	card = dana.must(dana.Edit(t.Context(), core.EditRequest{Caller: dana.caller, Confirmation: card.ID, Typed: typed})).card()
	if !strings.Contains(card.Request.Body, `"amount":6,"reason":"  two\nlines\n"`) {
		t.Errorf("body: %s", card.Request.Body)
	}
	wantNone(t, "the body", dana.edit(card, `{"reason":null}`).card().Request.Body, "reason")
}

func TestCardClosedForANewPickNamesItsSuccessor(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	card := dana.refund("5")
	if next := dana.pick(dana.say("back").menu(), "Mouse").card(); dana.now(card).Successor != next.ID {
		t.Errorf("%+v", dana.now(card))
	}
}

func TestSecretTypedIntoASentenceGoesNoFurther(t *testing.T) {
	t.Parallel()
	s := &script{replies: []model.Response{calling("set_flag", `{"percent":20}`)}}
	f := newFixture(t, routedBy(s))
	_, audit := f.audit(f.user("dana").say("roll out to 20, Passphrase: " + passphrase).card())
	seen, _ := json.Marshal(s.seen)
	wantNone(t, "the audit trail or the model's input", audit+string(seen), passphrase)
}

func TestLabelOfAPrivateMenuIsNotSaidInTheOpen(t *testing.T) {
	t.Parallel()
	s := &script{replies: []model.Response{calling("refund_order", kimsRefund), {Text: "Hello."}}}
	dana := newFixture(t, routedBy(s), editing("refresh_on: [409]", "remember: 10m",
		"      private: [card_number]\n\n  refund_order", "      visibility: private\n\n  refund_order")).user("dana")
	said := dana.say("refund the mouse").is(core.StatusNeedsConfirmation).Text
	dana.say("good morning")
	seen, _ := json.Marshal(s.seen)
	wantNone(t, "the reply or the model's input", said+string(seen), "Mouse, 40 EUR")
}

func TestStatusReadOfAnotherSystemSettlesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	card := f.user("dana").invoke("set_flag", `{"percent":20}`).card()
	f.api.set(func(a *shopAPI) { a.writeStatus = http.StatusBadGateway })
	f.user("dana").approve(card).is(core.StatusUnknown)
	other := newShopAPI(t)
	other.set(func(a *shopAPI) { a.percent = 20 })
	f.replica(editing("${{ env.API }}", other.URL)).sweepAfter(time.Minute)
	f.wantState(card, core.StateUnknown)
}

func TestReadAskedForByNameIsNotTakenAsText(t *testing.T) {
	t.Parallel()
	dana := newFixture(t, editing("[email, amount, order_id]", "[email, amount, reason, order_id]")).user("dana")
	dana.invoke("refund_order", kimsRefund).is(core.StatusNeedsInput)
	dana.say("List orders").says("List orders needs")
	dana.say("kim@example.com").is(core.StatusCompleted)
	if card := dana.pick(dana.say("could not list the orders").menu(), "Mouse").card(); !strings.Contains(card.Request.Body, "could not list") {
		t.Errorf("body: %s", card.Request.Body)
	}
}

func TestLoneEmailAddressIsTakenWithoutAModel(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	dana.say("refund kim@example.com.").says("Refund an order needs Amount. Type a number above 0.")
	dana.say("cancel")
	dana.say("refund kim@example.com or lee@example.com").says("For Customer email, type an email address.")
}

func TestAgentIsNotShownAnEchoOfALookupsField(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	coder := f.agent("coder")
	card := coder.refund("5")
	f.slack("U_DANA").approve(card).is(core.StatusCompleted)
	done := f.must(f.Confirmation(t.Context(), core.ConfirmationRequest{Caller: coder.caller, Confirmation: card.ID})).says("R-1")
	wantNone(t, "the agent's result", done.Text+string(done.Data), keyboardID)
}
