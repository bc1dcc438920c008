//go:build linux

package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

const (
	ticketsConfig = "testdata/tickets.yaml"
	coderToken    = "coder-token-0123456789"
)

// stub is a model that turns "ref X" into a call for ticket X, and an API that counts each ticket's writes.
type stub struct {
	*httptest.Server
	// beforeModel and afterWrite, if set, delay or spoil an answer. afterWrite finds the ticket as a path value, and reports whether it has answered.
	beforeModel func(*http.Request)
	afterWrite  func(http.ResponseWriter, *http.Request) bool

	mu     sync.Mutex
	writes map[string]int
	// positions number the tickets by their first write, from 1.
	positions map[string]int
	asked     int
}

func startStub(t testing.TB, s *stub) *stub {
	s.writes, s.positions, s.Server = map[string]int{}, map[string]int{}, httptest.NewServer(s)
	t.Cleanup(func() {
		s.CloseClientConnections()
		s.Close()
	})
	return s
}

func (s *stub) env() []string { return []string{"STUB_URL=" + s.URL, "CODER_TOKEN=" + coderToken} }

func (s *stub) counts() (modelCalls, tickets int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.asked, len(s.writes)
}

func (s *stub) count(ticket string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.writes[ticket]
}

func (s *stub) position(ticket string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.positions[ticket]
}

// lastWord is what follows the last marker, up to a quote.
func lastWord(body []byte, marker string) string {
	word, _, _ := bytes.Cut(body[bytes.LastIndex(body, []byte(marker))+len(marker):], []byte(`"`))
	return string(word)
}

func (s *stub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if r.URL.Path == "/tickets" {
		ticket := lastWord(body, `"id":"`)
		s.mu.Lock()
		if s.writes[ticket]++; s.writes[ticket] == 1 {
			s.positions[ticket] = len(s.writes)
		}
		s.mu.Unlock()
		r.SetPathValue("ticket", ticket)
		if s.afterWrite == nil || !s.afterWrite(w, r) {
			_, _ = io.WriteString(w, `{"ok":true}`)
		}
		return
	}
	s.mu.Lock()
	s.asked++
	s.mu.Unlock()
	if s.beforeModel != nil {
		s.beforeModel(r)
	}
	_, _ = fmt.Fprintf(w, `{"choices":[{"finish_reason":"tool_calls","message":{"role":"assistant","tool_calls":[{"id":"call_1","type":"function",`+
		`"function":{"name":"create_ticket","arguments":"{\"id\":\"%s\",\"title\":\"Printer is down\"}"}}]}}],"usage":{"prompt_tokens":1,"completion_tokens":1}}`,
		lastWord(body, `"ref `))
}
