package openapi

import (
	"errors"
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/countersign-bot/countersign/internal/yamltext"
)

// maxWrittenValues is more than a document of ordinary density has at the limit on its size.
const maxWrittenValues = 4_000_000

// parseYAML reads the first document of a file.
func (f *file) parseYAML(content string) (*node, error) {
	documents, fault := yamltext.Parse(content, maxWrittenValues)
	if fault != nil {
		if documents, fault = yamltext.Parse(mask(content), maxWrittenValues); fault != nil {
			return nil, &syntaxError{fault.Line, fault.Column, strings.TrimPrefix(fault.Message, "this is not valid YAML: ")}
		}
		unmask(documents)
	}
	if len(documents) == 0 {
		return nil, errors.New("it is empty")
	}
	root := f.adopt(documents[0].Content[0], map[*yaml.Node]*node{})
	if root.size >= maxValues {
		return nil, fmt.Errorf("with its aliases expanded, it holds more than %d values", maxValues)
	}
	return root, nil
}

func (f *file) adopt(y *yaml.Node, anchors map[*yaml.Node]*node) *node {
	n := &node{}
	switch y.Kind {
	case yaml.AliasNode:
		if target := anchors[y.Alias]; target != nil {
			return target
		}
	case yaml.SequenceNode:
		n = list()
		for _, item := range y.Content {
			n.items = append(n.items, f.adopt(item, anchors))
		}
	case yaml.MappingNode:
		n = f.adoptMap(y, anchors)
	default:
		n = adoptScalar(y)
	}
	n.size = 1
	for _, item := range n.items {
		n.size = min(n.size+item.size, maxValues)
	}
	for _, value := range n.all() {
		n.size = min(n.size+value.size, maxValues)
	}
	if y.Anchor != "" {
		anchors[y] = n
	}
	return n
}

func (f *file) adoptMap(y *yaml.Node, anchors map[*yaml.Node]*node) *node {
	n := object()
	n.file = f
	for i := 0; i+1 < len(y.Content); i += 2 {
		key, value := y.Content[i], f.adopt(y.Content[i+1], anchors)
		if key.Tag != "!!merge" {
			n.set(key.Value, value)
			continue
		}
		for _, merged := range append([]*node{value}, value.items...) {
			for name, inherited := range merged.all() {
				if !n.has(name) {
					n.set(name, inherited)
				}
			}
		}
	}
	return n
}

func adoptScalar(y *yaml.Node) *node {
	switch tag := y.ShortTag(); {
	case tag == "!!null":
		return &node{}
	case tag == "!!bool":
		return flag(strings.EqualFold(y.Value, "true"))
	case (tag == "!!int" || tag == "!!float") && jsonNumber.MatchString(y.Value):
		return number(y.Value)
	}
	return text(y.Value)
}
