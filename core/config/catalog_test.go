package config

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/schema"
)

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func fieldNames(s *schema.Schema) string {
	var names []string
	for _, field := range s.Fields() {
		names = append(names, field.Name)
	}
	return strings.Join(names, " ")
}

func TestDefaults(t *testing.T) {
	t.Parallel()
	c := mustParse(t, base+`  get_all_things:
    request: *get
    paginate: {type: page}
  slow:
    request: *post
    needs: {order: {use: order}}
    approval: {rules: [{approvers: pair}]}
    follow: {tool: ping, succeeded: true}
`, testOptions)
	same(t, "limits", c.Limits, catalog.Limits{MessagesPerUser: 60, ToolCalls: 1200, ModelCalls: 600, OpenConfirmations: 50})
	same(t, "retention", c.Retention, catalog.Retention{Sessions: 720 * time.Hour})
	same(t, "time zone", c.Assistant.Timezone.String(), "UTC")
	same(t, "API", *c.APIs["shop"], catalog.API{
		Name: "shop", BaseURL: "http://127.0.0.1:8080", Timeout: 10 * time.Second, MaxResponse: 1 << 20,
		Auth:  catalog.Auth{Type: catalog.AuthHeader, Name: "X-Shop-Key", Secret: "s3cret-token"},
		Retry: catalog.Retry{Attempts: 3}, Circuit: catalog.Circuit{Failures: 5, Reset: 30 * time.Second},
	})
	read, write := c.ToolByName["get_all_things"], c.ToolByName["slow"]
	same(t, "read", []any{read.Title, read.Effect, read.Routable, fieldNames(read.Offered)}, []any{"Get all things", catalog.Read, true, ""})
	same(t, "response", read.Response, catalog.Response{Format: catalog.JSON, MaxItems: 20, MaxChars: 3000, Present: catalog.Raw})
	same(t, "pages", *read.Paginate, catalog.Paginate{Type: catalog.PageByNumber, MaxPages: 10, Param: "page", Start: 1})
	same(t, "effect", write.Effect, catalog.Write)
	same(t, "rules", write.Approval.Rules, []catalog.Rule{{Number: 1, Stage: 1, Approvers: []string{"pair"}, Quorum: 1}})
	same(t, "durations",
		[]time.Duration{write.Approval.TTL, write.Needs[0].TTL, write.Needs[0].Remember, write.Follow.Every, write.Follow.Timeout},
		[]time.Duration{time.Hour, time.Minute, 0, 5 * time.Second, 10 * time.Minute})
}

func TestEverySettingArrives(t *testing.T) {
	t.Parallel()
	c := mustParse(t, readText(t, "testdata/everything.yaml"), testOptions)
	same(t, "warnings", c.Warnings, nil)
	a := c.Assistant
	same(t, "assistant", []string{a.Name, a.Instructions, a.Language, a.Timezone.String()}, []string{"Clerk", "Keep it short.", "ar", "Asia/Dubai"})
	same(t, "routing", *c.RoutingModel, catalog.Model{
		Provider: "openai", Model: "small", BaseURL: "http://127.0.0.1:8080/v1", APIKey: "other-token", Timeout: 5 * time.Second,
		API: "responses", NoTools: true, MaxTokens: 300, Temperature: new(0.0), ReasoningEffort: "low",
	})
	same(t, "presentation", *c.PresentationModel,
		catalog.Model{Provider: "ollama", Model: "local", BaseURL: "http://127.0.0.1:1", Timeout: time.Minute, ContextTokens: 8192})
	same(t, "people", c.PersonOf, map[catalog.Ref]string{"slack:user:U7": "omar", "matrix:user:@omar:example.org": "omar"})
	same(t, "role", c.Roles["leads"], []catalog.Ref{"slack:group:S7", "discord:role:7"})
	same(t, "allow", c.Allow, catalog.Allow{Roles: []string{"staff"}, Channels: []catalog.Ref{"slack:channel:C7", "http:channel:desk"}, External: true})
	same(t, "agent", *c.Agents["robot"],
		catalog.Agent{Name: "robot", Token: "other-token", ActsFor: "omar", Approvers: []string{"leads"}, Channel: "slack:channel:C7"})
	same(t, "limits", c.Limits, catalog.Limits{ToolCalls: 2, ModelCalls: 3, OpenConfirmations: 4})
	same(t, "retention", c.Retention, catalog.Retention{Sessions: time.Hour, Confirmations: 2 * time.Hour, Audit: 3 * time.Hour})
	same(t, "secrets", c.Secrets, []string{"other-token", "s3cret-token"})
	same(t, "API", *c.APIs["depot"], catalog.API{
		Name: "depot", BaseURL: "https://depot.example.com/v2", Timeout: 3 * time.Second, MaxResponse: 2_000_000,
		Auth:  catalog.Auth{Type: catalog.AuthBearer, Name: "Authorization", Scheme: "Bearer", Secret: "s3cret-token"},
		Retry: catalog.Retry{Attempts: 2, Writes: true}, Circuit: catalog.Circuit{Reset: time.Minute},
	})
}

