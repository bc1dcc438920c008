package flow

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

// Where a value matches no record, the person is offered those that another value would match. The match
// itself is never waived, so whatever else it demands still holds, at the pick and at the recheck.

// A record's name is seldom deeper than owner.login.
const maxNameDepth = 2

// fieldsBehind are the person's own fields that a lookup of the top frame depends on.
func (w *walk) fieldsBehind(need *catalog.Need) (fields []string) {
	used := slices.Concat(need.Args.Args(), need.Choose.Match.Args())
	for _, f := range slices.Backward(w.stack[1:]) {
		var below []string
		for _, member := range f.need.Args.Members() {
			if slices.Contains(used, member.Key) {
				below = append(below, member.Value.Args()...)
			}
		}
		used = below
	}
	for _, field := range w.stack[0].tool.Offered.Fields() {
		if slices.Contains(used, field.Name) && !slices.Contains(w.op.Hidden, field.Name) {
			fields = append(fields, field.Name)
		}
	}
	return fields
}

// ownField finds the person's field that is passed, unchanged, to an argument of the top frame.
func (w *walk) ownField(arg string) (name string, ok bool) {
	for _, f := range slices.Backward(w.stack[1:]) {
		arg = f.need.Args.PlainArgs()[arg]
	}
	_, ok = w.stack[0].tool.Offered.Field(arg)
	return arg, ok && !slices.Contains(w.op.Hidden, arg)
}

// justNamed reports whether the lookup's match uses a value that the person has just given.
func (w *walk) justNamed(l lookup) bool {
	return slices.ContainsFunc(l.need.Choose.Match.Args(), func(arg string) bool {
		name, own := w.ownField(arg)
		return own && slices.Contains(w.world.Named, name)
	})
}

// renamed returns the records that match, or would with one value replaced. Failing that, it returns
// all of them if a value can be left out, since that is what a request without it would have been offered.
func (w *walk) renamed(l lookup, all []record) (found []record) {
	match, tool := l.need.Choose.Match, w.stack[0].tool
	var args []string
	if w.world.Renames {
		args = match.Args()
	}
	for _, r := range all {
		for _, arg := range args {
			if name, own := w.ownField(arg); own && !r.matches && r.sets == nil {
				r.sets = naming(r, match, arg, tool, name)
			}
		}
		if r.matches || r.sets != nil {
			found = append(found, r)
		}
	}
	for _, arg := range args {
		name, own := w.ownField(arg)
		_, defaulted := tool.Asked.WithDefaults(map[string]any{})[name]
		if field, _ := tool.Asked.Field(name); own && found == nil && !field.Required && !defaulted && !sends(tool, name) {
			for _, r := range all {
				r.sets = jsonvalue.Object{name: nil}
				found = append(found, r)
			}
		}
	}
	return found
}

// naming looks in a record for a value of the tool's field that makes it match. The match knows that field as arg.
func naming(r record, match *expr.Template, arg string, tool *catalog.Tool, field string) jsonvalue.Object {
	env := r.values.Real
	env.Args = maps.Clone(env.Args)
	holds := func(value any) bool {
		env.Args[arg] = value
		matches, err := match.Bool(&env)
		return matches && err == nil
	}
	candidates := []any{r.label, r.id}
	if number := json.Number(""); jsonvalue.Unmarshal([]byte(r.id), &number) == nil {
		candidates = append(candidates, number)
	}
	if !sends(tool, field) { // What is sent becomes nothing but what the person picked.
		candidates = append(candidates, scalars(r.values.public.Item, maxNameDepth)...)
	}
	for _, value := range candidates {
		// A limit, as in item.balance >= args.amount, names no record.
		_, isNumber := value.(json.Number)
		if !holds(value) || isNumber && (holds(json.Number("-999999999999")) || holds(json.Number("999999999999"))) {
			continue
		}
		if sets := (jsonvalue.Object{field: value}); len(tool.Asked.CheckSupplied(sets)) == 0 {
			return sets
		}
	}
	return nil
}

func scalars(value any, depth int) (found []any) {
	object, isObject := value.(map[string]any)
	if !isObject && jsonvalue.IsScalar(value) && value != "" && value != expr.Mask {
		return []any{value}
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if depth > 0 {
			found = append(found, scalars(object[key], depth-1)...)
		}
	}
	return found
}

// sends reports whether a field decides a tool's own requests, and not only its lookups.
func sends(tool *catalog.Tool, field string) bool {
	templates := []*expr.Template{tool.Request.Path, tool.Request.Body, tool.SendAt}
	for _, entry := range slices.Concat(tool.Request.Query, tool.Request.Headers, tool.Request.Form) {
		templates = append(templates, entry.Value)
	}
	for _, step := range tool.Steps {
		templates = append(templates, step.Args, step.Picks, step.When, step.Each)
	}
	if undo := tool.Undo; undo != nil {
		templates = append(templates, undo.Args, undo.Picks, undo.When, undo.After)
	}
	return slices.ContainsFunc(templates, func(t *expr.Template) bool { return slices.Contains(t.Args(), field) })
}
