package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/countersign-bot/countersign/internal/app/shop"
)

func TestSIGTERMLetsAWriteInFlightFinish(t *testing.T) {
	t.Parallel()
	arrived, release := make(chan struct{}, 2), make(chan struct{})
	api := shop.New(shopToken)
	p := shopPlace(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			arrived <- struct{}{}
			<-release
		}
		api.ServeHTTP(w, r)
	}))
	// On the private Postgres, which must stop only after the outcome is stored.
	data, err := os.MkdirTemp("", "bot-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(data) })
	p.env = append(p.env, "DATABASE_URL=", "BOT_DATA_DIR="+data)
	first := p.run()
	id := first.card("sam", "20")
	answer := make(chan string, 1)
	go func() {
		_, text, _ := first.send("POST", "/v1/confirm", press("sam", id))
		answer <- text
	}()
	<-arrived
	must(t, first.cmd.Process.Signal(syscall.SIGTERM))
	first.awaitLog("stopping")
	for err == nil {
		_, _, err = first.send("GET", "/healthz", "")
	}
	close(release)
	contains(t, <-answer, `"status":"completed"`)
	must(t, first.cmd.Wait())
	if _, err := os.Stat(filepath.Join(data, "postgres", "postmaster.pid")); err == nil {
		t.Error("the private Postgres is still running")
	}

	second := p.run()
	contains(t, second.call(200, "GET", "/v1/confirmations/"+id, ""), `"state":"succeeded"`)
	second.call(409, "POST", "/v1/confirm", press("sam", id))
	second.stop()
	if len(arrived) != 0 {
		t.Error("the write was sent again")
	}
}

func TestSIGHUPKeepsTheOldCatalogIfTheNewOneIsWrong(t *testing.T) {
	t.Parallel()
	p := shopPlace(t, shop.New(shopToken))
	r := p.run()
	id := r.card("sam", "20")

	p.write("bot.yaml", sampleShop(t)+"\ntoolz: {}\n")
	must(t, r.cmd.Process.Signal(syscall.SIGHUP))
	r.awaitLog(`old one stays in force.*toolz`)
	contains(t, r.call(200, "POST", "/v1/tools", `{"user":"sam"}`), `"Order details"`)

	p.write("bot.yaml", strings.Replace(sampleShop(t), "title: Order details", "title: One order", 1))
	must(t, r.cmd.Process.Signal(syscall.SIGHUP))
	r.awaitLog(`reloaded the configuration`)
	contains(t, r.call(200, "POST", "/v1/tools", `{"user":"sam"}`), `"One order"`)
	contains(t, r.call(200, "POST", "/v1/confirm", press("sam", id)), `"status":"completed"`)
}

func TestRunIsObservableAndKeepsSecrets(t *testing.T) {
	t.Parallel()
	var spans atomic.Value
	spans.Store("")
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		spans.Store(spans.Load().(string) + string(body))
	}))
	defer collector.Close()
	p := shopPlace(t, shop.New(shopToken))
	p.env = append(p.env, "OTEL_EXPORTER_OTLP_ENDPOINT="+collector.URL)
	r := p.run("--log-level", "debug")
	r.call(200, "GET", "/healthz", "")
	r.call(200, "GET", "/readyz", "")
	id := r.card("sam", "20")
	r.call(200, "POST", "/v1/confirm", press("sam", id))
	metrics := r.call(200, "GET", "/metrics", "")
	r.stop()

	contains(t, metrics, `countersign_api_calls_total{api="shop",outcome="done",purpose="write"} 1`,
		`countersign_turns_total{call="confirm",code="",platform="http",status="completed"} 1`,
		`countersign_confirmation_changes_total{state="succeeded"} 1`)
	contains(t, spans.Load().(string), "countersign.confirm", "countersign.api.write", id)
	if turns := regexp.MustCompile(`msg=turn .*call=confirm`).FindAllString(r.logged(), -1); len(turns) != 1 {
		t.Errorf("one turn was logged as %q", turns)
	}
	contains(t, r.logged(), "confirmation="+id)
	for _, private := range []string{shopToken, hostToken, "ada@example.com"} {
		if strings.Contains(metrics+spans.Load().(string)+r.logged(), private) {
			t.Errorf("%s is in the metrics, spans or log", private)
		}
	}
}

func TestRunSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	for variables, want := range map[string]string{
		"":                       "nothing to serve",
		"SLACK_BOT_TOKEN=xoxb-1": "also needs SLACK_APP_TOKEN",
		"SLACK_APP_TOKEN=xapp-1": "SLACK_BOT_TOKEN is not set",
		"SHOP_TOKEN=":            "SHOP_TOKEN",
		"SLACK_BOT_TOKEN=xoxb-1 SLACK_SIGNING_SECRET=s": "add --http",
	} {
		p := newPlace(t, append([]string{"SHOP_URL=http://127.0.0.1:0", "SHOP_TOKEN=" + shopToken, "SLACK_API_URL=http://127.0.0.1:0/api/"}, strings.Fields(variables)...)...)
		p.write("bot.yaml", sampleShop(t))
		_, said := p.bot(1, "run")
		contains(t, said, want)
	}
}

func TestTheContractsShopWorksOverHTTP(t *testing.T) {
	t.Parallel()
	path, err := filepath.Abs("../../../shared/shop.yaml")
	must(t, err)
	if _, err := os.Stat(path); err != nil {
		t.Skip("no shared/shop.yaml beside the repository")
	}
	p := shopPlace(t, shop.New(shopToken))
	p.bot(0, "check", "-c", path)
	r := p.run("-c", path)
	contains(t, r.call(200, "POST", "/v1/chat", `{"session":"c","user":"sam","text":"money back"}`), `"needs_input"`, `"name":"email"`)
	contains(t, r.call(200, "POST", "/v1/answer", `{"session":"c","user":"sam","args":{"email":"a@example.com","amount":5}}`), `"needs_selection"`)
	contains(t, r.call(200, "POST", "/v1/cancel", `{"session":"c","user":"sam"}`), `"cancelled"`)
	id := r.card("sam", "600")
	contains(t, r.call(403, "POST", "/v1/confirm", press("sam", id)), `"code":"forbidden"`)
	contains(t, r.call(200, "POST", "/v1/confirm", press("fay", id)), `"needs_confirmation"`, `"approved_by":["fay"]`)
	contains(t, r.call(200, "POST", "/v1/confirm", press("finn", id)), `"completed"`, `"refunded":600`)
	contains(t, r.call(409, "POST", "/v1/confirm", press("finn", id)), `"code":"stale"`)
}
