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
var fields = map[string]kind{
	"user":         aString,
	"name":         aString,
	"context":      anObject,
	"tokens":       aForm,
	"locale":       aString,
	"present":      aString,
	"list":         aString,
	"session":      aString,
	"request_id":   aString,
	"text":         aString,
	"tool":         aString,
	"args":         anObject,
	"typed":        aForm,
	"picks":        anObject,
	"selection":    aString,
	"option":       aString,
	"options":      aList,
	"query":        aString,
	"confirmation": aString,
	"destructive":  aBoolean,
	"override":     aString,
	"reason":       aString,
	"outcome":      aString,
	"step":         aPosition,
	"undo":         aBoolean,
	"cursor":       aString,
	"offer":        aString,
	"api":          aString,
	"token":        aString,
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
