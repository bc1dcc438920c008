package playground

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/internal/visible"
)

const (
	mostBody = 256 << 10
	// mostLabel bounds the words by which a trace recalls an act.
	mostLabel = 120
	notTaken  = "The bot could not take that. Please try again."
)

// action is what the page sends: Text, a press of Control on Message, or the form Control with Values.
type action struct {
	As      string            `json:"as"`
	Channel string            `json:"channel"`
	Text    string            `json:"text"`
	Message string            `json:"message"`
	Control string            `json:"control"`
	Option  string            `json:"option"`
	Options []string          `json:"options"`
	Values  map[string]string `json:"values"`
}

func (s *site) serveAct(w http.ResponseWriter, r *http.Request) {
	var a action
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, mostBody)).Decode(&a)
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		http.Error(w, "That is too long. Please send something shorter.", http.StatusRequestEntityTooLarge)
		return
	}
	who, known := s.setting.person(a.As)
	if err != nil || !known || !s.setting.hasChannel(who.Platform, a.Channel) {
		http.Error(w, "That could not be read. Reload the page and try again.", http.StatusBadRequest)
		return
	}
	switch command, rest := commandOf(a.Text); {
	case command == eventCommand && len(s.setting.Hooks) > 0:
		s.playEvent(w, r, rest)
		return
	case command != "" && command != slashCommand:
		http.Error(w, notACommand(command), http.StatusBadRequest)
		return
	}
	event, named, found := s.eventOf(a, who)
	if !found {
		http.Error(w, "That message is no longer here.", http.StatusNotFound)
		return
	}
	named.Words = brief(named.Words)
	s.room.begin(&act{ID: event.ID, Who: who.ID, label: named, channel: a.Channel, control: a.Control})
	if event.Kind == adapters.EventMessage {
		s.room.add(spoken(event, who))
	}
	ack, err := s.platforms[who.Platform].receive(r.Context(), event)
	if err != nil {
		http.Error(w, notTaken, http.StatusServiceUnavailable)
		return
	}
	if ack.Form != nil {
		s.room.noteForm(event.ID, ack.Form.ID)
	}
	answer(w, ack)
}

// eventOf also returns a label, which holds nothing from a form or a command, since that may be secret.
func (s *site) eventOf(a action, who person) (event adapters.Event, named label, found bool) {
	id := newID()
	event = adapters.Event{
		ID: id, Interaction: id, From: adapters.Sender{User: who.user, Name: who.Name},
		Place: adapters.Place{Channel: who.place(a.Channel)}, Direct: a.Channel == directChannel,
	}
	switch command, rest := commandOf(a.Text); {
	case a.Values != nil:
		event.Kind, event.Control, event.Values = adapters.EventSubmit, a.Control, a.Values
		return event, label{Did: "Sent the form"}, true
	case a.Control != "":
		on, found := s.room.find(a.Message, who)
		event.Kind, event.Control, event.Option, event.Options = adapters.EventPress, a.Control, a.Option, a.Options
		event.Message, event.Private = on.ID, on.Private
		return event, pressLabel(on.Content, a), found && on.Channel == a.Channel
	case command == slashCommand:
		event.Kind, event.Text = adapters.EventCommand, rest
		return event, label{Did: "Ran a command"}, true
	}
	event.Kind, event.Text, event.Message = adapters.EventMessage, a.Text, id
	if s.setting.takesSecrets { // No pattern can tell one from other words.
		return event, label{Did: "Sent a message"}, true
	}
	return event, label{"Said", a.Text}, true
}

func pressLabel(on adapters.Message, a action) label {
	for _, button := range on.Buttons {
		if button.ID == a.Control {
			return label{"Pressed", button.Label}
		}
	}
	if on.Menu != nil && on.Menu.Most > 0 {
		return label{Did: "Changed the picks"}
	}
	if on.Menu != nil {
		for _, option := range on.Menu.Options {
			if option.ID == a.Option {
				return label{"Picked", option.Label}
			}
		}
	}
	return label{Did: "Pressed a button"}
}

func spoken(event adapters.Event, who person) message {
	m := message{ID: event.ID, Channel: event.Place.Channel, From: who.ID, platform: who.Platform, act: event.ID}
	m.Content.Blocks = []adapters.Block{{Kind: adapters.BlockParagraph, Spans: []adapters.Span{{Text: visible.Cut(event.Text, mostTraceText)}}}}
	if event.Direct {
		m.Channel, m.onlyFor = directChannel, who.user
	}
	return m
}
