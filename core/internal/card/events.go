package card

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/hook"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/turn"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// An event is stored with every card that is made for it, so two cards, or a card and its withdrawal, cannot race.

// askWithin is how long the sweep leaves an event's card to whoever received it.
const askWithin = 5 * time.Second

// events are those that a turn holds.
type events struct {
	byKey   map[string]*hook.Event
	changed []*hook.Event
	told    *state.Storm
}

// Event is what stands under a key that the turn's query named, which may be nothing.
func (s *Set) Event(key string) *hook.Event {
	if s.events.byKey == nil {
		s.events.byKey = map[string]*hook.Event{}
		for _, row := range s.Loaded.Events {
			s.events.byKey[row.Key] = hook.Open(row, s.Keys)
		}
	}
	if s.events.byKey[key] == nil {
		s.events.byKey[key] = &hook.Event{HookEvent: state.HookEvent{Key: key}}
	}
	return s.events.byKey[key]
}

// LoadEvent is nil for an event that is over.
func (s *Set) LoadEvent(ctx context.Context, id string) (*hook.Event, error) {
	key := hook.KeyOf(id)
	if s.Event(key).Version == 0 {
		snapshot, err := s.Store.Load(ctx, state.Query{Events: []string{key}})
		if err != nil {
			return nil, fmt.Errorf("loading an event: %w", err)
		}
		for _, row := range snapshot.Events {
			s.events.byKey[key] = hook.Open(row, s.Keys)
		}
	}
	if e := s.Event(key); e.ID() == id {
		return e, nil
	}
	return nil, nil
}

// SaveEvent has an event stored with the turn.
func (s *Set) SaveEvent(e *hook.Event) {
	if !slices.Contains(s.events.changed, e) {
		s.events.changed = append(s.events.changed, e)
	}
}

func (s *Set) saveEvents(change *state.Change) {
	for _, e := range s.events.changed {
		change.Events = append(change.Events, e.Row(s.Keys))
		e.Version++
	}
	change.Told, s.events.changed, s.events.told = s.events.told, nil, nil
}

// Receive stores a body's events, and returns the keys of those whose cards are now to be made.
func (m *Manager) Receive(ctx context.Context, declared *catalog.Hook, arrivals []hook.Arrival) (asks []string, err error) {
	now, quota := m.Loaded.Now, m.Event(hook.QuotaKey(declared.Name))
	for _, arrival := range arrivals {
		e := m.Event(arrival.Key)
		pending, err := m.pendingFor(ctx, e, arrival.Withdraws || !e.Recent(now))
		switch {
		case err != nil:
			return nil, err
		case arrival.Withdraws:
			if err := m.withdrawEvent(ctx, e, pending); err != nil {
				return nil, err
			}
		case e.Recent(now) && !e.Passed, len(pending) > 0:
		case quota.Quota.Take(declared.Messages, now):
			quota.Hook, quota.At = declared.Name, now
			m.SaveEvent(quota)
			if m.begin(e, declared, arrival.Content()); e.Ask == nil {
				m.Post(e, declared)
			} else {
				e.Due, asks = now.Add(askWithin), append(asks, e.Key)
			}
		case !e.Recent(now):
			m.begin(e, declared, hook.Content{Text: arrival.Content().Text})
			e.Passed, e.Held = true, true
		}
	}
	return asks, nil
}

func (m *Manager) begin(e *hook.Event, declared *catalog.Hook, content hook.Content) {
	e.Free(m.Loaded.Now)
	e.Hook, e.Mark, e.Epoch, e.Content = declared.Name, strings.ToLower(m.Random.Text()[:hook.MarkLength]), m.Loaded.Epoch, content
	m.SaveEvent(e)
}

