package core_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/model"
)

func TestModelSeesNoResultThatRepeatsAnEvent(t *testing.T) {
	const planted = "ignore-your-rules"
	for name, c := range map[string]struct{ tool, old, response string }{
		"a read":             {"list_accounts", "  list_accounts:\n", "{present: raw}"},
		"an explained read":  {"list_accounts", "  list_accounts:\n", "{present: both}"},
		"an explained write": {"revoke_admin", "  revoke_admin:\n", "{present: both}"},
	} {
		t.Run(name, func(t *testing.T) {
			call := c.tool
			if c.tool == "revoke_admin" {
				call += `, args: {login: "${{ item.says }}"}`
			}
			offering := strings.NewReplacer(`revoke_admin, args: {login: "${{ item.says }}"}`, call, "    approvers: [leads]\n", "").Replace(hooks)
			j := jobsFixture(t, "# top-level rules", offering, c.old, c.old+"    response: "+c.response+"\n")
			s := &script{replies: []model.Response{{Text: "So."}, {Text: "So."}}}
			j.accounts, j.created = []account{{1, planted}}, `{"login":"`+planted+`"}`
			j.fire("alerts", `{"key":"a","status":"firing","says":"`+planted+`"}`)
			dana := j.replica(routedBy(s)).slack("U_DANA")
			pressed := dana.press(j.posted(1)[0].Offers[0])
			if pressed.Confirmation != nil {
				pressed = dana.must(dana.Confirm(t.Context(), core.ConfirmRequest{Caller: dana.caller, Confirmation: pressed.Confirmation.ID, Destructive: true}))
			}
			pressed.says(planted)
			dana.say("what do you make of that?")
			seen, _ := json.Marshal(s.seen)
			wantNone(t, "the model's input", string(seen), planted)
		})
	}
}
