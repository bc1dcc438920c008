package web_test

import (
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/audit"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/state"
)

func TestOperatorPagesAndTrailHoldNoPathSecretOrShortEcho(t *testing.T) {
	t.Parallel()
	b := newBranch(t)
	refused := b.ask("sam", "unlock", values{"pin": "4821", "fail": true}, "sam")
	done := b.ask("sam", "unlock", values{"pin": "4821"}, "sam")
	plan := b.ask("sam", "two_notes", values{"text": "x"}, "sam")
	b.reads("/ops/confirmations/"+refused, "PIN[redacted] is wrong for card 148210", "/api/v1/••••/unlock")
	b.reads("/ops/confirmations/"+done, "Done")
	result, err := b.engine.Confirmation(t.Context(), core.ConfirmationRequest{Confirmation: done})
	if must(t, err); strings.Count(result.Confirmation.Note, "[redacted]") != 2 {
		t.Errorf("the card says %q", result.Confirmation.Note)
	}
	b.reads("/ops/confirmations/"+plan, "Step 2: done", "/api/v1/••••/notes")
	parts := backend.Of(b.engine)
	for event, err := range parts.Store.Audit(t.Context(), state.AuditFilter{}) {
		must(t, err)
		if detail := string(event.Detail); strings.Contains(detail, branchPathKey) || strings.Contains(detail, "N4821") || strings.Contains(detail, " 4821") {
			t.Errorf("the trail holds %s", detail)
		}
	}
	report, err := audit.Verify(t.Context(), parts.Store, parts.Keys, audit.Anchor{})
	if err != nil || len(report.Faults)+len(report.Breaks) > 0 {
		t.Errorf("verifying gave %+v, %v", report, err)
	}

	b.stored("old", core.Request{Method: "POST", URL: b.api + "/api/v1/" + branchPathKey + "/notes"})
	for _, id := range []string{refused, done, plan, "old"} {
		b.omits("/ops/confirmations/"+id, branchPathKey)
	}
	b.finds("q=sesame&match=part")
}

func TestOperatorTimelineSaysWhatTheBotDid(t *testing.T) {
	t.Parallel()
	b := newBranch(t)
	edited := b.ask("dana", "block_card", values{"text": "kim"})
	result, err := b.engine.Edit(t.Context(), core.EditRequest{Caller: as("dana"), Confirmation: edited, Args: values{"text": "lee"}})
	b.carded("dana", result, err)
	b.reads("/ops/confirmations/"+edited, "Edit finished with a new pick by Dana")
	refreshed := b.ask("dana", "block_card", values{"text": "stale"}, "dana")
	b.reads("/ops/confirmations/"+refreshed, "New card made when Dana acted on it")
	retried := b.ask("sam", "unlock", values{"pin": "4821", "fail": true}, "sam")
	_, err = b.engine.Retry(t.Context(), core.ConfirmationRequest{Caller: as("sam"), Confirmation: retried})
	must(t, err)
	b.reads("/ops/confirmations/"+retried, "Tried again by Sam")

	dropped := b.ask("sam", "pay", values{"to": "kim", "amount": 600}, "fay")
	b.reload("http:user:fay, ", "")
	b.approve(dropped, "finn")
	b.reads("/ops/confirmations/"+dropped, "Approval dropped by the bot: that of Fay no longer counts")
}

func TestOperatorPendingRowsFollowRulesAndRoles(t *testing.T) {
	t.Parallel()
	b := newBranch(t)
	staged := b.ask("sam", "pay", values{"to": "kim", "amount": 6000}, "fay")
	b.ask("dana", "block_card", values{"text": "kim"})
	b.reads("/ops/", "for 1 from finance; then 1 from legal")
	b.omits("/ops/", "no longer", "will not be sent")

	b.reload("http:user:fay, ", "", "tellers: [http:user:dana]", "tellers: [http:user:tom]")
	b.reads("/ops/", "The approval of Fay no longer counts", "for 2 from finance; then 1 from legal", "Its requester may no longer ask for it")
	b.reads("/ops/confirmations/"+staged, "The approval of Fay no longer counts", "for 2 from finance", "1 from legal, in stage 2")
	b.reload("http:user:fay, http:user:finn", "http:user:sam")
	b.reads("/ops/", "only 1")
	b.reload("quorum: 2", "quorum: 3")
	b.reads("/ops/", "Its tool or its rules have changed")

	// Looking has dropped no vote.
	b.reload()
	b.reads("/ops/", "for 1 from finance; then 1 from legal")
}

func TestOperatorCatalogSaysWhoMayAsk(t *testing.T) {
	t.Parallel()
	b := newBranch(t)
	b.reads("/ops/catalog",
		"POST to bank anyone in http:channel:support or slack:channel:C0GENERALand tellers, for list_cards"+
			"the agent coder, as dana the requester",
		"any user of the botthe agent coder, as danathe agent cron", "coderacts for danaeach write needs 1 from finance", "fayslack:user:U02discord:user:102",
		"asks for noteneeds 1 from legal", "1 from legal, in stage 2")
	b.reload("    title: Leave a memo\n", "    title: Leave a memo\n    allow: {roles: [tellers]}\n", "ask: {tool: note,", "ask: {tool: post_form,")
	b.reads("/ops/catalog", "on failure, stop tellers, for notethe agent coder, as dana the requester")
	b.reload("    description: Post a form.\n", "    description: Post a form.\n    undo: {tool: block_card, args: {text: x}, after: 1h}\n")
	b.reads("/ops/catalog", "slack:channel:C0GENERAL, for block_cardand tellers, for list_cardsthe agent coder, as dana the requester")
	b.reload("\napis:", "\nallow: {channels: [\"http:channel:support\"]}\napis:")
	b.reads("/ops/catalog", "anyone in http:channel:support, for the whole bot")
	b.omits("/ops/catalog", "any user of the bot", "the agent", branchPathKey)
}
