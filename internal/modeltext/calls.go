package modeltext

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// Call is a use of a tool, as a model wrote it.
type Call struct {
	Name string
	// Args are empty, an object, or an object inside a JSON string. They are not checked.
	Args json.RawMessage
}

var (
	// markers are the tags with which the models' templates announce a call.
	markers = regexp.MustCompile(`(?i)</?[|｜]?(?:\w+:)?(?:tool|function)[_▁]?(?:call|use)[^<>]{0,80}>|\[TOOL_(?:CALLS|REQUEST)\]|` +
		`<function=|<invoke name=|<\|(?:python_tag|start_action)\|>|\bto=functions\.|` + "```tool_(?:call|code)")
	// nameBefore ends where a call's arguments begin, in the forms that put its name outside the JSON.
	nameBefore = regexp.MustCompile(`(?:<function=([\w.-]+)>|\[TOOL_CALLS\]\s*([\w.-]+)(?:\[ARGS\])?|<tool_call>\s*([\w.-]+))\s*$`)
	// brokenJSON and inCode are calls that cannot be read: an object that does not parse, and name(field=…).
	brokenJSON = regexp.MustCompile(`\{\s*["']?(?:name|tool|function)["']?\s*:\s*["']([\w.-]+)["']?(\s*,\s*["']?(?:arguments|parameters)\b)?|` +
		`\{\s*["']?(tool_calls|calls|arguments)["']?\s*:\s*[\[{]`)
	inCode = regexp.MustCompile(`\b(\w+)\(\s*(?:\w+\s*[=:]|\{)|^\[?(\w+)\(\)\]?$`)

	nameKeys     = []string{"name", "tool", "tool_name", "function"}
	argumentKeys = []string{"arguments", "parameters", "args", "tool_input", "input"}
	wrapperKeys  = []string{"tool_calls", "calls", "tool_call", "function_call", "function"}
)

// Calls reads the calls in a text that has no reasoning. broken means that there is one that cannot be
// read. With neither, the text is only words. offered are the tools' names, which tell a call from other JSON.
func Calls(text string, offered []string) (calls []Call, broken bool) {
	values := objects(text)
	var words strings.Builder
	from := 0
	for _, value := range values {
		before, object := text[from:value.start], json.RawMessage(text[value.start:value.end])
		if name := nameBefore.FindStringSubmatch(before); name != nil {
			calls = append(calls, Call{strings.Join(name[1:], ""), object})
		} else {
			calls = append(calls, callsIn(object, offered, maxWrappers)...)
		}
		words.WriteString(before + "{}")
		from = value.end
	}
	rest := words.String() + text[from:]
	for _, match := range brokenJSON.FindAllStringSubmatch(rest, -1) {
		if match[2]+match[3] != "" || slices.Contains(offered, match[1]) {
			return nil, true
		}
	}
	if len(calls) > 0 {
		return calls, false
	}
	return nil, slices.ContainsFunc(markers.FindAllStringIndex(rest, -1), func(at []int) bool { return !quoted(rest, span{at[0], at[1]}, nil) }) ||
		slices.ContainsFunc(inCode.FindAllStringSubmatch(rest, -1), func(match []string) bool { return slices.Contains(offered, match[1]+match[2]) })
}

// maxWrappers allows for {"tool_calls": [{"function": {…}}]}.
const maxWrappers = 3

// callsIn reads a call, a list of them, or a wrapper around either.
func callsIn(value json.RawMessage, offered []string, depth int) (calls []Call) {
	var list []json.RawMessage
	var object map[string]json.RawMessage
	if depth < 0 || json.Unmarshal(value, &list) != nil && json.Unmarshal(value, &object) != nil {
		return nil
	}
	if call, ok := asCall(object, offered); ok {
		return []Call{call}
	}
	for _, key := range wrapperKeys {
		if inner, ok := object[key]; ok {
			list = append(list, inner)
		}
	}
	for _, inner := range list {
		calls = append(calls, callsIn(inner, offered, depth-1)...)
	}
	return calls
}

// asCall tells a call from a record that has a name: it has arguments, an offered tool's name and nothing else, any two of the three.
func asCall(object map[string]json.RawMessage, offered []string) (call Call, ok bool) {
	bare := true
	for key, value := range object {
		switch {
		case slices.Contains(argumentKeys, key) && call.Args == nil:
			call.Args = value
		case slices.Contains(nameKeys, key) && call.Name == "" && json.Unmarshal(value, &call.Name) == nil:
		case key != "type" && key != "id":
			bare = false
		}
	}
	call.Name = strings.TrimPrefix(call.Name, "functions.")
	known := slices.Contains(offered, call.Name)
	return call, known && (bare || call.Args != nil) || call.Name != "" && bare && call.Args != nil
}
