package core_test

import (
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
	"github.com/countersign-bot/countersign/store/postgres"
)

// database starts bots, each with a store of its own as a process has, on one Postgres.
type database struct {
	t   *testing.T
	url string
	api *shopAPI
}

func newDatabase(t *testing.T) database { return database{t, pgtest.URL(t), newShopAPI(t)} }

type runningBot struct {
	person
	stop func()
}

// start runs a bot whose writes are the given tools. top holds further top-level keys.
func (d database) start(top, keys string, tools ...string) (runningBot, error) {
	source := "version: 1\n" + top + "\napis: {shop: {base_url: " + d.api.URL + "}}\ntools:\n"
	for _, tool := range tools {
		source += "  " + tool + ": {description: A write., request: {api: shop, method: POST, path: /writes}}\n"
	}
	compiled, err := config.Parse("bot.yaml", []byte(source), config.Options{})
	if err != nil {
		return runningBot{}, err
	}
	store, err := postgres.Open(d.t.Context(), d.url, postgres.Options{MaxConns: 4})
	if err != nil {
		return runningBot{}, err
	}
	stop := func() { _ = store.Close() }
	d.t.Cleanup(stop)
	engine, err := core.New(d.t.Context(), core.Options{Catalog: compiled, Store: store, CredentialKeys: keys, Logger: slog.New(slog.DiscardHandler)})
	f := &fixture{Engine: engine, t: d.t, api: d.api, clock: &atomic.Int64{}}
	return runningBot{f.user("dana"), stop}, err
}

func (d database) mustStart(top, keys string, tools ...string) runningBot {
	d.t.Helper()
	bot, err := d.start(top, keys, tools...)
	if err != nil {
		d.t.Fatal(err)
	}
	return bot
}

func (d database) refuses(top, keys string, tools []string, words ...string) {
	d.t.Helper()
	_, err := d.start(top, keys, tools...)
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			d.t.Fatalf("got the error %v, want %q in it", err, word)
		}
	}
}

func (b runningBot) write(tool string) *core.Confirmation {
	b.t.Helper()
	return b.approve(b.invoke(tool, `{}`).card()).is(core.StatusCompleted).Confirmation
}

func TestDatabaseBelongsToItsFirstName(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	var started atomic.Int32
	var racers sync.WaitGroup
	for _, name := range []string{"shop", "ops"} {
		racers.Go(func() {
			if _, err := d.start("name: "+name, "", "refund"); err == nil {
				started.Add(1)
			}
		})
	}
	if racers.Wait(); started.Load() != 1 {
		t.Fatalf("%d bots started", started.Load())
	}

	d = newDatabase(t)
	d.mustStart("name: shop", "", "refund").stop()
	d.refuses("name: ops", "", []string{"refund"}, `"shop"`, `"ops"`)
	d.refuses("", "", []string{"refund"}, `"shop"`, `"default"`)
	d.mustStart("name: shop", "", "refund")
	d.mustStart("name: shop", "", "nothing_in_common")
}

func TestUnnamedBotsWithNoToolInCommonNeverRunTogether(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	first, grown := d.mustStart("", "", "refund"), d.mustStart("", "", "refund", "credit")
	d.refuses("", "", []string{"deploy"}, "no tool in common")
	first.stop()
	grown.stop()
	d.mustStart("", "", "deploy").write("deploy")
}

func TestUnnamedBotPrunesOnlyItsOwnRecords(t *testing.T) {
	t.Parallel()
	const atOnce = "retention: {audit: 1ms, confirmations: 1ms, sessions: 1ms}"
	d := newDatabase(t)
	shop := d.mustStart("", "", "refund", "credit")
	refund := shop.write("refund")
	shop.stop()

	ops := d.mustStart(atOnce, "", "deploy")
	deploy := ops.write("deploy")
	time.Sleep(5 * time.Millisecond) // Retention is on the database's clock.
	ops.sweepAfter(0)
	ops.look(deploy).fails(core.CodeNotFound)
	if kinds, _ := ops.audit(refund); len(kinds) != 4 || ops.now(refund) == nil {
		t.Fatalf("the other bot's trail is %v", kinds)
	}
	ops.stop()

	// A tool that was taken out of the configuration is still the bot's own.
	shop = d.mustStart(atOnce, "", "credit")
	shop.sweepAfter(0)
	shop.look(refund).fails(core.CodeNotFound)
}

func TestWrongKeyIsRefusedAndRotationIsNot(t *testing.T) {
	t.Parallel()
	d, tools, old, next := newDatabase(t), []string{"refund"}, keyring.Generate(), keyring.Generate()
	d.mustStart("", "", tools...).stop()
	d.mustStart("", old, tools...).stop()
	d.refuses("", "", tools, "BOT_CREDENTIAL_KEYS")
	d.mustStart("", old+","+next, tools...).stop()
	d.refuses("", next, tools, "BOT_CREDENTIAL_KEYS")
	d.mustStart("", next+","+old, tools...).stop()
	bot := d.mustStart("", next, tools...)
	d.refuses("", old, tools, "BOT_CREDENTIAL_KEYS")

	// A database from before keys were checked is known by its cards.
	bot.invoke("refund", `{}`).card()
	psql(t, d.url, []byte("UPDATE bot SET key_check = NULL"))
	d.refuses("", old, tools, "BOT_CREDENTIAL_KEYS")
	d.mustStart("", next, tools...)
}

func TestUnnamedBotThatWasCutOffYieldsToTheOneInItsPlace(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	proxy := pgtest.NewProxy(t, d.url)
	first := database{t, proxy.URL, d.api}.mustStart("", "", "refund")
	proxy.SilenceAll()
	second := d.mustStart("", "", "deploy")
	proxy.Mend()
	awaitPing := func(wanted func(error) bool) {
		for deadline := time.Now().Add(time.Minute); !wanted(backend.Of(first.Engine).Store.Ping(t.Context())); time.Sleep(100 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("the first bot's health did not change")
			}
		}
	}
	awaitPing(func(err error) bool { return err != nil && strings.Contains(err.Error(), "another bot") })
	if _, err := first.Invoke(t.Context(), core.InvokeRequest{Caller: first.caller, Tool: "refund"}); err == nil {
		t.Error("the first bot still takes calls")
	}
	second.stop()
	awaitPing(func(err error) bool { return err == nil })
}

func TestWrongKeyAtTheUpgradeIsToldByAnyUnfinishedCard(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	f := newFixture(t, onPostgres(t, url))
	f.user("dana").sent(f.user("dana").refund("5"), http.StatusServiceUnavailable)
	pgtest.Exec(t, url, `UPDATE bot SET key_check = NULL`)
	f.options.CredentialKeys = keyring.Generate()
	if _, err := core.New(t.Context(), f.options); err == nil || !strings.Contains(err.Error(), "lacks the key that this database is encrypted with") {
		t.Errorf("starting gave %v", err)
	}
}
