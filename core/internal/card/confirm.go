package card

import (
	"context"
	"time"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/apicall"
	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/request"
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

// Confirm is a press of Approve on the named card. The deciding one sets [Manager.Write].
func (m *Manager) Confirm(ctx context.Context, sure bool) (reply.Reply, error) {
	c, err := m.Pressed(ctx, approval.Approve)
	if c != nil && c.NeedsNewCard() {
		return m.renewRestored(ctx, c)
	}
	if err != nil {
		return reply.Reply{}, err
	}
	return m.vote(ctx, c, approval.Approve, approval.Voted{Sure: sure})
}

// Override is a vote that stands in for those of the tool's own rules.
func (m *Manager) Override(ctx context.Context, reason string, sure bool) (reply.Reply, error) {
	reason, err := readReason(reason)
	if err == nil && reason == "" {
		err = refusal.New(refusal.InvalidInput, messages.OverrideNeedsWhy)
	}
	if err != nil {
		return reply.Reply{}, err
	}
	c, err := m.Pressed(ctx, approval.Override)
	if err != nil {
		return reply.Reply{}, err
	}
	if _, err := m.Access.MayOverride(ctx, c.Record, m.Caller, access.Fresh); err != nil {
		return reply.Reply{}, err
	}
	// Who is to be told is looked up now, and not in the time that the claim has.
	for _, rule := range c.RulesNow() {
		m.Access.Recipients(ctx, c.Record, rule, true)
	}
	return m.vote(ctx, c, approval.Override, approval.Voted{Sure: sure, Override: reason})
}

func (m *Manager) vote(ctx context.Context, c *Card, action approval.Action, vote approval.Voted) (_ reply.Reply, err error) {
	if vote.By, err = m.checkCurrent(ctx, c, action, access.Fresh); err != nil {
		return reply.Reply{}, err
	}
	// An override that has waited for other votes lapses once its condition no longer holds.
	var closed error
	if _, overridden := c.Overridden(); overridden || action == approval.Override {
		closed = m.Access.CheckOverrideOpen(ctx, m.Member(c.Requester), m.ToolOf(c), c.Context, m.Now())
	}
	if refused, ok := refusal.As(closed); closed != nil && (action == approval.Override || !ok || refused.Code.Temporary()) {
		return reply.Reply{}, closed
	}
	vote.By.Overrider = vote.By.Overrider && closed == nil
	effects, err := m.apply(ctx, c, vote)
	if check, asked := approval.Find[approval.CheckVoters](effects); asked {
		if vote.Earlier, err = m.rightsOf(ctx, c, check.Voters, closed == nil); err == nil {
			effects, err = m.apply(ctx, c, vote)
		}
	}
	if _, deciding := approval.Find[approval.Recheck](effects); deciding {
		return m.recheck(ctx, c, vote)
	}
	shown := m.Show(c)
	if unchanged, ok := approval.Find[approval.Unchanged](effects); ok {
		shown = shown.After(unchanged.Message).Privately()
		shown.AskAgain = unchanged.AskAgain
	}
	return shown, err
}

func (m *Manager) rightsOf(ctx context.Context, c *Card, voters []state.Party, overrideOpen bool) ([]approval.Rights, error) {
	all := make([]approval.Rights, len(voters))
	for i, voter := range voters {
		var err error
		if all[i], err = m.Access.Rights(ctx, c.Record, access.Member{Party: voter}, access.Fresh); err != nil {
			return nil, err
		}
		all[i].Overrider = all[i].Overrider && overrideOpen
	}
	return all, nil
}

// recheck looks up all that the write depends on, and prepares it again. If that cannot be done, the card stays open.
func (m *Manager) recheck(ctx context.Context, c *Card, vote approval.Voted) (reply.Reply, error) {
	tool := m.ToolOf(c)
	if err := m.checkRequester(ctx, c, tool); err != nil {
		if refused, ok := refusal.As(err); ok && refused.Code == refusal.Forbidden {
			err = m.void(ctx, c, foundAtRecheck(vote, approval.RequesterBarred))
		}
		return reply.Reply{}, err
	}
	if reason, void, err := m.checkOtherTries(ctx, c); err != nil {
		return reply.Reply{}, err
	} else if void {
		return reply.Reply{}, m.void(ctx, c, foundAtRecheck(vote, reason))
	}
	values, err := m.reloadValues(ctx, c, tool)
	if err != nil {
		return reply.Reply{}, m.recheckFailed(ctx, c, vote, err)
	}
	again, err := m.prepare(ctx, c.Requester, tool, values)
	if err != nil {
		return reply.Reply{}, m.recheckFailed(ctx, c, vote, err)
	}

	allowed := CommitGrace + request.Budget(tool)
	deadline := m.Clock.Now().Add(allowed)
	event := approval.Rechecked{Vote: vote, Write: again, Claim: approval.Claim{Within: allowed + CommitGrace, Check: statusCheck(tool, values)}}
	// The claim is only tried out here: it is not kept unless the token, the limit and the circuit let the request go.
	claimed, effects, _ := approval.Apply(c.Record, event, m.Now())
	send, sends := approval.Find[approval.Send](effects)
	if !sends {
		return m.supersede(ctx, c, event, values)
	}
	call, err := m.API.Authorize(ctx, c.Requester, tool, values, send.Request)
	if err != nil {
		return reply.Reply{}, err
	}
	m.Write = &Write{Send: send, Card: c, Call: call, Deadline: deadline, values: values}
	return reply.Reply{}, m.accept(ctx, c, claimed, effects)
}

func foundAtRecheck(vote approval.Voted, reason approval.VoidReason) approval.Voided {
	return approval.Voided{Reason: reason, FoundBy: &vote.By.Who, Approving: true, Override: vote.Override}
}

// checkRequester refuses unless a card's requester may still ask for it.
func (m *Manager) checkRequester(ctx context.Context, c *Card, tool *catalog.Tool) error {
	who := m.Member(c.Requester)
	m.ReplyWhereAsked(c.Requester)
	if err := m.Access.MayUseBot(ctx, who, access.Fresh); err != nil {
		return err
	}
	return m.Access.MayUseTool(ctx, who, tool, access.Fresh)
}

// reloadValues resolves a card's operation again, each picked record strictly by its id, with the card's own now() and uuid().
func (m *Manager) reloadValues(ctx context.Context, c *Card, tool *catalog.Tool) (flow.Values, error) {
	facts := &session.Facts{}
	if len(tool.Needs) > 0 {
		if err := m.OpenSession(ctx, c); err != nil {
			return flow.Values{}, err
		}
		facts = &m.Session.Facts
	}
	user, err := m.Access.User(ctx, m.Member(c.Requester), tool, access.Fresh)
	if err != nil {
		return flow.Values{}, err
	}
	step, err := m.API.Resolve(ctx, c.Requester, facts, tool, new(c.Operation.Clone()), flow.World{User: user, Context: c.Context, Pinned: true})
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
func (m *Manager) recheckFailed(ctx context.Context, c *Card, vote approval.Voted, err error) error {
	refused, ok := refusal.As(flow.RefuseUnfit(err, refusal.APIError))
	switch {
	case !ok:
		return err
	case refused.Denied:
		refused.Message = messages.Lines(refused.Message, messages.DeniedForNow)
		return refused
	case refused.Code == refusal.Stale || refused.RecordGone:
		gone := foundAtRecheck(vote, approval.RecordGone)
		gone.Detail = refused.Message
		return m.void(ctx, c, gone)
	}
	refused.Message = messages.Sentences(messages.RecheckFailed, refused.Message)
	if c.Requester.Identity() != m.Caller.Identity() {
		refused.Connect = ""
	}
	return refused
}

// supersede replaces a card whose facts changed with one that has no votes.
func (m *Manager) supersede(ctx context.Context, c *Card, event approval.Rechecked, values flow.Values) (reply.Reply, error) {
	effects, err := m.apply(ctx, c, event)
	proposed, asked := approval.Find[approval.ProposeSuccessor](effects)
	if !asked {
		return reply.Reply{}, err
	}
	changed := foundAtRecheck(event.Vote, approval.FactsChanged)
	next, err := m.renew(ctx, c, values, proposed.Origin)
	if refused, ok := refusal.As(err); ok && !refused.Code.Temporary() {
		changed.Detail = refused.Message
		return reply.Reply{}, m.void(ctx, c, changed)
	} else if err != nil {
		return reply.Reply{}, m.recheckFailed(ctx, c, event.Vote, err)
	}
	changed.Successor = next.record.ID
	return m.replace(ctx, c, changed, next)
}
