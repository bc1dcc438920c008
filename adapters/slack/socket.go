package slack

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/adapters/internal/lanes"
)

const (
	// dialEvery paces the library, which redials at once when a connection opens and closes.
	dialEvery = time.Second
	// ackBuffer holds the largest acknowledgement, since Slack drops one that is split into frames.
	ackBuffer = 32 << 10
)

// runSocket holds one connection. A second would bridge Slack's refreshes, but
// would also let one person's messages overtake each other.
func (in *intake) runSocket(ctx context.Context) error {
	client := socketmode.New(in.adapter.api, socketmode.OptionDialer(pacedDialer()))
	// The connection outlives ctx, to carry the acknowledgements of what is in hand.
	connected, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	ended := make(chan error, 1)
	var running sync.WaitGroup
	running.Go(func() { ended <- client.RunContext(connected) })
	var work lanes.Lanes
	defer running.Wait()
	defer hangUp()
	defer work.Drain()

	for {
		select {
		case event := <-client.Events:
			if envelope := in.unwrap(event); envelope != nil && envelope.EnvelopeID != "" {
				in.dispatch(connected, client, envelope, &work)
			}
		case err := <-ended:
			hangUp()
			return appTokenRefused(err)
		case <-ctx.Done():
			return nil
		}
	}
}

func appTokenRefused(err error) error {
	return fmt.Errorf("SLACK_APP_TOKEN was refused (%w). %s", err, adviceAppToken)
}

// unwrap returns an event's envelope, or notes what it says about the connection.
func (in *intake) unwrap(event socketmode.Event) *socketmode.Request {
	switch data := event.Data.(type) {
	case *socketmode.ConnectedEvent:
		in.adapter.health.setLink(nil)
	case *slack.ConnectionErrorEvent:
		if code(data.ErrorObj) != "" && permanent(classify("", data.ErrorObj)) {
			in.adapter.health.setLink(appTokenRefused(data.ErrorObj))
		} else {
			in.adapter.health.setLink(unreachable(data.ErrorObj))
		}
	case *socketmode.ErrorWriteFailed:
		in.inlet.Logger().Warn("an acknowledgement was lost, so its event may come again", "error", data.Cause)
	case *socketmode.ErrorBadMessage:
		// The library gives no envelope for a payload that it does not know.
		var envelope socketmode.Request
		if json.Unmarshal(data.Message, &envelope) == nil {
			return &envelope
		}
	}
	return event.Request
}

func (in *intake) dispatch(ctx context.Context, client *socketmode.Client, envelope *socketmode.Request, work *lanes.Lanes) {
	payload, err := in.self.decode(envelope.Type, envelope.Payload)
	if err != nil {
		in.inlet.Logger().Warn("dropping a payload that cannot be read", "error", err)
	}
	lane := envelope.EnvelopeID
	if event := payload.event; event.Kind == adapters.EventMessage {
		lane = event.From.User + " " + event.Place.Channel + " " + event.Place.Thread
	}
	taken := work.Add(lane, func() {
		in.take(ctx, payload, func(answer *slack.ViewSubmissionResponse) error {
			// The queue of acknowledgements fills while there is no connection.
			ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
			defer cancel()
			if answer == nil {
				return client.AckCtx(ctx, envelope.EnvelopeID, nil)
			}
			return client.AckCtx(ctx, envelope.EnvelopeID, answer)
		})
	})
	if !taken {
		in.inlet.Logger().Error("left an event unacknowledged: too many wait for the store", "event", payload.event.ID)
	}
}

func pacedDialer() *websocket.Dialer {
	var last time.Time
	return &websocket.Dialer{
		Proxy:            http.ProxyFromEnvironment,
		HandshakeTimeout: callTimeout,
		WriteBufferSize:  ackBuffer,
		NetDialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			select {
			case <-time.After(dialEvery - time.Since(last)):
			case <-ctx.Done():
			}
			last = time.Now()
			return new(net.Dialer).DialContext(ctx, network, address)
		},
	}
}
