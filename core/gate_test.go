package core_test

import (
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
)

const gate = `
agents:
  ci: {token_env: CRON_TOKEN, approvers: [leads], channel: "slack:channel:C_OPS"}
tools:
  release:
    effect: gate
    input: {type: object, properties: {version: {type: string}}, required: [version]}
    approval:
      summary: Release ${{ args.version }}
      rules: [{when: '${{ args.version == "2.0" }}', approvers: [security]}]
`

func gateFixture(t *testing.T) *jobs {
	return jobsFixture(t, "\ntools:\n", gate, "# top-level rules", `rules: [{when: '${{ tool.effect == "gate" && now().Hour() > 20 }}', deny: Too late.}]`)
}

func TestGateIsItsApproval(t *testing.T) {
	j := gateFixture(t)
	ci, lea := j.agent("ci"), j.slack("U_LEA")
	card := ci.invoke("release", `{"version":"2.0"}`).card()
	if !card.Gate || card.Editable || card.Request.URL != "" || card.Summary != "Release 2.0" {
		t.Errorf("the card is %+v", card)
	}
	ci.approve(card).fails(core.CodeForbidden)
	lea.approve(card).is(core.StatusNeedsConfirmation)
	j.slack("U_SUE").approve(card).is(core.StatusCompleted)
	if kinds, _ := j.audit(card); strings.Join(kinds, " ") != "requested approved approved succeeded" || len(j.now(card).Actions) > 0 {
		t.Errorf("its trail is %v, and it offers %v", kinds, j.now(card).Actions)
	}

	own := j.dana.invoke("release", `{"version":"1.0"}`).card()
	j.dana.edit(own, `{"version":"2.0"}`).fails(core.CodeInvalidInput)
	j.wait(11*time.Hour + 30*time.Minute)
	late := ci.invoke("release", `{"version":"1.0"}`).card()
	j.wait(40 * time.Minute)
	lea.approve(late).fails(core.CodeForbidden).says("Too late")
	j.wantSent()
}

func TestGateFromABackupCannotBeSettledAsPassed(t *testing.T) {
	j := gateFixture(t)
	card := j.agent("ci").invoke("release", `{"version":"2.0"}`).card()
	j.restore()
	j.slack("U_LEA").settle(card, core.StateSucceeded).fails(core.CodeStale)
	j.wantState(card, core.StateCancelled)
}

func TestAwaitEndsWithTheCardOnAnyReplica(t *testing.T) {
	j := gateFixture(t)
	for _, deciding := range []*fixture{j.fixture, j.replica()} {
		card := j.agent("ci").invoke("release", `{"version":"1.0"}`).card()
		await := func(wait time.Duration) core.State {
			result, _ := j.Await(t.Context(), core.AwaitRequest{Confirmation: card.ID, Wait: wait})
			return result.Confirmation.State
		}
		ended := make(chan core.State)
		go func() { ended <- await(time.Hour) }()
		if state := await(300 * time.Millisecond); state != core.StatePending {
			t.Fatalf("it is %s", state)
		}
		deciding.slack("U_LEA").approve(card)
		if state := <-ended; state != core.StateSucceeded {
			t.Fatalf("it is %s", state)
		}
	}
}
