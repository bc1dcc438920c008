package slackstandin

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Person is someone at a Slack client. What they do returns at once where
// Slack's client does, and otherwise when the app has acknowledged it.
type Person struct {
	server *Server
	id     string
	// The rest is under the server's lock.
	name, team, email, locale string
	guest                     bool
	channels                  map[string]bool
	// modals is a stack, whose last is on top.
	modals  []node
	home    node
	changed signal
}

// Said is a person's message, and the event that tells the app. Delivery is nil if the app hears nothing.
type Said struct {
	Message
	Delivery *Delivery
}

// Person returns the member of the workspace with that id, adding one if need be.
func (s *Server) Person(id string) *Person { return s.person(id, Team) }

// Outsider is [Server.Person] for someone in another organisation. A channel becomes shared when they act in it.
func (s *Server) Outsider(id string) *Person { return s.person(id, OtherTeam) }

func (s *Server) person(id, team string) *Person {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.people[id] == nil {
		s.people[id] = &Person{server: s, id: id, name: id, team: team, channels: map[string]bool{}}
		s.people[id].enter(s.people[id].DM())
	}
	return s.people[id]
}

// Named sets the person's display name, which is their id until then.
func (p *Person) Named(name string) *Person {
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	p.name = name
	return p
}

// At sets the address in the person's profile.
func (p *Person) At(email string) *Person {
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	p.email = email
	return p
}

// Speaking sets the person's locale, which is en-US until then.
func (p *Person) Speaking(locale string) *Person {
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	p.locale = locale
	return p
}

// AsGuest makes the person a guest. They stay in the workspace's own team, and only users.info shows it.
func (p *Person) AsGuest() *Person {
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	p.guest = true
	return p
}

// ID is the person's user id.
func (p *Person) ID() string { return p.id }

// DM is the id of the person's conversation with the app.
func (p *Person) DM() string { return "D" + p.id }

// Join puts the person in channels. Acting in a channel does so too.
func (p *Person) Join(channels ...string) {
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	for _, channel := range channels {
		p.enter(channel)
	}
}

// Leave takes the person out of channels. Leaving their own conversation with the app closes it.
func (p *Person) Leave(channels ...string) {
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	for _, id := range channels {
		if delete(p.channels, id); id == p.DM() {
			p.server.channels[id] = Channel{ID: id, WithoutBot: true}
		}
	}
}

func (p *Person) enter(id string) {
	channel := p.server.channels[id]
	channel.ID, channel.Shared = id, channel.Shared || p.team != Team
	p.server.channels[id] = channel
	p.channels[id] = true
}

// Mention addresses the app in a channel. Its answer belongs in the thread Said.TS.
func (p *Person) Mention(channel, text string) Said { return p.MentionIn(channel, "", text) }

// MentionIn addresses the app in a thread.
func (p *Person) MentionIn(channel, thread, text string) Said {
	return p.SayMarkup(channel, thread, "<@"+BotUser+"> "+typed(text))
}

// Tell sends the app a direct message.
func (p *Person) Tell(text string) Said { return p.Say(p.DM(), "", text) }

// Say writes in a channel, or in one of its threads, without a mention.
func (p *Person) Say(channel, thread, text string) Said {
	return p.SayMarkup(channel, thread, typed(text))
}

// SayMarkup is [Person.Say] for text that is already in Slack's markup.
func (p *Person) SayMarkup(channel, thread, markup string) Said {
	return p.say(channel, thread, markup, nil)
}

// Forward shares someone else's message with the app, with or without words of the person's own. Both are markup.
func (p *Person) Forward(own, shared string) Said {
	return p.say(p.DM(), "", own, node{"attachments": []node{{"is_share": true, "is_msg_unfurl": true, "text": shared}}})
}

// TellInCode sends the app a direct message in code style, which has marks in its text and none in its blocks.
func (p *Person) TellInCode(text string) Said {
	section := node{"type": "rich_text_section", "elements": []node{{"type": "text", "text": text, "style": node{"code": true}}}}
	return p.say(p.DM(), "", "`"+escape.Replace(text)+"`", node{"blocks": []node{{"type": "rich_text", "elements": []node{section}}}})
}

func (p *Person) say(channel, thread, markup string, extra node) Said {
	s := p.server
	s.mu.Lock()
	defer s.mu.Unlock()
	p.enter(channel)
	m := &Message{Channel: channel, Thread: thread, User: p.id, Text: markup, extra: extra}
	s.store(m)
	said := Said{*m, s.raiseMessage(m)}
	if parent := s.messages[messageKey{channel, thread}]; parent != nil && !s.options.NoEchoes {
		s.raiseChange(parent, parent)
	}
	return said
}

