package openapi

import (
	"iter"
	"regexp"
	"strconv"
	"strings"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

type kind uint8

const (
	kindNull kind = iota
	kindText
	kindNumber
	kindFlag
	kindList
	kindMap
)

// node is a value of the document or of the output. It keeps the order of keys and the
// digits of numbers. Reading a nil node, or one of another kind, gives zero values.
type node struct {
	kind   kind
	scalar string
	items  []*node
	keys   []string
	fields map[string]*node
	// file is where a map was read, which its $ref is relative to.
	file *file
	// size counts the values within a node of the document, with aliases expanded.
	size int
}

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?$`)

func text(s string) *node       { return &node{kind: kindText, scalar: s} }
func number(s string) *node     { return &node{kind: kindNumber, scalar: s} }
func flag(b bool) *node         { return &node{kind: kindFlag, scalar: strconv.FormatBool(b)} }
func list(items ...*node) *node { return &node{kind: kindList, items: items} }
func object() *node             { return &node{kind: kindMap, fields: map[string]*node{}} }

func textList(values []string) *node {
	out := list()
	for _, value := range values {
		out.items = append(out.items, text(value))
	}
	return out
}

func (n *node) is(k kind) bool      { return n != nil && n.kind == k }
func (n *node) has(key string) bool { return n.get(key) != nil }
func (n *node) on(key string) bool  { return n.text(key) == "true" }
func (n *node) empty() bool         { return n == nil || len(n.keys)+len(n.items) == 0 }

func (n *node) get(key string) *node {
	if n == nil {
		return nil
	}
	return n.fields[key]
}

func (n *node) firstKey() string {
	for key := range n.all() {
		return key
	}
	return ""
}

func (n *node) text(key string) string {
	if value := n.get(key); value != nil {
		return value.scalar
	}
	return ""
}

func (n *node) list(key string) []*node {
	if value := n.get(key); value != nil {
		return value.items
	}
	return nil
}

// texts reads a list of scalars, or one alone.
func (n *node) texts(key string) []string {
	if n.get(key).is(kindText) {
		return []string{n.text(key)}
	}
	var values []string
	for _, item := range n.list(key) {
		if item.is(kindNull) {
			values = append(values, "null")
		} else if item.scalar != "" {
			values = append(values, item.scalar)
		}
	}
	return values
}

func (n *node) all() iter.Seq2[string, *node] {
	return func(yield func(string, *node) bool) {
		if n == nil {
			return
		}
		for _, key := range n.keys {
			if !yield(key, n.fields[key]) {
				return
			}
		}
	}
}

// set ignores a nil value.
func (n *node) set(key string, value *node) *node {
	if value == nil {
		return n
	}
	if !n.has(key) {
		n.keys = append(n.keys, key)
	}
	n.fields[key] = value
	return n
}

// put sets a text, unless it is empty.
func (n *node) put(key, value string) *node {
	if value == "" {
		return n
	}
	return n.set(key, text(value))
}

// nest sets a list or a map, unless it is empty.
func (n *node) nest(key string, value *node) *node {
	if value.empty() {
		return n
	}
	return n.set(key, value)
}

func (n *node) json() string {
	var parts []string
	switch n.kind {
	case kindNull:
		return "null"
	case kindText:
		quoted, _ := jsonvalue.Marshal(n.scalar) // Any string can be written.
		return string(quoted)
	case kindList:
		for _, item := range n.items {
			parts = append(parts, item.json())
		}
		return "[" + strings.Join(parts, ",") + "]"
	case kindMap:
		for key, value := range n.all() {
			parts = append(parts, text(key).json()+":"+value.json())
		}
		return "{" + strings.Join(parts, ",") + "}"
	default:
		return n.scalar
	}
}
