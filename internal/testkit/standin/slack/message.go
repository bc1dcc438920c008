package slackstandin

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// AnyThread stands for a channel's top level and all of its threads.
const AnyThread = "*"

// Surface is what a message or a view shows.
type Surface struct{ blocks []node }

// Content is the text of the blocks, as a person reads it.
func (s Surface) Content() string { return readable(s.blocks) }

// Buttons lists the buttons' labels.
func (s Surface) Buttons() []string {
	var out []string
	for _, button := range controls(s.blocks, "button") {
		out = append(out, button.element.label("text"))
	}
	return out
}

// Options lists the labels in the menus.
func (s Surface) Options() []string {
	var out []string
	for _, menu := range s.menus() {
		out = append(out, labels(menu.element.list("options"))...)
	}
	return out
}

func (s Surface) menus() []control {
	return slices.Concat(controls(s.blocks, "static_select"), controls(s.blocks, multiSelect))
}

// Message is a message as it stood at one moment. Pressing a button on an old
// copy is what a person does whose screen is out of date.
type Message struct {
	Surface
	Channel string
	// Thread is the parent's TS, for a reply.
	Thread string
	TS     string
	User   string
	// OnlyFor is the one person who sees an ephemeral message.
	OnlyFor string
	// Text is in Slack's markup. Beside blocks, it is what a notification shows.
	Text    string
	File    *File
	Edits   int
	Deleted bool

	// Mentions are the users and groups that it means to notify.
	Mentions []string
	// Live lists what else in it pings or unfurls.
	Live []string

	// extra holds further keys of a person's message, as its events have them.
	extra    node
	metadata node
	unfurls  bool
}

// Content is the message as a person reads it.
func (m Message) Content() string {
	if len(m.blocks) == 0 {
		return unescape.Replace(m.Text)
	}
	return m.Surface.Content()
}

// Saying matches a message whose content holds text.
func Saying(text string) func(Message) bool {
	return func(m Message) bool { return strings.Contains(m.Content(), text) }
}

// WithButton matches a message that has a button with that label.
func WithButton(label string) func(Message) bool {
	return func(m Message) bool { return slices.Contains(m.Buttons(), label) }
}

// WithMenu matches a message that has a menu.
func WithMenu(m Message) bool { return len(m.Options()) > 0 }

func (m *Message) wire(withMetadata bool) node {
	wire := node{"type": "message", "user": m.User, "ts": m.TS, "text": m.Text}
	if m.Thread != "" {
		wire["thread_ts"] = m.Thread
	}
	if m.User == BotUser {
		wire["bot_id"], wire["app_id"] = BotID, AppID
	}
	if len(m.blocks) > 0 {
		wire["blocks"] = m.blocks
	}
	if m.metadata != nil {
		wire["metadata"] = node{"event_type": m.metadata["event_type"]}
		if withMetadata {
			wire["metadata"] = m.metadata
		}
	}
	return wire
}

// messageKey names a message, or the conversation beneath it.
type messageKey struct{ channel, ts string }

// conversation indexes messages, so that a wait reads only what is new where it looks.
type conversation struct {
	messages []*Message
	// changes has an entry for each time that the app posted or edited.
	changes []*Message
	changed signal
}

func (s *Server) conversation(channel, thread string) *conversation {
	key := messageKey{channel, thread}
	if s.conversations[key] == nil {
		s.conversations[key] = &conversation{}
	}
	return s.conversations[key]
}

func (s *Server) store(m *Message) {
	m.TS = s.newTS()
	s.messages[messageKey{m.Channel, m.TS}] = m
	for _, thread := range []string{m.Thread, AnyThread} {
		c := s.conversation(m.Channel, thread)
		c.messages = append(c.messages, m)
	}
	if m.User == BotUser {
		s.announce(m)
	}
}

func (s *Server) announce(m *Message) {
	for _, thread := range []string{m.Thread, AnyThread} {
		c := s.conversation(m.Channel, thread)
		c.changes = append(c.changes, m)
		c.changed.wake()
	}
	s.changed.wake()
}

// Posts lists the app's messages in a thread ("" for the top level), oldest
// first. Ephemeral ones are included, and deleted ones are not.
func (s *Server) Posts(channel, thread string) []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	var posts []Message
	for _, m := range s.conversation(channel, thread).messages {
		if m.User == BotUser && !m.Deleted {
			posts = append(posts, *m)
		}
	}
	return posts
}

// AllPosts are the app's messages in a channel and all of its threads, oldest first.
func (s *Server) AllPosts(channel string) (posts []Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, conversation := range s.conversations {
		for _, m := range conversation.messages {
			if key.channel == channel && m.User == BotUser && !m.Deleted {
				posts = append(posts, *m)
			}
		}
	}
	slices.SortFunc(posts, func(a, b Message) int { return strings.Compare(a.TS, b.TS) })
	return slices.CompactFunc(posts, func(a, b Message) bool { return a.TS == b.TS })
}

// Current returns a message as it stands now.
func (s *Server) Current(m Message) Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return *s.messages[messageKey{m.Channel, m.TS}]
}

// Wait returns the first of the app's messages in a thread that matches, now or
// after an edit. match runs under the server's lock, so it must not call the server.
func (s *Server) Wait(ctx context.Context, channel, thread string, match func(Message) bool) (Message, error) {
	s.mu.Lock()
	c := s.conversation(channel, thread)
	s.mu.Unlock()
	var found Message
	read := 0
	err := s.await(ctx, &c.changed, func() bool {
		for ; read < len(c.changes); read++ {
			if found = *c.changes[read]; !found.Deleted && match(found) {
				return true
			}
		}
		return false
	})
	if err != nil {
		return Message{}, fmt.Errorf("no such message in %s, whose last were %q: %w", channel, s.latest(channel, thread), err)
	}
	return found, nil
}

// WaitEdit returns m as soon as it matches.
func (s *Server) WaitEdit(ctx context.Context, m Message, match func(Message) bool) (Message, error) {
	return s.Wait(ctx, m.Channel, m.Thread, func(now Message) bool { return now.TS == m.TS && match(now) })
}

func (s *Server) latest(channel, thread string) []string {
	posts := s.Posts(channel, thread)
	var contents []string
	for _, post := range posts[max(0, len(posts)-5):] {
		contents = append(contents, post.Content())
	}
	return contents
}
