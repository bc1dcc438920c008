// Package apicall takes a prepared request through all that stands between it and the
// API: the person's token, the limit and the circuit. No secret that went with a request
// comes back in a problem, a log line or a trace.
package apicall

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/limit"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/core/internal/trace"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/redact"
	"github.com/countersign-bot/countersign/internal/state"
)

// Purpose says in a trace why a tool was called.
type Purpose string

// The purposes of a call.
const (
	Read   Purpose = "read"
	Lookup Purpose = "lookup"
	Write  Purpose = "write"
	Status Purpose = "status"
)

// Client makes the API calls of one call to the engine, across its turns.
type Client struct {
	Catalog  *catalog.Catalog
	Requests *request.Client
	Tokens   Tokens
	Limiter  *limit.Limiter
	Circuits Circuits
	Trace    *trace.Recorder
	// Caller hears the refusals, and may not be whom a request is made for.
	Caller state.Party
	// Unlimited is for status reads and timed undos. Their own schedule bounds them, and they must not use up people's calls.
	Unlimited bool
	// Ahead is how many requests of a plan are still to come.
	Ahead int
	// renewed are the tokens that this call has got by renewing, by API.
	renewed map[string]string
}

// Call is a request that may go ahead.
type Call struct {
	request.Call
	// Shown is the request with its secrets masked. If it is nil, that is worked out from the values.
	Shown  *request.Prepared
	values flow.Values
}

// Authorize passes a request, which is made for owner, through all that may stop it unsent.
func (c *Client) Authorize(ctx context.Context, owner state.Party, tool *catalog.Tool, values flow.Values, prepared request.Prepared) (Call, error) {
	api, started := tool.Request.API, c.Tokens.Clock.Now()
	before := c.renewed[api.Name]
	token, err := c.token(ctx, owner, api)
	if err != nil {
		return Call{}, err
	}
	// A write's time is already running. It starts again with all of it, rather than end as unknown for the want of some.
	if tool.Effect != catalog.Read && c.renewed[api.Name] != before && clock.Since(c.Tokens.Clock, started) > slowRenewal {
		late := notRenewed(api)
		late.Brief = true
		return Call{}, late
	}
	if !c.Unlimited {
		if err := c.Limiter.Charge(ctx, limit.APICalls(c.Catalog).For(c.Ahead)); err != nil {
			return Call{}, err
		}
	}
	if err := c.Circuits.admit(ctx, tool); err != nil {
		return Call{}, err
	}
	return Call{request.Call{Tool: tool, Request: prepared, Token: token, Env: &values.Real, Public: new(values.Public()), Masked: values.Secrets()}, nil, values}, nil
}

// Send makes the call. Follow it with [Client.Report].
func (c *Client) Send(ctx context.Context, purpose Purpose, call Call) request.Result {
	shown, secrets := call.Request, call.values.Secrets()
	if call.Shown != nil {
		shown = *call.Shown
	} else if call.values.Secret() {
		shown, _ = request.Prepare(call.Tool, call.values.Shown()) // The trace goes without a request that cannot be masked.
	}
	return c.Trace.API(ctx, string(purpose), call.Tool, shown, func(ctx context.Context) request.Result {
		answer := c.Requests.Send(ctx, call.Call)
		if answer.Cause != nil {
			c.Trace.Log(ctx, slog.LevelWarn, "an API call failed", slog.String("tool", call.Tool.Name),
				slog.String("outcome", string(answer.Outcome)), slog.String("error", redact.Text(answer.Cause.Error(), secrets)))
		}
		masked := func(text string) string { return redact.Text(text, secrets) }
		answer.Problem, answer.Warning = answer.Problem.MapText(masked), answer.Warning.MapText(masked)
		// A whole answer can repeat a secret in any form.
		if call.values.Secret() || !shown.Equal(call.Request) {
			answer.Refusal = nil
		}
		return answer
	})
}

// Report tells the circuit how a call went. It only logs its own failure: the answer in hand matters more than the count.
func (c *Client) Report(ctx context.Context, api *catalog.API, answer request.Result) {
	if err := c.Circuits.report(ctx, api, answer); err != nil {
		c.Trace.Warn(ctx, "the circuit could not be updated", err, slog.String("api", api.Name))
	}
}

