package providers_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/providers"
)

func eachFormat(t *testing.T, test func(*testing.T, format)) {
	t.Parallel()
	for name, f := range formats {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, f)
		})
	}
}

func kindOf(err error) model.ErrorKind {
	if failure, ok := errors.AsType[*model.Error](err); ok {
		return failure.Kind
	}
	return ""
}

func TestRequests(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		p := f.start(t, "", answer(0, f.text))
		_, err := p.Generate(t.Context(), prompt)
		equal(t, "error", err, nil)
		got := p.requests()[0]
		equal(t, "route", got.Method+" "+got.RequestURI, "POST "+f.path)
		equal(t, "key", strings.TrimPrefix(got.Header.Get(cmp.Or(f.keyHeader, "Authorization")), "Bearer "), key)
		equal(t, "body", merged(t, got.body), merged(t, f.request))
		equal(t, "tools", p.Capabilities().Tools, true)
	})
}

func TestSettings(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		settings := "max_tokens: 99, temperature: 0, reasoning_effort: none"
		if strings.Contains(f.settings, "ollama") {
			settings += ", context_tokens: 2048"
		}
		p := f.start(t, settings, answer(0, f.text))
		_, err := p.Generate(t.Context(), prompt)
		equal(t, "error", err, nil)
		equal(t, "body", merged(t, p.requests()[0].body), merged(t, f.request, f.tuned))
	})
}

func TestHeadersAreSentAndKeptOutOfErrors(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		p := f.start(t, "headers: {anthropic-workspace-id: wrkspc_0123, X-Gateway: Bearer gate-0123}", answer(400, `{"message":"No wrkspc_0123 for gate-0123."}`))
		_, err := p.Generate(t.Context(), prompt)
		got := p.requests()[0].Header
		equal(t, "workspace", got.Get("Anthropic-Workspace-Id"), "wrkspc_0123")
		equal(t, "key", strings.TrimPrefix(got.Get(cmp.Or(f.keyHeader, "Authorization")), "Bearer "), key)
		equal(t, "error", fmt.Sprint(err), "model bad_request (HTTP 400): No [redacted] for [redacted].")
	})
}

func TestTheLimitGoesInTheFieldThatTheServerReads(t *testing.T) {
	t.Parallel()
	f := formats["openai"]
	p := f.start(t, "max_tokens: 99, max_tokens_field: max_tokens", answer(0, f.text))
	_, err := p.Generate(t.Context(), prompt)
	equal(t, "error", err, nil)
	equal(t, "body", merged(t, p.requests()[0].body), merged(t, f.request, `{"max_tokens":99}`))
}

func TestStructuredOutput(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		p := f.start(t, "tools: false", answer(0, strings.Replace(f.text, "Hello", "```json\\n{}\\n```", 1)))
		equal(t, "tools", p.Capabilities().Tools, false)
		response, err := p.Generate(t.Context(), model.Request{Messages: prompt.Messages, Output: []byte(schema)})
		equal(t, "error", err, nil)
		equal(t, "text", response.Text, "{}")
		if body := p.requests()[0].body; !strings.Contains(body, f.output) || strings.Contains(body, `"tools"`) {
			t.Errorf("got %s\nwant it to hold %s", body, f.output)
		}
	})
}

func TestTurnsStartWithTheUserAndAlternate(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		p := f.start(t, "", answer(0, f.text))
		_, err := p.Generate(t.Context(), model.Request{Messages: []model.Message{
			{Role: model.Assistant, Text: "a"}, {Role: model.User, Text: "b"}, {Role: model.Assistant, Text: " "}, {Role: model.User, Text: "c"},
		}})
		const want = `[{"role":"user","content":"(Earlier messages are left out.)"},{"role":"assistant","content":"a"},{"role":"user","content":"b\n\nc"}]`
		if body := p.requests()[0].body; err != nil || !strings.Contains(body, want) {
			t.Errorf("got %s, %v", body, err)
		}
	})
}

func TestReplies(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		for _, c := range []struct {
			body, want string
			kind       model.ErrorKind
		}{
			{f.text, "Hello {11 7}", ""},
			{f.calls, "refund" + args + " list{} {11 7}", ""},
			{f.truncated, "{11 7}", model.Truncated},
			{f.refused, "{11 7}", model.Refused},
		} {
			if c.body == "" {
				continue // The format has no word for a refusal.
			}
			p := f.start(t, "", answer(0, c.body))
			response, err := p.Generate(t.Context(), prompt)
			equal(t, "response", summary(response), c.want)
			equal(t, "error", kindOf(err), c.kind)
			equal(t, "requests", len(p.requests()), 1)
		}
	})
}

