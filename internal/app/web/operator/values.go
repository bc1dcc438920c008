package operator

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/visible"
)

// A row shows at most mostInRow values, each cut to rowValueChars.
const mostInRow, rowValueChars = 4, 80

// values are named texts as people read them, with no encoding left in them.
type values []core.Detail

func (all values) with(name string, texts ...string) values {
	for _, text := range texts {
		if text != "" {
			all = append(all, core.Detail{Name: name, Value: text})
		}
	}
	return all
}

// withJSON adds each scalar of a free-form value, under a name such as address.city.
func (all values) withJSON(name string, value any) values {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			all = all.withJSON(strings.TrimPrefix(name+"."+key, "."), value[key])
		}
		if len(value) > 0 || name == "" {
			return all
		}
	case []any:
		for _, item := range value {
			all = all.withJSON(name, item)
		}
		if len(value) > 0 {
			return all
		}
	}
	return append(all, core.Detail{Name: cmp.Or(name, "Body"), Value: cmp.Or(jsonvalue.Text(value), string(jsonvalue.Encode(value)))})
}

func (all values) withForm(encoded string) values {
	for pair := range strings.SplitSeq(encoded, "&") {
		name, text, _ := strings.Cut(pair, "=")
		all = all.with(decoded(name, url.QueryUnescape), decoded(text, url.QueryUnescape))
	}
	return all
}

// decoded leaves alone what was never encoded, such as a blank's label with a % in it.
func decoded(text string, unescape func(string) (string, error)) string {
	if plain, err := unescape(text); err == nil {
		return strings.ToValidUTF8(plain, "\uFFFD")
	}
	return text
}

func argumentValues(arguments map[string]json.RawMessage) values {
	var object map[string]any
	_ = jsonvalue.Unmarshal(jsonvalue.Encode(arguments), &object) // It has just been encoded.
	return values(nil).withJSON("", object)
}

// pathOf is an address's, decoded.
func pathOf(address string) string {
	address, _, _ = strings.Cut(address, "?")
	_, address, _ = strings.Cut(address, "://")
	_, path, _ := strings.Cut(address, "/")
	return "/" + decoded(path, url.PathUnescape)
}

// sentValues are those of a request's query and body.
func sentValues(request *core.Request) values {
	if request == nil {
		return nil
	}
	_, query, _ := strings.Cut(request.URL, "?")
	all := values(nil).withForm(query)
	for name, kind := range request.Headers {
		if strings.EqualFold(name, "Content-Type") && strings.HasPrefix(kind, "application/x-www-form-urlencoded") {
			return all.withForm(request.Body)
		}
	}
	var body any
	if jsonvalue.Unmarshal([]byte(request.Body), &body) != nil {
		return all.with("Body", request.Body)
	}
	return all.withJSON("", body)
}

// encodedValues are those that cannot be read off the request as it is sent.
func encodedValues(request *core.Request) values {
	return slices.DeleteFunc(values(nil).with("Path", pathOf(request.URL)).and(sentValues(request)), func(value core.Detail) bool {
		return strings.Contains(request.URL, value.Value) || strings.Contains(request.Body, value.Value)
	})
}

func (all values) and(more ...values) values { return append(all, slices.Concat(more...)...) }

// brief tells a row from its neighbours. It leaves out masks, repeats, and the texts that the row already shows.
func (all values) brief(said ...string) (few values) {
	for _, value := range all {
		if len(few) < mostInRow && value.Value != expr.Mask && !slices.Contains(said, value.Value) {
			few, said = few.with(value.Name, visible.Line(value.Value, rowValueChars)), append(said, value.Value)
		}
	}
	return few
}

func (l line) values() values {
	all := values(nil).and(l.Fields, sentValues(l.Request)).with("Summary", l.Summary).with("Tool", l.Tool)
	if request := l.Request; request != nil {
		all = all.with("Method", request.Method).with("Path", pathOf(request.URL)).with("Address", request.URL)
		for _, name := range slices.Sorted(maps.Keys(request.Headers)) {
			all = all.with(name, request.Headers[name])
		}
	}
	if l.Undo != nil {
		all = all.and(l.Undo.values())
	}
	return all
}

// parts are the values that its sentences are made from.
func (c chain) parts() values {
	all := argumentValues(c[0].Arguments)
	for _, e := range c {
		for _, l := range append([]line{e.line()}, e.Steps...) {
			all = all.and(l.Fields, sentValues(l.Request))
		}
		all = all.with("Person", e.Name)
	}
	return all
}

// values are all that a search looks through. Those that say most come first.
func (c chain) values() values {
	all := argumentValues(c[0].Arguments)
	for _, e := range c {
		for _, l := range append([]line{e.line()}, e.Steps...) {
			all = all.and(l.values())
		}
		all = all.with("Message", e.Words).with("Note", e.Note).with("Change", e.Changes...).
			with("Person", e.Name, e.Actor).with("Agent", e.Agent).with("Hook", e.Hook).with("Channel", e.Channel)
	}
	return all.with("Id", string(c[0].Confirmation)).with("Tool", c[0].Tool).with("State", words(c.State()), c.State())
}
