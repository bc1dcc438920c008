// Package telemetry turns an engine's hooks into metrics, and exports its spans.
// It records names, ids and timings, and never a message, an argument or a request.
package telemetry

import (
	"context"
	"net/http"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	sdk "go.opentelemetry.io/otel/sdk/trace"

	"github.com/countersign-bot/countersign/core"
)

// Telemetry watches one engine.
type Telemetry struct {
	metrics *metrics
	// spans is nil unless an exporter is configured.
	spans *sdk.TracerProvider
}

// New starts exporting spans if the standard OTEL_ variables ask for it. Call [Telemetry.Close] afterwards.
func New(ctx context.Context, version string) (*Telemetry, error) {
	t := &Telemetry{metrics: newMetrics(version)}
	var err error
	if wantsTracing() {
		t.spans, err = exportSpans(ctx, version)
	}
	return t, err
}

// Hooks are what the engine must be given.
func (t *Telemetry) Hooks() core.Hooks {
	return core.Hooks{Turn: t.turn, Changed: t.changed, Background: t.background}
}

// Metrics serves /metrics.
func (t *Telemetry) Metrics() http.Handler {
	return promhttp.HandlerFor(t.metrics.registry, promhttp.HandlerOpts{})
}

func (t *Telemetry) turn(_ context.Context, trace core.Trace) { t.metrics.countTurn(trace) }

func (t *Telemetry) background(_ context.Context, trace core.Trace) { t.metrics.countAPICalls(trace) }

func (t *Telemetry) changed(_ context.Context, c core.Confirmation) {
	t.metrics.confirmations.WithLabelValues(string(c.State)).Inc()
	// A grant whose undo fails stays succeeded, so its state tells nothing.
	if c.Alarm != "" {
		t.metrics.alarms.Inc()
	}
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
