package core_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

const grant, revoke = "PUT /admins/kim", "DELETE /admins/kim"

func (j *jobs) askForAdmin(period string) *core.Confirmation {
	j.t.Helper()
	return j.dana.invoke("grant_admin", `{"login":"kim","period":"`+period+`"}`).card()
}

func (j *jobs) granted(period string) *core.Confirmation {
	j.t.Helper()
	card := j.slack("U_SUE").approve(j.askForAdmin(period)).Confirmation
	j.wantSent(grant)
	return card
}

// wantRevokedAfter also sees that it is not sent before, nor again.
func (j *jobs) wantRevokedAfter(d time.Duration) {
	j.t.Helper()
	j.sweepAfter(d - time.Minute)
	j.wantSent()
	j.later(time.Minute)
	j.wantSent(revoke)
	j.later(24 * time.Hour)
	j.wantSent()
}

func TestUndoMakesACardOnce(t *testing.T) {
	j := jobsFixture(t, "# delete_account", "approval: {rules: [{approvers: [leads]}]}")
	card := j.dana.invoke("create_account", `{"login":"kim"}`).card()
	j.dana.undo(card).fails(core.CodeStale)
	j.dana.approve(card)
	j.slack("U_EVE").undo(card).fails(core.CodeForbidden)

	first := j.dana.undo(card).says("This undoes").waitsFor("1 from leads")
	j.dana.undo(card).fails(core.CodeStale)
	j.dana.edit(first, `{"id":1}`).fails(core.CodeInvalidInput)
	j.slack("U_LEA").reject(first, "")
	second := j.dana.with(func(c *core.Caller) { c.Channel = "" }).undo(card).card()
	j.slack("U_LEA").approve(second).is(core.StatusCompleted)
	j.dana.undo(card).fails(core.CodeStale)
	j.wantSent(create, deleteNew)
	if now := j.now(card); !now.Undone || now.UndoneBy != second.ID || second.Undoes != card.ID || now.State != core.StateSucceeded {
		t.Errorf("it is %+v", now)
	}
}

func TestUndosThatRaceMakeOneCard(t *testing.T) {
	j := jobsFixture(t)
	card := j.dana.approve(j.dana.invoke("create_account", `{"login":"kim"}`).card()).Confirmation
	var racing sync.WaitGroup
	statuses := make([]core.Status, 8)
	for i := range statuses {
		racing.Go(func() {
			statuses[i] = j.dana.with(func(c *core.Caller) { c.Thread = string(rune('a' + i)) }).undo(card).Status
		})
	}
	racing.Wait()
	if cards := slices.DeleteFunc(statuses, func(s core.Status) bool { return s == core.StatusFailed }); len(cards) != 1 {
		t.Errorf("%v", cards)
	}
}

func TestUndoCardKeepsAPrivateAnswerMasked(t *testing.T) {
	j := jobsFixture(t, "tool: delete_account\n      args: {id: \"${{ body.id }}\"}", "tool: note\n      args: {about: \"${{ body.token }}\"}")
	card := j.dana.approve(j.dana.invoke("create_account", `{"login":"kim"}`).card()).Confirmation
	undo := j.dana.undo(card)
	shown, _ := json.Marshal(undo.Result)
	wantNone(t, "the card", strings.ToLower(string(shown)), "tok-private")
	j.dana.approve(undo.card())
	j.wantSent(create, "POST /notes/tok-private-123?about=tok-private-123")
}

