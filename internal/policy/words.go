package policy

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/countersign-bot/countersign/internal/catalog"
)

// These words are for whoever runs the bot, in `bot policy` and the operator view.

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
		parts = append(parts, "when "+strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(r.When, "${{"), "}}")))
	}
	return strings.Join(parts, ", and ")
}

// WhoMayAsk gives one line for each limit, all of which must be passed.
func (t Tool) WhoMayAsk() (lines []string) {
	if !t.Routable {
		return []string{"only other tools"}
	}
	for _, allow := range t.Allow {
		line := cmp.Or(strings.Join(allow.Roles, " or "), "anyone")
		before := " in "
		for _, channel := range allow.Channels {
			line, before = line+before+string(channel), " or "
		}
		if allow.Of != t.Name {
			line += ", for " + cmp.Or(allow.Of, "the whole bot")
		}
		lines = append(lines, line)
	}
	if lines == nil {
		return []string{"any user of the bot"}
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
	case !t.RequesterAlone:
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
