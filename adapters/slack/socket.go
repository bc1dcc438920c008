package slack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	"github.com/slack-go/slack"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/adapters/internal/lanes"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/retry"
)

// The library's Socket Mode client is not used. It parses each payload in full, with every
// block of the message that was pressed, which costs more than the engine's whole turn.

const (
	// dialEvery paces connections that open and close at once.
	dialEvery        = time.Second
	longestDialPause = time.Minute
	// Slack drops an acknowledgement of maxAck bytes or more, and one that is split into frames.
	maxAck       = 20 << 10
	usualSilence = 30 * time.Second
	// After toleratedFailures connections in a row have ended at once, the next must last for proofOfLife to count.
	toleratedFailures = 3
	proofOfLife       = 2 * time.Second
	// tooMany is Slack's reason for ending an app's eleventh connection.
	tooMany = "too_many_websockets"
)

var (
	errTooMany = errors.New("the app has all the ten connections that Slack allows (" + tooMany + "). " +
		"Each replica and each `bot mcp` with its tokens takes one: stop some, or take events by HTTP")
	errEndsAtOnce = errors.New("each connection to Slack ends at once. Check that Socket Mode is on, and that any proxy lets WebSockets through")
)

// envelope is a Socket Mode frame. Only those with an ID are acknowledged.
type envelope struct {
	Type    string          `json:"type"`
	ID      string          `json:"envelope_id"`
	Payload json.RawMessage `json:"payload"`
	// Connections is in a hello, and Reason in a disconnect.
	Connections int    `json:"num_connections"`
	Reason      string `json:"reason"`
}

// socket is one connection.
type socket struct {
	*websocket.Conn
	writing sync.Mutex
	// inHand counts its envelopes that are still to be acknowledged.
	inHand sync.WaitGroup
	// replaces means that Slack may still count the connection before it.
	replaces bool
}

// runSocket reads one connection at a time. A second would bridge Slack's refreshes, but
// would also let one person's messages overtake each other.
func (in *intake) runSocket(ctx context.Context) error {
	var work lanes.Lanes
	var closing sync.WaitGroup
	defer closing.Wait()
	defer work.Drain()
	for first, failures := true, 0; ; first = false {
		conn, err := in.connect(ctx)
		if err != nil {
			return err
		}
		conn.replaces = !first
		opened, proof := time.Now(), proofOfLife
		if failures < toleratedFailures {
			proof = 0
		}
		proven := in.reportHealthyAfter(proof)
		reason := in.read(ctx, conn, &work)
		proven()
		closing.Go(func() {
			conn.inHand.Wait()
			_ = conn.Close()
		})
		pause, trouble := dialEvery-time.Since(opened), errEndsAtOnce
		switch {
		case reason == tooMany:
			failures, trouble = max(failures+1, toleratedFailures), errTooMany
		case pause > 0:
			failures++
		default:
			failures = 0
		}
		if failures >= toleratedFailures && ctx.Err() == nil {
			in.adapter.health.setLink(trouble)
			pause = min(dialEvery+retry.System.Backoff(dialEvery, failures-toleratedFailures+1), longestDialPause)
		}
		if err := clock.Sleep(ctx, clock.System, pause); err != nil {
			return err
		}
	}
}

// reportHealthyAfter returns what calls the report off.
func (in *intake) reportHealthyAfter(wait time.Duration) (stop func() bool) {
	report := func() { in.adapter.health.setLink(nil) }
	if wait == 0 {
		report()
		return func() bool { return false }
	}
	return time.AfterFunc(wait, report).Stop
}

// warnOfOthers speaks when the count changes. Nothing says whose the other connections are.
func (in *intake) warnOfOthers(conn *socket, count int) {
	if shared := count > 2 || count == 2 && !conn.replaces; shared && count != in.connections {
		in.inlet.Logger().Warn("the app has other Socket Mode connections, and Slack gives each event to only one. "+
			"They must be replicas on the same database, or else get an app of their own. Slack allows ten", "connections", count)
	}
	in.connections = count
}

