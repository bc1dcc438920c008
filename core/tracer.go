package core

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/state"
)

var spans = otel.Tracer("github.com/countersign-bot/countersign/core")

// tracer collects a call's Trace. Model recall adds to it from several goroutines.
type tracer struct {
	mu    sync.Mutex
	trace Trace
}

func (e *Engine) newCall(name string, caller Caller) *call {
	return &call{Engine: e, setup: e.current.Load(), caller: caller, tracer: &tracer{trace: Trace{Call: name, Started: time.Now()}}}
}

func (c *call) report(ctx context.Context, result Result, err error) {
	done, span := c.tracer.trace, trace.SpanFromContext(ctx)
	done.Caller, done.Duration = personOf(c.party), time.Since(done.Started)
	if err != nil {
		span.SetStatus(codes.Error, "the store or the context failed")
	} else if done.Status = result.Status; done.Status == StatusUnknown || result.Error.passing() {
		span.SetStatus(codes.Error, string(done.Status))
	}
	if result.Error != nil {
		done.Code = result.Error.Code
	}
	if result.Confirmation != nil {
		done.Confirmation = result.Confirmation.ID
	}
	if span.IsRecording() {
		span.SetAttributes(attribute.String("countersign.platform", c.caller.Platform),
			attribute.String("countersign.status", string(done.Status)), attribute.String("countersign.code", string(done.Code)),
			attribute.String("countersign.confirmation", done.Confirmation), attribute.String("countersign.request_id", c.caller.RequestID))
	}
	c.logAt(ctx, slog.LevelDebug, "turn", slog.String("status", string(done.Status)), slog.String("code", string(done.Code)),
		slog.String("confirmation", done.Confirmation), slog.Duration("took", done.Duration))
	if c.hooks.Turn != nil {
		c.hooks.Turn(ctx, done)
	}
}

func (t *turn) reportChange(ctx context.Context, c *card) {
	if c.quiet {
		return
	}
	level := slog.LevelInfo
	if c.Status.Phase == state.Executing {
		level = slog.LevelDebug // Its outcome follows at once.
	}
	t.logAt(ctx, level, "confirmation", slog.String("confirmation", string(c.ID)),
		slog.String("tool", c.Tool), slog.String("state", string(c.Status.Phase)))
	if t.hooks.Changed != nil {
		t.hooks.Changed(ctx, *t.view(c))
	}
}

// logAt adds the ids by which one call's lines are found.
func (c *call) logAt(ctx context.Context, level slog.Level, message string, attrs ...slog.Attr) {
	if !c.log.Enabled(ctx, level) {
		return
	}
	attrs = append(attrs, slog.String("call", c.tracer.trace.Call))
	if c.party.User != "" {
		attrs = append(attrs, slog.String("user", c.party.Identity()))
	}
	if c.caller.RequestID != "" {
		attrs = append(attrs, slog.String("request_id", c.caller.RequestID))
	}
	if id := trace.SpanContextFromContext(ctx).TraceID(); id.IsValid() {
		attrs = append(attrs, slog.String("trace_id", id.String()))
	}
	c.log.LogAttrs(ctx, level, message, attrs...)
}

func (c *call) warn(ctx context.Context, message string, err error, attrs ...slog.Attr) {
	c.logAt(ctx, slog.LevelWarn, message, append(attrs, slog.Any("error", err))...)
}

// meteredModel charges each request to the model limit, and traces it.
type meteredModel struct {
	model.Model
	call    *call
	purpose string
}

// metered returns nil for a model that is not configured.
func (c *call) metered(m model.Model, purpose string) model.Model {
	if m == nil {
		return nil
	}
	return meteredModel{m, c, purpose}
}

func (m meteredModel) Generate(ctx context.Context, request model.Request) (model.Response, error) {
	if !m.call.unlimited {
		if err := m.call.limiter.charge(ctx, modelCalls(m.call.catalog)); err != nil {
			return model.Response{}, err
		}
	}
	ctx, span := spans.Start(ctx, "countersign.model."+m.purpose)
	defer span.End()
	started := time.Now()
	response, err := m.Model.Generate(ctx, request)
	span.SetAttributes(attribute.Int("gen_ai.usage.input_tokens", response.Usage.Input), attribute.Int("gen_ai.usage.output_tokens", response.Usage.Output))
	if err != nil {
		span.SetStatus(codes.Error, "the model failed") // A provider's own words may quote the message.
	}
	tracer := m.call.tracer
	tracer.mu.Lock()
	defer tracer.mu.Unlock()
	tracer.trace.ModelCalls = append(tracer.trace.ModelCalls, ModelCall{m.purpose, request, response, err, time.Since(started)})
	tracer.trace.Usage.Input += response.Usage.Input
	tracer.trace.Usage.Output += response.Usage.Output
	return response, err
}

func apiSpan(ctx context.Context, purpose string, tool *catalog.Tool) (context.Context, trace.Span) {
	ctx, span := spans.Start(ctx, "countersign.api."+purpose, trace.WithSpanKind(trace.SpanKindClient))
	if span.IsRecording() {
		span.SetAttributes(attribute.String("countersign.tool", tool.Name), attribute.String("countersign.api", tool.Request.API.Name))
	}
	return ctx, span
}
