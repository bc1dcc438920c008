package discord

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

const (
	opDispatch       = 0
	opHeartbeat      = 1
	opIdentify       = 2
	opResume         = 6
	opReconnect      = 7
	opInvalidSession = 9
	opHello          = 10

	writeTimeout = 5 * time.Second
)

var (
	errReconnect   = errors.New("asked to reconnect")
	errSessionLost = errors.New("the session cannot be resumed")
)

// A link is one gateway connection, relayed to the library through a pipe. Left on
// the socket itself, the library would hide close codes, forfeit its resume by closing
// with 1000, ignore resume_gateway_url, identify at once and without end on op 9, and
// deadlock on op 7 or 11 before READY. Nor can it be given another process's session.
type link struct {
	// ctx ends with the connection, and its cause says why.
	ctx context.Context
	end context.CancelCauseFunc
	// address, if set, replaces the one that the library asks for.
	address string
	token   string
	session *session
	// closed is closed once Discord has been told.
	closed chan struct{}
}

type dialError struct{ error }

func (l *link) dialer() *websocket.Dialer {
	dial := func(scheme string) func(context.Context, string, string) (net.Conn, error) {
		return func(context.Context, string, string) (net.Conn, error) {
			library, pipe := net.Pipe()
			context.AfterFunc(l.ctx, func() { _ = pipe.Close() })
			l.closed = make(chan struct{})
			go func() {
				defer close(l.closed)
				l.end(l.relay(pipe, scheme))
			}()
			return library, nil
		}
	}
	return &websocket.Dialer{NetDialContext: dial("ws"), NetDialTLSContext: dial("wss")}
}

func (l *link) relay(pipe net.Conn, scheme string) error {
	request, err := http.ReadRequest(bufio.NewReader(pipe))
	if err != nil {
		return err
	}
	address := scheme + "://" + request.Host + request.RequestURI
	if l.address != "" {
		address = strings.TrimSuffix(l.address, "/") + "/?" + request.URL.RawQuery
	}
	discord, _, err := websocket.DefaultDialer.DialContext(l.ctx, address, nil) //nolint:bodyclose // the dialer owns the body
	if err != nil {
		return dialError{err}
	}
	defer discord.Close()
	upgrader := websocket.Upgrader{Error: func(http.ResponseWriter, *http.Request, int, error) {}}
	library, err := upgrader.Upgrade(hijacked{conn: pipe}, request, nil)
	if err != nil {
		return err
	}
	library.SetCloseHandler(func(int, string) error { return nil })
	go func() { l.end(inbound(discord, library)) }()
	go func() { l.end(l.outbound(library, discord)) }()

	<-l.ctx.Done()
	// A normal closure would end the session, which the next connection or the next replica resumes.
	return discord.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseServiceRestart, ""), time.Now().Add(time.Second))
}

// inbound passes on the frames that the library handles well, and ends the link on the others.
func inbound(discord, library *websocket.Conn) error {
	var heartbeat time.Duration
	for live := false; ; {
		if heartbeat > 0 {
			// Each heartbeat is acknowledged, so this much silence is a dead connection.
			_ = discord.SetReadDeadline(time.Now().Add(2*heartbeat + time.Second))
		}
		kind, data, err := discord.ReadMessage()
		if err != nil {
			return err
		}
		var frame struct {
			Op   *int            `json:"op"`
			Data json.RawMessage `json:"d"`
		}
		if json.Unmarshal(data, &frame) != nil || frame.Op == nil {
			continue
		}
		switch op := *frame.Op; {
		case op == opReconnect, op == opInvalidSession && string(frame.Data) == "true":
			return errReconnect
		case op == opInvalidSession:
			return errSessionLost
		case op == opHello:
			if heartbeat, err = heartbeatOf(frame.Data); err != nil {
				return err
			}
		case op == opDispatch:
			live = true
		case !live:
			continue
		}
		if err := library.WriteMessage(kind, data); err != nil {
			return err
		}
	}
}

func heartbeatOf(hello json.RawMessage) (time.Duration, error) {
	var data struct {
		Interval int32 `json:"heartbeat_interval"`
	}
	if json.Unmarshal(hello, &data) != nil || data.Interval <= 0 {
		return 0, errors.New("hello names no heartbeat interval")
	}
	return time.Duration(data.Interval) * time.Millisecond, nil
}

// outbound passes on everything but the library's close frame.
func (l *link) outbound(library, discord *websocket.Conn) error {
	for {
		kind, data, err := library.ReadMessage()
		if err != nil {
			return errReconnect
		}
		_ = discord.SetWriteDeadline(time.Now().Add(writeTimeout))
		// If this fails, so does inbound's read, and that has the close code.
		_ = discord.WriteMessage(kind, l.fromSaved(data))
	}
}

// fromSaved has a login or a heartbeat speak of the session's saved position, in place of the library's own.
func (l *link) fromSaved(data []byte) []byte {
	type resume struct {
		Token    string `json:"token"`
		Session  string `json:"session_id"`
		Sequence int64  `json:"seq"`
	}
	var sent struct {
		Op int `json:"op"`
	}
	saved := l.session.lastSaved()
	if saved.Session == "" || json.Unmarshal(data, &sent) != nil {
		return data
	}
	switch sent.Op {
	case opHeartbeat:
		return encodeFrame(opHeartbeat, saved.Sequence)
	case opIdentify, opResume:
		return encodeFrame(opResume, resume{l.token, saved.Session, saved.Sequence})
	}
	return data
}

func encodeFrame[T any](op int, data T) []byte {
	encoded, _ := json.Marshal(struct { // it holds nothing that can fail
		Op   int `json:"op"`
		Data T   `json:"d"`
	}{op, data})
	return encoded
}

// hijacked hands a connection to an upgrader.
type hijacked struct {
	http.ResponseWriter
	conn net.Conn
}

func (h hijacked) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return h.conn, bufio.NewReadWriter(bufio.NewReader(h.conn), bufio.NewWriter(h.conn)), nil
}
