package mcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-bot/countersign/adapters/mcp"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/store/memory"
)

var (
	tokens = map[string]string{"CODER_TOKEN": "coder-token-0123456789", "CRON_TOKEN": "cron-token-0123456789"}
	dana   = core.Caller{Platform: "slack", User: "U_DANA"}
)

type rig struct {
	t      *testing.T
	engine *core.Engine
	api    string
	url    string
	mu     sync.Mutex
	writes []string
	// cut gives the list of orders a further page.
	cut atomic.Bool
}

func newRig(t *testing.T) *rig { return rigOver(t, "testdata/bot.yaml") }

func rigOver(t *testing.T, file string) *rig {
	t.Helper()
	r := &rig{t: t}
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Method == http.MethodGet {
			if r.cut.Load() {
				w.Header().Set("Link", `<?page=2>; rel="next"`)
			}
			_, _ = io.WriteString(w, `[{"id":1,"product":"Mouse","card_number":"4111111111111111"},{"id":9007199254740993,"product":"Keyboard"}]`)
			return
		}
		body, _ := io.ReadAll(request.Body)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.writes = append(r.writes, request.URL.Path+" "+string(body))
		if string(body) == `{"amount":502}` && len(r.writes) == 1 {
			w.WriteHeader(http.StatusBadGateway)
		}
		if string(body) == `{"amount":429}` {
			w.Header().Set("Retry-After", "600")
			w.WriteHeader(http.StatusTooManyRequests)
		}
		_, _ = io.WriteString(w, `{"refund":9007199254740995}`)
	}))
	t.Cleanup(api.Close)
	compiled, err := config.Load(file, config.Options{LookupEnv: func(name string) (string, bool) {
		if name == "API" {
			return api.URL, true
		}
		return tokens[name], true
	}})
	if err != nil {
		t.Fatal(err)
	}
	r.engine, err = core.New(t.Context(), core.Options{Catalog: compiled, Store: memory.New(memory.Options{}), Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	r.engine.Attach("slack", nil)
	server := httptest.NewServer(mcp.Handler(r.engine, mcp.Options{}))
	t.Cleanup(server.Close)
	r.api, r.url = api.URL, server.URL
	return r
}

func (r *rig) wantWrites(want ...string) {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Equal(r.writes, want) {
		r.t.Fatalf("writes: %q, want %q", r.writes, want)
	}
}

type bearer string

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(request)
}

func (r *rig) overHTTP(variable string) sdk.Transport {
	return &sdk.StreamableClientTransport{Endpoint: r.url, HTTPClient: &http.Client{Transport: bearer(tokens[variable])}}
}

func (r *rig) overPipes() sdk.Transport {
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	done := make(chan error)
	go func() { done <- mcp.Serve(context.Background(), r.engine, "coder", serverIn, serverOut, mcp.Options{}) }()
	r.t.Cleanup(func() {
		if err := <-done; err != nil {
			r.t.Errorf("serving ended with %v", err)
		}
	})
	return &sdk.IOTransport{Reader: clientIn, Writer: clientOut}
}

type client struct {
	*rig
	session *sdk.ClientSession
}

func (r *rig) connect(transport sdk.Transport, protocol string, options *sdk.ClientOptions) client {
	r.t.Helper()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, options).Connect(r.t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: protocol})
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { _ = session.Close() })
	return client{r, session}
}

