package policy

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/duration"
	"github.com/countersign-bot/countersign/internal/expr"
)

// The JSON of the types in this file is what `bot policy --json` prints: add fields, rename none.

// Tool is who may ask for a tool, and who must approve it.
type Tool struct {
	Name   string         `json:"tool"`
	Effect catalog.Effect `json:"effect"`
	// Routable is false for a tool that nobody can ask for by itself.
	Routable bool `json:"routable"`
	// Allow must all be passed: the bot's, the tool's and those of its lookups.
	Allow        []Allow  `json:"allow"`
	Rules        []Rule   `json:"rules"`
	Override     []string `json:"override,omitempty"`
	OverrideWhen string   `json:"override_when,omitempty"`
	// RequesterAlone means that a request can meet no approving rule, and then needs only its requester.
	RequesterAlone bool `json:"requester_alone"`
	// RequesterToo means that the requester may have to approve one write, while rules hold for another in Covers.
	RequesterToo bool `json:"requester_too,omitempty"`
	// OnFailure is set for a plan.
	OnFailure catalog.OnFailure `json:"on_failure,omitempty"`
	Covers    []Covered         `json:"covers,omitempty"`
	// Hooks are those whose events can start it.
	Hooks []Hook `json:"hooks,omitempty"`
	// Agents are those that Allow does not rule out.
	Agents []Agent `json:"agents,omitempty"`
}

// Allow is one limit on who may ask.
type Allow struct {
	// Of names a tool, or is empty for the whole bot.
	Of       string        `json:"of,omitempty"`
	Roles    []string      `json:"roles,omitempty"`
	Channels []catalog.Ref `json:"channels,omitempty"`
}

// Rule is one as it is configured.
type Rule struct {
	Number         int            `json:"rule"`
	BotWide        bool           `json:"top_level,omitempty"`
	When           string         `json:"when,omitempty"`
	Otherwise      bool           `json:"otherwise,omitempty"`
	Deny           string         `json:"deny,omitempty"`
	Stage          int            `json:"stage,omitempty"`
	Approvers      []string       `json:"approvers,omitempty"`
	People         string         `json:"people,omitempty"`
	Quorum         int            `json:"quorum,omitempty"`
	AllowRequester bool           `json:"allow_requester,omitempty"`
	EscalateAfter  string         `json:"escalate_after,omitempty"`
	EscalateTo     []string       `json:"escalate_to,omitempty"`
	Channel        catalog.Ref    `json:"channel,omitempty"`
	Notify         catalog.Notify `json:"notify,omitempty"`
	Remind         string         `json:"remind,omitempty"`
}

// Describe reads the configuration alone.
func Describe(c *catalog.Catalog, tool *catalog.Tool) Tool {
	described := Tool{
		Name: tool.Name, Effect: tool.WorstEffect(), Routable: tool.Routable, Rules: []Rule{}, Override: tool.Approval.Override,
		OverrideWhen: written(tool.Approval.OverrideWhen), OnFailure: tool.OnFailure, Hooks: hooksOf(c, tool),
	}
	described.Allow = withLimitsOf(withLimit([]Allow{}, "", c.Allow), tool)
	for _, rule := range c.RulesOf(tool) {
		described.Rules = append(described.Rules, DescribeRule(rule))
	}
	described.Covers = describeCovered(tool, described.Allow)
	described.Agents = agentsOf(c, described)
	if tool.Effect != catalog.Read && needsRequester(c, tool) {
		described.RequesterAlone = !slices.ContainsFunc(described.Covers, Covered.alwaysNeedsApprovers)
		described.RequesterToo = slices.ContainsFunc(described.Covers, func(covered Covered) bool { return len(covered.Rules) > 0 })
	}
	return described
}

// needsRequester reports whether one of the tool's writes can meet no approving rule.
func needsRequester(c *catalog.Catalog, tool *catalog.Tool) bool {
	return !slices.ContainsFunc(c.RulesOf(tool), catalog.Rule.AlwaysApproves) &&
		(!tool.IsPlan() || slices.ContainsFunc(tool.Steps, func(step *catalog.Step) bool { return needsRequester(c, step.Tool) }))
}

func withLimit(limits []Allow, of string, allow catalog.Allow) []Allow {
	if len(allow.Roles)+len(allow.Channels) == 0 || slices.ContainsFunc(limits, func(a Allow) bool { return a.Of == of }) {
		return limits
	}
	return append(limits, Allow{of, allow.Roles, allow.Channels})
}

func withLimitsOf(limits []Allow, tool *catalog.Tool) []Allow {
	_ = tool.Walk(func(used *catalog.Tool) error { limits = withLimit(limits, used.Name, used.Allow); return nil }) // The visit cannot fail.
	return limits
}

