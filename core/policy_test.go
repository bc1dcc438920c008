package core_test

import (
	"context"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

const (
	morePeople  = "# more people"
	topRules    = "# top-level rules"
	deployRules = "# more deploy rules"
)

// policyFixture is over testdata/policy.yaml, with pairs of texts replaced. The account's manager is mara.
func policyFixture(t *testing.T, pairs ...string) *fixture {
	t.Parallel()
	f := newFixture(t, func(f *fixture) { f.file = "policy.yaml" }, editing(pairs...))
	f.account(`{"manager": "Mara@Example.com"}`)
	return f
}

func (f *fixture) account(body string) { f.api.set(func(a *shopAPI) { a.account = body }) }

func (p person) grant() answer {
	p.t.Helper()
	return p.invoke("grant", `{"login":"kim","reason":"outage"}`)
}

func (p person) override(card *core.Confirmation, reason string) answer {
	p.t.Helper()
	return p.must(p.Override(p.t.Context(), core.OverrideRequest{Caller: p.caller, Confirmation: card.ID, Reason: reason}))
}

func (a answer) waitsFor(want ...string) *core.Confirmation {
	a.t.Helper()
	if got := a.card().Waiting; !slices.Equal(got, want) {
		a.t.Fatalf("it waits for %q, want %q", got, want)
	}
	return a.Confirmation
}

func TestStagesAreMetInOrder(t *testing.T) {
	f := policyFixture(t)
	card := f.slack("U_DANA").grant().waitsFor("mara", "then 1 from security")
	f.slack("U_SUE").approve(card).fails(core.CodeForbidden).says("not your turn yet. This first needs mara.")
	f.slack("U_OMAR").approve(card).fails(core.CodeForbidden)
	f.slack("U_MARA").approve(card).waitsFor("1 from security")
	f.slack("U_MARA").approve(card).says("already approved")
	f.wantWrites(0)
	f.slack("U_SUE").approve(card).is(core.StatusCompleted)
	f.wantWrites(1)
}

func TestDoubtAboutAnotherStageHoldsUpNoApprover(t *testing.T) {
	f := policyFixture(t)
	f.account(`{"manager": "mara"}`)
	card := f.slack("U_DANA").grant().card()
	f.groups.down = true
	f.slack("U_SAM").reject(card, "").fails(core.CodeUnavailable)
	f.slack("U_MARA").approve(card).waitsFor("1 from security")
	f.slack("U_SAM").approve(card).fails(core.CodeUnavailable)
	f.slack("U_SUE").approve(card).is(core.StatusCompleted)
}

func TestNobodyMeetsTwoStages(t *testing.T) {
	for name, story := range map[string]func(f *fixture, card *core.Confirmation){
		"in both roles": func(f *fixture, card *core.Confirmation) {
			f.groups.set("S_SEC", "U_MARA")
			f.slack("U_MARA").approve(card)
			f.slack("U_MARA").approve(card).fails(core.CodeForbidden).says("one stage only")
		},
		"by escalation": func(f *fixture, card *core.Confirmation) {
			f.groups.set("S_SEC", "U_LEA")
			f.wait(2 * time.Hour)
			f.slack("U_LEA").approve(card).waitsFor("1 from security")
			f.slack("U_LEA").approve(card).fails(core.CodeForbidden)
		},
		"by an account that is linked afterwards": func(f *fixture, card *core.Confirmation) {
			f.slack("U_MARA").approve(card)
			f.replica(editing("discord:user:41", "slack:user:U_SUE")).slack("U_SUE").approve(card).fails(core.CodeForbidden)
		},
		"by an edit": func(f *fixture, card *core.Confirmation) {
			f.groups.set("S_SEC", "U_MARA")
			f.slack("U_MARA").approve(card)
			next := f.slack("U_DANA").edit(card, `{"login":"lee"}`).waitsFor("mara", "then 1 from security")
			f.slack("U_MARA").approve(next).waitsFor("1 from security")
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := policyFixture(t)
			story(f, f.slack("U_DANA").grant().card())
			f.wantWrites(0)
		})
	}
}

