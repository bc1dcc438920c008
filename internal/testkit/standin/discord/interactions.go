package discordstandin

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"
)

const (
	interactionCommand      = 2
	interactionComponent    = 3
	interactionAutocomplete = 4
	interactionSubmit       = 5

	answerMessage      = 4
	answerDeferMessage = 5
	answerDeferUpdate  = 6
	answerUpdate       = 7
	answerChoices      = 8
	answerModal        = 9
)

type interaction struct {
	id, user, channel string
	kind              int
	created           time.Time
	// source is the message whose component began it.
	source *Message
	// original is what the token's @original names.
	original     *Message
	acknowledged bool
	response     chan Response
}

// Response is the bot's first response to an interaction.
type Response struct {
	// Type is Discord's callback type.
	Type int
	// Took is the time from the event to the response.
	Took time.Duration
	// Message is the one that it posted or changed, if any.
	Message Message
	// Since marks the moment of the interaction, for [Server.Wait].
	Since   Message
	Modal   *Modal
	Choices []Choice
}

// Modal is a form on a person's screen.
type Modal struct {
	CustomID string      `json:"custom_id"`
	Title    string      `json:"title"`
	Rows     []Component `json:"components"`

	openedBy *interaction
}

// Inputs lists the modal's text inputs.
func (m *Modal) Inputs() []Component { return controls(m.Rows, typeInput) }

// Choice is one suggestion of an autocomplete.
type Choice struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func (i *interaction) accepts(answer int) bool {
	switch answer {
	case answerChoices:
		return i.kind == interactionAutocomplete
	case answerModal:
		return i.kind == interactionCommand || i.kind == interactionComponent
	case answerDeferUpdate, answerUpdate:
		return i.source != nil
	}
	return i.kind != interactionAutocomplete && (answer == answerMessage || answer == answerDeferMessage)
}

func (s *Server) callback(c call) (any, *refusal) {
	var body struct {
		Type int             `json:"type"`
		Data json.RawMessage `json:"data"`
	}
	i := s.interactions[c.PathValue("token")]
	switch refused := c.decode(&body); {
	case refused != nil:
		return nil, refused
	case i == nil || i.id != c.PathValue("interaction"):
		return nil, &refusal{status: 404, Code: 10062, Message: "Unknown interaction"}
	case i.acknowledged:
		return nil, &refusal{status: 400, Code: 40060, Message: "Interaction has already been acknowledged.", violation: true}
	case s.now().Sub(i.created) > s.options.Deadline:
		// One that was replayed may have come too late for any bot.
		return nil, &refusal{status: 404, Code: 10062, Message: "Unknown interaction: past the deadline", violation: i.created.After(s.gateway.resumed)}
	case !i.accepts(body.Type):
		return nil, invalid("a response of type %d cannot answer an interaction of type %d", body.Type, i.kind)
	}
	response := Response{Type: body.Type, Took: s.now().Sub(i.created), Since: Message{ID: i.id, Channel: i.channel}}
	if c.body = body.Data; c.body == nil {
		c.body = []byte("{}")
	}
	if refused := s.respond(i, c, &response); refused != nil {
		return nil, refused
	}
	if i.original != nil {
		response.Message = *i.original
	}
	i.acknowledged = true
	i.response <- response
	return nil, nil
}

func (s *Server) respond(i *interaction, data call, response *Response) *refusal {
	switch response.Type {
	case answerChoices:
		var body struct{ Choices []Choice }
		refused := data.decode(&body)
		if body.Choices == nil {
			return invalid("choices is required")
		}
		response.Choices = body.Choices
		return cmp.Or(refused, checkChoices(body.Choices))
	case answerModal:
		response.Modal = &Modal{openedBy: i}
		return cmp.Or(data.decode(response.Modal), checkModal(*response.Modal))
	}
	var d draft
	refused := data.decode(&d)
	switch {
	case refused != nil:
	case response.Type == answerMessage:
		i.original, refused = s.addAnswer(i, d)
	case response.Type == answerDeferMessage:
		i.original = i.newAnswer(d)
		i.original.Flags |= flagLoading
		s.add(i.original)
	case response.Type == answerUpdate:
		i.original = i.source
		_, refused = s.change(d, i.source)
	default:
		i.original = i.source
	}
	return refused
}

func (i *interaction) newAnswer(d draft) *Message {
	m := &Message{Channel: i.channel, Author: BotID}
	if d.Flags != nil && *d.Flags&flagEphemeral != 0 {
		m.OnlyFor, m.Flags = i.user, flagEphemeral
	}
	return m
}

func (s *Server) addAnswer(i *interaction, d draft) (*Message, *refusal) {
	m := i.newAnswer(d)
	if refused := s.apply(d, m); refused != nil {
		return nil, refused
	}
	s.add(m)
	return m, nil
}

// webhook finds the interaction of a token that can be used.
func (s *Server) webhook(c call) (*interaction, *refusal) {
	switch i := s.interactions[c.PathValue("token")]; {
	case i == nil || !i.acknowledged:
		return nil, &refusal{status: 404, Code: 10015, Message: "Unknown Webhook"}
	case s.now().Sub(i.created) > tokenLife:
		return nil, &refusal{status: 401, Code: 50027, Message: "Invalid Webhook Token"}
	default:
		return i, nil
	}
}

func (s *Server) followUp(c call) (any, *refusal) {
	i, refused := s.webhook(c)
	var d draft
	if refused = cmp.Or(refused, c.decode(&d)); refused != nil {
		return nil, refused
	}
	// The first follow-up fills a deferred response, and is as public as that was.
	if i.original != nil && i.original.Loading() && !i.original.Deleted {
		return s.change(d, i.original)
	}
	m, refused := s.addAnswer(i, d)
	if refused != nil {
		return nil, refused
	}
	return s.wireMessage(m), nil
}

func (s *Server) answered(c call) (*Message, *refusal) {
	i, refused := s.webhook(c)
	if refused != nil {
		return nil, refused
	}
	m := s.messages[c.PathValue("message")]
	if c.PathValue("message") == "@original" {
		m = i.original
	}
	if m == nil || m.Deleted || !m.FromBot() || m.Channel != i.channel || !slices.Contains([]string{"", i.user}, m.OnlyFor) {
		return nil, unknownMessage
	}
	return m, nil
}

func (s *Server) editAnswer(c call) (any, *refusal) {
	m, refused := s.answered(c)
	var d draft
	if refused = cmp.Or(refused, c.decode(&d)); refused != nil {
		return nil, refused
	}
	return s.change(d, m)
}

func (s *Server) deleteAnswer(c call) (any, *refusal) {
	m, refused := s.answered(c)
	if refused == nil {
		s.remove(m)
	}
	return nil, refused
}
