package schema

import (
	"bytes"
	"encoding/json"
	"iter"
	"slices"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

// node is a JSON object that remembers the order of its keys. Its values are
// free-form, with *node for objects. A nil *node is an empty object.
type node struct{ entries []entry }

type entry struct {
	key   string
	value any
}

// Object is a JSON object that keeps its keys in the order in which they were added.
type Object = *node

// NewObject makes room for size keys.
func NewObject(size int) Object { return &node{make([]entry, 0, size)} }

// Add takes a key that the object does not have yet.
func (n *node) Add(key string, value any) { n.entries = append(n.entries, entry{key, value}) }

func nodeOf(key string, value any) *node { return &node{[]entry{{key, value}}} }

// decode reads the next value of a document that is known to be valid JSON.
func decode(decoder *json.Decoder) any {
	token, _ := decoder.Token()
	switch token {
	case json.Delim('{'):
		n := &node{}
		for decoder.More() {
			key, _ := decode(decoder).(string)
			n.entries = append(n.entries, entry{key, decode(decoder)})
		}
		_, _ = decoder.Token()
		return n
	case json.Delim('['):
		list := []any{}
		for decoder.More() {
			list = append(list, decode(decoder))
		}
		_, _ = decoder.Token()
		return list
	}
	return token
}

func parse(source []byte) any {
	decoder := json.NewDecoder(bytes.NewReader(source))
	decoder.UseNumber()
	return decode(decoder)
}

func (n *node) all() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		if n == nil {
			return
		}
		for _, e := range n.entries {
			if !yield(e.key, e.value) {
				return
			}
		}
	}
}

func (n *node) lookup(key string) (any, bool) {
	for k, value := range n.all() {
		if k == key {
			return value, true
		}
	}
	return nil, false
}

func (n *node) get(key string) any {
	value, _ := n.lookup(key)
	return value
}

func (n *node) has(key string) bool {
	_, found := n.lookup(key)
	return found
}

func (n *node) text(key string) string {
	text, _ := n.get(key).(string)
	return text
}

func (n *node) number(key string) string {
	number, _ := n.get(key).(json.Number)
	return string(number)
}

func (n *node) child(key string) *node { return asNode(n.get(key)) }

func (n *node) list(key string) []any {
	list, _ := n.get(key).([]any)
	return list
}

// texts reads one string or a list of them.
func (n *node) texts(key string) []string {
	if one := n.text(key); one != "" {
		return []string{one}
	}
	var texts []string
	for _, element := range n.list(key) {
		if text, ok := element.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

func (n *node) keys() []string {
	var keys []string
	for key := range n.all() {
		keys = append(keys, key)
	}
	return keys
}

func (n *node) set(key string, value any) {
	if at := slices.IndexFunc(n.entries, func(e entry) bool { return e.key == key }); at >= 0 {
		n.entries[at].value = value
	} else {
		n.entries = append(n.entries, entry{key, value})
	}
}

func asNode(value any) *node {
	n, _ := value.(*node)
	return n
}

// plain copies a value, with maps for its nodes.
func plain(value any) any {
	switch value := value.(type) {
	case *node:
		object := map[string]any{}
		for key, element := range value.all() {
			object[key] = plain(element)
		}
		return object
	case []any:
		return mapped(value, plain)
	}
	return value
}

func mapped[T, U any](list []T, convert func(T) U) []U {
	result := make([]U, len(list))
	for i, element := range list {
		result[i] = convert(element)
	}
	return result
}

func anyList(texts []string) []any { return mapped(texts, func(text string) any { return text }) }

func encode(value any) json.RawMessage { return appendJSON(nil, value) }

func appendJSON(out []byte, value any) []byte {
	switch value := value.(type) {
	case *node:
		out = append(out, '{')
		for key, element := range value.all() {
			out = append(appendJSON(append(appendJSON(out, key), ':'), element), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), '}')
	case []any:
		out = append(out, '[')
		for _, element := range value {
			out = append(appendJSON(out, element), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), ']')
	}
	encoded, _ := jsonvalue.Marshal(value) // Every free-form value can be encoded.
	return append(out, encoded...)
}
