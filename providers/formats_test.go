package providers_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/providers"
)

const (
	key    = "sk-s3cret-key"
	schema = `{"type":"object","properties":{"id":{"type":"integer"}}}`
	args   = `{"id":9007199254740993}`

	quotedArgs  = `"{\"id\":9007199254740993}"`
	turns       = `{"role":"user","content":"Hi"}`
	chatTurns   = `"messages":[{"role":"system","content":"Be brief."},` + turns + `]`
	function    = `"name":"refund","description":"Refund.","parameters":` + schema
	nestedTools = `"tools":[{"type":"function","function":{` + function + `}}]`
	nestedCalls = `"tool_calls":[{"function":{"name":"refund","arguments":` + quotedArgs + `}},{"function":{"name":"list","arguments":""}}]`
	chatUsage   = `"usage":{"prompt_tokens":11,"completion_tokens":7}`
	chatOutput  = `"response_format":{"type":"json_schema","json_schema":{"name":"reply","schema":` + schema + `,"strict":false}}`
)

// format is one provider's wire format. The fixtures are written from the providers' specifications, not recorded.
type format struct {
	// settings are the model's keys in a configuration, and base follows the server's origin in base_url.
	settings, base, path string
	keyHeader            string
	// request is sent for the prompt with its tool. tuned is what the optional settings add, and output what Request.Output does.
	request, tuned, output string
	// Every answer counts 11 tokens in and 7 out. text says "Hello", and calls has refund and list.
	text, calls, truncated, refused string
}

func choice(message, reason string) string {
	return `{"choices":[{"message":{` + message + `},"finish_reason":"` + reason + `"}],` + chatUsage + `}`
}

var formats = map[string]format{
	"openai": {
		settings: "provider: openai", base: "/v1", path: "/v1/chat/completions",
		request: `{"model":"m","stream":false,` + chatTurns + `,` + nestedTools + `}`,
		tuned:   `{"max_completion_tokens":99,"temperature":0,"reasoning_effort":"none"}`, output: chatOutput,
		text: choice(`"content":"<think>Hm.</think>\nHello"`, "stop"), calls: choice(`"content":null,`+nestedCalls, "stop"),
		truncated: choice(nestedCalls, "length"), refused: choice(`"refusal":"No."`, "stop"),
	},
	"openai-responses": {
		settings: "provider: openai, api: responses", base: "/v1/", path: "/v1/responses",
		request: `{"model":"m","stream":false,"store":false,"instructions":"Be brief.","input":[` + turns + `],"tools":[{"type":"function","strict":false,` + function + `}]}`,
		tuned:   `{"max_output_tokens":99,"temperature":0,"reasoning":{"effort":"none"}}`,
		output:  `"text":{"format":{"type":"json_schema","name":"reply","schema":` + schema + `,"strict":false}}`,
		text:    output(`"status":"completed"`, `{"type":"reasoning","content":[{"type":"reasoning_text","text":"Hm."}]},{"type":"message","content":[{"type":"output_text","text":"Hello"}]}`),
		calls:   output(`"status":"completed"`, `{"type":"function_call","name":"refund","arguments":`+quotedArgs+`},{"type":"function_call","name":"list","arguments":"{}"}`),

		truncated: output(`"status":"incomplete","incomplete_details":{"reason":"max_output_tokens"}`, ""),
		refused:   output(`"status":"completed"`, `{"type":"message","content":[{"type":"refusal","refusal":"No."}]}`),
	},
	"anthropic": {
		settings: "provider: anthropic", path: "/v1/messages", keyHeader: "X-Api-Key",
		request: `{"model":"m","stream":false,"max_tokens":4096,"system":"Be brief.","messages":[` + turns + `],"tools":[{"name":"refund","description":"Refund.","input_schema":` + schema + `}]}`,
		tuned:   `{"max_tokens":99,"temperature":0,"thinking":{"type":"disabled"}}`, output: `JSON Schema:\n{\"type\":\"object\"`,
		text:  blocks(`{"type":"thinking","thinking":"Hm."},{"type":"text","text":"Hello"}`, "end_turn"),
		calls: blocks(`{"type":"tool_use","name":"refund","input":`+args+`},{"type":"tool_use","name":"list","input":{}}`, "tool_use"),

		truncated: blocks("", "max_tokens"), refused: blocks("", "refusal"),
	},
	"mistral": {
		settings: "provider: mistral", base: "/v1", path: "/v1/chat/completions",
		request: `{"model":"m","stream":false,` + chatTurns + `,` + nestedTools + `}`,
		tuned:   `{"max_tokens":99,"temperature":0,"reasoning_effort":"none"}`, output: chatOutput,
		text:  choice(`"tool_calls":null,"content":[{"type":"thinking","thinking":[]},{"type":"text","text":"Hello"}]`, "stop"),
		calls: choice(nestedCalls, "tool_calls"), truncated: choice(`"content":"Hel"`, "model_length"),
	},
	"cohere": {
		settings: "provider: cohere", path: "/v2/chat",
		request: `{"model":"m","stream":false,` + chatTurns + `,` + nestedTools + `}`,
		tuned:   `{"max_tokens":99,"temperature":0,"thinking":{"type":"disabled"}}`, output: `"response_format":{"type":"json_object"}`,
		text:  cohereTurn(`"content":[{"type":"text","text":"Hello"}]`, "COMPLETE"),
		calls: cohereTurn(`"tool_plan":"I will.",`+nestedCalls, "TOOL_CALL"), truncated: cohereTurn("", "MAX_TOKENS"),
	},
	"ollama": {
		settings: "provider: ollama", path: "/api/chat",
		request: `{"model":"m","stream":false,"truncate":false,"shift":false,"options":{"num_ctx":16384},` + chatTurns + `,` + nestedTools + `}`,
		tuned:   `{"options":{"num_ctx":2048,"num_predict":99,"temperature":0},"think":false}`, output: `"format":` + schema,
		text:  ollamaTurn(`"thinking":"Hm.","content":"Hello"`, "stop"),
		calls: ollamaTurn(`"tool_calls":[{"function":{"name":"refund","arguments":`+args+`}},{"function":{"name":"list","arguments":null}}]`, "stop"),

		truncated: ollamaTurn("", "length"),
	},
}

