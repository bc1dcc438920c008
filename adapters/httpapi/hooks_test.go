package httpapi_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/countersign-bot/countersign/adapters/httpapi"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
)

const (
	webhookSecret = "whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY="
	hooks         = `
hooks:
  alerts:
    auth: {type: bearer, token_env: ALERTS_TOKEN}
    channel: http:channel:s
    text: ${{ body.text }}
    offer: [{label: Look, tool: get_order, args: {order_id: 1001}}]
  git: {auth: {type: hmac, header: X-Signature, prefix: sha256=, secret_env: GIT_SECRET}, channel: "http:channel:s", text: "${{ body.text }}"}
  billing: {auth: {type: standard_webhooks, secret_env: WEBHOOK_SECRET}, channel: "http:channel:s", text: "${{ body.text }}"}
`
)

func (h *host) wantEvents(want string) {
	h.t.Helper()
	var texts []string
	for _, event := range must(h.engine.Events(h.t.Context(), core.Caller{Platform: "http", User: "sam", Channel: "s"})) {
		texts = append(texts, event.Text)
	}
	if got := strings.Join(texts, " "); got != want {
		h.t.Errorf("the events are %q, want %q", got, want)
	}
}

func TestHookTakesOnlyItsOwnToken(t *testing.T) {
	t.Parallel()
	h := newHost(t, strings.Replace(hooks, "    text:", "    rate: 3\n    text:", 1))
	for _, h.authorization = range []string{"", "Bearer", "Bearer t", "Bearer ALERTS_TOKEN", "Basic ALERTS_TOKEN-0123456789"} {
		h.call("POST /hooks/alerts", `{"text":"stranger"}`, 401, "forbidden")
	}
	h.authorization = "Bearer ALERTS_TOKEN-0123456789"
	h.call("POST /v1/tools", `{"user":"sam"}`, 401, "forbidden")
	h.handler = httpapi.Handler(h.engine, httpapi.Options{})
	h.call("POST /hooks/git", `{"text":"stranger"}`, 401, "signature")
	h.call("POST /hooks/nope", `{}`, 404, "no such hook")
	h.call("GET /hooks/alerts", ``, 405, "POST")
	h.call("POST /hooks/alerts", `"`+strings.Repeat("x", core.MaxEventBytes)+`"`, 413, "1 MiB")
	h.call("POST /hooks/alerts", `text=a`, 400, "JSON")
	h.call("POST /hooks/alerts", `{"text":"a"}`, 202, "completed")
	h.call("POST /hooks/alerts", `{"text":"a"}`+strings.Repeat(" ", core.MaxEventBytes-12), 202, "completed")
	h.call("POST /hooks/alerts", `{"text":"b"}`, 429, "rate_limited")
	if wait, err := strconv.Atoi(h.last.Header().Get("Retry-After")); err != nil || wait < 1 || wait > 60 {
		t.Errorf("Retry-After is %d (%v)", wait, err)
	}
	h.wantEvents("a")
}

func TestHookChecksAnHMAC(t *testing.T) {
	t.Parallel()
	h := newHost(t, hooks)
	sign := func(secret, body string) string {
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write([]byte(body))
		return hex.EncodeToString(mac.Sum(nil))
	}
	const secret, body = "GIT_SECRET-0123456789", `{"text":"a"}`
	good := sign(secret, body)
	for _, wrong := range []string{"", "sha256=", good, "sha256=" + good[:62], "sha256=" + good + "zz", "sha256=" + sign("other", body), "sha256=" + sign(secret, body+" ")} {
		h.header = http.Header{"X-Signature": {wrong}}
		h.call("POST /hooks/git", body, 401, "signature")
	}
	h.wantEvents("")
	for _, right := range []string{good, strings.ToUpper(good)} {
		h.header = http.Header{"X-Signature": {"sha256=" + right}}
		h.call("POST /hooks/git", body, 202, "")
	}
	h.wantEvents("a")
}

func TestHookChecksAStandardWebhookAndItsTime(t *testing.T) {
	t.Parallel()
	h := newHost(t, hooks)
	send := func(signed, body string, age time.Duration, status int) {
		t.Helper()
		at := time.Now().Add(-age)
		h.header = http.Header{
			"Webhook-Id": {"msg_1"}, "Webhook-Timestamp": {strconv.FormatInt(at.Unix(), 10)},
			"Webhook-Signature": {"v1,b2xk " + must(must(standardwebhooks.NewWebhook(webhookSecret)).Sign("msg_1", at, []byte(signed)))},
		}
		h.call("POST /hooks/billing", body, status, "")
	}
	send(`{"text":"a"}`, `{"text":"changed"}`, 0, 401)
	send(`{"text":"old"}`, `{"text":"old"}`, 6*time.Minute, 401)
	send(`{"text":"early"}`, `{"text":"early"}`, -10*time.Minute, 401)
	send(`{"text":"a"}`, `{"text":"a"}`, time.Minute, 202)
	h.wantEvents("a")
}

func TestHooksFollowAReload(t *testing.T) {
	t.Parallel()
	h := newHost(t, "")
	h.authorization = "Bearer ALERTS_TOKEN-0123456789"
	for _, step := range []struct {
		more   string
		status int
	}{{hooks, 202}, {strings.Replace(hooks, "ALERTS_TOKEN", "NEW_TOKEN", 1), 401}, {"", 404}} {
		if err := h.engine.Reload(t.Context(), compile(t, step.more), core.Models{}); err != nil {
			t.Fatal(err)
		}
		h.call("POST /hooks/alerts", `{"text":"a"}`, step.status, "")
	}
}

func TestHostListsEventsAndPressesAnOffer(t *testing.T) {
	t.Parallel()
	h := newHost(t, strings.Replace(hooks, "get_order, args: {order_id: 1001}", "cancel_order, args: {email: ada@example.com}, picks: {order: 1001}", 1))
	h.call("POST /v1/events", `{"user":"sam","session":"s"}`, 200, `"events":[]`)
	sender := *h
	sender.authorization = "Bearer ALERTS_TOKEN-0123456789"
	sender.call("POST /hooks/alerts", `{"text":"Fraud"}`, 202, "")
	h.call("POST /v1/events", `{"user":"sam","session":"other"}`, 200, `"events":[]`)
	h.call("POST /v1/events", `{"user":"sam","session":"s"}`, 200, `"text":"Fraud"`)
	var listed struct{ Events []core.Event }
	if err := json.Unmarshal(h.last.Body.Bytes(), &listed); err != nil {
		t.Fatal(err)
	}
	offer := `"offer":"` + listed.Events[0].Offers[0].ID + `"}`
	h.call("POST /v1/offer", `{"user":"sam","session":"other",`+offer, 403, "channel")
	h.call("POST /v1/offer", sam+offer, 200, "/orders/1001")
	h.call("POST /v1/offer", `{"user":"kim","session":"s",`+offer, 409, "stale")
}

func TestOptionalHookWithNoSecretAdmitsNobody(t *testing.T) {
	t.Parallel()
	compiled := must(config.Parse("bot.yaml", []byte(`{version: 1, hooks: {h: {optional: true, auth: {type: bearer, token_env: T}, channel: "http:channel:s", text: a}}}`),
		config.Options{LookupEnv: func(string) (string, bool) { return "", false }}))
	h := newHost(t, "")
	if err := h.engine.Reload(t.Context(), compiled, core.Models{}); err != nil {
		t.Fatal(err)
	}
	h.authorization = "Bearer unset-secret"
	h.call("POST /hooks/h", `{}`, 404, "no such hook")
}
