package config

import (
	"maps"
	"regexp"
	"slices"
	"strings"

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
	for _, p := range propertiesOf(d.fields.get("input")) {
		if name := p.key.text; holdsCredential(p) && d.filledBy[name] == "" && !slices.Contains(d.Sensitive, name) {
			c.warn(p.key.position, "%s looks like a credential, and would be shown to people and models and kept in the audit trail; list it under sensitive", name)
		}
	}
}

func propertiesOf(schema *node) []pair {
	if properties := schema.find("properties").value; properties.is(kindMapping) {
		return properties.pairs
	}
	return nil
}

func holdsCredential(property pair) bool {
	says := func(key string, texts ...string) bool {
		n := property.value.find(key).value
		return n != nil && slices.Contains(texts, n.text)
	}
	looksSo := says("format", "password") || credentialName.MatchString(property.key.text) && !harmlessToken.MatchString(property.key.text)
	return looksSo && !says("type", "boolean", "integer", "number") || slices.ContainsFunc(propertiesOf(property.value), holdsCredential)
}

func (c *compiler) warnOfLateEscalation(d *draft) {
	if slices.ContainsFunc(d.Approval.Rules, func(rule catalog.Rule) bool { return rule.Escalate.After >= d.Approval.TTL }) {
		c.warn(d.written.key.position, "a card of %s expires after %s, before a rule of it is escalated; raise approval.ttl", d.Name, d.Approval.TTL)
	}
}

func (c *compiler) warnOfUnknownPeople(written *node) {
	for _, n := range slices.Concat([]*node{written}, itemsOf(written)) {
		if !n.is(kindText) || strings.ContainsAny(n.text, "$:@") {
			continue
		}
		if _, listed := c.out.People[n.text]; !listed {
			c.warn(n.position, "there is no person %q under people, so the request would be refused%s", n.text, c.didYouMean(n.text, maps.Keys(c.out.People)))
		}
	}
}

func itemsOf(n *node) []*node {
	if n.is(kindList) {
		return n.items
	}
	return nil
}
