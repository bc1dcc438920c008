package core

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/visible"
)

const (
	maxHistory      = 12
	maxHistoryChars = 1500
	maxReferences   = 20
	maxRecentTools  = 3
	maxPendingCards = 500
	maxRecentCards  = 10
)

// session is a stored session, opened for one turn.
type session struct {
	state.Session
	memory
	// loaded is the memory as it was read, so that a turn that changes nothing writes nothing.
	loaded []byte
	facts  facts
	// written forces a write, so that the turn races with every other one of the session.
	written bool
	// borrowed marks another call's session, of which only the facts may change.
	borrowed bool
}

// memory is what a session keeps between turns. It is a stored format.
type memory struct {
	// Party is set while there are tasks, whose ids must lead back to the conversation.
	Party   state.Party      `json:"party,omitzero"`
	Context jsonvalue.Object `json:"context,omitempty"`
	History []message        `json:"history,omitempty"`
	// Tasks holds the operation in progress last, after any that it interrupted.
	Tasks      []*task     `json:"tasks,omitempty"`
	References []reference `json:"references,omitempty"`
	Recent     []string    `json:"recent,omitempty"`
	// LastRead is the read that Back would pick again for.
	LastRead *flow.Operation `json:"last_read,omitempty"`
	// HasCards spares a session that never made a card the search for pending ones.
	HasCards bool `json:"has_cards,omitempty"`
}

type message struct {
	Role model.Role `json:"role"`
	Text string     `json:"text"`
}

// reference remembers which record was picked. It holds none of its data.
type reference struct {
	flow.Pick
	// Private means that only its person may see its label.
	Private bool      `json:"private,omitempty"`
	Until   time.Time `json:"until"`
}

func (t *turn) openSession(snapshot state.Snapshot) *session {
	s := &session{Session: snapshot.Session, facts: facts{stored: snapshot.Facts}}
	// A conversation sealed under a lost key starts afresh; its cards say for themselves that they are lost.
	if len(s.Memory) > 0 && t.open(s.Memory, string(s.ID), &s.memory) != nil {
		s.memory = memory{HasCards: true}
	}
	s.loaded = encode(s.memory)
	s.Tasks = slices.DeleteFunc(s.Tasks, func(k *task) bool { return !k.ExpiresAt.After(t.now) })
	s.References = slices.DeleteFunc(s.References, func(r reference) bool { return !r.Until.After(t.now) })
	return s
}

// borrowSession turns to a card's requester and session, for lookups on their behalf.
func (t *turn) borrowSession(ctx context.Context, c *card) error {
	snapshot, err := t.store.Load(ctx, state.Query{Session: c.Session})
	if err != nil {
		return fmt.Errorf("loading the requester's session: %w", err)
	}
	t.session = t.openSession(snapshot)
	t.session.borrowed = true
	return nil
}

func (t *turn) saveSession() {
	s := t.session
	if s == nil {
		return
	}
	t.saveFacts()
	if s.borrowed {
		return
	}
	if len(s.Tasks) == 0 {
		s.Party = state.Party{}
	}
	if encoded := encode(s.memory); s.written || !bytes.Equal(encoded, s.loaded) {
		s.Memory = t.keys.Seal(encoded, string(s.ID))
		t.change.Session = &s.Session
	}
}

// converse is run for a call that continues the caller's conversation.
func (e *Engine) converse(ctx context.Context, name string, caller Caller, prompt string, do work) (Result, error) {
	return e.run(ctx, name, caller, sessionQuery(caller, prompt), func(ctx context.Context, t *turn) (Result, error) {
		if err := t.enter(ctx, prompt); err != nil {
			return Result{}, err
		}
		if err := t.admit(ctx, t.requester, false); err != nil {
			return Result{}, err
		}
		return do(ctx, t)
	})
}

// enter makes sure that the loaded session is the caller's, and gives it the host's context.
func (t *turn) enter(ctx context.Context, prompt string) error {
	if own := sessionOf(t.caller); t.session.ID != own {
		asked := t.session.Party
		t.session.borrowed = true
		switch {
		case asked.User == "":
			return stalePrompt()
		case asked.Identity() != t.party.Identity() || asked.Agent != t.party.Agent:
			return refuse(CodeForbidden, "Only %s, who was asked, can answer this.", nameOf(asked))
		case t.caller.Channel != "":
			return refuse(CodeNotFound, "That was asked in another conversation.")
		}
		t.session.borrowed = false
		t.requester.Party = asked
	}
	if err := t.adoptContext(ctx); err != nil {
		return err
	}
	if prompt != "" && t.session.task(prompt) == nil {
		return stalePrompt()
	}
	return nil
}

