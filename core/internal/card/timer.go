package card

import (
	"context"
	"log/slog"
	"time"

	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/turn"
)

// leftForAnother is how long a timer waits for a replica that is connected to its platform.
const leftForAnother = 30 * time.Second

// FireTimer deals with the named card's next timer, if that is still due. A status
// read that it returns is to be made after the commit, with [Manager.ReadStatus]. It may set [Manager.Write].
func (m *Manager) FireTimer(ctx context.Context) (*Card, *approval.ReadStatus, error) {
	if m.Loaded.Confirmation == nil {
		return nil, nil, nil
	}
	c, err := m.open(ctx, *m.Loaded.Confirmation)
	if err != nil {
		return nil, nil, err
	}
	if c.Unreadable != nil {
		m.logUnreadable(ctx, slog.LevelWarn, c)
	}
	var event approval.Event = approval.TimerSkipped{}
	timer, _ := c.NextTimer()
	kind := timer.Kind
	if c.Unreadable != nil && m.Loaded.Confirmation.Status.Steps != nil && kind != approval.Expiry {
		kind = "" // Nothing can be said of several requests without the card's key.
		if !c.Phase().Unsent() {
			event = approval.KeyMissing{}
		}
	}
	switch kind {
	case approval.Expiry, approval.KeyAlarm: // These, and the next, need neither the card's key nor its tool.
		event = approval.TimerFired{}
	case approval.SendDeadline:
		event = approval.TimerFired{Reads: statusReads(m.toolToRead(c, timer.Step))}
	case approval.NextStep:
		if due, err := m.ClaimNext(ctx, c); due || err != nil {
			return c, nil, err
		} else if !m.outdatedFor(c) {
			event = approval.TimerFired{}
		}
	case approval.Reminder, approval.Escalation, approval.SendTime, approval.Alarm:
		// A replica that is connected to the platform can look its groups up.
		elsewhere, err := m.servedElsewhere(ctx, c.VotesOn)
		if err != nil {
			return nil, nil, err
		}
		waited := !timer.SkippedSince.IsZero() && m.Now().Sub(timer.SkippedSince) > leftForAnother
		if !c.Phase().Unsent() || c.Unreadable == nil && !m.outdatedFor(c) && (!elsewhere || waited) {
			event = approval.TimerFired{}
		}
	case approval.NextStatusRead:
		if c.Unreadable == nil && !m.outdatedFor(c) {
			event = approval.TimerFired{Reads: statusReads(m.toolToRead(c, timer.Step))}
		} else if since := timer.SkippedSince; !since.IsZero() && m.Now().Sub(since) > approval.KeyLostAfter { // The outcome is left unknown.
			event = approval.TimerFired{}
		}
	}
	effects, err := m.apply(ctx, c, event)
	if tell, told := approval.Find[approval.TellWithoutCard](effects); told {
		for _, place := range c.Places() {
			if place.Channel != "" {
				m.News = append(m.News, turn.News{Place: place, To: c.Requester, Reply: reply.Say(reply.Replied, tell.Says), In: m.LanguageOf(c.Record)})
			}
		}
	}
	if _, itsTime := approval.Find[approval.Recheck](effects); itsTime {
		return c, nil, m.sendOnTime(ctx, c)
	}
	if read, asked := approval.Find[approval.ReadStatus](effects); asked {
		return c, &read, err
	}
	return c, nil, err
}

// TakeProof applies a status read to the named card, which may have changed during the read.
func (m *Manager) TakeProof(ctx context.Context, read approval.StatusRead) (*Card, error) {
	if m.Loaded.Confirmation == nil {
		return nil, nil
	}
	c, err := m.open(ctx, *m.Loaded.Confirmation)
	if err == nil {
		_, err = m.apply(ctx, c, read)
	}
	return c, err
}
