package config

import (
	"slices"
	"time"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
)

func (c *compiler) approval(d *draft) {
	f, s := d.fields.sub("approval", approvalSection), d.scope.in("approval")
	d.Approval = catalog.Approval{
		Summary: f.display("summary", s),
		Fields: c.entries(f.mapping("fields"), s.in("fields"), func(n *node, s scope) *expr.Template {
			return c.textTemplate(c.scalar(n, "a card's field"), s)
		}),
		TTL: f.positiveDuration("ttl", time.Hour),
	}
	rules := f.get("rules")
	if !rules.is(kindList) {
		if rules.readable() {
			c.fail(rules.position, "rules must be a list; start each rule with -")
		}
		return
	}
	platform := ""
	for _, n := range rules.items {
		written := c.fields(n, ruleSection)
		rule := c.rule(written, s.in("rules"))
		d.Approval.Rules = append(d.Approval.Rules, rule)
		switch here := rule.Channel.Platform(); {
		case platform == "":
			platform = here
		case here != "" && here != platform:
			c.fail(written.get("channel").position, "an earlier rule's channel is on %s, and one confirmation takes all its votes on one platform", platform)
		}
	}
}

func (c *compiler) rule(f fields, s scope) catalog.Rule {
	if f.present() && f.pair("approvers").key == nil {
		f.lacks("approvers")
	}
	rule := catalog.Rule{
		When:           f.condition("when", s),
		Approvers:      c.roleNames(f, "approvers"),
		Quorum:         f.integer("quorum", 1, 1, unbounded),
		AllowRequester: f.boolean("allow_requester", false),
		Channel:        c.ref(f.scalar("channel"), "channel"),
	}
	if voters, known := c.mostVoters(f.owner, rule); known && voters < rule.Quorum {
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

// mostVoters counts the different people who could vote under a rule on one platform, up to its quorum.
// It cannot be known where a role has a group in it.
func (c *compiler) mostVoters(at *node, rule catalog.Rule) (most int, known bool) {
	voters := map[string]map[string]bool{}
	for _, role := range rule.Approvers {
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

// acceptedHeaders is the name under `headers` of those that came with a 202.
const acceptedHeaders = "response"

// statusRead compiles settle or follow.
func (c *compiler) statusRead(d *draft, key string, section *section) *catalog.StatusRead {
	f, s := d.fields.sub(key, section), d.scope.in(key)
	if !f.present() {
		return nil
	}
	f.require("tool", "succeeded")
	read := &catalog.StatusRead{
		Succeeded: f.condition("succeeded", s.with(expr.RootBody)),
		Failed:    f.condition("failed", s.with(expr.RootBody)),
	}
	if section == followSection {
		if slices.Contains(s.needs, acceptedHeaders) {
			c.fail(f.owner.position, "follow knows the 202's headers as headers.%s, so no lookup of this tool can have that name", acceptedHeaders)
		}
		s = s.with(expr.RootBody)
		s.needs = append(slices.Clip(s.needs), acceptedHeaders)
		read.Every, read.Timeout = f.positiveDuration("every", 5*time.Second), f.positiveDuration("timeout", 10*time.Minute)
	}
	read.Args = c.object(f.mapping("args"), s.in("args"))
	if target := c.calledRead(f.scalar("tool")); target != nil {
		read.Tool = target.Tool
		c.checkCall(f, f.mapping("args"), f.owner, target)
		if target.menus {
			c.fail(f.get("tool").position, "%s offers a menu, and nobody is there to pick when %s calls it", target.Name, key)
		}
	}
	return read
}
