package httpapi

import (
	"encoding/json"
	"strconv"

	"github.com/countersign-bot/countersign/internal/messages"
)

// kind is a type of field: how it is checked, and how it is described.
type kind struct {
	fits     func(value any) bool
	mismatch func(field string) messages.Message
	schema   object
}

var (
	aString   = kind{is[string], messages.HTTPFieldNotString, object{"type": "string"}}
	aBoolean  = kind{is[bool], messages.HTTPFieldNotBoolean, object{"type": "boolean"}}
	anObject  = kind{is[map[string]any], messages.HTTPFieldNotObject, object{"type": "object"}}
	aPosition = kind{reads(asPosition), messages.HTTPFieldNotPosition, object{"type": "integer", "minimum": 0}}
	aList     = kind{reads(asTexts), messages.HTTPFieldNotStrings, object{"type": "array", "items": aString.schema}}
	aForm     = kind{reads(asTyped), messages.HTTPFieldNotTyped, object{"type": "object", "additionalProperties": aString.schema}}
)

// fields mean the same on every route that takes them.
var fields = map[string]struct {
	kind
	about string
}{
	"user":         {aString, "Who acts: http:user:NAME in roles. The host must give it, and an agent must not."},
	"name":         {aString, "The user's name on cards. Not for agents."},
	"context":      {anObject, "What expressions see as context. A different one voids the session's facts and pending confirmations. Not for agents."},
	"session":      {aString, "The conversation. A host's is the channel http:channel:SESSION."},
	"request_id":   {aString, "A repeat within two days gives the first result, and does nothing again."},
	"text":         {aString, "A message in the user's own words."},
	"tool":         {aString, "A tool's name."},
	"args":         {anObject, "The tool's arguments, as JSON values."},
	"typed":        {aForm, "The tool's arguments as a person would type them. They are read by the tool's schema."},
	"picks":        {anObject, "A lookup's name to a record's id, or to a list of ids."},
	"selection":    {aString, "A menu's id."},
	"option":       {aString, "An option's id."},
	"options":      {aList, "In place of option: several ids, or only the menu's all."},
	"query":        {aString, "Words that narrow the list."},
	"confirmation": {aString, "A confirmation's id."},
	"destructive":  {aBoolean, "Must be true for a destructive tool."},
	"override":     {aString, "The reason for sending without the quorum."},
	"reason":       {aString, "Why it is rejected."},
	"outcome":      {aString, "succeeded or failed."},
	"step":         {aPosition, "A plan's step, by its position from 0."},
	"undo":         {aBoolean, "Whether the undo or the write is meant."},
	"cursor":       {aString, "That of the page before."},
	"offer":        {aString, "The id of an event's button."},
	"api":          {aString, "An API's name."},
	"token":        {aString, "The user's own token for the API."},
}

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

func reads[T any](read func(any) (T, bool)) func(any) bool {
	return func(value any) bool {
		_, ok := read(value)
		return ok
	}
}

func asTexts(value any) (texts []string, ok bool) {
	list, ok := value.([]any)
	for _, item := range list {
		text, isText := item.(string)
		if !isText {
			return nil, false
		}
		texts = append(texts, text)
	}
	return texts, ok
}

// asTyped is nil where nothing is typed.
func asTyped(value any) (typed map[string]string, ok bool) {
	given, ok := value.(map[string]any)
	if len(given) == 0 {
		return nil, ok
	}
	typed = map[string]string{}
	for name, item := range given {
		if typed[name], ok = item.(string); !ok {
			return nil, false
		}
	}
	return typed, true
}

func asPosition(value any) (int, bool) {
	number, _ := value.(json.Number)
	position, err := strconv.Atoi(string(number))
	return position, err == nil && position >= 0
}
