package route_test

import (
	"testing"

	"github.com/countersign-bot/countersign/core/internal/route"
	"github.com/countersign-bot/countersign/core/model"
)

const tickets = preamble + `
  add_ticket:
    description: Add a ticket.
    input:
      type: object
      $defs:
        task: {type: object, properties: {hours: {type: number}, note: {type: string}, parts: {type: array, items: {$ref: "#/$defs/task"}}}}
      properties:
        title: {type: string}
        hours: {type: integer}
        urgent: {type: boolean}
        tags: {type: array, items: {type: string}}
        risk: {enum: [none, high]}
        level: {enum: [1, 2]}
        ref: {type: [integer, string]}
        limit: {anyOf: [{const: all}, {type: integer}]}
        task: {$ref: "#/$defs/task"}
        counts: {type: object, additionalProperties: {type: integer}}
        pair: {type: array, prefixItems: [{type: string}, {type: integer}]}
        ids: {type: array, items: {type: integer}}
    request: {api: api, method: POST, path: /tickets}
`

func TestValuesFromSmallModels(t *testing.T) {
	t.Parallel()
	router := route.New(compile(t, tickets))
	for _, c := range []struct {
		message, args, want string
		requests            int
	}{
		{"", `{"title":"20","hours":"20","urgent":"true","tags":"[\"web\",\"7\"]"}`, `{"hours":20,"tags":["web","7"],"title":"20","urgent":true} 0`, 1},
		{"", `{"level":"2","ref":"20","limit":"5","counts":{"a":"1"},"pair":["1","2"]}`, `{"counts":{"a":1},"level":2,"limit":5,"pair":["1",2],"ref":"20"} 0`, 1},
		{"", `{"task":"{\"note\":\"1\",\"parts\":[{\"hours\":\"1.10\"}]}"}`, `{"task":{"note":"1","parts":[{"hours":1.10}]}} 0`, 1},
		{"", `{"hours":"20.5","urgent":"yes","tags":"web","level":"02","limit":"5 6","ids":"7"}`, `{} 6`, 2},

		{"add a ticket nonetheless", `{"title":"None","hours":"N/A","ref":" ","limit":"null","tags":["<tag>"],"task":{"note":"unknown"}}`, `{} 0`, 1},
		{"", `{"tags":["web","unknown"],"risk":"none","ids":[],"pair":["<name>",2]}`, `{"ids":[],"risk":"none","tags":["web"]} 0`, 1},
		{`call it Unknown, ref "", tag <br>`, `{"title":"unknown","ref":"","tags":["<br>"]}`, `{"ref":"","tags":["<br>"],"title":"unknown"} 0`, 1},
		{"", `{"title":"<@U1>","ref":"unknown error"}`, `{"ref":"unknown error","title":"<@U1>"} 0`, 1},

		{"for 1234567890123456789", `{"hours":1234567890123456800,"title":"t"}`, `{"title":"t"} 1`, 1},
		{"for 1234567890123456789", `{"hours":1234567890123456789}`, `{"hours":1234567890123456789} 0`, 1},
		{"for 9007199254740993", `{"ids":[1,9007199254740992]}`, `{} 1`, 1},
		{"for 123456789012345678901234", `{"task":{"hours":1.2345678901234568e+23},"hours":12345678901234567890}`, `{} 2`, 1},
		{"for -٩٠٠٧١٩٩٢٥٤٧٤٠٩٩٣ and 1,234,567,890,123,456,789", `{"ids":[-9007199254740993,"1234567890123456789"]}`, `{"ids":[-9007199254740993,1234567890123456789]} 0`, 1},
		{"for that one", `{"ids":[7777777777777777777,9007199254740991]}`, `{"ids":[7777777777777777777,9007199254740991]} 0`, 1},
	} {
		m := native(calls("add_ticket", c.args))
		history := []model.Message{{Role: model.User, Text: "who"}, {Role: model.Assistant, Text: "ID: 7777777777777777777\nOwner: unknown"}}
		got := summary(router.Route(t.Context(), route.Input{Message: c.message, Model: m, History: history}))
		if want := "call add_ticket " + c.want + " []"; got != want || len(m.requests) != c.requests {
			t.Errorf("%s:\n got %s after %d requests\nwant %s after %d", c.args, got, len(m.requests), want, c.requests)
		}
	}
}

func TestCallsAndReasoningInText(t *testing.T) {
	t.Parallel()
	const (
		args = `{"title": "Fix login"}`
		call = `{"name": "add_ticket", "arguments": ` + args + `}`
	)
	router := route.New(compile(t, tickets))
	for want, texts := range map[string][]string{
		`call add_ticket {"title":"Fix login"} 0 []`: {
			call, "<tool_call>" + call + "</tool_call>", "Sure {really}.\n<tool_call>\n" + call, "Here:\n```json\n" + call + "\n```",
			`<|python_tag|>{"type": "function", "name": "add_ticket", "parameters": ` + args + `}`, "[TOOL_CALLS][" + call + "]",
			"[TOOL_CALLS]add_ticket[ARGS]" + args, "<function=add_ticket>" + args + "</function>",
			`{"tool_calls": [{"id": "1", "function": {"name": "add_ticket", "arguments": "{\"title\": \"Fix login\"}"}}]}`,
			`Maybe {"name": "add_ticket", "arguments": {"title": "No"}}?</think>` + call,
		},
		`call add_ticket {"title":"a <think>b</think> c"} 0 []`: {`{"name": "add_ticket", "arguments": {"title": "a <think>b</think> c"}}`},
		"malformed": {
			"<tool_call>" + call[:len(call)-1], "I will. " + call[:40], `{'name': 'drop_all', 'arguments': {}}`, `{"name": "drop_all", "arguments": {}}`,
			"<function=drop_all>{}</function>", "<function=add_ticket><parameter=title>Fix</parameter></function>", `[add_ticket(title="Fix")]`,
			"<tool_call>" + args + "</tool_call>", "[TOOL_CALLS]", `{"name": "add_ticket", "arguments": 7}`, "<｜tool▁calls▁begin｜>add_ticket",
		},
		"say Hello.": {
			"They only greet me.</think>Hello.", "<thinking>Hm.</thinking>Hello.", "[THINK]Hm.[/THINK]\nHello.", "<think>a</think>Hel<THINK>b</THINK>lo.",
			"<think>" + call + "</think>Hello.", "<tool_call>" + call + "</tool_call></think>Hello.", "Hello.\n<think>" + call,
			"<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Hello.",
		},
	} {
		for _, text := range texts {
			for _, tools := range []bool{true, false} {
				m := native(model.Response{Text: text})
				m.capabilities.Tools = tools
				if got := summary(router.Route(t.Context(), route.Input{Message: "hi", Model: m})); got != want {
					t.Errorf("%s, with native tools %t:\n got %s\nwant %s", text, tools, got, want)
				}
			}
		}
	}
	for _, text := range []string{
		`Send {"name": "Ada", "team": "Web"} to it.`, `{"name": "nightly", "parameters": {"a": 1}, "status": "green"}`, `[{"id": 1}, {"id": 2}]`,
		"Use add_ticket (it needs a title).", "It prints `</think>` and `<tool_call>`.", "In {braces}, or {\"half\":",
	} {
		if got := summary(router.Route(t.Context(), route.Input{Message: "hi", Model: native(model.Response{Text: text})})); got != "say "+text {
			t.Errorf("%s: got %s", text, got)
		}
	}
}
