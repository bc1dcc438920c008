package discordstandin

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

func start(t *testing.T, options Options) *Server {
	t.Parallel()
	s := New(options)
	t.Cleanup(s.Close)
	return s
}

func (s *Server) request(t *testing.T, method, path, body string) int {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), method, s.URL()+"/api/v10"+path, strings.NewReader(body))
	request.Header = http.Header{"Authorization": {"Bot " + Token}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	return response.StatusCode
}

const posts = "/channels/" + General + "/messages"

func TestRefusesWhatDiscordRefuses(t *testing.T) {
	s := start(t, Options{})
	text := func(n int) string { return `"` + strings.Repeat("x", n) + `"` }
	rows := func(controls ...string) string {
		return `{"components":[{"type":1,"components":[` + strings.Join(controls, ",") + `]}]}`
	}
	const button, menu = `{"type":2,"style":1,"label":"a","custom_id":"a"}`, `{"type":3,"custom_id":"m","options":[{"label":"a","value":"a"}]}`
	for body, status := range map[string]int{
		`{"content":` + text(2000) + `}`:                                                     200,
		`{"content":` + text(2001) + `}`:                                                     400,
		`{"content":"` + strings.Repeat("😀", 1001) + `"}`:                                    400,
		`{"content":" "}`:                                                                    400,
		`{"content":"a","flags":64}`:                                                         400,
		`{"content":"a","nonce":` + text(26) + `}`:                                           400,
		`{"embeds":[{"description":` + text(4097) + `}]}`:                                    400,
		`{"embeds":[{"description":` + text(4000) + `},{"description":` + text(2001) + `}]}`: 400,
		rows(button):         200,
		rows(menu):           200,
		rows(button, button): 400,
		rows(button, menu):   400,
		rows(`{"type":2,"style":1,"label":"a","custom_id":` + text(101) + `}`): 400,
	} {
		before := len(s.Violations())
		if got := s.request(t, "POST", posts, body); got != status || (len(s.Violations()) > before) != (status == 400) {
			t.Errorf("%.80s: status %d, want %d; violations %q", body, got, status, s.Violations()[before:])
		}
	}
}

func TestChecksBodiesAgainstTheDocument(t *testing.T) {
	document, err := LoadOpenAPI("../../../../../shared/data/platforms/discord/openapi/openapi.json")
	if err != nil {
		t.Skip("Discord's OpenAPI document is not beside the repository: ", err)
	}
	s := start(t, Options{OpenAPI: document})
	if good, bad := s.request(t, "POST", posts, `{"content":"a"}`), s.request(t, "POST", posts, `{"content":"a","tts":"yes"}`); good != 200 || bad != 400 {
		t.Errorf("statuses %d and %d", good, bad)
	}
}

func TestRecordsPingsAndUnfurls(t *testing.T) {
	s := start(t, Options{})
	s.request(t, "POST", posts, `{"content":"@everyone <@1> https://a.example","flags":4,"allowed_mentions":{"parse":[]}}`)
	s.request(t, "POST", posts, `{"content":"\\@here <https://b.example> https://c.example"}`)
	s.request(t, "PATCH", posts+"/"+s.Messages(General)[0].ID, `{"content":"<@&2>","allowed_mentions":{"parse":null}}`)
	if !slices.Equal(s.Pings(), []string{"@here", "<@&2>"}) || !slices.Equal(s.Unfurls(), []string{"https://c.example"}) {
		t.Errorf("pings %q, unfurls %q", s.Pings(), s.Unfurls())
	}
}

func TestANonceHoldsOnlyIfEnforcedAndForAWhile(t *testing.T) {
	s := start(t, Options{})
	post := func(body string, want int) {
		t.Helper()
		if s.request(t, "POST", posts, body); len(s.Messages(General)) != want {
			t.Fatalf("%d messages, want %d", len(s.Messages(General)), want)
		}
	}
	const enforced = `{"content":"a","nonce":"n","enforce_nonce":true}`
	post(enforced, 1)
	post(enforced, 1)
	post(`{"content":"a","nonce":"n"}`, 2)
	s.Advance(time.Hour)
	post(enforced, 3)
}

func TestReadsMarkup(t *testing.T) {
	t.Parallel()
	for markup, want := range map[string]string{
		"# **a** _b_ \\*c\\* `*d*`": "a b *c* *d*",
		"```\na```*b*\n```":         "ab\n```",
		`https://a.example/b\_c`:    `https://a.example/b\_c`,
		"[a](https://a.example)":    "a",
	} {
		if got, _ := Read(markup); got != want {
			t.Errorf("Read(%q) = %q, want %q", markup, got, want)
		}
	}
}

type frame struct {
	T string
	D struct{ ID, Token, Content string }
}

func (s *Server) connect(t *testing.T, intents int) *websocket.Conn {
	conn, _, err := websocket.DefaultDialer.Dial(s.gatewayURL("/socket/"), nil) //nolint:bodyclose // the dialer owns the body
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	_ = conn.WriteJSON(object{"op": 2, "d": object{"token": Token, "intents": intents}})
	return conn
}

func next(conn *websocket.Conn, name string) (f frame, err error) {
	for f.T != name && err == nil {
		err = conn.ReadJSON(&f)
	}
	return f, err
}

func TestWithholdsContentAndPrivilegedIntents(t *testing.T) {
	s := start(t, Options{})
	if _, err := next(s.connect(t, 1<<15), "READY"); !websocket.IsCloseError(err, closeDisallowedIntent) {
		t.Errorf("the content intent gave %v", err)
	}
	conn, ann := s.connect(t, intentGuildMessages), s.Join("1", "ann")
	_, _ = next(conn, "READY")
	ann.Say(General, "aside")
	ann.DM("not subscribed to")
	ann.Mention(General, "hello")
	for _, want := range []string{"", "<@" + BotID + "> hello"} {
		if got, err := next(conn, "MESSAGE_CREATE"); err != nil || got.D.Content != want {
			t.Errorf("got %+v, %v, want %q", got, err, want)
		}
	}
}

func TestAnInteractionHasOneTimelyResponseAndAMortalToken(t *testing.T) {
	s := start(t, Options{Deadline: time.Minute})
	s.request(t, "POST", "/applications/"+ApplicationID+"/commands", `{"name":"roll","description":"Roll"}`)
	conn, ann := s.connect(t, 0), s.Join("1", "ann")
	_, _ = next(conn, "READY")
	begin := func() (callback, webhook string) {
		gone, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := ann.Command(gone, General, "/roll"); !errors.Is(err, ErrNoResponse) {
			t.Fatal(err)
		}
		got, _ := next(conn, "INTERACTION_CREATE")
		return "/interactions/" + got.D.ID + "/" + got.D.Token + "/callback", "/webhooks/" + ApplicationID + "/" + got.D.Token
	}
	want := func(status int, path, body string) {
		t.Helper()
		if got := s.request(t, "POST", path, body); got != status {
			t.Errorf("%s: status %d, want %d", body, got, status)
		}
	}
	callback, webhook := begin()
	late, _ := begin()
	want(404, webhook, `{"content":"early"}`)
	want(400, callback, `{"type":6}`)
	want(204, callback, `{"type":5}`)
	want(400, callback, `{"type":5}`)
	want(200, webhook, `{"content":"in time"}`)
	s.Advance(16 * time.Minute)
	want(401, webhook, `{"content":"expired"}`)
	want(404, late, `{"type":5}`)
	if got := s.Violations(); len(got) != 3 {
		t.Errorf("violations: %q", got)
	}
}
