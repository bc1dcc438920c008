// Package anthropic reaches Anthropic's models through the Messages API.
// A model is safe for concurrent use, retries within its timeout, and keeps its key out of errors.
package anthropic

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/alias"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/providers/internal/wire"
)

// Options configure a model. Only Model has no usable zero value.
type Options struct {
	// Model is the provider's name for it.
	Model string
	// APIKey is sent with each request, and appears in no error.
	APIKey string
	// BaseURL defaults to https://api.anthropic.com.
	BaseURL string
	// Timeout bounds one Generate with its retries. The default is a minute.
	Timeout time.Duration
	// MaxTokens bounds a reply, reasoning included. The default is 4,096.
	MaxTokens int
	// Temperature is not sent when nil.
	Temperature *float64
	// ReasoningEffort is sent as the effort, unless empty. "none" turns thinking off.
	ReasoningEffort string
	// NoTools declares that the model has no native tool calls.
	NoTools bool
	// Transport replaces the network.
	Transport http.RoundTripper
}

// The API demands a limit, and some models think within it.
const defaultMaxTokens = 4096

// New returns a model that is safe for concurrent use. It does no I/O.
func New(options Options) model.Model {
	header := wire.Header("")
	header.Set("X-Api-Key", options.APIKey)
	header.Set("Anthropic-Version", "2023-06-01")
	return &wire.Client{
		URL:       wire.Endpoint(cmp.Or(options.BaseURL, "https://api.anthropic.com"), "/v1", "/messages"),
		Header:    header,
		Key:       options.APIKey,
		Timeout:   options.Timeout,
		Transport: options.Transport,
		NoTools:   options.NoTools,
		Format:    format{options},
	}
}

type format struct{ Options }

type messagesRequest struct {
	Model       string         `json:"model"`
	System      string         `json:"system,omitempty"`
	Messages    []wire.Message `json:"messages"`
	Tools       []tool         `json:"tools,omitempty"`
	MaxTokens   int            `json:"max_tokens"`
	Temperature *float64       `json:"temperature,omitempty"`
	Thinking    struct {
		Type string `json:"type"`
	} `json:"thinking,omitzero"`
	OutputConfig struct {
		Effort string `json:"effort"`
	} `json:"output_config,omitzero"`
	Stream bool `json:"stream"`
}

type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Input       json.RawMessage `json:"input_schema"`
}

func (f format) Encode(request model.Request) any {
	out := &messagesRequest{
		Model:       f.Model,
		System:      wire.SystemWithOutput(request),
		Messages:    wire.Messages("", request.Messages),
		MaxTokens:   cmp.Or(f.MaxTokens, defaultMaxTokens),
		Temperature: f.Temperature,
	}
	for _, offered := range request.Tools {
		function := wire.Describe(offered)
		input := alias.Schema(function.Parameters)
		out.Tools = append(out.Tools, tool{function.Name, function.Description, input})
	}
	if f.ReasoningEffort == "none" {
		out.Thinking.Type = "disabled"
	} else {
		out.OutputConfig.Effort = f.ReasoningEffort
	}
	return out
}

type message struct {
	Content []struct {
		Type  string         `json:"type"`
		Text  string         `json:"text"`
		Name  string         `json:"name"`
		Input wire.Arguments `json:"input"`
	} `json:"content"`
	StopReason string `json:"stop_reason"`
	Usage      struct {
		Input      int `json:"input_tokens"`
		CacheWrite int `json:"cache_creation_input_tokens"`
		CacheRead  int `json:"cache_read_input_tokens"`
		Output     int `json:"output_tokens"`
	} `json:"usage"`
}

func (format) Decode(body []byte, request model.Request) (model.Response, error) {
	var answer message
	if err := json.Unmarshal(body, &answer); err != nil {
		return model.Response{}, err
	}
	used := answer.Usage
	response := model.Response{Usage: model.Usage{Input: used.Input + used.CacheWrite + used.CacheRead, Output: used.Output}}
	if err := wire.Stopped(answer.StopReason); err != nil {
		return response, err
	}
	if answer.Content == nil {
		return response, wire.ErrNoReply
	}
	for _, block := range answer.Content {
		switch block.Type {
		case "text":
			response.Text += block.Text
		case "tool_use":
			response.Calls = append(response.Calls, withoutAliases(block.Input.Call(block.Name), request.Tools))
		}
	}
	return response, nil
}

func withoutAliases(call model.Call, tools []model.Tool) model.Call {
	i := slices.IndexFunc(tools, func(tool model.Tool) bool { return tool.Name == call.Name })
	var args map[string]any
	if i >= 0 && !bytes.Equal(alias.Schema(tools[i].Input), tools[i].Input) && jsonvalue.Unmarshal(call.Args, &args) == nil {
		call.Args = jsonvalue.Encode(alias.Restore(tools[i].Input, args))
	}
	return call
}
