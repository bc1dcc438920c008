package access

import (
	"context"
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

// Rules are those that hold for a request at a time, and the one platform that takes their votes.
// It refuses a request that a rule denies, or that one cannot be worked out for.
func (c *Checker) Rules(ctx context.Context, requester state.Party, tool *catalog.Tool, values flow.Values, now time.Time) (rules []approval.Rule, votesOn string, err error) {
	env := ruleEnv{real: policy.Env(&values.Real, tool, now), shown: policy.Env(values.Shown(), tool, now)}
	holding, err := holdingRules(policy.Judge(c.catalog, tool, env.real), tool, env.shown)
	if err != nil {
		return nil, "", err
	}
	votesOn = requester.Platform
	if agent := c.catalog.Agents[requester.Agent]; agent != nil {
		votesOn = agent.Channel.Platform()
		if len(agent.Approvers) > 0 {
			rules = append(rules, approval.Rule{Roles: agent.Approvers, Quorum: 1})
		}
	}
	for _, rule := range holding {
		if rule.Channel != "" {
			votesOn = rule.Channel.Platform()
		}
	}
	for _, rule := range holding {
		onCard := approval.Rule{
			Roles: rule.Approvers, Quorum: rule.Quorum, AllowRequester: rule.AllowRequester, Channel: rule.Channel,
			Number: rule.Number, BotWide: rule.BotWide, Escalate: rule.Escalate, Why: why(rule, env.shown), Notify: rule.Notify, Remind: rule.Remind,
		}
		if rule.Stage > 1 {
			onCard.LaterStage = rule.Stage
		}
		if onCard.People, err = c.peopleOf(ctx, rule, tool, env, votesOn); err != nil {
			return nil, "", err
		}
		rules = append(rules, onCard)
	}
	return rules, votesOn, nil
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
	why := messages.Labelled(policy.Name(rule, tool).String(), flow.ProblemOf(cause).Message)
	return refusal.New(refusal.Forbidden, messages.RuleInDoubt(tool.Title, why))
}

// why decides nothing, so words that cannot be worked out give way to those of the condition.
func why(rule catalog.Rule, shown *expr.Env) string {
	var words string
	if !rule.When.ReadsSecret(shown) { // That it holds would give the secret away.
		words = rule.When.Words().String()
	}
	if rule.Why != nil {
		if own, err := rule.Why.Display(shown); err == nil {
			words = own
		}
	}
	return visible.Cut(approval.OneLine(words), maxWhyChars)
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
