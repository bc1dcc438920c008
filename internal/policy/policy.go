// Package policy says which rules hold for a request, and puts a configuration's rules into words.
// The engine decides with [Judge], and `bot policy` explains with it. It does no I/O.
package policy

import (
	"time"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/messages"
)

// Verdict is whether one rule holds. With an error that cannot be told, which refuses the request.
type Verdict struct {
	catalog.Rule
	Holds bool
	Err   error
}

// Env is what a tool's rules see: a request's values, but with now() as the time of the check.
func Env(values *expr.Env, tool *catalog.Tool, now time.Time) *expr.Env {
	env := *values
	env.Now, env.Tool = now, expr.Tool{Name: tool.Name, Effect: string(tool.Effect), API: tool.Request.API.Name}
	return &env
}

// Judge gives a verdict on each rule that applies to a tool. env is from [Env].
func Judge(c *catalog.Catalog, tool *catalog.Tool, env *expr.Env) []Verdict {
	var verdicts []Verdict
	for _, rule := range c.RulesOf(tool) {
		verdict := Verdict{Rule: rule, Holds: true}
		if rule.When != nil {
			verdict.Holds, verdict.Err = rule.When.Bool(env)
		}
		verdicts = append(verdicts, verdict)
	}
	// A top-level `otherwise` yields to the tool's own, which comes earlier in the list.
	for i := range verdicts {
		if fallback := &verdicts[i]; fallback.Otherwise && fallback.Holds {
			fallback.Holds, fallback.Err = noneHolds(verdicts, fallback.BotWide)
		}
	}
	return verdicts
}

// noneHolds looks at the tool's own approving rules.
func noneHolds(verdicts []Verdict, withOtherwise bool) (none bool, doubt error) {
	for _, verdict := range verdicts {
		switch {
		case verdict.BotWide || verdict.Deny != nil || verdict.Otherwise && !withOtherwise:
		case verdict.Err != nil:
			doubt = verdict.Err
		case verdict.Holds:
			return false, nil
		}
	}
	return doubt == nil, doubt
}

// Name is how a sentence refers to a rule.
func Name(rule catalog.Rule, tool *catalog.Tool) messages.Message {
	if rule.BotWide {
		return messages.RuleOfBot(rule.Number)
	}
	return messages.RuleOfTool(rule.Number, tool.Name)
}
