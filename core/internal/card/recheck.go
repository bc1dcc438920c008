package card

import (
	"context"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/apicall"
	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// CommitGrace is the time allowed for the commit before a send, and for the one after it.
const CommitGrace = 2 * time.Second

// Write is a request that may be sent once the turn's commit has claimed it.
type Write struct {
	approval.Send
	Card *Card
	Call apicall.Call
	// Deadline is on the process's clock. No send starts after it, since the sweep will soon call the outcome unknown.
	Deadline time.Time
	values   flow.Values
}

// occasion is what a recheck is made for: a deciding vote or, with none, a scheduled write's time.
type occasion struct {
	vote  *approval.Voted
	event func(approval.PreparedWrite, approval.Claim) approval.Event
}

func (on occasion) found(reason approval.VoidReason) approval.Voided {
	if on.vote == nil {
		return approval.Voided{Reason: reason}
	}
	return approval.Voided{Reason: reason, FoundBy: &on.vote.By.Who, Approving: true, Override: on.vote.Override}
}

// recheck looks up all that the write depends on, and prepares it again. If that cannot be done, the card stays open.
func (m *Manager) recheck(ctx context.Context, c *Card, on occasion) (reply.Reply, error) {
	tool := m.ToolOf(c)
	if err := m.checkRequester(ctx, c, tool); err != nil {
		if refused, ok := refusal.As(err); ok && refused.Code == refusal.Forbidden {
			err = m.void(ctx, c, on.found(approval.RequesterBarred))
		}
		return reply.Reply{}, err
	}
	if reason, void, err := m.checkOtherTries(ctx, c); err != nil {
		return reply.Reply{}, err
	} else if void {
		return reply.Reply{}, m.void(ctx, c, on.found(reason))
	}
	values, err := m.reloadValues(ctx, c, tool)
	if err != nil {
		return reply.Reply{}, m.recheckFailed(ctx, c, on, err)
	}
	again := preparation{m: m, requester: c.Requester, op: new(c.Operation.Clone()), pinned: true, origin: c.Origin}
	if err = again.prepare(ctx, values); err != nil {
		return reply.Reply{}, m.recheckFailed(ctx, c, on, err)
	}
	again.keepListedPicks(c.PreparedWrite)
	claim := approval.Claim{Check: statusCheck(tool, values)}
	if !tool.IsPlan() {
		if claim.Earlier = again.earlier; claim.Earlier.Busy {
			return reply.Reply{}, earlierGrantBusy()
		}
	}
	event := func(claim approval.Claim) approval.Event { return on.event(again.write, claim) }
	effects, err := m.claim(ctx, c, tool, claim, event, func(approval.Send) flow.Values { return values })
	if proposed, asked := approval.Find[approval.ProposeSuccessor](effects); asked {
		return m.supersede(ctx, c, on, proposed.Origin, values)
	} else if err != nil || m.Write != nil {
		return reply.Reply{}, err
	}
	m.goOn(c, approval.Approve)
	return m.Show(c), nil
}

// checkRequester refuses unless a card's requester may still ask for it.
func (m *Manager) checkRequester(ctx context.Context, c *Card, tool *catalog.Tool) error {
	who := m.Member(c.Requester)
	m.ReplyWhereAsked(c.Requester)
	if err := m.Access.MayUseBot(ctx, who, access.Fresh); err != nil {
		return err
	}
	for _, step := range c.Steps {
		if covered := m.Catalog.ToolByName[step.Tool]; covered != nil && c.Phase().Unsent() {
			if err := m.Access.MayUseTool(ctx, who, covered, access.Fresh); err != nil {
				return err
			}
		}
	}
	return m.Access.MayUseTool(ctx, who, tool, access.Fresh)
}

// reloadValues resolves a card's operation again, each picked record strictly by its id, with the card's own now() and uuid().
func (m *Manager) reloadValues(ctx context.Context, c *Card, tool *catalog.Tool) (flow.Values, error) {
	if decidesOnUndo(tool) {
		m.ownFacts = &session.Facts{}
	} else if slices.ContainsFunc(append(tool.Covers(), tool), func(used *catalog.Tool) bool { return len(used.Needs) > 0 }) {
		if err := m.OpenSession(ctx, c); err != nil {
			return flow.Values{}, err
		}
	}
	user, err := m.Access.User(ctx, m.Member(c.Requester), tool, access.Fresh)
	if err != nil {
		return flow.Values{}, err
	}
	step, err := m.API.Resolve(ctx, c.Requester, m.facts(), tool, new(c.Operation.Clone()), flow.World{User: user, Context: c.Context, Pinned: true})
	if err != nil {
		return flow.Values{}, err
	}
	switch step := step.(type) {
	case flow.Ready:
		return step.Values.At(c.Prepared, c.Operation.Seed), nil
	case flow.Stop:
		return flow.Values{}, step.Refusal()
	}
	return flow.Values{}, refusal.New(refusal.Stale, messages.ValuesNoLongerFit)
}

// recheckFailed ends a card whose record is gone. After any other failure it stays open.
func (m *Manager) recheckFailed(ctx context.Context, c *Card, on occasion, err error) error {
	refused, ok := refusal.As(flow.RefuseUnfit(err, refusal.APIError))
	switch {
	case !ok || refused.Brief:
		return err
	case refused.Denied && on.vote == nil:
		denied := on.found(approval.Denied)
		denied.Detail = refused.Message
		return m.void(ctx, c, denied)
	case refused.Denied:
		refused.Message = messages.Lines(refused.Message, messages.DeniedForNow)
		return refused
	case refused.Code == refusal.Stale || refused.RecordGone:
		gone := on.found(approval.RecordGone)
		gone.Detail = refused.Message
		voided := m.void(ctx, c, gone)
		if refused.Code != refusal.Stale || on.vote == nil || c.Phase() != state.Superseded {
			return voided
		}
		again, err := m.pickAgain(ctx, c)
		if err != nil {
			return err
		}
		again.Card = new(c.At(m.Now()))
		if ended, ok := refusal.As(voided); ok && again.Menu == nil {
			ended.Message = messages.Lines(ended.Message, again.Words())
		}
		return reply.Beside(voided, again)
	}
	if on.vote != nil {
		refused.Message = messages.Sentences(messages.RecheckFailed, refused.Message)
	}
	if c.Requester.Identity() != m.Caller.Identity() {
		refused.Connect = ""
	}
	return refused
}

// supersede replaces a card whose facts have changed with one that has no votes.
func (m *Manager) supersede(ctx context.Context, c *Card, on occasion, origin approval.Origin, values flow.Values) (reply.Reply, error) {
	changed := on.found(approval.FactsChanged)
	next, err := m.renew(ctx, c, c.Operation.Clone(), values, origin)
	if refused, ok := refusal.As(err); ok && !refused.Code.Temporary() {
		changed.Detail = refused.Message
		return reply.Reply{}, m.void(ctx, c, changed)
	} else if err != nil {
		return reply.Reply{}, m.recheckFailed(ctx, c, on, err)
	}
	changed.Successor = next.record.ID
	return m.replace(ctx, c, changed, next)
}
