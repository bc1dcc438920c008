package postgres

import (
	"context"
	"time"
)

const (
	// leaseTime ends before others may take the holder for dead.
	leaseTime = deadAfter - beatEvery/2
	// settleTime is how long after an outage the others get to beat again, since all of them look silent then.
	settleTime = 3 * time.Second
)

// lease is a stretch of time in which a worker's heartbeat never failed for long. Its jobs run under its context.
type lease struct {
	ctx    context.Context
	since  time.Time
	expiry *time.Timer
}

func (l *lease) holds() bool { return l != nil && l.ctx.Err() == nil }

// settled reports whether the database has been reachable for long enough to judge others by their silence.
func (l *lease) settled() bool { return l.holds() && time.Since(l.since) >= settleTime }

// renew takes the time at which a heartbeat was sent, which is no later than the time that it stored.
func (d *dispatcher) renew(sent time.Time) {
	d.mu.Lock()
	defer d.mu.Unlock()
	left := leaseTime - time.Since(sent)
	if d.lease != nil && d.lease.expiry.Stop() {
		d.lease.expiry.Reset(left)
		return
	}
	ctx, cancel := context.WithCancel(d.store.life)
	d.lease = &lease{ctx: ctx, since: time.Now(), expiry: time.AfterFunc(left, cancel)}
	d.fetchWithin(0)
}
