package discord

import (
	"time"

	"github.com/countersign-bot/countersign/internal/retry"
)

// Discord resets a bot's token after 1,000 identifies in a day. These allow about 300.
const (
	identifyEvery = 5 * time.Minute
	identifyBurst = 10
	// A connection that lasts this long clears the backoff.
	steady = time.Minute
)

// pace spaces out connections to the gateway.
type pace struct {
	patience patience
	failures int
	// paidUntil is when the identifies so far would all have been due, at one each identifyEvery.
	paidUntil    time.Time
	lastIdentify time.Time
}

// afterLoss returns the pause after a connection that was live for so long.
func (p *pace) afterLoss(lasted time.Duration) time.Duration {
	if lasted >= steady {
		p.failures = 0
	}
	p.failures++
	doublings := 6
	if lasted > 0 {
		doublings = 3 // a resume is free, and works only for a short while
	}
	return retry.System.Backoff(p.patience.reconnect, min(p.failures, doublings+1))
}

// reserveIdentify books an identify, and returns the wait before it.
func (p *pace) reserveIdentify(now time.Time) time.Duration {
	if p.paidUntil.Before(now) {
		p.paidUntil = now
	}
	p.paidUntil = p.paidUntil.Add(identifyEvery)
	wait := max(0, p.paidUntil.Sub(now)-identifyBurst*identifyEvery, p.lastIdentify.Add(p.patience.identify).Sub(now))
	p.lastIdentify = now.Add(wait)
	return wait
}

// refundIdentify takes back a booking that never reached Discord.
func (p *pace) refundIdentify() { p.paidUntil = p.paidUntil.Add(-identifyEvery) }

// allowance is Discord's own count of identifies, which covers every replica and restart.
type allowance struct {
	Total      int   `json:"total"`
	Remaining  int   `json:"remaining"`
	ResetAfter int64 `json:"reset_after"`
}

// wait spreads the last of the allowance over the time until it is renewed.
func (a allowance) wait() time.Duration {
	const low, reserve = 100, 5
	if a.Total == 0 || a.Remaining >= min(low, a.Total) {
		return 0
	}
	return time.Duration(a.ResetAfter) * time.Millisecond / time.Duration(max(1, a.Remaining-reserve))
}
