package mcp

import (
	"encoding/json"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

// picksArgument answers a tool's menus beforehand. A call has only arguments, so it is one of them.
const picksArgument = "countersign-picks"

// inputOf adds picksArgument to the schema of a tool that has a menu.
func (a *agent) inputOf(tool core.Tool) json.RawMessage {
	menus := jsonvalue.Object{}
	if declared := a.declared(tool.Name); declared != nil {
		addMenus(menus, declared)
	}
	var schema jsonvalue.Object
	if len(menus) == 0 || jsonvalue.Unmarshal(tool.Input, &schema) != nil {
		return tool.Input
	}
	properties, _ := schema["properties"].(map[string]any)
	if properties == nil {
		properties = map[string]any{}
	}
	properties[picksArgument] = jsonvalue.Object{"type": "object", "description": picksDescription, "properties": menus}
	schema["properties"] = properties
	return jsonvalue.Encode(schema)
}

// addMenus lets a tool's own lookup win over a lookup's lookup of the same name, as the engine does.
func addMenus(menus jsonvalue.Object, tool *catalog.Tool) {
	_ = tool.Walk(func(used *catalog.Tool) error { // The visit cannot fail.
		for _, named := range used.Needs {
			id := jsonvalue.Object{"type": "string"}
			switch _, need := tool.NeedNamed(named.Name); {
			case need == nil || need.Choose == nil:
			case need.Choose.Many > 0:
				menus[need.Name] = jsonvalue.Object{"type": "array", "items": id, "maxItems": need.Choose.Many}
			default:
				menus[need.Name] = id
			}
		}
		return nil
	})
}
