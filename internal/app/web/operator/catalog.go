package operator

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/redact"
)

// These rows are all that the page gets, so that no template can reach a credential.
// Paths and headers are left out, because a secret can be written into one.
type (
	toolRow struct {
		Name, Title, Description, Effect, Method, API string
		Hidden                                        bool
		Roles                                         []string
		Rules                                         []ruleRow
	}
	ruleRow struct {
		When, Channel  string
		Approvers      []string
		Quorum         int
		AllowRequester bool
	}
	apiRow struct{ Name, Origin, Auth string }
)

// asWritten closes up the spaces that an expression's canonical form puts between all tokens.
var asWritten = strings.NewReplacer("${{", "", "}}", "", " . ", ".", " ?. ", "?.", " ( ", "(", " )", ")", " ,", ",")

func (v *view) catalog(*http.Request) (page, error) {
	c := v.Catalog()
	data := struct {
		Tools []toolRow
		APIs  []apiRow
		Roles map[string][]catalog.Ref
	}{Roles: c.Roles}
	for _, tool := range c.Tools {
		data.Tools = append(data.Tools, rowOf(tool, c.Secrets))
	}
	for _, name := range slices.Sorted(maps.Keys(c.APIs)) {
		row := apiRow{Name: name, Auth: string(c.APIs[name].Auth.Type)}
		if base, err := url.Parse(c.APIs[name].BaseURL); err == nil {
			row.Origin = redact.Text(base.Scheme+"://"+base.Host, c.Secrets)
		}
		data.APIs = append(data.APIs, row)
	}
	return page{name: "catalog.html", Title: "Catalog", Tab: "catalog", Data: data}, nil
}

func rowOf(tool *catalog.Tool, secrets []string) toolRow {
	row := toolRow{
		Name: tool.Name, Title: tool.Title, Description: redact.Text(tool.Description, secrets), Effect: string(tool.Effect),
		Method: tool.Request.Method, API: tool.Request.API.Name, Hidden: !tool.Routable, Roles: tool.Allow.Roles,
	}
	for _, rule := range tool.Approval.Rules {
		row.Rules = append(row.Rules, ruleRow{
			When: asWritten.Replace(redact.Text(rule.When.Source(), secrets)), Channel: string(rule.Channel),
			Approvers: rule.Approvers, Quorum: rule.Quorum, AllowRequester: rule.AllowRequester,
		})
	}
	return row
}
