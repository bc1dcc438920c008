package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/countersign-bot/countersign/core/internal/apicall"
	"github.com/countersign-bot/countersign/core/internal/card"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/trace"
	"github.com/countersign-bot/countersign/core/internal/turn"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/state"
)

// maxRaces bounds how often a turn starts again. Each lost race is another turn's progress.
const maxRaces = 200

// A turn that is refused for a cause that is about to pass starts again after briefWait.
const briefWait, longestBriefWait = 250 * time.Millisecond, 30 * time.Second

// invocation is one use of an Engine method, across the turns that it takes.
type invocation struct {
	*turn.Call
	engine *Engine
	caller Caller
	// receipts are the keys of its stored answer, and digest is of what it asks. Both are empty with no RequestID.
	receipts []string
	digest   string
	// echoes means that its reply is queued even if that only repeats a card.
	echoes bool
}

// work is a turn's own part. A refusal that it returns becomes the
// result, and whatever it changed before that is still committed.
type work func(ctx context.Context, t *card.Manager) (reply.Reply, error)

func (e *Engine) invoke(name string, caller Caller) *invocation {
	config, recorder := e.config.Load(), trace.New(name, e.log, e.services.Clock)
	return &invocation{engine: e, caller: caller, Call: &turn.Call{
		Services: &e.services, Config: config, Trace: recorder, HostContext: caller.Context, Timezone: caller.Timezone, Queued: caller.ReplyTo != "",
		Locale: caller.Locale, Present: catalog.Presentation(caller.Present),
		API: &apicall.Client{
			Catalog: config.Catalog, Requests: config.Requests, Tokens: e.tokens, Limiter: e.services.Limiter,
			Circuits: apicall.Circuits{Store: e.store}, Trace: recorder,
		},
	}}
}

// call is one of the engine's methods, and all that it was given.
type call struct {
	name   string
	caller Caller
	// asked are the request's own fields, which a repeat must match.
	asked []any
}

func callOf(name string, caller Caller, asked ...any) call { return call{name, caller, asked} }

// run performs a call that may change state.
func (e *Engine) run(ctx context.Context, c call, query state.Query, do work) (Result, error) {
	in := e.invoke(c.name, c.caller)
	in.digest, in.QueuedIn, in.echoes = c.digest(), state.QueuedIn(ctx), state.WantsEchoes(ctx)
	ctx, span := in.Trace.Span(ctx)
	defer span.End()
	defer in.API.Close(context.WithoutCancel(ctx))
	result, err := in.complete(ctx, query, do)
	if err == nil {
		result, err = in.withLink(ctx, result)
	}
	in.report(ctx, span, result, err)
	return result, err
}

// runWithoutReceipt performs a call that is answered on the spot: it leaves no receipt and queues no reply.
func (e *Engine) runWithoutReceipt(ctx context.Context, name string, caller Caller, query state.Query, do work) (Result, error) {
	caller.RequestID, caller.ReplyTo, caller.Context = "", "", nil
	return e.run(ctx, callOf(name, caller), query, do)
}

// complete is the order of a turn: load, replay or work, and then commit or send.
func (in *invocation) complete(ctx context.Context, query state.Query, do work) (Result, error) {
	err := in.identify()
	if err == nil {
		ctx, err = in.API.Carry(ctx, in.caller.Tokens)
	}
	if refused, ok := reply.OfRefusal(err); ok {
		return render(in.Language(), refused), nil
	}
	query.Receipts = in.receipts
	if query.Session != "" && in.Catalog.Limits.OpenConfirmations > 0 {
		query.PendingOf = in.Caller.Identity()
	}
	return in.retryRaces(ctx, query, func(t *card.Manager) (Result, error) {
		if t.Loaded.Receipt != nil {
			return in.replay(ctx, t)
		}
		answer, err := do(ctx, t)
		switch refused, ok := reply.OfRefusal(err); {
		case ok && refused.Failure.Brief && clock.Since(in.Clock, in.Trace.Started) < longestBriefWait:
			return Result{}, cmp.Or(clock.Sleep(ctx, in.Clock, briefWait), state.ErrConflict)
		case ok:
			answer = refused
		case err != nil:
			return Result{}, err
		case t.Write != nil:
			return in.sendWrite(ctx, t)
		}
		result := renderFor(ctx, t, answer).after(remarks(t))
		if t.GoesOn != nil {
			return in.commitAndGoOn(ctx, t, result)
		}
		return result, in.commit(ctx, t, in.changeWithAnswer(t, result, insertReceipt))
	})
}

// retryRaces loads a turn and tries it, until its commit does not conflict.
func (in *invocation) retryRaces(ctx context.Context, query state.Query, try func(*card.Manager) (Result, error)) (Result, error) {
	for race := range maxRaces {
		t, err := in.load(ctx, query)
		if err != nil {
			return Result{}, err
		}
		if result, err := try(t); !errors.Is(err, state.ErrConflict) {
			return result, err
		}
		if err := clock.Sleep(ctx, in.Clock, in.Random.Below(time.Duration(race+1)*time.Millisecond)); err != nil {
			return Result{}, err
		}
	}
	return Result{}, fmt.Errorf("gave up after %d tries: %w", maxRaces, state.ErrConflict)
}

func (in *invocation) load(ctx context.Context, query state.Query) (*card.Manager, error) {
	t, err := in.Load(ctx, query)
	if err != nil {
		return nil, err
	}
	return card.NewManager(t), nil
}
