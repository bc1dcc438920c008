package playground

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/adapters/adaptertest"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
)

const slackOnly = `
version: 1
people:
  dana: [slack:user:U01, discord:user:42]
roles:
  oncall: [slack:group:S0ONCALL]
  release: [slack:user:U01]
allow: {channels: [slack:channel:C0OPS]}
apis:
  ops: {base_url: "${{ env.URL }}"}
tools:
  restart:
    description: Restart the service.
    request: {api: ops, method: POST, path: /restart}
    approval:
      rules:
        - {approvers: [oncall], quorum: 2, channel: slack:channel:C0APPROVALS}
`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// start also returns a count of the API's calls.
func start(t *testing.T) (*driver, *atomic.Int32) {
	var calls atomic.Int32
	api := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { calls.Add(1) }))
	t.Cleanup(api.Close)
	compiled, err := config.Parse("bot.yaml", []byte(slackOnly), config.Options{LookupEnv: func(string) (string, bool) { return api.URL, true }})
	must(t, err)
	p, err := Listen(t.Context(), Options{Catalog: compiled, Logger: slog.New(slog.DiscardHandler)})
	must(t, err)
	stopped := make(chan error, 1)
	go func() { stopped <- p.Run(t.Context()) }()
	t.Cleanup(func() { must(t, <-stopped) })
	return newDriver(p.site, "slack"), &calls
}

func (d *driver) await(t *testing.T, user, channel, text string) adaptertest.Seen {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		for _, m := range d.seenBy(user) {
			if m.Channel == channel && m.Trace != "" && strings.Contains(seen(m).Text, text) {
				return seen(m)
			}
		}
	}
	t.Fatalf("%s never saw %q with a trace in %s, among %+v", user, text, channel, d.Messages())
	return adaptertest.Seen{}
}

func TestASlackOnlyConfigurationCanBeTried(t *testing.T) {
	t.Parallel()
	d, calls := start(t)
	var people []string
	for _, p := range d.site.setting.People {
		people = append(people, fmt.Sprint(p.Platform, " ", p.Name, " ", p.Roles))
	}
	want := []string{"slack Guest []", "slack Dana [release]", "slack Oncall 1 [oncall]", "slack Oncall 2 [oncall]", "discord Guest []", "discord Dana [release]"}
	if !slices.Equal(people, want) {
		t.Fatalf("the people are %q, want %q", people, want)
	}
	must(t, d.Command("you", "C0OPS", "run restart"))
	card := d.await(t, "U01", "C0APPROVALS", "2 from oncall")
	must(t, d.Press("U01", card, "Approve"))
	refusal := d.await(t, "U01", "C0APPROVALS", "not an approver")
	if slices.ContainsFunc(d.seenBy("you"), func(m message) bool { return m.ID == refusal.ID }) {
		t.Error("a private message reached someone else")
	}
	must(t, d.Press("S0ONCALL-1", card, "Approve"))
	must(t, d.Press("S0ONCALL-2", card, "Approve"))
	d.await(t, "you", "C0OPS", "Done")
	if calls.Load() != 1 {
		t.Errorf("the API was called %d times", calls.Load())
	}
}