// Command runs a slash command, given as it is typed: "/countersign help".
func (p *Person) Command(ctx context.Context, channel, line string) error {
	s := p.server
	command, text, _ := strings.Cut(line, " ")
	if !s.options.PlainCommands {
		text = typed(text)
	}
	s.mu.Lock()
	p.enter(channel)
	d := s.send(KindCommand, node{
		"command": command, "text": text, "team_id": Team, "api_app_id": AppID, "channel_id": channel,
		"user_id": p.id, "user_name": strings.ToLower(p.name), "is_enterprise_install": "false",
		"response_url": s.newHook(p.id, channel, nil), "trigger_id": s.newTrigger(p),
	})
	d.acknowledged = func(answer node) {
		if len(answer) > 0 {
			_ = s.respond(&hook{user: p.id, channel: channel, made: s.now()}, answer) // A refusal is a violation.
		}
	}
	s.mu.Unlock()
	_, err := d.Wait(ctx)
	return err
}

// Press presses the first button with that label.
func (p *Person) Press(ctx context.Context, m Message, label string) error {
	action, err := m.press(label)
	if err != nil {
		return err
	}
	return p.actOn(ctx, m, action)
}

// Pick chooses the first option of a menu whose label is, or else contains, text.
// In a multi-select it adds that option to those shown as selected, or takes it out.
func (p *Person) Pick(ctx context.Context, m Message, text string) error {
	action, err := m.pick(text)
	if err != nil {
		return err
	}
	return p.actOn(ctx, m, action)
}

func (c control) action(key string, value any) node {
	return node{"type": c.element.kind(), "block_id": c.block.str("block_id"), "action_id": c.element.str("action_id"), key: value}
}

func (s Surface) press(label string) (node, error) {
	for _, button := range controls(s.blocks, "button") {
		if button.element.label("text") == label {
			return button.action("value", button.element.str("value")), nil
		}
	}
	return nil, fmt.Errorf("no button %q among %q", label, s.Buttons())
}

func (s Surface) pick(text string) (node, error) {
	for _, matches := range []func(string, string) bool{strings.EqualFold, strings.Contains} {
		for _, menu := range s.menus() {
			options := menu.element.list("options")
			if i := slices.IndexFunc(options, func(option node) bool { return matches(option.label("text"), text) }); i >= 0 {
				return menu.choose(options[i])
			}
		}
	}
	return nil, fmt.Errorf("no option %q among %q", text, s.Options())
}

// choose sends, for a multi-select, all that is selected after the change.
func (c control) choose(option node) (node, error) {
	if c.element.kind() != multiSelect {
		return c.action("selected_option", option), nil
	}
	before := initialOptions(c.element)
	after := slices.DeleteFunc(slices.Clone(before), func(o node) bool { return o.str("value") == option.str("value") })
	if len(after) == len(before) {
		after = append(after, option)
	}
	if len(after) > selectionLimit(c.element) {
		return nil, fmt.Errorf("the client would not select %d options", len(after))
	}
	return c.action("selected_options", after), nil
}

func (p *Person) actOn(ctx context.Context, m Message, action node) error {
	if m.OnlyFor != "" && m.OnlyFor != p.id {
		return fmt.Errorf("%s cannot see a message that is only for %s", p.id, m.OnlyFor)
	}
	s := p.server
	s.mu.Lock()
	p.enter(m.Channel)
	container := node{"type": "message", "channel_id": m.Channel, "message_ts": m.TS, "is_ephemeral": m.OnlyFor != ""}
	if m.Thread != "" {
		container["thread_ts"] = m.Thread
	}
	payload := p.blockActions(container, action)
	payload["channel"] = node{"id": m.Channel}
	payload["response_url"] = s.newHook(p.id, m.Channel, s.messages[messageKey{m.Channel, m.TS}])
	if m.OnlyFor == "" {
		payload["message"] = m.wire(true)
	}
	d := s.send(KindInteraction, payload)
	s.mu.Unlock()
	_, err := d.Wait(ctx)
	return err
}

func (p *Person) blockActions(container, action node) node {
	action["action_ts"] = p.server.newTS()
	payload := p.interaction("block_actions")
	payload["container"], payload["actions"] = container, []node{action}
	return payload
}

// interaction starts a payload. Its team is the person's, which for an outsider is not the app's.
func (p *Person) interaction(kind string) node {
	return node{
		"type": kind, "api_app_id": AppID, "team": node{"id": p.team}, "trigger_id": p.server.newTrigger(p),
		"user": node{"id": p.id, "team_id": p.team, "username": strings.ToLower(p.name), "name": strings.ToLower(p.name)},
	}
}
