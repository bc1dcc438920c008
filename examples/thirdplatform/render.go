package lobby

import (
	"cmp"
	"html"
	"strings"

	"github.com/countersign-bot/countersign/adapters"
)

// Lobby's limits.
const (
	maxHTML    = 1500
	maxChoices = 20
	maxInputs  = 4
)

type message struct {
	ID      string   `json:"id"`
	Room    string   `json:"room"`
	OnlyFor string   `json:"only_for"`
	Nonce   string   `json:"nonce"`
	HTML    string   `json:"html"`
	Buttons []widget `json:"buttons"`
	Menu    string   `json:"menu"`
	Choices []widget `json:"choices"`
}

type dialog struct {
	ID     string   `json:"id"`
	Title  string   `json:"title"`
	Inputs []widget `json:"inputs"`
}

// widget is a button, a choice or a text box.
type widget struct {
	ID    string `json:"id"`
	Label string `json:"label"`
	Value string `json:"value"`
}

var tags = map[adapters.BlockKind]string{
	adapters.BlockHeading: "h1", adapters.BlockQuote: "blockquote", adapters.BlockCode: "pre", adapters.BlockNote: "small",
}

// Markup writes HTML. A bare @ would ping someone.
func (a *Adapter) Markup(block adapters.Block) string {
	var inner strings.Builder
	for _, span := range block.Spans {
		text := strings.ReplaceAll(html.EscapeString(span.Text), "@", "&#64;")
		if span.Bold {
			text = "<b>" + text + "</b>"
		}
		inner.WriteString(text)
	}
	tag := cmp.Or(tags[block.Kind], "p")
	return "<" + tag + ">" + inner.String() + "</" + tag + ">"
}

func (a *Adapter) render(m adapters.Message) message {
	var out message
	for _, block := range m.Blocks {
		out.HTML += a.Markup(block) + "\n"
	}
	for _, button := range m.Buttons {
		out.Buttons = append(out.Buttons, widget{ID: button.ID, Label: button.Label})
	}
	if m.Menu != nil {
		out.Menu = m.Menu.ID
		for _, option := range m.Menu.Options {
			out.Choices = append(out.Choices, widget{ID: option.ID, Label: option.Label})
		}
	}
	return out
}

// renderAck returns the dialog to open, or nil. Lobby has only text boxes, which suit every kind of field.
func renderAck(ack adapters.Ack) *dialog {
	if ack.Form == nil {
		return nil
	}
	out := &dialog{ID: ack.Form.ID, Title: ack.Form.Title}
	for _, field := range ack.Form.Fields {
		out.Inputs = append(out.Inputs, widget{ID: field.ID, Label: field.Label, Value: field.Value})
	}
	return out
}