func TestAccessEndsByItself(t *testing.T) {
	j := jobsFixture(t)
	for _, period := range []string{"0s", "-1h", "soon"} {
		j.dana.invoke("grant_admin", `{"login":"kim","period":"`+period+`"}`).fails(core.CodeInvalidInput).says("above zero")
	}
	card := j.askForAdmin("2h")
	if undo := card.Undo; undo == nil || undo.After != "2h" || undo.Request.Method != http.MethodDelete {
		t.Fatalf("its undo is %+v", undo)
	}
	j.wait(30 * time.Minute)
	j.while(grant, func() {
		if j.now(card).EndsAt.IsZero() {
			t.Error("the write left before its timer was stored")
		}
	})
	j.slack("U_SUE").approve(card).is(core.StatusCompleted).says("Ends 1 Mar 2027, 11:30 UTC")
	j.wantSent(grant)
	for user, want := range map[string]int{"U_DANA": 1, "U_SOL": 1, "U_EVE": 0} {
		if inbox, err := j.Inbox(t.Context(), j.slack(user).caller); err != nil || len(inbox.Asked) != want || len(inbox.Waiting) > 0 {
			t.Errorf("%s has %+v, %v", user, inbox, err)
		}
	}
	j.told()
	j.wantRevokedAfter(2 * time.Hour)
	j.wantTold("C_OPS U_DANA: Ended: Grant admin")
	if kinds, _ := j.audit(card); strings.Join(kinds, " ") != "requested approved executing undo_scheduled succeeded undo_executing undo_succeeded" {
		t.Errorf("the trail is %v", kinds)
	}
	j.dana.undo(card).fails(core.CodeStale)
}

func TestAccessThatWasThereStays(t *testing.T) {
	j := jobsFixture(t)
	j.admin = true
	card := j.granted("1h")
	j.later(24 * time.Hour)
	j.wantSent()
	j.dana.undo(card).fails(core.CodeInvalidInput)
}

func TestTimedUndoIsSentWhateverHappens(t *testing.T) {
	for name, pairs := range map[string][]string{
		"a freeze":         {"# top-level rules", "rules: [{when: true, deny: Frozen.}]"},
		"no access":        {"# revoke_admin", "allow: {roles: [oncall]}"},
		"no tool":          {"revoke_admin", "other_tool"},
		"another request":  {"method: DELETE, path: \"/admins", "method: POST, path: \"/revoked"},
		"short retention":  {"# top-level rules", "retention: {confirmations: 1s, sessions: 1s}"},
		"a limit, used up": {"limits: {", "limits: {tool_calls: 1, "},
	} {
		t.Run(name, func(t *testing.T) {
			j := jobsFixture(t)
			j.granted("1h")
			j.fixture = j.replica(editing(pairs...))
			j.sweepAfter(time.Hour - time.Second)
			j.slack("U_DANA").invoke("list_accounts", `{}`)
			j.later(0)
			j.wantSent(revoke)
		})
	}
}

func TestTimedUndoFollowsItsWrite(t *testing.T) {
	t.Run("that failed", func(t *testing.T) {
		j := jobsFixture(t)
		j.answers(grant, http.StatusForbidden)
		card := j.granted("1h")
		j.later(24 * time.Hour)
		if j.wantSent(); !j.now(card).EndsAt.IsZero() {
			t.Error("it is listed as granted")
		}
	})
	t.Run("that is unknown", func(t *testing.T) {
		j := jobsFixture(t)
		j.answers(grant, http.StatusBadGateway)
		j.granted("1h")
		j.wantRevokedAfter(time.Hour)
	})
	t.Run("that was ever unknown", func(t *testing.T) {
		j := jobsFixture(t)
		j.answers(grant, http.StatusBadGateway)
		j.slack("U_SUE").settle(j.granted("1h"), core.StateFailed)
		j.wantRevokedAfter(time.Hour)
	})
	t.Run("that is still under way", func(t *testing.T) {
		j := jobsFixture(t)
		j.while(grant, func() { j.later(time.Second) })
		j.granted("1s")
		j.later(0)
		j.wantSent(revoke)
	})
	t.Run("whose answer it needs and never gets", func(t *testing.T) {
		j := jobsFixture(t, "args: {id: \"${{ body.id }}\"}", "args: {id: \"${{ body.id }}\"}\n      after: 1h")
		j.answers(create, http.StatusBadGateway)
		card := j.dana.approve(j.dana.invoke("create_account", `{"login":"kim"}`).card()).Confirmation
		j.later(time.Hour)
		if j.wantSent(create); !strings.Contains(j.now(card).Alarm, "never gave") {
			t.Errorf("the alarm is %q", j.now(card).Alarm)
		}
	})
}

func (j *jobs) wantAlarm(words string) {
	j.t.Helper()
	told := j.told()
	for _, to := range []string{"U_DANA", "U_SUE"} {
		if !slices.ContainsFunc(told, func(line string) bool { return strings.Contains(line, to) && strings.Contains(line, words) }) {
			j.t.Fatalf("%s was not told %q: %q", to, words, told)
		}
	}
}

