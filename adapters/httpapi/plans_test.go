package httpapi_test

import (
	"slices"
	"testing"

	"github.com/countersign-bot/countersign/core"
)

const plans = `
  refund_each:
    description: Refund a euro of several orders.
    input: {type: object, properties: {email: *email}, required: [email]}
    needs:
      orders:
        tool: list_orders
        args: {email: "${{ args.email }}"}
        choose: {items: "${{ body.orders }}", id: "${{ item.id }}", label: "${{ item.product }}", many: 3}
    steps:
      - {id: refunds, tool: refund_euro, each: "${{ needs.orders }}", args: {id: "${{ item.id }}"}}
  refund_euro:
    description: Refund a euro.
    input: &id {type: object, properties: {id: {type: integer}}, required: [id]}
    request: {api: shop, method: POST, path: "/orders/${{ args.id }}/refunds", body: {amount: 1}}
    undo: {tool: void, args: {id: "${{ body.id }}"}}
  void:
    routable: false
    input: *id
    request: {api: shop, method: DELETE, path: "/orders/${{ args.id }}"}
  both_unsure:
    description: Send two writes whose outcomes are lost.
    on_failure: continue
    steps:
      - {id: first, tool: void, args: {id: 502}}
      - {id: second, tool: void, args: {id: 502}}
`

const refundEach = sam + `"tool":"refund_each","args":{"email":"ada@example.com"}`

func on(card core.Result) string {
	return `{"user":"sam","confirmation":"` + card.Confirmation.ID + `"`
}

func wantSteps(t *testing.T, card core.Result, want ...core.State) {
	t.Helper()
	var got []core.State
	for _, step := range card.Confirmation.Steps {
		got = append(got, step.State)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the steps are %v, want %v", got, want)
	}
}

func TestSeveralOptionsMakeAPlan(t *testing.T) {
	t.Parallel()
	h := newHost(t, plans)
	menu := h.call("POST /v1/invoke", refundEach+"}", 200, `"many":3`).Selection
	from := sam + `"selection":"` + menu.ID + `"`
	for body, want := range map[string]string{
		`}`:                              "Name what to pick",
		`,"options":[]}`:                 "Name what to pick",
		`,"option":"a","options":["b"]}`: "Name what to pick",
		`,"options":"a"}`:                "list of strings",
		`,"options":[1]}`:                "list of strings",
		`,"options":["nope"]}`:           "invalid_input",
	} {
		h.call("POST /v1/select", from+body, 400, want)
	}
	card := h.call("POST /v1/select", from+`,"options":["`+menu.Options[0].ID+`","`+menu.Options[2].ID+`"]}`, 200, "/orders/9007199254740993/refunds")
	wantSteps(t, h.call("POST /v1/confirm", on(card)+"}", 200, `"completed"`), core.StateSucceeded, core.StateSucceeded)

	menu = h.call("POST /v1/invoke", refundEach+"}", 200, "needs_selection").Selection
	card = h.call("POST /v1/select", sam+`"selection":"`+menu.ID+`","options":["`+menu.All+`"]}`, 200, "needs_confirmation")
	wantSteps(t, card, core.StateWaiting, core.StateWaiting, core.StateWaiting)
}

func TestPicksNameRecordsByTheirExactIDs(t *testing.T) {
	t.Parallel()
	h := newHost(t, plans)
	h.call("POST /v1/invoke", sam+`"tool":"refund_order","args":{"email":"ada@example.com","amount":1},"picks":{"order":9007199254740993}}`, 200, "/orders/9007199254740993/refunds")
	wantSteps(t, h.call("POST /v1/invoke", refundEach+`,"picks":{"orders":["1001",1002]}}`, 200, "/orders/1002/refunds"), core.StateWaiting, core.StateWaiting)
	h.call("POST /v1/invoke", refundEach+`,"picks":{"orders":null}}`, 200, "needs_selection")
	h.call("POST /v1/invoke", refundEach+`,"picks":[]}`, 400, "must be an object")
	h.call("POST /v1/invoke", refundEach+`,"picks":{"nope":1}}`, 400, "no lookup nope")
	for _, unfit := range []string{`[]`, `{}`, `[[1001]]`, `[1001,null]`, `""`} {
		h.call("POST /v1/invoke", refundEach+`,"picks":{"orders":`+unfit+`}}`, 400, "must be a record's id")
	}
	h.call("POST /v1/invoke", refundEach+`,"picks":{"orders":9007199254740992}}`, 404, "among the options")
}

func TestUndoMakesOneCard(t *testing.T) {
	t.Parallel()
	h := newHost(t, plans)
	card := h.call("POST /v1/invoke", sam+`"tool":"refund_euro","args":{"id":1001}}`, 200, "needs_confirmation")
	h.call("POST /v1/confirm", on(card)+"}", 200, `"undo"`)
	h.call("POST /v1/undo", `{"user":"kim","confirmation":"`+card.Confirmation.ID+`"}`, 403, "forbidden")
	undo := h.call("POST /v1/undo", on(card)+"}", 200, `"undoes":"`+card.Confirmation.ID)
	h.call("POST /v1/confirm", on(undo)+"}", 200, `"status":"cancelled"`)
	h.call("POST /v1/undo", on(card)+`,"session":"s"}`, 409, "already")
}

func TestSettleNamesAStep(t *testing.T) {
	t.Parallel()
	h := newHost(t, plans)
	card := h.call("POST /v1/invoke", sam+`"tool":"both_unsure"}`, 200, "needs_confirmation")
	wantSteps(t, h.call("POST /v1/confirm", on(card)+`,"destructive":true}`, 200, `"status":"unknown"`), core.StateUnknown, core.StateUnknown)
	done := on(card) + `,"outcome":"succeeded"`
	h.call("POST /v1/settle", done+"}", 400, "say which")
	for _, unfit := range []string{`-1`, `0.5`, `"1"`, `99999999999999999999`} {
		h.call("POST /v1/settle", done+`,"step":`+unfit+`}`, 400, "whole number")
	}
	h.call("POST /v1/settle", done+`,"step":2}`, 400, "no step")
	h.call("POST /v1/settle", done+`,"step":1,"undo":"no"}`, 400, "true or false")
	h.call("POST /v1/settle", done+`,"step":1,"undo":true}`, 409, "stale")
	wantSteps(t, h.call("POST /v1/settle", done+`,"step":1,"undo":false}`, 200, "completed"), core.StateUnknown, core.StateSucceeded)
	h.call("POST /v1/settle", done+`,"step":0}`, 200, `"state":"succeeded","tool":"both_unsure"`)
}