func (c client) call(want core.Status, tool, args string) core.Result {
	c.t.Helper()
	reply, err := c.session.CallTool(c.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
	if err != nil {
		c.t.Fatal(err)
	}
	text := reply.Content[0].(*sdk.TextContent).Text
	var result core.Result
	if err := json.Unmarshal([]byte(text), &result); err != nil || result.Status != want {
		c.t.Fatalf("%s gave %s, want %s (%v)", tool, text, want, err)
	}
	if reply.IsError != (want == core.StatusFailed || want == core.StatusNeedsInput) {
		c.t.Errorf("%s: isError is %v", text, reply.IsError)
	}
	for _, hidden := range []string{c.api, "/refunds", "4111"} {
		if strings.Contains(text, hidden) {
			c.t.Errorf("the agent saw %q in %s", hidden, text)
		}
	}
	return result
}

func (c client) refund(amount string) *core.Confirmation {
	c.t.Helper()
	menu := c.call(core.StatusNeedsSelection, "refund_order", `{"amount":`+amount+`}`).Selection
	return c.call(core.StatusNeedsConfirmation, "countersign-select", `{"selection":"`+menu.ID+`","option":"Keyboard"}`).Confirmation
}

func TestListsWhatTheAgentMayUse(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c := r.connect(r.overHTTP("CODER_TOKEN"), "", nil)
	list, err := c.session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, tool := range list.Tools {
		if schema, _ := json.Marshal(tool.InputSchema); strings.Contains(string(schema), "order_id") {
			t.Errorf("%s offers a lookup's field: %s", tool.Name, schema)
		}
		switch hints := tool.Annotations; {
		case hints.ReadOnlyHint:
			got = append(got, tool.Name+" reads")
		case *hints.DestructiveHint:
			got = append(got, tool.Name+" destroys")
		default:
			got = append(got, tool.Name)
		}
	}
	want := []string{"list_orders reads", "refund_order", "purge_cache destroys", "countersign-status reads", "countersign-select", "countersign-withdraw"}
	if !slices.Equal(got, want) {
		t.Errorf("tools: %q", got)
	}
	c.call(core.StatusFailed, "list_salaries", `{}`)
	for _, unknown := range []string{"countersign-catalog", "no_such_tool"} {
		_, err := c.session.CallTool(t.Context(), &sdk.CallToolParams{Name: unknown})
		if refused, ok := errors.AsType[*jsonrpc.Error](err); !ok || refused.Code != -32602 {
			t.Errorf("%s gave %v", unknown, err)
		}
	}
	if list.CacheScope != "private" {
		t.Errorf("the list's cache scope is %q", list.CacheScope)
	}
	if read := c.call(core.StatusCompleted, "list_orders", `{}`); !strings.Contains(string(read.Data), "9007199254740993") {
		t.Errorf("data: %s", read.Data)
	}
}

func TestWriteWaitsForAPersonAndTheAgentLearnsTheOutcome(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c := r.connect(r.overHTTP("CODER_TOKEN"), "2025-06-18", nil)
	c.call(core.StatusNeedsInput, "refund_order", `{}`)
	c.call(core.StatusFailed, "refund_order", `{"amount":5,"order_id":1}`)
	c.call(core.StatusFailed, "refund_order", `{"amount":5,"approved":true}`)
	card := c.refund("9007199254740997")
	if again := c.refund("9007199254740997"); again.ID != card.ID {
		t.Error("the repeated call made another card")
	}
	status := `{"confirmation":"` + card.ID + `","wait_seconds":`
	c.call(core.StatusNeedsConfirmation, "countersign-status", status+`0}`)
	r.connect(r.overHTTP("CRON_TOKEN"), "", nil).call(core.StatusFailed, "countersign-status", status+`0}`)
	r.wantWrites()

	edited, err := r.engine.Edit(t.Context(), core.EditRequest{Caller: dana, Confirmation: card.ID, Typed: map[string]string{"amount": "9007199254740999"}})
	if err != nil || edited.Confirmation == nil {
		t.Fatal(edited, err)
	}
	var approval sync.WaitGroup
	approval.Go(func() {
		if _, err := r.engine.Confirm(t.Context(), core.ConfirmRequest{Caller: dana, Confirmation: edited.Confirmation.ID}); err != nil {
			t.Error(err)
		}
	})
	done := c.call(core.StatusCompleted, "countersign-status", status+`50}`)
	approval.Wait()
	if string(done.Data) != `{"refund":9007199254740995}` {
		t.Errorf("data: %s", done.Data)
	}
	r.wantWrites(`/orders/9007199254740993/refunds {"amount":9007199254740999}`)
	c.call(core.StatusCancelled, "countersign-withdraw", `{"confirmation":"`+c.refund("7").ID+`"}`)
}

func TestAConfirmationListsTheActionsThatTheEngineGivesTheAgent(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	card := r.connect(r.overHTTP("CODER_TOKEN"), "", nil).refund("5")
	own, err := r.engine.Confirmation(t.Context(), core.ConfirmationRequest{Caller: core.Caller{Platform: core.AgentPlatform, User: "coder"}, Confirmation: card.ID})
	if err != nil || !slices.Equal(card.Actions, own.Confirmation.Actions) || !slices.Contains(card.Actions, core.ActionWithdraw) {
		t.Errorf("the agent was offered %q, and the engine gave %+v (%v)", card.Actions, own.Confirmation, err)
	}
}

func TestUnknownOutcomeStandsUntilAFurtherTrySucceeds(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c := r.connect(r.overHTTP("CODER_TOKEN"), "", nil)
	cardOf := func(result core.Result, err error) string {
		t.Helper()
		if err != nil || result.Confirmation == nil {
			t.Fatal(result, err)
		}
		return result.Confirmation.ID
	}
	first := cardOf(r.engine.Confirm(t.Context(), core.ConfirmRequest{Caller: dana, Confirmation: c.refund("502").ID}))
	again, status := core.ConfirmationRequest{Caller: dana, Confirmation: first}, `{"confirmation":"`+first+`"}`

	second := cardOf(r.engine.Retry(t.Context(), again))
	c.call(core.StatusUnknown, "countersign-status", status)
	cardOf(r.engine.Cancel(t.Context(), core.CancelRequest{Caller: dana, Confirmation: second}))
	c.call(core.StatusUnknown, "countersign-status", status)

	third := cardOf(r.engine.Retry(t.Context(), again))
	cardOf(r.engine.Confirm(t.Context(), core.ConfirmRequest{Caller: dana, Confirmation: third}))
	c.call(core.StatusCompleted, "countersign-status", status)
}

func TestWriteWithNoPlaceForItsCardSaysSo(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	if refused := r.connect(r.overHTTP("CRON_TOKEN"), "", nil).call(core.StatusFailed, "purge_cache", `{}`); !strings.Contains(refused.Text, "no place") {
		t.Error(refused.Text)
	}
}

func TestChoiceGoesToThePersonWhereTheClientCanAsk(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{"2025-06-18", "2025-11-25", "2026-07-28"} {
		r := newRig(t)
		for _, transport := range []sdk.Transport{r.overHTTP("CODER_TOKEN"), r.overPipes()} {
			actions := make(chan string, 3)
			actions <- "accept"
			actions <- "decline"
			actions <- "cancel"
			c := r.connect(transport, protocol, &sdk.ClientOptions{ElicitationHandler: func(_ context.Context, asked *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
				var schema struct {
					Properties struct {
						Option struct{ Enum, EnumNames []string }
					}
				}
				encoded, _ := json.Marshal(asked.Params.RequestedSchema)
				err := json.Unmarshal(encoded, &schema)
				option := schema.Properties.Option
				return &sdk.ElicitResult{Action: <-actions, Content: map[string]any{"option": option.Enum[slices.Index(option.EnumNames, "Mouse")]}}, err
			}})
			if card := c.call(core.StatusNeedsConfirmation, "refund_order", `{"amount":5}`).Confirmation; card.Summary != "Refund 5 for Mouse" {
				t.Errorf("%s: %+v", protocol, card)
			}
			for _, amount := range []string{"6", "7"} {
				left := c.call(core.StatusNeedsSelection, "refund_order", `{"amount":`+amount+`}`)
				card := c.call(core.StatusNeedsConfirmation, "countersign-select", `{"selection":"`+left.Selection.ID+`","option":"Keyboard"}`).Confirmation
				if !strings.Contains(left.Text, "gave no choice") || card.Summary != "Refund "+amount+" for Keyboard" {
					t.Errorf("%s: %q, and then %q", protocol, left.Text, card.Summary)
				}
			}
		}
	}
}

func TestAgentAndPersonAreToldOfACutList(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.cut.Store(true)
	told := make(chan string, 2)
	told <- r.connect(r.overPipes(), "2025-11-25", nil).call(core.StatusNeedsSelection, "refund_order", `{"amount":5}`).Text
	r.connect(r.overPipes(), "2025-11-25", &sdk.ClientOptions{ElicitationHandler: func(_ context.Context, asked *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
		told <- asked.Params.Message
		return &sdk.ElicitResult{Action: "decline"}, nil
	}}).call(core.StatusNeedsSelection, "refund_order", `{"amount":6}`)
	for range 2 {
		if text := <-told; !strings.Contains(text, "there may be more") {
			t.Errorf("told %q", text)
		}
	}
}

func TestRefusesRequestsThatAreNotAnAgents(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, test := range []struct {
		token, origin, body string
		want                int
	}{
		{"", "", "{}", http.StatusUnauthorized},
		{"wrong", "", "{}", http.StatusUnauthorized},
		{tokens["CODER_TOKEN"], "https://elsewhere.example", "{}", http.StatusForbidden},
		{tokens["CODER_TOKEN"], "", strings.Repeat(" ", 1<<20+1), http.StatusRequestEntityTooLarge},
	} {
		request := httptest.NewRequest(http.MethodPost, "/mcp", strings.NewReader(test.body))
		request.Header.Set("Authorization", "Bearer "+test.token)
		request.Header.Set("Origin", test.origin)
		response := httptest.NewRecorder()
		if mcp.Handler(r.engine, mcp.Options{}).ServeHTTP(response, request); response.Code != test.want {
			t.Errorf("token %q, origin %q: status %d, want %d", test.token, test.origin, response.Code, test.want)
		}
	}
}

func TestTypeScriptClient(t *testing.T) {
	t.Parallel()
	if os.Getenv("MCP_SDK_DIR") == "" {
		t.Skip("MCP_SDK_DIR does not name a folder in which npm has installed @modelcontextprotocol/sdk")
	}
	r := newRig(t)
	output, err := exec.CommandContext(t.Context(), "node", "testdata/client.mjs", r.url, tokens["CODER_TOKEN"]).CombinedOutput()
	var saw struct {
		Tools []string
		Asked core.Result
	}
	if err != nil || json.Unmarshal(output, &saw) != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if !slices.Contains(saw.Tools, "refund_order") || saw.Asked.Confirmation == nil || saw.Asked.Confirmation.Summary != "Refund 5 for Keyboard" {
		t.Errorf("the client saw %s", output)
	}
	r.wantWrites()
}
