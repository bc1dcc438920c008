package core_test

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

// The fixture's clock starts at 09:00, and so this is due in 13 hours.
const (
	tonight   = `{"at":"2027-03-01T23:00:00+01:00"}`
	untilThen = 13 * time.Hour
)

func (f *fixture) scheduled(approver string) *core.Confirmation {
	f.t.Helper()
	card := f.slack(approver).approve(f.slack("U_DANA").invoke("restart", tonight).card()).is(core.StatusScheduled).Confirmation
	f.told()
	return card
}

func TestScheduledWriteIsSentOnceAtItsTime(t *testing.T) {
	f := policyFixture(t)
	card := f.slack("U_DANA").invoke("restart", tonight).says("To be sent 1 Mar 2027, 22:00 UTC").card()
	f.told()
	approved := f.slack("U_SUE").approve(card).is(core.StatusScheduled).Confirmation
	if !slices.Equal(approved.Actions, []core.Action{core.ActionReject}) || approved.SendAt.Hour() != 22 {
		t.Errorf("it offers %v, and is sent at %s", approved.Actions, approved.SendAt)
	}
	f.wantTold("C_OPS U_DANA: Approved by U_SUE: Restart\nIt will be sent at the time on its card.")
	f.slack("U_SOL").approve(card).fails(core.CodeStale)
	f.slack("U_DANA").edit(card, `{"at":"2027-03-01T10:00:00Z"}`).fails(core.CodeStale)
	if inbox, err := f.Inbox(t.Context(), f.slack("U_DANA").caller); err != nil || len(inbox.Asked) != 1 {
		t.Errorf("the inbox is %+v, %v", inbox, err)
	}
	f.sweepAfter(untilThen - time.Second)
	f.wantState(card, core.StateScheduled)
	f.wantWrites(0)

	f.wait(time.Second)
	var sweeps sync.WaitGroup
	for range 4 {
		replica := f.replica()
		sweeps.Go(func() { replica.sweepAfter(0) })
	}
	sweeps.Wait()
	f.wantWrites(1)
	if kinds, _ := f.audit(card); !slices.Equal(kinds, []string{"requested", "approved", "scheduled", "executing", "succeeded"}) {
		t.Errorf("the trail is %v", kinds)
	}
	if told := f.told(); len(told) != 1 || !strings.Contains(told[0], "Done.") {
		t.Errorf("told %q", told)
	}
}

func TestScheduledWriteIsStoppedByWhatHappensMeanwhile(t *testing.T) {
	for name, c := range map[string]struct {
		meanwhile func(*fixture, *core.Confirmation) *fixture
		want      core.State
		says      string
	}{
		"withdrawn": {func(f *fixture, c *core.Confirmation) *fixture { f.slack("U_DANA").withdraw(c); return f }, core.StateCancelled, "Withdrawn"},
		"rejected":  {func(f *fixture, c *core.Confirmation) *fixture { f.slack("U_SOL").reject(c, "no"); return f }, core.StateRejected, "no"},
		"a freeze": {func(f *fixture, _ *core.Confirmation) *fixture {
			f.account(`{"manager": "mara", "frozen": true}`)
			return f
		}, core.StateCancelled, "Frozen."},
		"other facts":       {func(f *fixture, _ *core.Confirmation) *fixture { f.account(`{"manager": "omar"}`); return f }, core.StateSuperseded, "facts changed"},
		"the approver left": {func(f *fixture, _ *core.Confirmation) *fixture { f.groups.set("S_SEC"); return f }, core.StateSuperseded, "new card"},
		"another tool": {func(f *fixture, _ *core.Confirmation) *fixture {
			return f.replica(editing("/restarts", "/reboots"))
		}, core.StateSuperseded, "configuration changed"},
		"cancel, typed": {func(f *fixture, _ *core.Confirmation) *fixture { f.slack("U_DANA").say("cancel"); return f }, core.StateCancelled, "Withdrawn"},
		"another context": {func(f *fixture, _ *core.Confirmation) *fixture {
			f.slack("U_DANA").with(func(c *core.Caller) { c.Context = map[string]any{"tenant": "b"} }).say("help")
			return f
		}, core.StateSuperseded, "context changed"},
		"a restore": {func(f *fixture, _ *core.Confirmation) *fixture { f.markRestored(); return f }, core.StateUnknown, mayHaveBeenSent},
		"an outage": {func(f *fixture, _ *core.Confirmation) *fixture { f.wait(16 * time.Minute); return f }, core.StateExpired, "at its time"},
	} {
		t.Run(name, func(t *testing.T) {
			f := policyFixture(t, "rules: [{approvers: [security]}]", `rules: [{approvers: [security]}, {when: "${{ needs.account?.frozen == true }}", deny: Frozen.}]`)
			f.groups.set("S_SEC", "U_SAM")
			card := f.scheduled("U_SAM")
			f = c.meanwhile(f, card)
			f.sweepAfter(untilThen)
			f.sweepAfter(time.Minute)
			if now := f.now(card); now.State != c.want || !strings.Contains(now.Note, c.says) {
				t.Errorf("it is %s: %s", now.State, now.Note)
			}
			f.wantWrites(0)
			ownDoing := slices.Contains([]string{"withdrawn", "cancel, typed", "another context"}, name)
			if told := f.told(); !ownDoing && !slices.ContainsFunc(told, func(line string) bool { return strings.HasPrefix(line, "C_OPS U_DANA: ") }) {
				t.Errorf("told %q", told)
			}
		})
	}
}

