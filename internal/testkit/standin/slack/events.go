package slackstandin

import (
	"maps"
	"strings"
	"time"
)

// Repeat raises a person's message again, under new event ids.
func (s *Server) Repeat(m Message) *Delivery {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.raiseMessage(&m)
}

// Touch raises message_changed for a message, as an unfurl or a reply in its thread does.
func (s *Server) Touch(m Message) *Delivery {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.raiseChange(&m, &m)
}

// raiseMessage sends a message event and, for a mention in a channel, an
// app_mention too. It returns the last, or nil if the app would hear nothing.
func (s *Server) raiseMessage(m *Message) *Delivery {
	channel := s.channels[m.Channel]
	event := m.wire(true)
	// As in recordings from Slack Connect, team is the app's even for an outsider.
	event["channel"], event["event_ts"], event["team"] = m.Channel, m.TS, Team
	if parent := s.messages[messageKey{m.Channel, m.Thread}]; parent != nil {
		event["parent_user_id"] = parent.User
	}
	maps.Copy(event, m.extra)
	mention := maps.Clone(event)
	event["channel_type"] = channel.kind()
	last := s.raise(channel, channel.scope("history"), event)
	if channel.kind() != "im" && !channel.Group && strings.Contains(m.Text, "<@"+BotUser+">") {
		mention["type"] = "app_mention"
		last = s.raise(channel, "app_mentions:read", mention)
	}
	return last
}

func (s *Server) raiseChange(m, previous *Message) *Delivery {
	channel, ts := s.channels[m.Channel], s.newTS()
	return s.raise(channel, channel.scope("history"), node{
		"type": "message", "subtype": "message_changed", "hidden": true, "ts": ts, "event_ts": ts,
		"channel": m.Channel, "channel_type": channel.kind(), "message": m.wire(true), "previous_message": previous.wire(true),
	})
}

func (s *Server) raise(channel Channel, scope string, event node) *Delivery {
	if channel.WithoutBot || s.require(scope) != nil {
		return nil
	}
	callback := func() *Delivery {
		return s.send(KindEvent, node{
			"type": "event_callback", "event": event, "event_id": s.newID("Ev"), "event_time": time.Now().Unix(),
			"team_id": Team, "api_app_id": AppID, "is_ext_shared_channel": channel.Shared,
			"authorizations": []node{{"team_id": Team, "user_id": BotUser, "is_bot": true}},
		})
	}
	if s.strikes(s.chaos.Duplicate) {
		callback()
	}
	return callback()
}
