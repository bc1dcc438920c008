package wire

import (
	"encoding/json"

	"github.com/countersign-bot/countersign/core/model"
)

// Completions is the Chat Completions format, holding the settings that go with every request.
type Completions struct {
	Model string `json:"model"`
	// OpenAI's reasoning models refuse the first name for the limit, and Mistral the second.
	MaxTokens           int      `json:"max_tokens,omitempty"`
	MaxCompletionTokens int      `json:"max_completion_tokens,omitempty"`
	Temperature         *float64 `json:"temperature,omitempty"`
	ReasoningEffort     string   `json:"reasoning_effort,omitempty"`
	Store               *bool    `json:"store,omitempty"`
}

// Encode implements [Format].
func (c Completions) Encode(request model.Request) any {
	return &struct {
		Completions
		Messages       []Message       `json:"messages"`
		Tools          []Tool          `json:"tools,omitempty"`
		ResponseFormat *ResponseFormat `json:"response_format,omitempty"`
		Stream         bool            `json:"stream"`
	}{c, Messages(request.System, request.Messages), Tools(request.Tools), OutputFormat(request), false}
}

// Decode implements [Format].
func (Completions) Decode(body []byte, _ model.Request) (model.Response, error) {
	var completion struct {
		Choices []struct {
			Message      *Reply `json:"message"`
			FinishReason string `json:"finish_reason"`
		} `json:"choices"`
		Usage struct {
			Input  int `json:"prompt_tokens"`
			Output int `json:"completion_tokens"`
		} `json:"usage"`
	}
	if err := json.Unmarshal(body, &completion); err != nil {
		return model.Response{}, err
	}
	if len(completion.Choices) == 0 {
		return model.Response{}, ErrNoReply
	}
	choice := completion.Choices[0]
	return choice.Message.Response(choice.FinishReason, model.Usage(completion.Usage))
}
