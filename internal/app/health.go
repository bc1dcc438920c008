package app

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/countersign-bot/countersign/adapters"
)

const pingTimeout = 2 * time.Second

// Alive answers /healthz.
func Alive(w http.ResponseWriter, _ *http.Request) { writeText(w, http.StatusOK, "ok") }

// Ready answers /readyz: whether the store takes writes, and every platform can be reached.
func (a *App) Ready(hub *adapters.Hub) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), pingTimeout)
		defer cancel()
		if err := a.Store.Ping(ctx); err != nil {
			// The error names the database's host and user, and this route takes no token.
			slog.WarnContext(ctx, "the database takes no writes", "error", err)
			writeText(w, http.StatusServiceUnavailable, "database: cannot be reached, or takes no writes")
		} else if err := hub.Ready(); err != nil {
			writeText(w, http.StatusServiceUnavailable, err.Error())
		} else {
			writeText(w, http.StatusOK, "ok")
		}
	}
}

func writeText(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	fmt.Fprintln(w, text)
}
