package playground

import (
	"slices"
	"sync"
	"time"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/core"
)

// The oldest messages, acts and cards make way past these counts.
const (
	mostMessages = 200
	mostActs     = 200
	mostCards    = 200
)

// room holds the messages of every channel, and the traces behind them.
type room struct {
	mu       sync.Mutex
	messages []message
	acts     []*act
	// cards are the confirmations, oldest first.
	cards   []card
	version int
	// changed is closed, and replaced, with each new version.
	changed chan struct{}
}

type message struct {
	ID      string `json:"id"`
	Channel string `json:"channel"`
	// From is a person's ID, or empty for the bot.
	From    string           `json:"from"`
	At      time.Time        `json:"at"`
	Private bool             `json:"private"`
	Content adapters.Message `json:"content"`
	// Trace is the act to show beside it, if that has a trace. It is set in a view.
	Trace string `json:"trace"`
	// Card is the confirmation that it is about, if any. It is set in a view.
	Card string `json:"card"`
	// File names a download, which has no Content.
	File string `json:"file,omitempty"`

	file     *core.File
	platform string
	// onlyFor is the one user who can see it, if not all can.
	onlyFor string
	// act is the one that it is or answers.
	act string
	// control is the ID of the first button that it was posted with. About a card, that holds the confirmation's.
	control string
}

// view is what one person can see.
type view struct {
	Version  int       `json:"version"`
	Messages []message `json:"messages"`
	// Timed are the cards that are scheduled, or grant access now.
	Timed []card `json:"timed"`
}

func newRoom() *room { return &room{version: 1, changed: make(chan struct{})} }

func (r *room) announce() {
	r.version++
	close(r.changed)
	r.changed = make(chan struct{})
}

func (r *room) indexOf(id string) int {
	return slices.IndexFunc(r.messages, func(m message) bool { return m.ID == id })
}

func newest[T any](all []T, most int) []T { return slices.Delete(all, 0, max(len(all)-most, 0)) }

// add does nothing for a message that is already there.
func (r *room) add(m message) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.indexOf(m.ID) < 0 {
		m.At = time.Now()
		r.messages = newest(append(r.messages, m), mostMessages)
		r.announce()
	}
}

func (r *room) update(id string, content adapters.Message) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	at := r.indexOf(id)
	if at < 0 {
		return adapters.ErrMessageGone
	}
	r.messages[at].Content = content
	r.announce()
	return nil
}

func (r *room) remove(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.messages = slices.DeleteFunc(r.messages, func(m message) bool { return m.ID == id })
	r.announce()
}

func (m message) visibleTo(p person) bool {
	return m.platform == p.Platform && (m.onlyFor == "" || m.onlyFor == p.user)
}

func (r *room) find(id string, viewer person) (message, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if at := r.indexOf(id); at >= 0 && r.messages[at].visibleTo(viewer) {
		return r.messages[at], true
	}
	return message{}, false
}

// view also returns a channel that is closed when the view is out of date.
func (r *room) view(viewer person) (view, <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	v := view{Version: r.version, Messages: []message{}, Timed: []card{}}
	for _, c := range r.cards {
		if c.timed() {
			v.Timed = append(v.Timed, c)
		}
	}
	for _, m := range r.messages {
		if m.visibleTo(viewer) {
			m.Card = r.cardIn(m.control)
			m.Trace = r.traceOf(m)
			v.Messages = append(v.Messages, m)
		}
	}
	return v, r.changed
}
