package openai

import (
	"encoding/json"

	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/providers/internal/wire"
)

// minOutputTokens is the lowest limit that the Responses API takes.
const minOutputTokens = 16

type responses struct{ Options }

type responsesRequest struct {
	Model        string         `json:"model"`
	Instructions string         `json:"instructions,omitempty"`
	Input        []wire.Message `json:"input"`
	Tools        []flatTool     `json:"tools,omitempty"`
	Text         struct {
		Format *textFormat `json:"format"`
	} `json:"text,omitzero"`
	MaxTokens   int      `json:"max_output_tokens,omitempty"`
	Temperature *float64 `json:"temperature,omitempty"`
	Reasoning   struct {
		Effort string `json:"effort"`
	} `json:"reasoning,omitzero"`
	// Store is sent as false, or OpenAI keeps the exchange.
	Store  bool `json:"store"`
	Stream bool `json:"stream"`
}

type flatTool struct {
	Type string `json:"type"`
	wire.Function
	// Strict is sent as false, or the server may turn it on and the model invents optional values.
	Strict bool `json:"strict"`
}

type textFormat struct {
	Type string `json:"type"`
	wire.NamedSchema
}

func (f responses) Encode(request model.Request) any {
	out := &responsesRequest{
		Model:        f.Model,
		Instructions: request.System,
		Input:        wire.Messages("", request.Messages),
		Temperature:  f.Temperature,
	}
	out.Reasoning.Effort = f.ReasoningEffort
	if f.MaxTokens > 0 {
		out.MaxTokens = max(f.MaxTokens, minOutputTokens)
	}
	for _, tool := range request.Tools {
		out.Tools = append(out.Tools, flatTool{Type: "function", Function: wire.Describe(tool)})
	}
	if format := wire.OutputFormat(request); format != nil {
		out.Text.Format = &textFormat{format.Type, format.Schema}
	}
	return out
}

type responsesAnswer struct {
	Status     string `json:"status"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Output []struct {
		Type      string         `json:"type"`
		Name      string         `json:"name"`
		Arguments wire.Arguments `json:"arguments"`
		Content   []struct {
			Type string `json:"type"`
			Text string `json:"text"`
		} `json:"content"`
	} `json:"output"`
	Usage struct {
		Input  int `json:"input_tokens"`
		Output int `json:"output_tokens"`
	} `json:"usage"`
}

func (responses) Decode(body []byte, _ model.Request) (model.Response, error) {
	var answer responsesAnswer
	if err := json.Unmarshal(body, &answer); err != nil {
		return model.Response{}, err
	}
	response := model.Response{Usage: model.Usage(answer.Usage)}
	if err := wire.Stopped(answer.Incomplete.Reason); err != nil {
		return response, err
	}
	if answer.Output == nil || answer.Status != "completed" && answer.Status != "" {
		return response, wire.ErrNoReply
	}
	for _, item := range answer.Output {
		if item.Type == "function_call" {
			response.Calls = append(response.Calls, item.Arguments.Call(item.Name))
		}
		for _, part := range item.Content {
			switch part.Type {
			case "output_text":
				response.Text += part.Text
			case "refusal":
				return response, wire.Stopped(part.Type)
			}
		}
	}
	return response, nil
}
