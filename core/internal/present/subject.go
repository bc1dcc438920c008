package present

import (
	"maps"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/listing"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
)

// findSubject returns the list or the record that an answer is about and, where
// nothing is declared, what an envelope says beside its list, such as a total.
func findSubject(declared *catalog.Response, env *expr.Env) (subject any, beside map[string]any, err error) {
	if declared.Items != nil {
		if subject, _, err = declared.Items.Value(env); subject == nil {
			subject = []any{}
		}
		return subject, nil, err
	}
	object, ok := env.Body.(map[string]any)
	if !ok {
		return env.Body, nil, nil
	}
	record := unwrap(object)
	list, found := listing.Main(listing.All(object))
	if len(declared.Show) > 0 {
		candidates := []any{object, record}
		if found {
			candidates = append(candidates, list.Items)
		}
		best := slices.MaxFunc(candidates, func(a, b any) int { return countShown(a, declared.Show) - countShown(b, declared.Show) })
		if found && len(list.Items) == 0 && countShown(best, declared.Show) == 0 {
			best = list.Items
		}
		return best, nil, nil
	}
	if !found || hasIdentity(record) {
		return record, nil, nil
	}
	beside = maps.Clone(object)
	maps.DeleteFunc(beside, func(key string, _ any) bool { return key == list.Path[0] || isEnvelopeKey(key) })
	if list.Aside() || !list.Records() && !list.Usual() && !onlyCounts(beside) {
		return record, nil, nil
	}
	return list.Items, beside, nil
}

// unwrap opens wrappers such as {"data": {"order": {…}}}.
func unwrap(object map[string]any) map[string]any {
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(object)), isEnvelopeKey)
	if len(keys) == 1 {
		if inner, ok := object[keys[0]].(map[string]any); ok {
			return unwrap(inner)
		}
	}
	return object
}

var envelopeWords = []string{
	"page", "pages", "paging", "pagination", "cursor", "offset", "limit", "next", "previous", "prev",
	"more", "links", "meta", "object", "ok", "success", "incomplete",
}

func isEnvelopeKey(key string) bool { return hasWord(key, envelopeWords) }

func onlyCounts(fields map[string]any) bool {
	for key := range fields {
		if !hasWord(key, []string{"total", "count", "size"}) {
			return false
		}
	}
	return true
}

// hasIdentity tells a record that holds a list, such as an order, from an envelope.
func hasIdentity(object map[string]any) bool {
	return slices.ContainsFunc([]string{"id", "_id", "uuid", "number", "name", "title"}, func(key string) bool { return object[key] != nil })
}

func countShown(value any, show []string) int {
	count := 0
	for _, path := range show {
		if !isEmpty(lookup(value, path)) {
			count++
		}
	}
	return count
}

// lookup follows a dotted path, through lists too. A key may itself hold dots.
func lookup(value any, path string) any {
	switch value := value.(type) {
	case []any:
		var found []any
		for _, item := range value {
			if inner := lookup(item, path); inner != nil {
				found = append(found, inner)
			}
		}
		return found
	case map[string]any:
		if whole, ok := value[path]; ok {
			return whole
		}
		for key, inner := range value {
			if rest, ok := below(path, key); ok {
				if found := lookup(inner, rest); found != nil {
					return found
				}
			}
		}
	}
	return nil
}

// keep returns only what the paths name, in the value's own shape.
func keep(value any, paths []string) any {
	switch value := value.(type) {
	case []any:
		kept := make([]any, len(value))
		for i, item := range value {
			kept[i] = keep(item, paths)
		}
		return kept
	case map[string]any:
		kept := make(map[string]any, len(paths))
		for key, inner := range value {
			var deeper []string
			for _, path := range paths {
				if rest, ok := below(path, key); ok {
					deeper = append(deeper, rest)
				}
			}
			if slices.Contains(paths, key) {
				kept[key] = inner
			} else if len(deeper) > 0 {
				kept[key] = keep(inner, deeper)
			}
		}
		return kept
	}
	return nil
}

func below(path, key string) (string, bool) {
	rest, ok := strings.CutPrefix(path, key)
	if !ok {
		return "", false
	}
	return strings.CutPrefix(rest, ".")
}
