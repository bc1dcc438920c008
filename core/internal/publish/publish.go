// Package publish posts audit events to subscriptions, at least once each. An event is stored for
// its subscriptions in the commit that makes it, and posted apart from any call.
package publish

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/countersign-bot/countersign/internal/audit"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/retry"
	"github.com/countersign-bot/countersign/internal/state"
)

const (
	postTimeout = 10 * time.Second
	// A batch starts no post after batchFor, so that its lease outlasts it.
	batchSize, batchFor, lease = 100, 5 * time.Second, 20 * time.Second
	// After a failure both the event and its subscription wait, which keeps the order through a short outage.
	firstPause, longestPause, longestWait = time.Second, 30 * time.Second, time.Minute
	longestRetryAfter                     = time.Hour
	maxAnswerBytes                        = 64 << 10
	// shortOutage is how many posts in a row may fail before the order is given up.
	shortOutage = 5
	// setAside is the Failures from which the store takes an event only when no other is due.
	setAside = 2
)

// For is what to store beside a commit's audit events.
func For(subscriptions []*catalog.Subscription, events []state.AuditEvent) (all []state.Publication) {
	for _, subscription := range subscriptions {
		for _, event := range events {
			if subscription.Wants(event.Kind, event.Tool) {
				// A confirmation and a position may mean another event after a restore. The hash does not.
				id := "evt_" + hex.EncodeToString(event.Hash[:16])
				all = append(all, state.Publication{Subscription: subscription.Name, ID: id, Body: audit.JSON(event)})
			}
		}
	}
	return all
}

// Publisher is a replica's, and is safe for concurrent use.
type Publisher struct {
	Store  state.Publications
	Clock  clock.Clock
	Pauses retry.Pauses
	Log    *slog.Logger
	lines  sync.Map
}

// line is what a replica knows of one subscription.
type line struct {
	dropped atomic.Int64
	// posting guards the rest.
	posting     sync.Mutex
	failures    int
	pausedUntil time.Time
}

func (p *Publisher) line(name string) *line {
	held, _ := p.lines.LoadOrStore(name, &line{})
	return held.(*line)
}

// Dropped counts the events that this replica has dropped from a full backlog.
func (p *Publisher) Dropped(subscription string) int { return int(p.line(subscription).dropped.Load()) }

// Trim drops the oldest events of a backlog that is too long.
func (p *Publisher) Trim(ctx context.Context, s *catalog.Subscription) error {
	dropped, err := p.Store.TrimPublications(ctx, s.Name, s.Backlog)
	if dropped > 0 && err == nil {
		p.line(s.Name).dropped.Add(int64(dropped))
		p.Log.ErrorContext(ctx, "a subscription's backlog is full, so its oldest events were dropped", "subscription", s.Name, "dropped", dropped)
	}
	return err
}

// Post sends what waits, until a post fails or goOn says no. It does nothing while another call is at it.
func (p *Publisher) Post(ctx context.Context, s *catalog.Subscription, transport http.RoundTripper, goOn func() bool) error {
	l := p.line(s.Name)
	if !l.posting.TryLock() {
		return nil
	}
	defer l.posting.Unlock()
	for !p.Clock.Now().Before(l.pausedUntil) && goOn() {
		size := batchSize
		if l.failures > 0 {
			size = 1
		}
		began := p.Clock.Now()
		taken, err := p.Store.TakePublications(ctx, s.Name, size, lease)
		if len(taken) == 0 || err != nil {
			return err
		}
		done := 0
		for done < len(taken) && clock.Since(p.Clock, began) < batchFor && p.try(ctx, s, transport, l, &taken[done]) {
			done++
		}
		if err := p.Store.EndPublications(ctx, taken[:done], taken[done:]); err != nil {
			return err
		}
		if done < len(taken) && l.failures > 0 { // The pause must not end before the event's wait, which has only now begun.
			l.pausedUntil = p.Clock.Now().Add(max(backoff(l.failures, longestPause), l.pausedUntil.Sub(p.Clock.Now())))
			return nil
		}
	}
	return nil
}

func backoff(failures int, most time.Duration) time.Duration {
	return min(firstPause<<min(failures-1, 10), most)
}

func (p *Publisher) try(ctx context.Context, s *catalog.Subscription, transport http.RoundTripper, l *line, event *state.Publication) bool {
	retryAfter, err := p.post(ctx, s, transport, *event)
	if err == nil {
		l.failures = 0
		return true
	}
	l.failures++
	// Events that the receiver never takes must not hold up the rest, however many they are.
	if status, _ := errors.AsType[answered](err); status.refuses() || l.failures > shortOutage || event.Failures >= setAside {
		event.Failures = max(event.Failures+1, setAside)
	} else {
		event.Failures = 1
	}
	failures := max(event.Failures-1, l.failures)
	event.Wait, l.pausedUntil = backoff(failures, longestWait), p.Clock.Now().Add(min(retryAfter, longestRetryAfter))
	p.Log.WarnContext(ctx, "a subscription did not take an event, which will be posted again", "subscription", s.Name, "failures", failures, "error", err)
	return false
}

// answered is a status that is no success.
type answered int

func (a answered) Error() string { return fmt.Sprintf("the receiver answered %d", int(a)) }

// refuses means that the receiver is up, and may well take another event.
func (a answered) refuses() bool {
	return a == http.StatusBadRequest || a == http.StatusConflict || a == http.StatusRequestEntityTooLarge || a == http.StatusUnprocessableEntity
}

// post follows no redirect, and its errors do not hold the address, which may have a secret in it.
func (p *Publisher) post(ctx context.Context, s *catalog.Subscription, transport http.RoundTripper, event state.Publication) (retryAfter time.Duration, err error) {
	signer, err := standardwebhooks.NewWebhook(s.Secret)
	if err != nil {
		return 0, err
	}
	now := p.Clock.Now()
	signature, err := signer.Sign(event.ID, now, event.Body)
	if err != nil {
		return 0, err
	}
	ctx, cancel := p.Clock.WithTimeout(ctx, postTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL, bytes.NewReader(event.Body))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(standardwebhooks.HeaderWebhookID, event.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	response, err := transport.RoundTrip(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxAnswerBytes) // Only so that the connection can be used again.
	if response.StatusCode/100 != 2 {
		return p.Pauses.After(response.Header), answered(response.StatusCode)
	}
	return 0, nil
}
