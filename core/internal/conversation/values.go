package conversation

import (
	"maps"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/turn"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/schema"
)

// values are a caller's arguments, sorted into those that will do and those that will not.
type values struct {
	valid    jsonvalue.Object
	problems []schema.Problem
	// blank are the typed fields that were left empty.
	blank []string
}

func readValues(t *turn.Turn, tool *catalog.Tool, args map[string]any, typed map[string]string) (values, error) {
	valid, err := turn.Args(args)
	if err != nil {
		return values{}, err
	}
	given := values{valid: valid}
	accepted := tool.Asked
	if t.Caller.Agent != "" {
		accepted = tool.Offered
	}
	size := 0
	for _, name := range slices.Sorted(maps.Keys(typed)) {
		size += len(typed[name])
		if err := turn.CheckArgsSize(size); err != nil {
			return values{}, err
		}
		if strings.TrimSpace(typed[name]) == "" {
			given.blank = append(given.blank, name)
		} else if value, problem := accepted.ReadTyped(name, typed[name], t.LocalNow()); problem != nil {
			given.problems = append(given.problems, *problem)
		} else {
			valid[name] = value
		}
	}
	for _, name := range slices.Sorted(maps.Keys(valid)) {
		field, declared := tool.Input.Field(name)
		if _, own := accepted.Field(name); declared && !own {
			return values{}, refusal.Values([]schema.Problem{{Field: name, Message: notTheCallers(tool, field)}})
		}
	}
	for _, problem := range accepted.CheckSupplied(valid) {
		given.problems = append(given.problems, problem)
		delete(valid, problem.Field)
	}
	return given, nil
}

func notTheCallers(tool *catalog.Tool, field schema.Field) messages.Message {
	if _, asked := tool.Asked.Field(field.Name); asked {
		return messages.SensitiveByAgent(field.Title)
	}
	return messages.FieldIsLookedUp(field.Title)
}

// refuseSensitive refuses a sensitive value that was typed into a message.
func refuseSensitive(tool *catalog.Tool, typed map[string]string) error {
	for _, name := range tool.Sensitive {
		if _, given := typed[name]; given {
			field, _ := tool.Asked.Field(name)
			return refusal.New(refusal.InvalidInput, messages.SensitiveTyped(field.Title))
		}
	}
	return nil
}
