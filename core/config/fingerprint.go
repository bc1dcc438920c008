package config

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
)

// Open confirmations hold fingerprints, so the document below is a stored format.
// A key may be added only if its value is empty for every configuration that was valid before.
const fingerprintVersion = "v1:"

// document is a JSON object, which is encoded with its keys sorted.
type document map[string]any

// botDocuments are what every fingerprint takes in from outside its tool.
type botDocuments struct {
	allow document
	rules []string
}

// fingerprint covers what decides a tool's request, and who may ask and approve.
// The tools of its lookups must have theirs already.
func fingerprint(tool *catalog.Tool, bot botDocuments) string {
	if tool.Effect == catalog.Read {
		bot.rules = nil
	}
	needs := document{}
	for _, need := range tool.Needs {
		needs[need.Name] = needDocument(need)
	}
	return fingerprintOf(document{
		"name":      tool.Name,
		"effect":    string(tool.Effect),
		"input":     withoutAnnotations(tool.Input.Value()),
		"sensitive": set(tool.Sensitive),
		"request":   requestDocument(tool.Request),
		"needs":     needs,
		"allow":     allowDocument(tool.Allow),
		"bot_allow": bot.allow,
		"send_at":   sourceOf(tool.SendAt),
		"late_ms":   int(tool.Late.Milliseconds()),
		"bot_rules": bot.rules,
		"approval":  approvalDocument(tool.Approval),
	})
}

func fingerprintOf(d document) string {
	sum := sha256.Sum256(encode(compact(d)))
	return fingerprintVersion + hex.EncodeToString(sum[:])
}

// addCalledTools extends the fingerprints of tools that have an undo, and then those of plans.
// An undo's tool counts without its own undo, since two tools may undo each other.
func addCalledTools(tools []*catalog.Tool) {
	withUndo := map[*catalog.Tool]string{}
	for _, tool := range tools {
		if undo := tool.Undo; undo != nil {
			withUndo[tool] = fingerprintOf(document{"own": tool.Fingerprint, "undo": callDocument(undo.Call), "after": sourceOf(undo.After)})
		}
	}
	for tool, extended := range withUndo {
		tool.Fingerprint = extended
	}
	for _, tool := range tools {
		var steps []document
		for _, step := range tool.Steps {
			steps = append(steps, compact(document{"id": step.ID, "each": sourceOf(step.Each), "call": callDocument(step.Call)}))
		}
		if tool.IsPlan() {
			tool.Fingerprint = fingerprintOf(document{"own": tool.Fingerprint, "steps": steps, "on_failure": string(tool.OnFailure)})
		}
	}
}

func callDocument(call catalog.Call) document {
	return compact(document{"tool": call.Tool.Fingerprint, "args": byKey(call.Args), "picks": byKey(call.Picks), "when": sourceOf(call.When)})
}

func byKey(object *expr.Template) document {
	out := document{}
	for _, member := range object.Members() {
		out[member.Key] = sourceOf(member.Value)
	}
	return out
}

func requestDocument(r catalog.Request) document {
	headers, apiHeaders := document{}, document{}
	for name, value := range r.API.Headers {
		apiHeaders[strings.ToLower(name)] = value
	}
	for _, header := range r.Headers {
		headers[strings.ToLower(header.Name)] = sourceOf(header.Value)
	}
	authName := r.API.Auth.Name
	if r.API.Auth.Type != catalog.AuthQuery {
		authName = strings.ToLower(authName)
	}
	return compact(document{
		"api":                r.API.Name,
		"base_url":           r.API.BaseURL,
		"auth_type":          string(r.API.Auth.Type),
		"auth_name":          authName,
		"api_headers":        apiHeaders,
		"secret_headers":     lowered(r.API.SecretHeaders),
		"content_type":       r.ContentType,
		"method":             r.Method,
		"path":               sourceOf(r.Path),
		"query":              inOrder(r.Query),
		"headers":            headers,
		"body":               sourceOf(r.Body),
		"form":               inOrder(r.Form),
		"idempotency_header": strings.ToLower(r.IdempotencyHeader),
	})
}