func TestVotesOfAccountsThatAreLinkedLaterCountInOneStage(t *testing.T) {
	three := []string{deployRules, "- {stage: 2, approvers: [oncall]}\n        - {stage: 3, approvers: [leads]}"}
	f := policyFixture(t, three...)
	card := f.slack("U_DANA").invoke("deploy", `{"size":9}`).card()
	f.slack("U_SUE").approve(card)
	f.slack("U_OLGA").approve(card).waitsFor("1 from leads")
	linked := f.replica(editing(append(three, morePeople, "sue: [slack:user:U_SUE, slack:user:U_OLGA]")...))
	linked.slack("U_LEA").approve(card).fails(core.CodeForbidden)
	f.wantWrites(0)
}

func TestVoteIsNotSpentOnARuleThatIsMet(t *testing.T) {
	f := policyFixture(t, deployRules, "- {approvers: [leads]}\n        - {stage: 2, approvers: [oncall]}")
	f.groups.set("S_SEC", "U_OLGA")
	f.groups.set("S_ONCALL", "U_OTTO")
	card := f.slack("U_DANA").invoke("deploy", `{"size":9}`).card()
	f.slack("U_SUE").approve(card)
	f.slack("U_OLGA").approve(card).fails(core.CodeForbidden).says("not your turn yet")
	f.slack("U_LEA").approve(card)
	f.slack("U_OLGA").approve(card).is(core.StatusCompleted)
}

func TestVoteIsNotSpentWhereALaterStageNeedsIt(t *testing.T) {
	f := policyFixture(t, deployRules, "- {stage: 2, people: 'slack:user:U_SUE'}")
	f.groups.profiles = []core.Profile{{User: "U_SUE"}}
	card := f.slack("U_DANA").invoke("deploy", `{"size":9}`).card()
	f.wantTold("C_OPS U_SOL S_SEC: U_DANA asks for your approval: Deploy")
	f.slack("U_SUE").approve(card).fails(core.CodeForbidden).says("not your turn yet")
	f.slack("U_SOL").approve(card)
	f.slack("U_SUE").approve(card).is(core.StatusCompleted)
}

func TestDroppedVoteReopensItsStageAndDropsLaterOnes(t *testing.T) {
	f := policyFixture(t, deployRules, "- {stage: 2, approvers: [oncall], quorum: 2}")
	f.groups.set("S_SEC", "U_SAM")
	f.groups.set("S_ONCALL", "U_OTTO")
	card := f.slack("U_DANA").invoke("deploy", `{"size":9}`).card()
	f.slack("U_SAM").approve(card)
	f.slack("U_OLGA").approve(card)
	f.groups.set("S_SEC")
	f.told()
	if left := f.slack("U_OTTO").approve(card).says("must approve again").waitsFor("1 from security", "then 2 from oncall"); len(left.Approvers) > 0 {
		t.Errorf("still approved by %v", left.Approvers)
	}
	f.wantTold("C_OPS U_SUE U_SOL S_SEC: U_DANA asks for your approval: Deploy")
	f.slack("U_SUE").approve(card).waitsFor("2 from oncall")
	f.wantWrites(0)
}

func TestStagesThatTheSamePersonWouldHaveToMeetAreRefused(t *testing.T) {
	f := policyFixture(t, deployRules, "- {approvers: [leads]}\n        - {stage: 2, approvers: [leads]}")
	f.slack("U_DANA").invoke("deploy", `{"size":1}`).fails(core.CodeForbidden).says("not enough different people")
}