// DescribeRule gives expressions as they were written.
func DescribeRule(rule catalog.Rule) Rule {
	return Rule{
		Number: rule.Number, BotWide: rule.BotWide, When: written(rule.When), Otherwise: rule.Otherwise, Deny: written(rule.Deny),
		Stage: rule.Stage, Approvers: rule.Approvers, People: written(rule.People), Quorum: rule.Quorum, AllowRequester: rule.AllowRequester,
		EscalateAfter: length(rule.Escalate.After), EscalateTo: rule.Escalate.To, Channel: rule.Channel, Notify: rule.Notify, Remind: length(rule.Remind),
	}
}

func written(t *expr.Template) string { return strings.Join(strings.Fields(t.Written()), " ") }

func length(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return duration.Format(d)
}

// Agent is a program, whose writes need its approvers besides what the tool's rules ask.
type Agent struct {
	Name      string   `json:"agent"`
	ActsFor   string   `json:"acts_for,omitempty"`
	Approvers []string `json:"approvers,omitempty"`
}

// DescribeAgents lists them by name.
func DescribeAgents(c *catalog.Catalog) (agents []Agent) {
	for _, name := range slices.Sorted(maps.Keys(c.Agents)) {
		agents = append(agents, Agent{name, c.Agents[name].ActsFor, c.Agents[name].Approvers})
	}
	return agents
}

// limits are those that every request must pass: Allow, and those of the steps and undos that are always part of it.
func (t Tool) limits() []Allow {
	limits := slices.Clone(t.Allow)
	for _, covered := range t.Covers {
		for _, allow := range covered.Allow {
			if covered.certain && !slices.ContainsFunc(limits, allow.same) {
				limits = append(limits, allow)
			}
		}
	}
	return limits
}

func (a Allow) same(other Allow) bool { return a.Of == other.Of }

func agentsOf(c *catalog.Catalog, tool Tool) []Agent {
	return slices.DeleteFunc(DescribeAgents(c), func(agent Agent) bool {
		return !tool.Routable || slices.ContainsFunc(tool.limits(), func(allow Allow) bool { return allow.refuses(c, c.Agents[agent.Name]) })
	})
}

// refuses is false where only a group's members would tell.
func (a Allow) refuses(c *catalog.Catalog, agent *catalog.Agent) bool {
	accounts := c.People[agent.ActsFor]
	if len(accounts) == 0 {
		accounts = []catalog.Ref{catalog.UserRef("mcp", agent.Name)}
	}
	mayInclude := func(member catalog.Ref) bool {
		_, kind, _ := member.Split()
		return slices.ContainsFunc(accounts, func(account catalog.Ref) bool {
			return account == member || kind != "user" && account.Platform() == member.Platform()
		})
	}
	return len(a.Channels) > 0 && !slices.Contains(a.Channels, agent.Channel) ||
		len(a.Roles) > 0 && !slices.ContainsFunc(a.Roles, func(role string) bool { return slices.ContainsFunc(c.Roles[role], mayInclude) })
}

// Review is what today's rules and roles make of a request that is not yet sent.
type Review struct {
	// Obstacle says why it cannot be approved or sent, if something is known to.
	Obstacle string
	// Lapsed are the voters who no longer count, and Waiting is who is needed without them.
	Lapsed  []catalog.Ref
	Waiting []string
}

// Question is a request that is only explained.
type Question struct {
	Tool   string
	Person catalog.Ref
	// Channel may be empty. Groups are all of the person's, or nil if they are not known.
	Channel string
	Groups  []string
	Args    map[string]any
	Context map[string]any
	// Needs, if not nil, stand in for the lookups' answers.
	Needs map[string]any
}

// Decision is what would become of a request.
type Decision string

// The decisions.
const (
	// Runs is a read, which needs no approval.
	Runs          Decision = "runs"
	NeedsApproval Decision = "needs_approval"
	Denied        Decision = "denied"
	Refused       Decision = "refused"
	// Undecided means that a value, a pick, a lookup or a group's members are lacking.
	Undecided Decision = "undecided"
)

// Answer explains a decision.
type Answer struct {
	Tool     string      `json:"tool"`
	Person   catalog.Ref `json:"as"`
	At       time.Time   `json:"at"`
	Decision Decision    `json:"decision"`
	// Reason is what the person would be told, unless there would be a card.
	Reason string       `json:"reason,omitempty"`
	Rules  []JudgedRule `json:"rules"`
	// Waiting is what the card would say.
	Waiting  []string `json:"waiting,omitempty"`
	Override []string `json:"override,omitempty"`
	// Covers have rules that count towards the decision and are not among Rules.
	Covers []Covered `json:"covers,omitempty"`
}

// JudgedRule is a rule, and why it holds or not.
type JudgedRule struct {
	Rule
	// Holds is nil if that cannot be told, and Problem then says why.
	Holds   *bool  `json:"holds"`
	Problem string `json:"problem,omitempty"`
	// Inputs are the values that it read, with secrets masked.
	Inputs []string `json:"inputs,omitempty"`
}
