package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

// CheckSupplied checks each given argument alone, ignoring what is missing. An
// undeclared name is a problem unless the schema expressly allows other properties.
func (s *Schema) CheckSupplied(args map[string]any) []Problem {
	var problems []Problem
	for _, p := range s.properties {
		if value, given := args[p.Name]; given {
			if problem := s.checkProperty(p, value); problem != nil {
				problems = append(problems, *problem)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if s.property(name) != nil {
			continue
		}
		if schema := s.undeclared(s.view(s.root), name); schema == nil || schema == false {
			problems = append(problems, unknownField(name))
		} else if !inBounds(args[name], maxDepth) {
			problems = append(problems, Problem{name, messages.ValueTooBig(messages.Text(shorten(name)))})
		} else if !s.accepts(schema, args[name]) {
			problems = append(problems, Problem{name, s.explain(titled(shorten(name)), schema, args[name])})
		}
	}
	return problems
}

func (s *Schema) checkProperty(p *property, value any) *Problem {
	if !inBounds(value, maxDepth) {
		return &Problem{p.Name, messages.ValueTooBig(messages.Text(p.field().Title))}
	}
	if !s.accepts(p.schema, value) {
		return &Problem{p.Name, s.explain(titled(p.field().Title), p.schema, value)}
	}
	return nil
}

// undeclared returns the schema for a name outside `properties`, or nil if none is written.
func (s *Schema) undeclared(view *node, name string) any {
	for pattern, schema := range view.child("patternProperties").all() {
		if matched, _ := regexp.MatchString(pattern, name); matched { // Compile has checked the pattern.
			return schema
		}
	}
	return otherProperties(view)
}

func unknownField(name string) Problem {
	return Problem{name, messages.ValueUnknownField(strconv.Quote(shorten(name)))}
}

func requiredField(field Field) Problem {
	return Problem{field.Name, messages.ValueRequired(messages.Text(field.Title), field.Wants)}
}

func shorten(name string) string { return fmt.Sprintf("%.64s", name) }

// Check validates a whole value.
func (s *Schema) Check(value any) []Problem {
	if object, ok := value.(jsonvalue.Object); ok {
		value = map[string]any(object)
	}
	bounded := inBounds(value, maxDepth+1)
	if bounded && s.accepts(s.root, value) {
		return nil
	}
	args, isObject := value.(map[string]any)
	switch {
	case isObject:
		if problems := s.blameFields(args, bounded); len(problems) > 0 {
			return problems
		}
	case bounded:
		return []Problem{{Message: s.explain(wholeValue, s.root, value)}}
	}
	if !bounded {
		return []Problem{{Message: messages.ValueTooBig(messages.ValueWhole)}}
	}
	return []Problem{{Message: s.explainWhole(args)}}
}

// blameFields finds the fields at fault in an object that is known to be invalid.
func (s *Schema) blameFields(args map[string]any, bounded bool) []Problem {
	view := s.view(s.root)
	problems := slices.DeleteFunc(s.CheckSupplied(args), func(problem Problem) bool {
		return s.property(problem.Field) == nil && s.undeclared(view, problem.Field) == nil
	})
	if !bounded {
		return problems
	}
	for _, field := range s.Missing(args) {
		problems = append(problems, requiredField(field))
	}
	if len(problems) > 0 {
		return problems
	}
	for _, part := range s.applying(args) {
		for name, schema := range part.child("properties").all() {
			if value, given := args[name]; given && s.property(name) != nil && !s.accepts(schema, value) {
				return []Problem{{name, s.explainNarrowed(s.property(name), schema)}}
			}
		}
	}
	return nil
}

// explainNarrowed describes a property under a condition's tighter schema, which seldom repeats the type.
func (s *Schema) explainNarrowed(p *property, narrower any) messages.Message {
	if narrower == false {
		return messages.ValueForbiddenWithOthers(p.field().Title)
	}
	return messages.ValueMustBeWithOthers(p.field().Title, s.wants(s.view(nodeOf("allOf", []any{narrower, p.schema}))))
}

func (s *Schema) explainWhole(args map[string]any) messages.Message {
	view := s.view(s.root)
	if types := s.types(view); len(types) > 0 && !slices.Contains(types, "object") {
		return messages.ValueMustBe(messages.ValueWhole, s.wants(view))
	}
	var titles []string
	for _, name := range s.mentioned(slices.Concat(view.list("oneOf"), view.list("anyOf"), []any{view.get("not")})...) {
		if _, given := args[name]; given && s.property(name) != nil {
			titles = append(titles, s.property(name).field().Title)
		}
	}
	if len(titles) > 1 {
		return messages.ValueFieldsClash(messages.And(shortList(titles)...))
	}
	return messages.ValueAllClash
}

// explain names the innermost part of an invalid value that is at fault.
func (s *Schema) explain(part subject, schema, value any) messages.Message {
	if schema == false {
		return messages.ValueForbidden(part.opening)
	}
	view := s.view(schema)
	switch value := value.(type) {
	case json.Number:
		// The width is named only when it is the cause, since imported schemas give it everywhere.
		if size := integerBits[view.text("format")]; size > 0 && !strings.Contains(string(value), ".") && !fitsBits(size)(value) {
			return messages.ValueTooWide(part.opening, size)
		}
	case map[string]any:
		if sentence := s.explainObject(part, view, value); !sentence.IsZero() {
			return sentence
		}
	case []any:
		for i, item := range value {
			itemSchema := view.get("items")
			if prefix := view.list("prefixItems"); i < len(prefix) {
				itemSchema = prefix[i]
			}
			if !s.accepts(itemSchema, item) {
				return s.explain(part.item(i+1), itemSchema, item)
			}
		}
	}
	return messages.ValueMustBe(part.opening, s.wants(view))
}

func (s *Schema) explainObject(part subject, view *node, object map[string]any) messages.Message {
	properties := view.child("properties")
	within := func(name string) subject { return part.field(titleOf(name, s.view(properties.get(name)))) }
	for name, schema := range properties.all() {
		if value, given := object[name]; given && !s.accepts(schema, value) {
			return s.explain(within(name), schema, value)
		}
	}
	for _, name := range view.texts("required") {
		if _, given := object[name]; !given {
			return messages.ValueRequired(within(name).opening, s.wants(s.view(properties.get(name))))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		// The name is a part of the value, so it is not repeated.
		if schema := s.undeclared(view, name); properties.has(name) || s.accepts(schema, object[name]) {
			continue
		} else if schema != false {
			return s.explain(part.eachValue(), schema, object[name])
		}
		if names := properties.keys(); len(names) > 0 {
			return messages.ValueHoldsOnly(part.opening, messages.And(shortList(names)...))
		}
	}
	return messages.Message{}
}
