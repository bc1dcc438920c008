package schema

import (
	"reflect"
	"slices"

	"github.com/countersign-bot/countersign/internal/messages"
)

// wants says what a view takes, to follow "must be".
func (s *Schema) wants(view *node) messages.Message { return s.wantsWithin(view, 2) }

func (s *Schema) wantsWithin(view *node, depth int) messages.Message {
	types := s.types(view)
	if s.kind(view) == KindEnum || slices.Equal(types, []string{"boolean"}) && len(options(view)) == 1 {
		if choice := wantsChoice(choices(view)); !choice.IsZero() {
			return choice
		}
		return messages.WantsNull
	}
	var phrases []messages.Message
	if branches := alternatives(view); len(branches) > 1 && !view.has("type") && depth > 0 {
		phrases = mapped(branches, func(branch any) messages.Message { return s.wantsWithin(s.view(branch), depth-1) })
	} else {
		phrases = mapped(types, func(name string) messages.Message { return s.wantsType(name, view, depth) })
	}
	phrase := wantsAnyOf(phrases)
	if excluded := choices(s.view(view.get("not"))); len(excluded) > 0 {
		phrase = messages.WantsOtherThan(phrase, messages.Or(shortList(excluded)...))
	}
	return phrase
}

// wantsAnyOf skips a repeat, which comes of branches that differ only in what is not described.
func wantsAnyOf(phrases []messages.Message) messages.Message {
	if len(phrases) == 0 {
		return messages.WantsAnything
	}
	phrases = slices.CompactFunc(phrases, samePhrase)
	phrase := phrases[0]
	for _, other := range phrases[1:] {
		phrase = messages.WantsEither(phrase, other)
	}
	return phrase
}

// yesOrNoChoice is an enum of the words that a boolean is typed with too.
var yesOrNoChoice = wantsChoice([]string{friendlyText(true), friendlyText(false)})

func samePhrase(a, b messages.Message) bool {
	yesOrNo := func(m messages.Message) bool {
		return m.Key == messages.WantsYesOrNo.Key || reflect.DeepEqual(m, yesOrNoChoice)
	}
	return reflect.DeepEqual(a, b) || yesOrNo(a) && yesOrNo(b)
}

func (s *Schema) wantsType(name string, view *node, depth int) messages.Message {
	switch name {
	case "boolean":
		return messages.WantsYesOrNo
	case "integer":
		return wantsNumeric(messages.WantsWholeNumber, view)
	case "number":
		return wantsNumeric(messages.WantsNumber, view)
	case "string":
		return wantsString(view)
	case "array":
		phrase := listSize.narrow(messages.WantsList, view)
		if view.get("uniqueItems") == true {
			phrase = messages.WantsNoRepeats(phrase)
		}
		if items := s.view(view.get("items")); depth > 0 && (len(s.types(items)) > 0 || len(options(items)) > 0) {
			phrase = messages.WantsEach(phrase, s.wantsWithin(items, depth-1))
		}
		return phrase
	default:
		phrase := objectSize.narrow(messages.WantsObject, view)
		if required := view.texts("required"); len(required) > 0 {
			phrase = messages.WantsWithFields(phrase, messages.And(shortList(required)...))
		}
		return phrase
	}
}

func wantsChoice(choices []string) messages.Message {
	list := messages.Or(shortList(choices)...)
	if len(choices) <= 2 {
		return list
	}
	return messages.WantsOneOf(list)
}

func wantsString(view *node) messages.Message {
	format := formatOf(view)
	if !format.isText() {
		format.wants = messages.WantsText
	}
	phrase := textSize.narrow(format.wants, view)
	if view.text("pattern") != "" {
		return wantsPattern(phrase, view)
	}
	if len(format.examples) > 0 {
		return messages.WantsSuchAs(phrase, messages.Or(messages.Texts(format.examples)...))
	}
	return phrase
}

// limited adds a limit to a phrase.
type limited func(phrase messages.Message, limit string) messages.Message

// numberLimits are in the order in which they are said, each worded as the first and as a further one.
var numberLimits = []struct {
	key            string
	first, further limited
}{
	{"minimum", messages.WantsAtLeast, nil},
	{"exclusiveMinimum", messages.WantsAbove, messages.WantsAndAbove},
	{"maximum", messages.WantsAtMost, messages.WantsAndAtMost},
	{"exclusiveMaximum", messages.WantsBelow, messages.WantsAndBelow},
}

func wantsNumeric(noun messages.Message, view *node) messages.Message {
	phrase := numberRange(noun, view)
	if step := view.number("multipleOf"); step != "" {
		return messages.WantsInSteps(phrase, step)
	}
	return phrase
}

func numberRange(phrase messages.Message, view *node) messages.Message {
	if view.has("minimum") && view.has("maximum") && !view.has("exclusiveMinimum") && !view.has("exclusiveMaximum") {
		return messages.WantsBetween(phrase, view.number("minimum"), view.number("maximum"))
	}
	first := true
	for _, bound := range numberLimits {
		switch limit := view.number(bound.key); {
		case limit == "":
		case first:
			phrase, first = bound.first(phrase, limit), false
		default:
			phrase = bound.further(phrase, limit)
		}
	}
	return phrase
}

// sizeRule is a pair of keywords that limit a count, with their phrases.
type sizeRule struct {
	leastKey, mostKey        string
	atLeast, atMost, exactly limited
	between                  func(phrase messages.Message, least, most string) messages.Message
}

var (
	textSize = sizeRule{
		"minLength", "maxLength",
		messages.WantsCharactersAtLeast, messages.WantsCharactersAtMost, messages.WantsCharactersExactly, messages.WantsCharactersBetween,
	}
	listSize = sizeRule{
		"minItems", "maxItems",
		messages.WantsItemsAtLeast, messages.WantsItemsAtMost, messages.WantsItemsExactly, messages.WantsItemsBetween,
	}
	objectSize = sizeRule{
		"minProperties", "maxProperties",
		messages.WantsFieldsAtLeast, messages.WantsFieldsAtMost, messages.WantsFieldsExactly, messages.WantsFieldsBetween,
	}
)

func (r sizeRule) narrow(phrase messages.Message, view *node) messages.Message {
	least, most := view.number(r.leastKey), view.number(r.mostKey)
	if least == "0" {
		least = ""
	}
	switch {
	case least == "" && most == "":
		return phrase
	case least == "":
		return r.atMost(phrase, most)
	case most == "":
		return r.atLeast(phrase, least)
	case least == most:
		return r.exactly(phrase, most)
	default:
		return r.between(phrase, least, most)
	}
}

// shortList ends a long list with how many more there are.
func shortList(words []string) []messages.Message {
	const most = 15
	if len(words) <= most {
		return messages.Texts(words)
	}
	return append(messages.Texts(words[:most-1]), messages.WantsMore(len(words)-most+1))
}