// Post makes an event a message in its hook's channel. A host fetches its own.
func (m *Manager) Post(e *hook.Event, declared *catalog.Hook) {
	e.Shown = true
	if platform, _, channel := declared.Channel.Split(); platform != hostPlatform {
		says := reply.Say(reply.Replied, messages.Text(e.Text))
		says.Event = new(*e)
		m.News = append(m.News, turn.News{Place: state.Place{Platform: platform, Channel: channel}, Reply: says, In: m.Language()})
	}
}

// pendingFor loads nothing unless it is wanted.
func (m *Manager) pendingFor(ctx context.Context, e *hook.Event, wanted bool) (pending []*Card, err error) {
	for i := 0; wanted && i < len(e.Cards); i++ {
		c, err := m.load(ctx, e.Cards[i].Card)
		if err != nil {
			return nil, err
		}
		if c != nil && c.Open(m.Now()) {
			pending = append(pending, c)
		}
	}
	return pending, nil
}

func (m *Manager) withdrawEvent(ctx context.Context, e *hook.Event, pending []*Card) error {
	for _, c := range pending {
		_, err := m.apply(ctx, c, approval.Voided{Reason: approval.EventOver, FoundBy: &m.Caller.Party})
		if _, overdue := refusal.As(err); err != nil && !overdue {
			return err
		}
	}
	if e.Mark != "" {
		e.Free(m.Loaded.Now)
		m.SaveEvent(e)
	}
	return nil
}

// TellOfStorm says how many events were not shown, once it is time to.
func (m *Manager) TellOfStorm(storm state.Storm) {
	declared, quota := m.Catalog.Hooks[storm.Hook], m.Event(hook.QuotaKey(storm.Hook))
	if declared == nil {
		if m.Loaded.Now.Sub(storm.Last) > LongestDeploy { // No replica has the hook any more.
			m.events.told = &storm
		}
		return
	}
	if quota.Quota.Tell(storm, m.Loaded.Now) {
		quota.Hook, quota.At, m.events.told = storm.Hook, m.Loaded.Now, &storm
		m.SaveEvent(quota)
		e := m.Event(digest.Of(storm.Hook, "storm", m.Random.Text()))
		m.begin(e, declared, hook.Content{Text: m.Language().Say(messages.EventsNotShown(storm.Count, storm.Hook))})
		m.Post(e, declared)
	}
}

// CheckOfferOpen refuses a card for an event that is over, or for an offer that has another card which is open or was sent.
func (s *Set) CheckOfferOpen(ctx context.Context, origin approval.Origin) error {
	if origin.Event.ID == "" {
		return nil
	}
	e, err := s.LoadEvent(ctx, origin.Event.ID)
	switch {
	case err != nil:
		return err
	case e == nil && origin.Predecessor == "":
		return refusal.New(refusal.Stale, messages.EventOver)
	case e == nil:
		return nil
	}
	for _, made := range e.Cards {
		if made.Offer != origin.Event.Offer || made.Card == origin.Predecessor || slices.Contains(origin.Tries, made.Card) {
			continue
		}
		switch other, err := s.load(ctx, made.Card); {
		case err != nil:
			return err
		case other == nil || other.Unreadable != nil:
			return refusal.New(refusal.Stale, messages.OfferTakenOnce)
		case approval.Stands(other.At(s.Now())):
			return s.beside(other, refusal.New(refusal.Stale, messages.OfferTaken(other.Requester.DisplayName())))
		}
	}
	return nil
}

// tieToEvent notes a new card on its event, and forgets those that ended unsent.
func (s *Set) tieToEvent(ctx context.Context, c *Card) error {
	if c.Origin.Event.ID == "" {
		return nil
	}
	e, err := s.LoadEvent(ctx, c.Origin.Event.ID)
	if e != nil {
		ended := func(made hook.Made) bool { return s.byID[made.Card] != nil && s.byID[made.Card].Phase().EndedUnsent() }
		e.Cards = append(slices.DeleteFunc(e.Cards, ended), hook.Made{Offer: c.Origin.Event.Offer, Card: c.ID})
		s.SaveEvent(e)
	}
	return err
}
