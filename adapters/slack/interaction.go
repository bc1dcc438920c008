package slack

import (
	"cmp"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/adapters"
)

// interactionPayload is a click or a submitted modal.
type interactionPayload struct {
	Type string `json:"type"`
	User struct {
		ID       string `json:"id"`
		Team     string `json:"team_id"`
		Username string `json:"username"`
	} `json:"user"`
	Team struct {
		ID         string `json:"id"`
		Enterprise string `json:"enterprise_id"`
	} `json:"team"`
	Channel struct {
		ID string `json:"id"`
	} `json:"channel"`
	Container struct {
		Channel   string `json:"channel_id"`
		TS        string `json:"message_ts"`
		Thread    string `json:"thread_ts"`
		Ephemeral bool   `json:"is_ephemeral"`
	} `json:"container"`
	// Message is absent for a click on an ephemeral message.
	Message struct {
		TS     string `json:"ts"`
		Thread string `json:"thread_ts"`
	} `json:"message"`
	View struct {
		Type       string `json:"type"`
		CallbackID string `json:"callback_id"`
		Thread     string `json:"private_metadata"`
		State      struct {
			Values map[string]map[string]controlState `json:"values"`
		} `json:"state"`
	} `json:"view"`
	Actions     []controlState `json:"actions"`
	ResponseURL string         `json:"response_url"`
	Trigger     string         `json:"trigger_id"`
}

type controlState struct {
	ActionID string           `json:"action_id"`
	Value    string           `json:"value"`
	Option   selectedOption   `json:"selected_option"`
	Options  []selectedOption `json:"selected_options"`
	Date     string           `json:"selected_date"`
	DateTime int64            `json:"selected_date_time"`
}

type selectedOption struct {
	Value string `json:"value"`
}

// text is the control's value as a person would type it.
func (c controlState) text() string {
	if c.DateTime != 0 {
		return time.Unix(c.DateTime, 0).UTC().Format(time.RFC3339)
	}
	return cmp.Or(c.Value, c.Option.Value, c.Date, strings.Join(c.picked(), "\n"))
}

func (c controlState) picked() (values []string) {
	for _, option := range c.Options {
		values = append(values, option.Value)
	}
	return values
}

func (app identity) interaction(p interactionPayload) incoming {
	is := app.standingOf(p.User.Team, false, p.Team.ID)
	if p.User.Team == p.Team.ID && app.owns(p.Team.Enterprise) {
		is = member
	}
	var event adapters.Event
	switch {
	case p.Type == "block_actions" && len(p.Actions) > 0:
		event = app.press(p, is)
	case p.Type == "view_submission":
		event = app.submission(p, is)
	}
	if !strings.HasPrefix(event.Control, adapters.ControlPrefix) {
		return incoming{}
	}
	event.From.Name = p.User.Username
	return incoming{event: event, trigger: p.Trigger}
}

func (app identity) press(p interactionPayload, is standing) adapters.Event {
	thread := cmp.Or(p.Container.Thread, p.Message.Thread)
	ts := cmp.Or(p.Container.TS, p.Message.TS)
	if thread == ts {
		thread = "" // A message that has replies names itself as its thread.
	}
	event := app.newEvent(adapters.EventPress, p.User.ID, is, origin{ResponseURL: p.ResponseURL, Thread: thread})
	event.Control, event.Option, event.Options = p.Actions[0].ActionID, p.Actions[0].Option.Value, p.Actions[0].picked()
	if event.Home = p.View.Type == "home"; event.Home {
		return event
	}
	event.Place.Channel, event.Place.Thread = cmp.Or(p.Container.Channel, p.Channel.ID), thread
	if event.Private = p.Container.Ephemeral; event.Place.Channel != "" && ts != "" {
		event.Message = messageID(event.Place.Channel, ts)
	}
	// An ephemeral message can also stand in two people's own conversation.
	event.Direct = isDM(event.Place.Channel) && !event.Private
	return event
}

func (app identity) submission(p interactionPayload, is standing) adapters.Event {
	event := app.newEvent(adapters.EventSubmit, p.User.ID, is, origin{Thread: p.View.Thread})
	event.Control, event.Values = p.View.CallbackID, map[string]string{}
	for field, controls := range p.View.State.Values {
		for _, control := range controls {
			event.Values[field] = control.text()
		}
	}
	return event
}