func TestPeopleFromData(t *testing.T) {
	f := policyFixture(t)
	f.groups.profiles = []core.Profile{{User: "U_KIM", Name: "Kim", Email: "kim@example.com"}, {User: "U_MARA", Email: "mara@example.com"}, {User: "U_FAKE", Email: "omar@example.com"}}
	for manager, want := range map[string]string{
		`"mara"`: "mara", `" MARA@example.com "`: "mara", `"email:mara@example.com"`: "mara", `"discord:user:41"`: "mara",
		`"KIM@example.com"`: "Kim", `"slack:user:U_KIM"`: "Kim", `["omar", "mara", "slack:user:U_MARA"]`: "1 from mara or omar",
	} {
		f.account(`{"manager": ` + manager + `}`)
		f.slack("U_DANA").grant().waitsFor(want, "then 1 from security")
	}
	for manager, want := range map[string]string{
		`42`: "gave 42 as", `null`: "gave null", `""`: `gave ""`, `[]`: "gave []", `{"id":1}`: `gave {"id":1} as`, `["mara", true]`: "gave true as",
		`"who@example.com"`: `gave "who@example.com" as an approver, and I know nobody`, `["mara", "nobody"]`: `gave "nobody"`,
		`"omar@example.com"`: "more than one person", `"slack:user:U_GONE"`: "know nobody", `"slack:group:S_SEC"`: "know nobody",
		`"discord:user:&41"`: "know nobody", `"slack:user:!channel"`: "know nobody",
	} {
		f.account(`{"manager": ` + manager + `}`)
		f.slack("U_DANA").grant().fails(core.CodeForbidden).says("Rule 2 of grant").says(want)
	}
	f.account(`{}`)
	f.slack("U_DANA").grant().fails(core.CodeForbidden).says("Rule 2 of grant")
	f.account(`{"manager": "mara@example.com"}`)
	f.groups.down = true
	f.slack("U_DANA").grant().fails(core.CodeUnavailable)
}

func TestRefusalDoesNotQuoteAPrivateField(t *testing.T) {
	f := policyFixture(t, "needs.account.manager", "needs.account.secret_boss")
	f.account(`{"secret_boss": "hidden@example.com"}`)
	wantNone(t, "the refusal", f.slack("U_DANA").grant().fails(core.CodeForbidden).Text, "hidden")
}

func TestCardGivesNoSecretAwayByItsRules(t *testing.T) {
	f := policyFixture(t, "needs.account.manager", "needs.account.secret_boss", "- stage: 2", "- stage: 2\n          when: ${{ args.pin == '424242' }}")
	f.account(`{"secret_boss": "omar"}`)
	asked := f.slack("U_DANA").invoke("grant", `{"login":"kim","pin":"424242"}`)
	_, details := f.audit(asked.waitsFor("••••", "then 1 from security"))
	wantNone(t, "the result and the trail", string(jsonvalue.Encode(asked.Result))+details, "424242", "omar")
	f.must(f.Reveal(t.Context(), core.ConfirmationRequest{Caller: f.slack("U_OLGA").caller, Confirmation: asked.Confirmation.ID})).says("424242")
}

func TestRuleSeesTheRolesOfUserAsAWhole(t *testing.T) {
	f := policyFixture(t, topRules, `rules: [{when: '${{ "oncall" in (get(user, "roles") ?? []) }}', deny: Not on call.}]`)
	f.slack("U_OLGA").invoke("deploy", `{"size":1}`).fails(core.CodeForbidden)
}

func TestManagerIsFoundAgainAtTheRecheck(t *testing.T) {
	f := policyFixture(t)
	card := f.slack("U_DANA").grant().card()
	if inbox, err := f.Inbox(t.Context(), f.slack("U_MARA").caller); err != nil || len(inbox.Waiting) != 1 {
		t.Errorf("the manager's inbox is %+v, %v", inbox, err)
	}
	f.slack("U_MARA").approve(card)
	f.account(`{"manager": "omar"}`)
	f.slack("U_SUE").approve(card).says("rules that apply changed").waitsFor("omar", "then 1 from security")
	f.wantWrites(0)
}

func TestRequesterIsNoApproverByDataOrEscalation(t *testing.T) {
	f := policyFixture(t, "leads: [", "leads: [slack:user:U_MARA, ")
	mara := f.slack("U_MARA")
	card := mara.grant().waitsFor("1 from leads, once it is escalated", "then 1 from security")
	mara.approve(card).fails(core.CodeForbidden)
	f.sweepAfter(3 * time.Hour)
	mara.approve(card).fails(core.CodeForbidden).says("your own request")

	allowed := f.replica(editing("remind: 30m", "allow_requester: true")).slack("U_MARA")
	allowed.approve(allowed.grant().card()).waitsFor("1 from security")
}

func TestOtherwise(t *testing.T) {
	f := policyFixture(t, deployRules, "- {otherwise: true, approvers: [leads]}", topRules, `rules: [{approvers: [oncall]}, {otherwise: true, people: omar}]`)
	f.slack("U_DANA").invoke("deploy", `{"size":9}`).waitsFor("1 from security", "1 from oncall")
	f.slack("U_DANA").invoke("deploy", `{"size":1}`).waitsFor("1 from leads", "1 from oncall")
	f.replica(editing(topRules, `rules: [{otherwise: true, people: omar}]`)).slack("U_DANA").invoke("deploy", `{"size":1}`).waitsFor("omar")
}

