package discordstandin

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// ErrNoResponse is Discord's "This interaction failed": no response came in time.
var ErrNoResponse = errors.New("the interaction was not answered in time")

// Person is a member of the guild, who can do what Discord's client lets one do.
type Person struct {
	ID     string
	server *Server
	user   *user
}

// Join adds a member with these roles, or sets an existing one's name and roles.
func (s *Server) Join(id, name string, roles ...string) *Person {
	s.mu.Lock()
	defer s.mu.Unlock()
	u := cmp.Or(s.users[id], &user{id: id})
	s.users[id], u.name, u.roles, u.left = u, name, roles, false
	for _, id := range roles {
		s.roles[id] = cmp.Or(s.roles[id], &role{name: "role " + id})
	}
	return &Person{ID: id, server: s, user: u}
}

// Leave takes the person out of the guild. They can still write direct messages.
func (p *Person) Leave() {
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	p.user.left = true
}

// Speaking sets the locale that the person's interactions carry, which is en-US until then.
func (p *Person) Speaking(locale string) *Person {
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	p.user.locale = locale
	return p
}

// RefuseDMs makes the bot's direct messages to the person fail.
func (p *Person) RefuseDMs() {
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	p.user.noDMs = true
}

// DMChannel is the person's direct channel with the bot.
func (p *Person) DMChannel() string {
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	return p.server.dmWith(p.user).id
}

// Say posts the text as it is.
func (p *Person) Say(channelID, text string) Message {
	return p.post(Message{Channel: channelID, Content: text})
}

// Mention posts the text after a mention of the bot.
func (p *Person) Mention(channelID, text string) Message {
	return p.Say(channelID, "<@"+BotID+"> "+text)
}

// MentionRole posts the text after a mention of the bot's managed role.
func (p *Person) MentionRole(channelID, text string) Message {
	return p.Say(channelID, "<@&"+BotRoleID+"> "+text)
}

// DM writes to the bot in private.
func (p *Person) DM(text string) Message { return p.Say(p.DMChannel(), text) }

// Reply answers a message, which by default mentions its author.
func (p *Person) Reply(to Message, text string) Message {
	return p.post(Message{Channel: to.Channel, ReplyTo: to.ID, Content: text, mentions: []string{to.Author}})
}

// ReplyQuietly answers a message with the mention turned off.
func (p *Person) ReplyQuietly(to Message, text string) Message {
	return p.post(Message{Channel: to.Channel, ReplyTo: to.ID, Content: text})
}

func (p *Person) post(m Message) Message {
	m.Author, m.Text = p.ID, m.Content
	for _, mention := range mentionPattern.FindAllStringSubmatch(m.Content, -1) {
		if mention[2] != "" {
			m.mentions = append(m.mentions, mention[2])
		}
	}
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	p.server.add(&m)
	return m
}

// Touch raises MESSAGE_UPDATE for a message, as an edit or a link preview does.
func (s *Server) Touch(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.announce("MESSAGE_UPDATE", s.messages[id])
}

// Press presses a button of the message as given, which may be out of date, and
// waits for the bot's first response.
func (p *Person) Press(ctx context.Context, m Message, label string) (Response, error) {
	for _, button := range controls(m.Rows, typeButton) {
		if button.Label == label {
			return p.use(ctx, m, object{"component_type": typeButton, "custom_id": button.CustomID})
		}
	}
	return Response{}, fmt.Errorf("no button %q in %v", label, m)
}

// Pick picks the option with that label, or else the first whose label holds the text.
// In a multi-select it adds that option to those shown as selected, or takes it out.
func (p *Person) Pick(ctx context.Context, m Message, label string) (Response, error) {
	for _, menu := range controls(m.Rows, typeSelect) {
		at := slices.IndexFunc(menu.Options, func(o Option) bool { return o.Label == label })
		if at < 0 {
			at = slices.IndexFunc(menu.Options, func(o Option) bool { return strings.Contains(o.Label, label) })
		}
		if at < 0 {
			continue
		}
		values := menu.choosing(menu.Options[at])
		if least, most := menu.bounds(); len(values) < least || len(values) > most {
			return Response{}, fmt.Errorf("the client would not select %d options in %v", len(values), m)
		}
		return p.use(ctx, m, object{"component_type": typeSelect, "custom_id": menu.CustomID, "values": values})
	}
	return Response{}, fmt.Errorf("no option %q in %v", label, m)
}

// choosing gives all that is selected after a click on an option.
func (c Component) choosing(option Option) []string {
	if option.Default {
		return slices.DeleteFunc(c.selected(), func(value string) bool { return value == option.Value })
	}
	if _, most := c.bounds(); most == 1 {
		return []string{option.Value}
	}
	return append(c.selected(), option.Value)
}