func TestOnlyItsOwnPageCanAct(t *testing.T) {
	t.Parallel()
	d, _ := start(t)
	hello := action{As: "slack:user:you", Channel: "C0OPS", Text: "hello"}
	body := func(text string) func(*http.Request) {
		return func(r *http.Request) { r.Body = io.NopCloser(strings.NewReader(text)) }
	}
	for name, c := range map[string]struct {
		alter func(*http.Request)
		want  int
	}{
		"no token":        {func(r *http.Request) { r.URL.Path = "/api/act" }, 403},
		"a wrong token":   {func(r *http.Request) { r.URL.Path = "/" + newID() + "/api/act" }, 403},
		"another host":    {func(r *http.Request) { r.Host = "rebound.example:8090" }, 403},
		"another origin":  {func(r *http.Request) { r.Header.Set("Origin", "https://other.example") }, 403},
		"another port":    {func(r *http.Request) { r.Header.Set("Origin", "http://127.0.0.1:9000") }, 403},
		"no origin":       {func(r *http.Request) { r.Header.Set("Origin", "null") }, 403},
		"another site":    {func(r *http.Request) { r.Header.Set("Sec-Fetch-Site", "same-site") }, 403},
		"a GET":           {func(r *http.Request) { r.Method = http.MethodGet }, 405},
		"not JSON":        {body("hello"), 400},
		"a stranger":      {body(`{"as":"slack:user:U99","channel":"C0OPS","text":"hello"}`), 400},
		"another channel": {body(`{"as":"discord:user:42","channel":"C0OPS","text":"hello"}`), 400},
		"a huge body":     {body(`{"text":"` + strings.Repeat("a", mostBody) + `"}`), 413},
	} {
		r := d.request(http.MethodPost, "api/act", hello)
		c.alter(r)
		if w := d.serve(r); w.Code != c.want {
			t.Errorf("%s: status %d, want %d", name, w.Code, c.want)
		}
	}
	for _, path := range []string{"", "assets/app.js", "assets/base.css", "api/setting", "api/trace/x", "api/messages?as=slack:user:you&text=hello"} {
		w := d.serve(d.request(http.MethodGet, path, hello))
		if policy := w.Header().Get("Content-Security-Policy"); w.Code != 200 || !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("GET %s: status %d, policy %q", path, w.Code, policy)
		}
	}
	if len(d.site.room.acts) > 0 || len(d.seenBy("you")) > 0 {
		t.Fatal("a GET or a refused request changed something")
	}
	r := d.request(http.MethodPost, "api/act", hello)
	r.Header.Set("Origin", "http://"+r.Host)
	if w := d.serve(r); w.Code != 200 || len(d.seenBy("you")) == 0 {
		t.Errorf("the page's own request: status %d", w.Code)
	}
}

func TestMessagesSentInABurstKeepTheirOwnTraces(t *testing.T) {
	t.Parallel()
	r, caller := newRoom(), core.Person{Platform: "web", User: "you"}
	texts := []string{"first", "second", "third"}
	for _, text := range texts {
		r.begin(&act{ID: text, Who: "web:user:you"})
	}
	for _, text := range texts {
		r.start(text)
		r.noteTrace(core.Trace{Call: "prompt", Caller: caller, Started: time.Now()}, nil)
		r.noteTrace(core.Trace{Call: "chat", Caller: caller, Started: time.Now(), Shortlist: []core.Candidate{{Tool: text}}}, nil)
	}
	for _, text := range texts {
		if story := r.story(text).Steps; len(story) != 1 || len(story[0].Shortlist) != 1 || story[0].Shortlist[0].Tool != text {
			t.Errorf("the %s message has the story %+v", text, story)
		}
	}
}

func TestListensOnlyOnLoopback(t *testing.T) {
	t.Parallel()
	for given, want := range map[string]string{
		"": "127.0.0.1:", "8090": "127.0.0.1:8090", ":8090": "127.0.0.1:8090", "localhost:1": "127.0.0.1:1", "[::1]:1": "[::1]:1",
		"0.0.0.0:8090": "", "[::]:8090": "", "192.0.2.1:80": "", "localhost.example:80": "", "a:b:c": "",
	} {
		if got, err := Address(given); got != want || (err == nil) != (want != "") {
			t.Errorf("%q gives %q, %v; want %q", given, got, err, want)
		}
	}
}

func TestTheRoomIsBounded(t *testing.T) {
	t.Parallel()
	r := newRoom()
	for i := range 1000 {
		r.begin(&act{ID: fmt.Sprint(i)})
		r.add(message{ID: fmt.Sprint(i)})
	}
	if len(r.messages) != mostMessages || len(r.acts) != mostActs || r.indexOf("999") < 0 {
		t.Errorf("it holds %d messages and %d acts", len(r.messages), len(r.acts))
	}
}