// connect outlasts anything but a refused token, or an address that is not Slack's.
func (in *intake) connect(ctx context.Context) (*socket, error) {
	for tried := 1; ; tried++ {
		conn, err := in.dial(ctx)
		status, _ := errors.AsType[slack.StatusCodeError](err)
		switch refusal := code(err); {
		case err == nil:
			return conn, nil
		case refusal == "invalid_auth", refusal == "account_inactive", refusal == "not_authed", refusal == "token_revoked", status.Code == http.StatusNotFound:
			return nil, appTokenRefused(err)
		case refusal != "" && permanent(classify("", err)):
			in.adapter.health.setLink(appTokenRefused(err))
		case ctx.Err() == nil:
			in.adapter.health.setLink(unreachable(err))
		}
		pause := min(retry.System.Backoff(dialEvery/4, tried), longestDialPause)
		if limited, ok := errors.AsType[*adapters.RateLimitError](classify("", err)); ok {
			pause = max(pause, limited.Wait)
		}
		if err := clock.Sleep(ctx, clock.System, pause); err != nil {
			return nil, err
		}
	}
}

func appTokenRefused(err error) error {
	return fmt.Errorf("SLACK_APP_TOKEN was refused (%w). %s", err, adviceAppToken)
}

func (in *intake) dial(ctx context.Context) (*socket, error) {
	_, address, err := in.adapter.api.StartSocketModeContext(ctx)
	if err != nil {
		return nil, err
	}
	dialer := websocket.Dialer{Proxy: http.ProxyFromEnvironment, HandshakeTimeout: callTimeout, WriteBufferSize: maxAck}
	conn, response, err := dialer.DialContext(ctx, address, http.Header{"Origin": {"https://api.slack.com"}})
	if err != nil {
		return nil, err
	}
	_ = response.Body.Close()
	return &socket{Conn: conn}, nil
}

// read returns when ctx ends, when the connection fails or falls silent, and when Slack asks for a new one.
// The connection stays open, to carry the acknowledgements of what is in hand.
func (in *intake) read(ctx context.Context, conn *socket, work *lanes.Lanes) (reason string) {
	defer context.AfterFunc(ctx, func() { _ = conn.NetConn().SetReadDeadline(time.Now()) })()
	keepReading := func() bool {
		return conn.SetReadDeadline(time.Now().Add(in.adapter.silence)) == nil && ctx.Err() == nil
	}
	pong := conn.PingHandler()
	conn.SetPingHandler(func(data string) error {
		if !keepReading() {
			return context.Canceled
		}
		return pong(data)
	})
	for keepReading() {
		_, frame, err := conn.ReadMessage()
		if err != nil {
			return ""
		}
		var e envelope
		switch err := json.Unmarshal(frame, &e); {
		case err != nil:
			in.inlet.Logger().Warn("dropping a frame that cannot be read", "error", err)
		case e.Type == "hello":
			in.warnOfOthers(conn, e.Connections)
		case e.Type == "disconnect":
			return e.Reason
		case e.ID != "":
			in.dispatch(ctx, conn, e, work)
		}
	}
	return ""
}

func (in *intake) dispatch(ctx context.Context, conn *socket, e envelope, work *lanes.Lanes) {
	payload, err := in.self.decode(e.Type, e.Payload)
	if err != nil {
		in.inlet.Logger().Warn("dropping a payload that cannot be read", "error", err)
	}
	lane := e.ID
	if event := payload.event; event.Kind == adapters.EventMessage {
		lane = event.From.User + " " + event.Place.Channel + " " + event.Place.Thread
	}
	conn.inHand.Add(1)
	taken := work.Add(lane, func() {
		defer conn.inHand.Done()
		in.take(ctx, payload, func(answer *slack.ViewSubmissionResponse) error {
			if err := conn.acknowledge(e.ID, answer); err != nil {
				in.inlet.Logger().Warn("an acknowledgement was lost, so its event may come again", "error", err)
			}
			return nil
		})
	})
	if !taken {
		conn.inHand.Done()
		in.inlet.Logger().Error("left an event unacknowledged: too many wait for the store", "event", payload.event.ID)
	}
}

func (s *socket) acknowledge(id string, answer *slack.ViewSubmissionResponse) error {
	frame, err := json.Marshal(struct {
		ID      string                        `json:"envelope_id"`
		Payload *slack.ViewSubmissionResponse `json:"payload,omitempty"`
	}{id, answer})
	if err != nil {
		return err
	}
	if len(frame) >= maxAck {
		return fmt.Errorf("it has %d bytes, which is more than Slack takes", len(frame))
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	err = errors.Join(s.SetWriteDeadline(time.Now().Add(callTimeout)), s.WriteMessage(websocket.TextMessage, frame))
	if err != nil {
		_ = s.Close() // It takes no more writes, so the reader must replace it.
	}
	return err
}
