package request

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/retry"
)

func gzipped(text string) http.HandlerFunc {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = io.WriteString(writer, text)
	_ = writer.Close()
	return reply(200, packed.String(), "Content-Encoding", "gzip")
}

func TestOutcomes(t *testing.T) {
	t.Parallel()
	const (
		declared = "response: {private: [card], error: '${{ body.message }} ${{ body.card }}', failed_when: '${{ !body.ok }}'}"
		schema   = "response: {schema: {type: object, required: [id]}}"
	)
	type handlers = []http.HandlerFunc
	for _, c := range []struct {
		name, api, tool string
		answers         handlers
		outcome         Outcome
		requests        int
		problem, body   string
		unhealthy       bool
	}{
		{name: "2xx", tool: write, answers: handlers{reply(201, "\uFEFF"+`{"id":9007199254740993}`)}, outcome: Done, body: `{"id":9007199254740993}`},
		{name: "204", tool: write, answers: handlers{reply(204, "")}, outcome: Done},
		{name: "4xx says only its status", tool: write, answers: handlers{reply(422, `{"message":"no"}`)}, outcome: Refused, problem: "(HTTP 422 Unprocessable Entity)."},
		{name: "5xx", tool: write, answers: handlers{reply(503, "")}, outcome: Unknown, problem: "503", unhealthy: true},
		{name: "a write's redirect", tool: write, answers: handlers{reply(307, "", "Location", "/x")}, outcome: Unknown, problem: "redirect"},
		{name: "a read's redirect", tool: read, answers: handlers{reply(302, "", "Location", "/x")}, outcome: Refused, problem: "redirect"},
		{name: "reset", tool: write, answers: handlers{hangUp}, outcome: Unknown, problem: "connection ended", unhealthy: true},
		{name: "timeout", api: "timeout: 2s", tool: write, answers: handlers{hang}, outcome: Unknown, problem: "in time", unhealthy: true},

		{name: "a cut 2xx is done", api: retryAll, tool: keyedWrite, answers: handlers{halfBody(hangUp)}, outcome: Done, problem: "cut off"},
		{name: "the timeout covers the body", api: "timeout: 2s", tool: write, answers: handlers{halfBody(hang)}, outcome: Done, problem: "cut off"},
		{name: "an invalid 2xx is done", tool: write, answers: handlers{reply(200, "<html>")}, outcome: Done, problem: "not valid JSON"},
		{name: "size counts unpacked", api: "max_response: 1KiB", tool: write, answers: handlers{gzipped(strings.Repeat(" ", 1025))}, outcome: Done, problem: "limit of 1 KiB"},
		{name: "gzip that the tool asked for", tool: mapping("path: /o\nheaders: {Accept-Encoding: gzip}"), answers: handlers{gzipped("[1]")}, outcome: Done, body: "[1]"},
		{name: "against its schema", tool: write + schema, answers: handlers{ok}, outcome: Done, problem: "expected shape", body: "{}"},
		{name: "within its schema", tool: write + schema, answers: handlers{reply(200, `{"id":1}`)}, outcome: Done, body: `{"id":1}`},
		{name: "text", tool: read + "response: {format: text}", answers: handlers{reply(200, "pong")}, outcome: Done, body: "pong"},
		{name: "empty", tool: write + "response: {format: empty}", answers: handlers{reply(200, "OK")}, outcome: Done},

		{name: "a declared message", tool: write + declared, answers: handlers{reply(400, `{"message":"Too\nmuch\u202e","card":"4111"}`)}, outcome: Refused, problem: "Request): Too much⟨U+202E⟩ ••••"},
		{name: "a long message", tool: write + declared, answers: handlers{reply(400, `{"message":"`+strings.Repeat("x", 999)+`"}`)}, outcome: Refused, problem: ": " + strings.Repeat("x", maxMessage-1) + "…"},
		{name: "failed_when holds", tool: write + declared, answers: handlers{reply(200, `{"ok":false,"message":"no"}`)}, outcome: Refused, problem: "request: no"},
		{name: "failed_when does not hold", tool: write + declared, answers: handlers{reply(200, `{"ok":true}`)}, outcome: Done, body: `{"ok":true}`},
		{name: "failed_when cannot tell", tool: write + declared, answers: handlers{ok}, outcome: Unknown, problem: "does not say"},
		{name: "failed_when has no body", tool: write + declared, answers: handlers{halfBody(hangUp)}, outcome: Unknown, problem: "cut off"},

		{name: "reads are retried", api: "retry: {attempts: 5}", tool: read, answers: handlers{hangUp, reply(429, ""), reply(500, ""), ok}, outcome: Done, requests: 4, body: "{}"},
		{name: "a cut read is retried", tool: read, answers: handlers{halfBody(hangUp), ok}, outcome: Done, requests: 2, body: "{}"},
		{name: "retries are bounded", tool: read, answers: handlers{reply(500, "")}, outcome: Unknown, requests: 3, problem: "500", unhealthy: true},
		{name: "a read's last answer counts", tool: read, answers: handlers{reply(500, ""), reply(404, "")}, outcome: Refused, requests: 2, problem: "404"},
		{name: "too long a Retry-After", tool: read, answers: handlers{reply(429, "", "Retry-After", "3600")}, outcome: Refused, problem: "429"},
		{name: "a key alone retries no write", tool: keyedWrite, answers: handlers{reply(500, ""), ok}, outcome: Unknown, problem: "500", unhealthy: true},
		{name: "the switch alone retries no write", api: retryAll, tool: write, answers: handlers{reply(429, ""), ok}, outcome: Refused, problem: "429"},
		{name: "a 2xx ends unknown", api: retryAll, tool: keyedWrite, answers: handlers{hangUp, ok}, outcome: Done, requests: 2, body: "{}"},
		{name: "a refusal does not end unknown", api: retryAll, tool: keyedWrite, answers: handlers{hangUp, reply(429, ""), reply(409, "")}, outcome: Unknown, requests: 3, problem: "connection ended"},
		{name: "nor does one with status 200", api: retryAll, tool: keyedWrite + declared, answers: handlers{hangUp, reply(200, `{"ok":false}`)}, outcome: Unknown, requests: 2, problem: "connection ended"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			api := serve(t, c.answers...)
			result := api.send(t, c.api, c.tool)
			equal(t, "outcome", result.Outcome, c.outcome)
			equal(t, "body", jsonvalue.Text(result.Body), c.body)
			equal(t, "unhealthy", result.Unhealthy, c.unhealthy)
			equal(t, "attempts", len(result.Attempts), cmp.Or(c.requests, 1))
			wantProblem(t, result, c.problem)
			all := api.requests()
			equal(t, "requests", len(all), cmp.Or(c.requests, 1))
			for _, got := range all {
				equal(t, "key and bytes", got.Header.Get("Idempotency-Key")+got.body, all[0].Header.Get("Idempotency-Key")+all[0].body)
			}
		})
	}
}

