package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

// The tools and the typed lines are read from the page, so that it cannot fall behind.
func TestGettingStartedLeadsToAWriteAndAPlan(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/start.md")
	must(t, err)
	var mu sync.Mutex
	var sent strings.Builder
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		fmt.Fprintln(&sent, r.Method, r.URL.Path, string(body))
		w.WriteHeader(http.StatusCreated)
		_, _ = io.WriteString(w, `{"id": 7}`)
	}))
	t.Cleanup(api.Close)
	p := newPlace(t, "API_URL="+api.URL, "API_TOKEN=anything", "DATABASE_URL="+pgtest.URL(t))
	p.bot(0, "init")
	p.write(".env", p.read(".env.example"))
	chat := func(section string) string {
		p.stdin = ""
		for _, row := range regexp.MustCompile("(?m)^\\| `(.*?)` \\|").FindAllStringSubmatch(section, -1) {
			p.stdin += row[1] + "\n"
		}
		out, _ := p.bot(0, "chat")
		return out
	}
	write, plan, _ := strings.Cut(string(page), "## A first plan")
	contains(t, chat(write), "Waiting for 1 from leads", "Approved by lead.")

	_, tools, _ := strings.Cut(plan, "```text\n")
	tools, _, _ = strings.Cut(tools, "```")
	p.write("bot.yaml", p.read("bot.yaml")+tools)
	p.bot(0, "check")
	p.bot(0, "test")
	contains(t, chat(plan), "‹steps.ticket.id›", "Approved by you and lead.", "2 of 2 steps done.")

	mu.Lock()
	defer mu.Unlock()
	if want := `POST /tickets {"subject":"The site is down","priority":"urgent"}
POST /tickets {"subject":"Checkout fails","priority":"urgent"}
POST /tickets/7/assignees {"login":"kim"}
`; sent.String() != want {
		t.Errorf("the API received:\n%swant:\n%s", &sent, want)
	}
}
