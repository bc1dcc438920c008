// Package card does the I/O around the approval state machine. It loads records, looks up
// what an event needs, applies the event, and gathers its effects for the turn's commit.
// It changes no state itself, commits nothing and sends no write: see packages approval and core.
//
//	card.go     loading, applying and saving
//	propose.go  making a card; prepare.go and prepareundo.go, its requests
//	press.go    Reject, Withdraw, Settle and Reveal, and the checks that come before any press
//	confirm.go  Approve and Override
//	recheck.go  preparing a write again before it is claimed, at that vote or (schedule.go) at its time
//	picks.go    the picks on a card, and picking again once a record is gone
//	step.go     claiming a plan's next step, or an undo
//	events.go   a hook's events, and their cards
//	notify.go   whom to tell, and where
//	outcome.go  a write's answer, and what follows from it
//	edit.go, retry.go, undo.go, tries.go, context.go, timer.go, statuscheck.go, list.go
package card

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/core/internal/turn"
	"github.com/countersign-bot/countersign/internal/audit"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

const maxIDLength = 32

// Card is a record as one turn holds it.
type Card struct {
	approval.Record
	// Unreadable says why the card has no proposal, if it has none.
	Unreadable error
	// version and the end of the audit chain are as stored, or about to be.
	version   int64
	auditSeq  int
	auditHash []byte
	// wasOpen means that it was loaded pending and unexpired.
	wasOpen bool
	// save is nil while the turn has not changed it.
	save *approval.Save
	// notices wait for the commit, by the copy that they follow.
	notices map[int][]state.Notice
}

// AuditHash is the hash of its last audit event.
func (c *Card) AuditHash() []byte { return c.auditHash }

// Set holds the cards of one turn, each once, and the effects that wait for its commit.
type Set struct {
	*turn.Turn
	// cards are in the order in which they were opened, so that a commit is the same each time.
	cards     []*Card
	byID      map[state.ConfirmationID]*Card
	audit     []state.AuditEvent
	dropFacts state.SessionID
	consumes  state.ConfirmationID
	grants    []state.Grant
	events    events
}

// Manager does what people and timers ask of cards, in one turn.
type Manager struct {
	Set
	// Write is set once the turn has claimed a request, which core sends after the commit.
	Write *Write
	// GoesOn is set once a press has left steps to send.
	GoesOn   *GoesOn
	ownFacts *session.Facts
}

// NewManager starts with no card opened.
func NewManager(t *turn.Turn) *Manager {
	return &Manager{Set: Set{Turn: t, byID: map[state.ConfirmationID]*Card{}}}
}

// Query loads a confirmation, or nothing for an id that cannot be one.
func Query(id string) state.Query {
	if len(id) > maxIDLength || !state.Storable(id) {
		return state.Query{}
	}
	return state.Query{Confirmation: state.ConfirmationID(id)}
}

// Named is the card that the turn's query named.
func (s *Set) Named(ctx context.Context) (*Card, error) {
	if s.Loaded.Confirmation == nil {
		return nil, refusal.New(refusal.NotFound, messages.NoSuchConfirmation)
	}
	c, err := s.open(ctx, *s.Loaded.Confirmation)
	if err == nil && c.Unreadable != nil {
		s.logUnreadable(ctx, slog.LevelError, c)
		return nil, refusal.New(refusal.Unavailable, messages.UnreadableCard)
	}
	return c, err
}

func (s *Set) logUnreadable(ctx context.Context, level slog.Level, c *Card) {
	s.Trace.Log(ctx, level, "a confirmation cannot be opened", slog.String("confirmation", string(c.ID)), slog.Any("error", c.Unreadable))
}

func (s *Set) hold(id state.ConfirmationID, c *Card) { s.cards, s.byID[id] = append(s.cards, c), c }

// open prefers the card in hand, which this turn may have changed.
func (s *Set) open(ctx context.Context, row state.Confirmation) (*Card, error) {
	if c := s.byID[row.ID]; c != nil {
		return c, nil
	}
	if err := s.findLaterTries(ctx, &row); err != nil {
		return nil, err
	}
	c := &Card{version: row.Version, auditSeq: row.Status.AuditSeq, auditHash: row.Status.AuditHash}
	c.Record, c.Unreadable = s.Cards.Open(row, s.Keys, s.Catalog)
	c.wasOpen = c.Open(s.Loaded.Now)
	s.hold(row.ID, c)
	if err := s.findEarlierTries(ctx, &c.Origin); err != nil || row.Status.Epoch == s.Loaded.Epoch {
		return c, err
	}
	// Here, so that no caller can come by a card from before a restore that still looks pending.
	_, err := s.apply(ctx, c, approval.Restored{Epoch: s.Loaded.Epoch, At: s.Loaded.RestoredAt})
	return c, err
}

func (s *Set) row(ctx context.Context, id state.ConfirmationID) (*state.Confirmation, error) {
	snapshot, err := s.Store.Load(ctx, state.Query{Confirmation: id})
	if err != nil {
		return nil, fmt.Errorf("loading a confirmation: %w", err)
	}
	return snapshot.Confirmation, nil
}

