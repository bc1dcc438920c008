// Package listing finds the list of records in an API's answer, so that pages are
// joined where results are shown from. It never changes the answer that it is given.
package listing

import (
	"maps"
	"slices"
	"strings"
)

// List is an array and the keys that lead to it. The body itself has no keys.
type List struct {
	Path  []string
	Items []any
}

// Envelopes are shallow; anything deeper belongs to a record.
const maxDepth = 4

// All returns the arrays that are reached through objects alone, in key order.
func All(body any) []List { return collect(body, nil) }

func collect(value any, path []string) []List {
	switch value := value.(type) {
	case []any:
		return []List{{Path: path, Items: value}}
	case map[string]any:
		if len(path) == maxDepth {
			return nil
		}
		var lists []List
		for _, key := range slices.Sorted(maps.Keys(value)) {
			lists = append(lists, collect(value[key], append(slices.Clip(path), key))...)
		}
		return lists
	}
	return nil
}

var (
	usualNames = []string{"data", "items", "results", "records", "values", "value", "entries", "hits", "rows", "nodes", "edges"}
	asideNames = []string{"errors", "warnings", "links", "_links", "meta", "included", "columns"}
)

// Main picks the list that an answer is most likely about.
func Main(lists []List) (List, bool) {
	if len(lists) == 0 {
		return List{}, false
	}
	return slices.MaxFunc(lists, func(a, b List) int { return slices.Compare(a.rank(), b.rank()) }), true
}

// Usual reports whether the list is the body, or has a name that envelopes commonly use.
func (l List) Usual() bool {
	return len(l.Path) == 0 || slices.Contains(usualNames, strings.ToLower(l.Path[len(l.Path)-1]))
}

// Records reports whether the list holds objects.
func (l List) Records() bool {
	if len(l.Items) == 0 {
		return false
	}
	_, ok := l.Items[0].(map[string]any)
	return ok
}

// Aside reports whether the list is one that answers carry beside their subject.
func (l List) Aside() bool {
	return slices.ContainsFunc(l.Path, func(key string) bool { return slices.Contains(asideNames, strings.ToLower(key)) })
}

func (l List) rank() []int {
	return []int{score(!l.Aside()), score(l.Usual()), score(l.Records()), -len(l.Path), len(l.Items)}
}

func score(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// At returns the value that a path leads to, or nil.
func At(body any, path []string) any {
	for _, key := range path {
		object, _ := body.(map[string]any)
		body = object[key]
	}
	return body
}

// With returns a copy of body that has value at the path.
func With(body any, path []string, value any) any {
	if len(path) == 0 {
		return value
	}
	object, _ := body.(map[string]any)
	out := make(map[string]any, len(object)+1)
	maps.Copy(out, object)
	out[path[0]] = With(object[path[0]], path[1:], value)
	return out
}
