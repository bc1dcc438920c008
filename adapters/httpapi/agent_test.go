package httpapi_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/countersign-bot/countersign/adapters/httpapi"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/store/memory"
)

const agents = `
  release:
    description: Allow a release.
    effect: gate
    input: {type: object, properties: {version: {type: string}, hosts: {type: integer}}, required: [version]}
    approval: {summary: "Release ${{ args.version }} to ${{ (args?.hosts ?? 0) + 1 }}"}
agents:
  ci: {token_env: ci, approvers: [finance], channel: "http:channel:ops"}
  cron: {token_env: cron, approvers: [finance], channel: "http:channel:ops"}
`

const release = `{"session":"s","tool":"release","typed":{"version":"1.10"}}`

func (h *host) asAgent(name string) *host {
	agent := *h
	agent.authorization, agent.agent = "Bearer "+name+"-0123456789", true
	return &agent
}

func by(user string, card core.Result) string {
	return `{"user":"` + user + `","confirmation":"` + card.Confirmation.ID + `"}`
}

func TestAgentCanOnlyAsk(t *testing.T) {
	t.Parallel()
	h := newHost(t, agents)
	ci := h.asAgent("ci")
	ci.handler = httpapi.Handler(h.engine, httpapi.Options{})
	card := ci.call("POST /v1/invoke", release, 200, `"agent":"ci"`)
	for _, route := range httpapi.Routes() {
		if slices.Contains([]string{"invoke", "answer", "select", "search", "cancel"}, route[strings.LastIndex(route, "/")+1:]) {
			for _, field := range []string{`"user":"fay"`, `"user":""`, `"name":"Fay"`, `"context":{}`, `"tokens":{}`} {
				ci.call(route, `{"session":"s",`+field+`}`, 400, "An agent cannot give")
			}
		} else {
			ci.call(route, by("fay", card), 403, "can only invoke")
		}
	}
	ci.call("GET /v1/confirmations/"+card.Confirmation.ID, "", 200, `"state":"pending"`)
	for _, ci.authorization = range []string{"", "Bearer ", "Bearer t"} {
		ci.call("POST /v1/invoke", release, 401, "forbidden")
	}
	h.handler = httpapi.Handler(h.engine, httpapi.Options{Token: "ci-0123456789"})
	h.asAgent("ci").call("POST /v1/confirm", by("fay", card), 403, "can only invoke")
}

func TestAgentsSessionsAndCardsAreItsOwn(t *testing.T) {
	t.Parallel()
	h := newHost(t, agents)
	ci, cron := h.asAgent("ci"), h.asAgent("cron")
	card := ci.call("POST /v1/invoke", release, 200, "needs_confirmation")
	if other := ci.call("POST /v1/invoke", strings.Replace(release, `"s"`, `"s2"`, 1), 200, ""); other.Confirmation.ID == card.Confirmation.ID {
		t.Error("two sessions share a card")
	}
	cron.call("POST /v1/cancel", `{"session":"s"}`, 200, "replied")
	h.call("POST /v1/cancel", `{"user":"ci","session":"s"}`, 200, "replied")
	persons := h.call("POST /v1/invoke", sam+`"tool":"release","args":{"version":"1"}}`, 200, "needs_confirmation")
	h.call("POST /v1/reject", by("sam", persons), 200, "rejected")
	for _, id := range []string{card.Confirmation.ID, persons.Confirmation.ID} {
		cron.call("GET /v1/confirmations/"+id+"?wait=1m", "", 403, "that it asked for")
		if refused := cron.call("POST /v1/cancel", `{"confirmation":"`+id+`"}`, 403, "that it asked for"); refused.Confirmation != nil {
			t.Errorf("another's card is shown: %s", cron.last.Body)
		}
	}
	ci.call("POST /v1/cancel", `{"confirmation":"`+card.Confirmation.ID+`"}`, 200, `"state":"cancelled"`)
}

