package discordstandin

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
)

// draft is the body of a post, an edit or an interaction's answer. An edit keeps what is nil.
type draft struct {
	Content         *string      `json:"content"`
	Embeds          *[]Embed     `json:"embeds"`
	Components      *[]Component `json:"components"`
	Flags           *int         `json:"flags"`
	Nonce           string       `json:"nonce"`
	EnforceNonce    bool         `json:"enforce_nonce"`
	AllowedMentions *struct {
		Parse       *[]string `json:"parse"`
		Users       []string  `json:"users"`
		Roles       []string  `json:"roles"`
		RepliedUser bool      `json:"replied_user"`
	} `json:"allowed_mentions"`
	Reference *struct {
		MessageID       string `json:"message_id"`
		FailIfNotExists *bool  `json:"fail_if_not_exists"`
	} `json:"message_reference"`

	file *File
}

var (
	unknownMessage    = &refusal{status: 404, Code: 10008, Message: "Unknown Message"}
	missingPermission = &refusal{status: 403, Code: 50013, Message: "Missing Permissions"}
)

func (s *Server) post(c call) (any, *refusal) {
	in, refused := s.visibleChannel(c)
	var d draft
	if refused = cmp.Or(refused, c.decode(&d)); refused != nil {
		return nil, refused
	}
	if refused := in.refusePost(d); refused != nil {
		return nil, refused
	}
	if earlier := s.nonces[d.Nonce]; d.EnforceNonce && earlier != nil && s.now().Sub(earlier.posted) < nonceWindow {
		return s.wireMessage(earlier), nil
	}
	m := &Message{Channel: in.id, Author: BotID}
	if ref := d.Reference; ref != nil {
		if answered := s.messages[ref.MessageID]; answered.in(in) {
			m.ReplyTo = answered.ID
		} else if ref.FailIfNotExists == nil || *ref.FailIfNotExists {
			return nil, invalid("message_reference: unknown message")
		}
	}
	if refused := s.apply(d, m); refused != nil {
		return nil, refused
	}
	s.add(m)
	if d.Nonce != "" {
		s.nonces[d.Nonce] = m
	}
	return s.wireMessage(m), nil
}

func (c *channel) refusePost(d draft) *refusal {
	needs := SendMessages
	if c.kind == channelThread {
		needs = SendInThreads
	}
	if d.Embeds != nil && len(*d.Embeds) > 0 {
		needs |= EmbedLinks
	}
	if d.file != nil {
		needs |= AttachFiles
	}
	switch {
	case !c.allows(needs):
		return missingPermission
	case d.Reference != nil && !c.allows(ReadHistory):
		return &refusal{status: 400, Code: 160002, Message: "Cannot reply without permission to read message history"}
	case c.with != nil && c.with.noDMs:
		return &refusal{status: 403, Code: 50007, Message: "Cannot send messages to this user"}
	case d.Flags != nil && *d.Flags&flagEphemeral != 0:
		return invalid("only an interaction's answer can be ephemeral")
	}
	return sized("nonce", d.Nonce, 0, 25)
}

// in reports whether the channel's routes can reach the message.
func (m *Message) in(c *channel) bool {
	return m != nil && m.Channel == c.id && m.OnlyFor == "" && !m.Deleted
}

func (s *Server) ownMessage(c call) (*Message, *refusal) {
	in, refused := s.visibleChannel(c)
	switch m := s.messages[c.PathValue("message")]; {
	case refused != nil:
		return nil, refused
	case !m.in(in):
		return nil, unknownMessage
	case !m.FromBot():
		return nil, &refusal{status: 403, Code: 50005, Message: "Cannot edit a message authored by another user", violation: true}
	case in.archived:
		return nil, &refusal{status: 400, Code: 50083, Message: "Thread is archived"}
	default:
		return m, nil
	}
}

func (s *Server) edit(c call) (any, *refusal) {
	m, refused := s.ownMessage(c)
	var d draft
	if refused = cmp.Or(refused, c.decode(&d)); refused != nil {
		return nil, refused
	}
	return s.change(d, m)
}

