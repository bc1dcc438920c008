package discordstandin

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

const maxFrame = 4096

// A socket is one gateway connection. Writes are queued, so that a slow bot holds up nobody.
type socket struct {
	conn      *websocket.Conn
	forResume bool
	session   *session
	queue     chan []byte
	closeCode int // set before queue is closed
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	conn.SetReadLimit(maxFrame)
	opened := &socket{conn: conn, forResume: strings.HasPrefix(r.URL.Path, "/resume"), queue: make(chan []byte, 16*resumeBacklog)}
	opened.send(fmt.Appendf(nil, `{"op":10,"d":{"heartbeat_interval":%d}}`, s.options.Heartbeat.Milliseconds()))
	go opened.write()

	s.mu.Lock()
	s.gateway.sockets[opened] = true
	s.gateway.stats.Dials++
	s.signal()
	s.mu.Unlock()

	code := s.read(opened)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hangUp(opened, code)
}

// read handles frames until the connection ends, and returns the bot's close code.
func (s *Server) read(from *socket) int {
	for {
		_ = from.conn.SetReadDeadline(time.Now().Add(2*s.options.Heartbeat + s.options.Deadline))
		_, frame, err := from.conn.ReadMessage()
		if closed, ok := errors.AsType[*websocket.CloseError](err); ok && closed.Code != websocket.CloseAbnormalClosure {
			return closed.Code
		}
		if err != nil {
			return 0
		}
		s.receive(from, frame)
	}
}

func (s *Server) hangUp(open *socket, code int) {
	if !s.gateway.sockets[open] {
		return
	}
	delete(s.gateway.sockets, open)
	if ended := open.session; ended != nil {
		ended.socket, ended.detached = nil, s.now()
		switch code {
		case websocket.CloseNormalClosure, websocket.CloseGoingAway, closeBadToken, closeBadSequence, closeTimedOut:
			delete(s.gateway.sessions, ended.id)
		}
	}
	open.closeCode = code
	close(open.queue)
	s.signal()
}

func (k *socket) send(frame []byte) {
	select {
	case k.queue <- frame:
	default:
		_ = k.conn.Close()
	}
}

func (k *socket) write() {
	defer k.conn.Close()
	for frame := range k.queue {
		if k.conn.WriteMessage(websocket.TextMessage, frame) != nil {
			return
		}
	}
	if k.closeCode != 0 {
		_ = k.conn.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(k.closeCode, ""))
		// Closing with the bot's frames unread would reset the connection, and lose the code.
		time.Sleep(100 * time.Millisecond)
	}
}
