//go:build linux

package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

const configBeforeUpgrade = "testdata/upgrade/before.yaml"

// newerTools go at the end of that configuration.
const newerTools = `
  pause:
    description: Close the shop for a while.
    request: {api: shop, method: POST, path: /close}
    undo: {tool: reopen, after: 8s}
  restock:
    description: Restock later.
    input: {type: object, properties: {at: {type: string, format: date-time}}, required: [at]}
    request: {api: shop, method: POST, path: /stock}
    send_at: ${{ args.at }}
  reopen_twice:
    description: Reopen the shop twice.
    steps: [{id: first, tool: reopen}, {id: second, tool: reopen}]
`

// upgrade is a database on which the last release runs.
type upgrade struct {
	*testing.T
	url     string
	env     []string
	earlier *bot

	mu     sync.Mutex
	writes []string
}

func startUpgrade(t *testing.T, env ...string) *upgrade {
	binary := os.Getenv("EARLIER_BOT")
	if binary == "" {
		t.Skip("EARLIER_BOT does not name a binary of the release with schema 0002: see CONTRIBUTING.md")
	}
	t.Parallel()
	u := &upgrade{T: t, url: pgtest.URL(t)}
	shop := httptest.NewServer(u)
	t.Cleanup(shop.Close)
	u.env = append([]string{"DATABASE_URL=" + u.url, "SHOP_URL=" + shop.URL, "BOT_CREDENTIAL_KEYS=cmVjb3JkZWQtZGF0YWJhc2VzLW9ubHktMzItYnl0ZXM="}, env...)
	b := &bot{t: t, address: freeAddress(t), log: must(os.Create(filepath.Join(t.TempDir(), "log")))(t)}
	b.process = botCommand(t, u.env, "run", "-c", configBeforeUpgrade, "--http", b.address)
	b.process.Path, b.process.Stdout, b.process.Stderr = binary, b.log, b.log
	check(t, b.process.Start())
	t.Cleanup(func() {
		b.kill()
		_ = b.log.Close()
	})
	b.waitReady()
	pgtest.Await(t, u.url, `SELECT EXISTS (SELECT FROM river_leader)`)
	u.earlier = b
	return u
}

func (u *upgrade) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if body, _ := io.ReadAll(r.Body); r.Method != http.MethodGet {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.writes = append(u.writes, r.URL.Path+string(body))
	}
	_, _ = io.WriteString(w, `[{"id":1,"product":"Keyboard"},{"id":2,"product":"Mouse"}]`)
}

func (u *upgrade) wantWritesAndAWholeTrail(want ...string) {
	u.Helper()
	u.mu.Lock()
	defer u.mu.Unlock()
	if slices.Sort(u.writes); !slices.Equal(u.writes, want) {
		u.Errorf("sent %q, want %q", u.writes, want)
	}
	if said, err := botCommand(u, u.env, "audit", "verify").CombinedOutput(); err != nil {
		u.Errorf("%v: %s", err, said)
	}
}

