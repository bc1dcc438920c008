package openapi

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	methods     = strings.Fields("get put post delete options head patch trace query")
	placeholder = regexp.MustCompile(`\{([^{}]*)\}`)
)

// operation is one method of one path.
type operation struct {
	*node
	method, path string
	item         *node
	// name is its tool's.
	name string
}

func (o *operation) String() string { return o.method + " " + o.path }

// operations lists them in the document's order, and the paths that cannot be read.
func (d *document) operations() (found []*operation, unreadable []Remark) {
	paths := reader{doc: d}
	for path, written := range paths.follow(d.get("paths")).all() {
		if strings.HasPrefix(path, "x-") {
			continue
		}
		r := reader{doc: d}
		item := r.follow(written)
		for method, n := range item.all() {
			if slices.Contains(methods, strings.ToLower(method)) {
				found = append(found, &operation{node: n, method: strings.ToUpper(method), path: path, item: item})
			}
		}
		if r.err != nil {
			unreadable = append(unreadable, remark(path, r.err.Error()))
		}
	}
	if paths.err != nil {
		unreadable = append(unreadable, remark("paths", paths.err.Error()))
	}
	nameTools(found)
	return found, unreadable
}

// nameTools names all operations, selected or not, so that no name depends on the selection.
func nameTools(operations []*operation) {
	taken := map[string]bool{}
	claim := func(o *operation, name string) {
		o.name = unique(name, func(name string) bool { return taken[name] })
		taken[o.name] = true
	}
	// A name that an id asks for must not go to a numbered or a derived one.
	for _, o := range operations {
		if name := nameFromID(o); name != "" && !taken[name] {
			claim(o, name)
		}
	}
	shared := sharedSegments(operations)
	for _, o := range operations {
		if o.name == "" {
			claim(o, cmp.Or(nameFromID(o), nameFromPath(o, shared)))
		}
	}
}

func nameFromID(o *operation) string {
	name := snake(o.text("operationId"))
	if name != "" && name[0] <= '9' {
		name = strings.ToLower(o.method) + "_" + name
	}
	return clipped(name, maxName)
}

func segments(path string) []string { return strings.Split(strings.Trim(path, "/"), "/") }

// sharedSegments counts the leading segments that all paths have in common.
func sharedSegments(operations []*operation) int {
	for count := 0; len(operations) > 0; count++ {
		first := segments(operations[0].path)
		for _, o := range operations {
			if own := segments(o.path); count >= len(own) || own[count] != first[count] {
				return count
			}
		}
	}
	return 0
}

// nameFromPath gives get_users_by_id for GET /api/users/{id}. The end of a long path says the most.
func nameFromPath(o *operation, shared int) string {
	var words []string
	path, _, _ := strings.Cut(o.path, "?")
	parts, common, suffix := segments(path), 0, ""
	for i, part := range parts {
		if strings.Contains(part, "{") {
			suffix = "_by_" + snake(part)
		} else if snake(part) != "" {
			words, suffix = append(words, snake(part)), ""
			if i < shared {
				common++
			}
		}
	}
	words = words[max(0, min(common, len(words)-1)):]
	for {
		name := snake(o.method + "_" + strings.Join(words, "_") + suffix)
		if len(name) <= maxName || len(words) <= 1 {
			return name
		}
		words = words[1:]
	}
}

// selected keeps the operations that match any selector. A selector that matches none is a mistake.
func selected(operations []*operation, options Options) ([]*operation, error) {
	if len(options.Tags)+len(options.Operations)+len(options.Paths) == 0 {
		return operations, nil
	}
	chosen := map[*operation]bool{}
	for _, by := range []struct {
		noun    string
		values  []string
		matches func(*operation, string) bool
	}{
		{"tag", options.Tags, func(o *operation, tag string) bool {
			return slices.ContainsFunc(o.texts("tags"), func(own string) bool { return strings.EqualFold(own, tag) })
		}},
		{"id or tool name", options.Operations, func(o *operation, id string) bool { return o.name == id || o.text("operationId") == id }},
		{"path", options.Paths, func(o *operation, path string) bool { return pathMatches(path, o.path) }},
	} {
		for _, value := range by.values {
			found := false
			for _, o := range operations {
				if by.matches(o, value) {
					chosen[o], found = true, true
				}
			}
			if !found {
				return nil, fmt.Errorf("no operation has the %s %q", by.noun, value)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(operations), func(o *operation) bool { return !chosen[o] }), nil
}

// pathMatches takes a path and those below it. A * stands for any segment.
func pathMatches(selector, path string) bool {
	want, have := segments(selector), segments(path)
	return strings.Trim(selector, "/") == "" ||
		len(have) >= len(want) && slices.EqualFunc(want, have[:len(want)], func(w, h string) bool { return w == h || w == "*" })
}
