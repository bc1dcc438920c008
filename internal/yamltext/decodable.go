package yamltext

import (
	"fmt"

	"gopkg.in/yaml.v3"
)

// The decoder compares each key of a mapping with every other.
const maxDecodedKeys = 1000

// CheckDecodable finds what would make the library's decoder run out of time or memory on a document:
// more values or bytes than the limits once aliases are expanded, a vast mapping, or a repeated key.
func CheckDecodable(document *yaml.Node, maxValues, maxBytes int) *Fault {
	values, bytes := 0, 0
	var visit func(n *yaml.Node, depth int) *Fault
	visit = func(n *yaml.Node, depth int) *Fault {
		switch values, bytes = values+1, bytes+len(n.Value); {
		case values > maxValues:
			return faultAt(n, "with its aliases expanded, "+tooMany(maxValues))
		case bytes > maxBytes:
			return faultAt(n, fmt.Sprintf("with its aliases expanded, the file is larger than %d MB", maxBytes>>20))
		case depth > parserDepth: // Also an alias inside the value that it names.
			return faultAt(n, tooDeep)
		case n.Kind == yaml.AliasNode:
			return visit(n.Alias, depth+1)
		case n.Kind == yaml.MappingNode:
			if fault := checkKeys(n); fault != nil {
				return fault
			}
		}
		for _, child := range n.Content {
			if fault := visit(child, depth+1); fault != nil {
				return fault
			}
		}
		return nil
	}
	return visit(document, 0)
}

func checkKeys(mapping *yaml.Node) *Fault {
	if len(mapping.Content) > 2*maxDecodedKeys {
		return faultAt(mapping, fmt.Sprintf("a mapping may have at most %d keys", maxDecodedKeys))
	}
	lines := map[string]int{}
	for i := 0; i < len(mapping.Content); i += 2 {
		key := mapping.Content[i]
		if line, repeated := lines[key.Value]; repeated {
			return faultAt(key, fmt.Sprintf("the key %q is already set on line %d", key.Value, line))
		}
		lines[key.Value] = key.Line
	}
	return nil
}

func faultAt(n *yaml.Node, message string) *Fault {
	return &Fault{Line: n.Line, Column: n.Column, Message: message}
}
