package discord

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/bwmarrin/discordgo"

	"github.com/countersign-bot/countersign/adapters"
)

// bot is who the adapter is in one guild. Its role may be unknown.
type bot struct{ user, role string }

// byPerson reports whether somebody wrote the message, as against a bot or Discord itself.
func (m *message) byPerson() bool {
	written := m.Type == discordgo.MessageTypeDefault || m.Type == discordgo.MessageTypeReply
	return written && m.ID != "" && m.Author.ID != "" && !m.Author.Bot && m.WebhookID == ""
}

func (m *message) addresses(b bot) bool {
	return m.readableBy(b) || m.RepliedTo.Author.ID == b.user || slices.Contains(m.MentionRoles, b.role)
}

// readableBy reports whether Discord promises the text to a bot without the content intent.
func (m *message) readableBy(b bot) bool {
	return m.GuildID == "" || strings.Contains(m.Content, "<@"+b.user+">") || slices.ContainsFunc(m.Mentions, func(u user) bool { return u.ID == b.user })
}

// event decodes a message that addresses the bot. parent is set in a thread.
func (m *message) event(b bot, parent string) adapters.Event {
	said := wording{bot: b, users: m.Mentions}
	text := said.read(m.Content)
	var forwarded []string
	for _, snapshot := range m.Snapshots {
		said.users = snapshot.Message.Mentions
		forwarded = append(forwarded, unstyled(said.read(snapshot.Message.Content)))
	}
	id := messageID(m.ChannelID, m.ID)
	return adapters.Event{
		ID: id, Kind: adapters.EventMessage, Message: id,
		From:       sender(m.Author, m.Member, m.GuildID),
		Place:      place(m.GuildID, m.ChannelID, parent),
		Direct:     m.GuildID == "",
		Unreadable: m.Content == "" && !m.readableBy(b),
		Text:       unstyled(text),
		Forwarded:  strings.TrimSpace(strings.Join(forwarded, "\n")),
		References: said.references,
	}
}

// ours reports whether the interaction is for the adapter, and not for a host's own commands.
func (i *interaction) ours() bool {
	switch i.Type {
	case discordgo.InteractionApplicationCommand, discordgo.InteractionApplicationCommandAutocomplete:
		return i.Data.Name == commandName
	case discordgo.InteractionMessageComponent, discordgo.InteractionModalSubmit:
		return strings.HasPrefix(i.Data.CustomID, adapters.ControlPrefix)
	}
	return false
}

// withoutBot reports an interaction in a server that has not installed the app, where a user has brought it along.
func (i *interaction) withoutBot() bool {
	_, byServer := i.Installs[toServer]
	_, byUser := i.Installs[toUser]
	return i.GuildID != "" && byUser && !byServer
}

func (i *interaction) event(parent string) adapters.Event {
	who := i.User
	if i.Member != nil {
		who = cmp.Or(i.Member.User, who)
	}
	event := adapters.Event{
		ID: i.ID, From: sender(who, i.Member, i.GuildID), Place: place(i.GuildID, i.ChannelID, parent),
		Direct: i.GuildID == "", Control: i.Data.CustomID, Interaction: i.ticket().String(),
	}
	event.From.Locale = i.Locale
	if i.Message.ID != "" {
		event.Message, event.Private = messageID(i.ChannelID, i.Message.ID), i.Message.Flags&discordgo.MessageFlagsEphemeral != 0
	}
	switch i.Type {
	case discordgo.InteractionApplicationCommand:
		said := wording{users: slices.Collect(maps.Values(i.Data.Resolved.Users))}
		event.Kind, event.Text = adapters.EventCommand, said.read(words(i.Data.Options))
		event.References = said.references
	case discordgo.InteractionApplicationCommandAutocomplete:
		event.Kind, event.Text = adapters.EventSuggest, words(i.Data.Options)
	case discordgo.InteractionModalSubmit:
		event.Kind, event.Values = adapters.EventSubmit, map[string]string{}
		collect(i.Data.Components, event.Values)
	default:
		// Nothing in the payload tells a multiple choice from a menu that takes one.
		event.Kind, event.Option, event.Options = adapters.EventPress, cmp.Or(i.Data.Values...), i.Data.Values
	}
	return event
}

// words writes a command's options as they would be typed: "run refund_order".
func words(options []option) string {
	var all []string
	for _, o := range options {
		var text string
		if json.Unmarshal(o.Value, &text) != nil {
			text = strings.TrimSuffix(o.Name+" "+words(o.Options), " ")
		}
		all = append(all, text)
	}
	return strings.Join(all, " ")
}

func collect(fields []field, values map[string]string) {
	for _, f := range fields {
		if f.CustomID != "" {
			values[f.CustomID] = f.Value + strings.Join(f.Values, "\n")
		}
		if f.Component != nil {
			collect([]field{*f.Component}, values)
		}
		collect(f.Components, values)
	}
}

func sender(u user, m *member, guildID string) adapters.Sender {
	if m == nil || guildID == "" {
		return adapters.Sender{User: u.ID, Name: u.name()}
	}
	return adapters.Sender{User: u.ID, Name: cmp.Or(m.Nick, u.name()), Groups: m.groups(guildID)}
}

// groups adds @everyone, which Discord never lists, and whose id is the guild's.
func (m *member) groups(guildID string) []string { return append(slices.Clone(m.Roles), guildID) }

func place(guildID, channelID, parent string) adapters.Place {
	if parent == "" {
		return adapters.Place{Workspace: guildID, Channel: channelID}
	}
	return adapters.Place{Workspace: guildID, Channel: parent, Thread: channelID}
}

// messageID holds the channel too, because a direct message is not in its post's Place.
func messageID(channelID, id string) string { return channelID + "/" + id }

func splitMessageID(id string) (channelID, own string) {
	channelID, own, _ = strings.Cut(id, "/")
	return channelID, own
}
