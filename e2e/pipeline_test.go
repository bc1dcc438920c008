//go:build linux

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
	slack "github.com/countersign-bot/countersign/internal/testkit/standin/slack"
)

const (
	pipelineConfig = "testdata/pipeline.yaml"
	ciToken        = "ci-token-0123456789"
	nightlyToken   = "nightly-token-0123456789"
	senderToken    = "sender-token-0123456789"
)

func pipelineEnv(database string, more ...string) []string {
	return append([]string{"DATABASE_URL=" + database, "CI_TOKEN=" + ciToken, "NIGHTLY_TOKEN=" + nightlyToken, "ALERTS_TOKEN=" + senderToken}, more...)
}

func (b *bot) sendAlert(ctx context.Context, id int) (status int, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+b.address+"/hooks/alerts", strings.NewReader(fmt.Sprintf(`{"id":"a%d"}`, id)))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Authorization", "Bearer "+senderToken)
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return response.StatusCode, err
}

func (b *bot) awaitMetric(line string) {
	b.t.Helper()
	var page []byte
	if eventually(patient(b.t), 50*time.Millisecond, func() bool {
		response, err := client.Get("http://" + b.address + "/metrics")
		check(b.t, err)
		defer response.Body.Close()
		page = must(io.ReadAll(response.Body))(b.t)
		return bytes.Contains(page, []byte("\ncountersign_"+line+"\n"))
	}) != nil {
		b.t.Fatalf("the metrics lack %s:\n%s", line, page)
	}
}

func TestScriptWaitsInBotAskAcrossRestarts(t *testing.T) {
	t.Parallel()
	workspace := newSlack(t)
	workspace.SetChannel(slack.Channel{ID: "CRELEASES"})
	database := pgtest.URL(t)
	b := startBot(t, pipelineConfig, pipelineEnv(database, append(workspace.env(), "BOT_HTTP_TOKEN=")...))
	log := must(os.Create(filepath.Join(t.TempDir(), "log")))(t)
	defer log.Close()
	logged := func() string { return string(must(os.ReadFile(log.Name()))(t)) }
	script := exec.CommandContext(patient(t), "/bin/sh", "-ec", `bot ask release version="$TAG" --wait 10m; echo deployed`)
	script.Env = []string{"PATH=" + filepath.Dir(must(buildBot())(t)), "BOT_URL=http://" + b.address, "BOT_AGENT_TOKEN=" + ciToken, "TAG=1.10"}
	script.Stdout, script.Stderr, script.SysProcAttr = log, log, &syscall.SysProcAttr{Setpgid: true}
	script.Cancel = func() error { return syscall.Kill(-script.Process.Pid, syscall.SIGKILL) }
	check(t, script.Start())
	card := must(workspace.Wait(patient(t), "CRELEASES", "", func(m slack.Message) bool { return slices.Contains(m.Buttons(), "Approve") }))(t)
	for _, end := range []func(){b.stop, b.kill} {
		check(t, eventually(patient(t), 10*time.Millisecond, func() bool { return strings.Contains(logged(), "Waiting for") }))
		end()
		check(t, eventually(patient(t), 10*time.Millisecond, func() bool { return strings.Contains(logged(), "tried again") }))
		b.start()
		b.waitReady()
	}
	if strings.Contains(logged(), "deployed") {
		t.Fatalf("it went on before the approval:\n%s", logged())
	}
	check(t, workspace.waitConnected(patient(t)))
	check(t, workspace.Person("ULEA").Press(patient(t), card, "Approve"))
	if err := script.Wait(); err != nil || !strings.Contains(logged(), "Release 1.10: succeeded. Approved by ") || !strings.HasSuffix(logged(), "deployed\n") {
		t.Errorf("the script ended with %v:\n%s", err, logged())
	}
	if cards := pgtest.Value[int](t, database, `SELECT count(*) FROM confirmations`); cards != 1 {
		t.Errorf("it made %d cards", cards)
	}
}

func TestSubscriberGetsSignedEventsAfterItsOutage(t *testing.T) {
	t.Parallel()
	const secret = "whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY="
	var (
		verifier = must(standardwebhooks.NewWebhook(secret))(t)
		mu       sync.Mutex
		up       bool
		// refused and taken are bodies, by webhook-id.
		refused, taken = map[string]string{}, map[string]string{}
	)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		if err := verifier.Verify(body, r.Header); err != nil {
			t.Errorf("%s: %v", body, err)
		}
		mu.Lock()
		defer mu.Unlock()
		if id := r.Header.Get("Webhook-Id"); up {
			taken[id] = string(body)
		} else {
			refused[id] = string(body)
			panic(http.ErrAbortHandler)
		}
	}))
	t.Cleanup(receiver.Close)
	config := filepath.Join(t.TempDir(), "bot.yaml")
	check(t, os.WriteFile(config, fmt.Appendf(must(os.ReadFile(pipelineConfig))(t), `subscriptions:
  siem: {url: "%s", secret_env: SIEM_SECRET}
  small: {url: "http://127.0.0.1:1", secret_env: SIEM_SECRET, backlog: 1}
`, receiver.URL), 0o600))
	env := pipelineEnv(pgtest.URL(t), "SIEM_SECRET="+secret)
	b := startBot(t, config, env)

	card := b.expect(core.StatusNeedsConfirmation, "invoke", call{User: "lea", Session: "s", Tool: "release", Args: json.RawMessage(`{"version":"1"}`)})
	b.expect(core.StatusCompleted, "confirm", call{User: "lea", Confirmation: card.Confirmation.ID})
	b.awaitMetric(`subscription_backlog{subscription="siem"} 3`)
	b.awaitMetric(`subscription_dropped_total{subscription="small"} 2`)
	check(t, eventually(patient(t), 10*time.Millisecond, func() bool {
		mu.Lock()
		defer mu.Unlock()
		return len(refused) > 0
	}))
	b.stop()
	mu.Lock()
	up = true
	mu.Unlock()
	b.start()
	b.waitReady()
	b.awaitMetric(`subscription_backlog{subscription="siem"} 0`)

	exported := strings.Split(strings.TrimSpace(string(must(botCommand(t, env, "audit", "export").Output())(t))), "\n")
	mu.Lock()
	defer mu.Unlock()
	if posted := slices.Sorted(maps.Values(taken)); !slices.Equal(posted, slices.Sorted(slices.Values(exported))) {
		t.Errorf("posted:\n%s\nexported:\n%s", posted, exported)
	}
	for id, body := range refused {
		if taken[id] != body {
			t.Errorf("%s was first %s, and then %s", id, body, taken[id])
		}
	}
}

func TestHookIsNotAcknowledgedWhileTheDatabaseIsDown(t *testing.T) {
	t.Parallel()
	database := pgtest.Own(t)
	b := startBot(t, pipelineConfig, pipelineEnv(database.URL))
	pgtest.SetReadOnly(t, database, true)
	if status := must(b.sendAlert(patient(t), 1))(t); status != http.StatusServiceUnavailable {
		t.Errorf("it answered %d", status)
	}
	pgtest.SetReadOnly(t, database, false)
	check(t, eventually(patient(t), 50*time.Millisecond, func() bool { return must(b.sendAlert(patient(t), 1))(t) == http.StatusAccepted }))
	check(t, exchange(patient(t), http.MethodPost, "http://"+b.address+"/hooks/made-up", senderToken, nil, nil))
	b.awaitMetric(`hook_calls_total{code="202",hook="alerts"} 1`)
	b.awaitMetric(`hook_calls_total{code="404",hook=""} 1`)
}
