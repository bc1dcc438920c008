package discordstandin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	flagSuppressEmbeds = 1 << 2
	flagEphemeral      = 1 << 6
	flagLoading        = 1 << 7
	flagSilent         = 1 << 12

	typeRow    = 1
	typeButton = 2
	typeSelect = 3
	typeInput  = 4
)

// Message is a message as it stood at one moment.
type Message struct {
	ID, Channel, Author string
	// ReplyTo is the message that it answers.
	ReplyTo string
	// OnlyFor is the one person who sees an ephemeral message.
	OnlyFor string
	Content string
	Embeds  []Embed
	Rows    []Component
	File    *File
	Flags   int
	// Text is what a reader sees of the content and embeds, with markup applied.
	Text string
	// Links are the targets of masked links, which a reader does not see.
	Links []string
	// Mentions are the users and roles that the bot means it to notify.
	Mentions []string
	// Edits counts the changes since it was posted.
	Edits   int
	Deleted bool

	posted   time.Time
	mentions []string
	// live is what it pinged and unfurled.
	live     []string
	previous *Message
}

// Embed is a rich embed.
type Embed struct {
	Title       string       `json:"title,omitempty"`
	Description string       `json:"description,omitempty"`
	Color       int          `json:"color,omitempty"`
	Fields      []EmbedField `json:"fields,omitempty"`
	Footer      struct {
		Text string `json:"text"`
	} `json:"footer,omitzero"`
	Author struct {
		Name string `json:"name"`
	} `json:"author,omitzero"`
}

// EmbedField is one named value of an embed.
type EmbedField struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Component is an action row, a button, a select or a text input.
type Component struct {
	Type        int         `json:"type"`
	Components  []Component `json:"components,omitempty"`
	CustomID    string      `json:"custom_id,omitempty"`
	Label       string      `json:"label,omitempty"`
	Style       int         `json:"style,omitempty"`
	URL         string      `json:"url,omitempty"`
	Disabled    bool        `json:"disabled,omitempty"`
	Placeholder string      `json:"placeholder,omitempty"`
	Options     []Option    `json:"options,omitempty"`
	MinValues   *int        `json:"min_values,omitempty"`
	MaxValues   *int        `json:"max_values,omitempty"`
	Value       string      `json:"value,omitempty"`
	Required    *bool       `json:"required,omitempty"`
	MaxLength   int         `json:"max_length,omitempty"`
}

// Option is one entry of a select.
type Option struct {
	Label       string `json:"label"`
	Value       string `json:"value"`
	Description string `json:"description,omitempty"`
	// Default shows it as selected.
	Default bool `json:"default,omitempty"`
}

// bounds are how few and how many options a select takes.
func (c Component) bounds() (least, most int) {
	return *cmp.Or(c.MinValues, new(1)), *cmp.Or(c.MaxValues, new(1))
}

// selected are the values of the options that a select shows as selected.
func (c Component) selected() []string {
	values := []string{}
	for _, option := range c.Options {
		if option.Default {
			values = append(values, option.Value)
		}
	}
	return values
}

// FromBot reports whether the bot wrote it.
func (m Message) FromBot() bool { return m.Author == BotID }

// Loading reports whether it is still the "thinking" placeholder of a deferred response.
func (m Message) Loading() bool { return m.Flags&flagLoading != 0 }

// Buttons lists the labels of the buttons that can be pressed.
func (m Message) Buttons() []string {
	var labels []string
	for _, button := range controls(m.Rows, typeButton) {
		labels = append(labels, button.Label)
	}
	return labels
}

// Options lists the labels that can be picked.
func (m Message) Options() []string {
	var labels []string
	for _, menu := range controls(m.Rows, typeSelect) {
		for _, option := range menu.Options {
			labels = append(labels, option.Label)
		}
	}
	return labels
}

func (m Message) String() string {
	return fmt.Sprintf("%q buttons=%q options=%q", m.Text, m.Buttons(), m.Options())
}

func controls(rows []Component, kind int) []Component {
	var found []Component
	for _, row := range rows {
		for _, control := range row.Components {
			if control.Type == kind && !control.Disabled {
				found = append(found, control)
			}
		}
	}
	return found
}

// Match picks messages for [Server.Wait]. It must not call the server.
type Match func(Message) bool

// Saying matches a message of the bot's that reads so, in part.
func Saying(text string) Match {
	return func(m Message) bool { return m.FromBot() && !m.Loading() && strings.Contains(m.Text, text) }
}

// WithButton matches a message with that button.
func WithButton(label string) Match {
	return func(m Message) bool { return slices.Contains(m.Buttons(), label) }
}

