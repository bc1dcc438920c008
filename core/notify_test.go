package core_test

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
)

// told takes the notices that are queued, each as "WHERE WHO: WORDS". A direct one is at "@".
func (f *fixture) told() (lines []string) {
	for _, delivery := range f.deliveries() {
		for _, notice := range delivery.Notices {
			line := delivery.Place.Channel
			if delivery.Place.User != "" {
				line = "@"
			}
			for _, to := range notice.To {
				line += " " + to.ID
			}
			lines = append(lines, line+": "+notice.Says.String())
		}
	}
	return lines
}

func (f *fixture) wantTold(want ...string) {
	f.t.Helper()
	if got := f.told(); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		f.t.Fatalf("told %q\nwant %q", got, want)
	}
}

const (
	asks    = ": U_DANA asks for your approval: Grant kim"
	reminds = ": Reminder: U_DANA still waits for your approval: Grant kim"
)

func inDirect(c *core.Caller) { c.Channel, c.Direct = "D_DANA", true }

func TestPeopleAreToldOnceAndInTheirTurn(t *testing.T) {
	f := policyFixture(t)
	card := f.slack("U_DANA").grant().card()
	f.wantTold("C_OPS U_MARA" + asks)
	f.sweepAfter(29 * time.Minute)
	f.wantTold()
	f.replica().sweepAfter(time.Minute)
	f.wantTold("C_OPS U_MARA" + reminds)

	f.slack("U_LEA").approve(card).fails(core.CodeForbidden)
	f.wait(90 * time.Minute)
	var sweeps sync.WaitGroup
	for range 4 {
		replica := f.replica()
		sweeps.Go(func() { replica.sweepAfter(0) })
	}
	sweeps.Wait()
	f.wantTold("C_OPS U_MARA"+reminds, "C_OPS U_LEA: Nobody has approved this in time, so you may now. U_DANA asks: Grant kim")
	f.sweepAfter(31 * time.Minute)
	f.wantTold("C_OPS U_MARA U_LEA" + reminds)

	f.slack("U_LEA").approve(card)
	f.wantTold("C_OPS U_SUE U_SOL S_SEC" + asks)
	f.sweepAfter(time.Hour)
	f.wantTold()
	f.slack("U_SOL").approve(card).is(core.StatusCompleted)
	if told := f.told(); len(told) != 1 || !strings.HasPrefix(told[0], "C_OPS U_DANA: Approved by U_LEA and U_SOL: Grant kim\nDone.") {
		t.Errorf("told %q", told)
	}
}

func TestEscalationCountsFromItsStagesOpening(t *testing.T) {
	f := policyFixture(t, deployRules, "- {stage: 2, approvers: [oncall], escalate: {after: 1h, to: [leads]}}")
	card := f.slack("U_DANA").invoke("deploy", `{"size":9}`).card()
	f.sweepAfter(5 * time.Hour)
	f.slack("U_SUE").approve(card)
	f.sweepAfter(59 * time.Minute)
	f.slack("U_LEA").approve(card).fails(core.CodeForbidden)
	f.wait(2 * time.Minute)
	f.slack("U_LEA").approve(card).is(core.StatusCompleted)
}

func TestReminderSkipsWhoeverCannotVoteAnyMore(t *testing.T) {
	f := policyFixture(t, ", slack:group:S_SEC]", ", slack:user:U_SAM, slack:user:U_DANA]", deployRules, "- {approvers: [security], quorum: 2, remind: 1h}")
	card := f.slack("U_DANA").invoke("deploy", `{"size":9}`).card()
	f.wantTold("C_OPS U_SUE U_SOL U_SAM: U_DANA asks for your approval: Deploy")
	f.slack("U_SUE").approve(card)
	f.sweepAfter(time.Hour)
	f.wantTold("C_OPS U_SOL U_SAM: Reminder: U_DANA still waits for your approval: Deploy")
}

