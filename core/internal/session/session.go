// Package session is the memory of one person in one conversation: what they said, what they
// picked, the requests that wait for them (task.go) and the lookups' answers (facts.go).
// All of it is bounded and sealed. It does no I/O: it is opened from a load and saved into a commit.
package session

import (
	"bytes"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/visible"
)

const (
	maxHistoryChars = 1500
	maxReferences   = 20
	maxRecentTools  = 3
)

// Session is a stored session, opened for one turn.
type Session struct {
	ID state.SessionID
	memory
	Facts Facts
	// ReadOnly marks someone else's session, of which only the facts may change.
	ReadOnly bool
	// HadTasks means that a menu or question was open when it was stored.
	HadTasks bool

	version int64
	// loaded is the memory as it was read, so that a turn that changes nothing writes nothing.
	loaded []byte
	// mustWrite makes the turn race with every other one of the session, whatever it changes.
	mustWrite bool
	now       time.Time
	keys      *keyring.Keyring
}

// memory is what a session keeps between turns. It is a stored format.
type memory struct {
	// Party is set while there are tasks or a result, whose ids must lead back to the conversation.
	Party   state.Party      `json:"party,omitzero"`
	Context jsonvalue.Object `json:"context,omitempty"`
	History []message        `json:"history,omitempty"`
	// Tasks holds the operation in progress last, after any that it interrupted.
	Tasks      []*Task     `json:"tasks,omitempty"`
	References []Reference `json:"references,omitempty"`
	// Recent names the tools used lately.
	Recent []string `json:"recent,omitempty"`
	// LastRead is the read that Back would pick again for.
	LastRead *flow.Operation `json:"last_read,omitempty"`
	Result   *Result         `json:"result,omitempty"`
	// Language is the one in which its person last plainly wrote, where that was not their locale's.
	Language string `json:"language,omitempty"`
	// HasCards spares a session that never made a card the search for pending ones.
	HasCards bool `json:"has_cards,omitempty"`
}

type message struct {
	Role model.Role `json:"role"`
	Text string     `json:"text"`
}

// Reference remembers which record was picked. It holds none of its data.
type Reference struct {
	flow.Pick
	// Private means that only its person may see its label.
	Private bool      `json:"private,omitempty"`
	Until   time.Time `json:"until"`
}

// Open reads a snapshot's session, without what has expired.
func Open(snapshot state.Snapshot, keys *keyring.Keyring) *Session {
	stored, now := snapshot.Session, snapshot.Now
	s := &Session{ID: stored.ID, version: stored.Version, now: now, keys: keys}
	s.Facts = Facts{stored: snapshot.Facts, of: s}
	// A conversation sealed under a lost key starts afresh; its cards say for themselves that they are lost.
	if len(stored.Memory) > 0 && keys.OpenJSON(stored.Memory, string(s.ID), &s.memory) != nil {
		s.memory = memory{HasCards: true}
	}
	s.loaded, s.HadTasks = jsonvalue.Encode(s.memory), len(s.Tasks) > 0
	s.Tasks = slices.DeleteFunc(s.Tasks, func(k *Task) bool { return !k.ExpiresAt.After(now) })
	s.References = slices.DeleteFunc(s.References, func(r Reference) bool { return !r.Until.After(now) })
	if s.Result != nil && now.Sub(s.Result.ReadAt) >= resultTTL {
		s.Result = nil
	}
	return s
}

// Save adds what has changed to a commit.
func (s *Session) Save(change *state.Change) {
	s.Facts.save(change)
	if s.ReadOnly {
		return
	}
	if len(s.Tasks) == 0 && s.Result == nil {
		s.Party = state.Party{}
	}
	if encoded := jsonvalue.Encode(s.memory); s.mustWrite || !bytes.Equal(encoded, s.loaded) {
		change.Session = &state.Session{ID: s.ID, Version: s.version, Memory: s.keys.Seal(encoded, string(s.ID))}
	}
}

// Stored is false for a new session, and for one that retention has removed.
func (s *Session) Stored() bool { return s.version > 0 }

// AddCard notes a new card. The session is then written, so that the turn races
// with a change of its context, which would otherwise miss the card.
func (s *Session) AddCard() { s.ReadOnly, s.HasCards, s.mustWrite = false, true, true }

// SwitchContext forgets all that was learned or picked under the old context. Values that were typed stay.
func (s *Session) SwitchContext(next jsonvalue.Object) {
	asking := slices.DeleteFunc(s.Tasks, func(k *Task) bool { return k.Menu != nil })
	for _, k := range asking {
		k.Picks, k.Reopen, k.Search = nil, "", ""
	}
	s.memory = memory{Party: s.Party, Context: next, Tasks: asking, Language: s.Language, HasCards: s.HasCards}
	s.Facts.Drop()
}

// Clear forgets all that was said, picked and learned. The context stays, since pending cards depend on it.
func (s *Session) Clear() {
	s.memory = memory{Context: s.Context, HasCards: s.HasCards}
	s.Facts.Drop()
}

// Remember adds to the history, which keeps the most recent messages.
func (s *Session) Remember(role model.Role, text string, most int) {
	s.History = last(append(s.History, message{role, visible.Cut(text, maxHistoryChars)}), most)
}

// Messages is the history as a model takes it.
func (s *Session) Messages(most int) []model.Message {
	var history []model.Message
	for _, m := range last(s.History, most) {
		// Providers want a conversation to begin with the person.
		if len(history) > 0 || m.Role == model.User {
			history = append(history, model.Message(m))
		}
	}
	return history
}

// RememberTool keeps a tool among the candidates for messages such as "now close it".
func (s *Session) RememberTool(name string) {
	others := slices.DeleteFunc(s.Recent, func(recent string) bool { return recent == name })
	s.Recent = last(append(others, name), maxRecentTools)
}

// RememberPick lets later requests reuse a pick for a while.
func (s *Session) RememberPick(pick flow.Pick, private bool, ttl time.Duration) {
	others := slices.DeleteFunc(s.References, func(r Reference) bool { return r.Key == pick.Key })
	s.References = last(append(others, Reference{pick, private, s.now.Add(ttl)}), maxReferences)
}

// ForgetPicks has the next request ask again.
func (s *Session) ForgetPicks() { s.References, s.LastRead = nil, nil }

func last[T any](list []T, most int) []T { return list[max(0, len(list)-most):] }
