// Package discordstandin is a strict Discord on a loopback port, for tests and
// benchmarks. A bot reaches it over the wire, by gateway and REST; a program
// plays the people through [Person]. What Discord would refuse is refused, and
// kept as a violation.
package discordstandin

import (
	"cmp"
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"time"
)

// What a new server holds: one guild with two channels, and the bot with its managed role.
const (
	Token     = "stand-in.discord.bot-token"
	GuildID   = "900000000000000001"
	General   = "900000000000000002"
	Approvals = "900000000000000003"
	BotID     = "900000000000000004"
	BotRoleID = "900000000000000005"
	// ApplicationID differs from BotID, as it does for older applications.
	ApplicationID = "900000000000000006"
)

// Options adjust a [Server]. The zero value has Discord's own times.
type Options struct {
	// Deadline is the time allowed for an interaction's first response. Default 3 s.
	Deadline time.Duration
	// Heartbeat is the interval that hello asks for. Default 41.25 s.
	Heartbeat time.Duration
	// OpenAPI, if set, also checks each body against Discord's own document.
	OpenAPI *OpenAPI
	// BlankRoleMentions hides the text of a message that mentions only the bot's
	// role. Discord does not document which way it goes.
	BlankRoleMentions bool
}

const (
	tokenLife   = 15 * time.Minute
	nonceWindow = 2 * time.Minute
)

// Server is the stand-in. It is safe for concurrent use.
type Server struct {
	options Options
	http    *httptest.Server

	mu           sync.Mutex
	skew         time.Duration
	lastID       uint64
	revoked      bool
	users        map[string]*user
	roles        map[string]*role
	channels     map[string]*channel
	messages     map[string]*Message
	nonces       map[string]*Message
	interactions map[string]*interaction // by token
	commands     []Command
	gateway      gatewayState
	faults       []*Fault
	calls        map[string]int
	violations   []string
	pings        []string
	unfurls      []string
	// changed is closed and replaced when a connection, a command or a count changes.
	changed chan struct{}
}

// New starts a server. Close it when done.
func New(options Options) *Server {
	options.Deadline = cmp.Or(options.Deadline, 3*time.Second)
	options.Heartbeat = cmp.Or(options.Heartbeat, 41250*time.Millisecond)
	s := &Server{
		options:      options,
		users:        map[string]*user{BotID: {id: BotID, name: "Countersign", roles: []string{BotRoleID}}},
		roles:        map[string]*role{GuildID: {name: "@everyone"}, BotRoleID: {name: "Countersign", permissions: botPermissions}},
		channels:     map[string]*channel{},
		messages:     map[string]*Message{},
		nonces:       map[string]*Message{},
		interactions: map[string]*interaction{},
		gateway:      gatewayState{sessions: map[string]*session{}, sockets: map[*socket]bool{}, identifiesLeft: identifiesPerDay},
		calls:        map[string]int{},
		changed:      make(chan struct{}),
	}
	s.AddChannel(General, "general")
	s.AddChannel(Approvals, "approvals")
	mux := http.NewServeMux()
	s.route(mux)
	s.http = httptest.NewServer(mux)
	return s
}

// URL is the origin, as DISCORD_API_URL takes it.
func (s *Server) URL() string { return s.http.URL }

// Env is what points a bot process at the server.
func (s *Server) Env() []string {
	return []string{"DISCORD_TOKEN=" + Token, "DISCORD_API_URL=" + s.URL()}
}

// Close drops every connection and frees the port.
func (s *Server) Close() {
	s.Disconnect(0)
	s.http.Close()
}

// Advance moves the server's clock, so that tokens and nonces age.
func (s *Server) Advance(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.skew += d
}

// Violations lists what the bot did that Discord forbids.
func (s *Server) Violations() []string { return s.snapshot(&s.violations) }

// Pings lists the mentions that would have notified somebody.
func (s *Server) Pings() []string { return s.snapshot(&s.pings) }

// Unfurls lists the addresses that Discord would have fetched for a preview.
func (s *Server) Unfurls() []string { return s.snapshot(&s.unfurls) }

func (s *Server) snapshot(list *[]string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(*list)
}

// Calls counts the requests to a route, such as [RoutePost], failed ones included.
func (s *Server) Calls(route string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[route]
}

// Until waits for a condition on [Server.Calls], [Server.Gateway] or [Server.Commands].
func (s *Server) Until(ctx context.Context, holds func() bool) error {
	for {
		s.mu.Lock()
		changed := s.changed
		s.mu.Unlock()
		if holds() {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// WaitConnected waits until some bot receives events.
func (s *Server) WaitConnected(ctx context.Context) error {
	return s.Until(ctx, func() bool { return s.Gateway().Connected > 0 })
}

func (s *Server) signal() {
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *Server) now() time.Time { return time.Now().Add(s.skew) }

// newID makes a snowflake: ids grow, and carry their time.
func (s *Server) newID() string {
	const discordEpoch = 1420070400000
	s.lastID = max(s.lastID+1, uint64(s.now().UnixMilli()-discordEpoch)<<22)
	return strconv.FormatUint(s.lastID, 10)
}

func compareIDs(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }

// object is JSON on its way to the bot.
type object = map[string]any