// adoptContext voids all that was learned or proposed under another context.
func (t *turn) adoptContext(ctx context.Context) error {
	s := t.session
	if t.caller.Context == nil {
		return nil
	}
	next, err := normalize(t.caller.Context, "The context", maxContextBytes)
	if err != nil || sameObject(next, s.Context) {
		return err
	}
	cards, err := t.pendingCards(ctx)
	if err != nil {
		return err
	}
	for _, c := range cards {
		t.end(c, state.Superseded, nil, contextChangedNote)
	}
	asking := slices.DeleteFunc(s.Tasks, func(k *task) bool { return k.Menu != nil })
	for _, k := range asking {
		k.Picks, k.Reopen, k.Search = nil, "", ""
	}
	s.memory = memory{Party: s.Party, Context: next, Tasks: asking, HasCards: s.HasCards}
	s.facts = facts{dropped: true}
	return nil
}

func sameObject(a, b jsonvalue.Object) bool {
	return len(a)+len(b) == 0 || bytes.Equal(encode(a), encode(b))
}

// normalize turns a host's values into free-form JSON.
func normalize(values map[string]any, what string, maxBytes int) (jsonvalue.Object, error) {
	normal := jsonvalue.Object{}
	if len(values) == 0 {
		return normal, nil
	}
	encoded, err := jsonvalue.Marshal(values)
	if len(encoded) > maxBytes {
		return nil, refuse(CodeTooLarge, "%s may hold at most %d KiB.", what, maxBytes>>10)
	}
	if err != nil || json.Unmarshal(encoded, &normal) != nil {
		return nil, refuse(CodeInvalidInput, "%s must be JSON values.", what)
	}
	return normal, nil
}

// pendingCards lists the session's open cards, newest first, apart from those that this turn has ended.
func (t *turn) pendingCards(ctx context.Context) ([]*card, error) {
	if !t.session.HasCards {
		return nil, nil
	}
	cards, err := t.listCards(ctx, state.Filter{Session: t.session.ID, Phases: []state.Phase{state.Pending}, Limit: maxPendingCards})
	return slices.DeleteFunc(cards, func(c *card) bool {
		return !c.ExpiresAt.After(t.now) || t.touched(c.ID)
	}), err
}

// latestCard is the pending card that "it" means: none, if a later request has been sent since.
func (t *turn) latestCard(ctx context.Context) (*card, error) {
	if !t.session.HasCards {
		return nil, nil
	}
	cards, err := t.listCards(ctx, state.Filter{Session: t.session.ID, Limit: maxRecentCards})
	for _, c := range cards {
		switch phase := c.Status.Phase; {
		case t.overdue(c) || phase == state.Cancelled || phase == state.Superseded || t.touched(c.ID):
		case phase == state.Pending:
			return c, nil
		default:
			return nil, nil
		}
	}
	return nil, err
}

func (t *turn) touched(id state.ConfirmationID) bool {
	return slices.ContainsFunc(t.cards, func(c *card) bool { return c.ID == id })
}

// remember adds to the history, which only a model reads.
func (t *turn) remember(role model.Role, text string) {
	if t.models.Presentation == nil || text == "" {
		return
	}
	history := t.session.History
	history = append(history, message{role, visible.Cut(t.hideSensitive(text), maxHistoryChars)})
	t.session.History = history[max(0, len(history)-maxHistory):]
}

func (s *session) messages() []model.Message {
	var messages []model.Message
	for _, m := range s.History {
		// Providers want a conversation to begin with the person.
		if len(messages) > 0 || m.Role == model.User {
			messages = append(messages, model.Message(m))
		}
	}
	return messages
}

// used notes a tool and its picks, for messages such as "now close it".
func (t *turn) used(k *task, ready flow.Ready, private bool) {
	s := t.session
	if t.party.Agent != "" {
		return // Each of an agent's calls stands alone: it has no "it", and no way back.
	}
	if t.models.Routing != nil {
		s.Recent = append(slices.DeleteFunc(s.Recent, func(name string) bool { return name == k.Tool }), k.Tool)
		s.Recent = s.Recent[max(0, len(s.Recent)-maxRecentTools):]
	}
	for _, pick := range k.Picks {
		if ttl, memorable := ready.Memorable[pick]; memorable {
			s.References = slices.DeleteFunc(s.References, func(r reference) bool { return r.Key == pick.Key })
			s.References = append(s.References, reference{pick, private, t.now.Add(ttl)})
		}
	}
	s.References = s.References[max(0, len(s.References)-maxReferences):]
}
