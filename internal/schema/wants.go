package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

// wants says what a view takes, to follow "must be".
func (s *Schema) wants(view *node) string { return s.wantsWithin(view, 2) }

func (s *Schema) wantsWithin(view *node, depth int) string {
	types := s.types(view)
	if s.kind(view) == KindEnum || slices.Equal(types, []string{"boolean"}) && len(options(view)) == 1 {
		return cmp.Or(wantsChoice(choices(view)), "null")
	}
	var phrases []string
	if branches := alternatives(view); len(branches) > 1 && !view.has("type") && depth > 0 {
		phrases = mapped(branches, func(branch any) string { return s.wantsWithin(s.view(branch), depth-1) })
	} else {
		phrases = mapped(types, func(name string) string { return s.wantsType(name, view, depth) })
	}
	phrase := cmp.Or(strings.Join(slices.Compact(phrases), ", or "), "a value")
	if excluded := choices(s.view(view.get("not"))); len(excluded) > 0 {
		phrase += " other than " + series(excluded, "or")
	}
	return phrase
}

func (s *Schema) wantsType(name string, view *node, depth int) string {
	switch name {
	case "boolean":
		return "yes or no"
	case "integer":
		return "a whole number" + numberRange(view)
	case "number":
		return "a number" + numberRange(view)
	case "string":
		return wantsString(view)
	case "array":
		phrase := "a list" + countRange(view, "minItems", "maxItems", "item")
		if view.get("uniqueItems") == true {
			phrase += " without repeats"
		}
		if items := s.view(view.get("items")); depth > 0 && (len(s.types(items)) > 0 || len(options(items)) > 0) {
			phrase += ", each " + s.wantsWithin(items, depth-1)
		}
		return phrase
	default:
		phrase := "a JSON object" + countRange(view, "minProperties", "maxProperties", "field")
		if required := view.texts("required"); len(required) > 0 {
			phrase += " with " + series(required, "and")
		}
		return phrase
	}
}

func wantsChoice(choices []string) string {
	if len(choices) <= 2 {
		return series(choices, "or")
	}
	return "one of " + series(choices, "or")
}

func wantsString(view *node) string {
	noun, example, hasExample := strings.Cut(cmp.Or(formats[view.text("format")], "text"), ", such as ")
	phrase := noun + countRange(view, "minLength", "maxLength", "character")
	if pattern := view.text("pattern"); pattern != "" {
		phrase += " that matches " + pattern
		if examples := view.list("examples"); len(examples) > 0 {
			example, hasExample = jsonvalue.Text(plain(examples[0])), true
		}
	}
	if hasExample {
		phrase += ", such as " + example
	}
	return phrase
}

func numberRange(view *node) string {
	var bounds []string
	for _, bound := range []struct{ key, words string }{
		{"minimum", "of at least"}, {"exclusiveMinimum", "above"}, {"maximum", "of at most"}, {"exclusiveMaximum", "below"},
	} {
		if limit := view.number(bound.key); limit != "" {
			bounds = append(bounds, " "+bound.words+" "+limit)
		}
	}
	phrase := strings.ReplaceAll(strings.Join(bounds, " and"), "and of", "and")
	if len(bounds) == 2 && view.has("minimum") && view.has("maximum") {
		phrase = " from " + view.number("minimum") + " to " + view.number("maximum")
	}
	if step := view.number("multipleOf"); step != "" {
		phrase += ", in steps of " + step
	}
	return phrase
}

func countRange(view *node, leastKey, mostKey, unit string) string {
	least, most := view.number(leastKey), view.number(mostKey)
	if least == "0" {
		least = ""
	}
	if cmp.Or(most, least) != "1" {
		unit += "s"
	}
	switch {
	case least == "" && most == "":
		return ""
	case least == "":
		return " of at most " + most + " " + unit
	case most == "":
		return " of at least " + least + " " + unit
	case least == most:
		return " of exactly " + most + " " + unit
	default:
		return " of " + least + " to " + most + " " + unit
	}
}

// series writes "a, b or c", and cuts a long list short.
func series(words []string, conjunction string) string {
	const most = 15
	if len(words) > most {
		words = append(slices.Clone(words[:most-1]), fmt.Sprintf("%d more", len(words)-most+1))
	}
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}
