package config

import "strings"

// section is one kind of mapping in the format.
type section struct {
	// name is its entry under $defs in schema.json.
	name string
	// noun is what messages call it.
	noun string
	keys []string
	// example is shown to someone who left out a key, or wrote one word for the whole.
	example string
}

func (s *section) like(example string) *section {
	s.example = example
	return s
}

func (s *section) asIn() string {
	if s.example == "" {
		return ""
	}
	return ", as in " + s.example
}

// readsVariables reports whether the section's values can use env.
func (s *section) readsVariables() bool {
	return s == apiSection || s == authSection || s == modelSection || s == subscriptionSection
}

// sections lists them all, for the tests that keep schema.json and the reference true.
var sections []*section

func newSection(name, noun, keys string) *section {
	s := &section{name: name, noun: noun, keys: strings.Fields(keys)}
	sections = append(sections, s)
	return s
}

var (
	topSection = newSection("configuration", "the configuration",
		"version name include assistant models people roles allow agents rules limits retention apis lookups tools hooks subscriptions")
	assistantSection = newSection("assistant", "assistant", "name instructions language messages timezone history")
	modelsSection    = newSection("models", "models", "routing presentation")
	modelSection     = newSection("model", "a model",
		"provider model base_url allow_http api_key_env api_key_file headers timeout api tools max_tokens max_tokens_field temperature reasoning_effort context_tokens")
	botAllowSection  = newSection("botAllow", "allow", "roles channels external")
	agentSection     = newSection("agent", "an agent", "token_env token_file acts_for approvers channel")
	limitsSection    = newSection("limits", "limits", "messages_per_user tool_calls model_calls open_confirmations")
	retentionSection = newSection("retention", "retention", "sessions confirmations audit")

	apiSection  = newSection("api", "an API", "base_url allow_http ca_file client_cert_file client_key_file auth headers timeout max_response retry circuit")
	authSection = newSection("auth", "auth", `type name scheme token_env token_file username username_env password_env
		password_file authorize_url token_url client_id client_secret_env client_secret_file scopes params`).
		like("{type: none} or {type: header, name: X-Api-Key, token_env: SHOP_TOKEN}")
	headerSecretSection = newSection("headerSecret", "a header's secret", "env file").like("{env: APP_KEY}")
	retrySection        = newSection("retry", "retry", "attempts writes").like("{attempts: 3}")
	circuitSection      = newSection("circuit", "circuit", "failures reset")

	toolSection = newSection("tool", "a tool", `title description hints keywords effect routable allow input sensitive
		needs request steps on_failure undo paginate response next approval send_at late settle follow`)
	stepSection      = newSection("step", "a step", "id tool args picks each when").like("{id: account, tool: create_account}")
	undoSection      = newSection("undo", "undo", "tool args picks when after").like("{tool: revoke_admin, after: 2h}")
	toolAllowSection = newSection("toolAllow", "a tool's allow", "roles channels")
	lookupSection    = newSection("lookup", "a named lookup", "tool args choose fills ttl remember refresh_on")
	needSection      = newSection("need", "a lookup", "use tool args choose fills ttl remember refresh_on").like("{use: NAME} or {tool: NAME}")
	chooseSection    = newSection("choose", "choose", "items id label match facts search many").
				like(`{items: "${{ body }}", id: "${{ item.id }}", label: "${{ item.name }}"}`)
	requestSection = newSection("request", "request", "api method path query headers body content_type form idempotency_header timeout").
			like("{api: NAME, method: GET, path: /orders}")
	paginateSection = newSection("paginate", "paginate", "type max_pages param start cursor url items").
			like(`{type: link} or {type: cursor, param: after, cursor: "${{ body.next_cursor }}"}`)
	responseSection = newSection("response", "response",
		"format schema private items show max_items max_chars present instructions visibility error failed_when")
	nextSection     = newSection("next", "next", "tool lookup")
	approvalSection = newSection("approval", "approval", "summary fields ttl rules override requester_alone")
	overrideSection = newSection("override", "override", "roles when").like("{roles: [oncall]}")
	escalateSection = newSection("escalate", "escalate", "after to").like("{after: 2h, to: [leads]}")
	ruleSection     = newSection("rule", "a rule", "when otherwise deny stage approvers people quorum allow_requester escalate channel why notify remind")
	settleSection   = newSection("settle", "settle", "tool args succeeded failed")
	followSection   = newSection("follow", "follow", "tool args succeeded failed every timeout")

	hookSection     = newSection("hook", "a hook", "auth optional channel each when key text offer ask approvers withdraw_when rate messages")
	hookAuthSection = newSection("hookAuth", "a hook's auth", "type token_env token_file header prefix secret_env secret_file").
			like("{type: bearer, token_env: ALERTS_TOKEN}")
	offerSection        = newSection("offer", "an offer", "label tool args picks").like("{label: Silence, tool: silence_alert}")
	askSection          = newSection("ask", "ask", "tool args picks").like("{tool: lock_account}")
	subscriptionSection = newSection("subscription", "a subscription", "url allow_http secret_env secret_file kinds tools backlog")
)
