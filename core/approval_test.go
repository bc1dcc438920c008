package core_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
)

func TestWithNoRuleOnlyTheRequesterDecides(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	card := f.user("dana").refund("5")
	for _, bystander := range []person{f.user("fay"), f.slack("dana")} {
		if refused := bystander.approve(card).fails(core.CodeForbidden); !refused.Private {
			t.Error("the refusal is not private")
		}
		bystander.reject(card, "").fails(core.CodeForbidden)
		bystander.edit(card, `{"amount":1}`).fails(core.CodeForbidden)
		bystander.withdraw(card).fails(core.CodeForbidden)
	}
	f.user("dana").approve(card).is(core.StatusCompleted)
	f.user("dana").approve(card).fails(core.CodeStale)
	f.wantWrites(1)
}

func TestQuorumTakesDifferentPeopleAndNotTheRequester(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	card := f.user("fred").refund("600")
	f.user("fred").approve(card).fails(core.CodeForbidden).says("your own")
	f.user("eve").approve(card).fails(core.CodeForbidden)
	f.user("fay").approve(card).card()
	f.slack("U_FAY").approve(card).fails(core.CodeForbidden)
	if again := f.user("fay").approve(card).says("already").card(); !slices.Equal(again.ApprovedBy, []string{"fay"}) || again.Waiting[0] != "1 from finance" {
		t.Errorf("%+v", again)
	}
	f.wantWrites(0)
	f.user("finn").approve(card).is(core.StatusCompleted)
	f.wantWrites(1)
	if kinds, _ := f.audit(card); !slices.Equal(kinds, []string{"requested", "approved", "approved", "executing", "succeeded"}) {
		t.Errorf("audit: %v", kinds)
	}
}

func TestAllowRequesterCountsTheRequester(t *testing.T) {
	t.Parallel()
	f := newFixture(t, editing("quorum: 2}", "quorum: 2, allow_requester: true}"))
	card := f.user("fay").invoke("rotate_keys", `{}`).card()
	f.user("fay").approve(card).card()
	f.user("finn").approve(card).is(core.StatusCompleted)
}

func TestQuorumOutOfReachIsRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.user("fay").invoke("rotate_keys", `{}`).fails(core.CodeForbidden).says("only 1")
	f.groups.set("S_FINANCE", "U_FAY")
	menu := f.slack("U_EVE").invoke("refund_order", `{"email":"kim@example.com","amount":600}`).menu()
	f.slack("U_EVE").pick(menu, "Keyboard").fails(core.CodeForbidden)
}

func TestDoubtRefuses(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.user("dana").invoke("release", `{}`).fails(core.CodeForbidden).says("could not be worked out")

	f.groups.set("S_FINANCE", "U_A", "U_B")
	card := f.slack("U_EVE").refund("600")
	f.slack("U_A").approve(card).card()
	f.groups.down = true
	f.slack("U_B").approve(card).fails(core.CodeUnavailable)
	// The clicker's own groups are known, but the earlier voter's cannot be checked.
	f.slack("U_B").with(func(c *core.Caller) { c.Groups = []string{"S_FINANCE"} }).approve(card).fails(core.CodeUnavailable)
	f.wantWrites(0)
	f.groups.down = false
	f.slack("U_B").approve(card).is(core.StatusCompleted)
}

func TestVoteOfSomeoneWhoLeftTheRoleIsDropped(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.groups.set("S_FINANCE", "U_A", "U_B", "U_C")
	card := f.slack("U_EVE").refund("600")
	f.slack("U_A").approve(card).card()
	f.groups.set("S_FINANCE", "U_B", "U_C")
	if short := f.slack("U_B").approve(card).says("no longer counts").card(); !slices.Equal(short.ApprovedBy, []string{"U_B"}) {
		t.Errorf("approved by %v", short.ApprovedBy)
	}
	f.wantWrites(0)
	f.slack("U_C").approve(card).is(core.StatusCompleted)
}

func TestOutsidersNeitherAskNorApprove(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.groups.set("S_FINANCE", "U_A", "U_GUEST")
	outsider := func(f *fixture) person { return f.slack("U_GUEST").with(func(c *core.Caller) { c.External = true }) }
	card := f.slack("U_EVE").refund("600")
	outsider(f).say("help").fails(core.CodeForbidden)
	outsider(f).approve(card).fails(core.CodeForbidden)
	outsider(f.replica(editing("people:", "allow: {external: true}\npeople:"))).say("help").is(core.StatusReplied)
}

