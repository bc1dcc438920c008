package adapters_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/adapters/discord"
	"github.com/countersign-bot/countersign/adapters/slack"
)

// plainServer is the least that passes for a platform: it connects, posts and edits,
// sends no ping, has short ids, and knows no other method.
type plainServer struct {
	*httptest.Server
	mu     sync.Mutex
	socket *websocket.Conn
	// messages holds the latest body of each post.
	messages []string
	sent     int
}

func newPlainServer(t *testing.T, hello, ready string, serve func(*plainServer, http.ResponseWriter, *http.Request)) *plainServer {
	s := &plainServer{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !websocket.IsWebSocketUpgrade(r) {
			s.mu.Lock()
			defer s.mu.Unlock()
			w.Header().Set("Content-Type", "application/json")
			serve(s, w, r)
			return
		}
		upgrader := websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}
		socket, err := upgrader.Upgrade(w, r, nil)
		if err != nil {
			return
		}
		defer socket.Close()
		err = socket.WriteMessage(websocket.TextMessage, []byte(hello))
		if ready != "" {
			_, _, _ = socket.ReadMessage()
			err = socket.WriteMessage(websocket.TextMessage, []byte(ready))
		}
		s.mu.Lock()
		s.socket = socket
		s.mu.Unlock()
		for err == nil {
			_, _, err = socket.ReadMessage()
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *plainServer) socketURL() string { return "ws" + strings.TrimPrefix(s.URL, "http") + "/ws" }

// send writes a frame in which # stands for a new number.
func (s *plainServer) send(t *testing.T, format string, values ...any) {
	until(t, "a connection", func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.sent++
		frame := strings.ReplaceAll(fmt.Sprintf(format, values...), "#", fmt.Sprint(s.sent))
		return s.socket != nil && s.socket.WriteMessage(websocket.TextMessage, []byte(frame)) == nil
	})
}

// find waits for a message that matches, and returns the pattern's groups.
func (s *plainServer) find(t *testing.T, pattern string) (groups []string) {
	until(t, pattern, func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		groups = regexp.MustCompile(pattern).FindStringSubmatch(strings.Join(s.messages, "\n"))
		return groups != nil
	})
	return groups
}

// refund answers in words, picks and approves. No press names its channel, thread or message.
func (s *plainServer) refund(t *testing.T, platform adapters.Platform, say func(string), press func(control, option string)) {
	b := newBot(t, "")
	b.start(platform)
	say("refund a purchase")
	s.find(t, "cs:answer")
	say("19.90")
	option := s.find(t, `Kettle[^:]*(?::false[^:]*)?:"(\w+)"`)[1]
	press(s.find(t, `cs:pick:\w+`)[0], option)
	press(s.find(t, `cs:approve:\w+`)[0], "")
	s.find(t, "Picked.*Kettle")
	s.find(t, "Done: Refund")
	b.wantOneRefund()
}

func TestARefundGetsThroughAPlainSlack(t *testing.T) {
	t.Parallel()
	s := newPlainServer(t, `{"type":"hello"}`, "", func(s *plainServer, w http.ResponseWriter, r *http.Request) {
		message, at := r.FormValue("text")+r.FormValue("blocks"), len(s.messages)
		switch strings.TrimPrefix(r.URL.Path, "/api/") {
		case "auth.test":
			fmt.Fprint(w, `{"ok":true,"user_id":"B","team_id":"T"}`)
		case "apps.connections.open":
			fmt.Fprintf(w, `{"ok":true,"url":%q}`, s.socketURL())
		case "chat.postMessage":
			s.messages = append(s.messages, message)
			fmt.Fprintf(w, `{"ok":true,"ts":"m%d"}`, at)
		case "chat.update":
			if _, err := fmt.Sscanf(r.FormValue("ts"), "m%d", &at); err == nil && r.FormValue("channel") == "c" {
				s.messages[at] = message
			}
			fmt.Fprint(w, `{"ok":true}`)
		default:
			fmt.Fprint(w, `{"ok":false,"error":"unknown_method"}`)
		}
	})
	const envelope = `{"envelope_id":"e#","type":%q,"payload":%s}`
	thread := ""
	s.refund(t, must(slack.New(slack.Options{BotToken: "b", AppToken: "a", APIURL: s.URL + "/api/"})), func(text string) {
		event := `{"type":"app_mention","user":"u","channel":"c","ts":"first","text":"<@B> ` + text + `"}`
		if thread != "" {
			event = `{"type":"message","user":"u","channel":"c","ts":"t#","thread_ts":"first","text":"` + text + `"}`
		}
		thread = "first"
		s.send(t, envelope, "events_api", `{"event":`+event+`}`)
	}, func(control, option string) {
		s.send(t, envelope, "interactive", fmt.Sprintf(`{"type":"block_actions","user":{"id":"u"},"actions":[{"action_id":%q,"selected_option":{"value":%q}}]}`, control, option))
	})
}

func TestARefundGetsThroughAPlainDiscord(t *testing.T) {
	t.Parallel()
	const ready = `{"op":0,"s":0,"t":"READY","d":{"session_id":"s","user":{"id":"b"}}}`
	s := newPlainServer(t, `{"op":10,"d":{"heartbeat_interval":600000}}`, ready, func(s *plainServer, w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		call, at := r.Method+" "+strings.TrimPrefix(r.URL.Path, "/api/v9"), len(s.messages)
		switch _, err := fmt.Sscanf(call, "PATCH /channels/c/messages/m%d", &at); {
		case err == nil:
			s.messages[at] = string(body)
			fmt.Fprint(w, `{}`)
		case call == "GET /gateway":
			_ = json.NewEncoder(w).Encode(map[string]string{"url": s.socketURL()})
		case call == "POST /channels/c/messages":
			s.messages = append(s.messages, string(body))
			fmt.Fprintf(w, `{"id":"m%d"}`, at)
		case strings.HasSuffix(call, "/callback"):
			w.WriteHeader(http.StatusNoContent)
		default:
			http.NotFound(w, r)
		}
	})
	const dispatch = `{"op":0,"s":#,"t":%q,"d":%s}`
	s.refund(t, must(discord.New(discord.Options{Token: "b", APIURL: s.URL})), func(text string) {
		s.send(t, dispatch, "MESSAGE_CREATE", `{"id":"x#","guild_id":"g","channel_id":"c","author":{"id":"u"},"content":"<@b> `+text+`"}`)
	}, func(control, option string) {
		s.send(t, dispatch, "INTERACTION_CREATE", fmt.Sprintf(`{"id":"i#","type":3,"token":"k#","guild_id":"g","member":{"user":{"id":"u"}},"data":{"custom_id":%q,"values":[%q]}}`, control, option))
	})
}
