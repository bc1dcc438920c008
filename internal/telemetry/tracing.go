package telemetry

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/countersign-bot/countersign/core"
)

const flushTimeout = 3 * time.Second

type tracing struct {
	provider *sdk.TracerProvider
	tracer   trace.Tracer
}

func wantsTracing() bool {
	exporter := os.Getenv("OTEL_TRACES_EXPORTER")
	if exporter == "none" || strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") {
		return false
	}
	return exporter == "otlp" || os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT") != "" || os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") != ""
}

func tracingFromEnv(ctx context.Context, version string) (*tracing, error) {
	if !wantsTracing() {
		return nil, nil //nolint:nilnil // A nil tracing records nothing.
	}
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return nil, fmt.Errorf("OpenTelemetry: %w", err)
	}
	service, err := resource.New(ctx, resource.WithAttributes(
		attribute.String("service.name", namespace), attribute.String("service.version", version)), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OpenTelemetry: %w", err)
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { slog.WarnContext(ctx, "spans were not exported", "error", err) }))
	provider := sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithResource(service))
	return &tracing{provider: provider, tracer: provider.Tracer(namespace)}, nil
}

// record makes a finished turn's span, with an event for each call in it, and returns its trace's id.
func (t *tracing) record(ctx context.Context, turn core.Trace) string {
	if t == nil {
		return ""
	}
	_, span := t.tracer.Start(ctx, namespace+"."+turn.Call, trace.WithTimestamp(turn.Started), trace.WithAttributes(
		attribute.String("countersign.platform", turn.Caller.Platform), attribute.String("countersign.status", statusOf(turn)),
		attribute.String("countersign.code", string(turn.Code)), attribute.String("countersign.confirmation", turn.Confirmation)))
	ended := trace.WithTimestamp(turn.Started.Add(turn.Duration))
	defer span.End(ended)
	for _, call := range turn.ModelCalls {
		span.AddEvent("model call", ended, trace.WithAttributes(
			attribute.String("purpose", call.Purpose), attribute.String("outcome", outcomeOf(call)), attribute.Float64("seconds", call.Duration.Seconds()),
			attribute.Int("gen_ai.usage.input_tokens", call.Response.Usage.Input), attribute.Int("gen_ai.usage.output_tokens", call.Response.Usage.Output)))
	}
	for _, call := range turn.APICalls {
		span.AddEvent("api call", ended, trace.WithAttributes(
			attribute.String("purpose", call.Purpose), attribute.String("outcome", call.Outcome), attribute.Float64("seconds", call.Duration.Seconds()),
			attribute.String("api", call.API), attribute.String("tool", call.Tool), attribute.Int("http.response.status_code", call.HTTPStatus)))
	}
	if turn.Status == "" || turn.Status == core.StatusFailed || turn.Status == core.StatusUnknown {
		span.SetStatus(codes.Error, string(turn.Code))
	}
	return span.SpanContext().TraceID().String()
}

// Continuing makes a call's span part of the trace that its traceparent header names.
func (t *Telemetry) Continuing(next http.Handler) http.Handler {
	if t.tracing == nil {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx := propagation.TraceContext{}.Extract(r.Context(), propagation.HeaderCarrier(r.Header))
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

// Close sends the spans that are still held, even after ctx has ended. A collector that is down does not fail it.
func (t *Telemetry) Close(ctx context.Context) {
	if t.tracing == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
	defer cancel()
	if err := t.tracing.provider.Shutdown(ctx); err != nil {
		slog.WarnContext(ctx, "spans were not exported", "error", err)
	}
}
