package core

import (
	"maps"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/schema"
)

// values are a caller's arguments, sorted into those that will do and those that will not.
type values struct {
	valid    jsonvalue.Object
	problems []schema.Problem
	// blank are the typed fields that were left empty.
	blank []string
}

func (t *turn) readValues(tool *catalog.Tool, args map[string]any, typed map[string]string) (values, error) {
	valid, err := normalize(args, "The values", maxArgsBytes)
	if err != nil {
		return values{}, err
	}
	given := values{valid: valid}
	accepted := tool.Asked
	if t.party.Agent != "" {
		accepted = tool.Offered
	}
	size := 0
	for _, name := range slices.Sorted(maps.Keys(typed)) {
		size += len(typed[name])
		if err := checkArgsSize(size); err != nil {
			return values{}, err
		}
		if strings.TrimSpace(typed[name]) == "" {
			given.blank = append(given.blank, name)
		} else if value, problem := accepted.ReadTyped(name, typed[name], t.now.In(t.catalog.Assistant.Timezone)); problem != nil {
			given.problems = append(given.problems, *problem)
		} else {
			valid[name] = value
		}
	}
	for name := range valid {
		field, declared := tool.Input.Field(name)
		if _, own := accepted.Field(name); declared && !own {
			return values{}, refuseValues([]schema.Problem{{Field: name, Message: notTheCallers(tool, field)}})
		}
	}
	for _, problem := range accepted.CheckSupplied(valid) {
		given.problems = append(given.problems, problem)
		delete(valid, problem.Field)
	}
	return given, nil
}

func notTheCallers(tool *catalog.Tool, field schema.Field) string {
	if _, asked := tool.Asked.Field(field.Name); asked {
		return field.Title + " is sensitive, so only a person can give it, in a private form."
	}
	return field.Title + " is looked up and picked from the API's own records, so leave it out."
}