// load opens one more card. It is nil if there is none, or none any more.
func (s *Set) load(ctx context.Context, id state.ConfirmationID) (*Card, error) {
	if c := s.byID[id]; c != nil || id == "" {
		return c, nil
	}
	row, err := s.row(ctx, id)
	if row == nil {
		return nil, err
	}
	return s.open(ctx, *row)
}

// ToolOf is nil for no card, and for one whose tool is gone.
func (s *Set) ToolOf(c *Card) *catalog.Tool {
	if c == nil {
		return nil
	}
	return s.Catalog.ToolByName[c.Tool]
}

// apply puts an event through the state machine. It returns the effects, of which it
// has dealt with all but the questions and those that must wait for the commit.
func (s *Set) apply(ctx context.Context, c *Card, event approval.Event) ([]approval.Effect, error) {
	next, effects, refused := approval.Apply(c.Record, event, s.Now())
	if err := s.accept(ctx, c, next, effects); err != nil {
		return nil, err
	}
	return effects, s.besideIfStale(c, refused)
}

// besideIfStale shows the card to someone who pressed too late, but not to someone who may not press.
func (s *Set) besideIfStale(c *Card, err error) error {
	if refused, ok := refusal.As(err); ok && refused.Code == refusal.Stale {
		return s.beside(c, err)
	}
	return err
}

// beside has a refusal show the card as it now stands.
func (s *Set) beside(c *Card, refused error) error {
	return reply.Beside(refused, reply.Reply{Card: new(c.At(s.Now()))})
}

func (s *Set) accept(ctx context.Context, c *Card, next approval.Record, effects []approval.Effect) error {
	c.Record = next
	for _, effect := range effects {
		switch effect := effect.(type) {
		case approval.Save:
			effect.Redraw = effect.Redraw || c.save != nil && c.save.Redraw
			c.save = &effect
		case approval.Audit:
			s.chain(c, effect)
		case approval.Consume:
			s.consumes = c.ID
		case approval.HoldGrant:
			s.grants = append(s.grants, state.Grant(effect))
		case approval.DropFacts:
			s.dropFacts = c.Session
		case approval.Remark:
			s.Remark(effect.Message)
		case approval.TellApprovers:
			if err := s.tellApprovers(ctx, c, effect); err != nil {
				return err
			}
		case approval.TellRequester:
			s.tellRequester(c, effect)
		case approval.Tell:
			other, err := s.load(ctx, effect.ID)
			if other != nil {
				_, err = s.apply(ctx, other, effect.Event)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// chain links an event to the card's last.
func (s *Set) chain(c *Card, entry approval.Audit) {
	event := state.AuditEvent{Confirmation: c.ID, Seq: c.auditSeq + 1, At: s.Now(), Kind: entry.Kind, Tool: c.Tool}
	if actor := entry.Actor; actor != nil {
		event.Actor, entry.Detail.Name, entry.Detail.Agent = actor.Identity(), actor.Name, actor.Agent
	}
	event.Detail = audit.WithoutPathSecrets(s.Catalog, jsonvalue.Encode(entry.Detail))
	event.Hash = audit.Hash(s.Keys, c.auditHash, event)
	c.auditSeq, c.auditHash = event.Seq, event.Hash
	s.audit = append(s.audit, event)
}

// Delivery is what a commit must queue for one copy of a card.
type Delivery struct {
	state.Delivery
	// Provisional means that it is worth making only if no later one follows soon.
	Provisional bool
}

// Save moves the turn's changes into a commit, and returns the cards whose look has changed.
// If that commit fails, the set is of no further use.
func (s *Set) Save(change *state.Change) (redraw []*Card, deliveries []Delivery) {
	for _, c := range s.cards {
		if c.save == nil {
			continue
		}
		row := c.Row(s.Keys)
		row.Version, row.Status.AuditSeq, row.Status.AuditHash = c.version, c.auditSeq, c.auditHash
		change.Confirmations = append(change.Confirmations, row)
		if c.save.Redraw {
			redraw = append(redraw, c)
		}
		for i, place := range c.Places() {
			// An older release may have dropped a place's User.
			if notices := c.notices[i]; (c.save.Redraw || notices != nil) && place.Channel+place.User != "" {
				delivery := state.Delivery{Place: place, Card: c.ID, Copy: i, Notices: notices}
				deliveries = append(deliveries, Delivery{delivery, c.Phase() == state.Executing && notices == nil})
			}
		}
		c.version, c.save, c.notices = c.version+1, nil, nil
	}
	// Whatever has happened to the session meanwhile, what a write may have made untrue goes.
	if s.dropFacts != "" {
		change.FactsOf, change.DropFacts = s.dropFacts, true
	}
	if s.consumes != "" {
		change.Consumes, change.Claims, change.Epoch = s.consumes, true, s.Loaded.Epoch
	}
	s.saveEvents(change)
	change.Audit, change.Grants = s.audit, s.grants
	s.audit, s.grants, s.dropFacts, s.consumes = nil, nil, "", ""
	return redraw, deliveries
}
