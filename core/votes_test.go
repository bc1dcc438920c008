package core_test

import (
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/model"
)

// twoRoles has rotating keys need one from finance and one from oncall. U_A and U_B have voted for finance.
func twoRoles(t *testing.T) (*fixture, *core.Confirmation) {
	f := newFixture(t, editing("rules: [{approvers: [pair], quorum: 2}]", "rules: [{approvers: [finance]}, {approvers: [oncall]}]"))
	f.groups.set("S_FINANCE", "U_A", "U_B")
	f.groups.set("S_ONCALL", "U_C")
	card := f.slack("U_EVE").invoke("rotate_keys", `{}`).card()
	f.slack("U_A").approve(card).card()
	f.slack("U_B").approve(card).card()
	f.groups.set("S_FINANCE", "U_B")
	return f, card
}

func TestVoterWhoChangedRoleVotesAgain(t *testing.T) {
	t.Parallel()
	f, card := twoRoles(t)
	f.groups.set("S_ONCALL", "U_A")
	f.slack("U_A").approve(card).is(core.StatusCompleted)
}

func TestDroppedVoteIsToldAlsoWhenTheWriteIsSent(t *testing.T) {
	t.Parallel()
	f, card := twoRoles(t)
	f.slack("U_C").approve(card).is(core.StatusCompleted).says("U_A no longer counts")
}

func TestClickThatEndsACardUnsentIsAudited(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(*fixture) *fixture{
		"changed facts": func(f *fixture) *fixture { f.api.set(func(a *shopAPI) { a.orders[0].Total++ }); return f },
		"a lost record": func(f *fixture) *fixture { f.api.set(func(a *shopAPI) { a.orders = a.orders[1:] }); return f },
		"another tool":  func(f *fixture) *fixture { return f.replica(editing("> 500", "> 400")) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			card := f.user("dana").refund("600")
			f.user("fay").approve(card)
			f.wait(time.Hour)
			spoil(f).user("finn").with(func(c *core.Caller) { c.Name = "Finn" }).approve(card)
			f.wantState(card, core.StateSuperseded)
			if _, details := f.audit(card); !strings.Contains(details, `"name":"Finn"`) {
				t.Errorf("the trail: %s", details)
			}
		})
	}
}

func TestBystanderCannotVoidACard(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	card := f.user("dana").refund("5")
	f.replica(editing("> 500", "> 4")).user("eve").approve(card).fails(core.CodeForbidden)
	f.wantState(card, core.StatePending)
}

func TestAgentCannotEditInWords(t *testing.T) {
	t.Parallel()
	s := &script{replies: []model.Response{calling("Amend", `{"amount":7}`)}}
	coder := newFixture(t, routedBy(s)).agent("coder")
	card := coder.refund("5")
	for _, words := range []string{"amount: 6", "make it seven", "back"} {
		coder.say(words).fails(core.CodeForbidden)
	}
	coder.wantState(card, core.StatePending)
}

func TestAgentChatsAfterTheToolOfItsMenuIsRemoved(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.agent("coder").invoke("charge_card", `{"email":"kim@example.com"}`).menu()
	f.replica(editing("  charge_card:", "  charge_again:")).agent("coder").say("list orders of kim@example.com").is(core.StatusCompleted)
}

func TestCancelPassesOverAnExpiredCardWhetherOrNotItWasSwept(t *testing.T) {
	t.Parallel()
	for _, swept := range []bool{false, true} {
		dana := newFixture(t, editing("      fields:\n", "      ttl: 1m\n      fields:\n")).user("dana")
		older := dana.refund("5")
		dana.flag(20)
		if dana.wait(2 * time.Minute); swept {
			dana.sweepAfter(0)
		}
		dana.say("cancel").is(core.StatusCancelled)
		dana.wantState(older, core.StateCancelled)
	}
}

func TestChangedRuleAloneSupersedesTheCard(t *testing.T) {
	t.Parallel()
	dana := newFixture(t, editing("args.amount > 500", `needs.order.note == "disputed"`)).user("dana")
	card := dana.refund("5")
	dana.api.set(func(a *shopAPI) { a.orders[0].Note = "disputed" })
	dana.wait(time.Hour)
	dana.approve(card).says("rules that apply changed").says("2 from finance").card()
	dana.wantWrites(0)
}

func TestChangedMaskedValueAloneSupersedesTheCard(t *testing.T) {
	t.Parallel()
	const replaced = "5500000000000004"
	dana := newFixture(t).user("dana")
	card := dana.pick(dana.invoke("charge_card", `{"email":"kim@example.com"}`).menu(), "Mouse").card()
	dana.api.set(func(a *shopAPI) { a.orders[1].CardNumber = replaced })
	dana.wait(2 * time.Minute)
	next := dana.approve(card).says("A masked value in the request changed")
	_, trail := dana.audit(next.card())
	wantNone(t, "the new card or its trail", next.Text+trail, cardNumber, replaced)
	dana.wantWrites(0)
}

func TestOnlyTheRequesterReadsAWritesResult(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	card := f.user("dana").sent(f.user("dana").refund("5"), 0)
	for name, reader := range map[string]person{"a bystander": f.user("eve"), "another agent": f.agent("cron"), "her own agent": f.agent("coder")} {
		if data := reader.look(card).is(core.StatusCompleted).Data; data != nil {
			t.Errorf("%s got %s", name, data)
		}
	}
	if f.slack("U_DANA").look(card).Data == nil {
		t.Error("the requester got no data")
	}
}

func TestPrivateResultGoesToItsRequesterAlone(t *testing.T) {
	t.Parallel()
	f := newFixture(t, editing("      private: [card_number]\n    approval:", "      visibility: private\n    approval:", "quorum: 2\n", "quorum: 1\n"))
	f.groups.set("S_FINANCE", "U_A")
	card := f.slack("U_EVE").refund("600")
	done := f.slack("U_A").approve(card).is(core.StatusCompleted)
	_, trail := f.audit(card)
	wantNone(t, "what the approver sees", done.Text+string(done.Data)+f.now(card).Note+trail, "R-1")
	if told := f.news("U_EVE"); len(told) != 1 || !told[0].Private || !strings.Contains(told[0].Text, "R-1") {
		t.Errorf("the requester was told %+v", told)
	}
}
