package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"unicode/utf8"

	"github.com/countersign-bot/countersign/core"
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

func invalid(format string, args ...any) *answer {
	return new(refusal(core.CodeInvalidInput, format, args...))
}

func tooLarge() *answer {
	return new(refusal(core.CodeTooLarge, "A body may have at most %d MiB.", maxBodyBytes>>20))
}

func readBody(w http.ResponseWriter, r *http.Request, route route) (body, *answer) {
	if r.ContentLength > maxBodyBytes {
		return nil, tooLarge()
	}
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge()
	} else if err != nil {
		return nil, invalid("The body did not arrive whole.")
	}
	// The decoder would replace such bytes, and a request would carry something that nobody wrote.
	if !utf8.Valid(data) {
		return nil, invalid("The body must be encoded in UTF-8.")
	}
	given, refused := decode(bytes.TrimPrefix(data, []byte("\uFEFF")), route)
	if refused != nil {
		return nil, refused
	}
	return given, route.lacks(given)
}

// decode goes field by field, because json.Unmarshal would let "User" pass for "user", or a second "user" replace the first.
func decode(data []byte, route route) (body, *answer) {
	const malformed = "The body must be one JSON object."
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if token, _ := decoder.Token(); token != json.Delim('{') {
		return nil, invalid(malformed)
	}
	given := body{}
	for decoder.More() {
		var value any
		key, err := decoder.Token()
		name, named := key.(string)
		if err != nil || !named || decoder.Decode(&value) != nil {
			return nil, invalid(malformed)
		}
		if _, twice := given[name]; twice {
			return nil, invalid("The field %q is given twice.", name)
		}
		if refused := route.refuses(name, value); refused != nil {
			return nil, refused
		}
		given[name] = value
	}
	if token, _ := decoder.Token(); token != json.Delim('}') {
		return nil, invalid(malformed)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, invalid("The body must be one JSON object, with nothing after it.")
	}
	return given, nil
}

func (r route) refuses(name string, value any) *answer {
	if !slices.Contains(everywhere, name) && !slices.Contains(r.required, name) && !slices.Contains(r.optional, name) {
		name = visible.Cut(name, maxNamedChars)
		if hint := suggest.Hint(name, slices.Concat(everywhere, r.required, r.optional)); hint != "" {
			return invalid("This route has no field %q%s", name, hint)
		}
		return invalid("This route has no field %q.", name)
	}
	if wants, fits := typeOf(name, value); !fits && value != nil {
		return invalid("The field %q must be %s.", name, wants)
	}
	return nil
}

func typeOf(name string, value any) (wants string, fits bool) {
	switch name {
	case "args", "context":
		_, fits = value.(map[string]any)
		return "an object", fits
	case "destructive":
		_, fits = value.(bool)
		return "true or false", fits
	}
	_, fits = value.(string)
	return "a string", fits
}

func (r route) lacks(given body) *answer {
	for _, name := range r.required {
		if value := given[name]; value == nil || value == "" {
			return invalid("The field %q is missing or empty.", name)
		}
	}
	return nil
}
