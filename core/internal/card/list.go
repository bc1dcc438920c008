package card

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"log/slog"
	"slices"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/internal/state"
)

const (
	maxPendingCards = 500
	maxRecentCards  = 10
)

func (s *Set) rows(ctx context.Context, filter state.Filter) ([]state.Confirmation, error) {
	rows, err := s.Store.Confirmations(ctx, filter)
	if err != nil {
		return nil, fmt.Errorf("listing confirmations: %w", err)
	}
	return rows, nil
}

// readable opens rows as they are wanted, and leaves out those that cannot be opened.
func (s *Set) readable(ctx context.Context, rows []state.Confirmation) iter.Seq2[*Card, error] {
	return func(yield func(*Card, error) bool) {
		for _, row := range rows {
			c, err := s.open(ctx, row)
			if err == nil && c.Unreadable != nil {
				s.logUnreadable(ctx, slog.LevelWarn, c)
			} else if !yield(c, err) {
				return
			}
		}
	}
}

func (s *Set) list(ctx context.Context, filter state.Filter) ([]*Card, error) {
	rows, err := s.rows(ctx, filter)
	if err != nil {
		return nil, err
	}
	cards := make([]*Card, 0, len(rows))
	for c, err := range s.readable(ctx, rows) {
		if err != nil {
			return nil, err
		}
		cards = append(cards, c)
	}
	return cards, nil
}

// Pending lists the session's open cards, newest first.
func (s *Set) Pending(ctx context.Context) ([]*Card, error) { return s.inSession(ctx, state.Pending) }

// unsent also lists those that are scheduled.
func (s *Set) unsent(ctx context.Context) ([]*Card, error) {
	return s.inSession(ctx, state.Pending, state.Scheduled)
}

func (s *Set) inSession(ctx context.Context, phases ...state.Phase) ([]*Card, error) {
	if !s.Session.HasCards {
		return nil, nil
	}
	cards, err := s.list(ctx, state.Filter{Session: s.Session.ID, Phases: phases, Limit: maxPendingCards})
	return slices.DeleteFunc(cards, func(c *Card) bool { return !slices.Contains(phases, c.At(s.Now()).Phase()) }), err
}

// Latest is the session's pending card that "it" means: none, if a later one has been sent or rejected since.
func (s *Set) Latest(ctx context.Context) (*Card, error) {
	c, err := s.LatestUnsent(ctx)
	if c != nil && c.Phase() != state.Pending {
		return nil, nil
	}
	return c, err
}

// LatestUnsent is [Set.Latest], or a card that is scheduled or has steps left.
func (s *Set) LatestUnsent(ctx context.Context) (*Card, error) {
	if !s.Session.HasCards {
		return nil, nil
	}
	cards, err := s.list(ctx, state.Filter{Session: s.Session.ID, Limit: maxRecentCards})
	for _, c := range cards {
		switch c.At(s.Now()).Phase() {
		case state.Expired, state.Cancelled, state.Superseded:
		case state.Pending, state.Scheduled:
			return c, nil
		default:
			if approval.CanStop(c.Record) {
				return c, nil
			}
			return nil, nil
		}
	}
	return nil, err
}

// asked reports whether a request is the caller's own. An agent's are only those that it made itself.
func (m *Manager) asked(r approval.Record) bool {
	return r.IsRequester(m.Caller.Party) && (m.Caller.Agent == "" || m.Caller.Agent == r.Requester.Agent)
}

// Actions lists what the caller can do to a card or, with no caller, what anyone can.
// A role that cannot be looked up adds none.
func (m *Manager) Actions(ctx context.Context, r approval.Record) []approval.Action {
	actions := approval.Actions(r, nil, m.Now())
	if m.Caller.User != "" && len(actions) > 0 {
		rights, _ := m.Access.Rights(ctx, r, m.Caller, access.Cached)
		actions = approval.Actions(r, &rights, m.Now())
	}
	// A pending card keeps its actions, since a press on it says why it is void.
	if c := (&Card{Record: r}); !m.sameTool(c) && !m.outdatedFor(c) {
		return slices.DeleteFunc(actions, func(action approval.Action) bool { return action == approval.Retry })
	}
	return actions
}

// Show is the answer that a card's state gives. Only its requester gets the write's result with it.
func (m *Manager) Show(c *Card) reply.Reply {
	shown := reply.OfCard(c.At(m.Now()))
	if m.asked(c.Record) {
		shown.Data = m.result(c)
	}
	return shown
}

// showToDecider is Show for the person whose press ended the write, who may see a result that is not private.
func (m *Manager) showToDecider(c *Card) reply.Reply {
	shown := m.Show(c)
	if tool := m.ToolOf(c); shown.Data == nil && tool != nil && !tool.Response.OnlyRequester {
		shown.Data = m.result(c)
	}
	return shown
}

func (m *Manager) result(c *Card) json.RawMessage {
	if !c.Done() || len(c.SealedData()) == 0 {
		return nil
	}
	data, _ := m.Keys.Open(c.SealedData(), string(c.ID)) // Its state is the answer; the data is a courtesy.
	return data
}

// ShowAgain gives a pending card another copy where the caller is.
func (m *Manager) ShowAgain(ctx context.Context, c *Card) (reply.Reply, error) {
	var err error
	if m.Queued {
		_, err = m.apply(ctx, c, approval.Shown{Place: m.ReplyPlace})
	}
	return m.Show(c), err
}
