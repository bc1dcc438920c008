package config

import (
	"slices"
	"time"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
)

func (c *compiler) approval(d *draft) {
	f, s := d.fields.sub("approval", approvalSection), d.scope.in("approval")
	shown := d.sending().in("approval")
	d.Approval = catalog.Approval{
		Summary: f.display("summary", shown),
		Fields: c.entries(f.mapping("fields"), shown.in("fields"), func(n *node, s scope) *expr.Template {
			return c.textTemplate(c.scalar(n, "a card's field"), s)
		}),
		TTL: f.positiveDuration("ttl", time.Hour),
	}
	d.ownTTL = f.has("ttl")
	override := f.sub("override", overrideSection)
	override.require("roles")
	d.Approval.Override = c.roleNames(override, "roles")
	d.Approval.OverrideWhen = override.condition("when", scope{roots: botRuleRoots, site: s.in("override").site, reads: s.reads})
	d.Approval.Rules = c.rules(f, s.in("rules").with(expr.RootTool), c.out.Rules)
	c.spend(d.written.key, perComparison.times(len(c.out.Rules)))
	d.ReadsOfUser = d.ReadsOfUser.With(c.botRulesRead)
	c.warnOfLateEscalation(d)
	if !f.boolean("requester_alone", false) {
		c.warnOfRequesterAlone(d)
	}
}

func (c *compiler) schedule(d *draft) {
	if !d.fields.has("send_at") {
		d.fields.forbid("is only for a tool with send_at", "late")
		return
	}
	d.SendAt, d.Late = d.fields.computed("send_at", d.scope, "args.at"), d.fields.positiveDuration("late", 15*time.Minute)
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
