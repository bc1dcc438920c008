package route

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

const maxSkipped = 10

// A flaw is why a model's reply did not pass.
type flaw struct {
	reason string
	// usable means that the decision stands without its invalid values.
	usable bool
}

func (f *flaw) instructions() string {
	return "\nYour first reply to the latest message was not accepted. " + f.reason +
		"\nReply again. Leave out a value that the person gave wrongly or not at all; never replace it with one of your own.\n"
}

// check turns a reply into a decision, trusting nothing in it.
func (t turn) check(response model.Response) (Decision, *flaw) {
	if len(response.Calls) == 0 {
		return Decision{Kind: NoTool, Text: strings.TrimSpace(response.Text)}, nil
	}
	call := response.Calls[0]
	decision, ok := t.target(call.Name)
	if !ok {
		return Decision{}, &flaw{reason: "It called a tool that is not on offer."}
	}
	args, ok := readArgs(call.Args)
	if !ok {
		return Decision{}, &flaw{reason: "The arguments for " + call.Name + " were not a JSON object."}
	}
	decision.Skipped = t.skipped(response.Calls)
	if decision.Kind == Choose {
		number, err := strconv.Atoi(jsonvalue.Text(args["option"]))
		if err != nil || number < 1 || number > len(t.Pending.Options) {
			return Decision{}, &flaw{reason: fmt.Sprintf("%s takes an option from 1 to %d.", chooseName, len(t.Pending.Options))}
		}
		decision.Option = number - 1
		return decision, nil
	}
	args = t.tidy(decision.Tool, offeredOnly(decision.Tool, args))
	rounded := t.dropRounded(decision.Tool, args) // The server did that, and would do it again in a repair.
	invalid := dropInvalid(decision.Tool, args)
	decision.Args, decision.Problems = args, slices.Concat(invalid, rounded)
	if len(invalid) > 0 {
		return decision, &flaw{usable: true, reason: "In the call of " + call.Name + ": " + messages.Sentences(invalid...).String()}
	}
	return decision, nil
}

// target finds what a name on offer stands for.
func (t turn) target(name string) (Decision, bool) {
	switch {
	case name == amendName && t.Pending.amendable():
		return Decision{Kind: Amend, Tool: t.Pending.Tool}, true
	case name == chooseName && t.Pending.hasMenu():
		return Decision{Kind: Choose, Tool: t.Pending.Tool}, true
	}
	at := slices.IndexFunc(t.candidates, func(tool *catalog.Tool) bool { return tool.Name == name })
	if at < 0 {
		return Decision{}, false
	}
	return Decision{Kind: Call, Tool: t.candidates[at]}, true
}

// skipped names the calls after the first. One that repeats it, or that was not on offer, is no loss.
func (t turn) skipped(calls []model.Call) []messages.Message {
	var titles []messages.Message
	for _, call := range calls[1:] {
		further, ok := t.target(call.Name)
		if !ok || call.Name == calls[0].Name && bytes.Equal(call.Args, calls[0].Args) {
			continue
		}
		switch further.Kind {
		case Choose:
			titles = append(titles, messages.SkippedPick)
		case Amend:
			titles = append(titles, messages.SkippedChange(further.Tool.Title))
		default:
			titles = append(titles, messages.Text(further.Tool.Title))
		}
	}
	return titles[:min(len(titles), maxSkipped)]
}

// readArgs takes an object, an object written inside a JSON string, or nothing at all.
func readArgs(raw []byte) (args map[string]any, ok bool) {
	var inner string
	if jsonvalue.Unmarshal(raw, &inner) == nil {
		raw = []byte(inner)
	}
	if len(bytes.TrimSpace(raw)) == 0 {
		return nil, true
	}
	err := jsonvalue.Unmarshal(raw, &args)
	return args, err == nil
}

// dropInvalid deletes the values that do not pass, and says what was wrong with them.
func dropInvalid(tool *catalog.Tool, args map[string]any) (problems []messages.Message) {
	// Models write null for what they do not know.
	maps.DeleteFunc(args, func(name string, value any) bool {
		return value == nil && len(tool.Offered.CheckSupplied(map[string]any{name: nil})) > 0
	})
	for _, problem := range tool.Offered.CheckSupplied(args) {
		problems = append(problems, problem.Message)
		if problem.Field == "" {
			clear(args)
		}
		delete(args, problem.Field)
	}
	return problems
}

// offeredOnly copies the arguments that a model may see or give.
func offeredOnly(tool *catalog.Tool, args map[string]any) map[string]any {
	kept := make(map[string]any, len(args))
	for name, value := range args {
		if !withheld(tool, name) {
			kept[name] = value
		}
	}
	return kept
}

// withheld reports whether a field is sensitive or owned by a lookup.
func withheld(tool *catalog.Tool, name string) bool {
	return slices.Contains(tool.Sensitive, name) || slices.Contains(tool.Filled(), name)
}
