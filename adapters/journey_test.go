package adapters_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/adapters/adaptertest"
	"github.com/countersign-bot/countersign/adapters/discord"
	"github.com/countersign-bot/countersign/adapters/slack"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	discordstandin "github.com/countersign-bot/countersign/internal/testkit/standin/discord"
	slackstandin "github.com/countersign-bot/countersign/internal/testkit/standin/slack"
	"github.com/countersign-bot/countersign/store/memory"
)

const shopYAML = `
version: 1
people: {ada: ["slack:user:U01", "discord:user:101"]}
roles: {finance: ["slack:user:U02", "discord:user:102"]}
apis:
  shop: {base_url: "%s", timeout: 1m}
tools:
  list_orders:
    description: List orders.
    request: {api: shop, method: GET, path: /orders}
  refund_order:
    description: Refund a purchase.
    input: {type: object, properties: {amount: {type: number, title: Amount}, id: {type: integer}}, required: [amount, id]}
    needs:
      order:
        tool: list_orders
        choose: {items: "${{ body }}", id: "${{ item.id }}", label: "${{ item.product }}"}
        fills: {id: "${{ item.id }}"}
    request: {api: shop, method: POST, path: "/orders/${{ args.id }}", body: {amount: "${{ args.amount }}"}}
    approval: {rules: [%s]}
`

const patience = 30 * time.Second

// bot is a shop and a store, which outlive each start.
type bot struct {
	t       *testing.T
	catalog *config.Catalog
	store   *core.Store
	stop    func()
	mu      sync.Mutex
	writes  []string
}

func newBot(t *testing.T, rule string) *bot {
	b := &bot{t: t, store: memory.New(memory.Options{}), stop: func() {}}
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		b.mu.Lock()
		defer b.mu.Unlock()
		if r.Method == http.MethodPost {
			b.writes = append(b.writes, r.URL.Path+" "+string(must(io.ReadAll(r.Body))))
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `[{"id":41,"product":"Lamp"},{"id":9007199254740993,"product":"Kettle"}]`)
	}))
	t.Cleanup(api.Close)
	b.catalog = must(config.Parse("shop.yaml", fmt.Appendf(nil, shopYAML, api.URL, rule), config.Options{}))
	return b
}

// start replaces the running engine and hub, if any, with new ones.
func (b *bot) start(platforms ...adapters.Platform) {
	b.stop()
	logger := slog.New(slog.NewTextHandler(b.t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	engine := must(core.New(b.t.Context(), core.Options{Catalog: b.catalog, Store: b.store, Logger: logger}))
	hub := must(adapters.New(engine, adapters.Options{Logger: logger}, platforms...))
	ctx, cancel := context.WithCancel(b.t.Context())
	var running sync.WaitGroup
	running.Go(func() { _ = hub.Run(ctx) })
	b.stop = func() { cancel(); running.Wait() }
	b.t.Cleanup(b.stop)
	until(b.t, "the bot to be ready", func() bool { return hub.Ready() == nil })
}

func (b *bot) wantOneRefund() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !slices.Equal(b.writes, []string{`/orders/9007199254740993 {"amount":19.90}`}) {
		b.t.Errorf("the API got %q", b.writes)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// chat is a stand-in, and makes a new adapter for each start.
type chat struct {
	adaptertest.Driver
	t       *testing.T
	adapter func() adapters.Platform
}

var chats = map[string]func(*testing.T) chat{
	"slack": func(t *testing.T) chat {
		s := slackstandin.Start(slackstandin.Options{Deadline: patience})
		t.Cleanup(s.Close)
		return chat{s.Driver(nil), t, func() adapters.Platform {
			return must(slack.New(slack.Options{BotToken: slackstandin.BotToken, AppToken: slackstandin.AppToken, APIURL: s.APIURL()}))
		}}
	},
	"discord": func(t *testing.T) chat {
		s := discordstandin.New(discordstandin.Options{Deadline: patience})
		t.Cleanup(s.Close)
		return chat{s.Driver(t, nil), t, func() adapters.Platform {
			return must(discord.New(discord.Options{Token: discordstandin.Token, APIURL: s.URL()}))
		}}
	},
}

func (c chat) see(text string) (found adaptertest.Seen) {
	c.t.Helper()
	until(c.t, text, func() bool {
		return slices.ContainsFunc(c.Messages(), func(seen adaptertest.Seen) bool {
			found = seen
			return strings.Contains(seen.Text, text)
		})
	})
	return found
}

// ask takes a refund as far as its card, and calls between before each step.
func (c chat) ask(between func()) {
	ada := c.Stage().Users[0]
	for _, step := range []func() error{
		func() error {
			err := c.Say(ada, c.Stage().Channel, "refund a purchase")
			c.see("Amount")
			return err
		},
		func() error {
			err := c.Press(ada, c.see("Amount"), "Open form")
			until(c.t, "the form", func() bool { _, open := c.Form(ada); return open })
			return err
		},
		func() error { return c.Submit(ada, map[string]string{"Amount": "19.90"}) },
		func() error { return c.Pick(ada, c.see("Pick the order"), "Kettle") },
	} {
		between()
		c.check(step())
	}
}

func (c chat) check(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func TestARefundSurvivesARestartBetweenAnyTwoSteps(t *testing.T) {
	t.Parallel()
	for name, open := range chats {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, b := open(t), newBot(t, "")
			restart := func() { b.start(c.adapter()) }
			c.ask(restart)
			restart()
			c.check(c.Press(c.Stage().Users[0], c.see("Waiting for approval"), "Approve"))
			restart()
			c.see("Done")
			c.see("Picked: Kettle")
			b.wantOneRefund()
			if said := c.Messages(); len(said) != 3 {
				t.Errorf("want a question, a menu and a card: %+v", said)
			}
		})
	}
}

func TestACardIsApprovedOnTheOtherPlatform(t *testing.T) {
	t.Parallel()
	for asking, approving := range map[string]string{"slack": "discord", "discord": "slack"} {
		t.Run(asking, func(t *testing.T) {
			t.Parallel()
			here, there := chats[asking](t), chats[approving](t)
			b := newBot(t, fmt.Sprintf(`{approvers: [finance], channel: "%s:channel:%s"}`, approving, there.Stage().Approvals))
			b.start(here.adapter(), there.adapter())
			here.ask(func() {})
			own := here.see("Waiting for approval")
			if !strings.Contains(own.Text, "Approvers vote on "+approving) {
				t.Errorf("the requester's card does not say where it is decided: %q", own.Text)
			}
			here.check(here.Press(here.Stage().Users[1], own, "Approve"))
			until(t, "a refusal", func() bool {
				return slices.ContainsFunc(here.Messages(), func(s adaptertest.Seen) bool { return s.OnlyFor == here.Stage().Users[1] })
			})
			there.check(there.Press(there.Stage().Users[1], there.see("Waiting for approval"), "Approve"))
			there.see("Done")
			if done := here.see("Done"); done.ID != own.ID {
				t.Errorf("the requester's card did not follow: %+v", here.Messages())
			}
			b.wantOneRefund()
		})
	}
}