// WithOptions matches a message with a select.
func WithOptions(m Message) bool { return len(m.Options()) > 0 }

type watcher struct {
	match Match
	found chan Message
}

// Messages lists a channel's messages, oldest first, with the ephemeral ones.
func (s *Server) Messages(channelID string) []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	var all []Message
	for _, m := range s.channels[channelID].messages {
		if !m.Deleted {
			all = append(all, *m)
		}
	}
	return all
}

// Message returns a message as it is now.
func (s *Server) Message(id string) Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return *s.messages[id]
}

// Wait returns the first matching message that comes after the given one in its
// channel, as soon as one is posted or edited to match. With no ID, all count.
func (s *Server) Wait(ctx context.Context, after Message, match Match) (Message, error) {
	return s.await(ctx, after, func(m Message) bool { return compareIDs(m.ID, after.ID) > 0 && !m.Deleted && match(m) })
}

// WaitEdit waits until the given message matches.
func (s *Server) WaitEdit(ctx context.Context, message Message, match Match) (Message, error) {
	return s.await(ctx, message, func(m Message) bool { return m.ID == message.ID && match(m) })
}

func (s *Server) await(ctx context.Context, from Message, match Match) (Message, error) {
	w := &watcher{match, make(chan Message, 1)}
	s.mu.Lock()
	in := s.channels[from.Channel]
	start := in.position(from.ID)
	if at := slices.IndexFunc(in.messages[start:], func(m *Message) bool { return match(*m) }); at >= 0 {
		defer s.mu.Unlock()
		return *in.messages[start+at], nil
	}
	if in.watchers == nil {
		in.watchers = map[*watcher]bool{}
	}
	in.watchers[w] = true
	s.mu.Unlock()

	select {
	case m := <-w.found:
		return m, nil
	case <-ctx.Done():
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(in.watchers, w)
		latest := in.messages[max(start, len(in.messages)-8):]
		return Message{}, fmt.Errorf("no such message (%w); the latest are %v; violations: %q", context.Cause(ctx), latest, s.violations)
	}
}

// position is the index of the first message that is not older than id.
func (c *channel) position(id string) int {
	at, _ := slices.BinarySearchFunc(c.messages, id, func(m *Message, id string) int { return compareIDs(m.ID, id) })
	return at
}

// add stores a new message and announces it.
func (s *Server) add(m *Message) {
	in := s.channels[m.Channel]
	m.ID, m.posted, in.archived = s.newID(), s.now(), false
	in.messages, s.messages[m.ID] = append(in.messages, m), m
	s.announce("MESSAGE_CREATE", m)
}

func (s *Server) announce(name string, m *Message) {
	in := s.channels[m.Channel]
	for w := range in.watchers {
		if w.match(*m) {
			w.found <- *m
			delete(in.watchers, w)
		}
	}
	s.signal()
	if m.OnlyFor != "" || m.Deleted {
		return
	}
	data, intent := s.wireMessage(m), intentDirectMessages
	data["channel_type"] = in.kind
	if in.kind != channelDM {
		member := s.users[m.Author].member()
		delete(member, "user")
		data["guild_id"], data["member"], intent = GuildID, member, intentGuildMessages
	}
	if answered := s.messages[m.ReplyTo]; answered != nil {
		data["referenced_message"] = s.wireMessage(answered)
	}
	s.dispatch(name, intent, data)
}

// wireMessage is the message as a bot without the content intent gets it.
func (s *Server) wireMessage(m *Message) object {
	users, roles := []object{}, []string{}
	for _, id := range m.mentions {
		if s.users[id] != nil {
			users = append(users, s.users[id].wire())
		} else {
			roles = append(roles, id)
		}
	}
	out := object{
		"id": m.ID, "channel_id": m.Channel, "type": 0, "author": s.users[m.Author].wire(), "content": "", "flags": m.Flags,
		"timestamp": m.posted.UTC(), "mentions": users, "mention_roles": roles,
		"embeds": append([]Embed{}, m.Embeds...), "components": append([]Component{}, m.Rows...),
	}
	if m.FromBot() || s.channels[m.Channel].kind == channelDM || slices.Contains(m.mentions, BotID) ||
		slices.Contains(m.mentions, BotRoleID) && !s.options.BlankRoleMentions {
		out["content"] = m.Content
	}
	if m.ReplyTo != "" {
		out["type"], out["message_reference"] = 19, object{"message_id": m.ReplyTo, "channel_id": m.Channel}
	}
	return out
}
