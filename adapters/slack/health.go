package slack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/retry"
)

const (
	// tokenCheckEvery lets an idle bot notice a revoked token.
	tokenCheckEvery = time.Minute
	firstTokenPause = 500 * time.Millisecond
)

var errConnecting = errors.New("connecting to Slack")

// health joins the state of the bot token and of the connection into one report.
type health struct {
	mu          sync.Mutex
	token, link error
	report      func(error)
	// self is known once Slack has accepted the bot token.
	self atomic.Pointer[identity]
}

func (h *health) reportTo(report func(error)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.report, h.link = report, errConnecting
}

func (h *health) setToken(err error) { h.set(&h.token, err) }
func (h *health) setLink(err error)  { h.set(&h.link, err) }

func (h *health) set(part *error, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if *part == nil && err == nil {
		return
	}
	if *part = err; h.report != nil {
		h.report(cmp.Or(h.token, h.link))
	}
}

// identity is the app's bot user, and where it is installed.
type identity struct{ user, team, enterprise string }

// owns reports whether an id names the app's workspace or its organisation.
func (app identity) owns(id string) bool {
	return id != "" && (id == app.team || id == app.enterprise)
}

// identify returns the app's identity, and asks Slack only the first time.
func (a *Adapter) identify(ctx context.Context) (identity, error) {
	if self := a.health.self.Load(); self != nil {
		return *self, nil
	}
	return a.checkToken(ctx)
}

func (a *Adapter) checkToken(ctx context.Context) (identity, error) {
	answer, err := a.api.AuthTestContext(ctx)
	if err := a.outcome("auth.test", err); err != nil {
		return identity{}, err
	}
	self := identity{user: answer.UserID, team: answer.TeamID, enterprise: answer.EnterpriseID}
	a.health.self.Store(&self)
	return self, nil
}

// awaitIdentity outlasts anything but a refused token.
func (a *Adapter) awaitIdentity(ctx context.Context) (identity, error) {
	for tried := 1; ; tried++ {
		self, err := a.checkToken(ctx)
		if err == nil || refusesToken(err) {
			return self, err
		}
		a.health.setLink(unreachable(err))
		if err := clock.Sleep(ctx, clock.System, min(retry.System.Backoff(firstTokenPause, tried), tokenCheckEvery)); err != nil {
			return self, err
		}
	}
}

func unreachable(err error) error {
	return fmt.Errorf("cannot reach Slack (%w). %s", err, adviceNetwork)
}

func (a *Adapter) watchToken(ctx context.Context) {
	for {
		select {
		case <-time.After(tokenCheckEvery):
			_, _ = a.checkToken(ctx) // What it finds goes to the health report.
		case <-ctx.Done():
			return
		}
	}
}