func TestFailures(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		for name, c := range map[string]struct {
			answer   http.HandlerFunc
			kind     model.ErrorKind
			requests int
		}{
			"echoed key":        {answer(401, `{"error":{"message":"Bad key `+key+`"}}`), model.Unauthorized, 1},
			"quota":             {answer(429, `{"error":{"type":"insufficient_quota"}}`), model.QuotaExhausted, 1},
			"spending limit":    {answer(429, `{"error":{"details":{"error_code":"enforced_spend_limit_reached"}}}`), model.QuotaExhausted, 1},
			"billing":           {answer(402, `{"message":"Pay."}`), model.QuotaExhausted, 1},
			"long rate limit":   {answer(429, `{}`, "Retry-After", "600"), model.RateLimited, 1},
			"told not to retry": {answer(500, `{}`, "X-Should-Retry", "false"), model.Unavailable, 1},
			"overloaded":        {answer(529, `<html>`), model.Unavailable, 3},
			"too long":          {answer(400, `{"error":{"code":"context_length_exceeded"}}`), model.PromptTooLong, 1},
			"invalid":           {answer(422, `{"detail":[{"msg":"Extra inputs"}]}`), model.BadRequest, 1},
			"nothing generated": {answer(422, `{"error_type":"NO_VALID_RESPONSE_GENERATED","message":"Try updating messages"}`), model.Malformed, 2},
			"a bad call":        {answer(422, `{"error_type":"INVALID_TOOL_GENERATION"}`), model.Malformed, 2},
			"redirect":          {answer(307, ``, "Location", "/elsewhere"), model.BadRequest, 1},
			"not JSON":          {answer(0, `<html>`), model.Malformed, 1},
			"no reply":          {answer(0, `{}`), model.Malformed, 1},
			"too large":         {answer(0, f.text+strings.Repeat(" ", 4<<20)), model.Malformed, 1},
		} {
			p := f.start(t, "", c.answer)
			_, err := p.Generate(t.Context(), prompt)
			equal(t, name, kindOf(err), c.kind)
			equal(t, name+": requests", len(p.requests()), c.requests)
			equal(t, name+": key shown", err != nil && strings.Contains(err.Error(), "s3cret"), false)
		}
	})
}

func TestPassingFailureIsRetried(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		p := f.start(t, "", answer(429, `{}`, "Retry-After", "0"), answer(0, `{"error":{"message":"Upstream failed."}}`), answer(0, f.text))
		response, err := p.Generate(t.Context(), prompt)
		equal(t, "error", err, nil)
		equal(t, "text", response.Text, "Hello")
	})
}

func TestTimeoutAndCancellation(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		_, err := f.start(t, "timeout: 50ms", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }).Generate(t.Context(), prompt)
		equal(t, "timeout", kindOf(err), model.Unavailable)

		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		_, err = f.start(t, "", func(_ http.ResponseWriter, r *http.Request) { cancel(); <-r.Context().Done() }).Generate(ctx, prompt)
		equal(t, "cancelled", errors.Is(err, context.Canceled), true)
	})
}

func TestRestrictedModelReachesNoLoopbackServer(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		server := httptest.NewServer(answer(0, f.text))
		defer server.Close()
		compiled := f.compile(t, server.URL, "")
		catalog.Unseal((*catalog.Sealed)(compiled)).PublicOnly = true
		models, _ := providers.FromCatalog(compiled)
		if _, err := models.Routing.Generate(t.Context(), prompt); err == nil || !strings.Contains(err.Error(), "public addresses only") {
			t.Errorf("got %v", err)
		}
	})
}

func TestAnthropicGetsAliasesForNamesThatItRefuses(t *testing.T) {
	t.Parallel()
	const input = `{"type":"object","required":["ids[]"],"properties":{"ids[]":{},"ids_1":{},"D<":{},"D>":{},"free":{"type":"object"},
		"rows":{"type":"array","items":{"anyOf":[{"properties":{"اسم":{}}}]}}}}`
	p := formats["anthropic"].start(t, "", answer(0, blocks(
		`{"type":"tool_use","name":"find","input":{"ids_2":[9007199254740993],"ids_1":1,"D_1":2,"D_2":3,"free":{"D_1":4},"rows":[{"_1":5}]}}`, "tool_use")))
	response, err := p.Generate(t.Context(), model.Request{Messages: prompt.Messages, Tools: []model.Tool{{Name: "find", Input: []byte(input)}}})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "arguments", string(response.Calls[0].Args), `{"D<":2,"D>":3,"free":{"D_1":4},"ids[]":[9007199254740993],"ids_1":1,"rows":[{"اسم":5}]}`)
	if body := p.requests()[0].body; !strings.Contains(body, `"required":["ids_2"]`) || strings.Contains(body, `[]":`) || strings.Contains(body, `اسم":`) {
		t.Errorf("sent %s", body)
	}
}

func BenchmarkGenerate(b *testing.B) {
	f := formats["openai"]
	server := httptest.NewServer(answer(0, f.calls))
	defer server.Close()
	models, _ := providers.FromCatalog(f.compile(b, server.URL, ""))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := models.Routing.Generate(b.Context(), prompt); err != nil {
			b.Fatal(err)
		}
	}
}
