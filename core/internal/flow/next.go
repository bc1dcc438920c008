package flow

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/schema"
)

// frame is one tool whose lookups are being resolved. The root frame is the
// operation's own; each frame above it serves one need of the frame below.
type frame struct {
	tool   *catalog.Tool
	need   *catalog.Need
	values Values
	// resolved counts the needs that are done.
	resolved int
	// trail holds the id of each pick made for this frame, at any depth.
	trail []string
}

// walk is one pass over an operation's frames.
type walk struct {
	op      Operation
	world   World
	stack   []*frame
	picks   []Pick
	assumed []Assumption
	ready   Ready
}

// Next returns the operation with the picks that it could make alone, and what must happen next.
func Next(tool *catalog.Tool, op Operation, world World) (Operation, Step) {
	args := tool.Asked.WithDefaults(op.Args)
	if missing := tool.Asked.Missing(args); len(missing) > 0 && !world.MenuFirst {
		op.Assumed = nil
		return op, Ask{Fields: names(missing)}
	}
	w := &walk{op: op, world: world, ready: Ready{Memorable: map[Pick]time.Duration{}}}
	shown := maps.Clone(args)
	if world.Shown != nil {
		shown = tool.Asked.WithDefaults(world.Shown)
	}
	for _, name := range op.Hidden {
		shown[name] = expr.Mask
	}
	w.push(tool, nil, args, shown, world.Shown != nil || op.Hidden != nil)
	step := w.run()
	// A pass that waits for a fact has not yet reached every pick that still holds.
	if _, waiting := step.(LookUp); !waiting {
		op.Picks, op.Assumed = w.survivors(step), w.assumed
	}
	return op, step
}

func (w *walk) run() Step {
	for {
		top := w.stack[len(w.stack)-1]
		var step Step
		switch {
		case top.resolved < len(top.tool.Needs):
			step = w.enter(top, top.tool.Needs[top.resolved])
		case top.need != nil:
			step = w.leave(top)
		default:
			step = w.finish(top)
		}
		if step != nil {
			return step
		}
	}
}

// survivors are the picks of this pass, those of steps and, unless it reached the end, the earlier ones that it did not get to.
func (w *walk) survivors(step Step) []Pick {
	_, done := step.(Ready)
	offer, _ := step.(Offer)
	picks := w.picks
	for _, earlier := range w.op.Picks {
		revisited := slices.ContainsFunc(w.picks, func(p Pick) bool { return p.Key == earlier.Key })
		if earlier.ofCall() || !done && !revisited && earlier.Key != offer.Key {
			picks = append(picks, earlier)
		}
	}
	return picks
}

func (w *walk) push(tool *catalog.Tool, need *catalog.Need, args, shownArgs map[string]any, secret bool) {
	env := func(args map[string]any) expr.Env {
		if args == nil {
			args = map[string]any{}
		}
		return expr.Env{
			Args: args, Needs: map[string]any{}, Headers: map[string]map[string]string{},
			User: w.world.User, Context: w.world.Context, Now: w.op.Started, Seed: w.op.Seed,
		}
	}
	values := Values{Real: env(args), public: env(shownArgs), secret: secret || len(tool.Sensitive) > 0}
	for _, name := range tool.Sensitive {
		if _, given := args[name]; given {
			values.public.Args[name] = expr.Mask
		}
	}
	w.stack = append(w.stack, &frame{tool: tool, need: need, values: values})
}

// enter opens a frame for one of the parent's needs.
func (w *walk) enter(parent *frame, need *catalog.Need) Step {
	args, err := Object(need.Args, &parent.values.Real)
	if err != nil {
		return w.unfit(parent, err)
	}
	shown, err := Object(need.Args, parent.values.Shown())
	if err != nil {
		return w.unfit(parent, err)
	}
	schema := need.Tool.Asked
	w.push(need.Tool, need, schema.WithDefaults(args), schema.WithDefaults(shown), parent.values.secret)
	return nil
}

// leave closes a lookup's frame, once its fact is known, and hands the result to the frame below.
func (w *walk) leave(top *frame) Step {
	parent := w.stack[len(w.stack)-2]
	lookup := w.newLookup(parent, top)
	if choose := top.need.Choose; choose != nil && choose.Search != "" && lookup.search != "" {
		top.values.Real.Args[choose.Search], top.values.public.Args[choose.Search] = lookup.search, lookup.search
	}
	if problems := top.tool.Input.Check(top.values.Real.Args); len(problems) > 0 {
		return w.unusable(parent, top, problems[0])
	}
	prepared, err := request.Prepare(top.tool, &top.values.Real)
	if err != nil {
		return w.unusable(parent, top, ProblemOf(err))
	}
	key := FactKey(top.tool, prepared)
	fact, known := w.world.Fact(key, top.need.TTL)
	if !known {
		return LookUp{Key: key, Need: top.need, Values: top.values, Request: prepared}
	}
	w.stack = w.stack[:len(w.stack)-1]
	parent.trail = append(parent.trail, top.trail...)
	parent.values.Nested = slices.Concat(parent.values.Nested, top.values.Nested, top.values.Picked)
	return w.resolve(lookup, fact)
}

