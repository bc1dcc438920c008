package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/catalog"
)

// These words are for whoever runs the bot, in `bot policy` and the operator view.

// These are obstacles of a [Review].
const (
	ToolChanged     = "Its tool or its rules have changed since it was asked for, so it will not be sent. It must be asked for again."
	OutOfReach      = "It cannot be approved with today’s roles. A new request would be told: "
	RequesterBarred = "Its requester may no longer ask for it, so it will not be sent."
)

// Name is "rule 2", or "top-level rule 1".
func (r Rule) Name() string {
	if r.BotWide {
		return fmt.Sprint("top-level rule ", r.Number)
	}
	return fmt.Sprint("rule ", r.Number)
}

// Demand is what the rule asks for while it holds.
func (r Rule) Demand() string {
	if r.Deny != "" {
		return "denied: " + r.Deny
	}
	voters := r.Approvers
	if r.People != "" {
		voters = append([]string{r.People}, voters...)
	}
	words := fmt.Sprintf("%d from %s", r.Quorum, strings.Join(voters, " or "))
	if r.AllowRequester {
		words += ", the requester too"
	}
	if r.EscalateAfter != "" {
		words += fmt.Sprintf(", or after %s from %s", r.EscalateAfter, strings.Join(r.EscalateTo, " or "))
	}
	if r.Stage > 1 {
		words += fmt.Sprint(", in stage ", r.Stage)
	}
	return words
}

// Condition says when the rule holds. It is empty for always.
func (r Rule) Condition() string {
	var parts []string
	if r.Otherwise {
		parts = append(parts, "when no other rule of the tool holds")
	}
	if r.When != "" {
		parts = append(parts, "when "+bare(r.When))
	}
	return strings.Join(parts, ", and ")
}

func bare(expression string) string {
	return strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(expression, "${{"), "}}"))
}

// Line is the rule's name, its condition and its demand.
func (r Rule) Line() string {
	if condition := r.Condition(); condition != "" {
		return fmt.Sprintf("%s, %s: %s", r.Name(), condition, r.Demand())
	}
	return r.Name() + ": " + r.Demand()
}

// words say whose limit it is, unless it is the tool's own.
func (a Allow) words(tool string) string {
	line := cmp.Or(strings.Join(a.Roles, " or "), "anyone")
	before := " in "
	for _, channel := range a.Channels {
		line, before = line+before+string(channel), " or "
	}
	if a.Of != tool {
		line += ", for " + cmp.Or(a.Of, "the whole bot")
	}
	return line
}

// WhoMayAsk gives one line for each limit, all of which must be passed, and then one for each hook.
func (t Tool) WhoMayAsk() (lines []string) {
	switch {
	case !t.Routable && len(t.Hooks) == 0:
		return []string{"only other tools"}
	case !t.Routable:
		lines = []string{"only other tools and hooks"}
	}
	and := ""
	for _, allow := range t.Allow {
		lines, and = append(lines, and+allow.words(t.Name)), "and "
	}
	if lines == nil {
		lines = []string{"any user of the bot"}
	}
	for _, hook := range t.Hooks {
		lines = append(lines, hook.line())
	}
	return lines
}

// WhoMayAskForAll is [Tool.WhoMayAsk] with the limits of its steps and undos too.
func (t Tool) WhoMayAskForAll() []string {
	t.Allow = t.limits()
	lines := t.WhoMayAsk()
	for _, covered := range t.Covers {
		for _, allow := range covered.Allow {
			line := "only " + allow.words(t.Name) + ", if the request includes that"
			if !slices.Contains(lines, line) && !slices.ContainsFunc(t.Allow, allow.same) {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// AgentLines give one line for each agent that may ask.
func (t Tool) AgentLines() (lines []string) {
	for _, agent := range t.Agents {
		line := "the agent " + agent.Name
		if agent.ActsFor != "" {
			line += ", as " + agent.ActsFor
		}
		lines = append(lines, line)
	}
	return lines
}

// WhoMayOverride is empty for nobody.
func (t Tool) WhoMayOverride() string {
	return strings.TrimSpace(strings.Join(t.Override, " or ") + " " + Rule{When: t.OverrideWhen}.Condition())
}

// Fallback says who approves where no rule does. It is empty if that cannot happen.
func (t Tool) Fallback() string {
	switch {
	case t.Effect == catalog.Read:
		return "no approval"
	case t.RequesterToo && t.OnFailure != "":
		return "the requester, if no rule holds for a step or for the plan"
	case !t.RequesterAlone && !t.RequesterToo:
		return ""
	case len(t.Rules) == 0:
		return "the requester"
	}
	return "otherwise the requester"
}

// Demand is what each of the agent's writes needs besides. It may be empty.
func (a Agent) Demand() string {
	if len(a.Approvers) == 0 {
		return ""
	}
	return Rule{Quorum: 1, Approvers: a.Approvers}.Demand()
}
