package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"
	"time"

	"github.com/bwmarrin/discordgo"
	"github.com/gorilla/websocket"

	"github.com/countersign-bot/countersign/store/memory"
)

// world is just enough of Discord, and the game's API. It agrees to every request and passes it on.
type world struct {
	*httptest.Server
	events, requests chan string
}

func (w *world) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	if !websocket.IsWebSocketUpgrade(r) {
		body, _ := io.ReadAll(r.Body)
		w.requests <- fmt.Sprintf("%s %s %s", r.Method, r.URL.Path, body)
		fmt.Fprintf(out, `{"id":"1","url":"ws://%s"}`, w.Listener.Addr())
		return
	}
	conn, err := new(websocket.Upgrader).Upgrade(out, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	_ = conn.WriteMessage(websocket.TextMessage, []byte(`{"op":10,"d":{"heartbeat_interval":45000}}`))
	for event := range w.events {
		_ = conn.WriteMessage(websocket.TextMessage, []byte(event))
	}
}

func (w *world) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.URL.Scheme, r.URL.Host = "http", w.Listener.Addr().String()
	return http.DefaultTransport.RoundTrip(r)
}

func (w *world) send(name, data string) {
	w.events <- fmt.Sprintf(`{"op":0,"t":%q,"d":%s}`, name, data)
}

func (w *world) expect(t *testing.T, pattern string) []string {
	t.Helper()
	for deadline := time.After(time.Minute); ; {
		select {
		case request := <-w.requests:
			if match := regexp.MustCompile(pattern).FindStringSubmatch(request); match != nil {
				return match
			}
		case <-deadline:
			t.Fatalf("no request like %s", pattern)
		}
	}
}

func TestBothBotsShareOneSession(t *testing.T) {
	w := &world{events: make(chan string, 10), requests: make(chan string, 100)}
	w.Server = httptest.NewServer(w)
	defer w.Close()
	defer close(w.events)
	t.Setenv("GAME_URL", w.URL)

	session, _ := discordgo.New("Bot test")
	session.Client.Transport = w
	session.Dialer = &websocket.Dialer{NetDial: func(network, _ string) (net.Conn, error) {
		return net.Dial(network, w.Listener.Addr().String())
	}}
	w.send("READY", `{"user":{"id":"1"}}`)
	if err := openDiceBot(session); err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	go func() { stopped <- runCountersign(ctx, session, memory.New(memory.Options{})) }()
	w.expect(t, `POST .*/commands .*"countersign"`)

	const ann = `"channel_id":"2","user":{"id":"3"},"author":{"id":"3"},"token":"t"`
	w.send("INTERACTION_CREATE", `{"id":"4","type":2,"data":{"name":"roll"},`+ann+`}`)
	w.expect(t, `/interactions/4/.*You rolled`)
	w.send("MESSAGE_CREATE", `{"id":"5","content":"restart the game server",`+ann+`}`)
	approve := w.expect(t, `"custom_id":("[^"]+"),"label":"Approve"`)[1]
	w.send("INTERACTION_CREATE", `{"id":"6","type":3,"data":{"custom_id":`+approve+`},"message":{"id":"1"},`+ann+`}`)
	w.expect(t, `POST /restart`)

	stop()
	if err := <-stopped; err != nil {
		t.Error(err)
	}
}