func needDocument(need *catalog.Need) document {
	choose := document{}
	if menu := need.Choose; menu != nil {
		choose = compact(document{
			"items":  sourceOf(menu.Items),
			"id":     sourceOf(menu.ID),
			"label":  sourceOf(menu.Label),
			"match":  sourceOf(menu.Match),
			"facts":  byName(menu.Facts),
			"search": menu.Search,
			"many":   menu.Many,
		})
	}
	return compact(document{
		"key":     need.Key,
		"tool":    need.Tool.Fingerprint,
		"private": set(need.Tool.Response.Private),
		"args":    byKey(need.Args),
		"choose":  choose,
		"fills":   byName(need.Fills),
		"ttl_ms":  int(need.TTL.Milliseconds()),
	})
}

func allowDocument(allow catalog.Allow) document {
	return compact(document{"roles": set(allow.Roles), "channels": set(allow.Channels), "external": allow.External})
}

func approvalDocument(approval catalog.Approval) document {
	return compact(document{
		"summary": sourceOf(approval.Summary), "fields": inOrder(approval.Fields),
		"rules": ruleDocuments(approval.Rules), "override": set(approval.Override), "override_when": sourceOf(approval.OverrideWhen),
	})
}

// ruleDocuments keep their order, because votes and cards refer to rules by position.
func ruleDocuments(rules []catalog.Rule) []string {
	var encoded []string
	for _, rule := range rules {
		encoded = append(encoded, string(encode(compact(document{
			"when":            sourceOf(rule.When),
			"otherwise":       rule.Otherwise,
			"deny":            rule.Deny != nil,
			"stages_before":   max(rule.Stage-1, 0),
			"approvers":       set(rule.Approvers),
			"people":          sourceOf(rule.People),
			"quorum":          rule.Quorum,
			"allow_requester": rule.AllowRequester,
			"escalate_ms":     int(rule.Escalate.After.Milliseconds()),
			"escalate_to":     set(rule.Escalate.To),
			"channel":         string(rule.Channel),
		}))))
	}
	return encoded
}

// compact drops the keys whose values are empty.
func compact(d document) document {
	maps.DeleteFunc(d, func(_ string, value any) bool {
		switch value := value.(type) {
		case document:
			return len(value) == 0
		case []string:
			return len(value) == 0
		case string, int, bool:
			return value == "" || value == 0 || value == false
		}
		return false
	})
	return d
}

func sourceOf(template *expr.Template) string {
	if template == nil {
		return ""
	}
	return template.Source()
}

func set[T ~string](values []T) []string {
	var out []string
	for _, value := range values {
		out = append(out, string(value))
	}
	slices.Sort(out)
	return slices.Compact(out)
}

// inOrder is for entries whose order shows in the request or on the card.
func inOrder(entries []catalog.Entry) []string {
	var out []string
	for _, entry := range entries {
		out = append(out, entry.Name, sourceOf(entry.Value))
	}
	return out
}

func byName(entries []catalog.Entry) document {
	out := document{}
	for _, entry := range entries {
		out[entry.Name] = sourceOf(entry.Value)
	}
	return out
}

// withoutAnnotations follows only the keywords that hold schemas, so that a
// property called "title", or a default with a "description" in it, stays.
func withoutAnnotations(schema any) any {
	switch schema := schema.(type) {
	case []any:
		for _, item := range schema {
			withoutAnnotations(item)
		}
	case map[string]any:
		for keyword, value := range schema {
			switch keyword {
			case "title", "description", "examples", "$comment":
				delete(schema, keyword)
			case "required", "enum":
				list, _ := value.([]any)
				slices.SortFunc(list, func(a, b any) int { return slices.Compare(encode(a), encode(b)) })
			case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
				named, _ := value.(map[string]any)
				withoutAnnotations(slices.Collect(maps.Values(named)))
			case "items", "prefixItems", "contains", "additionalProperties", "propertyNames", "unevaluatedItems",
				"unevaluatedProperties", "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "contentSchema":
				withoutAnnotations(value)
			}
		}
	}
	return schema
}
