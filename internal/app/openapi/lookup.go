package openapi

import (
	"cmp"
	"slices"
	"strings"
)

// lookup proposes a menu for one of a tool's path arguments.
type lookup struct {
	argument string
	source   *tool
	needs    *node
}

var labelFields = strings.Fields("full_name display_name friendly_name name title username login label subject email comment description")

// proposeLookups offers each tool a menu for the last id in its path that another tool lists.
func proposeLookups(tools []*tool) {
	lists := map[string]*tool{}
	for _, t := range tools {
		if t.listing != nil && len(t.required) == len(t.pathArguments) {
			lists[shape(t.path)] = t
		}
	}
	for _, t := range tools {
		t.lookup = nil
		places := placeholder.FindAllStringIndex(t.path, -1)
		if len(places) != len(t.pathArguments) {
			continue
		}
		for i := len(places) - 1; i >= 0 && t.lookup == nil; i-- {
			parent := shape(t.path[:places[i][0]])
			if source := cmp.Or(lists[parent], lists[parent+"s"]); source != nil && len(source.pathArguments) == i {
				t.lookup = t.lookupIn(source, i)
			}
		}
	}
	// A list that a lookup reads must take its arguments from that lookup, not from a menu of its own.
	var sources []*tool
	for _, t := range tools {
		if t.lookup != nil {
			sources = append(sources, t.lookup.source)
		}
	}
	for _, source := range sources {
		source.lookup = nil
	}
}

// shape is a path without its parameters' names and its ending.
func shape(path string) string {
	return strings.TrimSuffix(strings.TrimRight(placeholder.ReplaceAllString(path, "{}"), "/"), ".json")
}

func (t *tool) lookupIn(source *tool, position int) *lookup {
	argument, item := t.pathArguments[position], source.listing.item
	id := fieldNamed(item, idFields(snake(argument)))
	if id == "" {
		return nil
	}
	r, value := reader{doc: t.doc}, "item."+id
	switch have, want := typeOf(r.fieldAt(item, id)), typeOf(t.arguments.get(argument)); {
	case have == "integer" && want == "string":
		value = "string(" + value + ")"
	case have != want:
		return nil
	}
	label := expression("item." + id)
	if name := fieldNamed(item, labelFields); name != "" && name != id {
		label = expression("item."+name) + " (" + label + ")"
	}
	args := object()
	for i, name := range source.pathArguments {
		if typeOf(source.arguments.get(name)) != typeOf(t.arguments.get(t.pathArguments[i])) {
			return nil
		}
		args.put(name, expression("args."+t.pathArguments[i]))
	}
	need := object().put("tool", source.name).nest("args", args).
		set("choose", object().put("items", expression(source.listing.code)).put("id", expression("item."+id)).put("label", label)).
		set("fills", object().put(argument, expression(value)))
	return &lookup{argument, source, object().set("needs", object().set(recordName(source.path), need))}
}

// idFields lists the fields that could hold what an argument names, the likeliest first.
func idFields(argument string) []string {
	last := argument[strings.LastIndexByte(argument, '_')+1:]
	synonyms := map[string][]string{"uuid": {"id"}, "index": {"number"}, "username": {"login"}}
	return append([]string{argument, last}, synonyms[last]...)
}

func fieldNamed(item *node, names []string) string {
	best, rank := "", len(names)
	for field := range item.get("properties").all() {
		if i := slices.Index(names, snake(field)); i >= 0 && i < rank && identifier.MatchString(field) {
			best, rank = field, i
		}
	}
	return best
}

// recordName is what a menu calls one item of the list at a path.
func recordName(path string) string {
	parts := slices.DeleteFunc(segments(shape(path)), func(part string) bool { return snake(part) == "" })
	if len(parts) == 0 {
		return "record"
	}
	name := argumentName(snake(parts[len(parts)-1]))
	for _, ending := range [][2]string{{"ies", "y"}, {"sses", "ss"}, {"ches", "ch"}, {"xes", "x"}, {"uses", "us"}, {"ss", "ss"}, {"s", ""}} {
		if stem, found := strings.CutSuffix(name, ending[0]); found && stem != "" {
			return stem + ending[1]
		}
	}
	return name
}
