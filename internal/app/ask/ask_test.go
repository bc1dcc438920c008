package ask_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/adapters/httpapi"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/app/ask"
	"github.com/countersign-bot/countersign/store/memory"
)

const source = `
version: 1
roles: {leads: [http:user:lea]}
agents:
  ci: {token_env: CI_TOKEN, approvers: [leads], channel: "http:channel:ops"}
apis: {ops: {base_url: "%s"}}
tools:
  release:
    description: Allow a release.
    effect: gate
    input: {type: object, properties: {version: {type: string}, hosts: {type: integer}}, required: [version]}
    approval:
      summary: Release ${{ args.version }}
      rules: [{when: '${{ args.version == "0" }}', deny: Frozen.}]
  brief: {description: Expire at once., effect: gate, approval: {ttl: 1s}}
  later: {description: Send tomorrow., send_at: '${{ now() + duration("24h") }}', request: {api: ops, method: POST, path: /builds}}
  builds: {description: List builds., request: {api: ops, method: GET, path: /builds}}
  deploy:
    description: Deploy a build.
    needs:
      build: {tool: builds, ttl: 0s, choose: {items: "${{ body.builds }}", id: "${{ item.id }}", label: "${{ item.id }}"}}
    request: {api: ops, method: POST, path: "/${{ needs.build.id }}", body: {commit: "${{ needs.build.commit }}"}}
`

const token = "ci-token-0123456789"

var lea = core.Caller{Platform: "http", User: "lea", Name: "Lea"}

type rig struct {
	*testing.T
	engine *core.Engine
	url    *url.URL
	commit atomic.Int64
	// cards are the ids of the new cards.
	cards chan string
	// proxy, if set, stands before the bot.
	proxy func(w http.ResponseWriter, r *http.Request, bot http.Handler)
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{T: t, cards: make(chan string, 10)}
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, call *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(map[string]int{"/builds": 200, "/good": 200, "/bad": 422, "/lost": 502}[call.URL.Path])
		fmt.Fprintf(w, `{"builds":[{"id":"good","commit":%d},{"id":"bad","commit":0},{"id":"lost","commit":0}]}`, r.commit.Load())
	}))
	t.Cleanup(api.Close)
	compiled, err := config.Parse("bot.yaml", fmt.Appendf(nil, source, api.URL), config.Options{LookupEnv: func(string) (string, bool) { return token, true }})
	r.check(err)
	r.engine, err = core.New(t.Context(), core.Options{Catalog: compiled, Store: memory.New(memory.Options{}), Hooks: core.Hooks{
		Changed: func(_ context.Context, c core.Confirmation) {
			if c.State == core.StatePending {
				r.cards <- c.ID
			}
		},
	}})
	r.check(err)
	go func() { _ = r.engine.Run(t.Context()) }()
	bot := httpapi.Handler(r.engine, httpapi.Options{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, call *http.Request) {
		if r.proxy == nil {
			bot.ServeHTTP(w, call)
		} else {
			r.proxy(w, call, bot)
		}
	}))
	t.Cleanup(server.Close)
	r.url, err = url.Parse(server.URL + "/")
	r.check(err)
	return r
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// start takes a command line with @ before a build to pick. It returns the check of the run's outcome.
func (r *rig) start(ctx context.Context, wait time.Duration, line string) func(exit int, says string) ask.Outcome {
	words, ended := strings.Fields(line), make(chan ask.Outcome, 1)
	request := ask.Request{URL: r.url, Token: token, Tool: words[0], Typed: map[string]string{}, Wait: wait, Patience: 2 * time.Second, Progress: io.Discard}
	for _, word := range words[1:] {
		if name, value, named := strings.Cut(word, "="); named {
			request.Typed[name] = value
		} else {
			request.Picks = map[string][]string{"build": {word[1:]}}
		}
	}
	go func() { ended <- ask.Run(ctx, request) }()
	return func(exit int, says string) ask.Outcome {
		r.Helper()
		outcome := <-ended
		if outcome.Exit != exit || !strings.Contains(outcome.Text, says) {
			r.Errorf("%s: exit %d with %q, want %d with %q", line, outcome.Exit, outcome.Text, exit, says)
		}
		return outcome
	}
}

func (r *rig) ask(line string) func(int, string) ask.Outcome {
	return r.start(r.Context(), time.Minute, line)
}

func (r *rig) approve(id string) {
	if _, err := r.engine.Confirm(r.Context(), core.ConfirmRequest{Caller: lea, Confirmation: id}); err != nil {
		r.Error(err)
	}
}

func (r *rig) wantState(id string, want core.State) {
	r.Helper()
	if result, err := r.engine.Confirmation(r.Context(), core.ConfirmationRequest{Confirmation: id}); err != nil || result.Confirmation.State != want {
		r.Errorf("the card is %+v (%v), want %s", result.Confirmation, err, want)
	}
}

func TestEachRunHasItsOwnCard(t *testing.T) {
	r := newRig(t)
	first, one := r.ask("release version=1.10"), <-r.cards
	second, other := r.ask("release version=1.10"), <-r.cards
	r.approve(one)
	first(0, "Release 1.10: succeeded. Approved by Lea (lea).")
	_, err := r.engine.Reject(t.Context(), core.RejectRequest{Caller: lea, Confirmation: other, Reason: "No.\n::error::Never"})
	r.check(err)
	if text := second(3, "Rejected by Lea").Text; !strings.Contains(text, "No. ::error::Never") {
		t.Errorf("the reason is lost, or starts a line: %q", text)
	}
}

