package route

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/modeltext"
)

// replySchema holds arguments as a string, since strict structured output admits no object of unknown keys.
const replySchema = `{"type":"object","properties":{"calls":{"type":"array","items":{"type":"object","properties":{` +
	`"name":{"type":"string","enum":%s},"arguments":{"type":"string"}},"required":["name","arguments"],"additionalProperties":false}},` +
	`"reply":{"type":"string"}},"required":["calls","reply"],"additionalProperties":false}`

// askForJSON offers tools to a model that has no native calls.
func askForJSON(request *model.Request, tools []model.Tool, structured bool) {
	var b strings.Builder
	b.WriteString("\nThe tools on offer:\n")
	for _, tool := range tools {
		fmt.Fprintf(&b, "\n## %s\n%s\nArguments: %s\n", tool.Name, tool.Description, tool.Input)
	}
	arguments := `{"FIELD": "VALUE"}`
	if structured {
		request.Output = fmt.Appendf(nil, replySchema, jsonvalue.Text(namesOf(tools)))
		arguments = fmt.Sprintf("%q", arguments)
	}
	fmt.Fprintf(&b, "\nAnswer with one JSON object and nothing else.\n"+
		`To call a tool: {"calls": [{"name": "TOOL", "arguments": %s}], "reply": ""}`+"\n"+
		`To reply in words: {"calls": [], "reply": "TEXT"}`+"\n", arguments)
	request.System += b.String()
}

// readText finds the calls, or else the words, of a reply that has only text.
func readText(text string, tools []model.Tool, askedForJSON bool) (model.Response, *flaw) {
	response, asAsked := model.Response{Text: modeltext.WithoutReasoning(text)}, true
	if askedForJSON {
		var reply model.Response
		if reply, asAsked = readJSONReply(response.Text); len(reply.Calls) > 0 {
			return reply, nil
		} else if asAsked {
			response.Text = modeltext.WithoutReasoning(reply.Text)
		}
	}
	calls, broken := modeltext.Calls(response.Text, namesOf(tools))
	for _, call := range calls {
		response.Calls = append(response.Calls, model.Call(call))
	}
	switch {
	case !asAsked && len(calls) == 0:
		return model.Response{}, &flaw{reason: "The reply was not the JSON object that was asked for."}
	case broken:
		return model.Response{}, &flaw{reason: "Its text held a call of a tool that could not be read."}
	}
	return response, nil
}

func namesOf(tools []model.Tool) []string {
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = tool.Name
	}
	return names
}

// readJSONReply reads what askForJSON asked for, also inside a code fence or
// after a remark. Text with no object in it is a reply in words.
func readJSONReply(text string) (model.Response, bool) {
	start := strings.IndexByte(text, '{')
	if start < 0 {
		return model.Response{Text: text}, true
	}
	var reply struct {
		Calls []struct {
			Name      string          `json:"name"`
			Arguments json.RawMessage `json:"arguments"`
		} `json:"calls"`
		Reply string `json:"reply"`
	}
	if json.NewDecoder(strings.NewReader(text[start:])).Decode(&reply) != nil || reply.Calls == nil && reply.Reply == "" {
		return model.Response{}, false
	}
	response := model.Response{Text: reply.Reply}
	for _, call := range reply.Calls {
		response.Calls = append(response.Calls, model.Call{Name: call.Name, Args: call.Arguments})
	}
	return response, true
}
