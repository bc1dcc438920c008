package httpapi_test

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/adapters/httpapi"
	"github.com/countersign-bot/countersign/configs"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/app/shop"
	"github.com/countersign-bot/countersign/store/memory"
)

const sam = `{"session":"s","user":"sam",`

// compile gives a variable that it does not know its name and ten digits.
func compile(t *testing.T, more string) *config.Catalog {
	orders := http.NewServeMux()
	orders.Handle("/", shop.New("shop-token"))
	orders.HandleFunc("/orders/502", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	api := httptest.NewServer(orders)
	t.Cleanup(api.Close)
	data, err := configs.FS.ReadFile("shop.yaml")
	if err != nil {
		t.Fatal(err)
	}
	env := map[string]string{"SHOP_URL": api.URL, "SHOP_TOKEN": "shop-token", "WEBHOOK_SECRET": webhookSecret}
	compiled, err := config.Parse("shop.yaml", append(data, more...), config.Options{LookupEnv: func(name string) (string, bool) { return cmp.Or(env[name], name+"-0123456789"), true }})
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

func newEngine(t *testing.T, more string) *core.Engine {
	engine, err := core.New(t.Context(), core.Options{Catalog: compile(t, more), Store: memory.New(memory.Options{})})
	if err != nil {
		t.Fatal(err)
	}
	return engine
}

type host struct {
	t             *testing.T
	handler       http.Handler
	engine        *core.Engine
	authorization string
	header        http.Header
	// agent means that the token is an agent's.
	agent bool
	last  *httptest.ResponseRecorder
}

func newHost(t *testing.T, more string) *host {
	engine := newEngine(t, more)
	return &host{t: t, engine: engine, handler: httpapi.Handler(engine, httpapi.Options{Token: "t"}), authorization: "bearer t"}
}

func (h *host) send(route, body string) {
	h.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request := httptest.NewRequestWithContext(h.t.Context(), method, path, io.MultiReader(strings.NewReader(body)))
	maps.Copy(request.Header, h.header)
	request.Header.Set("Authorization", h.authorization)
	h.last = httptest.NewRecorder()
	h.handler.ServeHTTP(h.last, request)
	h.checkDescribed(request, body)
}

// call checks the status, that the answer holds want, and that a refusal has the contract's shape.
func (h *host) call(route, body string, status int, want string) (result core.Result) {
	h.t.Helper()
	h.send(route, body)
	text := h.last.Body.String()
	err := json.Unmarshal([]byte(text), &result)
	if err != nil || h.last.Code != status || !strings.Contains(text, want) || result.Parts != nil ||
		(status >= 400) != (result.Status == core.StatusFailed && result.Error.Code != "" && result.Error.Message != "") {
		h.t.Fatalf("%s %.80s: %d %s (%v), want %d and %s", route, body, h.last.Code, text, err, status, want)
	}
	return result
}

func TestBodiesAreStrict(t *testing.T) {
	t.Parallel()
	h := newHost(t, "")
	for body, want := range map[string]string{
		``:                              "one JSON object",
		`[]`:                            "one JSON object",
		sam:                             "one JSON object",
		sam + `"text":"hi"`:             "one JSON object",
		sam + `"text":"hi"}{}`:          "nothing after it",
		sam + `"txt":"hi"}`:             `did you mean \"text\"`,
		sam + `"Text":"hi"}`:            "no field",
		sam + `"text":1}`:               "must be a string",
		sam + `"text":null}`:            "missing",
		sam + `"text":"a","user":"x"}`:  "twice",
		sam + `"text":"a","context":1}`: "must be an object",
		sam + "\"text\":\"\xff\"}":      "UTF-8",
		`{"user":"sam","text":"hi"}`:    `\"session\" is missing`,
	} {
		if result := h.call("POST /v1/chat", body, 400, want); result.Error.Code != core.CodeInvalidInput {
			t.Errorf("%s: %s", body, result.Error.Code)
		}
	}
	h.call("POST /v1/chat", "\uFEFF"+sam+`"text":"help","context":null}`+"\r\n", 200, `"replied"`)
	h.call("POST /v1/chat", sam+`"text":"`+strings.Repeat("x", 1<<20)+`"}`, 413, "1 MiB")
	h.call("POST /v1/chat", sam+`"text":"`+strings.Repeat("x", 20_000)+`"}`, 413, "too_large")
	h.call("POST /v1/cancel", `{"user":"sam"}`, 400, "Name what to cancel")
}

func TestRefusalsAreJSON(t *testing.T) {
	t.Parallel()
	h := newHost(t, "\nlimits: {messages_per_user: 1}\n")
	h.call("POST /v1/nope", "", 404, "not_found")
	h.call("GET /v1/confirmations/nope", "", 404, "not_found")
	h.call("GET /v1/confirmations/", "", 404, "not_found")
	h.call("GET /v1/credentials", "", 405, "DELETE or PUT")
	h.call("POST /v1/chat", sam+`"text":"help"}`, 200, "")
	h.call("POST /v1/chat", sam+`"text":"help"}`, 429, "rate_limited")
	if wait := h.last.Header().Get("Retry-After"); !strings.Contains(h.last.Body.String(), "in "+wait+" second") {
		t.Errorf("Retry-After %q beside %s", wait, h.last.Body)
	}
	for _, h.authorization = range []string{"", "t", "Bearer", "Bearer tt", "Basic t"} {
		h.call("POST /v1/chat", sam+`"text":"help"}`, 401, "forbidden")
	}
	h.handler, h.authorization = httpapi.Handler(newEngine(t, ""), httpapi.Options{}), "Bearer "
	h.call("POST /v1/chat", sam+`"text":"help"}`, 404, "is off")
}

func TestInboxSaysThatItGoesOnAndTakesACursor(t *testing.T) {
	t.Parallel()
	h := newHost(t, "\nlimits: {messages_per_user: 0, open_confirmations: 0}\n")
	for i := range 51 {
		menu := h.call("POST /v1/invoke", sam+`"tool":"refund_order","args":{"email":"ada@example.com","amount":`+strconv.Itoa(i+1)+`}}`, 200, "needs_").Selection
		if menu != nil {
			h.call("POST /v1/select", sam+`"selection":"`+menu.ID+`","option":"`+menu.Options[0].ID+`"}`, 200, "needs_confirmation")
		}
	}
	page := func(cursor, want string) (inbox core.Inbox) {
		h.call("POST /v1/inbox", sam+`"cursor":"`+cursor+`"}`, 200, want)
		if err := json.Unmarshal(h.last.Body.Bytes(), &inbox); err != nil {
			t.Fatal(err)
		}
		return inbox
	}
	page("", "There are more")
	first := page("", `"more":true`)
	if last := page(first.Cursor, `"completed","waiting"`); len(first.Asked) != 50 || len(last.Asked) != 1 || last.Cursor != "" || strings.Contains(h.last.Body.String(), `"more`) {
		t.Errorf("%d on the first page, and then %s", len(first.Asked), h.last.Body)
	}
	h.call("POST /v1/inbox", sam+`"cursor":"\u0000"}`, 400, "cursor")
}

func TestEveryStepOfARefund(t *testing.T) {
	t.Parallel()
	h := newHost(t, "")
	h.call("POST /v1/tools", `{"user":"sam","query":"refund"}`, 200, `"refund_order"`)
	h.call("POST /v1/invoke", sam+`"tool":"get_order","args":{"order_id":9007199254740993}}`, 200, `"id":9007199254740993`)
	h.call("POST /v1/invoke", sam+`"tool":"refund_order"}`, 200, "needs_input")
	menu := h.call("POST /v1/answer", sam+`"args":{"email":"ada@example.com","amount":99.50}}`, 200, "needs_selection").Selection
	pick := func(menu *core.Selection, i int) string {
		return sam + `"selection":"` + menu.ID + `","option":"` + menu.Options[i].ID + `"}`
	}
	h.call("POST /v1/select", pick(menu, 0), 200, "/orders/1001/refunds")
	menu = h.call("POST /v1/back", sam+`"name":"Sam"}`, 200, "needs_selection").Selection
	menu = h.call("POST /v1/search", sam+`"selection":"`+menu.ID+`","query":"jug"}`, 200, "Milk jug").Selection
	on := func(result core.Result) string {
		return sam + `"confirmation":` + strconv.Quote(result.Confirmation.ID)
	}
	card := h.call("POST /v1/select", pick(menu, 0), 200, "/orders/9007199254740993/refunds")
	h.call("POST /v1/inbox", `{"user":"sam"}`, 200, card.Confirmation.ID)
	h.call("POST /v1/inbox", `{"user":"kim"}`, 200, `"waiting":[],"asked":[]`)
	h.call("POST /v1/reveal", on(card)+"}", 200, `99.50`)
	h.call("POST /v1/confirm", on(card)+"}", 502, "api_error") // It is more than the jug cost.
	h.call("GET /v1/confirmations/"+card.Confirmation.ID, "", 200, `{"id":"`+card.Confirmation.ID+`","state":"failed"`)
	h.call("POST /v1/settle", on(card)+`,"outcome":"succeeded"}`, 409, "stale")
	card = h.call("POST /v1/retry", on(card)+"}", 200, "needs_confirmation")
	card = h.call("POST /v1/edit", on(card)+`,"args":{"amount":4}}`, 200, "needs_confirmation")
	for range 2 {
		h.call("POST /v1/confirm", on(card)+`,"request_id":"r1"}`, 200, `"refunded":4`)
	}
	h.call("POST /v1/reject", on(card)+`,"reason":"late"}`, 409, "stale")
	h.call("PUT /v1/credentials", `{"user":"sam","api":"shop","token":"x"}`, 400, "personal tokens")
	h.call("DELETE /v1/credentials", `{"user":"sam","api":"nope"}`, 404, "not_found")
}

func TestOverrideAndDenial(t *testing.T) {
	t.Parallel()
	h := newHost(t, `
  ship:
    description: Ship an order.
    input: {type: object, properties: {order_id: {type: integer}}}
    request: {api: shop, method: POST, path: /nowhere}
    approval:
      override: {roles: [finance]}
      rules: [{when: "${{ args.order_id == 1 }}", deny: Not that one.}, {approvers: [finance], quorum: 2}]
`)
	h.call("POST /v1/invoke", sam+`"tool":"ship","args":{"order_id":1}}`, 403, `"message":"Not that one.","denied":true`)
	card := h.call("POST /v1/invoke", sam+`"tool":"ship","args":{"order_id":9007199254740993}}`, 200, `"arguments":{"order_id":9007199254740993}`)
	by := func(user, override string) string {
		return `{"user":"` + user + `","confirmation":"` + card.Confirmation.ID + `","override":` + override + "}"
	}
	h.call("POST /v1/confirm", by("fay", `""`), 400, "needs a reason")
	h.call("POST /v1/confirm", by("fay", `true`), 400, "override")
	h.call("POST /v1/confirm", by("sam", `"outage"`), 403, "Only people in finance")
	h.call("POST /v1/confirm", by("fay", `"outage"`), 502, `"reason":"outage"`)
}
