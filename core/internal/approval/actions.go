package approval

import (
	"cmp"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// Action is something that a person can do to a card. The values are those of core.Action.
type Action string

// The actions.
const (
	Approve  Action = "approve"
	Reject   Action = "reject"
	Edit     Action = "edit"
	Withdraw Action = "withdraw"
	Override Action = "override"
	Reveal   Action = "reveal"
	Settle   Action = "settle"
	Retry    Action = "retry"
	Undo     Action = "undo"
	// Repick is an edit that changes no value. It is said in words, so no card offers it.
	Repick Action = "repick"
)

// Rights are what was looked up about one person, for one record.
type Rights struct {
	Who state.Party
	// Outsider is from outside the workspace, where the configuration does not admit that.
	Outsider bool
	// Approver is named by one of the record's rules, whether or not they may vote.
	Approver bool
	// Rules are the indexes of the rules that their vote counts for, once the stage of each is open.
	Rules []int
	// Overrides are the tools whose `override` admits them, as [Rule.Tool] names them.
	Overrides []string
}

// Actions lists what a person can do now or, with no rights, what anyone could.
func Actions(r Record, who *Rights, now time.Time) []Action {
	r = r.At(now)
	return slices.DeleteFunc([]Action{Approve, Reject, Edit, Withdraw, Override, Reveal, Settle, Retry, Undo}, func(action Action) bool {
		if action == Reveal && !r.Masked || r.checkPhase(action, now) != nil || r.checkProposal(action) != nil {
			return true
		}
		return who != nil && (r.checkPerson(action, *who) != nil || action == Approve && r.counted(*who))
	})
}

// Pressed is any press, before its person's roles are looked up. It refuses one that comes at the wrong time.
type Pressed struct{ Action Action }

func (e Pressed) apply(t *transition) error {
	t.expireIfOverdue()
	t.escalate() // Its time counts, and not the sweep's.
	return t.checkPhase(e.Action, t.now)
}

func (t *transition) requirePending() error {
	if t.expireIfOverdue(); t.status.Phase != state.Pending {
		return t.Stale()
	}
	return nil
}

// IsInvolved reports whether someone is the record's requester or one of its approvers, and not a bystander.
func (r Record) IsInvolved(who Rights) bool { return r.checkPerson(Reject, who) == nil }

// Allowed is the guard that [Apply] has for an action, for when work must be done before its event can be made.
func Allowed(r Record, action Action, who Rights, now time.Time) error {
	return (&transition{Record: r, now: now}).guard(action, who)
}

func (t *transition) guard(action Action, who Rights) error {
	t.expireIfOverdue()
	if action == Retry || action == Undo { // Whether that was done already is no business of a bystander's.
		return cmp.Or(t.checkPerson(action, who), t.checkPhase(action, t.now))
	}
	return cmp.Or(t.checkPhase(action, t.now), t.checkPerson(action, who), t.checkProposal(action))
}

// checkPhase refuses an action that the phase rules out.
func (r Record) checkPhase(action Action, now time.Time) error {
	switch phase := r.status.Phase; {
	case action == Retry:
		return r.CheckRepeatable()
	case action == Undo:
		return r.checkUndoable(now)
	case action == Settle && len(r.allUnsettled()) > 0, action != Settle && phase == state.Pending, action == Withdraw && CanStop(r):
		return nil
	case phase == state.Scheduled && (action == Reject || action == Withdraw || action == Reveal):
		return nil
	}
	return r.Stale()
}

// checkProposal refuses an action that the proposal rules out.
func (r Record) checkProposal(action Action) error {
	if action == Edit && !r.Editable {
		return refusal.New(refusal.InvalidInput, messages.NotEditable)
	}
	if action != Override {
		return nil
	}
	if roles, _ := r.overridable(Rights{}); len(roles) == 0 {
		return refusal.New(refusal.Forbidden, messages.NoOverride)
	}
	return nil
}

// checkPerson refuses the wrong person.
func (r Record) checkPerson(action Action, who Rights) error {
	requester, name := r.IsRequester(who.Who), r.Requester.DisplayName()
	var why messages.Message
	switch agent := who.Who.Agent; {
	case action == Withdraw:
		// An agent may withdraw what it asked for, but not what its person did.
		if !requester || agent != "" && agent != r.Requester.Agent {
			why = messages.OnlyRequesterWithdraws(name)
		}
	case action == Retry:
		if !requester || agent != "" {
			why = messages.OnlyRequesterRetries(name)
		}
	case agent != "":
		why = messages.AgentCannotDecide
	case who.Outsider:
		why = messages.OutsiderRefused
	case action == Override:
		if roles, admitted := r.overridable(who); !admitted && len(roles) > 0 {
			why = messages.OnlyRolesOverride(messages.Or(messages.Texts(roles)...))
		} else if r.overrideWouldCostVote(who) {
			why = messages.OverrideIsSecondStage
		}
	case action == Reveal && len(who.Overrides) > 0:
	case action == Undo:
		if !requester && !who.Approver && len(who.Overrides) == 0 {
			why = messages.OnlyInvolvedUndo(name)
		}
	case action == Settle:
		// A requester who could only accept an edit is no approver.
		if len(who.Rules)+len(who.Overrides) == 0 && (len(r.Rules) > 0 || !r.needsAsRequester(who.Who)) {
			why = messages.OnlyApproverSettles
		}
	case action == Approve && r.needsAsRequester(who.Who):
	case action == Approve && len(who.Rules) > 0:
		why = r.whyNotNow(who)
	case action == Approve, !requester && !who.Approver:
		why = r.whoMayVote(who)
	}
	if why.IsZero() {
		return nil
	}
	return refusal.New(refusal.Forbidden, why)
}

// whyNotNow is empty if an approver may vote, or only repeats their vote.
func (r Record) whyNotNow(who Rights) messages.Message {
	stage := openStage(Missing(r))
	var next []messages.Message
	for _, need := range r.Needs() {
		if !need.Later {
			next = append(next, need.Who)
		}
	}
	_, voted := r.voteOf(who.Who)
	switch needs := messages.And(next...); {
	case len(r.openTo(who)) > 0:
	case voted && len(r.Rules.inStage(who.Rules, stage)) > 0 && r.spent(who.Who, stage, r.status.Votes):
		return messages.OneStageEach(needs)
	case voted:
	case stage > 0 && r.Rules.hasStageAfter(who, stage):
		return messages.NotYourTurn(needs)
	default:
		return messages.YourTurnIsOver(needs)
	}
	return messages.Message{}
}

func (r Record) whoMayVote(refused Rights) messages.Message {
	switch needs := messages.And(r.Waiting()...); {
	case refused.Who.Platform != r.VotesOn:
		return messages.DecidedOn(r.VotesOn)
	case len(r.Rules) == 0:
		return messages.OnlyRequesterDecides(r.Requester.DisplayName())
	case r.IsRequester(refused.Who):
		return messages.NotYourOwn(needs)
	case refused.Approver:
		return messages.NotYourEdit(needs)
	default:
		return messages.NotAnApprover(needs)
	}
}

var staleBecause = map[state.Phase]messages.Message{
	state.Pending:    messages.StalePending,
	state.Scheduled:  messages.StaleScheduled,
	state.Executing:  messages.StaleExecuting,
	state.Accepted:   messages.StaleAccepted,
	state.Succeeded:  messages.StaleSucceeded,
	state.Failed:     messages.StaleFailed,
	state.Unknown:    messages.StaleUnknown,
	state.Rejected:   messages.StaleRejected,
	state.Cancelled:  messages.StaleCancelled,
	state.Expired:    messages.StaleExpired,
	state.Superseded: messages.StaleSuperseded,
}

// Stale is the refusal of a press that does not fit the record's phase.
func (r Record) Stale() error {
	why, known := staleBecause[r.status.Phase]
	if !known || r.status.Phase == state.Superseded || r.NeedsNewCard() {
		why = messages.Sentences(messages.StaleSuperseded, r.Note())
	}
	return refusal.New(refusal.Stale, why)
}
