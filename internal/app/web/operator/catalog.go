package operator

import (
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/policy"
	"github.com/countersign-bot/countersign/internal/redact"
)

// These rows are all that the page gets, so that no template can reach a credential.
// Paths and headers are left out, because a secret can be written into one.
type (
	toolRow struct {
		Name, Title, Description, Effect, Method, API string
		MayAsk, Agents                                []string
		Rules                                         []ruleRow
		Covers                                        []coveredRow
		OnFailure                                     string
		Fallback, Override                            string
	}
	ruleRow    struct{ Demand, Condition, Channel string }
	coveredRow struct {
		Kind, Heading string
		Demands       []string
	}
	apiRow  struct{ Name, Origin, Auth string }
	hookRow struct {
		Name, Channel, Auth string
		Does                []string
	}
	memberRow struct{ Identity, Person string }
)

func (v *view) catalog(*http.Request) (page, error) {
	c := v.Catalog()
	data := struct {
		Tools    []toolRow
		APIs     []apiRow
		Hooks    []hookRow
		Roles    map[string][]memberRow
		People   map[string][]catalog.Ref
		Agents   []policy.Agent
		External bool
	}{Roles: map[string][]memberRow{}, People: c.People, Agents: policy.DescribeAgents(c), External: c.Allow.External}
	for role, members := range c.Roles {
		data.Roles[role] = nil
		for _, member := range members {
			data.Roles[role] = append(data.Roles[role], memberRow{string(member), c.PersonOf[member]})
		}
	}
	for _, tool := range c.Tools {
		data.Tools = append(data.Tools, rowOf(c, tool))
	}
	for _, name := range slices.Sorted(maps.Keys(c.APIs)) {
		row := apiRow{Name: name, Auth: string(c.APIs[name].Auth.Type)}
		if base, err := url.Parse(c.APIs[name].BaseURL); err == nil {
			row.Origin = redact.Text(base.Scheme+"://"+base.Host, c.Secrets)
		}
		data.APIs = append(data.APIs, row)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Hooks)) {
		hook := c.Hooks[name]
		data.Hooks = append(data.Hooks, hookRow{name, string(hook.Channel), string(hook.Auth.Type), policy.WhatHookDoes(hook)})
	}
	return page{name: "catalog.html", Title: "Catalog", Tab: "catalog", Data: data}, nil
}

func rowOf(c *catalog.Catalog, tool *catalog.Tool) toolRow {
	described := policy.Describe(c, tool)
	row := toolRow{
		Name: tool.Name, Title: tool.Title, Description: redact.Text(tool.Description, c.Secrets), Effect: string(described.Effect),
		Method: tool.Request.Method, API: tool.Request.API.Name, OnFailure: string(described.OnFailure),
		MayAsk: described.WhoMayAskForAll(), Agents: described.AgentLines(), Fallback: described.Fallback(), Override: redact.Text(described.WhoMayOverride(), c.Secrets),
	}
	for _, rule := range described.Rules {
		row.Rules = append(row.Rules, ruleRow{redact.Text(rule.Demand(), c.Secrets), redact.Text(rule.Condition(), c.Secrets), string(rule.Channel)})
	}
	for _, covered := range described.Covers {
		own := coveredRow{Kind: covered.Kind(), Heading: redact.Text(covered.Heading(), c.Secrets)}
		for _, demand := range covered.Demands() {
			own.Demands = append(own.Demands, redact.Text(demand, c.Secrets))
		}
		row.Covers = append(row.Covers, own)
	}
	return row
}
