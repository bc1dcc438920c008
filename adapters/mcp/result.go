package mcp

import (
	"encoding/json"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-bot/countersign/adapters/internal/bounded"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

// answer is a result as a model may see it: the HTTP API's shape, without the request.
type answer struct {
	Status       core.Status     `json:"status"`
	Text         string          `json:"text"`
	Data         json.RawMessage `json:"data,omitempty"`
	Missing      []core.Field    `json:"missing,omitempty"`
	Selection    *core.Selection `json:"selection,omitempty"`
	Confirmation *confirmation   `json:"confirmation,omitempty"`
	Error        *core.Failure   `json:"error,omitempty"`
}

type confirmation struct {
	ID           string              `json:"id"`
	State        core.State          `json:"state"`
	Summary      string              `json:"summary"`
	Gate         bool                `json:"gate,omitempty"`
	ApprovedBy   []string            `json:"approved_by"`
	Waiting      []string            `json:"waiting,omitempty"`
	Actions      []core.Action       `json:"actions"`
	ExpiresAt    time.Time           `json:"expires_at"`
	SendAt       time.Time           `json:"send_at,omitzero"`
	Steps        []bounded.AgentStep `json:"steps,omitempty"`
	StepsLeftOut int                 `json:"steps_left_out,omitempty"`
	EndsAt       time.Time           `json:"ends_at,omitzero"`
	Alarm        string              `json:"alarm,omitempty"`
	Undone       bool                `json:"undone,omitempty"`
}

func confirmationOf(card *core.Confirmation) *confirmation {
	shown := &confirmation{
		ID: card.ID, State: card.State, Summary: card.Summary, Gate: card.Gate, ApprovedBy: card.ApprovedBy, Waiting: card.Waiting, Actions: card.Actions,
		ExpiresAt: card.ExpiresAt, SendAt: card.SendAt, EndsAt: card.EndsAt, Alarm: card.Alarm, Undone: card.Undone,
	}
	shown.Steps, shown.StepsLeftOut = bounded.Steps(card.Steps)
	return shown
}

func toolResult(result core.Result, declined bool) (*sdk.CallToolResult, error) {
	out := answer{Status: result.Status, Text: result.Text, Data: bounded.Data(result.Data), Missing: result.Missing, Error: result.Error}
	switch card := result.Confirmation; {
	case card != nil:
		out.Confirmation = confirmationOf(card)
		out.Text = cardText(card).String()
		// Released clients know a single write that is on its way by this status.
		if card.State == core.StateExecuting && len(card.Steps) == 0 {
			out.Status = core.StatusNeedsConfirmation
		}
	case result.Selection != nil:
		out.Selection = bounded.Menu(*result.Selection)
		words := menuText(result.Selection)
		if declined {
			words = messages.Sentences(messages.MCPNotChosen, words)
		}
		out.Text = noteIfPartial(out.Selection, words)
	case result.Status == core.StatusNeedsInput:
		out.Text = missingText(result.Missing).String()
	}
	encoded, err := jsonvalue.Marshal(out)
	if err != nil {
		return nil, err
	}
	return &sdk.CallToolResult{
		Content: []sdk.Content{&sdk.TextContent{Text: string(encoded)}}, StructuredContent: json.RawMessage(encoded),
		IsError: out.Status == core.StatusFailed || out.Status == core.StatusNeedsInput,
	}, nil
}

func menuText(menu *core.Selection) messages.Message {
	switch {
	case menu.Many == 0:
		return messages.MCPSelect(menu.Title, selectTool)
	case menu.All == "":
		return messages.MCPSelectMany(menu.Title, selectTool)
	}
	return messages.Sentences(messages.MCPSelectMany(menu.Title, selectTool), messages.MCPSelectAll(menu.All, len(menu.Options)))
}

func noteIfPartial(menu *core.Selection, words messages.Message) string {
	if menu.Partial {
		words = messages.Lines(words, messages.MenuPartial)
	}
	return words.String()
}

// cardText leaves out the card's notices, which may quote its request.
func cardText(card *core.Confirmation) messages.Message {
	switch card.State {
	case core.StatePending:
		if card.Gate {
			return messages.MCPGatePending(messages.And(messages.Texts(card.Waiting)...), card.Summary, statusTool)
		}
		return messages.MCPPending(messages.And(messages.Texts(card.Waiting)...), card.Summary, statusTool)
	case core.StateScheduled:
		return messages.MCPScheduled(card.Summary, card.SendAt.Format(time.RFC3339))
	case core.StateExecuting:
		return messages.Sentences(messages.MCPExecuting(card.Summary, statusTool), messages.Text(card.Note))
	}
	var ends messages.Message
	if !card.EndsAt.IsZero() {
		ends = messages.MCPEndsAt(card.EndsAt.Format(time.RFC3339))
	}
	return messages.Sentences(messages.MCPState(card.Summary, string(card.State)), messages.Text(card.Note), ends, messages.Text(card.Alarm))
}

func missingText(fields []core.Field) messages.Message {
	names := make([]string, len(fields))
	for i, field := range fields {
		if field.Sensitive {
			return messages.MCPSensitive
		}
		names[i] = field.Name
	}
	return messages.MCPMissing(messages.Join(", ", messages.Texts(names)...))
}
