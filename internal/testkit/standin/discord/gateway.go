package discordstandin

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	intentGuilds         = 1 << 0
	intentGuildMessages  = 1 << 9
	intentDirectMessages = 1 << 12
	intentsPrivileged    = 1<<1 | 1<<8 | 1<<15

	closeUnknownOp        = 4001
	closeUndecodable      = 4002
	closeBadToken         = 4004
	closeIdentifiedTwice  = 4005
	closeBadSequence      = 4007
	closeTimedOut         = 4009
	closeDisallowedIntent = 4014

	identifiesPerDay = 1000
	resumeWindow     = 2 * time.Minute
	resumeBacklog    = 1024
)

// GatewayStats counts what has happened on the gateway.
type GatewayStats struct {
	// Connected is how many connections receive events now.
	Connected int
	// Dials, Identifies and Resumes count attempts.
	Dials, Identifies, Resumes int
	// ResumesElsewhere counts those that did not use resume_gateway_url.
	ResumesElsewhere int
	Heartbeats       int
	// Intents are those of the last identify.
	Intents int
}

type gatewayState struct {
	stats          GatewayStats
	sockets        map[*socket]bool
	sessions       map[string]*session
	identifiesLeft int
	greeting       *Greeting
	extraCopies    int
	reorder        int
	held           []event
	// resumed is when events were last replayed.
	resumed time.Time
}

// A session outlives its socket for a while, so that it can be resumed.
type session struct {
	id       string
	intents  int
	sequence int
	backlog  []event // the newest is number sequence
	socket   *socket
	detached time.Time
}

type event struct {
	name   string
	intent int
	data   []byte
}

// Gateway reports the gateway's counts.
func (s *Server) Gateway() GatewayStats {
	s.mu.Lock()
	defer s.mu.Unlock()
	stats := s.gateway.stats
	for open := range s.gateway.sockets {
		if open.session != nil {
			stats.Connected++
		}
	}
	return stats
}

// Dispatch sends any event, such as a recorded one, to every session.
func (s *Server) Dispatch(name string, data json.RawMessage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dispatch(name, 0, data)
}

func (s *Server) gatewayURL(path string) string {
	return "ws" + strings.TrimPrefix(s.URL(), "http") + path
}

func (s *Server) gatewayAllowance() any {
	return object{"url": s.gatewayURL("/socket"), "shards": 1, "session_start_limit": object{
		"total": identifiesPerDay, "remaining": s.gateway.identifiesLeft, "reset_after": (12 * time.Hour).Milliseconds(), "max_concurrency": 1,
	}}
}

func (s *Server) dispatch(name string, intent int, data any) {
	g := &s.gateway
	g.held = append(g.held, event{name, intent, marshal(data)})
	if len(g.held) < g.reorder {
		return
	}
	for _, e := range slices.Backward(g.held) {
		for id, to := range g.sessions {
			if s.timedOut(to) {
				delete(g.sessions, id)
				continue
			}
			for range 1 + g.extraCopies {
				to.emit(e)
			}
		}
	}
	g.held, g.reorder = nil, 0
}

func (to *session) emit(e event) {
	if to.intents&e.intent != e.intent {
		return
	}
	to.sequence++
	to.backlog = append(to.backlog[max(0, len(to.backlog)-resumeBacklog):], e)
	if to.socket != nil {
		to.socket.send(e.frame(to.sequence))
	}
}

// forget drops what the bot says that it has received. Discord promises to replay only what came after that.
func (to *session) forget(received int) {
	to.backlog = to.backlog[len(to.backlog)-min(max(to.sequence-received, 0), len(to.backlog)):]
}

func (s *Server) timedOut(old *session) bool {
	return old.socket == nil && s.now().Sub(old.detached) > resumeWindow
}

func (e event) frame(sequence int) []byte {
	return fmt.Appendf(nil, `{"op":0,"t":%q,"s":%d,"d":%s}`, e.name, sequence, e.data)
}

// login is the data of an identify or a resume.
type login struct {
	Token    string `json:"token"`
	Intents  int    `json:"intents"`
	Session  string `json:"session_id"`
	Sequence int    `json:"seq"`
}

