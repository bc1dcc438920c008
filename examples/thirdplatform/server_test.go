package lobby

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"
	"unicode/utf16"
)

// server stands in for Lobby, and fails the test if the bot breaks one of its limits.
type server struct {
	t      *testing.T
	url    string
	events chan event
	acks   chan *dialog

	mu       sync.Mutex
	messages []*message
}

func startServer(t *testing.T) *server {
	s := &server{t: t, events: make(chan event, 1), acks: make(chan *dialog, 1)}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /events", s.poll)
	mux.HandleFunc("POST /events/{id}/ack", s.ack)
	mux.HandleFunc("POST /messages", s.post)
	mux.HandleFunc("/messages/{id}", s.change)
	listener := httptest.NewServer(mux)
	t.Cleanup(listener.Close)
	s.url = listener.URL
	return s
}

func (s *server) poll(w http.ResponseWriter, _ *http.Request) {
	var events []event
	select {
	case e := <-s.events:
		events = append(events, e)
	case <-time.After(100 * time.Millisecond):
	}
	_ = json.NewEncoder(w).Encode(events)
}

func (s *server) ack(_ http.ResponseWriter, r *http.Request) {
	var opened *dialog
	if err := json.NewDecoder(r.Body).Decode(&opened); err != nil || opened != nil && len(opened.Inputs) > maxInputs {
		s.t.Errorf("refused the dialog %+v: %v", opened, err)
	}
	s.acks <- opened
}

func (s *server) read(r *http.Request) (m message) {
	err := json.NewDecoder(r.Body).Decode(&m)
	if err != nil || len(utf16.Encode([]rune(m.HTML))) > maxHTML || len(m.Choices) > maxChoices {
		s.t.Errorf("refused the message %+v: %v", m, err)
	}
	return m
}

func (s *server) post(w http.ResponseWriter, r *http.Request) {
	m := s.read(r)
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.IndexFunc(s.messages, func(old *message) bool { return old != nil && old.Nonce == m.Nonce })
	if at < 0 {
		at = len(s.messages)
		m.ID = strconv.Itoa(at)
		s.messages = append(s.messages, &m)
	}
	_ = json.NewEncoder(w).Encode(s.messages[at])
}

func (s *server) change(w http.ResponseWriter, r *http.Request) {
	m := s.read(r)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch at, err := strconv.Atoi(r.PathValue("id")); {
	case err != nil || at >= len(s.messages) || s.messages[at] == nil:
		w.WriteHeader(http.StatusGone)
	case r.Method == http.MethodDelete:
		s.messages[at] = nil
	default:
		old := s.messages[at]
		m.ID, m.Room, m.OnlyFor, m.Nonce = old.ID, old.Room, old.OnlyFor, old.Nonce
		s.messages[at] = &m
	}
}

func (s *server) posted() []*message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.messages), func(m *message) bool { return m == nil })
}