func TestAgentIsNotShownTheRequest(t *testing.T) {
	t.Parallel()
	h := newHost(t, plans+agents)
	ci := h.asAgent("ci")
	hidden := func() {
		t.Helper()
		for _, secret := range []string{"/orders/", "Order total", "card_number", `"request"`, `"hash"`} {
			if strings.Contains(ci.last.Body.String(), secret) {
				t.Errorf("it is shown %s in %s", secret, ci.last.Body)
			}
		}
	}
	ci.call("POST /v1/invoke", `{"session":"s","tool":"refund_order","args":{"email":"ada@example.com"}}`, 200, `"missing":[{"name":"amount"`)
	menu := ci.call("POST /v1/answer", `{"session":"s","typed":{"amount":"2"}}`, 200, "needs_selection").Selection
	menu = ci.call("POST /v1/search", `{"session":"s","selection":"`+menu.ID+`","query":"jug"}`, 200, "Milk jug").Selection
	card := ci.call("POST /v1/select", `{"session":"s","selection":"`+menu.ID+`","option":"`+menu.Options[0].ID+`"}`, 200, "Waiting for")
	hidden()
	h.call("POST /v1/confirm", by("fay", card), 200, "completed")
	ci.call("GET /v1/confirmations/"+card.Confirmation.ID, "", 200, `"refunded":2`)
	hidden()
	ci.call("POST /v1/cancel", `{"confirmation":"`+card.Confirmation.ID+`"}`, 409, "stale")
	hidden()
	ci.call("POST /v1/invoke", `{"session":"s","tool":"refund_each","args":{"email":"ada@example.com"},"picks":{"orders":[1001]}}`, 200, `"steps":[{"position":0`)
	hidden()
}

func TestWhatAnAgentIsShownIsBounded(t *testing.T) {
	t.Parallel()
	result := core.Result{
		Data: json.RawMessage(`"` + strings.Repeat("x", 16<<10) + `"`), Selection: &core.Selection{Options: make([]core.Option, 101)},
		Confirmation: &core.Confirmation{Steps: append(make([]core.Step, 59), core.Step{State: core.StateUnknown})},
	}
	shown := httpapi.ShownToAgent(result)
	if c := shown.Confirmation; shown.Data != nil || len(shown.Selection.Options) != 100 || !shown.Selection.Partial || c.StepsLeftOut != 10 || c.Steps[49].Position != 59 {
		t.Errorf("it is shown %d bytes, %d options and the steps %v", len(shown.Data), len(shown.Selection.Options), c.Steps)
	}
}

func TestTypedValuesAreReadByTheSchema(t *testing.T) {
	t.Parallel()
	h := newHost(t, agents)
	h.call("POST /v1/invoke", sam+`"tool":"release","typed":{"version":"1.10","hosts":"7"}}`, 200, `"arguments":{"hosts":7,"version":"1.10"}`)
	h.call("POST /v1/invoke", sam+`"tool":"release","typed":{"version":1.10}}`, 400, "values are strings")
	h.call("POST /v1/answer", sam+`"typed":null}`, 400, "missing")
}

func TestWaitOutlastsTheServersTimeouts(t *testing.T) {
	t.Parallel()
	h := newHost(t, agents)
	card := h.asAgent("ci").call("POST /v1/invoke", release, 200, "")
	path := "/v1/confirmations/" + card.Confirmation.ID
	for _, wait := range []string{"soon", "-1s", "30"} {
		h.call("GET "+path+"?wait="+wait, "", 400, "duration")
	}
	server := httptest.NewUnstartedServer(h.handler)
	server.Config.ReadHeaderTimeout, server.Config.ReadTimeout, server.Config.WriteTimeout = time.Minute, 300*time.Millisecond, 300*time.Millisecond
	server.Start()
	defer server.Close()
	get := func(wait string) string {
		request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+path+"?wait="+wait, nil))
		request.Header.Set("Authorization", "Bearer t")
		response, err := server.Client().Do(request)
		if err != nil {
			return err.Error()
		}
		defer response.Body.Close()
		return string(must(io.ReadAll(response.Body)))
	}
	ended := make(chan string, 1)
	go func() { ended <- get("24h") }()
	if text := get("700ms"); !strings.Contains(text, `"state":"pending"`) {
		t.Errorf("a short wait gave %s", text)
	}
	h.call("POST /v1/confirm", by("fay", card), 200, "completed")
	if text := <-ended; !strings.Contains(text, `"state":"succeeded"`) {
		t.Errorf("a long wait gave %s", text)
	}
}

func TestWaitEndsAfterAMinute(t *testing.T) {
	t.Parallel()
	compiled := compile(t, agents)
	synctest.Test(t, func(t *testing.T) {
		engine := must(core.New(t.Context(), core.Options{Catalog: compiled, Store: memory.New(memory.Options{})}))
		ci := (&host{t: t, engine: engine, handler: httpapi.Handler(engine, httpapi.Options{})}).asAgent("ci")
		card, began := ci.call("POST /v1/invoke", release, 200, ""), time.Now()
		ci.call("GET /v1/confirmations/"+card.Confirmation.ID+"?wait=10m", "", 200, `"state":"pending"`)
		if waited := time.Since(began); waited != time.Minute {
			t.Errorf("it waited %s of the test's clock", waited)
		}
		time.Sleep(time.Second) // The engine's watcher ends at its next look.
	})
}
