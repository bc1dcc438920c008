package slackstandin

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"
)

// The kinds of payload, by their names in Socket Mode.
const (
	KindEvent       = "events_api"
	KindInteraction = "interactive"
	KindCommand     = "slash_commands"
)

// ErrNotAcknowledged means that the app let every attempt's deadline pass.
var ErrNotAcknowledged = errors.New("the app did not acknowledge in time")

// Ack is an app's acknowledgement.
type Ack struct {
	// After is the time since the attempt was sent.
	After time.Duration
	// Retries counts the attempts that failed before it.
	Retries int
	Payload json.RawMessage
}

// Delivery is one payload on its way to the app. It waits while the app has no
// connection, and its deadline starts when it is sent.
type Delivery struct {
	kind    string
	payload node
	retries int
	done    chan struct{}
	ack     Ack
	err     error
	// acknowledged, if set, acts on the ack's payload under the server's lock.
	acknowledged func(payload node)
}

// Wait returns the acknowledgement, or [ErrNotAcknowledged].
func (d *Delivery) Wait(ctx context.Context) (Ack, error) {
	select {
	case <-d.done:
		return d.ack, d.err
	case <-ctx.Done():
		return Ack{}, ctx.Err()
	}
}

// attempt is one sending of a delivery.
type attempt struct {
	id       string
	delivery *Delivery
	socket   *socket
	sent     time.Time
	deadline *time.Timer
	failed   bool
}

// Send delivers a payload as it is, such as a recorded one.
func (s *Server) Send(kind string, payload map[string]any) *Delivery {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.send(kind, payload)
}

// Hold keeps deliveries back until the returned function sends them, newest first.
func (s *Server) Hold() (releaseReversed func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.holding = true
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.holding = false
		slices.Reverse(s.outbox)
		s.queued.wake()
	}
}

// Settle returns once every delivery has been acknowledged or given up.
func (s *Server) Settle(ctx context.Context) error {
	return s.await(ctx, &s.changed, func() bool { return s.unsettled == 0 })
}

func (s *Server) send(kind string, payload node) *Delivery {
	d := &Delivery{kind: kind, payload: payload, done: make(chan struct{})}
	s.unsettled++
	if kind == KindEvent && s.strikes(s.chaos.Reorder) {
		s.enqueueAfter(time.Duration(1+s.random.IntN(50))*time.Millisecond, d)
	} else {
		s.enqueue(d)
	}
	return d
}

func (s *Server) enqueue(d *Delivery) {
	s.outbox = append(s.outbox, d)
	s.queued.wake()
}

func (s *Server) enqueueAfter(wait time.Duration, d *Delivery) {
	time.AfterFunc(wait, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.enqueue(d)
	})
}

// dispatch sends the outbox in order.
func (s *Server) dispatch() {
	for {
		var transmit func()
		err := s.await(s.ctx, &s.queued, func() bool {
			if s.holding || len(s.outbox) == 0 || s.appURL == "" && len(s.sockets) == 0 {
				return false
			}
			transmit = s.begin(s.outbox[0])
			s.outbox = s.outbox[1:]
			return true
		})
		if err != nil {
			return
		}
		transmit()
	}
}

// begin starts an attempt's clock, and returns the part to run outside the lock.
func (s *Server) begin(d *Delivery) (transmit func()) {
	a := &attempt{id: s.newID("envelope"), delivery: d, sent: time.Now()}
	s.inFlight[a.id] = a
	if t := s.triggers[d.payload.str("trigger_id")]; t != nil {
		t.made = s.now()
	}
	a.deadline = time.AfterFunc(s.options.Deadline, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.fail(a)
	})
	retries := d.retries
	if appURL := s.appURL; appURL != "" {
		return func() { s.workers.Go(func() { s.request(appURL, a, retries) }) }
	}
	a.socket = s.sockets[s.random.IntN(len(s.sockets))]
	return func() { a.socket.write(envelope(a, retries)) }
}

// fail ends an attempt. Slack tries an event again, and nothing else.
func (s *Server) fail(a *attempt) {
	if a.failed || s.inFlight[a.id] == nil {
		return
	}
	a.failed = true
	a.deadline.Stop()
	d := a.delivery
	if d.kind == KindEvent && d.retries < len(s.options.Retries) {
		s.enqueueAfter(s.options.Retries[d.retries], d)
		d.retries++
		return
	}
	d.err = ErrNotAcknowledged
	s.finish(d)
}

func (s *Server) acknowledge(id string, payload json.RawMessage) {
	a := s.inFlight[id]
	if a == nil {
		return
	}
	delete(s.inFlight, id)
	d, took := a.delivery, time.Since(a.sent)
	if a.failed {
		if took > s.options.Deadline {
			s.violate("a payload of kind %s was acknowledged after %s", d.kind, took)
		}
		return
	}
	a.deadline.Stop()
	d.ack = Ack{After: took, Retries: d.retries, Payload: payload}
	if d.acknowledged != nil {
		var answer node
		if len(payload) > 0 && json.Unmarshal(payload, &answer) != nil {
			s.violate("an acknowledgement is not a JSON object: %s", payload)
		}
		d.acknowledged(answer)
	}
	s.finish(d)
}

func (s *Server) finish(d *Delivery) {
	close(d.done)
	s.unsettled--
	s.changed.wake()
}