func TestEveryToolKeyArrives(t *testing.T) {
	t.Parallel()
	c := mustParse(t, readText(t, "testdata/everything.yaml"), testOptions)
	move, list, get := c.Tools[0], c.Tools[1], c.Tools[2]
	same(t, "words", [][]string{{move.Title, move.Description}, move.Hints, move.Keywords, move.Allow.Roles},
		[][]string{{"Move a crate", "Send a crate elsewhere."}, {"ship it"}, {"relocate", "404"}, {"staff", "leads"}})
	same(t, "asked", fieldNames(move.Asked), "site name title count pin")
	same(t, "offered", fieldNames(move.Offered), "site name title count")
	same(t, "request", []any{move.Effect, move.Request.Method, move.Request.IdempotencyHeader, move.Response.Format},
		[]any{catalog.Destructive, "POST", "Idempotency-Key", catalog.Text})
	same(t, "a header that looks like a number", jsonOf(t, move.Request.Headers[1].Value, &expr.Env{}), `"1.10"`)

	// state is written first, but uses an argument that crate fills.
	crate, state := move.Needs[0], move.Needs[1]
	same(t, "named lookup", []any{crate.Name, crate.Key, crate.Remember, crate.Choose.Search, crate.Choose.Facts[0].Name},
		[]any{"crate", "crate", 5 * time.Minute, "words", "weight"})
	same(t, "own lookup", []any{state.Key, state.TTL, state.RefreshOn}, []any{"move_crate.state", time.Duration(0), []int{409, 412}})
	same(t, "links", []bool{crate.Tool == list, list.Next.Tool == move, list.Next.Need == crate, move.Settle.Tool == get, move.Follow.Tool == get},
		[]bool{true, true, true, true, true})
	same(t, "private under a personal token, also a lookup's",
		[]bool{move.Response.OnlyRequester, list.Response.OnlyRequester, get.Response.OnlyRequester}, []bool{true, false, true})

	rule := move.Approval.Rules[0]
	same(t, "approval", []any{move.Approval.TTL, move.Approval.Fields[0].Name, rule.Quorum, rule.AllowRequester, rule.Channel},
		[]any{2 * time.Hour, "From", 3, true, catalog.Ref("slack:channel:C8")})
	same(t, "follow", []any{move.Follow.Every, move.Follow.Timeout, move.Follow.Failed != nil}, []any{time.Second, time.Minute, true})
	r, p := list.Response, list.Paginate
	same(t, "response", []any{r.Private, r.Show, r.MaxItems, r.MaxChars, r.Present, r.Schema != nil, r.Error != nil, get.Routable},
		[]any{[]string{"owner"}, []string{"name", "site.city"}, 7, 700, catalog.Both, true, true, false})
	same(t, "pages", []any{p.Type, p.Param, p.MaxPages, p.Items == r.Items}, []any{catalog.PageByCursor, "after", 4, true})
}

func TestValuesKeepTheirText(t *testing.T) {
	t.Parallel()
	tool := mustParse(t, base+`  t:
    input: {type: object, properties: {id: {type: integer, default: 9007199254740993}, day: {default: 2027-01-02}, note: {default: '"é\'}}}
    request:
      <<: *post
      body:
        z: [12.50, 123456789012345678901234567890, 1e3, .5, 01234, +4930123, 2027-01-02, no, True, null, "7", !!str 8]
        a: |
          ${{ args.id }}
`, testOptions).ToolByName["t"]
	args := tool.Input.WithDefaults(nil)
	same(t, "defaults", args, map[string]any{"id": json.Number("9007199254740993"), "day": "2027-01-02", "note": `"é\`})
	same(t, "body", jsonOf(t, tool.Request.Body, &expr.Env{Args: args}),
		`{"z":[12.50,123456789012345678901234567890,1e3,0.5,"01234","+4930123","2027-01-02","no",true,null,"7","8"],"a":9007199254740993}`)
}

func TestMergeKeysYieldToWrittenOnes(t *testing.T) {
	t.Parallel()
	r := mustParse(t, base+"  t:\n    request: {path: /own, <<: [*post, *get]}\n", testOptions).ToolByName["t"].Request
	same(t, "request", []string{r.Method, jsonOf(t, r.Path, &expr.Env{})}, []string{"POST", `"/own"`})
}

func TestAUseOverridesKeyByKey(t *testing.T) {
	t.Parallel()
	c := mustParse(t, base+`  t:
    input: *input
    request: *post
    needs:
      picked:
        use: order
        ttl: 5s
        args: {size: 9}
        fills: {id: "${{ item.id }}"}
        choose: {match: "${{ item.total == args.amount }}"}
  u: {request: *post, needs: {order: {use: order}}}
`, testOptions)
	changed, plain := c.ToolByName["t"].Needs[0], c.ToolByName["u"].Needs[0]
	same(t, "overridden", []any{changed.Name, changed.Key, changed.TTL, jsonOf(t, changed.Args, &expr.Env{}), changed.Choose.Match.Args(), changed.Choose.Label != nil},
		[]any{"picked", "order", 5 * time.Second, `{"email":"a@example.com","size":9}`, []string{"amount"}, true})
	same(t, "the other use", []any{plain.TTL, len(plain.Fills), plain.Choose.Match == nil}, []any{time.Minute, 0, true})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	clean := readText(t, "testdata/everything.yaml")
	utf16 := func(order unicode.Endianness) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(clean)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	want := mustParse(t, clean, testOptions).Tools[0].Fingerprint
	for name, text := range map[string]string{
		"BOM":              "\uFEFF" + clean,
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16 LE":        utf16(unicode.LittleEndian),
		"UTF-16 BE":        utf16(unicode.BigEndian),
		"trailing spaces":  strings.ReplaceAll(clean, "\n", "  \n"),
		"document markers": "---\n" + clean + "---\n",
		"no last newline":  strings.TrimSpace(clean),
		"comments":         strings.ReplaceAll(clean, "ttl: 2h", "ttl: 2h # was ${{ x }}"),
	} {
		same(t, name, mustParse(t, text, testOptions).Tools[0].Fingerprint, want)
	}
}
