package core

import (
	"context"
	"log/slog"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	oteltrace "go.opentelemetry.io/otel/trace"

	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/route"
	"github.com/countersign-bot/countersign/core/internal/trace"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/state"
)

// Hooks let a host watch the engine. They run on the caller's goroutine, after
// the state is committed, and must be quick. They can change nothing.
type Hooks struct {
	// Turn is called once for each call that returns a [Result].
	Turn func(ctx context.Context, trace Trace)
	// Changed is called when this process has stored a confirmation or changed one.
	Changed func(ctx context.Context, confirmation Confirmation)
	// Background is called, on the engine's own goroutine, after API calls for a confirmation that it made by itself:
	// a plan's steps, a scheduled write, a timed undo or a status read. The trace has no Caller or Status.
	// A call that waits for a plan's steps has them in its own trace too.
	Background func(ctx context.Context, trace Trace)
}

// Trace is what happened during one call. It holds no credential or masked value.
type Trace struct {
	// Call is the method's name in lower case, such as "chat".
	Call     string
	Caller   Person
	Started  time.Time
	Duration time.Duration
	// Status is empty if the call returned an error. Code is empty unless it failed.
	Status Status
	Code   Code
	// Confirmation is the id of the result's confirmation.
	Confirmation string
	// Task is the same for the calls that gather one request's values and picks. It is opaque, and may be empty.
	Task       string
	Shortlist  []Candidate
	ModelCalls []ModelCall
	APICalls   []APICall
	// Usage is the sum over ModelCalls.
	Usage model.Usage
}

// Candidate is a tool that retrieval ranked for a message.
type Candidate struct {
	Tool  string  `json:"tool"`
	Score float64 `json:"score"`
}

// ModelCall is one request to a model.
type ModelCall struct {
	// Purpose is "routing" or "presentation".
	Purpose  string
	Request  model.Request
	Response model.Response
	Err      error
	Duration time.Duration
}

// APICall is one use of a tool, with its retries and pages.
type APICall struct {
	// Purpose is "read", "lookup", "write" or "status".
	Purpose string
	Tool    string
	API     string
	Request Request
	// Outcome is "done", "refused", "not_sent" or "unknown".
	Outcome    string
	HTTPStatus int
	// Problem says in English why the call failed or its outcome is unknown, with the API's own message, masked.
	Problem string
	// Answer is the body of an answer that is not a 2xx, without credentials or private fields. It is
	// empty if the request held a masked value, or its result is for the requester alone.
	Answer   string
	Duration time.Duration
	// Awaited marks, in a call's own trace, a step that [Hooks.Background] has been given too.
	Awaited bool
}

// report ends a call's span and log, and gives the host its trace.
func (in *invocation) report(ctx context.Context, span oteltrace.Span, result Result, err error) {
	recorded := in.Trace
	done := Trace{
		Call: recorded.Call, Caller: personOf(in.Caller.Party), Started: recorded.Started, Duration: clock.Since(in.Clock, recorded.Started),
		Shortlist: candidates(recorded.Shortlist), Usage: recorded.Usage,
	}
	if err != nil {
		span.SetStatus(codes.Error, "the store or the context failed")
	} else if done.Status = result.Status; done.Status == StatusUnknown || result.temporary() {
		span.SetStatus(codes.Error, string(done.Status))
	}
	if result.Error != nil {
		done.Code = result.Error.Code
	}
	if result.Confirmation != nil {
		done.Confirmation = result.Confirmation.ID
	}
	if span.IsRecording() {
		span.SetAttributes(attribute.String("countersign.platform", in.caller.Platform),
			attribute.String("countersign.status", string(done.Status)), attribute.String("countersign.code", string(done.Code)),
			attribute.String("countersign.confirmation", done.Confirmation), attribute.String("countersign.request_id", in.caller.RequestID))
	}
	recorded.Log(ctx, slog.LevelDebug, "turn", slog.String("status", string(done.Status)), slog.String("code", string(done.Code)),
		slog.String("confirmation", done.Confirmation), slog.Duration("took", done.Duration))
	if in.engine.hooks.Turn == nil {
		return
	}
	done.ModelCalls = convert(recorded.ModelCalls, func(call trace.ModelCall) ModelCall { return ModelCall(call) })
	done.APICalls = convert(recorded.APICalls, apiCallOf)
	if recorded.Task != "" {
		done.Task = digest.Of("task", recorded.Task)
	}
	in.engine.hooks.Turn(ctx, done)
}

func (in *invocation) reportBackground(ctx context.Context, id state.ConfirmationID) {
	if background, recorded := in.engine.hooks.Background, in.Trace; background != nil && len(recorded.APICalls) > 0 {
		background(ctx, Trace{
			Call: recorded.Call, Started: recorded.Started, Duration: clock.Since(in.Clock, recorded.Started),
			Confirmation: string(id), APICalls: convert(recorded.APICalls, apiCallOf),
		})
	}
}

func apiCallOf(call trace.APICall) APICall {
	return APICall{
		Purpose: call.Purpose, Tool: call.Tool.Name, API: call.Tool.Request.API.Name, Request: requestOf(call.Request),
		Outcome: string(call.Outcome), HTTPStatus: call.HTTPStatus, Problem: call.Problem.String(), Answer: jsonvalue.Text(call.Refusal), Duration: call.Duration,
		Awaited: call.Background,
	}
}

func (in *invocation) reportChange(ctx context.Context, r approval.Record, now time.Time) {
	level := slog.LevelInfo
	if r.Phase() == state.Executing {
		level = slog.LevelDebug // Its outcome follows at once.
	}
	in.Trace.Log(ctx, level, "confirmation", slog.String("confirmation", string(r.ID)), slog.String("tool", r.Tool), slog.String("state", string(r.Phase())))
	if changed := in.engine.hooks.Changed; changed != nil {
		changed(ctx, confirmationOf(in.LanguageOf(r), r, approval.Actions(r, nil, now)))
	}
}

func candidates(ranked []route.Candidate) []Candidate {
	return convert(ranked, func(c route.Candidate) Candidate { return Candidate{Tool: c.Tool.Name, Score: c.Score} })
}
