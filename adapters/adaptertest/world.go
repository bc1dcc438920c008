package adaptertest

import (
	"context"
	"crypto/rand"
	_ "embed"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/store/memory"
)

//go:embed shop.yaml
var shopYAML string

// patience is only ever spent by a failing test, so it can allow for a very slow machine.
const patience = 30 * time.Second

// world is one bot on one stand-in.
type world struct {
	t      *testing.T
	driver Driver
	stage  Stage
	engine *core.Engine
	api    api
	// shop is the address of api.
	shop string
	// ahead is how far the store's clock is ahead of the real one.
	ahead atomic.Int64
	// asker asks, fay and finn are in finance, and the bystander has no role.
	asker, fay, finn, bystander string
}

func newWorld(t *testing.T, driver Driver) *world {
	w := &world{t: t, driver: driver, stage: driver.Stage()}
	w.asker, w.fay, w.finn, w.bystander = w.stage.Users[0], w.stage.Users[1], w.stage.Users[2], w.stage.Users[3]
	server := httptest.NewServer(&w.api)
	t.Cleanup(server.Close)

	w.shop = server.URL
	logger := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	var err error
	w.engine, err = core.New(t.Context(), core.Options{
		Catalog:        w.catalog(""),
		Store:          memory.New(memory.Options{Now: func() time.Time { return time.Now().Add(time.Duration(w.ahead.Load())) }}),
		CredentialKeys: keyring.Generate(),
		Logger:         logger,
	})
	w.must(err)
	hub, err := adapters.New(w.engine, adapters.Options{Logger: logger}, w.stage.Platform)
	w.must(err)

	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error, 1)
	go func() { stopped <- hub.Run(ctx) }()
	t.Cleanup(func() {
		stop()
		if err := <-stopped; err != nil {
			t.Errorf("the hub ended with %v", err)
		}
	})
	w.until("the platform to be ready", func() bool { return hub.Ready() == nil })
	return w
}

// catalog is the shop's, with more settings.
func (w *world) catalog(settings string) *config.Catalog {
	yaml := strings.NewReplacer("PLATFORM", w.stage.Platform.Traits().Name, "USER1", w.fay, "USER2", w.finn, "CHANNEL", w.stage.Channel, "APPROVALS", w.stage.Approvals).Replace(shopYAML)
	env := map[string]string{"SHOP_URL": w.shop, "PIPELINE_TOKEN": rand.Text(), "HOOK_TOKEN": rand.Text()}
	catalog, err := config.Parse("shop.yaml", []byte(yaml+settings), config.Options{
		LookupEnv: func(name string) (string, bool) { return env[name], env[name] != "" },
	})
	w.must(err)
	return catalog
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.fail("%v", err)
	}
}

func (w *world) fail(format string, args ...any) {
	w.t.Helper()
	w.t.Fatalf("%s\nthe API received %.200q; the bot's messages are:%s", fmt.Sprintf(format, args...), w.api.writes(), w.screen())
}

func (w *world) screen() string {
	var screen strings.Builder
	for _, seen := range w.driver.Messages() {
		fmt.Fprintf(&screen, "\n  in %q, only for %q, buttons %q, %d options: %.600q", seen.Channel, seen.OnlyFor, seen.Buttons, len(seen.Options), seen.Text)
	}
	return screen.String()
}

func (w *world) until(what string, done func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.fail("gave up waiting for %s", what)
		}
	}
}

// trait is something that a message has.
type trait struct {
	name string
	has  func(Seen) bool
}

func saying(text string) trait {
	return trait{fmt.Sprintf("saying %.80q", text), func(s Seen) bool { return strings.Contains(s.Text, text) }}
}

func button(label string) trait {
	return trait{"with the button " + label, func(s Seen) bool { return slices.Contains(s.Buttons, label) }}
}

func option(label string) trait {
	return trait{"with the option " + label, func(s Seen) bool { return slices.Contains(s.Options, label) }}
}

