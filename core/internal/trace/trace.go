// Package trace records what one call to the engine did: its log lines, its spans, and its
// calls to models and APIs. Whatever is given to it must already be free of secrets.
package trace

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	oteltrace "go.opentelemetry.io/otel/trace"

	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/core/internal/route"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/messages"
)

var spans = otel.Tracer("github.com/countersign-bot/countersign/core")

// Recorder belongs to one call.
type Recorder struct {
	// Call is the method's name in lower case.
	Call    string
	Started time.Time
	// User and RequestID go on every log line.
	User, RequestID string
	// Task is the seed of the operation that the call worked on. It is not for showing.
	Task      string
	Shortlist []route.Candidate
	APICalls  []APICall

	// mu guards these two, to which recalling tools adds from several goroutines.
	mu         sync.Mutex
	ModelCalls []ModelCall
	Usage      model.Usage

	log   *slog.Logger
	clock clock.Clock
}

// ModelCall has the fields of core.ModelCall.
type ModelCall struct {
	Purpose  string
	Request  model.Request
	Response model.Response
	Err      error
	Duration time.Duration
}

// APICall is one use of a tool, with its retries and pages.
type APICall struct {
	Purpose    string
	Tool       *catalog.Tool
	Request    request.Prepared
	Outcome    request.Outcome
	HTTPStatus int
	Problem    messages.Message
	Refusal    any
	Duration   time.Duration
	// Background means that a trace of background work has the call too.
	Background bool
}

// New starts the record of a call.
func New(call string, log *slog.Logger, c clock.Clock) *Recorder {
	return &Recorder{Call: call, Started: c.Now(), log: log, clock: c}
}

// Span starts the call's own span.
func (r *Recorder) Span(ctx context.Context) (context.Context, oteltrace.Span) {
	return spans.Start(ctx, "countersign."+r.Call)
}

// Log adds the ids by which one call's lines are found.
func (r *Recorder) Log(ctx context.Context, level slog.Level, message string, attrs ...slog.Attr) {
	if !r.log.Enabled(ctx, level) {
		return
	}
	attrs = append(attrs, slog.String("call", r.Call))
	if r.User != "" {
		attrs = append(attrs, slog.String("user", r.User))
	}
	if r.RequestID != "" {
		attrs = append(attrs, slog.String("request_id", r.RequestID))
	}
	if id := oteltrace.SpanContextFromContext(ctx).TraceID(); id.IsValid() {
		attrs = append(attrs, slog.String("trace_id", id.String()))
	}
	r.log.LogAttrs(ctx, level, message, attrs...)
}

// Warn logs a failure that the call goes on after.
func (r *Recorder) Warn(ctx context.Context, message string, err error, attrs ...slog.Attr) {
	r.Log(ctx, slog.LevelWarn, message, append(attrs, slog.Any("error", err))...)
}

// API records a call that send makes. shown is its request with secrets masked.
func (r *Recorder) API(ctx context.Context, purpose string, tool *catalog.Tool, shown request.Prepared, send func(context.Context) request.Result) request.Result {
	ctx, span := spans.Start(ctx, "countersign.api."+purpose, oteltrace.WithSpanKind(oteltrace.SpanKindClient))
	defer span.End()
	started := r.clock.Now()
	answer := send(ctx)
	if span.IsRecording() {
		span.SetAttributes(attribute.String("countersign.tool", tool.Name), attribute.String("countersign.api", tool.Request.API.Name),
			attribute.String("countersign.outcome", string(answer.Outcome)), attribute.Int("http.response.status_code", answer.Status))
	}
	problem, refusal := answer.Problem, answer.Refusal
	if tool.Response.OnlyRequester && answer.Status != 0 && !problem.IsZero() {
		problem, refusal = messages.AnsweredWithStatus(answer.Status), nil
	}
	r.APICalls = append(r.APICalls, APICall{purpose, tool, shown, answer.Outcome, answer.Status, problem, refusal, clock.Since(r.clock, started), false})
	return answer
}

// Generate makes and records a request to a model.
func (r *Recorder) Generate(ctx context.Context, purpose string, m model.Model, request model.Request) (model.Response, error) {
	ctx, span := spans.Start(ctx, "countersign.model."+purpose)
	defer span.End()
	started := r.clock.Now()
	response, err := m.Generate(ctx, request)
	span.SetAttributes(attribute.Int("gen_ai.usage.input_tokens", response.Usage.Input), attribute.Int("gen_ai.usage.output_tokens", response.Usage.Output))
	if err != nil {
		span.SetStatus(codes.Error, "the model failed") // A provider's own words may quote the message.
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ModelCalls = append(r.ModelCalls, ModelCall{purpose, request, response, err, clock.Since(r.clock, started)})
	r.Usage.Input += response.Usage.Input
	r.Usage.Output += response.Usage.Output
	return response, err
}