func startTLS(s *server, http2 bool) *x509.CertPool {
	s.EnableHTTP2 = http2
	s.StartTLS()
	pool := x509.NewCertPool()
	pool.AddCert(s.Certificate())
	return pool
}

// net/http resends some requests by itself when a reused connection dies.
func TestTransportNeverResendsAWrite(t *testing.T) {
	t.Parallel()
	for name, tool := range map[string]string{
		"body":          write,
		"body and key":  keyedWrite,
		"no body":       "request: {api: shop, method: DELETE, path: /o}",
		"no body, key":  "request: {api: shop, method: POST, path: /o, idempotency_header: idempotency-key}",
		"no body, Xkey": "request: {api: shop, method: DELETE, path: /o, idempotency_header: X-Idempotency-Key}",
		"GET":           read + "effect: write",
	} {
		for _, way := range []string{"plain", "HTTP/2 server", "host's transport"} {
			t.Run(name+", "+way, func(t *testing.T) {
				t.Parallel()
				api := unstarted(t, ok, hangUp, ok)
				var pool *x509.CertPool
				var own http.RoundTripper
				if way == "HTTP/2 server" {
					pool = startTLS(api, true)
				} else if api.Start(); way != "plain" {
					own = api.Client().Transport
				}
				c := compile(t, api.URL, "", tool)
				c.APIs["shop"].RootCAs = pool
				client, call := NewClient(c, own, retry.System), newCall(t, c, "{}")
				defer client.CloseIdle()
				equal(t, "first", client.Send(t.Context(), call).Outcome, Done)
				equal(t, "second", client.Send(t.Context(), call).Outcome, Unknown)
				equal(t, "requests", len(api.requests()), 2)
				equal(t, "protocol", api.requests()[0].Proto, "HTTP/1.1")
			})
		}
	}
}

