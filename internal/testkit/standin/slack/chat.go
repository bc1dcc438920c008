package slackstandin

import (
	"fmt"
	"net/http"
	"time"
)

const (
	maxPostText   = 40_000
	maxUpdateText = 4000
	responseURL   = "response_url"
	hookUses      = 5
	hookLifetime  = 30 * time.Minute
)

// compose checks a message's content and puts it into m.
func (s *Server) compose(m *Message, args node, maxText int) error {
	blocks := args.list("blocks")
	var check checker
	check.blocks(blocks, maxMessageBlocks)
	metadata := args.obj("metadata")
	switch size := length(readable(blocks)); {
	case len(check.faults) > 0:
		return s.refuse("invalid_blocks", check.faults...)
	case size > maxMessageLength:
		return s.refuse("msg_blocks_too_long", fmt.Sprint(size, " characters"))
	case length(args.str("text")) > maxText:
		return s.refuse("msg_too_long", fmt.Sprint(length(args.str("text")), " characters"))
	case args.str("text") == "" && len(blocks) == 0:
		return s.refuse("no_text", "an empty message")
	case metadata != nil && m.OnlyFor != "":
		return s.refuse("invalid_arguments", "metadata on an ephemeral message")
	case metadata != nil && (metadata.str("event_type") == "" || metadata.obj("event_payload") == nil):
		return s.refuse("invalid_metadata_format", string(encode(metadata)))
	}
	m.Mentions = mentioned(args)
	m.Text, m.blocks, m.Live = args.str("text"), blocks, s.inspect(args, m.unfurls)
	if metadata != nil {
		m.metadata = metadata
	}
	return nil
}

// post stores a new message of the app's.
func (s *Server) post(m *Message, args node) error {
	m.User = BotUser
	m.unfurls = m.OnlyFor == "" && (!args.is("unfurl_links", false) || !args.is("unfurl_media", false))
	if parent := s.messages[messageKey{m.Channel, m.Thread}]; parent != nil && (parent.Thread != "" || parent.OnlyFor != "") {
		return s.refuse("cannot_reply_to_message", "thread_ts names a reply or an ephemeral message")
	}
	if err := s.compose(m, args, maxPostText); err != nil {
		return err
	}
	s.store(m)
	if m.OnlyFor == "" && !s.options.NoEchoes {
		s.raiseMessage(m)
	}
	return nil
}

func (s *Server) edit(m *Message, args node) error {
	previous := *m
	if err := s.compose(m, args, maxUpdateText); err != nil {
		return err
	}
	m.Edits++
	s.announce(m)
	if m.OnlyFor == "" && !s.options.NoEchoes {
		s.raiseChange(m, &previous)
	}
	return nil
}

func (s *Server) postMessage(args node) (node, error) {
	id := args.str("channel")
	if person := s.people[id]; person != nil {
		id = person.DM()
	}
	channel, err := s.joined(id)
	if err != nil {
		return nil, err
	}
	m := &Message{Channel: channel.ID, Thread: args.str("thread_ts")}
	if err := s.post(m, args); err != nil {
		return nil, err
	}
	return node{"channel": m.Channel, "ts": m.TS, "message": m.wire(true)}, nil
}

func (s *Server) postEphemeral(args node) (node, error) {
	channel, err := s.joined(args.str("channel"))
	if err != nil {
		return nil, err
	}
	person := s.people[args.str("user")]
	if person == nil || !person.channels[channel.ID] {
		return nil, refusal("user_not_in_channel")
	}
	m := &Message{Channel: channel.ID, Thread: args.str("thread_ts"), OnlyFor: person.id}
	if m.Thread != "" && !s.hasReplies(m.Channel, m.Thread) {
		s.violate("an ephemeral message in a thread with no replies is never shown: %s", args.str("text"))
	}
	if err := s.post(m, args); err != nil {
		return nil, err
	}
	return node{"message_ts": m.TS}, nil
}

func (s *Server) hasReplies(channel, thread string) bool {
	return len(lasting(s.conversation(channel, thread).messages)) > 0
}

// own finds a message that the app may change.
func (s *Server) own(args node, otherwise refusal) (*Message, error) {
	m := s.messages[messageKey{args.str("channel"), args.str("ts")}]
	switch {
	case m == nil || m.Deleted:
		return nil, refusal("message_not_found")
	case m.OnlyFor != "":
		return nil, s.refuse("message_not_found", "an ephemeral message can only be changed through a response_url")
	case m.User != BotUser:
		return nil, s.refuse(otherwise, "a person's message")
	}
	return m, nil
}

func (s *Server) updateMessage(args node) (node, error) {
	m, err := s.own(args, "cant_update_message")
	if err != nil {
		return nil, err
	}
	if err := s.edit(m, args); err != nil {
		return nil, err
	}
	return node{"channel": m.Channel, "ts": m.TS, "text": m.Text}, nil
}

func (s *Server) deleteMessage(args node) (node, error) {
	m, err := s.own(args, "cant_delete_message")
	if err != nil {
		return nil, err
	}
	m.Deleted = true
	return node{"channel": m.Channel, "ts": m.TS}, nil
}

// hook is a response_url.
type hook struct {
	user, channel string
	// source is the message that was clicked; a command has none.
	source *Message
	made   time.Time
	uses   int
}

func (s *Server) newHook(user, channel string, source *Message) string {
	id := s.newID("secret")
	s.hooks[id] = &hook{user: user, channel: channel, source: source, made: s.now()}
	return s.http.URL + "/hooks/" + id
}

func (s *Server) serveHook(w http.ResponseWriter, r *http.Request) {
	args, malformed := arguments(r)
	s.serveCall(w, r, responseURL, args, func() (node, error) {
		if malformed != nil {
			return nil, s.refuse("invalid_payload", malformed.Error())
		}
		return node{}, s.respond(s.hooks[r.PathValue("hook")], args)
	})
}

func (s *Server) respond(h *hook, args node) error {
	switch {
	case h == nil:
		return s.refuse("invalid_url", "an unknown response_url")
	case s.now().Sub(h.made) > hookLifetime:
		return refusal("expired_url")
	case h.uses == hookUses:
		return refusal("used_url")
	}
	h.uses++
	switch {
	case h.source != nil && args.is("delete_original", true):
		h.source.Deleted = true
		return nil
	case h.source != nil && !args.is("replace_original", false):
		return s.edit(h.source, args)
	}
	m := &Message{Channel: h.channel, Thread: args.str("thread_ts"), OnlyFor: h.user}
	if args.str("response_type") == "in_channel" {
		m.OnlyFor = ""
	}
	return s.post(m, args)
}
