package core

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/route"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

// Invoke starts a tool by its name. Valid values are kept even when others are refused.
func (e *Engine) Invoke(ctx context.Context, r InvokeRequest) (Result, error) {
	return e.converse(ctx, "invoke", r.Caller, "", func(ctx context.Context, t *turn) (Result, error) {
		if err := t.countMessage(ctx); err != nil {
			return Result{}, err
		}
		tool, err := t.startable(ctx, r.Tool)
		if err != nil {
			return Result{}, err
		}
		given, err := t.readValues(tool, r.Args, r.Typed)
		if err != nil {
			return Result{}, err
		}
		t.makeRoom(tool)
		t.remember(model.User, tool.Title)
		return t.supply(ctx, t.newTask(tool.Name, ""), tool, given)
	})
}

// Answer gives values to the operation in progress: missing ones, or corrections.
func (e *Engine) Answer(ctx context.Context, r AnswerRequest) (Result, error) {
	return e.converse(ctx, "answer", r.Caller, r.Form, func(ctx context.Context, t *turn) (Result, error) {
		if err := t.countMessage(ctx); err != nil {
			return Result{}, err
		}
		k := t.session.task(r.Form)
		if k == nil || k.Tool == "" {
			return Result{}, refuse(CodeStale, "Nothing is waiting for an answer. Start the request again.")
		}
		tool, err := t.startable(ctx, k.Tool)
		if err != nil {
			return Result{}, err
		}
		given, err := t.readValues(tool, r.Args, r.Typed)
		if err != nil {
			return Result{}, err
		}
		return t.supply(ctx, k.clone(), tool, given)
	})
}

// supply keeps the valid values, and goes on unless there were others.
func (t *turn) supply(ctx context.Context, k *task, tool *catalog.Tool, given values) (Result, error) {
	maps.Copy(k.Args, given.valid)
	if err := checkArgsSize(len(encode(k.Args))); err != nil {
		return Result{}, err
	}
	if len(given.problems) == 0 {
		return t.advance(ctx, k)
	}
	ask := flow.Ask{Problems: given.problems}
	for _, problem := range given.problems {
		ask.Fields = append(ask.Fields, problem.Field)
	}
	for _, field := range tool.Asked.Missing(tool.Asked.WithDefaults(k.Args)) {
		ask.Fields = append(ask.Fields, field.Name)
	}
	return t.ask(k, tool, ask)
}

// advance takes a task as far as it can go without its person.
func (t *turn) advance(ctx context.Context, k *task) (Result, error) {
	tool, err := t.startable(ctx, k.Tool)
	if err != nil {
		return Result{}, err
	}
	step, err := t.step(ctx, k, tool)
	if err != nil {
		return t.stall(k, err)
	}
	return t.take(ctx, k, tool, step)
}

func (t *turn) step(ctx context.Context, k *task, tool *catalog.Tool) (flow.Step, error) {
	if err := t.checkTokens(ctx, tool); err != nil {
		return nil, err
	}
	world := flow.World{Context: t.session.Context}
	for _, r := range t.session.References {
		world.Remembered = append(world.Remembered, r.Pick)
	}
	if k.Words+k.Later != "" {
		world.Prefer = func(labels []string) flow.Preference { return preference(k, tool, labels) }
	}
	return t.resolve(ctx, tool, &k.Operation, world)
}

// preference reads a menu against all that the person has said. Words that name the tool
// single out nothing. Those that went into a value cannot pick, but can still leave a doubt.
func preference(k *task, tool *catalog.Tool, labels []string) flow.Preference {
	said := k.Words + "\n" + k.Later
	ofTool := slices.Concat([]string{strings.ReplaceAll(tool.Name, "_", " "), tool.Title, tool.Description}, tool.Keywords, tool.Hints)
	for _, field := range tool.Asked.Fields() {
		ofTool = append(ofTool, field.Title)
	}
	spoken := slices.Clone(ofTool)
	for _, value := range k.Args {
		spoken = append(spoken, jsonvalue.Text(value))
	}
	index, found := route.Preferred(said, spoken, labels)
	if also, ok := route.Preferred(said, ofTool, labels); found && ok && also == index {
		return flow.Preference{Found: true, Index: index}
	}
	return flow.Preference{Unclear: route.Mentions(said, spoken, labels)}
}

// take performs the step that needs the person, or that ends the operation.
func (t *turn) take(ctx context.Context, k *task, tool *catalog.Tool, step flow.Step) (Result, error) {
	switch step := step.(type) {
	case flow.Ask:
		return t.ask(k, tool, step)
	case flow.Offer:
		return t.offer(k, step), nil
	case flow.Stop:
		return t.stall(k, refuseStop(step))
	case flow.Ready:
		return t.conclude(ctx, k, tool, step)
	}
	return Result{}, fmt.Errorf("unexpected step %T", step)
}

func (t *turn) conclude(ctx context.Context, k *task, tool *catalog.Tool, ready flow.Ready) (Result, error) {
	conclude := t.propose
	if tool.Effect == catalog.Read {
		conclude = t.show
	}
	result, err := conclude(ctx, k, tool, ready.Values.At(t.now, k.Seed))
	if unfit, ok := errors.AsType[*unfitValue](err); ok {
		return t.take(ctx, k, tool, flow.Unfit(tool, unfit.cause))
	} else if err != nil {
		return t.stall(k, err)
	}
	t.session.finish(k)
	t.used(k, ready, private(tool))
	if len(ready.Assumed) > 0 && (result.Private || !private(tool)) {
		labels := make([]string, len(ready.Assumed))
		for i, pick := range ready.Assumed {
			labels[i] = pick.Label
		}
		t.note("Using %s. Say \"back\" to pick again.", listed(labels, "and"))
	}
	return result, nil
}

// unfitValue is a failed expression of the operation's own tool.
type unfitValue struct{ cause error }

func (u *unfitValue) Error() string { return u.cause.Error() }

// asRefusal is for where nobody can be asked for a better value.
func asRefusal(err error) error {
	if unfit, ok := errors.AsType[*unfitValue](err); ok {
		return refuse(CodeInvalidInput, "%v", unfit)
	}
	return err
}

// stall keeps a refused operation, so that a corrected value, a token or "try again" continues it.
func (t *turn) stall(k *task, err error) (Result, error) {
	refused, ok := errors.AsType[*refusal](err)
	if !ok {
		return Result{}, err
	}
	// A menu stays as it was, so the same pick can be made again.
	if !refused.passing() || k.Menu == nil {
		t.park(k, nil, nil)
		k.Connect = refused.beside.Connect
		if len(t.session.Tasks) > 1 && t.idle(k) {
			t.session.finish(k) // A failed side question gives way to what it interrupted.
		}
	}
	t.remember(model.Assistant, "That did not work.")
	return Result{}, refused
}

func refuseStop(stop flow.Stop) *refusal {
	codes := map[flow.Reason]Code{flow.NoOption: CodeNotFound, flow.Gone: CodeStale, flow.Broken: CodeAPIError}
	return refuse(codes[stop.Reason], "%s", stop.Message)
}