func TestLimitedToolIsAbsentElsewhere(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	inOps := func(c *core.Caller) { c.Channel = "ops" }
	for _, barred := range []person{f.user("olga"), f.user("dana").with(inOps)} {
		tools, err := f.Tools(t.Context(), barred.caller, "purge")
		if err != nil || slices.ContainsFunc(tools, func(tool core.Tool) bool { return tool.Name == "purge_cache" }) {
			t.Errorf("tools: %v, %v", tools, err)
		}
		wantNone(t, "help", barred.say("help").Text+barred.say("purge the cache").is(core.StatusReplied).Text, "Purge")
		barred.invoke("purge_cache", `{}`).fails(core.CodeForbidden)
	}
	f.user("olga").with(inOps).say("purge the cache").card()
}

func TestLookupObeysItsToolsLimits(t *testing.T) {
	t.Parallel()
	f := newFixture(t, editing("description: List a customer's orders.", "description: List orders.\n    allow: {roles: [oncall]}"))
	f.user("dana").invoke("refund_order", `{"email":"kim@example.com","amount":5}`).fails(core.CodeForbidden)
	if f.api.readCount() != 0 {
		t.Error("the lookup was made")
	}
}

func TestDestructiveAsksOnceMoreAndRechecksTheRequester(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.groups.set("S_ONCALL", "U_A")
	a := f.slack("U_A")
	sure := func(card *core.Confirmation) answer {
		return f.must(f.Confirm(t.Context(), core.ConfirmRequest{Caller: a.caller, Confirmation: card.ID, Destructive: true}))
	}
	first, second := a.invoke("purge_cache", `{}`).card(), a.invoke("purge_cache", `{}`).card()
	if asked := a.approve(first); !asked.AskAgain || len(asked.card().ApprovedBy) > 0 {
		t.Errorf("%+v", asked.Result)
	}
	sure(first).is(core.StatusCompleted)
	f.groups.set("S_ONCALL")
	sure(second).fails(core.CodeForbidden)
	f.wantState(second, core.StateCancelled)
	f.wantWrites(1)
}

func TestRuleChannelDecidesThePlatform(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.groups.set("S_FINANCE", "U_A", "U_DANA")
	f.user("eve").invoke("release", `{"risk":2}`).fails(core.CodeForbidden).says("people")
	card := f.user("dana").invoke("release", `{"risk":2}`).card()
	f.user("finn").approve(card).fails(core.CodeForbidden).says("on slack")
	f.slack("U_DANA").approve(card).fails(core.CodeForbidden).says("your own")
	f.slack("U_A").approve(card).is(core.StatusCompleted)
}

func TestEndedCardsSendNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	dana := f.user("dana")
	rejected, withdrawn, expired, swept := dana.refund("600"), dana.refund("2"), dana.refund("3"), dana.refund("4")
	f.user("fay").reject(rejected, "Too \u202emuch").is(core.StatusRejected).says("Too ⟨U+202E⟩much")
	dana.withdraw(withdrawn).is(core.StatusCancelled)
	f.wait(4 * time.Hour)
	for _, card := range []*core.Confirmation{rejected, withdrawn, expired} {
		dana.approve(card).fails(core.CodeStale)
	}
	f.sweepAfter(0)
	if kinds, _ := f.audit(swept); !slices.Equal(kinds, []string{"requested", "expired"}) {
		t.Errorf("audit: %v", kinds)
	}
	f.wantWrites(0)
}

func TestEditMakesANewCardWithNoVotes(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	dana := f.user("dana")
	card := dana.refund("600")
	f.user("fay").approve(card).card()
	dana.edit(card, `{"amount":"much"}`).fails(core.CodeInvalidInput)
	if same := dana.edit(card, `{"amount":600}`).card(); same.ID != card.ID {
		t.Error("an edit that changes nothing replaced the card")
	}
	next := dana.edit(card, `{"amount":700}`).says(`Amount was “600” and is now “700”`).card()
	if next.Hash == card.Hash || len(next.ApprovedBy) > 0 || f.now(card).Successor != next.ID {
		t.Errorf("%+v", next)
	}
	f.user("finn").approve(card).fails(core.CodeStale)
	f.wantWrites(0)
}

