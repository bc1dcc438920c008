package httpapi

import (
	_ "embed"
	"encoding/json"
	"maps"
	"net/http"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/countersign-bot/countersign/core"
)

const descriptionPath = "/v1/openapi.json"

// object is part of the description.
type object = map[string]any

//go:embed about.json
var aboutFile []byte

// about is the description's prose. It is a manual for programmers, and so not among the bot's sentences.
var about = sync.OnceValue(func() (texts map[string]string) {
	_ = json.Unmarshal(aboutFile, &texts) // A test finds any description that is empty.
	return texts
})

// description is worked out from the routes and the answers' types. It holds nothing of the configuration.
var description = sync.OnceValue(func() object {
	types := schemas{}
	result, confirmation := types.of(reflect.TypeFor[answer]()), types.of(reflect.TypeFor[core.Confirmation]())
	agentsResult, agentsConfirmation := types.of(reflect.TypeFor[agentAnswer]()), types.of(reflect.TypeFor[agentConfirmation]())
	host, either := []object{{"host": []string{}}}, []object{{"host": []string{}}, {"agent": []string{}}}
	refusals := slices.AppendSeq([]int{http.StatusUnauthorized, http.StatusServiceUnavailable}, maps.Values(statusOf))
	paths := map[string]object{
		descriptionPath: {"get": object{
			"operationId": "describe", "summary": "Describe this API", "security": []object{},
			"responses": responses(http.StatusOK, anObject.schema, result, http.StatusNotFound),
		}},
		confirmationsPath + "{id}": {"get": object{
			"operationId": "confirmation", "summary": "Read a confirmation, or wait for its outcome", "security": either,
			"parameters": []object{
				parameter("path", "id", about()["field.confirmation"]),
				parameter("query", "wait", about()["wait"]),
			},
			"responses": responses(http.StatusOK, anyOf(confirmation, agentsConfirmation), result,
				http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusServiceUnavailable),
		}},
		hooksPath + "{name}": {"post": object{
			"operationId": "hook", "summary": "Send an event to a hook", "security": []object{{"hook": []string{}}, {}},
			"description": about()["hook.auth"],
			"parameters":  []object{parameter("path", "name", about()["hook.name"])},
			"requestBody": object{"required": true, "content": asJSON(object{})},
			"responses": responses(http.StatusAccepted, result, result, http.StatusBadRequest, http.StatusUnauthorized, http.StatusNotFound,
				http.StatusRequestEntityTooLarge, http.StatusTooManyRequests, http.StatusServiceUnavailable),
		}},
	}
	for at, methods := range routes {
		paths[at] = object{}
		for method, route := range methods {
			method, id, security, answers := strings.ToLower(method), path.Base(at), host, result
			if len(methods) > 1 {
				id = method + "_" + id
			}
			if route.forAgents {
				security, answers = either, anyOf(result, agentsResult)
			}
			paths[at][method] = object{
				"operationId": id, "summary": route.about, "security": security,
				"requestBody": object{"required": true, "content": asJSON(route.schema())},
				"responses":   responses(http.StatusOK, answers, answers, refusals...),
			}
		}
	}
	token := func(text string) object { return object{"type": "http", "scheme": "bearer", "description": text} }
	return object{
		"openapi": "3.1.0", "paths": paths,
		"info": object{"title": "Countersign", "version": "1", "description": about()["api"]},
		"components": object{"schemas": types, "securitySchemes": object{
			"host":  token(about()["token.host"]),
			"agent": token(about()["token.agent"]),
			"hook":  token(about()["token.hook"]),
		}},
	}
})

func asJSON(schema object) object { return object{"application/json": object{"schema": schema}} }

func anyOf(either ...object) object { return object{"anyOf": either} }

func parameter(in, name, text string) object {
	return object{"in": in, "name": name, "description": text, "required": in == "path", "schema": aString.schema}
}

func responses(success int, answer, refusal object, refusals ...int) object {
	all := object{strconv.Itoa(success): object{"description": http.StatusText(success), "content": asJSON(answer)}}
	for _, status := range refusals {
		response := object{"description": http.StatusText(status), "content": asJSON(refusal)}
		if status == http.StatusTooManyRequests {
			response["headers"] = object{"Retry-After": object{"description": about()["retry_after"], "schema": object{"type": "integer"}}}
		}
		all[strconv.Itoa(status)] = response
	}
	return all
}

func (r route) schema() object {
	properties := object{}
	for _, name := range slices.Concat(everywhere, r.required, r.optional) {
		property := maps.Clone(fields[name].schema)
		property["description"], properties[name] = about()["field."+name], property
	}
	required := slices.DeleteFunc(slices.Clone(r.required), func(name string) bool { return r.forAgents && name == "user" })
	return object{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}

// schemas are those of Go's structs, by name.
type schemas map[string]object

// schemaNames are for the types whose own would mean nothing to a client.
var schemaNames = strings.NewReplacer("agentAnswer", "AgentResult", "answer", "Result", "agent", "Agent")

// of describes what encoding/json makes of a type.
func (s schemas) of(t reflect.Type) object {
	switch t {
	case reflect.TypeFor[time.Time]():
		return object{"type": "string", "format": "date-time"}
	case reflect.TypeFor[[]byte]():
		return object{"type": "string", "contentEncoding": "base64"}
	case reflect.TypeFor[json.RawMessage]():
		return object{}
	}
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.String:
		return aString.schema
	case t.Kind() == reflect.Bool:
		return aBoolean.schema
	case zero.CanInt() || zero.CanUint():
		return object{"type": "integer"}
	case zero.CanFloat():
		return object{"type": "number"}
	case t.Kind() == reflect.Pointer:
		return s.of(t.Elem())
	case t.Kind() == reflect.Slice:
		return object{"type": "array", "items": s.of(t.Elem())}
	case t.Kind() == reflect.Map:
		return object{"type": "object", "additionalProperties": s.of(t.Elem())}
	case t.Kind() == reflect.Struct:
		return s.ofStruct(t)
	}
	return object{}
}

func (s schemas) ofStruct(t reflect.Type) object {
	name := schemaNames.Replace(t.Name())
	if s[name] == nil {
		properties, required := object{}, []string{}
		s[name] = object{"type": "object", "properties": properties}
		for _, field := range reflect.VisibleFields(t) {
			key, options, _ := strings.Cut(field.Tag.Get("json"), ",")
			if key == "" || key == "-" || key == "parts" { // No answer has a result's parts.
				continue
			}
			properties[key] = s.of(field.Type)
			if behindPointer := len(field.Index) > 1 && t.Field(field.Index[0]).Type.Kind() == reflect.Pointer; !behindPointer && !strings.Contains(options, "omit") {
				required = append(required, key)
			}
		}
		s[name]["required"] = required
	}
	return object{"$ref": "#/components/schemas/" + name}
}
