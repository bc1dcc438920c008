package approval

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// Rule is an approval rule that holds for one card. It is a stored format.
type Rule struct {
	Roles          []string    `json:"roles"`
	People         []Person    `json:"people,omitempty"`
	Quorum         int         `json:"quorum"`
	AllowRequester bool        `json:"allow_requester,omitempty"`
	Channel        catalog.Ref `json:"channel,omitempty"`
	// Number counts from 1, among the tool's rules or the top-level ones. It is zero for an agent's approvers.
	Number  int  `json:"rule,omitempty"`
	BotWide bool `json:"top_level,omitempty"`
	// Tool is empty for the confirmation's own, and else names a step's or an undo's.
	Tool string `json:"tool,omitempty"`
	// LaterStage is zero in the first stage. See [Rule.Stage].
	LaterStage int                `json:"stage,omitempty"`
	Escalate   catalog.Escalation `json:"escalate,omitzero"`

	// These decide nothing.
	Why string `json:"why,omitempty"`
	// WhySaid is Why by its keys, unless that is the team's own words.
	WhySaid messages.Message `json:"why_said,omitzero"`
	Notify  catalog.Notify   `json:"notify,omitempty"`
	Remind  time.Duration    `json:"remind,omitempty"`
}

// Person is someone whom a rule's `people` gave.
type Person struct {
	Identity catalog.Ref `json:"identity"`
	Name     string      `json:"name"`
}

func (r Rule) why() messages.Message { return r.WhySaid.OrText(r.Why) }

// Stage counts from 1.
func (r Rule) Stage() int { return max(r.LaterStage, 1) }

// OfTool reports whether it is one of a tool's own, which are all that an override replaces.
func (r Rule) OfTool() bool { return r.Number > 0 && !r.BotWide }

// Escalated is the rule with its further roles.
func (r Rule) Escalated() Rule {
	r.Roles = slices.Clone(r.Roles)
	for _, role := range r.Escalate.To {
		if !slices.Contains(r.Roles, role) {
			r.Roles = append(r.Roles, role)
		}
	}
	return r
}

// Same reports whether two rules ask for the same.
func (r Rule) Same(other Rule) bool {
	samePeople := slices.EqualFunc(r.People, other.People, func(a, b Person) bool { return a.Identity == b.Identity })
	r.People, r.Why, r.WhySaid, r.Notify, r.Remind = other.People, other.Why, other.WhySaid, other.Notify, other.Remind
	return samePeople && reflect.DeepEqual(r, other)
}

// Voters is the same for rules that the same roles and people vote on.
func (r Rule) Voters() string {
	names := slices.Clone(r.Roles)
	for _, person := range r.People {
		names = append(names, string(person.Identity))
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), "\n")
}

// Describe says "2 from finance", or only the name of the one person who can vote.
func (r Rule) Describe(count int) messages.Message {
	var who []messages.Message
	for _, person := range r.People {
		who = append(who, messages.Text(person.Name))
	}
	if len(who)+len(r.Roles) == 0 {
		return messages.OnceEscalated(messages.VotesFrom(count, messages.Or(messages.Texts(r.Escalate.To)...)))
	}
	if len(who) == 1 && len(r.Roles) == 0 && count == 1 {
		return who[0]
	}
	return messages.VotesFrom(count, messages.Or(append(who, messages.Texts(r.Roles)...)...))
}

// RulesNow are the record's rules, with the further roles of those that have been escalated.
func (r Record) RulesNow() []Rule {
	rules := slices.Clone(r.Rules)
	for i, rule := range rules {
		if slices.Contains(r.status.Escalated, i) {
			rules[i] = rule.Escalated()
		}
	}
	return rules
}

// Rules are those of one record. Votes, rights and timers refer to them by index.
type Rules []Rule

// withRights is a vote as far as its person could cast it now, in the same stage.
func (rules Rules) withRights(vote state.Vote, now Rights) state.Vote {
	vote.Rules = rules.inStage(now.Rules, rules.stageOf(vote))
	return withOverride(vote, vote.Override, now)
}

// stageOf is zero for a vote that counts for no rule.
func (rules Rules) stageOf(vote state.Vote) int {
	if len(vote.Rules) == 0 || vote.Rules[0] >= len(rules) {
		return 0
	}
	return rules[vote.Rules[0]].Stage()
}

func (rules Rules) inStage(indexes []int, stage int) (kept []int) {
	for _, i := range indexes {
		if rules[i].Stage() == stage {
			kept = append(kept, i)
		}
	}
	return kept
}

func (rules Rules) hasStageAfter(who Rights, stage int) bool {
	return slices.ContainsFunc(who.Rules, func(rule int) bool { return rules[rule].Stage() > stage })
}