func TestApproverGainsNothingByEditing(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	dana, fay := f.user("dana"), f.user("fay")
	below := fay.edit(dana.refund("600"), `{"amount":500}`).card()
	fay.approve(below).fails(core.CodeForbidden)
	dana.approve(below).is(core.StatusCompleted)

	above := fay.edit(dana.refund("600"), `{"amount":700}`).card()
	// The requester's own later edit neither restores the editor's vote nor accepts for itself.
	above = dana.edit(above, `{"reason":"late"}`).card()
	fay.approve(above).fails(core.CodeForbidden).says("You edited")
	f.user("finn").approve(above).card()
	if waiting := f.user("fred").approve(above).card().Waiting; !slices.Equal(waiting, []string{"dana"}) {
		t.Errorf("waiting for %v", waiting)
	}
	f.wantWrites(1)
	dana.approve(above).is(core.StatusCompleted)
}

func TestEditThatNeedsANewPickIsTheRequesters(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	dana := f.user("dana")
	card := dana.refund("600")
	f.user("fay").edit(card, `{"email":"lee@example.com"}`).fails(core.CodeInvalidInput)
	f.wantState(card, core.StatePending)
	menu := dana.edit(card, `{"email":"lee@example.com"}`).menu()
	f.wantState(card, core.StateSuperseded)
	dana.pick(menu, "Mouse").says("Refund 600 of 40")
}

func TestChangedConfigurationVoidsOnlyWhatItTouches(t *testing.T) {
	t.Parallel()
	old := newFixture(t)
	touched, untouched := old.user("dana").refund("5"), old.user("dana").invoke("set_flag", `{"percent":20}`).card()
	deployed := old.replica(editing("args.amount > 500", "args.amount > 4", "Change a feature flag's", "Alter a flag's", "http:user:olga", "http:user:omar"))
	deployed.user("dana").approve(touched).fails(core.CodeStale).says("configuration changed")
	deployed.user("dana").approve(untouched).is(core.StatusCompleted)

	newer := deployed.user("dana").refund("3")
	old.user("dana").approve(newer).fails(core.CodeUnavailable)
	queued := old.user("dana").with(func(c *core.Caller) { c.ReplyTo = "click" })
	if _, err := old.Confirm(t.Context(), core.ConfirmRequest{Caller: queued.caller, Confirmation: newer.ID}); !errors.Is(err, core.ErrOutdated) {
		t.Errorf("error: %v", err)
	}
	deployed.user("dana").approve(newer).is(core.StatusCompleted)
	old.wantWrites(2)
}

func TestAgentAsksButNeverDecides(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.groups.set("S_FINANCE", "U_A")
	coder, cron := f.agent("coder"), f.agent("cron")
	card := coder.invoke("set_flag", `{"percent":20}`).card()
	if again := coder.invoke("set_flag", `{"percent":20}`).card(); again.ID != card.ID || card.Agent != "coder" {
		t.Errorf("%+v", again)
	}
	coder.invoke("set_flag", `{"percent":20,"passphrase":"x"}`).fails(core.CodeInvalidInput)
	coder.approve(card).fails(core.CodeForbidden)
	coder.edit(card, `{"percent":1}`).fails(core.CodeForbidden)
	coder.say("yes").card()
	cron.withdraw(card).fails(core.CodeForbidden)
	f.slack("U_DANA").approve(card).is(core.StatusCompleted)

	card = cron.invoke("set_flag", `{"percent":30}`).card()
	f.slack("U_DANA").approve(card).fails(core.CodeForbidden)
	f.slack("U_A").approve(card).is(core.StatusCompleted)
	f.replica(editing("slack:channel:C_OPS}", "discord:channel:1}")).agent("cron").invoke("set_flag", `{"percent":1}`).says("no place")
}

func TestInboxListsWhatWaitsAndWhatWasAsked(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	small, large := f.user("dana").refund("5"), f.user("dana").refund("600")
	f.user("finn").approve(large).card()
	for name, want := range map[string][2]string{"dana": {small.ID, large.ID + small.ID}, "fay": {large.ID, ""}, "finn": {}, "eve": {}} {
		inbox, err := f.Inbox(t.Context(), f.user(name).caller)
		if got := [2]string{ids(inbox.Waiting), ids(inbox.Asked)}; err != nil || got != want {
			t.Errorf("%s: %v, want %v (%v)", name, got, want, err)
		}
	}
}

func ids(cards []core.Confirmation) string {
	var all strings.Builder
	for _, card := range cards {
		all.WriteString(card.ID)
	}
	return all.String()
}