const freeze = `rules: [{when: '${{ tool.api == "shop" && now().Hour() in [12, 13] }}', deny: "No ${{ tool.name }} over lunch."}]`

func TestDenyHoldsAtTheRequestAndAtTheDecidingClick(t *testing.T) {
	f := policyFixture(t, topRules, freeze)
	dana := f.slack("U_DANA")
	card, granting := dana.invoke("deploy", `{"size":9}`).card(), dana.grant().card()
	f.wait(3 * time.Hour)
	if refused := dana.invoke("deploy", `{"size":1}`).fails(core.CodeForbidden).Error; !refused.Denied || refused.Message != "No deploy over lunch." {
		t.Errorf("refused with %+v", refused)
	}
	dana.invoke("get_account", `{}`).is(core.StatusCompleted)
	if late := f.slack("U_SUE").approve(card).fails(core.CodeForbidden).says("No deploy over lunch."); !late.Error.Denied {
		t.Error("not marked as denied")
	}
	f.slack("U_OLGA").override(granting, "outage").fails(core.CodeForbidden).says("No grant over lunch.")
	dana.edit(card, `{"size":8}`).fails(core.CodeForbidden)
	f.wantWrites(0)
	f.wait(2 * time.Hour)
	f.slack("U_SUE").approve(card).is(core.StatusCompleted)

	f.account(`{"manager": "mara", "contractor": true}`)
	f.slack("U_OLGA").override(granting, "outage").fails(core.CodeForbidden).says("Contractors cannot")
	f.wantWrites(1)
}

func TestRuleOnTheHourIsNotPassedByAskingEarly(t *testing.T) {
	f := policyFixture(t, deployRules, `- {when: "${{ now().Hour() >= 18 }}", approvers: [leads]}`)
	dana := f.slack("U_DANA")
	card := dana.invoke("deploy", `{"size":1}`).waitsFor("U_DANA")
	f.wait(10 * time.Hour)
	dana.approve(card).waitsFor("1 from leads")
	f.wantWrites(0)
}

func TestUserHasAnAddressAndRoles(t *testing.T) {
	f := policyFixture(t, deployRules, `- {when: '${{ !("oncall" in user.roles) && user.email != "kim@example.com" }}', approvers: [leads]}`,
		"path: /deploys}", `path: /deploys, body: {whole: "${{ user }}", email: "${{ user.email }}"}}`)
	f.groups.set("S_ONCALL", "U_MARA")
	f.groups.profiles = []core.Profile{{User: "U_KIM", Email: "Kim@example.com"}}
	f.slack("U_KIM").invoke("deploy", `{"size":1}`).waitsFor("U_KIM")
	f.slack("U_DANA").invoke("deploy", `{"size":1}`).waitsFor("1 from leads")
	card := f.slack("U_MARA").invoke("deploy", `{"size":1}`).waitsFor("U_MARA")
	if want := `{"whole":{"id":"U_MARA","name":"U_MARA","platform":"slack"},"email":"mara@example.com"}`; card.Request.Body != want {
		t.Errorf("the body is %s", card.Request.Body)
	}
	f.groups.set("S_ONCALL")
	f.slack("U_MARA").approve(card).waitsFor("1 from leads")
	f.groups.down = true
	f.slack("U_DANA").invoke("deploy", `{"size":1}`).fails(core.CodeUnavailable)
}

