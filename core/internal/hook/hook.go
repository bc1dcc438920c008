// Package hook is what another system's events become: read.go works a body out, this file is what is
// stored of each event, and quota.go bounds a storm. It does no I/O. Package card loads and saves the events.
package hook

import (
	"strconv"
	"time"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/state"
)

const (
	// repeatsWithin is how long events with one key are one.
	repeatsWithin = 48 * time.Hour
	// actsWithin is how long an event's buttons work, and its cards can be withdrawn.
	actsWithin = 30 * 24 * time.Hour
	// MarkLength is that of [Event.Mark].
	MarkLength = 8
)

// Event is the last one that a hook had under a key. Its JSON is a stored format.
type Event struct {
	state.HookEvent `json:"-"`
	// Mark tells it from others under the same key. It is empty while the key is free.
	Mark  string      `json:"mark,omitempty"`
	Epoch state.Epoch `json:"epoch,omitempty"`
	Content
	// Passed means that a storm kept it from being shown, so that a repeat still may be.
	Passed bool `json:"passed,omitempty"`
	// Cards are those that were made for it.
	Cards []Made `json:"cards,omitempty"`
	// Quota is set on one entry of each hook, which is no event.
	Quota Quota `json:"quota,omitzero"`
}

// Content is what an event says and asks for.
type Content struct {
	Text   string     `json:"text,omitempty"`
	Offers []Offer    `json:"offers,omitempty"`
	Ask    *flow.Call `json:"ask,omitempty"`
}

// Offer is a button.
type Offer struct {
	Label string    `json:"label"`
	Call  flow.Call `json:"call"`
}

// Made is a card for one of an event's offers, or for its Ask.
type Made struct {
	Offer int                  `json:"offer,omitempty"`
	Card  state.ConfirmationID `json:"card"`
}

// Open reads a row. One whose key is lost is taken as free.
func Open(row state.HookEvent, keys *keyring.Keyring) *Event {
	e := &Event{}
	if keys.OpenJSON(row.Data, row.Key, e) != nil {
		e = &Event{}
	}
	e.HookEvent = row
	return e
}

// Row is the inverse of [Open].
func (e *Event) Row(keys *keyring.Keyring) state.HookEvent {
	row := e.HookEvent
	row.Data, row.KeepUntil = keys.SealJSON(e, e.Key), e.At.Add(repeatsWithin)
	if e.Ask != nil || e.Offers != nil {
		row.KeepUntil = e.At.Add(actsWithin)
	}
	return row
}

// Free forgets all that stood under the key.
func (e *Event) Free(now time.Time) {
	*e = Event{HookEvent: state.HookEvent{Key: e.Key, Hook: e.Hook, Version: e.Version, At: now}}
}

// Recent reports whether another event with its key would be a repeat.
func (e *Event) Recent(now time.Time) bool { return e.Mark != "" && now.Sub(e.At) < repeatsWithin }

// ID is opaque, and as hard to guess as the mark.
func (e *Event) ID() string { return e.Key + e.Mark }

// OfferID names one of its buttons.
func (e *Event) OfferID(index int) string { return e.ID() + strconv.Itoa(index) }

// SplitOffer is the inverse of [Event.OfferID].
func SplitOffer(id string) (event string, index int, ok bool) {
	const length = digest.Length + MarkLength
	if len(id) != length+1 || id[length] < '0' || id[length] > '9' || !state.Storable(id[:digest.Length]) {
		return "", 0, false
	}
	return id[:length], int(id[length] - '0'), true
}

// KeyOf takes an [Event.ID].
func KeyOf(event string) string { return event[:digest.Length] }
