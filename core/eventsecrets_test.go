package core_test

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/countersign-bot/countersign/internal/audit"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/state"
)

// Some senders repeat their credential in the body, and an alert may quote the request that failed.
func TestCredentialInAnEventReachesNoCardOrTrail(t *testing.T) {
	j := hooksFixture(t, `{tool: lock_account, picks: {account: "${{ item.account }}"}}`, `{tool: create_account, args: {login: "${{ item.says }}"}}`)
	const token = "cron-token-0123456789"
	event := `{"key":"a","status":"firing","says":"sent ` + token + `"}`
	j.fire("intrusions", event)
	j.fire("alerts", event)
	cards, _ := json.Marshal(append(j.slack("U_SUE").waiting(1), *j.dana.press(j.posted(1)[0].Offers[0]).card()))
	var export bytes.Buffer
	if err := audit.WriteJSONLines(&export, backend.Of(j.Engine).Store.Audit(t.Context(), state.AuditFilter{})); err != nil {
		t.Fatal(err)
	}
	wantNone(t, "the cards and the trail", string(cards)+export.String(), token)
}
