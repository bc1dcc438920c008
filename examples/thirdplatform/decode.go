package lobby

import (
	"strings"

	"github.com/countersign-bot/countersign/adapters"
)

// directRoom and a user's id name that user's conversation with the bot.
const directRoom = "dm-"

// event is what Lobby sends. It sends only what is meant for the bot.
type event struct {
	ID string `json:"id"`
	// Type is "say", "click" or "dialog".
	Type    string            `json:"type"`
	User    string            `json:"user"`
	Room    string            `json:"room"`
	Text    string            `json:"text"`
	Message string            `json:"message"`
	Widget  string            `json:"widget"`
	Choice  string            `json:"choice"`
	Inputs  map[string]string `json:"inputs"`
}

func (e event) decode() adapters.Event {
	decoded := adapters.Event{
		ID:      e.ID,
		From:    adapters.Sender{User: e.User},
		Place:   adapters.Place{Channel: e.Room},
		Direct:  strings.HasPrefix(e.Room, directRoom),
		Message: e.Message,
		Control: e.Widget,
		Option:  e.Choice,
		Values:  e.Inputs,
	}
	switch command, isCommand := strings.CutPrefix(e.Text, "/bot "); {
	case e.Type == "click":
		decoded.Kind = adapters.EventPress
	case e.Type == "dialog":
		decoded.Kind = adapters.EventSubmit
	case isCommand:
		decoded.Kind, decoded.Text = adapters.EventCommand, command
	case e.Type == "say":
		decoded.Kind, decoded.Text = adapters.EventMessage, strings.TrimPrefix(e.Text, "@bot ")
	}
	return decoded
}
