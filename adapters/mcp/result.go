package mcp

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

// These keep a model's input bounded.
const (
	maxData    = 16 << 10
	maxOptions = 100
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
	ID         string     `json:"id"`
	State      core.State `json:"state"`
	Summary    string     `json:"summary"`
	ApprovedBy []string   `json:"approved_by"`
	Waiting    []string   `json:"waiting,omitempty"`
	ExpiresAt  time.Time  `json:"expires_at"`
}

func toolResult(result core.Result) (*sdk.CallToolResult, error) {
	out := answer{Status: result.Status, Text: result.Text, Data: result.Data, Missing: result.Missing, Error: result.Error}
	if len(out.Data) > maxData {
		out.Data = nil
	}
	switch card := result.Confirmation; {
	case card != nil:
		out.Confirmation = &confirmation{card.ID, card.State, card.Summary, card.ApprovedBy, card.Waiting, card.ExpiresAt}
		out.Text = cardText(card)
		if card.State == core.StateExecuting {
			out.Status = core.StatusNeedsConfirmation
		}
	case result.Selection != nil:
		menu := *result.Selection
		if len(menu.Options) > maxOptions {
			menu.Options, menu.Partial = menu.Options[:maxOptions], true
		}
		out.Selection = &menu
		out.Text = fmt.Sprintf("%s. Nothing was done yet: call %s with this selection's id and one option.", menu.Title, selectTool)
	case result.Status == core.StatusNeedsInput:
		out.Text = missingText(result.Missing)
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

// cardText leaves out the card's notices, which may quote its request.
func cardText(card *core.Confirmation) string {
	switch card.State {
	case core.StatePending:
		return fmt.Sprintf("Waiting for approval by %s: %s. Nothing has been sent, and you cannot approve it. Call %s to wait for the outcome.",
			strings.Join(card.Waiting, " and "), card.Summary, statusTool)
	case core.StateExecuting:
		return fmt.Sprintf("Approved and being sent: %s. Call %s to wait for the outcome.", card.Summary, statusTool)
	}
	return strings.TrimSpace(fmt.Sprintf("%s: %s. %s", card.Summary, card.State, card.Note))
}

func missingText(fields []core.Field) string {
	names := make([]string, len(fields))
	for i, field := range fields {
		if field.Sensitive {
			return "This tool needs a sensitive value, which only a person can give, in their chat."
		}
		names[i] = field.Name
	}
	return "Nothing was done. Call the tool again, with these arguments too: " + strings.Join(names, ", ") + "."
}
