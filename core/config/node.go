package config

import (
	"encoding/json"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/schema"
)

type kind uint8

const (
	// kindBroken is a value whose mistake has been reported. Readers pass over it in silence.
	kindBroken kind = iota
	kindNull
	kindText
	kindNumber
	kindBoolean
	kindList
	kindMapping
)

// node is a YAML value with its aliases and merge keys resolved.
type node struct {
	position
	// text is a scalar as written, without its quotes.
	text  string
	items []*node
	pairs []pair
	// written is the text before variables were put in, if any were.
	written string
	// size and height measure the value with every alias expanded.
	size   size
	style  yaml.Style
	height uint8
	kind   kind
	// looksNumeric marks text such as 01234, which YAML would read as a number and JSON would not.
	looksNumeric bool
	// standIn marks text in which an unset variable was replaced.
	standIn bool
}

type pair struct{ key, value *node }

func (n *node) is(k kind) bool { return n != nil && n.kind == k }

func (n *node) isScalar() bool { return n.is(kindText) || n.is(kindNumber) || n.is(kindBoolean) }

func (n *node) isBlock() bool { return n.style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// readable reports whether there is a value whose mistakes are still to be found.
func (n *node) readable() bool { return n != nil && n.kind != kindBroken && !n.standIn }

// shown is a scalar for a message. It never holds a variable's value.
func (n *node) shown() string {
	if n.written != "" {
		return n.written
	}
	return n.text
}

// find returns the zero pair if n is not a mapping with that key.
func (n *node) find(key string) pair {
	if n != nil {
		if i := slices.IndexFunc(n.pairs, func(p pair) bool { return p.key.text == key }); i >= 0 {
			return n.pairs[i]
		}
	}
	return pair{}
}

// literal is a scalar as a JSON value.
func (n *node) literal() any {
	switch n.kind {
	case kindNumber:
		return json.Number(n.text)
	case kindBoolean:
		return n.text[0] == 't' || n.text[0] == 'T'
	case kindText:
		return n.text
	default:
		return nil
	}
}

// schemaValue keeps the order of keys and the digits of numbers. It reports whether nothing in n is broken.
func (n *node) schemaValue() (value any, sound bool) {
	switch n.kind {
	case kindList:
		items := make([]any, len(n.items))
		for i, item := range n.items {
			if items[i], sound = item.schemaValue(); !sound {
				return nil, false
			}
		}
		return items, true
	case kindMapping:
		object := schema.NewObject(len(n.pairs))
		for _, p := range n.pairs {
			if value, sound = p.value.schemaValue(); !sound {
				return nil, false
			}
			object.Add(p.key.text, value)
		}
		return object, true
	default:
		return n.literal(), n.kind != kindBroken
	}
}

func encode(value any) []byte {
	encoded, _ := jsonvalue.Marshal(value) // Only strings, numbers and collections of them come here.
	return encoded
}

func texts(nodes []*node) []string {
	var out []string
	for _, n := range nodes {
		out = append(out, n.text)
	}
	return out
}