func (s *Server) change(d draft, m *Message) (any, *refusal) {
	if refused := s.apply(d, m); refused != nil {
		return nil, refused
	}
	m.Edits++
	s.announce("MESSAGE_UPDATE", m)
	return s.wireMessage(m), nil
}

func (s *Server) delete(c call) (any, *refusal) {
	m, refused := s.ownMessage(c)
	if refused == nil {
		s.remove(m)
	}
	return nil, refused
}

// Delete removes a message, as a moderator would.
func (s *Server) Delete(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.remove(s.messages[id])
}

func (s *Server) remove(m *Message) {
	m.Deleted = true
	s.announce("MESSAGE_DELETE", m)
}

// apply changes the message by the draft, unless the outcome would be refused.
func (s *Server) apply(d draft, m *Message) *refusal {
	next := *m
	next.Content = *cmp.Or(d.Content, &m.Content)
	next.Embeds = *cmp.Or(d.Embeds, &m.Embeds)
	next.File = cmp.Or(d.file, m.File)
	next.Rows = *cmp.Or(d.Components, &m.Rows)
	// Whether a message is ephemeral is settled when it is made.
	next.Flags = *cmp.Or(d.Flags, &m.Flags)&^(flagLoading|flagEphemeral) | m.Flags&flagEphemeral
	if refused := checkMessage(next); refused != nil {
		return refused
	}
	next.read()
	pings, unfurls := s.pinged(d, &next), previewed(next)
	s.pings, s.unfurls, next.live = append(s.pings, pings...), append(s.unfurls, unfurls...), slices.Concat(pings, unfurls)
	if m.ID != "" {
		next.previous = new(*m)
	}
	*m = next
	return nil
}

var mentionPattern = regexp.MustCompile(`@everyone|@here|<@([!&]?)(\d+)>`)

// pinged goes by the raw content: a backslash hides a mention, but does not silence it.
// Those whom the bot has listed by id are meant, and go into m.Mentions.
func (s *Server) pinged(d draft, m *Message) []string {
	var pings []string
	m.Mentions = nil
	allowed := d.AllowedMentions
	for _, mention := range mentionPattern.FindAllStringSubmatch(m.Content, -1) {
		kind, id := "users", mention[2]
		if id == "" {
			kind = "everyone"
		} else if mention[1] == "&" {
			kind = "roles"
		}
		if allowed == nil || allowed.Parse == nil || slices.Contains(*allowed.Parse, kind) {
			pings = append(pings, mention[0])
		} else if kind == "users" && slices.Contains(allowed.Users, id) || kind == "roles" && slices.Contains(allowed.Roles, id) {
			m.Mentions = append(m.Mentions, id)
		}
	}
	if d.Reference != nil && m.ReplyTo != "" && (allowed == nil || allowed.RepliedUser) {
		pings = append(pings, "<@"+s.messages[m.ReplyTo].Author+">")
	}
	return pings
}

func (s *Server) typing(c call) (any, *refusal) {
	_, refused := s.visibleChannel(c)
	return nil, refused
}

// history answers newest first. With `after` it gives the messages nearest to that one.
func (s *Server) history(c call) (any, *refusal) {
	in, refused := s.visibleChannel(c)
	if refused != nil {
		return nil, refused
	}
	query := c.URL.Query()
	limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), "50"))
	if err != nil || limit < 1 || limit > 100 {
		return nil, invalid("limit must be from 1 to 100")
	}
	after, walk := query.Get("after"), slices.Backward(in.messages)
	if after != "" {
		walk = slices.All(in.messages[in.position(after):])
	} else if query.Has("before") {
		walk = slices.Backward(in.messages[:in.position(query.Get("before"))])
	}
	page := []object{}
	for _, m := range walk {
		if len(page) == limit || !in.allows(ReadHistory) {
			break
		}
		if m.in(in) && m.ID != after {
			page = append(page, s.wireMessage(m))
		}
	}
	if after != "" {
		slices.Reverse(page)
	}
	return page, nil
}
