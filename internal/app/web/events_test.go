package web_test

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/app/web/operator"
	"github.com/countersign-bot/countersign/internal/app/web/playground"
	"github.com/countersign-bot/countersign/store/memory"
)

const hookedBot = `
version: 1
roles:
  leads: [slack:group:S1]
  hooks: [hook:user:fraud]
apis:
  shop: {base_url: "%s"}
tools:
  hold_order:
    routable: false
    input: {type: object, properties: {id: {type: integer}}, required: [id]}
    request: {api: shop, method: POST, path: "/orders/${{ args.id }}/hold"}
  release:
    description: Allow a release.
    effect: gate
hooks:
  complaints:
    auth: {type: bearer, token_env: HOOK_TOKEN}
    channel: slack:channel:C_SHOP
    text: ${{ item.says }}
    offer: {label: Hold it, tool: hold_order, args: {id: "${{ item.id }}"}}
    approvers: [leads]
  fraud:
    auth: {type: hmac, header: X-Signature, secret_env: HOOK_TOKEN}
    channel: slack:channel:C_SHOP
    ask: {tool: hold_order, args: {id: "${{ item.id }}"}}
    approvers: [leads]
`

const hookToken = "the-token-of-the-hooks"

func hookedCatalog(t *testing.T, api *markupShop) *config.Catalog {
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	compiled, err := config.Parse("bot.yaml", fmt.Appendf(nil, hookedBot, server.URL), config.Options{LookupEnv: func(string) (string, bool) { return hookToken, true }})
	must(t, err)
	return compiled
}

func TestPlaygroundPlaysAnEventAndAGate(t *testing.T) {
	inParallel(t)
	api := &markupShop{}
	b := play(t, playground.Options{Catalog: hookedCatalog(t, api)})
	b.press("#hooks button", "complaints")
	b.keys(fmt.Sprintf(`{"id": 2, "says": %q`, markup) + "\r")
	b.see("#problem", "one JSON value")
	b.keys("}\r")
	b.see("blockquote", markup)
	b.press(".message button", "Hold it")
	b.see(".card", "1 from leads")
	b.look("event")
	api.expect(t)
	b.press("#people button", "Leads 1")
	b.press(".card button", "Approve")
	b.see(`.card[data-tone="success"]`, "Approved by Leads 1")
	api.expect(t, "POST /orders/2/hold ")

	b.press("#tools button", "Release")
	b.see(".card", "This is a gate")
	b.see("#steps", "Awaits approval")
	if evaluate[bool](b, `document.querySelector("#steps pre") !== null || document.querySelector("#people").textContent.includes("Fraud")`) {
		t.Error("a gate has a request in its trace, or a hook is among the people")
	}
	b.expectNoMarkup()

	b.say(`/event fraud {"id": 7}`)
	b.see("#steps h3", "Asked by the hook fraud")
	b.see("#steps pre", "/orders/7/hold")
}

func TestOperatorSeesHooksAndGates(t *testing.T) {
	engine, err := core.New(t.Context(), core.Options{Catalog: hookedCatalog(t, &markupShop{}), Store: memory.New(memory.Options{}), Logger: quiet(t)})
	must(t, err)
	engine.Attach("slack", nil)
	o := office{desk: desk{t, engine, operator.Handler(engine, operator.Options{Token: "secret", Logger: quiet(t)})}}
	_, err = engine.Event(t.Context(), core.EventRequest{Hook: "fraud", Body: []byte(`{"id": 7}`)})
	must(t, err)
	lead := core.Caller{Platform: "slack", User: "U1", Groups: []string{"S1"}}
	inbox, err := engine.Inbox(t.Context(), lead)
	if err != nil || len(inbox.Waiting) != 1 {
		t.Fatal(inbox, err)
	}
	pages := o.reads("/ops/", "the hook fraud") + o.reads("/ops/audit", "the hook fraud") +
		o.reads("/ops/confirmations/"+inbox.Waiting[0].ID, "Requested by the hook fraud", "From the hookfraud", "1 from leads") +
		o.reads("/ops/catalog", "Gatesends nothing", "only other tools and hooks", "fraudslack:channel:C_SHOPauthentication: hmac",
			"by a button of the hook complaints, in slack:channel:C_SHOP; that needs 1 from leads", "the hook fraud asks by itself, as hook:user:fraud")
	for _, wrong := range []string{"through", "This is a gate", hookToken} {
		if strings.Contains(pages, wrong) {
			t.Errorf("%q is in:\n%s", wrong, pages)
		}
	}
	o.reads("/ops/confirmations/"+o.approved("release", nil), "This is a gate", "Approved by")
}
