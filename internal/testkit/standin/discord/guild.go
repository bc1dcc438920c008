package discordstandin

import (
	"maps"
	"slices"
	"strconv"
)

// Permissions that the server enforces.
const (
	ViewChannel   int64 = 1 << 10
	SendMessages  int64 = 1 << 11
	EmbedLinks    int64 = 1 << 14
	AttachFiles   int64 = 1 << 15
	ReadHistory   int64 = 1 << 16
	SendInThreads int64 = 1 << 38

	botPermissions = ViewChannel | SendMessages | EmbedLinks | AttachFiles | ReadHistory | SendInThreads
)

const (
	channelText   = 0
	channelDM     = 1
	channelThread = 11
	channelMedia  = 16
)

type user struct {
	id, name string
	locale   string
	roles    []string
	left     bool
	dm       *channel
	noDMs    bool
}

type role struct {
	name        string
	permissions int64
}

type channel struct {
	id, name   string
	kind       int
	parent     *channel
	with       *user // in a DM
	denied     int64
	hiddenFrom []string
	archived   bool
	messages   []*Message
	watchers   map[*watcher]bool
}

// AddChannel adds a text channel to the guild, unless it is there.
func (s *Server) AddChannel(id, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.channels[id] == nil {
		s.channels[id] = &channel{id: id, name: name, kind: channelText}
	}
}

// AddMediaChannel adds a channel that holds only threads.
func (s *Server) AddMediaChannel(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.channels[id] = &channel{id: id, name: "media", kind: channelMedia}
}

// AddThread starts a thread in a channel and returns its id. The gateway does not
// announce it, like a thread that was archived when the bot connected.
func (s *Server) AddThread(parent string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	thread := &channel{id: s.newID(), name: "thread", kind: channelThread, parent: s.channels[parent]}
	s.channels[thread.id] = thread
	return thread.id
}

// Archive archives a thread. Nothing in it can be edited until somebody posts there.
func (s *Server) Archive(thread string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.channels[thread].archived = true
}

// Deny takes permissions from the bot in one channel. Zero gives them back.
func (s *Server) Deny(channelID string, permissions int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.channels[channelID].denied = permissions
}

// Hide takes View Channel from some users in one channel.
func (s *Server) Hide(channelID string, users ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.channels[channelID].hiddenFrom = users
}

// AddRole adds a role to the guild, or renames it.
func (s *Server) AddRole(id, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.roles[id] = &role{name: name}
}

func (s *Server) dmWith(u *user) *channel {
	if u.dm == nil {
		u.dm = &channel{id: s.newID(), kind: channelDM, with: u}
		s.channels[u.dm.id] = u.dm
	}
	return u.dm
}

func (c *channel) allows(permissions int64) bool {
	if c.parent != nil {
		c = c.parent
	}
	return c.denied&permissions == 0
}

func (u *user) wire() object {
	return object{"id": u.id, "username": u.name, "global_name": u.name, "discriminator": "0", "bot": u.id == BotID}
}

func (u *user) member() object {
	return object{"user": u.wire(), "roles": append([]string{}, u.roles...), "nick": nil, "joined_at": "2026-01-01T00:00:00+00:00"}
}

func (c *channel) wire() object {
	out := object{"id": c.id, "type": c.kind}
	switch c.kind {
	case channelDM:
		out["recipients"] = []object{c.with.wire()}
	case channelThread:
		out["guild_id"], out["name"], out["parent_id"] = GuildID, c.name, c.parent.id
		out["thread_metadata"] = object{"archived": c.archived, "locked": false}
	default:
		// A text channel's parent is its category, which a bot must not take for a thread's.
		out["guild_id"], out["name"], out["parent_id"] = GuildID, c.name, "900000000000000099"
		overwrites := []object{{"id": BotID, "type": 1, "allow": "0", "deny": strconv.FormatInt(c.denied, 10)}}
		for _, id := range c.hiddenFrom {
			overwrites = append(overwrites, object{"id": id, "type": 1, "allow": "0", "deny": strconv.FormatInt(ViewChannel, 10)})
		}
		out["permission_overwrites"] = overwrites
	}
	return out
}

func (s *Server) wireRoles() []object {
	var roles []object
	for _, id := range slices.Sorted(maps.Keys(s.roles)) {
		r := object{"id": id, "name": s.roles[id].name, "permissions": strconv.FormatInt(s.roles[id].permissions, 10)}
		if id == BotRoleID {
			r["managed"], r["tags"] = true, object{"bot_id": BotID}
		}
		roles = append(roles, r)
	}
	return roles
}

func (s *Server) wireGuild() object {
	channels := []object{}
	for _, c := range s.channels {
		if c.kind == channelText {
			channels = append(channels, c.wire())
		}
	}
	return object{
		"id": GuildID, "name": "Stand-in", "owner_id": "1", "roles": s.wireRoles(),
		"channels": channels, "threads": []object{}, "members": []object{s.users[BotID].member()},
	}
}

func (s *Server) getChannel(c call) (any, *refusal) {
	found, refused := s.visibleChannel(c)
	if refused != nil {
		return nil, refused
	}
	return found.wire(), nil
}

func (s *Server) visibleChannel(c call) (*channel, *refusal) {
	found := s.channels[c.PathValue("channel")]
	switch {
	case found == nil:
		return nil, &refusal{status: 404, Code: 10003, Message: "Unknown Channel"}
	case !found.allows(ViewChannel):
		return nil, &refusal{status: 403, Code: 50001, Message: "Missing Access"}
	}
	return found, nil
}

func (s *Server) openDM(c call) (any, *refusal) {
	var body struct {
		Recipient string `json:"recipient_id"`
	}
	if refused := c.decode(&body); refused != nil {
		return nil, refused
	}
	if s.users[body.Recipient] == nil {
		return nil, &refusal{status: 400, Code: 50033, Message: "Invalid Recipient(s)"}
	}
	return s.dmWith(s.users[body.Recipient]).wire(), nil
}

func (s *Server) getMember(c call) (any, *refusal) {
	found := s.users[c.PathValue("user")]
	if found == nil || found.left {
		return nil, &refusal{status: 404, Code: 10007, Message: "Unknown Member"}
	}
	return found.member(), nil
}

// inGuild refuses a call about any guild but the one.
func inGuild(next handler) handler {
	return func(c call) (any, *refusal) {
		if c.PathValue("guild") != GuildID {
			return nil, &refusal{status: 404, Code: 10004, Message: "Unknown Guild"}
		}
		return next(c)
	}
}
