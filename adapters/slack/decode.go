package slack

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/adapters"
)

// Payloads are decoded into types that hold only what is used. The library's own
// refuse a whole payload for one unknown event or one malformed block.

// The kinds of payload, by Socket Mode's names.
const (
	kindEvent       = "events_api"
	kindInteraction = "interactive"
	kindCommand     = "slash_commands"
)

// incoming is a decoded payload. Its event has no Kind if there is nothing to do but acknowledge.
type incoming struct {
	event adapters.Event
	// trigger opens a modal.
	trigger string
	// tokenInDoubt means that Slack announced a revocation, which may concern another token.
	tokenInDoubt bool
}

// decode reads a payload of one of the three kinds.
func (app identity) decode(kind string, payload []byte) (incoming, error) {
	switch kind {
	case kindEvent:
		return decodeAs(payload, app.callback)
	case kindInteraction:
		return decodeAs(payload, app.interaction)
	case kindCommand:
		return decodeAs(payload, app.command)
	}
	return incoming{}, nil
}

func decodeAs[P any](payload []byte, read func(P) incoming) (incoming, error) {
	var decoded P
	if err := json.Unmarshal(payload, &decoded); err != nil {
		return incoming{}, fmt.Errorf("decoding a payload: %w", err)
	}
	in := read(decoded)
	if in.event.From.User == "" {
		in.event = adapters.Event{}
	} else if in.event.ID == "" {
		// Clicks and commands have no id, but each has a trigger of its own.
		sum := sha256.Sum256(payload)
		in.event.ID = hex.EncodeToString(sum[:16])
	}
	return in, nil
}

// newEvent starts an event. The workspace is always the app's, whichever side of a shared channel the payload names.
func (app identity) newEvent(kind adapters.EventKind, user string, is standing, from origin) adapters.Event {
	from.Doubtful = is == doubtful
	return adapters.Event{
		Kind:        kind,
		From:        adapters.Sender{User: user, External: is != member},
		Place:       adapters.Place{Workspace: app.team},
		Interaction: from.String(),
	}
}

type callbackPayload struct {
	Team        string `json:"team_id"`
	ContextTeam string `json:"context_team_id"`
	Shared      bool   `json:"is_ext_shared_channel"`
	// Event is read in two steps, because other events give these names other types.
	Event json.RawMessage `json:"event"`
}

type innerEvent struct {
	body
	// Attachments are read apart, so that an odd one does not cost the message.
	Attachments json.RawMessage `json:"attachments"`
	Type        string          `json:"type"`
	Subtype     string          `json:"subtype"`
	User        string          `json:"user"`
	Bot         string          `json:"bot_id"`
	Team        string          `json:"team"`
	UserTeam    string          `json:"user_team"`
	Channel     string          `json:"channel"`
	ChannelType string          `json:"channel_type"`
	TS          string          `json:"ts"`
	Thread      string          `json:"thread_ts"`
	Edited      *struct{}       `json:"edited"`
	Tab         string          `json:"tab"`
}

func (app identity) callback(p callbackPayload) incoming {
	var e innerEvent
	if json.Unmarshal(p.Event, &e) != nil {
		return incoming{}
	}
	is := app.standingOf(e.UserTeam, p.Shared, p.Team, p.ContextTeam, e.Team)
	switch e.Type {
	case "message", "app_mention":
		return incoming{event: app.message(e, is)}
	case "app_home_opened":
		if e.Tab == "home" {
			return incoming{event: app.newEvent(adapters.EventHome, e.User, is, origin{})}
		}
	case "tokens_revoked", "app_uninstalled":
		return incoming{tokenInDoubt: true}
	}
	return incoming{}
}

// message gives the same event for a mention's message and its app_mention.
func (app identity) message(e innerEvent, is standing) adapters.Event {
	if !app.newFromPerson(e) {
		return adapters.Event{}
	}
	said, shared := e.read(app.user), e.forwarded()
	direct := e.ChannelType == "im" || isDM(e.Channel)
	event := app.newEvent(adapters.EventMessage, e.User, is, origin{Thread: e.Thread, Direct: direct})
	event.ID, event.Text = messageID(e.Channel, e.TS), said.text
	event.Forwarded, event.References = shared.text, slices.Concat(said.references, shared.references)
	event.Place.Channel, event.Place.Thread = e.Channel, e.Thread
	switch {
	case direct:
		event.Direct = true
	case said.toBot || e.Type == "app_mention":
		event.Place.Thread = cmp.Or(e.Thread, e.TS)
	case e.Thread != "" && !said.toOther && said.text+shared.text != "":
		event.Overheard = true
	default:
		return adapters.Event{}
	}
	return event
}

// forwarded reads the messages that were shared in this one. A link's preview is an attachment too.
func (e innerEvent) forwarded() wording {
	var attachments []struct {
		Text   string `json:"text"`
		Shared bool   `json:"is_share"`
	}
	_ = json.Unmarshal(e.Attachments, &attachments) // Most messages have none.
	var texts []string
	for _, attachment := range attachments {
		if attachment.Shared {
			texts = append(texts, attachment.Text)
		}
	}
	return body{Text: strings.Join(texts, "\n")}.read("")
}

func (app identity) newFromPerson(e innerEvent) bool {
	const slackbot = "USLACKBOT"
	spoken := e.Subtype == "" || e.Subtype == "file_share" || e.Subtype == "thread_broadcast" || e.Subtype == "me_message"
	return spoken && e.Edited == nil && e.TS != "" && e.Bot == "" && e.User != app.user && e.User != slackbot
}

type commandPayload struct {
	Text        string `json:"text"`
	Team        string `json:"team_id"`
	Enterprise  string `json:"enterprise_id"`
	Channel     string `json:"channel_id"`
	User        string `json:"user_id"`
	UserName    string `json:"user_name"`
	ResponseURL string `json:"response_url"`
	Trigger     string `json:"trigger_id"`
}

// command ignores the command's name, which whoever installs the app may change.
func (app identity) command(p commandPayload) incoming {
	is := member
	if !app.owns(p.Enterprise) {
		is = app.standingOf("", false, p.Team)
	}
	event := app.newEvent(adapters.EventCommand, p.User, is, origin{ResponseURL: p.ResponseURL})
	said := readMarkup(p.Text, app.user)
	event.From.Name, event.Place.Channel, event.Text, event.References = p.UserName, p.Channel, said.text, said.references
	return incoming{event: event, trigger: p.Trigger}
}
