package request

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/retry"
)

// secret has characters that each encoding writes differently.
const secret = "s3cret/key+value"

const (
	read       = "request: {api: shop, method: GET, path: /orders}\n"
	write      = "request: {api: shop, method: POST, path: /orders, body: {n: 1}}\n"
	keyedWrite = "request: {api: shop, method: POST, path: /orders, body: {n: 1}, idempotency_header: Idempotency-Key}\n"
	oneAttempt = "retry: {attempts: 1}\n"
	retryAll   = "retry: {attempts: 3, writes: true}\n"
)

// compile makes a catalog of one API and one tool, from the keys of each.
func compile(t testing.TB, baseURL, api, tool string) *catalog.Catalog {
	t.Helper()
	indent := strings.NewReplacer("\n", "\n    ").Replace
	source := fmt.Sprintf("version: 1\napis:\n  shop:\n    base_url: %s\n    %s\ntools:\n  act:\n    description: Act.\n    %s\n", baseURL, indent(api), indent(tool))
	compiled, err := config.Parse("bot.yaml", []byte(source), config.Options{LookupEnv: func(string) (string, bool) { return secret, true }})
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	return catalog.Unseal((*catalog.Sealed)(compiled))
}

func withArgs(t testing.TB, args string) *expr.Env {
	t.Helper()
	env := &expr.Env{Seed: "seed"}
	if err := jsonvalue.Unmarshal([]byte(args), &env.Args); err != nil {
		t.Fatal(err)
	}
	return env
}

func newCall(t testing.TB, c *catalog.Catalog, args string) Call {
	t.Helper()
	env := withArgs(t, args)
	prepared, err := Prepare(c.Tools[0], env)
	if err != nil {
		t.Fatal(err)
	}
	return Call{Tool: c.Tools[0], Request: prepared, Env: env, Public: env}
}

func newClient(t testing.TB, c *catalog.Catalog) *Client {
	client := NewClient(c, nil, retry.System)
	t.Cleanup(client.CloseIdle)
	return client
}

type received struct {
	*http.Request
	body string
}

// server answers with each handler in turn, and then keeps to the last.
type server struct {
	*httptest.Server
	mu   sync.Mutex
	seen []received
}

func unstarted(t testing.TB, handlers ...http.HandlerFunc) *server {
	s := &server{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		handler := handlers[min(len(s.seen), len(handlers)-1)]
		s.seen = append(s.seen, received{r, string(body)})
		s.mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func serve(t testing.TB, handlers ...http.HandlerFunc) *server {
	s := unstarted(t, handlers...)
	s.Start()
	return s
}

func (s *server) requests() []received {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.seen)
}

func (s *server) send(t *testing.T, api, tool string) Result {
	t.Helper()
	c := compile(t, s.URL, api, tool)
	return newClient(t, c).Send(t.Context(), newCall(t, c, "{}"))
}

// reply takes headers as a name and a value in turn.
func reply(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		for header := range slices.Chunk(headers, 2) {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

var ok = reply(200, `{}`)

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// halfBody starts a 200, and then behaves as the given handler.
func halfBody(then http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		reply(200, `{"id":`, "Content-Length", "100")(w, r)
		w.(http.Flusher).Flush()
		then(w, r)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func wantProblem(t *testing.T, result Result, part string) {
	t.Helper()
	if (part == "") != result.Problem.IsZero() || !strings.Contains(result.Problem.String(), part) {
		t.Errorf("problem: got %q (%v), want %s", result.Problem, result.Cause, cmp.Or(part, "none"))
	}
}

// A -rapid.seed on the command line still wins, because flags are parsed later.
func init() { _ = flag.Set("rapid.seed", "1") }
