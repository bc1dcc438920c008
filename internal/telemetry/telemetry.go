// Package telemetry turns an engine's hooks into metrics, logs and spans.
// It records names, ids and timings, and never a message, an argument or a request.
package telemetry

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/countersign-bot/countersign/core"
)

// Telemetry watches one engine.
type Telemetry struct {
	metrics *metrics
	// tracing is nil unless an exporter is configured.
	tracing *tracing
}

// New starts exporting spans if the standard OTEL_ variables ask for it. Call [Telemetry.Close] afterwards.
func New(ctx context.Context, version string) (*Telemetry, error) {
	tracing, err := tracingFromEnv(ctx, version)
	if err != nil {
		return nil, err
	}
	return &Telemetry{metrics: newMetrics(version), tracing: tracing}, nil
}

// Hooks are what the engine must be given.
func (t *Telemetry) Hooks() core.Hooks { return core.Hooks{Turn: t.turn, Changed: t.changed} }

// Metrics serves /metrics.
func (t *Telemetry) Metrics() http.Handler {
	return promhttp.HandlerFor(t.metrics.registry, promhttp.HandlerOpts{})
}

func (t *Telemetry) turn(ctx context.Context, trace core.Trace) {
	t.metrics.countTurn(trace)
	traceID := t.tracing.record(ctx, trace)
	if slog.Default().Enabled(ctx, slog.LevelDebug) {
		slog.DebugContext(ctx, "turn", "call", trace.Call, "platform", trace.Caller.Platform, "user", trace.Caller.User,
			"status", statusOf(trace), "code", trace.Code, "confirmation", trace.Confirmation, "duration", trace.Duration, "trace_id", traceID)
	}
}

func (t *Telemetry) changed(_ context.Context, c core.Confirmation) {
	t.metrics.confirmations.WithLabelValues(string(c.State)).Inc()
}

func statusOf(trace core.Trace) string {
	if trace.Status == "" {
		return "error"
	}
	return string(trace.Status)
}

func outcomeOf(call core.ModelCall) string {
	if call.Err != nil {
		return "error"
	}
	return "done"
}
