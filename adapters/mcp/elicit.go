package mcp

import (
	"context"
	"encoding/json"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

const (
	// From this version on, a server asks by answering the call, and the client calls again.
	roundTripProtocol = "2026-07-28"
	choiceKey         = "option"
)

// handler runs a tool, and puts each choice that comes up to the person where the client can ask them.
func (a *agent) handler(run func(context.Context, json.RawMessage) (core.Result, error)) sdk.ToolHandler {
	return func(ctx context.Context, call *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		var result core.Result
		var err error
		if answer, ok := call.Params.InputResponses[choiceKey].(*sdk.ElicitResult); ok && call.Params.RequestState != "" {
			result, err = a.takeChoice(ctx, call.Params.RequestState, answer)
		} else {
			result, err = run(ctx, call.Params.Arguments)
		}
		for err == nil && result.Status == core.StatusNeedsSelection && canElicit(call.ClientCapabilities()) {
			menu := result.Selection
			if call.ProtocolVersion() >= roundTripProtocol {
				return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{choiceKey: question(menu)}, RequestState: menu.ID}, nil
			}
			answer, unasked := call.Session.Elicit(ctx, question(menu))
			if unasked != nil {
				break // The options come back instead.
			}
			result, err = a.takeChoice(ctx, menu.ID, answer)
		}
		if err != nil {
			return nil, a.unavailable(ctx, err)
		}
		return toolResult(result)
	}
}

func canElicit(client *sdk.ClientCapabilities) bool {
	return client != nil && client.Elicitation != nil && (client.Elicitation.Form != nil || client.Elicitation.URL == nil)
}

type choiceSchema struct {
	Type       string                    `json:"type"`
	Properties map[string]choiceProperty `json:"properties"`
	Required   []string                  `json:"required"`
}

// choiceProperty titles its values with enumNames, which every version with elicitation knows.
type choiceProperty struct {
	Type   string   `json:"type"`
	Title  string   `json:"title"`
	IDs    []string `json:"enum"`
	Labels []string `json:"enumNames"`
}

func question(menu *core.Selection) *sdk.ElicitParams {
	property := choiceProperty{Type: "string", Title: menu.Title}
	for _, option := range menu.Options {
		property.IDs, property.Labels = append(property.IDs, option.ID), append(property.Labels, option.Label)
	}
	return &sdk.ElicitParams{Mode: "form", Message: noteIfPartial(menu, messages.Text(menu.Title)), RequestedSchema: choiceSchema{
		Type: "object", Properties: map[string]choiceProperty{choiceKey: property}, Required: []string{choiceKey},
	}}
}

func (a *agent) takeChoice(ctx context.Context, selection string, answer *sdk.ElicitResult) (core.Result, error) {
	if answer.Action != "accept" {
		return a.engine.Cancel(ctx, core.CancelRequest{Caller: a.caller, Prompt: selection})
	}
	option, _ := answer.Content[choiceKey].(string)
	return a.engine.Select(ctx, core.SelectRequest{Caller: a.caller, Selection: selection, Option: option})
}