func TestRunsThatMakeNoCard(t *testing.T) {
	r := newRig(t)
	r.ask("builds")(0, "good")
	r.ask("release version=0")(3, "Frozen.")
	r.ask("release")(1, "version=")
	r.ask("release version=")(1, "version=")
	r.ask("release version=1 hosts=many")(1, "whole number")
	r.ask("release version=1 hots=2")(1, "hots")
	r.ask("deploy")(1, "--pick")
	r.ask("nope")(1, "no tool")
	if len(r.cards) > 0 {
		t.Error("a card was made")
	}
}

func TestExitsByTheWritesOutcome(t *testing.T) {
	r := newRig(t)
	expiring := r.ask("brief")
	<-r.cards
	for build, want := range map[string]struct {
		exit  int
		state string
	}{"good": {0, "succeeded"}, "bad": {1, "failed"}, "lost": {1, "unknown"}} {
		ends := r.ask("deploy @" + build)
		r.approve(<-r.cards)
		if outcome := ends(want.exit, want.state); want.exit == 0 && !json.Valid(outcome.Data) {
			t.Errorf("the data is %s", outcome.Data)
		}
	}
	expiring(3, "expired")
}

func TestFollowsAReplacedCard(t *testing.T) {
	r := newRig(t)
	ends, first := r.ask("deploy @good"), <-r.cards
	r.commit.Add(1)
	r.approve(first)
	r.wantState(first, core.StateSuperseded)
	r.approve(<-r.cards)
	ends(0, "succeeded")
}

func TestWithdraws(t *testing.T) {
	r := newRig(t)
	r.start(t.Context(), 100*time.Millisecond, "release version=1")(4, "The wait is over")
	r.wantState(<-r.cards, core.StateCancelled)
	for _, line := range []string{"release version=1", "later"} {
		ctx, interrupt := context.WithCancel(t.Context())
		ends, id := r.start(ctx, time.Hour, line), <-r.cards
		if line == "later" {
			r.approve(id)
			r.wantState(id, core.StateScheduled)
		}
		interrupt()
		ends(3, "cancelled")
		r.wantState(id, core.StateCancelled)
	}
}

func TestLateWithdrawalExitsByTheOutcome(t *testing.T) {
	r := newRig(t)
	var late atomic.Bool
	r.proxy = func(w http.ResponseWriter, call *http.Request, bot http.Handler) {
		if call.URL.Path == "/v1/cancel" && late.Swap(false) {
			if r.commit.Load() > 0 {
				r.commit.Add(1)
			}
			r.approve(<-r.cards)
		}
		bot.ServeHTTP(w, call)
	}
	late.Store(true)
	r.start(t.Context(), 0, "release version=1")(0, "Approved by Lea")

	r.commit.Add(1) // The late approval now finds other facts, and leaves a successor to withdraw.
	late.Store(true)
	r.start(t.Context(), 0, "deploy @good")(4, "The wait is over")
	r.wantState(<-r.cards, core.StateCancelled)
}

func TestLostAnswersMakeOneCardAndOneWithdrawal(t *testing.T) {
	r := newRig(t)
	var calls atomic.Int64
	r.proxy = func(w http.ResponseWriter, call *http.Request, bot http.Handler) {
		if n := calls.Add(1); n%2 == 0 {
			bot.ServeHTTP(w, call)
		} else if bot.ServeHTTP(httptest.NewRecorder(), call); n == 1 {
			panic(http.ErrAbortHandler)
		} else {
			http.NotFound(w, call)
		}
	}
	r.start(t.Context(), 0, "release version=1")(4, "The wait is over")
	if r.wantState(<-r.cards, core.StateCancelled); len(r.cards) > 0 {
		t.Error("a second card was made")
	}
}

func TestSaysSoWhenItCannotWithdraw(t *testing.T) {
	r := newRig(t)
	r.proxy = func(w http.ResponseWriter, call *http.Request, bot http.Handler) {
		if call.URL.Path == "/v1/invoke" {
			bot.ServeHTTP(w, call)
		} else {
			w.WriteHeader(http.StatusBadGateway)
		}
	}
	r.start(t.Context(), 0, "release version=1")(1, "was not withdrawn")
}

func TestWaitsOutARateLimit(t *testing.T) {
	r := newRig(t)
	var calls atomic.Int64
	r.proxy = func(w http.ResponseWriter, call *http.Request, bot http.Handler) {
		if calls.Add(1) > 3 { // By then its patience would be over.
			bot.ServeHTTP(w, call)
			return
		}
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
	}
	r.ask("builds")(0, "good")
}

func TestAnotherServerNeverPassesAGate(t *testing.T) {
	r := newRig(t)
	var page atomic.Value
	r.proxy = func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { fmt.Fprint(w, page.Load()) }
	for _, text := range []string{"", "<html>Sign in</html>", "{}", "null", `{"status":"ok"}`, `{"status":"completed","confirmation":{}}`} {
		page.Store(text)
		r.ask("release version=1")(1, "not the bot's")
	}
}