func output(status, items string) string {
	return `{` + status + `,"error":null,"output":[` + items + `],"usage":{"input_tokens":11,"output_tokens":7}}`
}

func blocks(content, reason string) string {
	return `{"content":[` + content + `],"stop_reason":"` + reason + `","usage":{"input_tokens":1,"cache_read_input_tokens":8,"cache_creation_input_tokens":2,"output_tokens":7}}`
}

func cohereTurn(message, reason string) string {
	return `{"message":{` + message + `},"finish_reason":"` + reason + `","usage":{"billed_units":{"input_tokens":1},"tokens":{"input_tokens":11.0,"output_tokens":7}}}`
}

func ollamaTurn(message, reason string) string {
	return `{"message":{` + message + `},"done_reason":"` + reason + `","prompt_eval_count":11,"eval_count":7}`
}

var prompt = model.Request{
	System:   "Be brief.",
	Messages: []model.Message{{Role: model.User, Text: "Hi"}},
	Tools:    []model.Tool{{Name: "refund", Description: "Refund.", Input: []byte(schema)}},
}

type received struct {
	*http.Request
	body string
}

// provider is a model and the loopback server behind it.
type provider struct {
	model.Model
	mu   sync.Mutex
	seen []received
}

// start answers with each handler in turn, and then keeps to the last.
func (f format) start(t testing.TB, settings string, handlers ...http.HandlerFunc) *provider {
	t.Helper()
	p := &provider{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		p.mu.Lock()
		handler := handlers[min(len(p.seen), len(handlers)-1)]
		p.seen = append(p.seen, received{r, string(body)})
		p.mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	models, err := providers.FromCatalog(f.compile(t, server.URL, settings))
	if err != nil || models.Presentation != nil {
		t.Fatalf("got %+v, %v", models, err)
	}
	p.Model = models.Routing
	return p
}

func (f format) compile(t testing.TB, origin, settings string) *config.Catalog {
	t.Helper()
	source := fmt.Sprintf(`version: 1
models:
  routing: {%s, model: m, base_url: %q, api_key_env: KEY, %s}
apis:
  shop: {base_url: "https://shop.test"}
tools:
  list: {description: List., request: {api: shop, method: GET, path: /}}
`, f.settings, origin+f.base, settings)
	compiled, err := config.Parse("bot.yaml", []byte(source), config.Options{LookupEnv: func(string) (string, bool) { return key, true }})
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

func (p *provider) requests() []received {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.seen)
}

func answer(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if len(header) > 0 {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(cmp.Or(status, http.StatusOK))
		_, _ = io.WriteString(w, body)
	}
}

// merged gives the objects' keys in one, in a form that compares.
func merged(t *testing.T, objects ...string) string {
	t.Helper()
	all := map[string]any{}
	for _, object := range objects {
		if err := jsonvalue.Unmarshal([]byte(object), &all); err != nil {
			t.Fatalf("%v in %s", err, object)
		}
	}
	return jsonvalue.Text(all)
}

func summary(response model.Response) string {
	parts := []string{response.Text}
	for _, call := range response.Calls {
		parts = append(parts, call.Name+string(call.Args))
	}
	return strings.TrimSpace(fmt.Sprint(strings.Join(parts, " "), " ", response.Usage))
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}