func TestWhereApproversAreTold(t *testing.T) {
	const says = ": U_DANA asks for your approval: Deploy"
	direct := []string{"@ U_OLGA" + says, "@ U_OTTO" + says}
	for name, c := range map[string]struct {
		keys     string
		inDirect bool
		want     []string
	}{
		"asked in a channel":          {"", false, []string{"C_OPS U_OLGA S_ONCALL" + says}},
		"asked directly":              {"", true, direct},
		"the rule's channel":          {"channel: 'slack:channel:C_OK'", true, []string{"C_OK U_OLGA S_ONCALL" + says}},
		"and not the requester's":     {"channel: 'slack:channel:C_OK'", false, []string{"C_OK U_OLGA S_ONCALL" + says}},
		"direct":                      {"notify: direct", false, direct},
		"a mention, with no channel":  {"notify: mention", true, direct},
		"nobody, not even by a timer": {"notify: none, remind: 1m", false, nil},
	} {
		t.Run(name, func(t *testing.T) {
			f := policyFixture(t, deployRules, "- {approvers: [oncall], "+c.keys+"}")
			f.groups.set("S_ONCALL", "U_OTTO", "U_OLGA", "U_DANA")
			dana := f.slack("U_DANA")
			if c.inDirect {
				dana = dana.with(inDirect)
			}
			dana.invoke("deploy", `{"size":1}`).card()
			f.sweepAfter(time.Minute)
			f.wantTold(c.want...)
		})
	}
}

func TestRequestFromElsewhereMentionsNobodyInAnotherRulesChannel(t *testing.T) {
	f := policyFixture(t, "- stage: 2", "- stage: 2\n          channel: slack:channel:C_SEC", morePeople, "dana: [http:user:dana]")
	f.user("dana").grant().card()
	f.wantTold("@ U_MARA: dana asks for your approval: Grant kim")
}

func TestEscalationTellsNobodyWhoCouldVoteAlready(t *testing.T) {
	f := policyFixture(t, "leads: [", "leads: [slack:user:U_MARA, ", "remind: 30m", "")
	f.slack("U_DANA").grant().card()
	f.told()
	f.sweepAfter(2 * time.Hour)
	f.wantTold("C_OPS U_LEA: Nobody has approved this in time, so you may now. U_DANA asks: Grant kim")
}

func TestGroupThatCannotBeWrittenToIsNamedToTheRequester(t *testing.T) {
	f := policyFixture(t)
	f.groups.down = true
	f.slack("U_DANA").with(inDirect).invoke("deploy", `{"size":9}`).card()
	if news := f.news("U_DANA"); len(news) != 1 || !strings.HasPrefix(news[0].Text, "I could not tell security that this waits for them") {
		t.Errorf("dana heard %+v", news)
	}
}

func TestRequesterIsToldOfWhatOthersDecide(t *testing.T) {
	for name, c := range map[string]struct {
		act  func(f *fixture, card *core.Confirmation)
		want string
	}{
		"rejected":  {func(f *fixture, c *core.Confirmation) { f.slack("U_SUE").reject(c, "no") }, "Rejected by U_SUE: Deploy\nReason: no"},
		"expired":   {func(f *fixture, _ *core.Confirmation) { f.sweepAfter(25 * time.Hour) }, "Expired: Deploy"},
		"edited":    {func(f *fixture, c *core.Confirmation) { f.slack("U_SUE").edit(c, `{"size":1}`) }, "Edited by U_SUE"},
		"failed":    {func(f *fixture, c *core.Confirmation) { f.slack("U_SUE").sent(c, http.StatusConflict) }, "Approved by U_SUE: Deploy\nThe API refused"},
		"unknown":   {func(f *fixture, c *core.Confirmation) { f.slack("U_SUE").sent(c, http.StatusBadGateway) }, "may or may not have happened"},
		"withdrawn": {func(f *fixture, c *core.Confirmation) { f.slack("U_DANA").withdraw(c) }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			f := policyFixture(t)
			card := f.slack("U_DANA").invoke("deploy", `{"size":9}`).card()
			f.told()
			if c.act(f, card); c.want == "" {
				f.wantTold()
			} else if told := f.told(); len(told) != 1 || !strings.HasPrefix(told[0], "C_OPS U_DANA: ") || !strings.Contains(told[0], c.want) {
				t.Errorf("told %q, want %q", told, c.want)
			}
		})
	}
}

func TestOwnApprovalNotifiesNobody(t *testing.T) {
	f := policyFixture(t)
	dana := f.slack("U_DANA")
	dana.approve(dana.invoke("deploy", `{"size":1}`).card()).is(core.StatusCompleted)
	f.wantTold()
}

func TestPersonWhomAnAgentActsForIsAsked(t *testing.T) {
	f := policyFixture(t)
	f.agent("cron").invoke("deploy", `{"size":1}`).card()
	f.wantTold("C_AGENTS U_OMAR: cron asks for your approval: Deploy")
}
