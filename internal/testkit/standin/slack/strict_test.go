package slackstandin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

// These tests show that the stand-in objects, since an adapter that passes shows only that it did not.

func start(t *testing.T, options Options) *Server {
	s := Start(options)
	t.Cleanup(s.Close)
	s.Person("U01").Join("C1")
	return s
}

// call sends a form, with the token in its body unless the pairs name another.
func call(t *testing.T, s *Server, method string, pairs ...string) (answer node) {
	t.Helper()
	form := url.Values{"token": {BotToken}, "channel": {"C1"}}
	for i := 0; i < len(pairs); i += 2 {
		form.Set(pairs[i], pairs[i+1])
	}
	response, err := http.PostForm(s.APIURL()+method, form)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		t.Fatal(err)
	}
	return answer
}

func plain(length int) string {
	return fmt.Sprintf(`{"type":"plain_text","text":%q}`, strings.Repeat("😀", length/2)+strings.Repeat("x", length%2))
}

func several(count int, item string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = strings.ReplaceAll(item, "#", fmt.Sprint(i))
	}
	return strings.Join(items, ",")
}

func TestMultiSelectStandsOnlyInASection(t *testing.T) {
	t.Parallel()
	options := several(2, `{"value":"#","text":`+plain(1)+`}`)
	element := func(more string) string {
		return `{"type":"multi_static_select","options":[` + options + `]` + more + `}`
	}
	section := func(more string) string {
		return `{"type":"section","text":` + plain(1) + `,"accessory":` + element(more) + `}`
	}
	for block, taken := range map[string]bool{
		section(`,"max_selected_items":2,"initial_options":[` + options + `]`): true,
		section(`,"max_selected_items":1,"initial_options":[` + options + `]`): false,
		section(`,"max_selected_items":0`):                                     false,
		section(`,"initial_options":[]`):                                       false,
		`{"type":"actions","elements":[` + element("") + `]}`:                  false,
	} {
		if answer := call(t, start(t, Options{}), "chat.postMessage", "blocks", "["+block+"]"); answer.is("ok", true) != taken {
			t.Errorf("%s got %v", block, answer)
		}
	}
}

func TestSizesAreEnforcedExactly(t *testing.T) {
	t.Parallel()
	actions := func(elements string) string { return `{"type":"actions","elements":[` + elements + `]}` }
	menu := func(options string) string { return actions(`{"type":"static_select","options":[` + options + `]}`) }
	for limit, blocks := range map[int]func(int) string{
		50:   func(n int) string { return several(n, `{"type":"divider"}`) },
		3000: func(n int) string { return `{"type":"section","text":` + plain(n) + `}` },
		150:  func(n int) string { return `{"type":"header","text":` + plain(n) + `}` },
		10:   func(n int) string { return `{"type":"context","elements":[` + several(n, plain(1)) + `]}` },
		25: func(n int) string {
			return actions(several(n, `{"type":"button","action_id":"#","text":`+plain(1)+`}`))
		},
		100: func(n int) string { return menu(several(n, `{"value":"#","text":`+plain(1)+`}`)) },
		75:  func(n int) string { return menu(`{"value":"a","text":` + plain(n) + `}`) },
	} {
		s := start(t, Options{})
		at, past := call(t, s, "chat.postMessage", "blocks", "["+blocks(limit)+"]"), call(t, s, "chat.postMessage", "blocks", "["+blocks(limit+1)+"]")
		if !at.is("ok", true) || past.str("error") != "invalid_blocks" || len(s.Violations()) != 1 {
			t.Errorf("limit %d: %q at it, %q past it", limit, at.str("error"), past.str("error"))
		}
	}
}