// Close gives back any circuit's probe that was not used.
func (c *Client) Close(ctx context.Context) {
	if err := c.Circuits.returnProbes(ctx); err != nil {
		c.Trace.Warn(ctx, "a circuit's probe could not be returned", err)
	}
}

// Read makes a call that changes nothing, and refuses unless it gives a usable answer.
func (c *Client) Read(ctx context.Context, purpose Purpose, owner state.Party, tool *catalog.Tool, values flow.Values, prepared request.Prepared) (request.Result, error) {
	call, err := c.Authorize(ctx, owner, tool, values, prepared)
	if err != nil {
		return request.Result{}, err
	}
	answer := c.Send(ctx, purpose, call)
	if err := ctx.Err(); err != nil {
		return answer, err
	}
	c.Report(ctx, tool.Request.API, answer)
	if answer.Usable() {
		return answer, nil
	}
	if answer.Status == http.StatusUnauthorized {
		if again, err := c.renewRefused(ctx, owner, tool.Request.API, call.Token); err != nil {
			return answer, err
		} else if again {
			return c.Read(ctx, purpose, owner, tool, values, prepared)
		}
	}
	return answer, Refusal(tool.Request.API, answer)
}

// Resolve steps an operation until it needs a person, making its lookups for owner on the way.
func (c *Client) Resolve(ctx context.Context, owner state.Party, facts *session.Facts, tool *catalog.Tool, op *flow.Operation, world flow.World) (flow.Step, error) {
	world.Fact = facts.Find
	var warning messages.Message
	for {
		next, step := flow.Next(tool, *op, world)
		lookup, wanted := step.(flow.LookUp)
		if !wanted {
			*op = next
			return checked(tool, step, warning), nil
		}
		answer, err := c.Read(ctx, Lookup, owner, lookup.Need.Tool, lookup.Values, lookup.Request)
		if refused, ok := refusal.As(err); ok && refused.Code == refusal.APIError {
			refused.Message = messages.Sentences(messages.LookupFailed(flow.Noun(lookup.Need)), refused.Message)
		}
		if err != nil {
			return nil, err
		}
		ttl := lookup.Need.TTL
		// A refusal is not kept, or asking again would find the same nothing, without its words.
		if answer.Warning.Mentions(messages.LooksRefused) {
			if ttl, warning = 0, answer.Warning; flow.Private(lookup.Need.Tool) {
				warning = messages.APISilent(messages.LooksRefused)
			}
		}
		facts.Learn(lookup.Key, lookup.Need.Tool, lookup.Values, answer, ttl)
	}
}

// checked adds to a stop the warning that a lookup drew. It stops a write that rests on a garbled record, whichever
// field that is in: an expression such as toBase64 could hide the mark from a check of the request.
func checked(tool *catalog.Tool, step flow.Step, warning messages.Message) flow.Step {
	switch step := step.(type) {
	case flow.Stop:
		step.Message = messages.Sentences(step.Message, warning)
		return step
	case flow.Ready:
		env := &step.Values.Real
		if tool.Effect != catalog.Read && (request.Garbled(env.Needs) || request.Garbled(env.Args)) {
			return flow.Stop{Reason: flow.Broken, Message: messages.AnswerNotText}
		}
		if warning.IsZero() || tool.Request.API == nil {
			break
		}
		// A field that a refusal lacks is missed only once the request is made.
		if _, err := request.Prepare(tool, env); err != nil && flow.ProblemOf(err).Field == "" {
			return flow.Stop{Reason: flow.Broken, Message: messages.Sentences(flow.ProblemOf(err).Message, warning)}
		}
	}
	return step
}

// Refusal is how a person hears of an answer that is not usable.
func Refusal(api *catalog.API, answer request.Result) *refusal.Error {
	switch {
	case api.Auth.Personal() && answer.Status == http.StatusUnauthorized:
		return &refusal.Error{Code: refusal.NotConnected, Message: messages.TokenRefused(api.Name), Connect: api.Name}
	case answer.Outcome == request.NotSent:
		return refusal.New(refusal.Unavailable, answer.Problem)
	}
	gone := answer.Status == http.StatusNotFound || answer.Status == http.StatusGone
	return &refusal.Error{Code: refusal.APIError, Message: messages.Sentences(answer.Problem, answer.Warning), RecordGone: gone}
}
