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

var (
	// vouched are the fields that only the host may give.
	vouched = []string{"user", "name", "context", "tokens", "locale", "present"}
	// everywhere are those that every route with a body takes.
	everywhere = append([]string{"session", "request_id"}, vouched...)
)

// body is a call.
type body struct {
	// given are its fields, each of the right type. A null is as if left out.
	given map[string]any
	// agent is empty for the host.
	agent string
}

func (b body) text(name string) string {
	text, _ := b.given[name].(string)
	return text
}

func (b body) object(name string) map[string]any {
	object, _ := b.given[name].(map[string]any)
	return object
}

func (b body) typed() map[string]string {
	typed, _ := asTyped(b.given["typed"])
	return typed
}

func (b body) caller() core.Caller {
	caller := core.Caller{Platform: core.AgentPlatform, User: b.agent, Channel: b.text("session"), RequestID: b.text("request_id")}
	if b.agent == "" {
		caller.Platform, caller.User, caller.Name, caller.Context = platform, b.text("user"), b.text("name"), b.object("context")
		caller.Locale, caller.Present = b.text("locale"), b.text("present")
		caller.Tokens, _ = asTyped(b.given["tokens"])
	}
	return caller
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

func readBody(w http.ResponseWriter, r *http.Request, route route, agent string) (body, *answer) {
	data, refused := readBytes(w, r)
	if refused != nil {
		return body{}, refused
	}
	// The decoder would replace such bytes, and a request would carry something that nobody wrote.
	if !utf8.Valid(data) {
		return body{}, invalid(messages.HTTPNotUTF8)
	}
	given, refused := decode(bytes.TrimPrefix(data, []byte("\uFEFF")), route)
	if refused != nil {
		return body{}, refused
	}
	b := body{given, agent}
	return b, route.checkPresence(b)
}

// decode goes field by field, because json.Unmarshal would let "User" pass for "user", or a second "user" replace the first.
func decode(data []byte, route route) (map[string]any, *answer) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if token, _ := decoder.Token(); token != json.Delim('{') {
		return nil, invalid(messages.HTTPMalformed)
	}
	given := map[string]any{}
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
	if field := fields[name]; value != nil && !field.fits(value) {
		return invalid(field.mismatch(strconv.Quote(name)))
	}
	return nil
}

func (r route) checkPresence(b body) *answer {
	for _, name := range vouched {
		if b.agent != "" && b.given[name] != nil {
			return invalid(messages.HTTPFieldNotForAgents(strconv.Quote(name)))
		}
	}
	for _, name := range r.required {
		if value := b.given[name]; (value == nil || value == "") && (b.agent == "" || name != "user") {
			return invalid(messages.HTTPFieldMissing(strconv.Quote(name)))
		}
	}
	return nil
}