func TestPingsAndUnfurlsAreRecorded(t *testing.T) {
	t.Parallel()
	section := func(text string) string { return `[{"type":"section","text":` + text + `}]` }
	for _, c := range []struct {
		live int
		args []string
	}{
		{1, []string{"text", "<!channel>"}},
		{0, []string{"text", "&lt;!channel&gt; @here"}},
		{1, []string{"text", "@here", "link_names", "true"}},
		{1, []string{"blocks", section(`{"type":"mrkdwn","text":"@here"}`)}},
		{0, []string{"blocks", section(`{"type":"plain_text","text":"@here <!here>"}`)}},
		{1, []string{"text", "https://example.com/a", "unfurl_links", "false"}},
		{0, []string{"text", "https://example.com/a", "unfurl_links", "false", "unfurl_media", "false"}},
	} {
		s := start(t, Options{})
		if call(t, s, "chat.postMessage", c.args...); len(s.Problems()) != c.live || len(s.Posts("C1", "")[0].Live) != c.live {
			t.Errorf("%q gave %q", c.args, s.Problems())
		}
	}
}

func connect(t *testing.T, s *Server) *websocket.Conn {
	t.Helper()
	conn, response, err := websocket.DefaultDialer.Dial(call(t, s, "apps.connections.open", "token", AppToken).str("url"), nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = errors.Join(response.Body.Close(), conn.Close()) })
	read(t, conn)
	return conn
}

func read(t *testing.T, conn *websocket.Conn) (frame node) {
	t.Helper()
	if err := conn.ReadJSON(&frame); err != nil {
		t.Fatal(err)
	}
	return frame
}

func TestTriggerOpensOneModalInTime(t *testing.T) {
	t.Parallel()
	s := start(t, Options{Deadline: time.Hour})
	conn := connect(t, s)
	trigger := func() string {
		gone, cancel := context.WithCancel(t.Context())
		cancel()
		_ = s.Person("U01").Command(gone, "C1", "/countersign")
		return read(t, conn).obj("payload").str("trigger_id")
	}
	open := func(trigger string, title int) string {
		return call(t, s, "views.open", "trigger_id", trigger, "view", `{"type":"modal","title":`+plain(title)+`}`).str("error")
	}
	first, late := trigger(), trigger()
	got := []string{open(first, 24), open(first, 24), open(trigger(), 25)}
	s.Advance(2 * time.Hour)
	if got := strings.Join(append(got, open(late, 24)), ","); got != ",exchanged_trigger_id,invalid_arguments,expired_trigger_id" {
		t.Errorf("got %q", got)
	}
}

func TestUnacknowledgedEventComesFourTimes(t *testing.T) {
	t.Parallel()
	s := start(t, Options{Deadline: time.Millisecond, Retries: []time.Duration{0, 0, 0}})
	conn := connect(t, s)
	if _, err := s.Person("U01").Tell("hello").Delivery.Wait(t.Context()); !errors.Is(err, ErrNotAcknowledged) {
		t.Errorf("got %v", err)
	}
	frames := []node{read(t, conn), read(t, conn), read(t, conn), read(t, conn)}
	if frames[3]["retry_attempt"] != 3.0 || frames[3].obj("payload")["event_id"] != frames[0].obj("payload")["event_id"] {
		t.Errorf("the last was %v", frames[3])
	}
	if err := conn.WriteJSON(node{"envelope_id": frames[0]["envelope_id"]}); err != nil {
		t.Fatal(err)
	}
	// The socket's end follows the late acknowledgement, and wakes this wait.
	_ = conn.WriteMessage(websocket.CloseMessage, nil)
	if err := s.await(t.Context(), &s.changed, func() bool { return len(s.sockets) == 0 }); err != nil || len(s.Violations()) != 1 {
		t.Errorf("a late acknowledgement gave %q", s.Violations())
	}
}

func TestSocketIsPinged(t *testing.T) {
	t.Parallel()
	conn := connect(t, start(t, Options{PingEvery: time.Millisecond}))
	pinged := errors.New("pinged")
	conn.SetPingHandler(func(string) error { return pinged })
	if _, _, err := conn.ReadMessage(); !errors.Is(err, pinged) {
		t.Errorf("got %v", err)
	}
}
