package core_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/keyring"
)

func TestGrantTakesOverOnlyWithinItsAPI(t *testing.T) {
	const input = `input: {type: object, properties: {login: {type: string}}, required: [login]}`
	j := jobsFixture(t, "apis:\n", `apis:
  sandbox: {base_url: "${{ env.API }}", auth: {type: bearer, token_env: SHOP_TOKEN}}
`, "  silence:\n", `  grant_in_sandbox:
    description: Make someone an administrator of the sandbox.
    `+input+`
    request: {api: sandbox, method: PUT, path: "/admins/${{ args.login }}"}
    undo: {tool: revoke_in_sandbox, args: {login: "${{ args.login }}"}, after: 2h}
  revoke_in_sandbox:
    routable: false
    `+input+`
    request: {api: sandbox, method: DELETE, path: "/admins/${{ args.login }}"}
  silence:
`)
	j.granted("1h")
	j.dana.approve(j.dana.invoke("grant_in_sandbox", `{"login":"kim"}`).card())
	j.wantSent(grant)
	j.later(time.Hour)
	j.wantSent(revoke)
	j.later(time.Hour)
	j.wantSent(revoke)
}

// Without its undo, the grant could leave just after the earlier one's, and never end.
func TestGrantOverAnEarlierOneNeedsItsUndosAllow(t *testing.T) {
	j := jobsFixture(t, "# revoke_admin", "allow: {roles: [oncall]}")
	j.slack("U_SUE").approve(j.slack("U_OLGA").invoke("grant_admin", `{"login":"kim"}`).card())
	j.wantSent(grant)
	j.dana.invoke("grant_admin", `{"login":"kim"}`).fails(core.CodeForbidden)
}

func TestGrantThatARestoreErasedStillEnds(t *testing.T) {
	t.Run("alone", func(t *testing.T) {
		j := jobsFixture(t)
		card := j.askForAdmin("1h")
		j.admin = true // It was approved and sent after the backup.
		j.restore()
		again := j.slack("U_SUE").approve(card).says("restored").card()
		again = j.dana.edit(again, `{"period":"2h"}`).card()
		j.slack("U_SUE").approve(again).is(core.StatusCompleted)
		j.wantSent(grant)
		j.wantRevokedAfter(2 * time.Hour)
	})
	t.Run("unless the access was there before", func(t *testing.T) {
		j := jobsFixture(t)
		j.admin = true
		card := j.askForAdmin("1h")
		j.restore()
		if again := j.slack("U_SUE").approve(card).card(); again.Undo != nil {
			t.Errorf("its undo is %+v", again.Undo)
		}
	})
}

func TestUndoWhoseKeyIsGoneIsLoud(t *testing.T) {
	j := jobsFixture(t)
	j.granted("1h")
	old, next := j.options.CredentialKeys, keyring.Generate()
	withKeys := func(keys string) { j.fixture = j.replica(func(f *fixture) { f.options.CredentialKeys = keys }) }
	withKeys(next + "," + old)
	withKeys(next)
	j.deliveries()
	told := func(over time.Duration) (count int) {
		for range over / (10 * time.Minute) {
			j.later(10 * time.Minute)
			j.later(0)
			for _, delivery := range j.deliveries() {
				if strings.Contains(string(delivery.Result), "BOT_CREDENTIAL_KEYS") {
					count++
				}
			}
		}
		return count
	}
	if before, after := told(50*time.Minute), told(90*time.Minute); before != 0 || after < 2 || after > 3 {
		t.Errorf("people were told %d times before it was due, and %d times after", before, after)
	}
	if told(24 * time.Hour); told(2*time.Hour) != 0 {
		t.Error("nobody can settle it, so the telling must end")
	}
	j.wantSent()
	withKeys(next + "," + old)
	j.later(time.Hour)
	j.later(0)
	j.wantSent(revoke)
}

func TestUndoWhoseAnswerCanNoLongerBeJudgedIsUnknown(t *testing.T) {
	const judged = `response: {failed_when: "${{ body.ok == false }}"}`
	j := jobsFixture(t, "# revoke_admin", judged)
	j.created = `{"ok":true}`
	j.granted("1h")
	j.created = `{"ok":false}`
	j.fixture = j.replica(editing("revoke_admin", "other_tool"))
	j.later(time.Hour)
	j.wantSent(revoke)
	j.wantAlarm("MAY NOT BE UNDONE")
}

func TestAfterWithNoValueIsAMistake(t *testing.T) {
	t.Parallel()
	_, err := config.Parse("bot.yaml", []byte(`version: 1
apis: {directory: {base_url: "http://127.0.0.1:1"}}
tools:
  revoke: {routable: false, request: {api: directory, method: DELETE, path: /admin}}
  grant:
    description: Grant.
    request: {api: directory, method: PUT, path: /admin}
    undo:
      tool: revoke
      after:
`), config.Options{})
	if err == nil || !strings.Contains(err.Error(), "after has no value") {
		t.Errorf("it says %v", err)
	}
}

func TestRollbackSendsAnUndoThatItsStepsShare(t *testing.T) {
	const steps = `- {id: admin, tool: grant_admin, each: [a, b], args: {login: kim}}
      - {id: note, tool: note, args: {about: x}}`
	const noted = "POST /notes/x?about=x"
	run := func(j *jobs) *core.Confirmation {
		card := j.onboard()
		j.dana.approve(card)
		j.slack("U_SUE").approve(card).fails(core.CodeAPIError)
		return card
	}
	t.Run("a later step fails", func(t *testing.T) {
		j := jobsFixture(t, moreSteps, steps, stops, rollsBack)
		j.answers(noted, http.StatusConflict)
		j.wantSteps(run(j), core.StateFailed, "undone undone undone failed")
		j.later(24 * time.Hour)
		j.wantSent(create, grant, grant, noted, revoke, deleteNew)
	})
	t.Run("the one that took it over fails", func(t *testing.T) {
		j := jobsFixture(t, moreSteps, steps, stops, rollsBack)
		j.while(grant, func() { j.answers(grant, http.StatusConflict) })
		j.wantSteps(run(j), core.StateFailed, "undone undone failed skipped")
		j.wantSent(create, grant, grant, revoke, deleteNew)
	})
	t.Run("but not with an earlier card", func(t *testing.T) {
		j := jobsFixture(t, moreSteps, steps, stops, rollsBack)
		j.granted("30m")
		j.answers(noted, http.StatusConflict)
		run(j)
		j.wantSent(create, grant, grant, noted, deleteNew)
		j.wantRevokedAfter(30 * time.Minute)
	})
}

func TestTryAgainNamesWhatStandsOnAnUndoneStep(t *testing.T) {
	j := jobsFixture(t, stops, rollsBack)
	j.answers(joinOps, http.StatusConflict)
	j.answers(leaveWeb, http.StatusConflict)
	card := j.onboard("web", "ops")
	j.dana.approve(card)
	j.dana.retry(card).says("does not do them again: Step 2, Add to team")
}