func TestUpgradeWaitsForTheLastReleaseToStop(t *testing.T) {
	for name, end := range map[string]func(*bot){"stopped": (*bot).stop, "killed": (*bot).kill} {
		t.Run(name, func(t *testing.T) {
			workspace := newSlack(t)
			u := startUpgrade(t, workspace.env()...)
			ctx, earlier := patient(t), u.earlier
			menu := earlier.expect(core.StatusNeedsSelection, "invoke", call{User: "dana", Session: "s", Tool: "refund", Args: json.RawMessage(`{"amount":600.50,"pin":"4921"}`)}).Selection
			card := earlier.expect(core.StatusNeedsConfirmation, "select", call{User: "dana", Session: "s", Selection: menu.ID, Option: menu.Options[1].ID}).Confirmation
			check(t, workspace.waitConnected(ctx))
			talk := workspace.mention("1", "1", "reopen the shop")
			inChat := must(talk.wait(ctx, pending))(t)

			said, err := botCommand(t, u.env, "run", "-c", configBeforeUpgrade, "--http", freeAddress(t)).CombinedOutput()
			if version := pgtest.Value[int](t, u.url, `SELECT max(version_id) FROM countersign_migrations`); err == nil || version != 2 || !strings.Contains(string(said), "stop every such replica") {
				t.Fatalf("at schema %d, %v: %s", version, err, said)
			}
			earlier.expect(core.StatusNeedsConfirmation, "confirm", call{User: "fay", Confirmation: card.ID})

			end(earlier)
			ended := time.Now()
			today := startBot(t, configBeforeUpgrade, u.env)
			t.Logf("ready after %s", time.Since(ended).Round(100*time.Millisecond))
			today.expect(core.StatusNeedsConfirmation, "confirm", call{User: "fay", Confirmation: card.ID})
			if done := today.expect(core.StatusCompleted, "confirm", call{User: "finn", Confirmation: card.ID}).Confirmation; done.Hash != card.Hash || done.Request.Body != card.Request.Body {
				t.Errorf("the card is %+v, and was %+v", done, card)
			}
			check(t, workspace.waitConnected(ctx))
			check(t, inChat.press(ctx, "Approve"))
			must(talk.wait(ctx, saying("Done")))(t)
			u.wantWritesAndAWholeTrail("/open", `/orders/2/refunds{"amount":600.50,"pin":"4921"}`)
		})
	}
}

func TestLastReleaseChangesNothingWhenItThawsAfterAnUpgrade(t *testing.T) {
	u := startUpgrade(t)
	check(t, u.earlier.process.Process.Signal(syscall.SIGSTOP))
	config := filepath.Join(t.TempDir(), "bot.yaml")
	check(t, os.WriteFile(config, append(must(os.ReadFile(configBeforeUpgrade))(t), newerTools...), 0o600))
	today := startBot(t, config, u.env)
	ask := func(tool, args string) call {
		card := today.expect(core.StatusNeedsConfirmation, "invoke", call{User: "dana", Session: tool, Tool: tool, Args: json.RawMessage(args)}).Confirmation
		return call{User: "dana", Session: tool, Confirmation: card.ID}
	}
	plan := ask("reopen_twice", `{}`)
	today.expect(core.StatusCompleted, "confirm", ask("pause", `{}`))
	today.expect(core.StatusScheduled, "confirm", ask("restock", `{"at":"`+time.Now().Add(8*time.Second).Format(time.RFC3339)+`"}`))
	today.stop()

	// It is alone now, with timers that come due and a receipt that it would prune.
	pgtest.Exec(t, u.url, `INSERT INTO receipts (stored_at, key_digest) VALUES ('epoch', '')`)
	const everything = `SELECT concat((SELECT array_agg(s ORDER BY id) FROM confirmation_statuses s), (SELECT array_agg(s ORDER BY id) FROM sessions s),
		(SELECT count(*) FROM audit_events), ' ', (SELECT count(*) FROM receipts))`
	before := pgtest.Value[string](t, u.url, everything)
	check(t, u.earlier.process.Process.Signal(syscall.SIGCONT))
	pgtest.Await(t, u.url, `SELECT count(*) = 2 FROM confirmation_statuses WHERE due_at < now() - interval '5 seconds'`)
	for _, route := range []string{"confirm", "reject", "cancel"} {
		body := plan
		if route == "cancel" {
			body.Confirmation = ""
		}
		if result := must(u.earlier.post(patient(t), route, body))(t); result.Error == nil || result.Error.Code != core.CodeUnavailable {
			t.Errorf("%s gave %s: %s", route, result.Status, result.Text)
		}
	}
	if log := must(os.ReadFile(u.earlier.log.Name()))(t); !strings.Contains(string(log), "a sweep failed") {
		t.Errorf("no sweep of it failed: %s", log)
	}
	if after := pgtest.Value[string](t, u.url, everything); after != before {
		t.Errorf("the records were\n%s\nand are\n%s", before, after)
	}

	today.start()
	today.waitReady()
	today.expect(core.StatusCompleted, "confirm", plan)
	pgtest.Await(t, u.url, `SELECT bool_and(finished) FROM confirmation_statuses`)
	u.wantWritesAndAWholeTrail("/close", "/open", "/open", "/open", "/stock")
}