func TestRecheckThatFailsIsRepeatedUntilItIsLate(t *testing.T) {
	f := policyFixture(t)
	mended, missed := f.scheduled("U_SUE"), f.slack("U_DANA").invoke("restart", `{"at":"2027-03-01T22:20:00Z"}`).card()
	f.slack("U_SUE").approve(missed)
	f.told()
	reads := func(status int) { f.api.set(func(a *shopAPI) { a.readStatus = status }) }
	reads(http.StatusForbidden)
	f.sweepAfter(untilThen)
	f.sweepAfter(20 * time.Second)
	f.wantState(mended, core.StateScheduled)
	if told := f.told(); len(told) != 1 || !strings.Contains(strings.Join(told, ""), "Due, and not sent yet") {
		t.Errorf("told %q", told)
	}
	reads(0)
	f.sweepAfter(14 * time.Minute)
	f.wantState(mended, core.StateSucceeded)

	reads(http.StatusForbidden)
	f.sweepAfter(7 * time.Minute)
	reads(0)
	f.sweepAfter(15 * time.Minute)
	if now := f.now(missed); now.State != core.StateExpired || !strings.Contains(now.Note, "403") {
		t.Errorf("it is %s: %s", now.State, now.Note)
	}
	f.wantWrites(1)
}

func TestApprovalAfterTheTimeSendsAtOnceUnlessItIsLate(t *testing.T) {
	f := policyFixture(t)
	soon := `{"at":"2027-03-01T09:10:00Z"}`
	inTime, late := f.slack("U_DANA").invoke("restart", soon).card(), f.slack("U_DANA").invoke("restart", soon).card()
	f.wait(20 * time.Minute)
	f.slack("U_SUE").sent(inTime, http.StatusConflict)
	f.wait(10 * time.Minute)
	f.slack("U_SUE").approve(late).fails(core.CodeStale)

	again := f.slack("U_DANA").retry(inTime).card()
	if f.slack("U_SUE").approve(again).is(core.StatusCompleted); !again.SendAt.IsZero() {
		t.Errorf("another try says that it is sent at %s", again.SendAt)
	}
}

func TestTimeIsTypedInThePersonsZoneAndNotInThePast(t *testing.T) {
	f := policyFixture(t)
	dana := f.slack("U_DANA").with(func(c *core.Caller) { c.Timezone = "America/New_York" })
	dana.invoke("restart", `{"at":"2027-02-28T10:00:00Z"}`).fails(core.CodeInvalidInput).says("has passed")
	dana.say("03:00").is(core.StatusNeedsInput).says("has passed")
	dana.say("14 March 2027 02:30").is(core.StatusNeedsInput).says("clocks")
	card := dana.say("tonight at 22:00").card()
	if want := "2027-03-02T03:00:00Z"; card.SendAt.Format(time.RFC3339) != want {
		t.Errorf("it is sent at %s, want %s", card.SendAt, want)
	}
	dana.edit(card, `{"at":"2027-02-28T10:00:00Z"}`).fails(core.CodeInvalidInput).says("has passed")
}

func TestRestoreDuringAScheduledRecheckStopsTheClaim(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	f := newFixture(t, func(f *fixture) { f.file = "policy.yaml" }, editing(), onPostgres(t, url))
	f.account(`{"manager": "mara"}`)
	at := `{"at":"` + time.Now().Add(3*time.Second).Format(time.RFC3339Nano) + `"}`
	card := f.slack("U_SUE").approve(f.slack("U_DANA").invoke("restart", at).card()).Confirmation
	if card.State != core.StateScheduled {
		t.Skip("the machine took too long to schedule it")
	}
	f.api.set(func(a *shopAPI) { a.onRead = f.markRestored })
	pgtest.Await(t, url, `SELECT due_at <= now() FROM confirmation_statuses`)
	f.sweepAfter(0)
	f.wantWrites(0)
	f.wantState(card, core.StateUnknown)
}

func TestCardInAScheduledOnesPlaceIsAsLate(t *testing.T) {
	f := policyFixture(t)
	card := f.scheduled("U_SUE")
	f.account(`{"manager": "omar"}`)
	f.sweepAfter(untilThen + time.Minute)
	f.wait(15 * time.Minute)
	f.slack("U_SUE").approve(&core.Confirmation{ID: f.now(card).Successor}).fails(core.CodeStale).says("expired")
}

func TestScheduledCardWhoseKeyIsLostExpires(t *testing.T) {
	f := policyFixture(t)
	card, keyless := f.scheduled("U_SUE"), f.replica(withAnotherKey)
	keyless.sweepAfter(untilThen + 16*time.Minute)
	keyless.sweepAfter(0)
	f.wantState(card, core.StateExpired)
}

func TestRuleThatCeasesToHoldStopsNoScheduledWrite(t *testing.T) {
	f := policyFixture(t, "rules: [{approvers: [security]}]", `rules: [{approvers: [security], when: "${{ now().Hour() < 18 }}"}]`)
	f.scheduled("U_SUE")
	f.sweepAfter(untilThen)
	f.wantWrites(1)
}

func TestAgentThatAsksAgainGetsItsScheduledCard(t *testing.T) {
	f := policyFixture(t)
	card := f.agent("cron").invoke("restart", tonight).card()
	f.slack("U_SUE").approve(card)
	if again := f.agent("cron").invoke("restart", tonight).is(core.StatusScheduled).Confirmation; again.ID != card.ID {
		t.Error("it got another card")
	}
}
