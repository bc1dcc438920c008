package config

import (
	"regexp"
	"slices"

	"github.com/countersign-bot/countersign/internal/catalog"
)

// These warn of what is valid, and seldom meant.

func (c *compiler) warnOfRequesterAlone(d *draft) {
	always := catalog.Rule.AlwaysApproves
	if slices.ContainsFunc(d.Approval.Rules, always) || slices.ContainsFunc(c.out.Rules, always) {
		return
	}
	const mend = "add a rule with otherwise: true or, if that is meant, set approval.requester_alone: true"
	switch {
	case len(d.Approval.Rules) > 0:
		c.warn(d.written.key.position, "when no rule of %s holds, the requester alone approves it; %s", d.Name, mend)
	case d.Effect == catalog.Destructive:
		c.warn(d.written.key.position, "%s is destructive, and the requester alone can approve it; %s", d.Name, mend)
	}
}

var (
	credentialName = regexp.MustCompile(`(?i)(pass(word|wd|phrase)|secret|token|credentials?|(api|access|private|secret|signing)[_-]?key)$`)
	// A token that continues a list, or that makes a repeat harmless, grants nothing.
	harmlessToken = regexp.MustCompile(`(?i)(page|next|continuation|pagination|sync|idempotency|client_?request)[_-]?token$`)
)

func (c *compiler) warnOfOpenCredentials(d *draft) {
	properties := d.fields.get("input").find("properties").value
	if !properties.is(kindMapping) {
		return
	}
	for _, p := range properties.pairs {
		name := p.key.text
		says := func(key string, texts ...string) bool {
			n := p.value.find(key).value
			return n != nil && slices.Contains(texts, n.text)
		}
		looksSo := says("format", "password") || credentialName.MatchString(name) && !harmlessToken.MatchString(name)
		if looksSo && !says("type", "boolean", "integer", "number") && d.filledBy[name] == "" && !slices.Contains(d.Sensitive, name) {
			c.warn(p.key.position, "%s looks like a credential, and would be shown to people and models and kept in the audit trail; list it under sensitive", name)
		}
	}
}
