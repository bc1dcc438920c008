// Package picks reads the records that a program names for a tool's lookups.
package picks

import (
	"maps"
	"slices"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

// Read takes a lookup's name to an id, or to a list of ids. A number keeps its digits, and a null is as if left out.
// If ok is false, unfit is the lookup whose value is none of these.
func Read(given map[string]any) (ids map[string][]string, unfit string, ok bool) {
	for _, lookup := range slices.Sorted(maps.Keys(given)) {
		if given[lookup] == nil {
			continue
		}
		list, isList := given[lookup].([]any)
		if !isList {
			list = []any{given[lookup]}
		}
		if len(list) == 0 || slices.ContainsFunc(list, func(id any) bool { return !jsonvalue.IsScalar(id) }) {
			return nil, lookup, false
		}
		if ids == nil {
			ids = map[string][]string{}
		}
		for _, id := range list {
			ids[lookup] = append(ids[lookup], jsonvalue.Text(id))
		}
	}
	return ids, "", true
}