func TestUndoThatDidNotHappenIsLoud(t *testing.T) {
	for status, words := range map[int]string{http.StatusForbidden: "NOT UNDONE", http.StatusBadGateway: "MAY NOT BE UNDONE"} {
		t.Run(words, func(t *testing.T) {
			j := jobsFixture(t)
			card := j.granted("1h")
			j.answers(revoke, status)
			for range 3 {
				j.later(time.Hour)
				j.wantAlarm(words)
			}
			if inbox, err := j.Inbox(t.Context(), j.slack("U_SOL").caller); err != nil || len(inbox.Waiting) != 1 {
				t.Errorf("the inbox is %+v, %v", inbox, err)
			}
			j.dana.settle(card, core.StateSucceeded).fails(core.CodeForbidden)
			j.slack("U_SOL").settle(card, core.StateSucceeded).is(core.StatusCompleted)
			j.told()
			j.later(time.Hour)
			j.wantTold()
			j.wantSent(revoke)
		})
	}
	t.Run("a rollback", func(t *testing.T) {
		j := jobsFixture(t, stops, rollsBack, "# onboard", "approval: {rules: [{approvers: [security]}]}")
		j.answers(joinOps, http.StatusConflict)
		j.answers(leaveWeb, http.StatusConflict)
		card := j.onboard("web", "ops")
		j.slack("U_SUE").approve(card).says("NOT UNDONE")
		j.wantSteps(card, core.StateFailed, "undone succeeded failed")
		j.wantAlarm("NOT UNDONE")
	})
}

func TestUndoThatDidNotLeaveIsTriedAgain(t *testing.T) {
	j := jobsFixture(t)
	card := j.granted("1h")
	j.answers(revoke, unreachable)
	j.later(time.Hour)
	j.wantAlarm("I keep trying")
	j.later(0)
	if j.wantSent(revoke); j.now(card).Alarm != "" {
		t.Errorf("the alarm stays: %s", j.now(card).Alarm)
	}
}

func TestAccessIsEndedEarly(t *testing.T) {
	j := jobsFixture(t)
	card := j.granted("1h")
	j.slack("U_EVE").undo(card).fails(core.CodeForbidden)
	j.slack("U_SOL").undo(card)
	j.later(0)
	j.wantSent(revoke)
	j.dana.undo(card).fails(core.CodeStale)
	j.later(24 * time.Hour)
	j.wantSent()

	// One that the API refuses can be asked for by hand, which also ends the alarm.
	card = j.granted("1h")
	j.answers(revoke, http.StatusConflict)
	j.dana.undo(card)
	j.later(0)
	j.dana.approve(j.dana.undo(card).card()).is(core.StatusCompleted)
	if j.wantSent(revoke, revoke); j.now(card).Alarm != "" {
		t.Errorf("the alarm stays: %s", j.now(card).Alarm)
	}
}

func TestLaterGrantTakesTheTimerOver(t *testing.T) {
	for name, c := range map[string]struct {
		period string
		status int
		ends   time.Duration
	}{
		"longer": {"5h", http.StatusOK, 5 * time.Hour}, "shorter": {"1h", http.StatusOK, 2 * time.Hour},
		"refused": {"5h", http.StatusConflict, 2 * time.Hour}, "unknown": {"5h", http.StatusBadGateway, 5 * time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			j := jobsFixture(t)
			first := j.granted("2h")
			j.answers(grant, c.status)
			second := j.granted(c.period)
			if j.now(first).Undo.TakenOverBy != second.ID || !strings.Contains(strings.Join(second.Notices, ""), "ends 1 Mar 2027, 11:00") {
				t.Errorf("the first is %+v, and the second says %q", j.now(first).Undo, second.Notices)
			}
			j.wantRevokedAfter(c.ends)
		})
	}
}