func (p *Person) use(ctx context.Context, m Message, data object) (Response, error) {
	if m.OnlyFor != "" && m.OnlyFor != p.ID {
		return Response{}, fmt.Errorf("%s cannot see %v", p.ID, m)
	}
	return p.interact(ctx, interactionComponent, m.Channel, m.ID, data)
}

// Submit fills a modal in. Values go by label; an input that has none keeps what it shows.
func (p *Person) Submit(ctx context.Context, modal *Modal, values map[string]string) (Response, error) {
	if modal == nil {
		return Response{}, errors.New("no modal is open")
	}
	unused := maps.Clone(values)
	var rows []object
	for _, input := range modal.Inputs() {
		value, given := values[input.Label]
		if !given {
			value = input.Value
		}
		delete(unused, input.Label)
		if value == "" && (input.Required == nil || *input.Required) || length(value) > cmp.Or(input.MaxLength, 4000) {
			return Response{}, fmt.Errorf("the client would not submit %q for %q", value, input.Label)
		}
		rows = append(rows, object{"type": typeRow, "components": []object{{"type": typeInput, "custom_id": input.CustomID, "value": value}}})
	}
	if len(unused) > 0 {
		return Response{}, fmt.Errorf("no inputs for %v in %+v", unused, modal.Inputs())
	}
	source := cmp.Or(modal.openedBy.source, &Message{})
	return p.interact(ctx, interactionSubmit, modal.openedBy.channel, source.ID, object{"custom_id": modal.CustomID, "components": rows})
}

// Command runs a registered slash command, written as "/countersign run refund_order".
// Words after the subcommand fill its options in order, and the last takes the rest.
func (p *Person) Command(ctx context.Context, channelID, line string) (Response, error) {
	return p.command(ctx, interactionCommand, channelID, line)
}

// Autocomplete asks for suggestions for the last option of a line that is being typed.
func (p *Person) Autocomplete(ctx context.Context, channelID, line string) ([]Choice, error) {
	response, err := p.command(ctx, interactionAutocomplete, channelID, line)
	return response.Choices, err
}

func (p *Person) command(ctx context.Context, kind int, channelID, line string) (Response, error) {
	data, err := commandData(p.server.Commands(), strings.TrimPrefix(line, "/"), kind == interactionAutocomplete)
	if err != nil {
		return Response{}, err
	}
	return p.interact(ctx, kind, channelID, "", data)
}

func commandData(known []Command, line string, typing bool) (object, error) {
	name, rest, _ := strings.Cut(line, " ")
	at := slices.IndexFunc(known, named(name))
	if at < 0 {
		return nil, fmt.Errorf("no command %q is registered", name)
	}
	command := known[at]
	data := object{"type": 1, "name": name}
	if len(command.Options) > 0 && command.Options[0].Type == optionSubcommand {
		sub, err := commandData(command.Options, rest, typing)
		data["options"] = []object{sub}
		return data, err
	}
	options, words := []object{}, strings.SplitN(rest, " ", len(command.Options))
	for i, option := range command.Options {
		focused := typing && i == len(words)-1
		switch {
		case focused && !option.Autocomplete:
			return nil, fmt.Errorf("option %q has no autocomplete", option.Name)
		case focused, i < len(words) && words[i] != "":
			options = append(options, object{"type": optionString, "name": option.Name, "value": words[i], "focused": focused})
		case option.Required && !typing:
			return nil, fmt.Errorf("option %q is required", option.Name)
		}
	}
	data["options"] = options
	return data, nil
}

func (p *Person) interact(ctx context.Context, kind int, channelID, sourceID string, data object) (Response, error) {
	s, token := p.server, "interaction-token-"+rand.Text()
	s.mu.Lock()
	i := &interaction{
		id: s.newID(), user: p.ID, channel: channelID, kind: kind, created: s.now(),
		source: s.messages[sourceID], response: make(chan Response, 1),
	}
	s.interactions[token] = i
	in := s.channels[channelID]
	event := object{
		"id": i.id, "application_id": ApplicationID, "type": kind, "token": token, "version": 1,
		"data": data, "channel_id": channelID, "channel": in.wire(), "locale": cmp.Or(p.user.locale, "en-US"),
	}
	if in.kind == channelDM {
		event["user"], event["authorizing_integration_owners"] = p.user.wire(), object{"0": "0"}
	} else {
		event["guild_id"], event["member"], event["authorizing_integration_owners"] = GuildID, p.user.member(), object{"0": GuildID}
	}
	if i.source != nil {
		event["message"] = s.wireMessage(i.source)
	}
	s.dispatch("INTERACTION_CREATE", 0, event)
	s.mu.Unlock()

	unanswered := Response{Since: Message{ID: i.id, Channel: channelID}}
	select {
	case response := <-i.response:
		return response, nil
	case <-time.After(s.options.Deadline):
		return unanswered, ErrNoResponse
	case <-ctx.Done():
		return unanswered, fmt.Errorf("%w (%w); violations: %q", ErrNoResponse, context.Cause(ctx), s.Violations())
	}
}
