package core

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/state"
)

// settleWaits are the pauses before each settling read that the sweep makes. After the last, a person must look.
var settleWaits = []time.Duration{time.Second, 10 * time.Second, time.Minute, 5 * time.Minute}

// watch is what a status read needs to find out how a write ended. It is a stored format.
type watch struct {
	Args    map[string]any               `json:"args,omitempty"`
	Needs   map[string]any               `json:"needs,omitempty"`
	Headers map[string]map[string]string `json:"headers,omitempty"`
	// Body is the 202's.
	Body any `json:"body,omitempty"`
	// Until is when following gives up.
	Until time.Time `json:"until,omitzero"`
	// Settles counts the settling reads so far.
	Settles int `json:"settles,omitempty"`
}

// watch is stored with the claim, so that a status read is possible even after a crash.
func (t *turn) watch(c *card, tool *catalog.Tool, values flow.Values) {
	if tool.Settle != nil || tool.Follow != nil {
		t.keepWatch(c, watch{Args: values.Real.Args, Needs: values.Real.Needs, Headers: values.Real.Headers})
	}
}

func (t *turn) keepWatch(c *card, w watch) { c.Status.Watch = t.seal(w, string(c.ID)) }

// watchOf is empty if none was stored, and the status read then fails for want of its values.
func (t *turn) watchOf(c *card) watch {
	var w watch
	if t.open(c.Status.Watch, string(c.ID), &w) != nil || w.Headers == nil {
		w.Headers = map[string]map[string]string{}
	}
	return w
}

func (t *turn) startFollowing(c *card, tool *catalog.Tool, answer request.Result) {
	w := t.watchOf(c)
	w.Body, w.Headers["response"], w.Until = answer.Body, answer.Headers, t.clock().Add(tool.Follow.Timeout)
	t.keepWatch(c, w)
	c.Status.Due = t.clock().Add(tool.Follow.Every)
}

// leaveUnknown says plainly that the write may have happened, and plans the settling read if there is one.
func (t *turn) leaveUnknown(c *card, tool *catalog.Tool, why string) {
	c.Status.Phase, c.Status.Note, c.Status.Due = state.Unknown, strings.TrimSpace(why+" "+unknownNote), time.Time{}
	c.Status.WasUnknown = true
	if tool != nil && tool.Settle != nil {
		c.Status.Due = t.clock().Add(settleWaits[0])
	}
}

// settleAtOnce accepts only proof of success: so soon, the API may still be working on the write.
func (t *turn) settleAtOnce(ctx context.Context, c *card, result Result) (Result, error) {
	if c.Status.Phase != state.Unknown || t.readStatus(ctx, c, t.toolOf(c).Settle) != state.Succeeded {
		return result, nil
	}
	t.endByRead(c, state.Succeeded)
	return t.resultOf(c), t.commit(ctx)
}

func (t *turn) endByRead(c *card, phase state.Phase) {
	note := "Done: a read of the API confirms it."
	if phase == state.Failed {
		note = "Not done: a read of the API shows that it failed."
	}
	t.end(c, phase, nil, note)
	t.dropFacts(c)
}

// readStatus returns Succeeded or Failed where the declared read proves it, and otherwise Unknown.
func (t *turn) readStatus(ctx context.Context, c *card, read *catalog.StatusRead) state.Phase {
	t.requester = member{Party: c.Requester}
	t.session = &session{Session: state.Session{ID: c.Session}, borrowed: true}
	defer func() { t.session = nil }()
	w := t.watchOf(c)
	env := &expr.Env{
		Args: w.Args, Needs: w.Needs, Headers: w.Headers, Body: w.Body, Context: c.Context,
		User: userOf(c.Requester), Now: c.Prepared, Seed: c.Operation.Seed,
	}
	phase, err := t.askStatus(ctx, c, read, env)
	if err != nil {
		t.warn(ctx, "a status read proved nothing", err, slog.String("confirmation", string(c.ID)))
		return state.Unknown
	}
	return phase
}

func (t *turn) askStatus(ctx context.Context, c *card, read *catalog.StatusRead, env *expr.Env) (state.Phase, error) {
	args, err := flow.Object(read.Args, env)
	if err != nil {
		return "", err
	}
	if err := t.permit(ctx, t.requester, read.Tool, false); err != nil {
		return "", err
	}
	op := flow.Operation{Tool: read.Tool.Name, Args: args, Started: t.now, Seed: env.Seed}
	step, err := t.resolve(ctx, read.Tool, &op, flow.World{Context: c.Context})
	ready, ok := step.(flow.Ready)
	if err != nil {
		return "", err
	} else if !ok {
		return "", fmt.Errorf("%s cannot be called with the declared arguments", read.Tool.Name)
	}
	prepared, err := request.Prepare(read.Tool, &ready.Values.Real)
	if err != nil {
		return "", err
	}
	answer, err := t.read(ctx, "status", read.Tool, ready.Values, prepared)
	if calls := t.tracer.trace.APICalls; c.Masked && len(calls) > 0 {
		calls[len(calls)-1].Request = Request{Method: prepared.Method} // It may be made of what the card masks.
	}
	if err != nil {
		return "", err
	}
	env.Body = answer.Body
	if succeeded, err := read.Succeeded.Bool(env); err == nil && succeeded {
		return state.Succeeded, nil
	} else if read.Failed == nil {
		return state.Unknown, err
	}
	if failed, err := read.Failed.Bool(env); err != nil || !failed {
		return state.Unknown, err
	}
	return state.Failed, nil
}
