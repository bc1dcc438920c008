package card

import (
	"context"
	"maps"
	"slices"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/core/internal/turn"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/policy"
)

// ExplainPolicy takes the caller's request as far as a card, by the steps that a real one takes, and makes none.
func (m *Manager) ExplainPolicy(ctx context.Context, tool *catalog.Tool, q policy.Question) (policy.Answer, error) {
	answer := policy.Answer{Tool: tool.Name, Person: q.Person, At: m.Loaded.Now, Decision: policy.Runs, Rules: []policy.JudgedRule{}}
	values, lacking := m.valuesToExplain(ctx, tool, q)
	shown := policy.Env(values.Shown(), tool, m.Loaded.Now)
	for _, verdict := range policy.Judge(m.Catalog, tool, policy.Env(&values.Real, tool, m.Loaded.Now)) {
		judged := policy.JudgedRule{Rule: policy.DescribeRule(verdict.Rule), Inputs: slices.Concat(verdict.When.Inputs(shown), verdict.People.Inputs(shown))}
		switch {
		case lacking != nil && verdict.When.Uses(expr.RootNeeds|expr.RootHeaders) && len(values.Real.Needs) == 0:
			judged.Problem = messages.NeedsALookup.String()
		case verdict.Err != nil:
			judged.Problem = flow.ProblemOf(verdict.Err).Message.String()
		default:
			judged.Holds = &verdict.Holds
		}
		answer.Rules = append(answer.Rules, judged)
	}

	err := m.Access.MayUseBot(ctx, m.Caller, access.Fresh)
	if err == nil {
		_, err = m.Access.Startable(ctx, m.Caller, tool.Name)
	}
	if err == nil && tool.Effect != catalog.Read {
		answer.Decision = policy.NeedsApproval
		err = m.explainCard(ctx, &answer, tool, values)
		// A denial that is certain stands, whatever else is lacking.
		if refused, ok := refusal.As(err); lacking != nil && (!ok || !refused.Denied) {
			answer.Waiting, err = nil, lacking
		}
	}
	refused, ok := refusal.As(err)
	if !ok {
		return answer, err
	}
	switch answer.Decision, answer.Reason = policy.Refused, refused.Message.String(); {
	case refused.Denied:
		answer.Decision = policy.Denied
	case refused.Code != refusal.Forbidden && refused.Code != refusal.NotFound:
		answer.Decision = policy.Undecided
	}
	return answer, nil
}

func (m *Manager) explainCard(ctx context.Context, answer *policy.Answer, tool *catalog.Tool, values flow.Values) (err error) {
	r := approval.Record{Requester: m.Caller.Party, People: m.Catalog}
	if r.PreparedWrite, err = m.demandsToExplain(ctx, tool, values); err != nil {
		return err
	}
	if err := m.Access.CheckApprovable(ctx, r); err != nil {
		return err
	}
	r, _ = approval.New(r, "", nil, "")
	for _, who := range r.Waiting() {
		answer.Waiting = append(answer.Waiting, who.String())
	}
	if slices.Contains(approval.Actions(r, nil, r.ExpiresAt.Add(-1)), approval.Override) && m.Access.CheckOverrideOpen(ctx, m.Caller, tool, values.Real.Context, m.Loaded.Now) == nil {
		answer.Override = slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(r.AllOverriders()))...))))
	}
	return nil
}

// demandsToExplain prepares no request unless the rules of other tools depend on that.
func (m *Manager) demandsToExplain(ctx context.Context, tool *catalog.Tool, values flow.Values) (approval.PreparedWrite, error) {
	var origin approval.Origin
	if access.IsHook(m.Caller.Party) {
		origin.Event.Hook = m.Caller.Agent
	}
	demands, err := m.Access.Rules(ctx, m.Caller.Party, origin.Event.Hook, access.Subject{Tool: tool, Values: values}, nil, m.Loaded.Now)
	if err != nil || len(tool.Covers()) == 0 {
		return approval.PreparedWrite{Rules: demands.Rules, VotesOn: demands.VotesOn, Overriders: tool.Approval.Override}, err
	}
	for _, covered := range tool.Covers() {
		if err := requireLookups(covered); err != nil {
			return approval.PreparedWrite{}, err
		}
	}
	p := preparation{m: m, requester: m.Caller.Party, op: &flow.Operation{Tool: tool.Name, Started: m.Loaded.Now}, origin: origin}
	err = p.prepare(ctx, values)
	return p.write, flow.RefuseUnfit(err, refusal.InvalidInput)
}

// valuesToExplain gives all the values that it can, and a refusal that says what is lacking.
func (m *Manager) valuesToExplain(ctx context.Context, tool *catalog.Tool, q policy.Question) (flow.Values, error) {
	args, err := turn.Args(q.Args)
	if err != nil {
		return flow.Values{}, err
	}
	world := flow.World{}
	if world.Context, err = m.Context(); err != nil {
		return flow.Values{}, err
	}
	world.User, err = m.Access.User(ctx, m.Caller, tool, access.Fresh)
	op := flow.Operation{Tool: tool.Name, Args: args, Started: m.Loaded.Now}
	given := flow.Given(tool, op, world, q.Needs)
	switch problems := tool.Asked.Check(tool.Asked.WithDefaults(args)); {
	case err != nil:
		return given, err
	case len(problems) > 0:
		return given, refusal.Values(problems)
	case q.Needs != nil || tool.Effect == catalog.Read:
		return given, nil
	}
	if err := requireLookups(tool); err != nil {
		return given, err
	}
	step, err := m.API.Resolve(ctx, m.Caller.Party, &session.Facts{}, tool, &op, world)
	if err != nil {
		return given, err
	}
	switch step := step.(type) {
	case flow.Ready:
		return step.Values, nil
	case flow.Stop:
		return given, step.Refusal()
	}
	return given, refusal.New(refusal.InvalidInput, messages.NeedsAPick)
}

func requireLookups(tool *catalog.Tool) error {
	for _, need := range tool.Needs {
		if err := need.Tool.Walk(requireComplete); err != nil {
			return err
		}
	}
	return nil
}

func requireComplete(tool *catalog.Tool) error {
	if tool.Request.API.Incomplete {
		return refusal.New(refusal.Unavailable, messages.LookupsNotMade)
	}
	return nil
}
