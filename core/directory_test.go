package core_test

import (
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
)

const newID = "9007199254740993"

type account struct {
	ID    int    `json:"id"`
	Login string `json:"login"`
}

// directory is the API of testdata/jobs.yaml. It stands in for the network, and knows requests as "METHOD URI".
type directory struct {
	mu       sync.Mutex
	accounts []account
	admin    bool
	cut      bool
	created  string
	sent     []string
	requests []*http.Request
	bodies   []string
	// status answers a request in place of 200, once. With unreachable, it does not arrive.
	status map[string]int
	// during runs once, while a request is being answered.
	during map[string]func()
}

const unreachable = -1

func (d *directory) set(change func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change()
}

func (d *directory) RoundTrip(r *http.Request) (*http.Response, error) {
	line := r.Method + " " + r.URL.RequestURI()
	response, during := d.answer(line, r)
	if during != nil {
		during()
	}
	if response.StatusCode == unreachable {
		return nil, &net.OpError{Op: "dial", Err: errors.New("refused")}
	}
	return response, nil
}

func (d *directory) answer(line string, r *http.Request) (*http.Response, func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	response := &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Retry-After": {"30"}}}
	if status, set := d.status[line]; set {
		response.StatusCode = status
	}
	during := d.during[line]
	delete(d.status, line)
	delete(d.during, line)
	body, _ := json.Marshal(map[string]bool{"admin": d.admin})
	switch {
	case line == "GET /accounts":
		if body, _ = json.Marshal(d.accounts); d.cut {
			response.Header.Set("Link", `</accounts?page=2>; rel="next"`)
		}
	case r.Method == http.MethodGet || response.StatusCode == unreachable:
	default:
		given, _ := io.ReadAll(r.Body)
		d.sent, d.requests, d.bodies, body = append(d.sent, line), append(d.requests, r), append(d.bodies, string(given)), []byte(d.created)
		if response.StatusCode/100 == 4 {
			break
		}
		if strings.Contains(line, "/admins/") {
			d.admin = r.Method == http.MethodPut
		}
		d.accounts = slices.DeleteFunc(d.accounts, func(a account) bool { return line == lockOf(a.ID) })
	}
	response.Body = io.NopCloser(strings.NewReader(string(body)))
	return response, during
}

func lockOf(id int) string { return "POST /accounts/" + string(rune('0'+id)) + "/lock" }

// jobs is a fixture over testdata/jobs.yaml.
type jobs struct {
	*fixture
	*directory
	dana person
}

func jobsFixture(t *testing.T, pairs ...string) *jobs {
	t.Parallel()
	d := &directory{
		accounts: []account{{1, "ada"}, {2, "bob"}, {3, "cyd"}}, created: `{"id":` + newID + `,"token":"tok-private-123"}`,
		status: map[string]int{}, during: map[string]func(){},
	}
	f := newFixture(t, func(f *fixture) { f.file, f.options.Transport = "jobs.yaml", d }, editing(pairs...))
	return &jobs{f, d, f.slack("U_DANA")}
}

func (j *jobs) answers(line string, status int) { j.set(func() { j.status[line] = status }) }

func (j *jobs) while(line string, act func()) { j.set(func() { j.during[line] = act }) }

// wantSent takes the writes that have arrived since the last time.
func (j *jobs) wantSent(want ...string) {
	j.t.Helper()
	var got []string
	if j.set(func() { got, j.sent = j.sent, nil }); !slices.Equal(got, want) {
		j.t.Fatalf("sent %q\nwant %q", got, want)
	}
}

func (j *jobs) wantSteps(card *core.Confirmation, state core.State, want string) *core.Confirmation {
	j.t.Helper()
	now := j.now(card)
	var got []string
	for _, step := range now.Steps {
		got = append(got, string(step.State))
	}
	if strings.Join(got, " ") != want || now.State != state {
		j.t.Fatalf("it is %s with %v, want %s with %s: %s", now.State, got, state, want, now.Note)
	}
	return now
}

// later moves the clock a moment further than that, since a turn's time runs on from the fixture's.
func (j *jobs) later(d time.Duration) { j.t.Helper(); j.sweepAfter(d + 2*time.Second) }

func (p person) undo(card *core.Confirmation) answer {
	p.t.Helper()
	return p.must(p.Undo(p.t.Context(), core.ConfirmationRequest{Caller: p.caller, Confirmation: card.ID}))
}

func (p person) settleStep(card *core.Confirmation, step int, outcome core.State) answer {
	p.t.Helper()
	return p.must(p.Settle(p.t.Context(), core.SettleRequest{Caller: p.caller, Confirmation: card.ID, Outcome: outcome, Step: &step}))
}
