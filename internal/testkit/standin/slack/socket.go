package slackstandin

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

const (
	maxConnections = 10
	maxAckBytes    = 20_480
	writeTimeout   = 10 * time.Second
)

// socket is one Socket Mode connection.
type socket struct {
	conn    *websocket.Conn
	writing sync.Mutex
}

// write closes a connection that takes no more, which fails whatever was sent on it.
func (c *socket) write(frame node) {
	c.writing.Lock()
	defer c.writing.Unlock()
	_ = c.conn.SetWriteDeadline(time.Now().Add(writeTimeout))
	if c.conn.WriteJSON(frame) != nil {
		_ = c.conn.Close()
	}
}

func envelope(a *attempt, retries int) node {
	frame := node{"envelope_id": a.id, "type": a.delivery.kind, "payload": a.delivery.payload, "accepts_response_payload": a.delivery.acknowledged != nil}
	if retries > 0 {
		frame["retry_attempt"], frame["retry_reason"] = retries, "timeout"
	}
	return frame
}

// SetOtherConnections counts that many connections of another install of the app, which take no events.
func (s *Server) SetOtherConnections(count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.elsewhere = count
}

// Connections counts the open Socket Mode connections.
func (s *Server) Connections() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.sockets)
}

// WaitConnections returns once at least that many are open.
func (s *Server) WaitConnections(ctx context.Context, least int) error {
	return s.await(ctx, &s.changed, func() bool { return len(s.sockets) >= least })
}

// Disconnect asks the app to replace its oldest connection, for a reason such as
// "warning" or "refresh_requested". Nothing more is sent on that connection.
func (s *Server) Disconnect(reason string) {
	for _, c := range s.retire(1) {
		c.write(node{"type": "disconnect", "reason": reason})
	}
}

// Drop cuts every connection without a word.
func (s *Server) Drop() {
	for _, c := range s.retire(maxConnections) {
		_ = c.conn.Close()
	}
}

func (s *Server) retire(most int) []*socket {
	s.mu.Lock()
	defer s.mu.Unlock()
	retired := slices.Clone(s.sockets[:min(most, len(s.sockets))])
	s.sockets = s.sockets[len(retired):]
	return retired
}

func (s *Server) openConnection(node) (node, error) {
	ticket := s.newID("ticket")
	s.tickets[ticket] = true
	return node{"url": "ws" + strings.TrimPrefix(s.http.URL, "http") + "/socket/" + ticket}, nil
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	admitted := s.tickets[r.PathValue("ticket")]
	delete(s.tickets, r.PathValue("ticket"))
	open := len(s.sockets) + s.elsewhere
	s.mu.Unlock()
	if !admitted {
		http.Error(w, "a used address", http.StatusForbidden)
		return
	}
	upgrader := websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return
	}
	c := &socket{conn: conn}
	if open >= maxConnections {
		c.write(node{"type": "disconnect", "reason": "too_many_websockets"})
		_ = conn.Close()
		return
	}
	c.write(node{"type": "hello", "num_connections": open + 1, "connection_info": node{"app_id": AppID}})
	s.mu.Lock()
	s.sockets = append(s.sockets, c)
	s.queued.wake()
	s.changed.wake()
	s.mu.Unlock()

	ctx, stop := context.WithCancel(s.ctx)
	defer stop()
	go s.ping(ctx, conn)
	s.readAcks(conn)
	s.forget(c)
}

func (s *Server) ping(ctx context.Context, conn *websocket.Conn) {
	defer conn.Close()
	for conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(writeTimeout)) == nil {
		select {
		case <-time.After(s.options.PingEvery):
		case <-ctx.Done():
			return
		}
	}
}

func (s *Server) readAcks(conn *websocket.Conn) {
	for {
		_, frame, err := conn.ReadMessage()
		if err != nil {
			return
		}
		var ack struct {
			EnvelopeID string          `json:"envelope_id"`
			Payload    json.RawMessage `json:"payload"`
		}
		err = json.Unmarshal(frame, &ack)
		s.mu.Lock()
		if err != nil || ack.EnvelopeID == "" || len(frame) >= maxAckBytes {
			s.violate("a frame of %d bytes is no acknowledgement, or too large for one", len(frame))
		} else {
			s.acknowledge(ack.EnvelopeID, ack.Payload)
		}
		s.mu.Unlock()
	}
}

func (s *Server) forget(c *socket) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sockets = slices.DeleteFunc(s.sockets, func(other *socket) bool { return other == c })
	for id, a := range s.inFlight {
		if a.socket == c {
			s.fail(a)
			delete(s.inFlight, id)
		}
	}
	s.changed.wake()
}
