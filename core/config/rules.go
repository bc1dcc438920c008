package config

import (
	"slices"
	"time"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
)

// botRuleRoots are those that need no lookup, and that every tool has.
const botRuleRoots = expr.RootTool | expr.RootUser | expr.RootContext

// botRules reads the top-level rules of all the files.
func (c *compiler) botRules(files []fields) {
	s := scope{roots: botRuleRoots, site: "rules", reads: &c.botRulesRead}
	for _, file := range files {
		if written := file.pair("rules"); written.key != nil {
			c.spendOn(written.key, written.value)
		}
		c.out.Rules = append(c.out.Rules, c.rules(file, s, c.out.Rules)...)
	}
	for i := range c.out.Rules {
		c.out.Rules[i].Number, c.out.Rules[i].BotWide = i+1, true
	}
}

// rules reads those under f. beside are others that apply with them.
func (c *compiler) rules(f fields, s scope, beside []catalog.Rule) (list []catalog.Rule) {
	written := f.get("rules")
	if !written.is(kindList) {
		if written.readable() {
			c.fail(written.position, "rules must be a list; start each rule with -")
		}
		return nil
	}
	platform := ""
	if i := slices.IndexFunc(beside, func(rule catalog.Rule) bool { return rule.Channel != "" }); i >= 0 {
		platform = beside[i].Channel.Platform()
	}
	for _, n := range written.items {
		keys := c.fields(n, ruleSection)
		rule := c.rule(keys, s)
		rule.Number = len(list) + 1
		list = append(list, rule)
		switch here := rule.Channel.Platform(); {
		case platform == "":
			platform = here
		case here != "" && here != platform:
			c.fail(keys.get("channel").position, "an earlier rule's channel is on %s, and one confirmation takes all its votes on one platform", platform)
		}
	}
	return list
}

func (c *compiler) rule(f fields, s scope) catalog.Rule {
	if f.pair("deny").key != nil {
		return c.denial(f, s)
	}
	if f.pair("approvers").key == nil && !f.has("people") {
		f.lacks("approvers, people or deny")
	}
	escalate := f.sub("escalate", escalateSection)
	escalate.require("after", "to")
	rule := catalog.Rule{
		When:           f.condition("when", s),
		Otherwise:      f.boolean("otherwise", false),
		Stage:          f.integer("stage", 1, 1, unbounded),
		Approvers:      c.roleNames(f, "approvers"),
		People:         c.rulePeople(f.get("people"), s),
		Quorum:         f.integer("quorum", 1, 1, unbounded),
		AllowRequester: f.boolean("allow_requester", false),
		Escalate:       catalog.Escalation{After: escalate.optionalDuration("after"), To: c.roleNames(escalate, "to")},
		Channel:        c.ref(f.scalar("channel"), "channel"),
		Why:            f.display("why", s),
		Notify:         catalog.Notify(f.oneOf("notify", "", "mention", "direct", "none")),
		Remind:         f.optionalDuration("remind"),
	}
	if rule.Notify == catalog.NotifyNone && rule.Remind > 0 {
		c.warn(f.pair("remind").key.position, "with notify: none, nobody is reminded")
	}
	if rule.Remind > 0 && rule.Remind < time.Second {
		c.fail(f.get("remind").position, "remind must be at least 1s")
	}
	if voters, known := c.mostVoters(f.owner, rule); known && !f.has("people") && voters < rule.Quorum {
		at, where := f.get("approvers"), "any one platform"
		if f.has("quorum") {
			at = f.get("quorum")
		}
		if rule.Channel != "" {
			where = rule.Channel.Platform() + ", where the rule's channel is"
		}
		c.fail(at.position, "a quorum of %d cannot be reached: of the approvers, at most %d can vote on %s", rule.Quorum, voters, where)
	}
	return rule
}

func (c *compiler) denial(f fields, s scope) catalog.Rule {
	f.require("when")
	f.forbid("cannot stand beside deny, which refuses the request; give it a rule of its own",
		slices.DeleteFunc(slices.Clone(ruleSection.keys), func(key string) bool { return key == "when" || key == "deny" })...)
	if n := f.pair("deny"); n.value.is(kindNull) || n.value.is(kindBoolean) || n.value.isScalar() && f.text("deny", "") == "" {
		c.fail(n.key.position, "deny is the text that the person is refused with, as in deny: No deploys during the freeze.")
	}
	return catalog.Rule{When: f.condition("when", s), Deny: f.display("deny", s)}
}

func (c *compiler) rulePeople(n *node, s scope) *expr.Template {
	if n.is(kindMapping) || n.is(kindNumber) || n.is(kindBoolean) {
		c.fail(n.position, "people must give an identity, a name or an address, or a list of them, as in ${{ needs.account.manager_email }}")
		return nil
	}
	people := c.template(n, s.in("people"))
	if people.Uses(expr.RootArgs) {
		c.warn(n.position, "people reads args, so the requester chooses who approves; read the approver from a lookup")
	}
	c.warnOfUnknownPeople(n)
	c.out.RulesNamePeople = c.out.RulesNamePeople || people != nil
	return people
}

// mostVoters counts the different people who could vote under a rule on one platform, up to its quorum.
// It cannot be known where a role has a group in it.
func (c *compiler) mostVoters(at *node, rule catalog.Rule) (most int, known bool) {
	voters := map[string]map[string]bool{}
	for _, role := range slices.Concat(rule.Approvers, rule.Escalate.To) {
		members, declared := c.out.Roles[role]
		if !declared || c.partialRoles[role] {
			return 0, false
		}
		for _, member := range members {
			if _, kind, _ := member.Split(); kind != "user" {
				return 0, false
			}
			person, identities := string(member), []catalog.Ref{member}
			if name, linked := c.out.PersonOf[member]; linked {
				person, identities = name, c.out.People[name]
			}
			c.spend(at, perVoter.times(len(identities)))
			for _, identity := range identities {
				if voters[identity.Platform()] == nil {
					voters[identity.Platform()] = map[string]bool{}
				}
				voters[identity.Platform()][person] = true
				if len(voters[identity.Platform()]) >= rule.Quorum && (rule.Channel == "" || rule.Channel.Platform() == identity.Platform()) {
					return rule.Quorum, true
				}
			}
		}
	}
	for platform, people := range voters {
		if rule.Channel == "" || rule.Channel.Platform() == platform {
			most = max(most, len(people))
		}
	}
	return most, len(rule.Approvers) > 0
}