func (w *walk) finish(root *frame) Step {
	args := root.values.Real.Args
	problems := slices.DeleteFunc(root.tool.Input.Check(args), func(problem schema.Problem) bool {
		if problem.Field == "" {
			return len(w.world.Blanks.In(args)) > 0
		}
		return len(w.world.Blanks.In(args[problem.Field])) > 0
	})
	if len(problems) == 0 {
		w.ready.Values = root.values
		return w.ready
	}
	ask := Ask{Problems: problems}
	for _, problem := range problems {
		if _, own := root.tool.Asked.Field(problem.Field); own {
			ask.Fields = append(ask.Fields, problem.Field)
		} else if problem.Field != "" {
			return broken(messages.LookupValueUnfit, problem)
		}
	}
	return ask
}

// unusable handles a lookup's arguments that will not do, by asking for the person's value behind them.
func (w *walk) unusable(parent, top *frame, problem schema.Problem) Step {
	if parent.need == nil && top.need.Args != nil {
		name := top.need.Args.PlainArgs()[problem.Field]
		if _, own := parent.tool.Asked.Field(name); own {
			return askFor(parent, name, problem.Message)
		}
	}
	return broken(messages.LookupFailed(Noun(top.need)), problem)
}

// unfit handles a failed expression, by asking for the person's value at fault if there is one.
func (w *walk) unfit(at *frame, err error) Step {
	if at.need != nil {
		return Stop{Reason: Broken, Message: ProblemOf(err).Message}
	}
	return Unfit(at.tool, err)
}

// Unfit is the step that follows a failed expression of the operation's own tool.
func Unfit(tool *catalog.Tool, err error) Step {
	problem := ProblemOf(err)
	if _, own := tool.Asked.Field(problem.Field); own {
		return Ask{Fields: []string{problem.Field}, Problems: []schema.Problem{problem}}
	}
	return Stop{Reason: Broken, Message: problem.Message}
}

func askFor(root *frame, name string, why messages.Message) Ask {
	ask := Ask{Fields: []string{name}}
	if _, given := root.values.Real.Args[name]; given {
		ask.Problems = []schema.Problem{{Field: name, Message: why}}
	}
	return ask
}

func broken(what messages.Message, why schema.Problem) Stop {
	return Stop{Reason: Broken, Message: messages.Sentences(what, why.Message)}
}

// ProblemOf words a failed expression.
func ProblemOf(err error) schema.Problem {
	if failed, ok := errors.AsType[*expr.Error](err); ok {
		return schema.Problem{Field: failed.Arg, Message: failed.Message}
	}
	return schema.Problem{Message: messages.NotWorkedOut}
}

// FactKey names the answer to a request. The host's context needs no part in it:
// it reaches the API only through the request.
func FactKey(tool *catalog.Tool, prepared request.Prepared) string {
	return digest.Of(tool.Fingerprint, jsonvalue.Text(prepared))
}

// Object evaluates a mapping of arguments, which may be nil.
func Object(mapping *expr.Template, env *expr.Env) (map[string]any, error) {
	object := map[string]any{}
	if mapping == nil {
		return object, nil
	}
	value, _, err := mapping.Value(env)
	evaluated, _ := value.(map[string]any)
	maps.Copy(object, evaluated)
	return object, err
}

func names(fields []schema.Field) []string {
	list := make([]string, len(fields))
	for i, field := range fields {
		list[i] = field.Name
	}
	return list
}

// UnfitError is a failed expression of the operation's own tool, found after it was [Ready].
// Where its person can be asked for a better value, [Unfit] gives the step.
type UnfitError struct{ Cause error }

func (e *UnfitError) Error() string { return e.Cause.Error() }

// AsUnfit finds the cause of an [UnfitError].
func AsUnfit(err error) (cause *expr.Error, unfit bool) {
	found, unfit := errors.AsType[*UnfitError](err)
	if !unfit {
		return nil, false
	}
	problem := ProblemOf(found.Cause)
	return &expr.Error{Arg: problem.Field, Message: problem.Message}, true
}

// RefuseUnfit turns an [UnfitError] or a [PickError] into a refusal, for where nobody can be asked. It leaves any other error as it is.
func RefuseUnfit(err error, code refusal.Code) error {
	if cause, unfit := AsUnfit(err); unfit {
		return refusal.New(code, cause.Message)
	}
	if _, needsPick := AsOffer(err); needsPick {
		return refusal.New(code, messages.NeedsAPick)
	}
	return err
}
