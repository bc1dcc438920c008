package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/countersign-bot/countersign/internal/publicnet"
)

const (
	headerTimeout = 10 * time.Second
	readTimeout   = 30 * time.Second
	idleTimeout   = 2 * time.Minute
	// callGrace is how long calls may go on after the stop. Then they are cancelled,
	// which ends a wait for a model or an open stream, but never a write that has begun.
	callGrace = 10 * time.Second
	// drainLimit only ends the wait for a client that does not read its answer. A write has its own deadline.
	drainLimit = 15 * time.Minute
)

// Listen takes an address such as 127.0.0.1:8080 or :8080.
func Listen(ctx context.Context, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return nil, fmt.Errorf("cannot listen on %s: %w", address, failed.Err)
	}
	return listener, err
}

// ServeHTTP serves until ctx ends, and returns once the calls in hand are answered.
// It sets no write timeout, because an answer waits for its turn's model and API calls.
func ServeHTTP(ctx context.Context, listener net.Listener, handler http.Handler) error {
	calls, cancelCalls := context.WithCancel(context.WithoutCancel(ctx))
	defer cancelCalls()
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: headerTimeout, ReadTimeout: readTimeout, IdleTimeout: idleTimeout,
		MaxHeaderBytes: 64 << 10, BaseContext: func(net.Listener) context.Context { return calls },
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	defer time.AfterFunc(callGrace, cancelCalls).Stop()
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainLimit)
	defer cancel()
	return errors.Join(err, server.Shutdown(draining))
}

// Profiler serves Go's profiles under /debug/pprof/.
func Profiler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	return mux
}

// IsLoopback reports whether only this machine could reach an address.
func IsLoopback(address string) bool {
	host, _, err := net.SplitHostPort(address)
	return err == nil && publicnet.IsLoopback(host)
}
