package core_test

import (
	"bytes"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

func TestSigningInLetsTheWaitingRequestGoOn(t *testing.T) {
	t.Parallel()
	var log bytes.Buffer
	f, p := signInFixture(t, func(f *fixture) {
		f.options.Logger = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	})
	dana, b := f.user("dana").with(func(c *core.Caller) { c.Name = "<b>Dana</b>" }), newBrowser(t)
	asked := dana.invoke("add_page", `{}`).fails(core.CodeNotConnected).says("sign in to wiki")
	if asked.says(asked.ConnectURL); !asked.Private || asked.Connect != "wiki" {
		t.Fatalf("%+v", asked.Result)
	}
	if preview := newBrowser(t).visit(http.MethodGet, asked.ConnectURL, http.StatusOK); !strings.Contains(preview, "http:user:dana") || !strings.Contains(preview, "&lt;b&gt;Dana") {
		t.Errorf("the page does not name the account as text: %s", preview)
	}
	authorize := b.press(asked.ConnectURL)
	for _, want := range []string{"code_challenge_method=S256", "scope=read+write", "access_type=offline", "%2Foauth%2Fcallback"} {
		if !strings.Contains(authorize, want) {
			t.Errorf("%s lacks %s", authorize, want)
		}
	}
	b.visit(http.MethodGet, b.consent(authorize, "dana"), http.StatusOK)

	inbox, err := f.Inbox(t.Context(), dana.caller)
	cards := slices.Concat(inbox.Waiting, inbox.Asked)
	if err != nil || len(cards) == 0 || cards[0].Summary != "Add a page as dana" {
		t.Fatalf("%+v, %v", inbox, err)
	}
	done := dana.approve(&cards[0]).is(core.StatusCompleted)
	p.want(t, 0, "/pages by dana")
	_, trail := f.audit(&cards[0])
	wantNone(t, "what is shown and kept", done.Text+string(done.Data)+trail+log.String(), "-secret-")

	f.user("eve").invoke("whoami", `{}`).fails(core.CodeNotConnected)
	f.agent("coder").invoke("whoami", `{}`).is(core.StatusCompleted)
	dana.must(dana.Disconnect(t.Context(), core.CredentialRequest{Caller: dana.caller, API: "wiki"}))
	dana.invoke("whoami", `{}`).fails(core.CodeNotConnected)
}

func TestALinkWorksOnceForTenMinutesInOneBrowser(t *testing.T) {
	t.Parallel()
	f, _ := signInFixture(t)
	dana, own, other := f.user("dana"), newBrowser(t), newBrowser(t)
	link := dana.link()
	other.visit(http.MethodPost, link, http.StatusForbidden) // It has not seen whose link it is.
	other.visit(http.MethodGet, link, http.StatusOK)
	other.visit(http.MethodPost, link, http.StatusForbidden, "Sec-Fetch-Site", "cross-site")
	f.wait(9 * time.Minute)
	authorize := own.press(link)
	other.visit(http.MethodPost, link, http.StatusGone)
	own.visit(http.MethodGet, link, http.StatusGone)

	// The provider's address is handed on, in place of the link.
	callback := other.consent(authorize, "eve")
	other.visit(http.MethodGet, callback, http.StatusForbidden)
	newBrowser(t).visit(http.MethodGet, callback, http.StatusForbidden)
	late := dana.invoke("whoami", `{}`).fails(core.CodeNotConnected).ConnectURL

	callback = own.consent(authorize, "dana")
	own.visit(http.MethodGet, callback, http.StatusOK)
	own.visit(http.MethodGet, own.consent(authorize, "eve"), http.StatusGone)
	dana.invoke("whoami", `{}`).says("dana")

	slow, declined := own.press(dana.link()), own.consent(own.press(dana.link()), "dana")
	own.visit(http.MethodGet, strings.Replace(declined, "code=", "error=access_denied&x=", 1), http.StatusForbidden)
	own.visit(http.MethodGet, f.options.PublicURL+"oauth/callback?state=%00%ff", http.StatusGone)
	own.visit(http.MethodGet, strings.Replace(own.consent(own.press(dana.link()), "dana"), "code=", "code=x", 1), http.StatusBadGateway)
	f.wait(10 * time.Minute)
	own.visit(http.MethodGet, late, http.StatusGone)
	own.visit(http.MethodGet, own.consent(slow, "dana"), http.StatusGone)
}

func TestAnAgentGetsNoLink(t *testing.T) {
	t.Parallel()
	f, p := signInFixture(t)
	coder := f.agent("coder")
	missing, asked := coder.invoke("whoami", `{}`).fails(core.CodeNotConnected), coder.link()
	newBrowser(t).signIn(f.user("dana").link(), "dana")
	p.set(func(p *provider) { clear(p.valid) })
	ended := coder.invoke("whoami", `{}`).fails(core.CodeNotConnected)
	card := coder.invoke("archive", `{}`).card()
	newBrowser(t).signIn(f.user("dana").link(), "dana")
	// The API refuses even a token that was renewed just now.
	p.set(func(p *provider) { p.refusesAll = true })
	refused := coder.invoke("whoami", `{}`).fails(core.CodeNotConnected)
	wantNone(t, "an agent's answer", asked+missing.Text+missing.ConnectURL+ended.Text+ended.ConnectURL+refused.Text+refused.ConnectURL, "/oauth/")
	if own := f.user("dana").approve(card).fails(core.CodeNotConnected); own.ConnectURL == "" {
		t.Errorf("its person gets no link: %s", own.Text)
	}
}

func TestReplicasRenewATokenOnce(t *testing.T) {
	t.Parallel()
	for name, store := range map[string]func(*fixture){"memory": func(*fixture) {}, "postgres": onPostgres(t, pgtest.URL(t))} {
		f, p := signInFixture(t, store)
		p.set(func(p *provider) { p.inBody, p.life = name == "memory", 0 })
		newBrowser(t).signIn(f.user("dana").link(), "dana")
		replicas := []*fixture{f, f.replica(), f.replica()}
		for round := 1; round <= 2; round++ {
			p.set(func(p *provider) {
				maps.DeleteFunc(p.valid, func(token string, _ bool) bool { return strings.HasPrefix(token, "access") })
				p.onRefresh = func() { time.Sleep(100 * time.Millisecond) }
			})
			var calls sync.WaitGroup
			for i := range 9 {
				dana := replicas[i%3].user("dana").with(func(c *core.Caller) { c.Channel = strconv.Itoa(i) })
				calls.Go(func() {
					if result, err := dana.Invoke(t.Context(), core.InvokeRequest{Caller: dana.caller, Tool: "whoami"}); result.Status != core.StatusCompleted {
						t.Errorf("%s: %s, %v", name, result.Text, err)
					}
				})
			}
			calls.Wait()
			p.want(t, round)
		}
	}
}

func TestARenewalThatFailsSendsNothingAndKeepsTheApproval(t *testing.T) {
	t.Parallel()
	var log bytes.Buffer
	f, p := signInFixture(t, func(f *fixture) { f.options.Logger = slog.New(slog.NewTextHandler(&log, nil)) })
	p.set(func(p *provider) { p.life = 120 })
	dana, lee := f.user("dana"), f.user("lee")
	newBrowser(t).signIn(dana.link(), "dana")
	card := dana.invoke("publish", `{}`).card()

	p.set(func(p *provider) { p.failure = http.StatusServiceUnavailable })
	f.wait(90 * time.Second)
	dana.invoke("whoami", `{}`).is(core.StatusCompleted) // The old token has a little longer.
	f.wait(time.Minute)
	lee.approve(card).fails(core.CodeUnavailable).says("Nothing was sent")
	p.set(func(p *provider) { p.failure = http.StatusBadRequest })
	if ended := lee.approve(card).fails(core.CodeNotConnected).says("dana must first sign in"); ended.ConnectURL != "" {
		t.Error("a voter got a link")
	}
	f.wantState(card, core.StatePending)
	p.want(t, 3)
	if dana.invoke("whoami", `{}`).fails(core.CodeNotConnected).says("Sign in again").ConnectURL == "" {
		t.Error("there is no link to sign in again")
	}

	p.set(func(p *provider) { p.failure = 0 })
	lee.approve(card).is(core.StatusCompleted)
	p.want(t, 5, "/publish by dana")
	wantNone(t, "the log", log.String(), "-secret-", shopToken)
}

func TestASlowRenewalTakesNoneOfAWritesTime(t *testing.T) {
	t.Parallel()
	process := &skewedClock{Clock: clock.System}
	f, p := signInFixture(t, func(f *fixture) { backend.HiddenIn(&f.options).Clock = process })
	p.set(func(p *provider) { p.life, p.onRefresh = 120, func() { process.ahead.Add(int64(25 * time.Second)) } })
	f = f.replica(editing("PROVIDER", p.URL, "    retry:", "    timeout: 10s\n    retry:"))
	dana := f.user("dana")
	newBrowser(t).signIn(dana.link(), "dana")
	card := dana.invoke("archive", `{}`).card()
	f.wait(2 * time.Minute)
	dana.approve(card).is(core.StatusCompleted)
	p.want(t, 1, "/archive by dana")
}

// skewedClock lets time pass in a process without waiting for it.
type skewedClock struct {
	clock.Clock
	ahead atomic.Int64
}

func (c *skewedClock) Now() time.Time { return c.Clock.Now().Add(time.Duration(c.ahead.Load())) }

func TestWhatHappensDuringARenewalIsKept(t *testing.T) {
	t.Parallel()
	f, p := signInFixture(t)
	newBrowser(t).signIn(f.user("dana").link(), "dana")

	// Two replicas with different newest keys seal the token again, in turn.
	old, key := f.options.CredentialKeys, keyring.Generate()
	f = f.replica(func(f *fixture) { f.options.CredentialKeys = old + "," + key })
	p.set(func(p *provider) {
		p.onRefresh = func() { f.replica(func(f *fixture) { f.options.CredentialKeys = key + "," + old }) }
	})
	f.wait(time.Hour)
	f.user("dana").invoke("whoami", `{}`).is(core.StatusCompleted)
	p.set(func(p *provider) { p.onRefresh = nil })
	f.replica(func(f *fixture) { f.options.CredentialKeys = key + "," + old })
	dana := f.replica(func(f *fixture) { f.options.CredentialKeys = key }).user("dana")
	f.wait(time.Hour)
	dana.invoke("whoami", `{}`).is(core.StatusCompleted)
	p.want(t, 2)

	p.set(func(p *provider) {
		p.onRefresh = func() {
			dana.must(dana.Disconnect(t.Context(), core.CredentialRequest{Caller: dana.caller, API: "wiki"}))
		}
	})
	f.wait(time.Hour)
	dana.invoke("whoami", `{}`).fails(core.CodeNotConnected)
	dana.invoke("whoami", `{}`).fails(core.CodeNotConnected)
	p.want(t, 3)
}

func TestThePublicURLIsChecked(t *testing.T) {
	t.Parallel()
	f, p := signInFixture(t)
	for _, address := range []string{"bot.example.com", "http://bot.example.com", "https://bot.example.com/?a", "https://", "https://a:b@bot.example.com"} {
		f.options.PublicURL = address
		if _, err := core.New(t.Context(), f.options); err == nil || !strings.Contains(err.Error(), "BOT_PUBLIC_URL") {
			t.Errorf("%s: %v", address, err)
		}
	}
	dana := f.replica(func(f *fixture) { f.options.PublicURL = "" }).user("dana")
	dana.invoke("whoami", `{}`).fails(core.CodeNotConnected).says("your own token")
	dana.must(dana.Connect(t.Context(), core.CredentialRequest{Caller: dana.caller, API: "wiki", Token: p.grant("dana")})).says("dana").is(core.StatusCompleted)
}

func TestATokenWithNoStatedLifeCostsNoApproval(t *testing.T) {
	t.Parallel()
	f, p := signInFixture(t)
	p.set(func(p *provider) { p.life = 0 })
	dana := f.user("dana")
	newBrowser(t).signIn(dana.link(), "dana")
	dana.approve(dana.invoke("archive", `{}`).card()).is(core.StatusCompleted)
	card := dana.invoke("publish", `{}`).card()
	f.wait(11 * time.Minute)
	p.set(func(p *provider) {
		maps.DeleteFunc(p.valid, func(token string, _ bool) bool { return strings.HasPrefix(token, "access") })
	})
	f.user("lee").approve(card).is(core.StatusCompleted)
	p.want(t, 1, "/archive by dana", "/publish by dana")
}
