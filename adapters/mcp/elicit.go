package mcp

import (
	"cmp"
	"context"
	"encoding/json"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/picks"
)

const (
	// From this version on, a server asks by answering the call, and the client calls again.
	roundTripProtocol = "2026-07-28"
	// From this one on, a question can take several answers.
	multiSelectProtocol = "2025-11-25"
	choiceKey           = "option"
)

// handler runs a tool, and puts each choice that comes up to the person where the client can ask them.
func (a *agent) handler(run func(context.Context, json.RawMessage) (core.Result, error)) sdk.ToolHandler {
	return func(ctx context.Context, call *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		var result core.Result
		var err error
		answer, _ := call.Params.InputResponses[choiceKey].(*sdk.ElicitResult)
		if answer != nil && call.Params.RequestState != "" {
			result, err = a.takeChoice(ctx, call.Params.RequestState, answer)
		} else {
			answer = nil
			result, err = run(ctx, call.Params.Arguments)
		}
		for err == nil && result.Status == core.StatusNeedsSelection && !declined(answer) && canElicit(call.ClientCapabilities()) {
			menu := result.Selection
			if menu.Many > 0 && call.ProtocolVersion() < multiSelectProtocol {
				break // The options come back instead.
			} else if call.ProtocolVersion() >= roundTripProtocol {
				return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{choiceKey: question(menu)}, RequestState: menu.ID}, nil
			}
			var unasked error
			if answer, unasked = call.Session.Elicit(ctx, question(menu)); unasked != nil {
				break // The options come back instead.
			}
			result, err = a.takeChoice(ctx, menu.ID, answer)
		}
		if err != nil {
			return nil, a.unavailable(ctx, err)
		}
		return toolResult(result, declined(answer))
	}
}

// declined does not mean that a person said no: some clients that can elicit decline every question unseen.
func declined(answer *sdk.ElicitResult) bool { return answer != nil && answer.Action != "accept" }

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
	IDs    []string `json:"enum,omitempty"`
	Labels []string `json:"enumNames,omitempty"`
	// These are for an array, in place of the last two.
	Items    choiceItems `json:"items,omitzero"`
	MinItems int         `json:"minItems,omitempty"`
	MaxItems int         `json:"maxItems,omitempty"`
}

type choiceItems struct {
	AnyOf []choiceItem `json:"anyOf"`
}

type choiceItem struct {
	ID    string `json:"const"`
	Label string `json:"title"`
}

func oneOf(menu *core.Selection) choiceProperty {
	property := choiceProperty{Type: "string", Title: menu.Title}
	for _, option := range menu.Options {
		property.IDs, property.Labels = append(property.IDs, option.ID), append(property.Labels, option.Label)
	}
	return property
}

func severalOf(menu *core.Selection) choiceProperty {
	var items []choiceItem
	if menu.All != "" {
		items = append(items, choiceItem{menu.All, messages.MCPAllOptions(len(menu.Options)).String()})
	}
	for _, option := range menu.Options {
		items = append(items, choiceItem{option.ID, cmp.Or(option.Label, option.ID)})
	}
	return choiceProperty{Type: "array", Title: menu.Title, Items: choiceItems{items}, MinItems: 1, MaxItems: menu.Many}
}

func question(menu *core.Selection) *sdk.ElicitParams {
	property := oneOf(menu)
	if menu.Many > 0 {
		property = severalOf(menu)
	}
	return &sdk.ElicitParams{Mode: "form", Message: noteIfPartial(menu, messages.Text(menu.Title)), RequestedSchema: choiceSchema{
		Type: "object", Properties: map[string]choiceProperty{choiceKey: property}, Required: []string{choiceKey},
	}}
}

func (a *agent) takeChoice(ctx context.Context, selection string, answer *sdk.ElicitResult) (core.Result, error) {
	if declined(answer) {
		return a.engine.Prompt(ctx, core.PromptRequest{Caller: a.caller, ID: selection})
	}
	chosen, _, _ := picks.Read(map[string]any{choiceKey: answer.Content[choiceKey]}) // The engine refuses an answer that names nothing.
	return a.engine.SelectMany(ctx, core.SelectManyRequest{Caller: a.caller, Selection: selection, Options: chosen[choiceKey]})
}