func (s *Server) receive(from *socket, raw []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.signal()
	var frame struct {
		Op   int             `json:"op"`
		Data json.RawMessage `json:"d"`
	}
	var data login
	switch err := json.Unmarshal(raw, &frame); {
	case !s.gateway.sockets[from]:
	case err != nil:
		s.expel(from, closeUndecodable, "a frame is not JSON")
	case frame.Op == 1:
		s.gateway.stats.Heartbeats++
		var received int
		if from.session != nil && json.Unmarshal(frame.Data, &received) == nil {
			from.session.forget(received)
		}
		from.send([]byte(`{"op":11}`))
	case frame.Op == 3:
	case frame.Op != 2 && frame.Op != 6, json.Unmarshal(frame.Data, &data) != nil:
		s.expel(from, closeUnknownOp, fmt.Sprint("unexpected op ", frame.Op))
	case from.session != nil:
		s.expel(from, closeIdentifiedTwice, "identified twice on one connection")
	case frame.Op == 2:
		s.identify(from, data)
	default:
		s.resume(from, data)
	}
}

func (s *Server) expel(from *socket, code int, violation string) {
	s.violations = append(s.violations, "gateway: "+violation)
	s.hangUp(from, code)
}

func (s *Server) admit(from *socket, data login) bool {
	if s.revoked || strings.TrimPrefix(data.Token, "Bot ") != Token {
		s.hangUp(from, closeBadToken)
		return false
	}
	greeting := s.gateway.greeting
	if greeting == nil {
		return true
	}
	if greeting.Once {
		s.gateway.greeting = nil
	}
	if greeting.First != "" {
		from.send([]byte(greeting.First))
	}
	if greeting.Close != 0 {
		s.hangUp(from, greeting.Close)
	}
	return !greeting.Silent && greeting.Close == 0
}

func (s *Server) identify(from *socket, data login) {
	s.gateway.stats.Identifies++
	s.gateway.stats.Intents = data.Intents
	if s.gateway.identifiesLeft--; s.gateway.identifiesLeft < 0 {
		s.revoked = true
		s.expel(from, closeBadToken, "the day's identifies are spent, so the token is reset")
		return
	}
	if data.Intents&intentsPrivileged != 0 {
		s.expel(from, closeDisallowedIntent, "asked for a privileged intent")
		return
	}
	if !s.admit(from, data) {
		return
	}
	started := &session{id: s.newID(), intents: data.Intents, socket: from}
	s.gateway.sessions[started.id], from.session = started, started
	started.emit(event{name: "READY", data: marshal(object{
		"v": 9, "session_id": started.id, "resume_gateway_url": s.gatewayURL("/resume"), "user": s.users[BotID].wire(),
		"application": object{"id": ApplicationID}, "guilds": []object{{"id": GuildID, "unavailable": true}},
	})})
	started.emit(event{name: "GUILD_CREATE", intent: intentGuilds, data: marshal(s.wireGuild())})
}

func (s *Server) resume(from *socket, data login) {
	s.gateway.stats.Resumes++
	if !from.forResume {
		s.gateway.stats.ResumesElsewhere++
	}
	if !s.admit(from, data) {
		return
	}
	old := s.gateway.sessions[data.Session]
	if old == nil || s.timedOut(old) || old.sequence-data.Sequence > len(old.backlog) {
		from.send([]byte(`{"op":9,"d":false}`))
		return
	}
	if data.Sequence > old.sequence {
		s.expel(from, closeBadSequence, "resumed from an event that was never sent")
		return
	}
	old.forget(data.Sequence)
	s.gateway.resumed = s.now()
	if old.socket != nil {
		s.hangUp(old.socket, 0)
	}
	old.socket, from.session = from, old
	for i, missed := range old.backlog[len(old.backlog)-(old.sequence-data.Sequence):] {
		from.send(missed.frame(data.Sequence + 1 + i))
	}
	old.emit(event{name: "RESUMED", data: []byte("{}")})
}
