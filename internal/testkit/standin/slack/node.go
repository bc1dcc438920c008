package slackstandin

import (
	"encoding/json"
	"strings"
	"unicode/utf16"
)

// node is a JSON object as it came over the wire, with nothing lost to a type.
type node map[string]any

func (n node) kind() string { return n.str("type") }

func (n node) str(key string) string {
	text, _ := n[key].(string)
	return text
}

func (n node) obj(key string) node { return asNode(n[key]) }

func (n node) list(key string) []node {
	items, _ := n[key].([]any)
	nodes := make([]node, len(items))
	for i, item := range items {
		nodes[i] = asNode(item)
	}
	return nodes
}

// label is the text of the text object under key.
func (n node) label(key string) string { return n.obj(key).str("text") }

// is compares a flag, which a form sends as text and JSON as a boolean.
func (n node) is(key string, want bool) bool {
	return n[key] == want || want && (n[key] == "true" || n[key] == "1") || !want && (n[key] == "false" || n[key] == "0")
}

func asNode(value any) node {
	if n, ok := value.(node); ok {
		return n
	}
	object, _ := value.(map[string]any)
	return object
}

// walk visits a block and all that is shown inside it, in reading order.
func (n node) walk(visit func(node)) {
	if n == nil {
		return
	}
	visit(n)
	for _, key := range []string{"label", "text", "element", "hint", "accessory"} {
		n.obj(key).walk(visit)
	}
	for _, key := range []string{"fields", "elements"} {
		for _, child := range n.list(key) {
			child.walk(visit)
		}
	}
}

// readable is the text that a person sees in blocks, apart from their controls.
func readable(blocks []node) string {
	var out strings.Builder
	for _, block := range blocks {
		if block.kind() == "actions" {
			continue
		}
		block.walk(func(n node) {
			switch n.kind() {
			case "text", "link":
				out.WriteString(n.str("text"))
			case "date":
				out.WriteString(n.str("fallback"))
			case "plain_text", "markdown":
				out.WriteString("\n" + n.str("text"))
			case "mrkdwn":
				out.WriteString("\n" + unescape.Replace(n.str("text")))
			case "rich_text_section", "rich_text_preformatted", "rich_text_quote":
				out.WriteString("\n")
			}
		})
	}
	return strings.TrimPrefix(out.String(), "\n")
}

// control is a button or a menu, with the block that holds it.
type control struct{ block, element node }

func controls(blocks []node, kind string) []control {
	var found []control
	for _, block := range blocks {
		block.walk(func(n node) {
			if n.kind() == kind && block.kind() != "input" {
				found = append(found, control{block, n})
			}
		})
	}
	return found
}

func labels(options []node) []string {
	var out []string
	for _, option := range options {
		out = append(out, option.label("text"))
	}
	return out
}

// length counts UTF-16 units, the strictest reading of Slack's "characters".
func length(text string) int {
	units := 0
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}

func encode(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err) // Only JSON values reach here.
	}
	return encoded
}
