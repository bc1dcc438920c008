// Package alias gives other names to the arguments that Claude refuses, such as ids[], and takes them back.
package alias

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

var (
	acceptedName = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)
	refusedRun   = regexp.MustCompile(`[^a-zA-Z0-9_.-]+`)
)

// maxStem leaves room for a number within the 64 characters.
const maxStem = 56

// aliases mirrors one place in the arguments; a list shares it with its items.
type aliases struct {
	// original holds each name in use at this place, with the name that it stands for.
	original map[string]string
	below    map[string]*aliases
}

func newAliases() *aliases {
	return &aliases{original: map[string]string{}, below: map[string]*aliases{}}
}

// Schema has only names that are accepted.
func Schema(input json.RawMessage) json.RawMessage {
	renamed, _ := withAliases(input)
	return renamed
}

// Restore gives free-form arguments that follow [Schema] the names of input.
func Restore(input json.RawMessage, args map[string]any) map[string]any {
	if _, root := withAliases(input); root != nil {
		args, _ = root.restore(args).(map[string]any)
	}
	return args
}

// withAliases returns the schema itself, and no aliases, where every name is accepted.
func withAliases(input json.RawMessage) (json.RawMessage, *aliases) {
	var schema any
	root := newAliases()
	if jsonvalue.Unmarshal(input, &schema) != nil || !root.rename(schema) {
		return input, nil
	}
	return json.RawMessage(jsonvalue.Text(schema)), root
}

// rename changes a schema in place, and reports whether it had to.
func (a *aliases) rename(node any) (changed bool) {
	switch node := node.(type) {
	case []any:
		for _, branch := range node {
			changed = a.rename(branch) || changed
		}
	case map[string]any:
		changed = a.renameProperties(node)
		for _, keyword := range []string{"items", "prefixItems", "anyOf", "oneOf", "allOf"} {
			changed = a.rename(node[keyword]) || changed
		}
	}
	return changed
}

func (a *aliases) renameProperties(schema map[string]any) (changed bool) {
	properties, _ := schema["properties"].(map[string]any)
	required, _ := schema["required"].([]any)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		property, alias := properties[name], a.choose(name, properties)
		if a.below[alias] == nil {
			a.original[alias], a.below[alias] = name, newAliases()
		}
		changed = a.below[alias].rename(property) || changed
		if alias == name {
			continue
		}
		changed = true
		delete(properties, name)
		properties[alias] = property
		// DateSent< and DateSent> would otherwise differ only by a number.
		if described, ok := property.(map[string]any); ok {
			described["description"] = "Stands for " + strconv.Quote(name) + ". " + jsonvalue.Text(described["description"])
		}
		if i := slices.Index(required, any(name)); i >= 0 {
			required[i] = alias
		}
	}
	return changed
}

func (a *aliases) choose(name string, siblings map[string]any) string {
	if acceptedName.MatchString(name) {
		return name
	}
	stem := refusedRun.ReplaceAllString(name, "_")
	stem = stem[:min(len(stem), maxStem)]
	for n := 1; ; n++ {
		alias := stem + strconv.Itoa(n)
		_, sibling := siblings[alias]
		if owner, taken := a.original[alias]; !sibling && (!taken || owner == name) {
			return alias
		}
	}
}

func (a *aliases) restore(value any) any {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			value[i] = a.restore(item)
		}
	case map[string]any:
		restored := make(map[string]any, len(value))
		for key, item := range value {
			if below := a.below[key]; below != nil {
				key, item = a.original[key], below.restore(item)
			}
			restored[key] = item
		}
		return restored
	}
	return value
}
