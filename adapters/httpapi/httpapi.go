// Package httpapi offers an engine to hosts in any language, to agents and to the senders of
// hooks' events, as JSON over HTTP. docs/http-api.md describes the routes.
//
// Whoever holds the host's token vouches for every user that it names, so the token
// belongs on a server and never in a browser.
package httpapi

import (
	"cmp"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/bearer"
	"github.com/countersign-bot/countersign/internal/messages"
)

const (
	platform          = "http"
	confirmationsPath = "/v1/confirmations/"
	longestWait       = time.Minute
	// timeToAnswer is what a call has after its wait.
	timeToAnswer = 30 * time.Second
)

// Options adjust a handler.
type Options struct {
	// Token is the host's bearer token. Without one, the API is on only for the configuration's agents.
	Token string
	// Logger defaults to slog's.
	Logger *slog.Logger
}

// Handler serves the routes under /v1/, and the hooks under /hooks/, which have their own credentials.
// A host's caller is the engine's http:user:NAME, and its session is the channel.
func Handler(engine *core.Engine, options Options) http.Handler {
	return &handler{engine: engine, token: strings.TrimSpace(options.Token), log: cmp.Or(options.Logger, slog.Default())}
}

type handler struct {
	engine *core.Engine
	token  string
	log    *slog.Logger
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	declared, token := backend.Of(h.engine).Catalog(), bearer.Of(r)
	// A token that is both an agent's and the host's has the agent's rights.
	switch agent := token.Agent(declared); {
	case strings.HasPrefix(r.URL.Path, hooksPath):
		h.serveHook(w, r)
	case h.token == "" && len(declared.Agents) == 0:
		writeResult(w, refusal(core.CodeNotFound, messages.HTTPOff))
	case r.URL.Path == descriptionPath:
		if isGet(w, r) {
			writeJSON(w, http.StatusOK, description())
		}
	case agent == "" && !token.Is(h.token):
		refuseToken(w)
	case strings.HasPrefix(r.URL.Path, confirmationsPath):
		h.serveConfirmation(w, r, agent)
	default:
		h.serveCall(w, r, agent)
	}
}

// serveCall takes an empty agent for the host.
func (h *handler) serveCall(w http.ResponseWriter, r *http.Request, agent string) {
	methods, known := routes[r.URL.Path]
	if !known {
		writeResult(w, refusal(core.CodeNotFound, messages.HTTPNoRoute))
		return
	}
	route, allowed := methods[r.Method]
	if !allowed {
		refuseMethod(w, slices.Sorted(maps.Keys(methods))...)
		return
	}
	if agent != "" && !route.forAgents {
		writeResult(w, refusal(core.CodeForbidden, messages.HTTPNotForAgents))
		return
	}
	given, refused := readBody(w, r, route, agent)
	if refused != nil {
		writeResult(w, *refused)
		return
	}
	switch result, err := route.call(r.Context(), h.engine, given); {
	case err != nil:
		h.unavailable(w, r, err, messages.HTTPUnavailable)
	case agent != "":
		writeAs(w, result.Result, shownToAgent(result.Result))
	default:
		writeResult(w, result)
	}
}

func (h *handler) serveConfirmation(w http.ResponseWriter, r *http.Request, agent string) {
	if !isGet(w, r) {
		return
	}
	wait, err := time.ParseDuration(cmp.Or(r.URL.Query().Get("wait"), "0"))
	if err != nil || wait < 0 {
		writeResult(w, *invalid(messages.HTTPBadWait))
		return
	}
	request := core.AwaitRequest{Confirmation: strings.TrimPrefix(r.URL.Path, confirmationsPath), Wait: min(wait, longestWait)}
	if agent != "" {
		request.Caller = core.Caller{Platform: core.AgentPlatform, User: agent}
	}
	if wait > 0 { // A host's server may have a write timeout that is shorter than the wait.
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(request.Wait + timeToAnswer))
	}
	switch result, err := h.engine.Await(r.Context(), request); {
	case err != nil:
		h.unavailable(w, r, err, messages.HTTPUnavailable)
	case result.Confirmation == nil:
		writeResult(w, answer{Result: result})
	case agent != "":
		shown := shownToAgent(result)
		shown.Confirmation.Data = shown.Data
		writeJSON(w, http.StatusOK, shown.Confirmation)
	default:
		writeJSON(w, http.StatusOK, result.Confirmation)
	}
}

// isGet refuses any other method.
func isGet(w http.ResponseWriter, r *http.Request) bool {
	get := r.Method == http.MethodGet || r.Method == http.MethodHead
	if !get {
		refuseMethod(w, http.MethodGet)
	}
	return get
}

func (h *handler) unavailable(w http.ResponseWriter, r *http.Request, err error, words messages.Message) {
	if r.Context().Err() == nil {
		h.log.ErrorContext(r.Context(), "a call failed", "route", r.URL.Path, "error", err)
	}
	w.Header().Set("Retry-After", "1") // It also tells this from a refusal, after which nothing is in doubt.
	writeResult(w, refusal(core.CodeUnavailable, words))
}
