package slackstandin

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Channel describes a conversation. One in which a person speaks exists without being added.
type Channel struct {
	ID       string
	Private  bool
	Archived bool
	// Shared marks a Slack Connect channel.
	Shared bool
	// Group marks a direct message among several people. A mention there raises no app_mention.
	Group bool
	// WithoutBot means that nobody has invited the app.
	WithoutBot bool
}

func (c Channel) kind() string {
	switch {
	case strings.HasPrefix(c.ID, "D"):
		return "im"
	case c.Group:
		return "mpim"
	case c.Private:
		return "group"
	}
	return "channel"
}

// scope names the scope for reading this sort of channel, such as im:history.
func (c Channel) scope(access string) string {
	return map[string]string{"im": "im:", "mpim": "mpim:", "group": "groups:", "channel": "channels:"}[c.kind()] + access
}

// SetChannel adds a channel, or changes one.
func (s *Server) SetChannel(channel Channel) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.channels[channel.ID] = channel
}

// SetGroup adds a user group, or replaces its members.
func (s *Server) SetGroup(id string, members ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.groups[id] = append([]string{}, members...)
}

// visible finds a channel that the app can know of.
func (s *Server) visible(id string) (Channel, error) {
	channel, exists := s.channels[id]
	if !exists || channel.WithoutBot && channel.kind() != "channel" {
		return channel, refusal("channel_not_found")
	}
	return channel, nil
}

// joined finds a channel that the app can post in.
func (s *Server) joined(id string) (Channel, error) {
	channel, err := s.visible(id)
	switch {
	case err != nil:
		return channel, err
	case channel.Archived:
		return channel, refusal("is_archived")
	case channel.WithoutBot:
		return channel, refusal("not_in_channel")
	}
	return channel, nil
}

func (s *Server) channelInfo(args node) (node, error) {
	channel, err := s.visible(args.str("channel"))
	if err := cmp.Or(err, s.require(channel.scope("read"))); err != nil {
		return nil, err
	}
	return node{"channel": node{
		"id": channel.ID, "name": strings.ToLower(channel.ID), "is_im": channel.kind() == "im", "is_private": channel.Private,
		"is_archived": channel.Archived, "is_ext_shared": channel.Shared, "is_member": !channel.WithoutBot,
	}}, nil
}

func (s *Server) openDM(args node) (node, error) {
	person := s.people[args.str("users")]
	if person == nil {
		return nil, refusal("user_not_found")
	}
	return node{"channel": node{"id": person.DM()}}, nil
}

func (s *Server) userInfo(args node) (node, error) {
	person := s.people[args.str("user")]
	if person == nil {
		return nil, refusal("user_not_found")
	}
	profile := node{"display_name": person.name, "real_name": person.name}
	if person.email != "" && slices.Contains(s.options.Scopes, "users:read.email") {
		profile["email"] = person.email
	}
	user := node{
		"id": person.id, "team_id": person.team, "name": strings.ToLower(person.name), "real_name": person.name, "tz": "Asia/Tokyo", "profile": profile,
		"is_restricted": person.guest, "is_ultra_restricted": person.guest && len(person.channels) <= 2, // One of them is their own with the app.
	}
	if args.is("include_locale", true) {
		user["locale"] = cmp.Or(person.locale, "en-US")
	}
	return node{"user": user}, nil
}

func (s *Server) userByEmail(args node) (node, error) {
	for id, person := range s.people {
		if person.email != "" && strings.EqualFold(person.email, args.str("email")) {
			return s.userInfo(node{"user": id})
		}
	}
	return nil, refusal("users_not_found")
}

func (s *Server) channelMembers(args node) (node, error) {
	channel, err := s.visible(args.str("channel"))
	if err := cmp.Or(err, s.require(channel.scope("read"))); err != nil {
		return nil, err
	}
	members := []string{}
	for id, person := range s.people {
		if person.channels[channel.ID] {
			members = append(members, id)
		}
	}
	return node{"members": members}, nil
}

func (s *Server) groupMembers(args node) (node, error) {
	members, exists := s.groups[args.str("usergroup")]
	if !exists {
		return nil, refusal("no_such_subteam")
	}
	return node{"users": members}, nil
}

func (s *Server) history(args node) (node, error) {
	messages := lasting(s.conversation(args.str("channel"), "").messages)
	slices.Reverse(messages)
	return s.page(args, messages)
}

func (s *Server) replies(args node) (node, error) {
	parent := s.messages[messageKey{args.str("channel"), args.str("ts")}]
	if parent == nil {
		return nil, refusal("thread_not_found")
	}
	return s.page(args, append([]*Message{parent}, lasting(s.conversation(parent.Channel, parent.TS).messages)...))
}

// lasting leaves out what history does not hold.
func lasting(messages []*Message) []*Message {
	return slices.DeleteFunc(slices.Clone(messages), func(m *Message) bool { return m.Deleted || m.OnlyFor != "" })
}

func (s *Server) page(args node, messages []*Message) (node, error) {
	channel, err := s.visible(args.str("channel"))
	if err := cmp.Or(err, s.require(channel.scope("history"))); err != nil {
		return nil, err
	}
	if channel.WithoutBot {
		return nil, refusal("not_in_channel")
	}
	// Timestamps have one width, so they compare as text. A thread's parent is always given.
	messages = slices.DeleteFunc(messages, func(m *Message) bool { return m.TS <= args.str("oldest") && m.TS != args.str("ts") })
	start, _ := strconv.Atoi(args.str("cursor"))
	limit, _ := strconv.Atoi(args.str("limit"))
	end := min(len(messages), start+min(cmp.Or(limit, 100), 999))
	page := []node{}
	for _, m := range messages[min(start, end):end] {
		page = append(page, m.wire(args.is("include_all_metadata", true)))
	}
	answer := node{"messages": page, "has_more": end < len(messages)}
	if end < len(messages) {
		answer["response_metadata"] = node{"next_cursor": strconv.Itoa(end)}
	}
	return answer, nil
}