func TestOverride(t *testing.T) {
	f := policyFixture(t)
	olga := f.slack("U_OLGA")
	card := olga.grant().card()
	if !slices.Contains(card.Actions, core.ActionOverride) || slices.Contains(f.slack("U_DANA").grant().card().Actions, core.ActionOverride) {
		t.Errorf("only on-call is to be offered the override: %v", card.Actions)
	}
	for _, blank := range []string{"", " \n", "\u200b\u00a0"} {
		olga.override(card, blank).fails(core.CodeInvalidInput)
	}
	f.slack("U_SUE").override(card, "outage").fails(core.CodeForbidden).says("Only people in oncall")
	f.agent("cron").override(card, "outage").fails(core.CodeForbidden)
	olga.override(f.slack("U_DANA").invoke("deploy", `{"size":9}`).card(), "outage").fails(core.CodeForbidden)
	f.wantWrites(0)
	f.told()

	if done := olga.override(card, "the site is down").is(core.StatusCompleted).Confirmation; done.Override.By.User != "U_OLGA" {
		t.Errorf("overridden by %+v", done.Override)
	}
	olga.override(card, "again").fails(core.CodeStale)
	f.wantWrites(1)
	if kinds, details := f.audit(card); !slices.Equal(kinds, []string{"requested", "overridden", "executing", "succeeded"}) || !strings.Contains(details, "the site is down") {
		t.Errorf("the trail is %v: %s", kinds, details)
	}
	const said = ": U_OLGA overrode the approval of: Grant kim\nReason: the site is down"
	f.wantTold("C_OPS U_MARA"+said, "C_OPS U_SUE U_SOL S_SEC"+said)
}

func TestOverrideOnlyAtNight(t *testing.T) {
	f := policyFixture(t, "{roles: [oncall]}", `{roles: [oncall], when: "${{ now().Hour() >= 20 }}"}`)
	olga := f.slack("U_OLGA")
	card := olga.grant().card()
	olga.override(card, "outage").fails(core.CodeForbidden).says("only when now().Hour() >= 20")
	f.wait(12 * time.Hour)
	olga.override(card, "outage").is(core.StatusCompleted)
}

func TestOverrideReplacesOnlyTheToolsOwnRules(t *testing.T) {
	t.Run("a top-level rule", func(t *testing.T) {
		f := policyFixture(t, topRules, `rules: [{approvers: [leads, oncall]}]`)
		card := f.slack("U_DANA").grant().card()
		f.slack("U_OLGA").override(card, "outage").waitsFor("1 from leads or oncall")
		f.slack("U_OLGA").approve(card).fails(core.CodeForbidden).says("one stage only")
		f.wantWrites(0)
		f.slack("U_LEA").approve(card).is(core.StatusCompleted)
	})
	t.Run("a top-level rule that the same person has met", func(t *testing.T) {
		f := policyFixture(t, topRules, `rules: [{approvers: [leads, oncall]}]`)
		card := f.slack("U_DANA").grant().card()
		f.slack("U_OLGA").approve(card)
		f.slack("U_OLGA").override(card, "outage").fails(core.CodeForbidden).says("someone else must override")
	})
	t.Run("nor once the night is over", func(t *testing.T) {
		f := policyFixture(t, topRules, `rules: [{approvers: [leads]}]`, "{roles: [oncall]}", `{roles: [oncall], when: "${{ now().Hour() < 10 }}"}`)
		card := f.slack("U_DANA").grant().card()
		f.slack("U_OLGA").override(card, "outage")
		f.wait(time.Hour)
		f.slack("U_LEA").approve(card).waitsFor("mara", "then 1 from security")
	})
	t.Run("an agent's approvers", func(t *testing.T) {
		f := policyFixture(t)
		f.slack("U_OLGA").override(f.agent("coder").grant().card(), "outage").waitsFor("1 from leads")
	})
	t.Run("the acceptance of an edit", func(t *testing.T) {
		f := policyFixture(t)
		card := f.slack("U_SUE").edit(f.slack("U_DANA").grant().card(), `{"login":"sue"}`).card()
		f.slack("U_OLGA").override(card, "outage").waitsFor("U_DANA")
		f.slack("U_DANA").approve(card).is(core.StatusCompleted)
	})
	t.Run("the recheck", func(t *testing.T) {
		f := policyFixture(t)
		card := f.slack("U_DANA").grant().card()
		f.account(`{"manager": "omar"}`)
		f.slack("U_OLGA").override(card, "outage").waitsFor("omar", "then 1 from security")
	})
	t.Run("nor once its person is off call", func(t *testing.T) {
		f := policyFixture(t, topRules, `rules: [{approvers: [leads]}]`)
		f.groups.set("S_ONCALL", "U_OTTO")
		card := f.slack("U_DANA").grant().card()
		f.slack("U_OTTO").override(card, "outage")
		f.groups.set("S_ONCALL")
		f.slack("U_LEA").approve(card).waitsFor("mara", "then 1 from security")
	})
	t.Run("nor for the next try", func(t *testing.T) {
		f := policyFixture(t)
		olga := f.slack("U_OLGA")
		card := olga.grant().card()
		f.answerWrites(http.StatusBadGateway)
		olga.override(card, "outage").is(core.StatusUnknown)
		olga.settle(card, core.StateFailed).is(core.StatusCompleted)
		olga.retry(card).waitsFor("mara", "then 1 from security")
	})
}

