package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/suggest"
	"github.com/countersign-bot/countersign/internal/visible"
)

const (
	maxBodyBytes  = 1 << 20
	maxNamedChars = 64
)

// everywhere are the fields that every route with a body takes.
var everywhere = []string{"user", "name", "session", "context", "request_id"}

// body holds a call's fields, each of the right type. A null is as if left out.
type body map[string]any

func (b body) text(name string) string {
	text, _ := b[name].(string)
	return text
}

func (b body) object(name string) map[string]any {
	object, _ := b[name].(map[string]any)
	return object
}

func (b body) caller() core.Caller {
	return core.Caller{
		Platform: platform, User: b.text("user"), Name: b.text("name"), Channel: b.text("session"),
		Context: b.object("context"), RequestID: b.text("request_id"),
	}
}

func invalid(words messages.Message) *answer {
	return new(refusal(core.CodeInvalidInput, words))
}

func tooLarge() *answer {
	return new(refusal(core.CodeTooLarge, messages.HTTPTooLarge(maxBodyBytes>>20)))
}

func readBytes(w http.ResponseWriter, r *http.Request) ([]byte, *answer) {
	if r.ContentLength > maxBodyBytes {
		return nil, tooLarge()
	}
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge()
	} else if err != nil {
		return nil, invalid(messages.HTTPIncomplete)
	}
	return data, nil
}

func readBody(w http.ResponseWriter, r *http.Request, route route) (body, *answer) {
	data, refused := readBytes(w, r)
	if refused != nil {
		return nil, refused
	}
	// The decoder would replace such bytes, and a request would carry something that nobody wrote.
	if !utf8.Valid(data) {
		return nil, invalid(messages.HTTPNotUTF8)
	}
	given, refused := decode(bytes.TrimPrefix(data, []byte("\uFEFF")), route)
	if refused != nil {
		return nil, refused
	}
	return given, route.lacks(given)
}

// decode goes field by field, because json.Unmarshal would let "User" pass for "user", or a second "user" replace the first.
func decode(data []byte, route route) (body, *answer) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if token, _ := decoder.Token(); token != json.Delim('{') {
		return nil, invalid(messages.HTTPMalformed)
	}
	given := body{}
	for decoder.More() {
		var value any
		key, err := decoder.Token()
		name, named := key.(string)
		if err != nil || !named || decoder.Decode(&value) != nil {
			return nil, invalid(messages.HTTPMalformed)
		}
		if _, twice := given[name]; twice {
			return nil, invalid(messages.HTTPFieldTwice(strconv.Quote(name)))
		}
		if refused := route.refuses(name, value); refused != nil {
			return nil, refused
		}
		given[name] = value
	}
	if token, _ := decoder.Token(); token != json.Delim('}') {
		return nil, invalid(messages.HTTPMalformed)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, invalid(messages.HTTPTrailingText)
	}
	return given, nil
}

func (r route) refuses(name string, value any) *answer {
	if !slices.Contains(everywhere, name) && !slices.Contains(r.required, name) && !slices.Contains(r.optional, name) {
		name = visible.Cut(name, maxNamedChars)
		if closest, ok := suggest.Closest(name, slices.Concat(everywhere, r.required, r.optional)); ok {
			return invalid(messages.HTTPFieldMisspelt(strconv.Quote(name), closest))
		}
		return invalid(messages.HTTPFieldUnknown(strconv.Quote(name)))
	}
	if mismatch, fits := checkType(name, value); !fits && value != nil {
		return invalid(mismatch(strconv.Quote(name)))
	}
	return nil
}

func checkType(name string, value any) (mismatch func(field string) messages.Message, fits bool) {
	switch name {
	case "args", "context", "picks":
		_, fits = value.(map[string]any)
		return messages.HTTPFieldNotObject, fits
	case "destructive", "undo":
		_, fits = value.(bool)
		return messages.HTTPFieldNotBoolean, fits
	case "options":
		_, fits = asTexts(value)
		return messages.HTTPFieldNotStrings, fits
	case "step":
		_, fits = asPosition(value)
		return messages.HTTPFieldNotPosition, fits
	}
	_, fits = value.(string)
	return messages.HTTPFieldNotString, fits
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

func asPosition(value any) (int, bool) {
	number, _ := value.(json.Number)
	position, err := strconv.Atoi(string(number))
	return position, err == nil && position >= 0
}

func (r route) lacks(given body) *answer {
	for _, name := range r.required {
		if value := given[name]; value == nil || value == "" {
			return invalid(messages.HTTPFieldMissing(strconv.Quote(name)))
		}
	}
	return nil
}
