package openapi

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// maxFlow is the most characters of a list or a map that are written on one line.
const maxFlow = 72

// ambiguous are texts that some YAML readers take for something else.
var ambiguous = []string{"<<", "=", "y", "n", "yes", "no", "on", "off"}

// render writes a map as YAML, with a prefix before each line.
func render(n *node, prefix string) string {
	var written, out strings.Builder
	encoder := yaml.NewEncoder(&written)
	encoder.SetIndent(2)
	// Only invalid UTF-8 or a failing writer could be an error, and the result is compiled afterwards.
	_ = encoder.Encode(toYAML(n, false))
	_ = encoder.Close()
	for line := range strings.Lines(written.String()) {
		out.WriteString(prefix + line)
	}
	return out.String()
}

func toYAML(n *node, inSchema bool) *yaml.Node {
	y := &yaml.Node{Kind: yaml.ScalarNode, Value: n.scalar}
	switch n.kind {
	case kindNull:
		y.Value = "null"
	case kindText:
		y.Tag = "!!str"
		if oneLine(n.scalar) != n.scalar || slices.Contains(ambiguous, strings.ToLower(n.scalar)) {
			y.Style = yaml.DoubleQuotedStyle
		}
	case kindList:
		y.Kind = yaml.SequenceNode
		for _, item := range n.items {
			y.Content = append(y.Content, toYAML(item, inSchema))
		}
	case kindMap:
		y.Kind = yaml.MappingNode
		for key, value := range n.all() {
			y.Content = append(y.Content, toYAML(text(key), false), toYAML(value, inSchema || key == "properties"))
		}
	case kindNumber, kindFlag:
	}
	if (n.is(kindList) || inSchema && n.is(kindMap)) && fitsOneLine(y) {
		y.Style = yaml.FlowStyle
	}
	return y
}

func fitsOneLine(y *yaml.Node) bool {
	width := 0
	for _, child := range y.Content {
		if child.Kind == yaml.MappingNode {
			return false
		}
		for _, part := range append([]*yaml.Node{child}, child.Content...) {
			if part != child && part.Kind != yaml.ScalarNode {
				return false
			}
			width += len(part.Value) + len(", ")
		}
	}
	return width <= maxFlow
}

func comment(prefix, s string) string {
	return strings.TrimRight(prefix+"# "+oneLine(s), " ") + "\n"
}
