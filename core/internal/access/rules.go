package access

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/policy"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/visible"
)

const maxWhyChars = 300

// Subject is a tool, and the values that its rules see.
type Subject struct {
	Tool   *catalog.Tool
	Values flow.Values
	// Undo means that whoever approves its write approves it too, unless it has rules of its own.
	Undo bool
}

func (s Subject) env(now time.Time) ruleEnv {
	return ruleEnv{real: policy.Env(&s.Values.Real, s.Tool, now), shown: policy.Env(s.Values.Shown(), s.Tool, now)}
}

// Demands have the meaning of the same fields of [approval.PreparedWrite].
type Demands struct {
	Rules        []approval.Rule
	VotesOn      string
	RequesterToo bool
}

// Rules are those that hold at a time for a request and for the steps and undos that it covers, each once.
// It refuses a request that a rule denies, or that one cannot be worked out for. hook names the one that it came from, if any.
func (c *Checker) Rules(ctx context.Context, requester state.Party, hook string, own Subject, covered []Subject, now time.Time) (Demands, error) {
	demands := Demands{VotesOn: requester.Platform}
	if agent := c.catalog.AgentOf(requester.Platform, requester.Agent); agent != nil {
		demands.VotesOn = agent.Channel.Platform()
		if len(agent.Approvers) > 0 {
			demands.Rules = []approval.Rule{{Roles: agent.Approvers, Quorum: 1}}
		}
	}
	if from := c.catalog.Hooks[hook]; from == nil && hook != "" {
		return Demands{}, refusal.New(refusal.Stale, messages.HookRemoved(hook))
	} else if from != nil && len(from.Approvers) > 0 {
		demands.Rules = append(demands.Rules, approval.Rule{Roles: from.Approvers, Quorum: 1})
	}
	subjects := append([]Subject{own}, covered...)
	holding, unruled := make([][]catalog.Rule, len(subjects)), false
	for i, subject := range subjects {
		env := subject.env(now)
		var err error
		if holding[i], err = holdingRules(policy.Judge(c.catalog, subject.Tool, env.real), subject.Tool, env.shown); err != nil {
			return Demands{}, err
		}
		unruled = unruled || len(holding[i]) == 0 && !subject.Undo && !subject.Tool.IsPlan()
		for _, rule := range holding[i] {
			demands.VotesOn = cmp.Or(rule.Channel.Platform(), demands.VotesOn)
		}
	}
	unruled = unruled && len(demands.Rules)+len(holding[0]) == 0
	for i, subject := range subjects {
		for _, rule := range holding[i] {
			onCard, err := c.onCard(ctx, rule, subject.Tool, subject.env(now), demands.VotesOn)
			if err != nil {
				return Demands{}, err
			}
			if i > 0 && !rule.BotWide {
				onCard.Tool = subject.Tool.Name
			}
			if !slices.ContainsFunc(demands.Rules, onCard.Same) {
				demands.Rules = append(demands.Rules, onCard)
			}
		}
	}
	demands.RequesterToo = unruled && len(demands.Rules) > 0
	return demands, nil
}

func (c *Checker) onCard(ctx context.Context, rule catalog.Rule, tool *catalog.Tool, env ruleEnv, votesOn string) (onCard approval.Rule, err error) {
	onCard = approval.Rule{
		Roles: rule.Approvers, Quorum: rule.Quorum, AllowRequester: rule.AllowRequester, Channel: rule.Channel,
		Number: rule.Number, BotWide: rule.BotWide, Escalate: rule.Escalate, Notify: rule.Notify, Remind: rule.Remind,
	}
	onCard.Why, onCard.WhySaid = why(rule, env.shown)
	if rule.Stage > 1 {
		onCard.LaterStage = rule.Stage
	}
	onCard.People, err = c.peopleOf(ctx, rule, tool, env, votesOn)
	return onCard, err
}

// CheckNotDenied is [Checker.Rules] for only the rules that deny.
func (c *Checker) CheckNotDenied(tool *catalog.Tool, values flow.Values, now time.Time) error {
	env := Subject{Tool: tool, Values: values}.env(now)
	denials := slices.DeleteFunc(policy.Judge(c.catalog, tool, env.real), func(verdict policy.Verdict) bool { return verdict.Deny == nil })
	_, err := holdingRules(denials, tool, env.shown)
	return err
}

// ruleEnv is what rules see. Only shown may go into a sentence.
type ruleEnv struct{ real, shown *expr.Env }

// holdingRules puts a denial before a doubt, since it tells the person more.
func holdingRules(verdicts []policy.Verdict, tool *catalog.Tool, shown *expr.Env) (holding []catalog.Rule, doubt error) {
	for _, verdict := range verdicts {
		switch {
		case verdict.Err != nil && doubt == nil:
			doubt = ruleInDoubt(verdict.Rule, tool, verdict.Err)
		case verdict.Holds && verdict.Deny != nil:
			text, err := verdict.Deny.Display(shown)
			if err != nil {
				text = verdict.Deny.Written()
			}
			return nil, &refusal.Error{Code: refusal.Forbidden, Message: messages.Text(visible.Text(text)), Denied: true}
		case verdict.Holds:
			holding = append(holding, verdict.Rule)
		}
	}
	return holding, doubt
}

func ruleInDoubt(rule catalog.Rule, tool *catalog.Tool, cause error) error {
	why := messages.Labelled(policy.Name(rule, tool), flow.ProblemOf(cause).Message)
	return refusal.New(refusal.Forbidden, messages.RuleInDoubt(tool.Title, why))
}

// why decides nothing, so words that cannot be worked out give way to those of the condition.
func why(rule catalog.Rule, shown *expr.Env) (english string, said messages.Message) {
	if !rule.When.ReadsSecret(shown) { // That it holds would give the secret away.
		said = rule.When.Words()
	}
	if rule.Why != nil {
		if own, err := rule.Why.Display(shown); err == nil {
			said = messages.Text(own)
		}
	}
	if english = visible.Cut(approval.OneLine(said.String()), maxWhyChars); english != said.String() || said.Key == "" && said.Parts == nil {
		return english, messages.Message{}
	}
	return english, said
}

// CheckOverrideOpen refuses an override while the tool's condition for one does not hold.
func (c *Checker) CheckOverrideOpen(ctx context.Context, requester Member, tool *catalog.Tool, hostContext map[string]any, now time.Time) error {
	when := tool.Approval.OverrideWhen
	if when == nil {
		return nil
	}
	user, err := c.User(ctx, requester, tool, Fresh)
	if err != nil {
		return err
	}
	if open, err := when.Bool(policy.Env(&expr.Env{User: user, Context: hostContext}, tool, now)); err != nil || !open {
		return refusal.New(refusal.Forbidden, messages.OverrideOnlyWhen(when.Words()))
	}
	return nil
}