func TestWritesShareConnections(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{keyedWrite, "request: {api: shop, method: DELETE, path: /o}"} {
		api := serve(t, ok)
		c := compile(t, api.URL, "", tool)
		client, connections := newClient(t, c), map[string]bool{}
		for range 20 {
			client.Send(t.Context(), newCall(t, c, "{}"))
		}
		for _, got := range api.requests() {
			connections[got.RemoteAddr] = true
		}
		if len(connections) == 0 || len(connections) > 10 {
			t.Errorf("20 writes took %d connections", len(connections))
		}
	}
}

func TestNotSent(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change  func(*catalog.Catalog, *Call, context.CancelFunc)
		problem string
	}{
		"restricted":     {func(c *catalog.Catalog, _ *Call, _ context.CancelFunc) { c.PublicOnly = true }, "not public"},
		"unknown CA":     {func(c *catalog.Catalog, _ *Call, _ context.CancelFunc) { c.APIs["shop"].RootCAs = x509.NewCertPool() }, "certificate"},
		"context ended":  {func(_ *catalog.Catalog, _ *Call, cancel context.CancelFunc) { cancel() }, "stopped"},
		"no token":       {func(c *catalog.Catalog, _ *Call, _ context.CancelFunc) { c.APIs["shop"].Auth.Type = catalog.AuthUser }, "credential"},
		"another origin": {func(c *catalog.Catalog, _ *Call, _ context.CancelFunc) { c.APIs["shop"].BaseURL = base }, "address"},
		"user in the URL": {func(_ *catalog.Catalog, call *Call, _ context.CancelFunc) {
			call.Request.URL = strings.Replace(call.Request.URL, "//", "//u@", 1)
		}, "address"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			api := unstarted(t, ok)
			pool := startTLS(api, false)
			compiled := compile(t, api.URL, "", write)
			compiled.APIs["shop"].RootCAs = pool
			call := newCall(t, compiled, "{}")
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			c.change(compiled, &call, cancel)
			result := newClient(t, compiled).Send(ctx, call)
			equal(t, "outcome", result.Outcome, NotSent)
			equal(t, "requests", len(api.requests()), 0)
			equal(t, "unhealthy", result.Unhealthy, false)
			wantProblem(t, result, c.problem)
		})
	}
}

// It is not parallel, so that no other test's server takes the freed port.
func TestRefusedConnectionIsNotSent(t *testing.T) {
	api := serve(t, ok)
	api.Close()
	result := api.send(t, "", write)
	equal(t, "outcome", result.Outcome, NotSent)
	equal(t, "unhealthy", result.Unhealthy, true)
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestHostTransportsErrorIsUnknownUnlessItDialled(t *testing.T) {
	t.Parallel()
	c := compile(t, base, "", write)
	for err, want := range map[error]Outcome{
		errors.New("lost"): Unknown, &net.OpError{Op: "write", Err: io.EOF}: Unknown, &net.OpError{Op: "dial", Err: io.EOF}: NotSent,
	} {
		client := NewClient(c, transportFunc(func(*http.Request) (*http.Response, error) { return nil, err }), retry.System)
		equal(t, err.Error(), client.Send(t.Context(), newCall(t, c, "{}")).Outcome, want)
	}
}

func TestRetryAfterIsObeyedWithinTheBudgetAndTheDeadline(t *testing.T) {
	t.Parallel()
	c := compile(t, base, retryAll+"timeout: 8s", keyedWrite)
	client := NewClient(c, transportFunc(func(r *http.Request) (*http.Response, error) {
		time.Sleep(8 * time.Second) // On synctest's clock.
		recorder := httptest.NewRecorder()
		reply(503, "", "Retry-After", "10")(recorder, r)
		return recorder.Result(), nil
	}), retry.System)
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		equal(t, "attempts", len(client.Send(t.Context(), newCall(t, c, "{}")).Attempts), 3)
		equal(t, "time", time.Since(start), 44*time.Second)
		equal(t, "budget", Budget(c.Tools[0]), 44*time.Second)

		ctx, cancel := context.WithTimeout(t.Context(), 17*time.Second)
		defer cancel()
		equal(t, "attempts before a deadline", len(client.Send(ctx, newCall(t, c, "{}")).Attempts), 1)
	})
}

func BenchmarkWrite(b *testing.B) {
	api := httptest.NewServer(reply(201, `{"id":1}`))
	defer api.Close()
	c := compile(b, api.URL, "auth: {type: bearer, token_env: KEY}", keyedWrite)
	client, call := newClient(b, c), newCall(b, c, "{}")
	b.ReportAllocs()
	for b.Loop() {
		if result := client.Send(b.Context(), call); result.Outcome != Done {
			b.Fatal(result.Cause)
		}
	}
}
