package card

import (
	"cmp"
	"context"
	"time"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// holdUpFor is the pause of a plan that something passing has held up, unless that says how long it lasts.
const holdUpFor = 3 * time.Second

// GoesOn is a card whose steps are to be sent once the turn has been committed. It is a stored format.
type GoesOn struct {
	Card state.ConfirmationID `json:"card"`
	// After is the press that set it going.
	After approval.Action `json:"after"`
}

func (m *Manager) goOn(c *Card, after approval.Action) {
	if _, due := approval.Due(c.Record, m.Now()); due {
		m.GoesOn = &GoesOn{c.ID, after}
	}
}

// ShowAfter is the answer to a press, once the steps that it set going have been sent or waited for.
func (m *Manager) ShowAfter(c *Card, action approval.Action) reply.Reply {
	switch shown := m.showToDecider(c); action {
	case approval.Settle: // Settling worked, whatever was settled.
		shown.Status, shown.Failure = reply.Completed, nil
		return shown
	case approval.Undo:
		return reply.OfEnding(shown)
	default:
		return shown
	}
}

// ClaimNext sets [Manager.Write] to the card's step or undo that is due, or stores why that cannot leave.
// It reports false if none is due.
func (m *Manager) ClaimNext(ctx context.Context, c *Card) (bool, error) {
	m.Write = nil
	index, due := approval.Due(c.Record, m.Now())
	if !due || m.outdatedFor(c) && !c.Steps[index].Timed() {
		return false, nil
	}
	err := m.claimStep(ctx, c, index)
	refused, ok := refusal.As(err)
	if !ok {
		return true, err
	}
	held := approval.StepHeld{Step: index, Why: refused.Message}
	if refused.Code.Temporary() {
		held.Wait = cmp.Or(time.Duration(refused.RetryAfter)*time.Second, holdUpFor)
	}
	if refused.Code == refusal.RateLimited {
		held.Why = messages.PlanHeldByLimit
	}
	_, err = m.apply(ctx, c, held)
	return true, err
}

func (m *Manager) claimStep(ctx context.Context, c *Card, index int) error {
	step := c.Steps[index]
	tool, err := m.toolToSend(c, step)
	if err != nil {
		return err
	}
	base := expr.Env{User: access.BareUser(c.Requester), Context: c.Context, Now: c.Prepared}
	// Access must end whatever has become of its requester, the rules and the bot's limits.
	if !step.Timed() {
		if base.User, err = m.checkStep(ctx, c, step, tool, base); err != nil {
			return err
		}
	}
	claim := approval.Claim{Check: statusCheck(tool, step.Values.Values(base))}
	if undo := c.UndoOf(index); undo >= 0 {
		if claim.Earlier, err = m.earlierGrant(ctx, c.Steps[undo]); err != nil {
			return err
		} else if claim.Earlier.Busy {
			return earlierGrantBusy()
		}
	}
	m.API.Unlimited, m.API.Ahead = step.Timed(), len(c.Steps)-index
	defer func() { m.API.Unlimited, m.API.Ahead = false, 0 }()
	event := func(claim approval.Claim) approval.Event { return approval.StepDue{Step: index, Claim: claim} }
	_, err = m.claim(ctx, c, tool, claim, event, func(send approval.Send) flow.Values { return send.Values.Values(base) })
	return err
}

// Judge does not take a 2xx for done if the means of telling that have gone from the configuration since approval.
func (w *Write) Judge(answer request.Result) request.Result {
	if tool := w.Call.Tool; answer.Outcome == request.Done && w.Card.Step(w.Step).Judged && tool.Response.FailedWhen == nil && tool.Follow == nil {
		answer.Outcome, answer.Problem = request.Unknown, messages.UndoUnjudged
	}
	return answer
}

// checkStep refuses a request that its requester may no longer make, or that is denied by now.
func (m *Manager) checkStep(ctx context.Context, c *Card, step approval.Step, tool *catalog.Tool, base expr.Env) (expr.User, error) {
	check := func(tool *catalog.Tool, kept flow.Kept) (err error) {
		who := m.Member(c.Requester)
		if step.Undoes == nil {
			err = cmp.Or(m.Access.MayUseBot(ctx, who, access.Fresh), m.Access.MayUseTool(ctx, who, tool, access.Fresh))
		}
		if err == nil {
			base.User, err = m.Access.User(ctx, who, tool, access.Fresh)
		}
		if err != nil {
			return err
		}
		return m.Access.CheckNotDenied(tool, kept.Values(base), m.Now())
	}
	if step.Undoes == nil {
		if err := check(asApproved(m.ToolOf(c), c.Destructive), c.Plan.Values); err != nil {
			return base.User, err
		}
	}
	err := check(tool, step.Values)
	return base.User, err
}

// asApproved is a plan with the effect of the steps that one card has.
func asApproved(tool *catalog.Tool, destructive bool) *catalog.Tool {
	if !tool.IsPlan() || !destructive {
		return tool
	}
	worse := *tool
	worse.Effect = catalog.Destructive
	return &worse
}

// toolToSend is the step's tool as it was approved. A timed undo makes do with its API.
func (m *Manager) toolToSend(c *Card, step approval.Step) (*catalog.Tool, error) {
	tool, api := m.Catalog.ToolByName[step.Tool], m.Catalog.APIs[step.API]
	switch {
	case tool != nil && tool.Fingerprint == step.Fingerprint && (step.Undoes != nil || m.sameTool(c)):
		return tool, nil
	case !step.Timed():
		return nil, refusal.New(refusal.Stale, messages.StepReconfigure)
	case api == nil:
		return nil, refusal.New(refusal.Unavailable, messages.APIRemoved)
	}
	bare := &catalog.Tool{Name: step.Tool, Effect: catalog.Write, Request: catalog.Request{API: api}, Response: catalog.Response{Format: catalog.Empty}}
	if tool != nil && tool.Request.API == api && tool.Effect != catalog.Read {
		bare.Response, bare.Settle, bare.Follow = tool.Response, tool.Settle, tool.Follow
	}
	return bare, nil
}

// claim tries an event out, and keeps it unless the token, the limit or the circuit stops the request that it sends.
func (m *Manager) claim(ctx context.Context, c *Card, tool *catalog.Tool, claim approval.Claim,
	event func(approval.Claim) approval.Event, valuesOf func(approval.Send) flow.Values,
) ([]approval.Effect, error) {
	allowed := CommitGrace + request.Budget(tool)
	deadline := m.Clock.Now().Add(allowed)
	claim.Within = allowed + CommitGrace
	claimed, effects, refused := approval.Apply(c.Record, event(claim), m.Now())
	if send, sends := approval.Find[approval.Send](effects); sends {
		values := valuesOf(send)
		call, err := m.API.Authorize(ctx, c.Requester, tool, values, send.Request)
		if err != nil {
			return nil, err
		}
		call.Shown = &send.Shown
		m.Write = &Write{Send: send, Card: c, Call: call, Deadline: deadline, values: values}
	}
	if err := m.accept(ctx, c, claimed, effects); err != nil {
		m.Write = nil
		return nil, err
	}
	return effects, m.besideIfStale(c, refused)
}