func onlyFor(user string) trait {
	return trait{"only for " + user, func(s Seen) bool { return s.OnlyFor == user }}
}

func in(channel string) trait {
	return trait{"for all in " + channel, func(s Seen) bool { return s.OnlyFor == "" && s.Channel == channel }}
}

func same(seen Seen) trait {
	return trait{"in place of " + seen.ID, func(s Seen) bool { return s.ID == seen.ID }}
}

func other(seen Seen) trait {
	return trait{"other than " + seen.ID, func(s Seen) bool { return s.ID != seen.ID }}
}

var noControls = trait{"with no controls", func(s Seen) bool { return len(s.Buttons)+len(s.Options) == 0 }}

func (w *world) matching(traits ...trait) []Seen {
	return slices.DeleteFunc(slices.Clone(w.driver.Messages()), func(s Seen) bool {
		return slices.ContainsFunc(traits, func(t trait) bool { return !t.has(s) })
	})
}

// see waits for a message with all the traits, and returns the newest.
func (w *world) see(traits ...trait) Seen {
	w.t.Helper()
	what := "a message"
	for _, t := range traits {
		what += " " + t.name
	}
	var found []Seen
	w.until(what, func() bool {
		found = w.matching(traits...)
		return len(found) > 0
	})
	return found[len(found)-1]
}

func (w *world) count(want int, traits ...trait) {
	w.t.Helper()
	if got := len(w.matching(traits...)); got != want {
		w.fail("there are %d messages %s, want %d", got, traits[0].name, want)
	}
}

func (w *world) wrote(want ...string) {
	w.t.Helper()
	if !slices.Equal(w.api.writes(), want) {
		w.fail("the API should have received %.200q", want)
	}
}

func (w *world) press(user string, on Seen, label string) {
	w.t.Helper()
	w.must(w.driver.Press(user, on, label))
}

// pressFor presses a button, and sees what it brings up. That must not be there for the second half of a double click.
func (w *world) pressFor(user string, on Seen, label string, traits ...trait) Seen {
	w.t.Helper()
	began := time.Now()
	w.press(user, on, label)
	next := w.see(traits...)
	if took := time.Since(began); took < w.stage.Platform.Traits().DoubleClick {
		w.fail("%q were up %s after a press of %s", next.Buttons, took, label)
	}
	return next
}

func (w *world) form(user string) (form SeenForm) {
	w.t.Helper()
	w.until("a form for "+user, func() (open bool) {
		form, open = w.driver.Form(user)
		return open
	})
	return form
}

// fill sends the open form, and each further page of it, until all the values are given.
func (w *world) fill(user string, values map[string]string) {
	w.t.Helper()
	for given, page := 0, 1; ; page++ {
		onPage := map[string]string{}
		for _, field := range w.form(user).Fields {
			if value, ok := values[field.Label]; ok {
				onPage[field.Label] = value
			}
		}
		w.must(w.driver.Submit(user, onPage))
		if given += len(onPage); given >= len(values) {
			return
		}
		w.press(user, w.see(onlyFor(user), button("Next page"), saying(fmt.Sprintf("page %d of", page))), "Next page")
	}
}

// run starts a tool as the asker, by the slash command.
func (w *world) run(tool string, values map[string]string) {
	w.t.Helper()
	w.must(w.driver.Command(w.asker, w.stage.Channel, "run "+tool))
	if len(values) > 0 {
		w.fill(w.asker, values)
	}
}

// card waits for a pending card in the main channel.
func (w *world) card(summary string) Seen {
	w.t.Helper()
	return w.see(in(w.stage.Channel), saying(summary), button("Approve"), button("Reject"))
}

func (w *world) credit(amount string) Seen {
	w.t.Helper()
	w.run("grant_credit", map[string]string{"Amount": amount})
	return w.card("Credit of " + amount + " EUR")
}

func (w *world) approve(user string, card Seen) {
	w.t.Helper()
	w.press(user, card, "Approve")
	w.see(same(card), saying("Done"), noControls)
}
