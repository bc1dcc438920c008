package discord

import (
	"cmp"
	"encoding/json"

	"github.com/bwmarrin/discordgo"
)

// These hold only what the adapter reads. The library's types fail as a whole on a
// component that they do not know, even in a message that is only replied to.

type user struct {
	ID         string `json:"id"`
	Username   string `json:"username"`
	GlobalName string `json:"global_name"`
	Bot        bool   `json:"bot"`
}

func (u user) name() string { return cmp.Or(u.GlobalName, u.Username) }

type member struct {
	User  user     `json:"user"`
	Nick  string   `json:"nick"`
	Roles []string `json:"roles"`
}

type channel struct {
	ID       string                `json:"id"`
	Type     discordgo.ChannelType `json:"type"`
	ParentID string                `json:"parent_id"`
}

func isThread(kind discordgo.ChannelType) bool { return (&discordgo.Channel{Type: kind}).IsThread() }

// parent is empty unless the channel is a thread. Another channel's parent_id is its category.
func (c channel) parent() string {
	if isThread(c.Type) {
		return c.ParentID
	}
	return ""
}

type role struct {
	ID   string `json:"id"`
	Tags struct {
		BotID string `json:"bot_id"`
	} `json:"tags"`
}

type guild struct {
	ID       string    `json:"id"`
	Name     string    `json:"name"`
	Roles    []role    `json:"roles"`
	Channels []channel `json:"channels"`
	Threads  []channel `json:"threads"`
}

type ready struct {
	User        user   `json:"user"`
	SessionID   string `json:"session_id"`
	ResumeURL   string `json:"resume_gateway_url"`
	Application struct {
		ID string `json:"id"`
	} `json:"application"`
}

type message struct {
	ID           string                 `json:"id"`
	Type         discordgo.MessageType  `json:"type"`
	GuildID      string                 `json:"guild_id"`
	ChannelID    string                 `json:"channel_id"`
	ChannelType  *discordgo.ChannelType `json:"channel_type"`
	Author       user                   `json:"author"`
	Member       *member                `json:"member"`
	WebhookID    string                 `json:"webhook_id"`
	Content      string                 `json:"content"`
	Mentions     []user                 `json:"mentions"`
	MentionRoles []string               `json:"mention_roles"`
	RepliedTo    struct {
		Author user `json:"author"`
	} `json:"referenced_message"`
	// Snapshots are the messages that it forwards.
	Snapshots []struct {
		Message struct {
			Content  string `json:"content"`
			Mentions []user `json:"mentions"`
		} `json:"message"`
	} `json:"message_snapshots"`
}

type interaction struct {
	ID            string                    `json:"id"`
	Type          discordgo.InteractionType `json:"type"`
	Token         string                    `json:"token"`
	ApplicationID string                    `json:"application_id"`
	GuildID       string                    `json:"guild_id"`
	ChannelID     string                    `json:"channel_id"`
	Channel       *channel                  `json:"channel"`
	Member        *member                   `json:"member"`
	User          user                      `json:"user"`
	Locale        string                    `json:"locale"`
	// Installs has a key for each kind of installation that lets the app be used here.
	Installs map[installation]string `json:"authorizing_integration_owners"`
	Message  struct {
		ID    string                 `json:"id"`
		Flags discordgo.MessageFlags `json:"flags"`
	} `json:"message"`
	Data struct {
		option
		input
		Resolved struct {
			Users map[string]user `json:"users"`
		} `json:"resolved"`
	} `json:"data"`
}

// installation says whether an app was added to a server or to one user's account.
type installation int

const (
	toServer installation = iota
	toUser
)

// option is a command, a subcommand or an argument.
type option struct {
	Name    string          `json:"name"`
	Value   json.RawMessage `json:"value"`
	Options []option        `json:"options"`
}

// input is a used control, or a part of a submitted modal.
type input struct {
	CustomID   string   `json:"custom_id"`
	Values     []string `json:"values"`
	Components []field  `json:"components"`
}

// field is a text input or a select, or the row or label around one.
type field struct {
	input
	Value     string `json:"value"`
	Component *field `json:"component"`
}
