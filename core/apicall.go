package core

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"time"

	"go.opentelemetry.io/otel/attribute"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/redact"
)

// read makes a call that changes nothing, and refuses unless it gives a usable answer.
func (t *turn) read(ctx context.Context, purpose string, tool *catalog.Tool, values flow.Values, prepared request.Prepared) (request.Result, error) {
	call, err := t.clear(ctx, tool, values, prepared)
	if err != nil {
		return request.Result{}, err
	}
	answer := t.exchange(ctx, purpose, call, values)
	if err := ctx.Err(); err != nil {
		return answer, err
	}
	t.tellCircuit(ctx, tool.Request.API, answer)
	if answer.Outcome == request.Done && answer.Problem == "" {
		return answer, nil
	}
	return answer, refuseAnswer(tool.Request.API, answer)
}

// clear passes a call through all that may stop it unsent: the token, the limit and the circuit.
func (t *turn) clear(ctx context.Context, tool *catalog.Tool, values flow.Values, prepared request.Prepared) (request.Call, error) {
	api := tool.Request.API
	token, err := t.token(ctx, api)
	if err != nil {
		return request.Call{}, err
	}
	if err := t.limiter.charge(ctx, toolCalls(t.catalog)); err != nil {
		return request.Call{}, err
	}
	if t.troubled(api) {
		admitted, err := t.store.Admit(ctx, api.Name, request.Budget(tool))
		if err != nil {
			return request.Call{}, fmt.Errorf("reading the circuit: %w", err)
		}
		if !admitted {
			return request.Call{}, refuse(CodeUnavailable, "The %s API keeps failing, so calls to it are paused and nothing was sent. Try again shortly.", api.Name)
		}
	}
	return request.Call{Tool: tool, Request: prepared, Token: token, Env: &values.Real, Public: new(values.Public())}, nil
}

func (t *turn) troubled(api *catalog.API) bool {
	return api.Circuit.Failures > 0 && slices.Contains(t.snapshot.Troubled, api.Name)
}

// exchange sends a call, and keeps the secrets that went with it out of the log and the problem.
func (t *turn) exchange(ctx context.Context, purpose string, call request.Call, values flow.Values) request.Result {
	tool := call.Tool
	ctx, span := apiSpan(ctx, purpose, tool)
	defer span.End()
	started := time.Now()
	answer := t.client.Send(ctx, call)
	span.SetAttributes(attribute.String("countersign.outcome", string(answer.Outcome)), attribute.Int("http.response.status_code", answer.Status))
	secrets := values.Secrets()
	if answer.Cause != nil {
		cause := redact.Text(answer.Cause.Error(), secrets)
		t.logAt(ctx, slog.LevelWarn, "an API call failed", slog.String("tool", tool.Name), slog.String("outcome", string(answer.Outcome)), slog.String("error", cause))
	}
	answer.Problem = redact.Text(answer.Problem, secrets)
	shown := call.Request
	if values.Secret() {
		shown, _ = request.Prepare(tool, values.Shown()) // The trace goes without a request that cannot be masked.
	}
	t.tracer.trace.APICalls = append(t.tracer.trace.APICalls, APICall{
		Purpose: purpose, Tool: tool.Name, API: tool.Request.API.Name, Request: requestView(shown),
		Outcome: string(answer.Outcome), HTTPStatus: answer.Status, Duration: time.Since(started),
	})
	return answer
}

// tellCircuit only logs its own failure: the answer in hand matters more than the count.
func (t *turn) tellCircuit(ctx context.Context, api *catalog.API, answer request.Result) {
	var err error
	switch {
	case api.Circuit.Failures == 0:
	case answer.Unhealthy:
		err = t.store.RecordFailure(ctx, api.Name, api.Circuit.Failures, api.Circuit.Reset)
	case t.troubled(api):
		err = t.store.RecordSuccess(ctx, api.Name)
		t.snapshot.Troubled = slices.DeleteFunc(t.snapshot.Troubled, func(name string) bool { return name == api.Name })
	}
	if err != nil {
		t.warn(ctx, "the circuit could not be updated", err, slog.String("api", api.Name))
	}
}

func refuseAnswer(api *catalog.API, answer request.Result) *refusal {
	switch {
	case tokenRefused(api, answer):
		return refuse(CodeNotConnected, "The %s API refused the personal token. Connect it again.", api.Name).with(Result{Connect: api.Name})
	case answer.Outcome == request.NotSent:
		return refuse(CodeUnavailable, "%s", answer.Problem)
	}
	refused := refuse(CodeAPIError, "%s", answer.Problem)
	refused.recordGone = answer.Status == http.StatusNotFound || answer.Status == http.StatusGone
	return refused
}

func tokenRefused(api *catalog.API, answer request.Result) bool {
	return api.Auth.Type == catalog.AuthUser && answer.Status == http.StatusUnauthorized
}

func requestView(prepared request.Prepared) Request {
	view := Request{Method: prepared.Method, URL: prepared.URL, Headers: map[string]string{}, Body: prepared.Body}
	maps.Copy(view.Headers, prepared.Headers)
	return view
}
