package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"github.com/countersign-bot/countersign/core/model"
)

// Message is a turn, as every provider takes it.
type Message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// Messages returns the system prompt, if any, and then turns that start with the
// user's and alternate, as Anthropic and many open models' templates demand.
func Messages(system string, turns []model.Message) []Message {
	messages := make([]Message, 0, len(turns)+2)
	if system != "" {
		messages = append(messages, Message{"system", system})
	}
	var previous model.Role
	for _, turn := range turns {
		switch {
		case strings.TrimSpace(turn.Text) == "":
			continue
		case turn.Role == previous:
			messages[len(messages)-1].Content += "\n\n" + turn.Text
			continue
		case previous == "" && turn.Role != model.User:
			messages = append(messages, Message{string(model.User), "(Earlier messages are left out.)"})
		}
		messages, previous = append(messages, Message{string(turn.Role), turn.Text}), turn.Role
	}
	return messages
}

// SystemWithOutput asks for Request.Output in words, for a provider whose own switch refuses ordinary schemas.
func SystemWithOutput(request model.Request) string {
	if len(request.Output) == 0 {
		return request.System
	}
	return request.System + "\n\nAnswer with one JSON object and nothing else. It must fit this JSON Schema:\n" + string(request.Output)
}

// Function describes a tool.
type Function struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

var noParameters = json.RawMessage(`{"type":"object","properties":{}}`)

// Describe fills in what some providers refuse to go without.
func Describe(tool model.Tool) Function {
	function := Function{tool.Name, cmp.Or(tool.Description, tool.Name), tool.Input}
	if len(tool.Input) == 0 {
		function.Parameters = noParameters
	}
	return function
}

// Tool is the nested form of a tool.
type Tool struct {
	Type     string   `json:"type"`
	Function Function `json:"function"`
}

// Tools returns the nested form of each tool.
func Tools(tools []model.Tool) []Tool {
	nested := make([]Tool, len(tools))
	for i, tool := range tools {
		nested[i] = Tool{"function", Describe(tool)}
	}
	return nested
}

// ResponseFormat asks for structured output in Chat Completions.
type ResponseFormat struct {
	Type   string      `json:"type"`
	Schema NamedSchema `json:"json_schema"`
}

// NamedSchema is never strict, because strict mode makes every property required.
type NamedSchema struct {
	Name   string          `json:"name"`
	Schema json.RawMessage `json:"schema"`
	Strict bool            `json:"strict"`
}

// OutputFormat returns nil where the request asks for no structured output.
func OutputFormat(request model.Request) *ResponseFormat {
	if len(request.Output) == 0 {
		return nil
	}
	return &ResponseFormat{"json_schema", NamedSchema{Name: "reply", Schema: request.Output}}
}

// Reply is the model's turn.
type Reply struct {
	Content   Content `json:"content"`
	Refusal   string  `json:"refusal"`
	ToolCalls []struct {
		Function struct {
			Name      string    `json:"name"`
			Arguments Arguments `json:"arguments"`
		} `json:"function"`
	} `json:"tool_calls"`
}

// Response converts a turn that stopped for the given reason. A nil turn is an error.
func (r *Reply) Response(reason string, usage model.Usage) (model.Response, error) {
	response := model.Response{Usage: usage}
	switch err := Stopped(reason); {
	case err != nil:
		return response, err
	case r == nil:
		return response, ErrNoReply
	case r.Refusal != "":
		return response, Stopped("refusal")
	}
	response.Text = string(r.Content)
	for _, call := range r.ToolCalls {
		response.Calls = append(response.Calls, call.Function.Arguments.Call(call.Function.Name))
	}
	return response, nil
}

// Content is text that comes as a string, as null, or as chunks among which is reasoning.
type Content string

// UnmarshalJSON implements json.Unmarshaler.
func (c *Content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(c))
	}
	var chunks []struct{ Type, Text string }
	err := json.Unmarshal(data, &chunks)
	for _, chunk := range chunks {
		if chunk.Type == "text" {
			*c += Content(chunk.Text)
		}
	}
	return err
}

// Arguments come as an object or as a string that holds one. They are never
// decoded here, so numbers keep their digits.
type Arguments []byte

// UnmarshalJSON implements json.Unmarshaler.
func (a *Arguments) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		*a = bytes.Clone(data)
		return nil
	}
	var text string
	err := json.Unmarshal(data, &text)
	*a = Arguments(text)
	return err
}

// Call gives an empty object to a call without arguments, however the provider wrote that.
func (a Arguments) Call(name string) model.Call {
	args := bytes.TrimSpace(a)
	if len(args) == 0 || string(args) == "null" {
		args = []byte("{}")
	}
	return model.Call{Name: name, Args: args}
}
