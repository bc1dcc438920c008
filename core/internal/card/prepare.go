package card

import (
	"cmp"
	"context"
	"slices"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

const maxPlanBytes = 8 << 20

// preparation makes all the requests of one card, and finds the rules that hold for them. The same values give the
// same requests, while the rules are those of this moment. It makes the lookups of steps and undos on the way.
type preparation struct {
	m         *Manager
	requester state.Party
	// op gains the picks of those lookups. With pinned, it may use no others.
	op     *flow.Operation
	pinned bool
	origin approval.Origin

	write approval.PreparedWrite
	// earlier is the grant whose timer a single write would take over.
	earlier approval.Earlier

	tool     *catalog.Tool
	writes   int
	undos    []approval.Step
	subjects []access.Subject
	users    map[*catalog.Tool]expr.User
	bytes    int
	// picks are those of each request by its position, and the card's own under ofCard.
	picks map[int]listedPicks
}

// prepare fails with a [flow.UnfitError] or a [flow.PickError] where the requester could help.
func (p *preparation) prepare(ctx context.Context, values flow.Values) (err error) {
	p.tool, p.users = p.m.Catalog.ToolByName[p.op.Tool], map[*catalog.Tool]expr.User{}
	tool, w := p.tool, &p.write
	p.picks = map[int]listedPicks{ofCard: picksOf(tool, values)}
	*w = approval.PreparedWrite{
		Arguments: arguments(tool, values.Public().Args), Overriders: tool.Approval.Override,
		Destructive: tool.Effect == catalog.Destructive, Blanks: expr.Blanks{}, Schemas: approval.Schemas{},
	}
	if w.Schedule, err = scheduleOf(tool, &values.Real); err != nil {
		return &flow.UnfitError{Cause: err}
	}
	switch {
	case tool.Effect == catalog.Gate:
		w.Gate, err = true, p.word(values)
	case tool.IsPlan():
		err = p.plan(ctx, values)
	default:
		err = p.single(ctx, values)
	}
	if err != nil {
		return err
	}
	demands, err := p.m.Access.Rules(ctx, p.requester, p.origin.Event.Hook, access.Subject{Tool: asApproved(tool, w.Destructive), Values: values}, p.subjects, p.m.Now())
	w.Rules, w.VotesOn, w.RequesterToo = demands.Rules, demands.VotesOn, demands.RequesterToo
	return err
}

// awaiting gives values blanks for what only these requests will tell.
func (p *preparation) awaiting(values flow.Values, requests map[string]int) flow.Values {
	return values.Awaiting(expr.Later{Blanks: p.write.Blanks, Seed: p.op.Seed, Requests: requests})
}

func ofRequest(index int) map[string]int { return map[string]int{expr.Body: index, expr.SentAt: index} }

func (p *preparation) single(ctx context.Context, values flow.Values) error {
	w := &p.write
	p.writes = 1
	step, err := p.describe(p.tool, values, 0)
	if err != nil {
		return err
	}
	w.Summary, w.Details = step.Summary, step.Details
	if err := p.addUndo(ctx, 0, "", p.tool, values); err != nil {
		return err
	}
	if len(p.undos) == 0 {
		w.Request, w.Shown = step.Request, step.Shown
	} else {
		w.Steps = append([]approval.Step{step}, p.undos...)
	}
	return p.keepUndoCall(p.awaiting(values, ofRequest(0)))
}

// word is for a card that has no request of its own.
func (p *preparation) word(values flow.Values) (err error) {
	if p.write.Summary, p.write.Details, err = wording(p.tool, values, nil); err != nil {
		return &flow.UnfitError{Cause: err}
	}
	return nil
}

func (p *preparation) plan(ctx context.Context, values flow.Values) error {
	w := &p.write
	items, err := flow.Expand(p.tool, values, p.op.Rest)
	if err != nil {
		return err
	}
	if err := p.word(values); err != nil {
		return err
	}
	w.Plan, p.writes = &approval.Plan{OnFailure: p.tool.OnFailure, Values: values.Keep(p.tool)}, len(items)
	answers := map[string]int{}
	for i, item := range items {
		answers[expr.SentAt] = i
		what := messages.StepNumbered(i+1, item.Tool.Title)
		own, err := p.resolve(ctx, item.Key, what, item.Call, p.awaiting(item.Values, answers), blame(item.Step))
		if err != nil {
			return err
		}
		step, err := p.describe(item.Tool, own, i)
		if err == nil {
			err = p.addUndo(ctx, i, item.Key, item.Tool, own)
		}
		if err != nil {
			return within(what, err, blame(item.Step))
		}
		_, step.InDoubt = p.op.Rest.Seeds[item.Key]
		if step.Key = item.Key; len(step.Details) == 0 {
			step.Details = pickDetails(item.Picked)
		}
		p.cover(access.Subject{Tool: item.Tool, Values: own})
		if w.Steps = append(w.Steps, step); item.Each == nil {
			answers[expr.StepAnswer(item.ID)] = i
		}
	}
	w.Steps = append(w.Steps, p.undos...)
	if p.op.Rest.Stand > 0 {
		return nil // An undo of the whole would need the answers of every try.
	}
	return p.keepUndoCall(p.awaiting(values, answers))
}

// cover makes a step's or an undo's rules and effect the card's.
func (p *preparation) cover(subject access.Subject) {
	w, tool := &p.write, subject.Tool
	p.subjects, w.Destructive = append(p.subjects, subject), w.Destructive || tool.Effect == catalog.Destructive
	if roles := tool.Approval.Override; len(roles) > 0 {
		if w.StepOverriders == nil {
			w.StepOverriders = map[string][]string{}
		}
		w.StepOverriders[tool.Name] = roles
	}
}

// describe makes the request at a position.
func (p *preparation) describe(tool *catalog.Tool, values flow.Values, index int) (approval.Step, error) {
	blanks := p.write.Blanks
	step, err := describe(tool, p.awaiting(values, map[string]int{expr.SentAt: index}), blanks)
	if err != nil {
		return step, &flow.UnfitError{Cause: err}
	}
	if p.bytes += len(step.Request.URL) + len(step.Request.Body); p.bytes > maxPlanBytes {
		return step, refusal.New(refusal.TooLarge, messages.PlanTooLarge(maxPlanBytes>>20))
	}
	step.Values, p.picks[index] = values.Keep(tool), picksOf(tool, values)
	inArgs := blanks.In(values.Real.Args)
	if len(inArgs) > 0 {
		p.write.Schemas[tool.Name] = tool.Input.JSON()
	}
	for _, name := range append(step.Request.Blanks(blanks), inArgs...) {
		needs, err := blanks.Needs(name, values.Real.Now)
		if err != nil {
			return step, &flow.UnfitError{Cause: err}
		}
		step.Needs = append(step.Needs, needs...)
	}
	slices.Sort(step.Needs)
	step.Needs = slices.Compact(step.Needs)
	return step, nil
}

// resolve takes a step or an undo as far as its values. blamed is as for [within].
func (p *preparation) resolve(ctx context.Context, key string, what messages.Message, declared catalog.Call, caller flow.Values, blamed func(string) string) (flow.Values, error) {
	tool := declared.Tool
	call, err := flow.CallOf(declared, caller)
	if err != nil {
		return flow.Values{}, &flow.UnfitError{Cause: err}
	}
	user, err := p.admit(ctx, tool)
	if err != nil {
		return flow.Values{}, err
	}
	given, err := flow.GivenPicks(tool, call.Picks)
	if err != nil {
		return flow.Values{}, within(what, err, nil)
	}
	op := p.op.Within(key, call, caller)
	op.Picks = append(given, op.Picks...)
	world := flow.World{User: user, Context: caller.Real.Context, Pinned: p.pinned, Shown: call.Shown, Blanks: p.write.Blanks}
	next, err := p.m.API.Resolve(ctx, p.requester, p.m.facts(), tool, &op, world)
	if err != nil {
		return flow.Values{}, within(what, err, nil)
	}
	p.op.KeepPicks(key, op)
	switch next := next.(type) {
	case flow.Offer:
		return flow.Values{}, flow.NeedsPick(key, next, what)
	case flow.Stop:
		err = next.Refusal()
	case flow.Ask:
		err = unfitArgs(tool, next)
	case flow.Ready:
		values := next.Values.At(caller.Real.Now, caller.Real.Seed)
		schedule, unfit := scheduleOf(tool, &values.Real)
		if unfit == nil && schedule.At.IsZero() {
			return values, nil
		}
		err = refusal.New(refusal.InvalidInput, messages.StepIsScheduled(tool.Title))
	}
	return flow.Values{}, within(what, err, blamed)
}

// admit refuses a requester who could not use a tool by itself.
func (p *preparation) admit(ctx context.Context, tool *catalog.Tool) (user expr.User, err error) {
	if user, admitted := p.users[tool]; admitted {
		return user, nil
	}
	who, freshness := p.m.Member(p.requester), access.Freshness(p.pinned)
	if err := p.m.Access.MayUseTool(ctx, who, tool, freshness); err != nil {
		return user, err
	}
	if err := p.m.API.CheckTokens(ctx, p.requester, tool); err != nil {
		return user, err
	}
	if user, err = p.m.Access.User(ctx, who, tool, freshness); err == nil {
		p.users[tool] = user
	}
	return user, err
}

func unfitArgs(tool *catalog.Tool, ask flow.Ask) error {
	if len(ask.Problems) > 0 {
		return &flow.UnfitError{Cause: &expr.Error{Arg: ask.Problems[0].Field, Message: ask.Problems[0].Message}}
	}
	field, _ := tool.Asked.Field(ask.Fields[0])
	return &flow.UnfitError{Cause: &expr.Error{Arg: field.Name, Message: messages.ToolNeeds(tool.Title, messages.Text(cmp.Or(field.Title, field.Name)))}}
}

// within says of which step or undo an error is. blamed, which may be nil, names the caller's argument behind one of the call's.
func within(what messages.Message, err error, blamed func(arg string) string) error {
	if refused, ok := refusal.As(err); ok && !refused.Denied {
		refused.Message = messages.Labelled(what, refused.Message)
	}
	if cause, unfit := flow.AsUnfit(err); unfit {
		failed := &expr.Error{Message: messages.Labelled(what, cause.Message)}
		if blamed != nil {
			failed.Arg = blamed(cause.Arg)
		}
		return &flow.UnfitError{Cause: failed}
	}
	return err
}

func blame(step *catalog.Step) func(string) string {
	return func(arg string) string {
		for _, member := range step.Args.Members() {
			names := member.Value.Args()
			if member.Value.Uses(expr.RootItem) {
				names = append(names, step.Each.Args()...)
			}
			if member.Key == arg && len(names) == 1 {
				return names[0]
			}
		}
		return ""
	}
}

// facts are the session's, unless the turn has none or must read afresh.
func (m *Manager) facts() *session.Facts {
	if m.ownFacts == nil && m.Session != nil {
		return &m.Session.Facts
	}
	m.ownFacts = cmp.Or(m.ownFacts, &session.Facts{})
	return m.ownFacts
}
