// Package httpapi offers an engine to hosts in any language, as JSON over HTTP.
// docs/http-api.md describes the routes.
//
// Whoever holds the token vouches for every user that it names, so the token
// belongs on a server and never in a browser.
package httpapi

import (
	"cmp"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/bearer"
	"github.com/countersign-bot/countersign/internal/messages"
)

const (
	platform          = "http"
	confirmationsPath = "/v1/confirmations/"
)

// Options adjust a handler.
type Options struct {
	// Token is the bearer token that every request must carry. Without one, the API is off.
	Token string
	// Logger defaults to slog's.
	Logger *slog.Logger
}

// Handler serves the routes under /v1/, and the hooks under /hooks/, which have their own credentials. A caller is the engine's http:user:NAME,
// and its session is the channel.
func Handler(engine *core.Engine, options Options) http.Handler {
	return &handler{engine: engine, token: strings.TrimSpace(options.Token), log: cmp.Or(options.Logger, slog.Default())}
}

type handler struct {
	engine *core.Engine
	token  string
	log    *slog.Logger
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case strings.HasPrefix(r.URL.Path, hooksPath):
		h.serveHook(w, r)
	case h.token == "":
		writeResult(w, refusal(core.CodeNotFound, messages.HTTPOff))
	case !bearer.Of(r).Is(h.token):
		refuseToken(w)
	case strings.HasPrefix(r.URL.Path, confirmationsPath):
		h.serveConfirmation(w, r)
	default:
		h.serveCall(w, r)
	}
}

func (h *handler) serveCall(w http.ResponseWriter, r *http.Request) {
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
	given, refused := readBody(w, r, route)
	if refused != nil {
		writeResult(w, *refused)
		return
	}
	result, err := route.call(r.Context(), h.engine, given)
	if err != nil {
		h.unavailable(w, r, err, messages.HTTPUnavailable)
		return
	}
	writeResult(w, result)
}

func (h *handler) serveConfirmation(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		refuseMethod(w, http.MethodGet)
		return
	}
	id := strings.TrimPrefix(r.URL.Path, confirmationsPath)
	switch result, err := h.engine.Confirmation(r.Context(), core.ConfirmationRequest{Confirmation: id}); {
	case err != nil:
		h.unavailable(w, r, err, messages.HTTPUnavailable)
	case result.Confirmation != nil:
		writeJSON(w, http.StatusOK, result.Confirmation)
	default:
		writeResult(w, answer{Result: result})
	}
}

func (h *handler) unavailable(w http.ResponseWriter, r *http.Request, err error, words messages.Message) {
	if r.Context().Err() == nil {
		h.log.ErrorContext(r.Context(), "a call failed", "route", r.URL.Path, "error", err)
	}
	writeResult(w, refusal(core.CodeUnavailable, words))
}
