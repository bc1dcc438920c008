package card

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/visible"
)

const (
	maxReasonChars = 1000
	// LongestDeploy is the time after which a replica with another configuration is a stray.
	LongestDeploy = time.Hour
)

// ErrOutdated is core.ErrOutdated.
var ErrOutdated = errors.New("the card was made under a newer configuration than this replica has")

// Pressed opens the named card, unless it is too late for the action. Nobody's roles have been looked up yet.
func (m *Manager) Pressed(ctx context.Context, action approval.Action) (*Card, error) {
	c, err := m.Named(ctx)
	if err == nil {
		_, err = m.apply(ctx, c, approval.Pressed{Action: action})
	}
	return c, err
}

// rights are the caller's. The requester needs no role but to vote, to override or to settle.
func (m *Manager) rights(ctx context.Context, c *Card, action approval.Action, freshness access.Freshness) (approval.Rights, error) {
	if c.IsRequester(m.Caller.Party) && action != approval.Approve && action != approval.Override && action != approval.Settle {
		return m.Access.BareRights(m.Caller.Party), nil
	}
	return m.Access.Rights(ctx, c.Record, m.Caller, freshness)
}

// press opens the named card, and applies the event that is made from the caller's rights.
func (m *Manager) press(ctx context.Context, action approval.Action, event func(approval.Rights) approval.Event) (*Card, error) {
	c, err := m.Pressed(ctx, action)
	if err != nil {
		return nil, err
	}
	rights, err := m.rights(ctx, c, action, access.Fresh)
	if err == nil {
		_, err = m.apply(ctx, c, event(rights))
	}
	return c, err
}

// checkCurrent comes before a press that may lead to a request. It voids a card whose tool or
// context has changed, but not for a bystander, and returns the caller's rights.
func (m *Manager) checkCurrent(ctx context.Context, c *Card, action approval.Action, freshness access.Freshness) (approval.Rights, error) {
	switch outdated := m.outdatedFor(c); {
	case outdated && m.Queued:
		return approval.Rights{}, ErrOutdated
	case outdated:
		return approval.Rights{}, refusal.New(refusal.Unavailable, messages.BeingUpdated)
	}
	rights, err := m.rights(ctx, c, action, freshness)
	if err != nil {
		return rights, err
	}
	if (c.IsInvolved(rights) || len(rights.Overrides) > 0) && !m.sameTool(c) {
		return rights, m.void(ctx, c, approval.Voided{Reason: approval.ToolChanged, FoundBy: &rights.Who})
	}
	refused := approval.Allowed(c.Record, action, rights, m.Now())
	if refused == nil || c.IsInvolved(rights) && m.speaksFor(c) {
		refused = cmp.Or(m.checkContext(ctx, c), refused)
	}
	return rights, refused
}

// void ends a card, and refuses the press that found it void.
func (m *Manager) void(ctx context.Context, c *Card, event approval.Voided) error {
	if _, err := m.apply(ctx, c, event); err != nil {
		return err
	}
	switch event.Reason {
	case approval.RequesterBarred:
		return m.beside(c, refusal.New(refusal.Forbidden, c.Note()))
	case approval.RecordGone:
		return m.beside(c, refusal.New(refusal.Stale, c.Note()))
	}
	return m.beside(c, c.Stale())
}

func (s *Set) sameTool(c *Card) bool {
	tool := s.ToolOf(c)
	return tool != nil && tool.Fingerprint == c.Fingerprint
}

// outdatedFor reports that a replica with a newer configuration of its tool made the card.
func (s *Set) outdatedFor(c *Card) bool {
	return !s.sameTool(c) && c.Configured.After(s.Configured) && s.Loaded.Now.Sub(c.Configured) < LongestDeploy
}

// readReason is empty for one in which nothing can be seen.
func readReason(reason string) (string, error) {
	if utf8.RuneCountInString(reason) > maxReasonChars {
		return "", refusal.New(refusal.TooLarge, messages.ReasonTooLong(maxReasonChars))
	}
	blank := func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }
	if strings.TrimFunc(reason, blank) == "" {
		return "", nil
	}
	return visible.Text(strings.ReplaceAll(strings.TrimSpace(reason), "\r\n", "\n")), nil
}

// Reject ends the named card.
func (m *Manager) Reject(ctx context.Context, reason string) (reply.Reply, error) {
	reason, err := readReason(reason)
	if err != nil {
		return reply.Reply{}, err
	}
	c, err := m.press(ctx, approval.Reject, func(by approval.Rights) approval.Event { return approval.Rejected{By: by, Reason: reason} })
	if err != nil {
		return reply.Reply{}, err
	}
	return m.Show(c), nil
}

// Withdraw ends one of the caller's own cards, or stops it between its steps. What was picked is forgotten with it.
func (m *Manager) Withdraw(ctx context.Context, c *Card) (reply.Reply, error) {
	_, err := m.apply(ctx, c, approval.Withdrawn{By: m.Caller.Party})
	if err == nil && len(c.Operation.Picks) > 0 && c.Requester.Agent == "" {
		if err = m.OpenSession(ctx, c); err == nil {
			m.Session.ReadOnly = !m.Session.Stored()
			m.Session.ForgetPicks()
		}
	}
	withdrawn := m.Show(c)
	withdrawn.Status, withdrawn.Failure = reply.Cancelled, nil // A plan that was stopped has failed, but stopping it has not.
	return withdrawn, err
}

// Settle records whether one of the named card's requests happened. step and undo are those of [approval.Settled].
func (m *Manager) Settle(ctx context.Context, outcome state.Phase, step *int, undo *bool) (reply.Reply, error) {
	if outcome != state.Succeeded && outcome != state.Failed {
		return reply.Reply{}, refusal.New(refusal.InvalidInput, messages.BadOutcome)
	}
	c, err := m.press(ctx, approval.Settle, func(by approval.Rights) approval.Event {
		return approval.Settled{By: by, Step: step, Undo: undo, Happened: outcome == state.Succeeded}
	})
	if err != nil {
		return reply.Reply{}, err
	}
	m.goOn(c, approval.Settle)
	return m.ShowAfter(c, approval.Settle), nil
}

// Reveal shows the named card with its real request, and its sensitive arguments among its details.
func (m *Manager) Reveal(ctx context.Context) (reply.Reply, error) {
	c, err := m.press(ctx, approval.Reveal, func(by approval.Rights) approval.Event { return approval.Revealed{By: by} })
	if err != nil {
		return reply.Reply{}, err
	}
	var secrets []approval.Detail
	if tool := m.ToolOf(c); tool != nil {
		for _, name := range tool.Sensitive {
			if value, given := c.Operation.Args[name]; given {
				field, _ := tool.Input.Field(name)
				secrets = append(secrets, approval.Detail{Name: field.Title, Value: visible.Text(jsonvalue.Text(value))})
			}
		}
	}
	unmasked := approval.Unmasked(c.Record)
	unmasked.Details = slices.Concat(c.Details, secrets)
	revealed := reply.Say(reply.Completed, messages.Lines(messages.OnlyYouSeeThis, reply.Details(secrets))).Privately()
	revealed.Card = &unmasked
	return revealed, nil
}