func TestCardHasEveryArgumentAndSaysWhy(t *testing.T) {
	f := policyFixture(t, deployRules, `- {approvers: [security], quorum: 2, why: "a deploy of ${{ args.size }}"}`)
	card := f.slack("U_DANA").invoke("grant", `{"login":"kim","reason":"outage","pin":"s3cret-pin"}`).card()
	const want = `{"login":"kim","period":"1h","pin":"••••","reason":"outage"}`
	if _, details := f.audit(card); string(jsonvalue.Encode(card.Arguments)) != want || !strings.Contains(details, `"arguments":`+want) {
		t.Errorf("the arguments are %s, and the trail has %s", jsonvalue.Encode(card.Arguments), details)
	}
	if got := fmt.Sprint(card.ArgumentLines); got != "[{Login kim} {For how long 1h} {Reason outage} {Pin ••••}]" {
		t.Errorf("the lines are %s", got)
	}
	needs := f.slack("U_DANA").invoke("deploy", `{"size":9}`).waitsFor("2 from security").Needs
	if !reflect.DeepEqual(needs, []core.Need{{Who: "2 from security", Why: []string{"size is over 5", "a deploy of 9"}, Stage: 1}}) {
		t.Errorf("it needs %+v", needs)
	}
}

func TestReconfiguredCardStopsLookingPending(t *testing.T) {
	f := policyFixture(t)
	changed, other := f.slack("U_DANA").invoke("deploy", `{"size":9}`).card(), f.slack("U_DANA").grant().card()
	f.told()
	edits := editing("args.size > 5", "args.size > 6", "remind: 30m", "remind: 1h\n          notify: direct\n          why: policy")
	f.replica(edits, func(f *fixture) { backend.HiddenIn(&f.options).Visitor = true }).sweepAfter(0)
	f.wantState(changed, core.StatePending)

	next := f.replica(edits)
	newer := next.slack("U_DANA").invoke("deploy", `{"size":1}`).card()
	f.sweepAfter(0)
	f.wantState(newer, core.StatePending)
	next.sweepAfter(0)
	f.wantState(changed, core.StateSuperseded)
	f.wantState(other, core.StatePending)
	f.wantTold("C_OPS U_DANA: Closed: Deploy\nThe tool's configuration changed, so nothing was sent. Ask again.")
}

func TestPolicyKeysThatDecideVoidCards(t *testing.T) {
	f := policyFixture(t)
	for _, pair := range [][]string{
		{"stage: 2", "stage: 3"}, {"account.manager", "account?.manager"}, {"after: 2h", "after: 1h"}, {"to: [leads]", "to: [oncall]"},
		{"roles: [oncall]", "roles: [leads]"}, {topRules, freeze}, {"stage: 2", "stage: 2\n          otherwise: true"},
	} {
		f.replica(editing(pair...)).slack("U_MARA").approve(f.slack("U_DANA").grant().card()).fails(core.CodeStale)
	}
}

func (g *groups) Profile(_ context.Context, user string) (core.Profile, bool, error) {
	return g.profile(func(p core.Profile) bool { return p.User == user })
}

func (g *groups) ProfileByEmail(_ context.Context, address string) (core.Profile, bool, error) {
	return g.profile(func(p core.Profile) bool { return strings.EqualFold(p.Email, address) })
}

func (g *groups) profile(match func(core.Profile) bool) (core.Profile, bool, error) {
	_, _, err := g.GroupMembers(context.Background(), "")
	if at := slices.IndexFunc(g.profiles, match); at >= 0 && err == nil {
		return g.profiles[at], true, nil
	}
	return core.Profile{}, false, err
}
