package core_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/app/transcript"
)

func TestConversationsHaveNoDeadEnds(t *testing.T) {
	t.Parallel()
	read := func(name string) string {
		text, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	file, err := transcript.Read("garage.test.yaml", strings.NewReader(read("garage.test.yaml")))
	if err != nil {
		t.Fatal(err)
	}
	compiled, err := config.Parse("garage.yaml", []byte(read("garage.yaml")), file.ConfigOptions())
	if err != nil {
		t.Fatal(err)
	}
	var report strings.Builder
	if failed, err := file.Play(t.Context(), compiled, &report); err != nil || failed > 0 {
		t.Errorf("%v\n%s", err, &report)
	}
}

func TestControlWordsInEveryLanguage(t *testing.T) {
	t.Parallel()
	dana := newFixture(t, assistant("{language: en}")).user("dana")
	for _, word := range []string{"Cancel please", "bitte abbrechen!", "إلغاء", "الغاء", "أَلْغِ", "الغى من فضلك", "cancelar", "Annuler", "Отмена", "取消", "キャンセル", "취소"} {
		dana.invoke("refund_order", `{}`).is(core.StatusNeedsInput)
		dana.say(word).is(core.StatusCancelled)
	}
	dana.say("pending").says("Nothing waits")
	card := dana.refund("5")
	for _, word := range []string{"تأكيد", "تاكيد", "أكّد", "أؤكد", "موافقه", "Bestätigen", "ja bitte", "yes please"} {
		if again := dana.say(word).card(); again.ID != card.ID {
			t.Errorf("%q gave another card", word)
		}
	}
	dana.wantWrites(0)
	for want, words := range map[string][]string{
		"You are welcome.": {"Thanks!", "vielen Dank", "شكراً"},
		"You can ask me":   {"help", "Hilfe", "مساعده"},
		card.Summary:       {"pending", "ausstehend", "المعلقة"},
	} {
		for _, word := range words {
			dana.say(word).is(core.StatusReplied).says(want)
		}
	}
	for _, word := range []string{"back", "zurück", "ارجع"} {
		dana.pick(dana.say(word).menu(), "Mouse").card()
	}
}

func TestControlWordGivesWayToAValueOrALabel(t *testing.T) {
	t.Parallel()
	dana := newFixture(t, editing("required: [email, amount, order_id]", "required: [email, amount, reason, order_id]")).user("dana")
	dana.api.set(func(a *shopAPI) { a.orders[1].Product = "More" })
	dana.invoke("refund_order", `{"email":"kim@example.com"}`)
	dana.say("thanks").says("You are welcome")
	dana.say("5")
	dana.pick(dana.say("pending").menu(), "More").says("Reason: pending")
}

func TestPickBesideASummaryVoidsNoCardByItsLabel(t *testing.T) {
	t.Parallel()
	dana := newFixture(t, editing("Refund ${{ args.amount }} of ${{ needs.order.total }} EUR for ${{ needs.order.product }}", "Refund")).user("dana")
	card := dana.refund("5")
	if len(card.Details) != 1 || card.Details[0] != (core.Detail{Name: "Order", Value: "Keyboard, 800 EUR"}) {
		t.Fatalf("fields: %v", card.Details)
	}
	dana.api.set(func(a *shopAPI) { a.orders[0].Product = "Piano" })
	dana.wait(2 * time.Minute)
	dana.approve(card).is(core.StatusCompleted)
}

func TestRequesterIsSentAMenuWhenAnApproverFindsTheRecordGone(t *testing.T) {
	t.Parallel()
	f := newFixture(t, editing("quorum: 2\n\n  charge_card", "quorum: 1\n\n  charge_card"))
	dana := f.slack("U_DANA").with(func(c *core.Caller) { c.ReplyTo = "1" })
	card := dana.refund("600")
	dana.invoke("list_orders", `{}`).is(core.StatusNeedsInput)
	f.deliveries()
	f.api.set(func(a *shopAPI) { a.orders = a.orders[1:] })
	f.wait(2 * time.Minute)
	if pressed := f.slack("U_FAY").approve(card).fails(core.CodeStale); pressed.Selection != nil {
		t.Errorf("the approver got %+v", pressed.Selection)
	}
	var menu *core.Selection
	for _, delivery := range f.deliveries() {
		var result core.Result
		if json.Unmarshal(delivery.Result, &result) == nil && result.Selection != nil && delivery.To.User == "U_DANA" {
			menu = result.Selection
		}
	}
	if menu == nil {
		t.Fatal("no menu was sent")
	}
	dana.say("kim@example.com").is(core.StatusCompleted) // The question that she had comes first.
	if next := dana.pick(menu, "Mouse").says("Refund 600").card(); f.now(card).Successor != next.ID {
		t.Errorf("the first card's successor is %q, want %s", f.now(card).Successor, next.ID)
	}
}

func TestNothingTypedWhileASecretIsAwaitedReachesAModel(t *testing.T) {
	t.Parallel()
	s := &script{replies: []model.Response{{Text: "Hello."}, {Text: "It waits."}}}
	dana := newFixture(t, routedBy(s), editing("required: [percent]", "required: [percent, passphrase]")).user("dana")
	dana.invoke("my_notes", `{}`).fails(core.CodeNotConnected)
	for _, text := range []string{"there you are: " + ownToken, "it is opensesame", "list orders with " + ownToken} {
		if refused := dana.say(text).fails(core.CodeInvalidInput); refused.Connect != "mine" {
			t.Errorf("%q gave %+v", text, refused.Result)
		}
	}
	dana.say("list a customer's orders, opensesame").is(core.StatusNeedsInput)
	dana.say("cancel")
	dana.say("hello").says("Hello.")

	dana.invoke("set_flag", `{}`).is(core.StatusNeedsInput)
	dana.say("twenty, and " + passphrase).is(core.StatusNeedsInput)
	dana.say("4711").is(core.StatusNeedsInput)
	dana.answer(`{"passphrase":"` + passphrase + `"}`).card()
	dana.say("what does it say?").says("It waits.").says("4711%")
	seen, _ := json.Marshal(s.seen)
	if wantNone(t, "the model's input", string(seen), ownToken, "opensesame", passphrase, "4711"); len(s.seen) != 2 {
		t.Errorf("the model was asked %d times, want 2", len(s.seen))
	}
}

func TestModelReadsACardMaskedAsItIsShown(t *testing.T) {
	t.Parallel()
	s := &script{replies: []model.Response{{Text: "It waits."}}}
	dana := newFixture(t, routedBy(s), editing("        Rollout:", "        Phrase: ${{ args.passphrase }}\n        Rollout:")).user("dana")
	dana.invoke("set_flag", `{"percent":37,"passphrase":"`+passphrase+`"}`).card()
	dana.say("what is on it?").says("It waits.")
	seen, _ := json.Marshal(s.seen)
	if wantNone(t, "the model's input", string(seen), passphrase, dana.api.URL); !strings.Contains(string(seen), "→ 37%") {
		t.Errorf("the model was sent %s", seen)
	}
}

func TestUnusedArgumentIsShownAndAudited(t *testing.T) {
	t.Parallel()
	f := newFixture(t, editing("properties: {risk: {type: integer}}}", "properties: {risk: {type: integer}, why: {type: string}, pin: {type: string}}}\n    sensitive: [pin]"))
	shown := f.user("dana").invoke("release", `{"risk":0,"why":"Fixes the login","pin":"p-8231"}`).says("Why: Fixes the login")
	_, audited := f.audit(shown.card())
	if wantNone(t, "the card and its audit", shown.Text+audited, "p-8231"); !strings.Contains(audited, "Fixes the login") {
		t.Errorf("audited: %s", audited)
	}
}

func TestValuesOfARequestOutlastAMenuOfTools(t *testing.T) {
	t.Parallel()
	dana := newFixture(t, editing("Charge the card behind an order again.", "Refund all or part of a customer's order.\n    title: Refund an order twice")).user("dana")
	tools := dana.say("refund part of an order, 20 to kim@example.com").menu()
	dana.pick(dana.pick(tools, "twice").menu(), "Mouse").says("kim@example.com").card()
}

func TestAPoliteAnswerIsAnAnswer(t *testing.T) {
	t.Parallel()
	dana := newFixture(t, assistant("{language: en}")).user("dana")
	for _, text := range []string{"20 please", "bitte 20", "20, من فضلك"} {
		dana.invoke("set_flag", `{}`).is(core.StatusNeedsInput)
		if card := dana.say(text).card(); string(card.Arguments["percent"]) != "20" {
			t.Errorf("%q gave %s", text, card.Arguments["percent"])
		}
	}
}
