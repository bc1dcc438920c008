// Package slackstandin is a strict Slack on loopback, for tests and benchmarks.
//
// An app reaches it over the wire: the Web API at [Server.APIURL], then Socket
// Mode or signed HTTP. A program plays the people through [Server.Person]. What
// Slack would refuse is refused, and listed by [Server.Violations].
//
// It shares no code with the adapter or its client library, so that a mistake
// made there is not repeated here.
package slackstandin

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"
)

// The one workspace, and the one app installed in it.
const (
	BotToken      = "xoxb-stand-in"
	AppToken      = "xapp-stand-in"
	SigningSecret = "stand-in-signing-secret"

	Team      = "T0HOME"
	OtherTeam = "T0OTHER"
	BotUser   = "U0BOT"
	BotID     = "B0BOT"
	AppID     = "A0APP"
)

// Options adjust a [Server]. The zero value is Slack as documented, with quicker retries.
type Options struct {
	// Deadline is the time to acknowledge, and a trigger's lifetime. Default: 3 s.
	Deadline time.Duration
	// Retries are the waits before an unacknowledged event is sent again.
	// Default: 0, 1 s and 5 s, where Slack waits 0, 1 min and 5 min.
	Retries []time.Duration
	// PingEvery is the interval of WebSocket pings. Default: 5 s.
	PingEvery time.Duration
	// Scopes are the bot token's. Nil grants every scope that the stand-in knows.
	Scopes []string
	// PlainCommands sends a command's text as it was typed, as for a manifest with should_escape off.
	PlainCommands bool
	// NoEchoes stops the app's own posts and edits from coming back as events.
	NoEchoes bool
	// Seed decides the choice of connection, and the faults of [Server.SetChaos].
	Seed uint64
}

// Server is one workspace. It is safe for concurrent use.
type Server struct {
	options Options
	http    *httptest.Server
	ctx     context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup

	mu      sync.Mutex
	random  *rand.Rand
	serial  int64
	skew    time.Duration
	lastTS  int64
	changed signal

	people        map[string]*Person
	channels      map[string]Channel
	groups        map[string][]string
	messages      map[messageKey]*Message
	conversations map[messageKey]*conversation
	triggers      map[string]*trigger
	hooks         map[string]*hook
	views         map[string]*Person
	uploads       map[string]*upload

	tickets   map[string]bool
	sockets   []*socket
	elsewhere int
	appURL    string
	outbox    []*Delivery
	queued    signal
	holding   bool
	inFlight  map[string]*attempt
	unsettled int

	faults  map[string][]*Fault
	chaos   Chaos
	revoked map[string]bool

	calls      map[string]int
	violations []string
	pings      []string
	unfurls    []string
}

// Start serves a new workspace on a free loopback port.
func Start(options Options) *Server {
	options.Deadline = cmp.Or(options.Deadline, 3*time.Second)
	options.PingEvery = cmp.Or(options.PingEvery, 5*time.Second)
	if options.Retries == nil {
		options.Retries = []time.Duration{0, time.Second, 5 * time.Second}
	}
	if options.Scopes == nil {
		options.Scopes = knownScopes
	}
	s := &Server{
		options:       options,
		random:        rand.New(rand.NewPCG(options.Seed, 0)),
		people:        map[string]*Person{},
		channels:      map[string]Channel{},
		groups:        map[string][]string{},
		messages:      map[messageKey]*Message{},
		conversations: map[messageKey]*conversation{},
		triggers:      map[string]*trigger{},
		hooks:         map[string]*hook{},
		views:         map[string]*Person{},
		uploads:       map[string]*upload{},
		tickets:       map[string]bool{},
		inFlight:      map[string]*attempt{},
		faults:        map[string][]*Fault{},
		revoked:       map[string]bool{},
		calls:         map[string]int{},
	}
	s.ctx, s.stop = context.WithCancel(context.Background())
	routes := http.NewServeMux()
	routes.HandleFunc("/api/{method}", s.serveAPI)
	routes.HandleFunc("POST /hooks/{hook}", s.serveHook)
	routes.HandleFunc("POST /upload/{file}", s.serveUpload)
	routes.HandleFunc("GET /socket/{ticket}", s.serveSocket)
	s.http = httptest.NewServer(routes)
	s.workers.Go(s.dispatch)
	return s
}

// Close ends every connection and wait.
func (s *Server) Close() {
	s.stop()
	s.Drop()
	s.http.Close()
	s.workers.Wait()
}

// APIURL is the value for SLACK_API_URL.
func (s *Server) APIURL() string { return s.http.URL + "/api/" }

// Env points a bot process at the stand-in, over Socket Mode.
func (s *Server) Env() []string {
	return []string{"SLACK_API_URL=" + s.APIURL(), "SLACK_BOT_TOKEN=" + BotToken, "SLACK_APP_TOKEN=" + AppToken}
}

// Advance ages every trigger and response URL.
func (s *Server) Advance(by time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.skew += by
}

// Violations lists what the app did that Slack refuses or drops.
func (s *Server) Violations() []string { return s.snapshot(&s.violations) }

// Pings lists the mentions in the app's messages that would have notified someone.
func (s *Server) Pings() []string { return s.snapshot(&s.pings) }

// Unfurls lists the addresses in the app's messages that Slack would have fetched.
func (s *Server) Unfurls() []string { return s.snapshot(&s.unfurls) }

// Problems is every violation, ping and unfurl. A sound app leaves it empty.
func (s *Server) Problems() []string { return slices.Concat(s.Violations(), s.Pings(), s.Unfurls()) }

// Calls counts the requests to a Web API method, or to "response_url".
func (s *Server) Calls(method string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[method]
}

func (s *Server) snapshot(list *[]string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(*list)
}

func (s *Server) violate(format string, args ...any) {
	s.violations = append(s.violations, fmt.Sprintf(format, args...))
}

func (s *Server) now() time.Time { return time.Now().Add(s.skew) }

func (s *Server) newID(prefix string) string {
	s.serial++
	return fmt.Sprintf("%s%08d", prefix, s.serial)
}

// newTS gives a message timestamp that is later than every other.
func (s *Server) newTS() string {
	s.lastTS = max(s.lastTS+1, time.Now().UnixMicro())
	return fmt.Sprintf("%d.%06d", s.lastTS/1e6, s.lastTS%1e6)
}

// signal wakes those who wait for some state under the server's lock to change.
type signal struct{ next chan struct{} }

func (s *signal) wake() {
	if s.next != nil {
		close(s.next)
		s.next = nil
	}
}

// await calls done under the lock, now and after each signal, until it holds.
func (s *Server) await(ctx context.Context, on *signal, done func() bool) error {
	for {
		s.mu.Lock()
		if done() {
			s.mu.Unlock()
			return nil
		}
		if on.next == nil {
			on.next = make(chan struct{})
		}
		next := on.next
		s.mu.Unlock()
		select {
		case <-next:
		case <-ctx.Done():
			return ctx.Err()
		case <-s.ctx.Done():
			return http.ErrServerClosed
		}
	}
}
