package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

func TestWrongUsageExitsTwo(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	for _, line := range []string{
		"", "chek", "check", "check -c", "check --nope", "check -c a b", "eval -c a", "audit", "audit nope", "audit export --format xml",
		"audit export --since 03/04/2027", "run -c a --http 8080", "run -c a --pprof :6060", "version --log-level loud",
	} {
		if out, said := p.bot(2, strings.Fields(line)...); out != "" || !strings.Contains(said, "--help") {
			t.Errorf("%q: %s%s", line, out, said)
		}
	}
	p.bot(0, "--help")
	p.bot(0, "version")
	for _, line := range []string{"check", "migrate", "audit export"} {
		_, said := p.bot(1, strings.Fields(line+" -c absent.yaml")...)
		contains(t, said, "cannot read the configuration absent.yaml")
	}
	_, said := p.bot(2, "check", "bot.yaml")
	contains(t, said, "takes no argument", "-c FILE")
	_, said = p.bot(2, "import", "openapi")
	contains(t, said, "takes SPEC")
}

func TestCheckPlacesErrorsAndOnlyWarnsOfVariables(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	p.write("bot.yaml", sampleShop(t))
	_, said := p.bot(0, "check")
	contains(t, said, "warning: ", "SHOP_TOKEN")
	p.write("bot.yaml", "version: 1\nrolez: {}\n")
	if out, _ := p.bot(1, "check"); !regexp.MustCompile(`(?m)^bot.yaml:2:1: .*roles`).MatchString(out) {
		t.Error(out)
	}
}

func TestInitPassesCheckAndNeverOverwrites(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	p.write("b/.env.example", "mine")
	p.bot(0, "init")
	p.bot(0, "init", "b")
	p.bot(0, "check")
	out, _ := p.bot(0, "test")
	contains(t, out, "2 passed")
	_, said := p.bot(1, "chat")
	contains(t, said, "bot.yaml:", "API_TOKEN", "in a .env file")
	example := p.read(".env.example")
	p.write("bot.yaml", "mine")
	p.bot(1, "init")
	if p.read("bot.yaml") != "mine" || p.read("b/.env.example") != "mine" || p.read(".env.example") != example {
		t.Error("a file was overwritten")
	}
	if !regexp.MustCompile(`(?m)^BOT_CREDENTIAL_KEYS=\S{44}$`).MatchString(example) {
		t.Errorf("no key in:\n%s", example)
	}
}

func TestDotEnv(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	p.write("team/bot.yaml", sampleShop(t))
	p.write("team/.env", "\uFEFFSHOP_URL=https://shop.example\r\n# a comment\r\n")
	p.write(".env", "SHOP_URL=wrong\nexport SHOP_TOKEN='"+shopToken+"'\n")
	if _, said := p.bot(0, "check", "-c", "team/bot.yaml"); said != "" {
		t.Error(said)
	}

	// A restricted configuration's own folder sets nothing.
	p.write(".env", "")
	_, said := p.bot(0, "check", "-c", "team/bot.yaml", "--allow-origin", "https://shop.example", "--allow-env", "SHOP_URL,SHOP_TOKEN")
	contains(t, said, "SHOP_URL")

	p.env = []string{"SHOP_URL=the-real-variable-wins"}
	p.bot(1, "check", "-c", "team/bot.yaml")

	p.write(".env", "not a line\nSHOP_TOKEN="+shopToken)
	if _, said := p.bot(1, "check", "-c", "team/bot.yaml"); !strings.Contains(said, "NAME=value") || strings.Contains(said, shopToken) {
		t.Error(said)
	}
}

// counting is a server that refuses every request.
func counting(t *testing.T) (url string, requests *atomic.Int32) {
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func withModel(t *testing.T, url string) string {
	return sampleShop(t) + "\nmodels:\n  routing: {provider: openai, model: m, base_url: '" + url + "/v1', api_key_env: MODEL_KEY}\n"
}

func TestEvalLeavesAModelWithoutItsKeyAlone(t *testing.T) {
	t.Parallel()
	url, requests := counting(t)
	p := newPlace(t)
	p.write("bot.yaml", withModel(t, url))
	p.write("cases.jsonl", `{"message": "refund an order", "expect": ["refund_order"]}`+"\n"+`{"message": "zebra", "expect": []}`)
	out, said := p.bot(0, "eval", "cases.jsonl", "--json")
	contains(t, out, `"recall_at_1":1`, `"recall_at_5":1`, `"refused_no_tool":1`, `"refused_valid":0`)
	contains(t, said, "only retrieval")
	if requests.Load() != 0 {
		t.Error("the model was called with a placeholder for its key")
	}
	p.env = []string{"MODEL_KEY=refused-key"}
	p.bot(1, "eval", "cases.jsonl")
}

func TestDoctor(t *testing.T) {
	t.Parallel()
	api, requests := counting(t)
	p := newPlace(t, "SHOP_URL="+api, "SHOP_TOKEN="+shopToken, "DATABASE_URL="+pgtest.URL(t))
	p.write("bot.yaml", sampleShop(t))
	out, _ := p.bot(0, "doctor")
	contains(t, out, "takes connections", "(Postgres ", "No problem found")
	if requests.Load() != 0 {
		t.Error("the API got a request")
	}

	untrusted := httptest.NewTLSServer(http.NotFoundHandler())
	defer untrusted.Close()
	p.write("bot.yaml", withModel(t, api))
	p.env = []string{"SHOP_URL=" + untrusted.URL, "MODEL_KEY=refused-key", "BOT_CREDENTIAL_KEYS=short", "DATABASE_URL=postgres://u:hunter2@[", "DISCORD_TOKEN=refused", "DISCORD_API_URL=" + api}
	out, _ = p.bot(1, "doctor")
	contains(t, out, "SHOP_TOKEN", "openssl rand", "not a Postgres address", "PROBLEM  discord: ", "api_key_env", "certificate authority")
	if strings.Contains(out, "hunter2") {
		t.Error("the database's password is shown")
	}
}

func TestTheDemosHintsLeadThroughBothRefundsAndAPlan(t *testing.T) {
	t.Parallel()
	p := newPlace(t, "DATABASE_URL=not for the demo")
	steps := []string{"refund an order", "ada@example.com", "20", "1", "/approve", "refund an order", "ada@example.com", "600", "1", "/as fay", "/approve", "/as finn", "/approve",
		"collect returns", "ada@example.com", "1, 2", "/approve"}
	p.stdin = strings.Join(steps, "\r\n")
	out, _ := p.bot(0, "demo")
	var hinted []string
	for _, match := range regexp.MustCompile(`[.»] Type: (.*)`).FindAllStringSubmatch(out, -1) {
		hinted = append(hinted, match[1])
	}
	if strings.Join(hinted, "\r\n") != p.stdin {
		t.Errorf("the hints were %q", hinted)
	}
	contains(t, out, "Approved by fay and finn.", "Refunded: 620", "/pickups/‹steps.pickup.id›/orders/1002", "3 of 3", "That is the tour")
	if left, _ := os.ReadDir(p.dir); len(left) > 0 {
		t.Errorf("the demo left %v behind", left)
	}
}
