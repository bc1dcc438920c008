package discord

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/bwmarrin/discordgo"
)

// position is all that a replica needs to resume a session. It is a stored format.
type position struct {
	Session string `json:"session"`
	URL     string `json:"url"`
	// Sequence numbers an event up to which all are stored.
	Sequence int64 `json:"sequence"`
	// User and Application are from READY, which a resume does not repeat.
	User        string `json:"user"`
	Application string `json:"application"`
	// Signature keeps the token from going to a URL that Discord did not name, and a
	// session from being resumed with another token, at another API or for other intents.
	Signature []byte `json:"signature"`
}

func (p position) signature(r *rest) []byte {
	mac := hmac.New(sha256.New, []byte(r.token))
	_, _ = fmt.Fprintf(mac, "%q %q %q %q %q %d", p.Session, p.URL, p.User, p.Application, r.origin, Intents) // a hash takes all
	return mac.Sum(nil)
}

func (p position) signed(r *rest) string {
	p.Signature = p.signature(r)
	data, _ := json.Marshal(p) // it holds nothing that can fail
	return string(data)
}

func readPosition(text string, r *rest) (p position, ok bool) {
	ok = json.Unmarshal([]byte(text), &p) == nil && hmac.Equal(p.Signature, p.signature(r))
	return p, ok
}

// session is one of Discord's, as this replica has heard it. It outlasts its connections.
type session struct {
	library *discordgo.Session
	// failedResumes counts those in a row that Discord neither took nor refused.
	failedResumes int
	// unreachable means that its own URL could not be dialled last time, so the usual one is next.
	unreachable bool

	mu sync.Mutex
	// saved is where the next holder would start, and is zero before READY. Discord is told of
	// no later event, in a heartbeat or a resume, since it need not replay what it knows to have arrived.
	saved position
	heard int64
	// unstored are the numbers of the events that are on their way to the store.
	unstored map[int64]bool
}

func newSession(in *intake, from position) *session {
	s := &session{library: in.rest.newSession(), saved: from, heard: from.Sequence, unstored: map[int64]bool{}}
	s.library.AddHandler(func(_ *discordgo.Session, e *discordgo.Event) { s.hear(in, e) })
	return s
}

func (s *session) hear(in *intake, e *discordgo.Event) {
	if !s.begin(e) {
		return
	}
	in.handle(e, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.unstored, e.Sequence)
	})
}

// begin reports false for an event that this replica has heard before.
func (s *session) begin(e *discordgo.Event) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e.Type == "READY" {
		_ = decode(e, func(r *ready) { // the intake reports it
			s.saved = position{Session: r.SessionID, URL: r.ResumeURL, Sequence: e.Sequence, User: r.User.ID, Application: r.Application.ID}
		})
	} else if e.Sequence <= s.heard {
		return false
	}
	s.heard, s.unstored[e.Sequence] = e.Sequence, true
	return true
}

// reached is the position up to which every event is stored now.
func (s *session) reached() position {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.saved
	p.Sequence = s.heard
	for sequence := range s.unstored {
		p.Sequence = min(p.Sequence, sequence-1)
	}
	p.Sequence = max(p.Sequence, s.saved.Sequence)
	return p
}

func (s *session) lastSaved() position {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.saved
}

func (s *session) setSaved(p position) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.saved = p
}