func TestGrantsThatRaceShareOneUndo(t *testing.T) {
	j := jobsFixture(t)
	j.fixture = j.replica(onPostgres(t, pgtest.URL(t)))
	j.dana = j.slack("U_DANA")
	var cards []*core.Confirmation
	for range 6 {
		cards = append(cards, j.askForAdmin("1h"))
	}
	var racing sync.WaitGroup
	for _, card := range cards {
		racing.Go(func() { j.slack("U_SUE").approve(card) })
	}
	racing.Wait()
	if holders := slices.DeleteFunc(cards, func(c *core.Confirmation) bool { return j.now(c).EndsAt.IsZero() }); len(holders) != 1 || len(j.sent) != 6 {
		t.Errorf("%d hold the timer, after %q", len(holders), j.sent)
	}
}

func TestGrantNeverOutlivesAnUndoThatItRaces(t *testing.T) {
	t.Run("the undo ends during the recheck", func(t *testing.T) {
		j := jobsFixture(t)
		j.granted("30m")
		second := j.askForAdmin("2h")
		j.while("GET /accounts/kim", func() { j.later(30 * time.Minute) })
		j.slack("U_SUE").approve(second).is(core.StatusCompleted)
		j.wantSent(revoke, grant)
		j.wantRevokedAfter(2 * time.Hour)
	})
	t.Run("the undo is under way", func(t *testing.T) {
		j := jobsFixture(t)
		j.granted("30m")
		second := j.askForAdmin("2h")
		var approving sync.WaitGroup
		j.while(revoke, func() {
			again := make(chan struct{})
			j.while("GET /accounts/kim", func() { j.while("GET /accounts/kim", func() { close(again) }) })
			approving.Go(func() { j.slack("U_SUE").approve(second) })
			select {
			case <-again:
			case <-time.After(10 * time.Second):
			}
			j.wantSent(revoke)
		})
		j.later(30 * time.Minute)
		approving.Wait()
		j.wantSent(grant)
		j.wantRevokedAfter(2 * time.Hour)
	})
	t.Run("a stored fact says that the access is there", func(t *testing.T) {
		j := jobsFixture(t)
		j.granted("20s")
		elsewhere := j.dana.with(func(c *core.Caller) { c.Thread = "other" })
		second := elsewhere.invoke("grant_admin", `{"login":"kim"}`).card()
		j.later(20 * time.Second)
		j.slack("U_SUE").approve(second).is(core.StatusCompleted)
		j.wantSent(revoke, grant)
		j.wantRevokedAfter(time.Hour)
	})
}

func TestStepKeepsItsTimedUndo(t *testing.T) {
	const step = `- {id: admin, tool: grant_admin, args: {login: "${{ args.login }}", period: 3h}}`
	approve := func(j *jobs) answer {
		card := j.onboard()
		j.dana.approve(card)
		return j.slack("U_SUE").approve(card)
	}
	t.Run("alone", func(t *testing.T) {
		j := jobsFixture(t, moreSteps, step)
		card := approve(j).is(core.StatusCompleted).Confirmation
		j.wantSent(create, grant)
		j.wantRevokedAfter(3 * time.Hour)
		j.wantSteps(card, core.StateSucceeded, "succeeded undone")
	})
	t.Run("and a rollback leaves an earlier grant its time", func(t *testing.T) {
		j := jobsFixture(t, moreSteps, step+"\n      - {id: note, tool: note, args: {about: x}}", stops, rollsBack)
		j.granted("1h")
		j.answers("POST /notes/x?about=x", http.StatusConflict)
		approve(j).fails(core.CodeAPIError)
		j.wantSent(create, grant, "POST /notes/x?about=x", deleteNew)
		j.wantRevokedAfter(time.Hour)
	})
}

func TestRestoreKeepsOnlyTheUndosThatAreNotDue(t *testing.T) {
	t.Run("not due", func(t *testing.T) {
		j := jobsFixture(t)
		j.granted("1h")
		j.restore()
		j.later(2 * time.Hour)
		j.wantSent(revoke)
	})
	t.Run("overdue", func(t *testing.T) {
		j := jobsFixture(t)
		j.granted("1h")
		j.wait(2 * time.Hour)
		j.restore()
		j.later(0)
		j.wantSent()
		j.wantAlarm("MAY NOT BE UNDONE")
	})
	t.Run("its timer erased", func(t *testing.T) {
		j := jobsFixture(t)
		card := j.askForAdmin("1h")
		j.restore()
		j.slack("U_SOL").settle(card, core.StateSucceeded)
		j.wantAlarm("MAY NOT BE UNDONE")
	})
}
