package config

import (
	"slices"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/countersign-bot/countersign/internal/audit"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
)

// maxOffers is what one row of buttons holds on every platform.
const maxOffers = 5

func (c *compiler) hook(p pair) *catalog.Hook {
	c.checkName(p.key, "a hook", plainName)
	f := c.declared(p, hookSection)
	f.require("auth", "channel")
	s := scope{roots: expr.RootBody, site: "hooks/" + p.key.text}
	c.variables.optional = f.boolean("optional", false)
	auth := c.hookAuth(f.sub("auth", hookAuthSection))
	c.variables.optional = false
	hook := &catalog.Hook{
		Name: p.key.text, Auth: auth, Off: auth.Secret == unsetSecret, Channel: c.ref(f.scalar("channel"), "channel"),
		Each: f.computed("each", s, "body.alerts"), Approvers: c.roleNames(f, "approvers"),
		Rate: f.integer("rate", 60_000, 0, unbounded), Messages: f.integer("messages", 20, 1, 1000),
	}
	s = s.with(expr.RootItem)
	hook.When, hook.WithdrawWhen = f.condition("when", s), f.condition("withdraw_when", s)
	hook.Key, hook.Text = f.computed("key", s, "item.id"), f.display("text", s)
	if !f.has("key") {
		f.forbid("needs key, by which it finds the earlier event", "withdraw_when")
	}
	if f.has("ask") {
		f.forbid("cannot stand beside ask: an event becomes either a message or a card", "offer")
		c.ask(hook, f, s.in("ask"))
	} else {
		f.require("text")
		c.offers(hook, f, s.in("offer"))
	}
	return hook
}

func (c *compiler) hookAuth(f fields) catalog.HookAuth {
	f.require("type")
	auth := catalog.HookAuth{Type: catalog.HookAuthType(f.oneOf("type", "", "bearer", "hmac", "standard_webhooks"))}
	other := "does not go with the auth type " + string(auth.Type)
	switch auth.Type {
	case catalog.HookBearer:
		f.forbid(other, "header", "prefix", "secret_env", "secret_file")
		auth.Secret = c.requiredSecret(f, "token")
	case catalog.HookHMAC:
		f.forbid(other, "token_env", "token_file")
		if name := f.scalar("header"); name != nil {
			c.checkHeaderName(name)
		} else {
			f.lacks("header, the one that holds the signature, as in X-Hub-Signature-256")
		}
		auth.Header, auth.Prefix, auth.Secret = f.text("header", ""), f.text("prefix", ""), c.requiredSecret(f, "secret")
	case catalog.HookStandardWebhooks:
		f.forbid(other, "header", "prefix", "token_env", "token_file")
		auth.Secret = c.signingSecret(f)
	}
	return auth
}

func (c *compiler) signingSecret(f fields) string {
	secret := c.requiredSecret(f, "secret")
	if _, err := standardwebhooks.NewWebhook(secret); err != nil && secret != "" && secret != unsetSecret {
		c.fail(f.owner.position, "this secret must be whsec_ and then base64; make one with: echo whsec_$(openssl rand -base64 32)")
	}
	return secret
}

func (c *compiler) offers(hook *catalog.Hook, f fields, s scope) {
	written := itemsOf(f.get("offer"))
	if n := f.get("offer"); n.is(kindMapping) {
		written = []*node{n}
	} else if n.readable() && (len(written) == 0 || len(written) > maxOffers) {
		c.fail(n.position, "offer must be a list of 1 to %d buttons; start each with -", maxOffers)
	}
	for _, n := range written {
		button := c.fields(n, offerSection)
		button.require("label", "tool")
		offer := catalog.Offer{Label: button.display("label", s)}
		if target := c.calledTool(&offer.Call, button, s); target != nil {
			button.doubtful = true // Whoever presses is asked for what is missing.
			c.checkCall(button, button.mapping("args"), button.owner, target)
			hook.Offers = append(hook.Offers, offer)
		}
	}
}

func (c *compiler) ask(hook *catalog.Hook, f fields, s scope) {
	if f.pair("approvers").key == nil {
		f.lacks("approvers beside ask, since no hook can approve anything")
	}
	ask := f.sub("ask", askSection)
	ask.require("tool")
	hook.Ask = &catalog.Call{}
	target := c.calledTool(hook.Ask, ask, s)
	if target == nil {
		return
	}
	c.checkCall(ask, ask.mapping("args"), ask.owner, target)
	switch at := ask.get("tool").position; {
	case target.Effect == catalog.Read:
		c.fail(at, "%s is a read, which needs no approval; put it under offer", target.Name)
	case target.personal || slices.ContainsFunc(target.Covers(), func(tool *catalog.Tool) bool { return c.tools[tool.Name].personal }):
		c.fail(at, "%s needs a personal token, which a hook does not have; put it under offer", target.Name)
	default:
		c.warnOfBarredHook(hook, at, target.Tool)
	}
	for _, p := range ask.mapping("args") {
		if slices.Contains(target.Sensitive, p.key.text) {
			c.fail(p.key.position, "%s is sensitive, so only a person can give it; put the tool under offer", p.key.text)
		}
	}
}

func (c *compiler) warnOfBarredHook(hook *catalog.Hook, at position, tool *catalog.Tool) {
	identity := catalog.UserRef(catalog.HookPlatform, hook.Name)
	has := func(role string) bool { return slices.Contains(c.out.Roles[role], identity) }
	check := func(allow catalog.Allow) {
		if len(allow.Roles) > 0 && !slices.ContainsFunc(allow.Roles, has) {
			c.warn(at, "an allow would refuse this hook; add %s to the role %s", identity, alternatives(allow.Roles))
		}
		if len(allow.Channels) > 0 && !slices.Contains(allow.Channels, hook.Channel) {
			c.warn(at, "an allow would refuse this hook; add %s to its channels", hook.Channel)
		}
	}
	check(c.out.Allow)
	for _, used := range append(tool.Covers(), tool) {
		check(used.Allow)
	}
}

func (c *compiler) subscription(p pair) *catalog.Subscription {
	c.checkName(p.key, "a subscription", plainName)
	f := c.declared(pair{p.key, c.withVariables(p.value)}, subscriptionSection)
	f.require("url")
	kinds, tools := f.nonEmptyList("kinds"), f.nonEmptyList("tools")
	subscription := &catalog.Subscription{Name: p.key.text, Secret: c.signingSecret(f), Backlog: f.integer("backlog", 100_000, 1, 1_000_000)}
	if address := c.address(f.get("url"), "url", f.boolean("allow_http", false)); address != nil {
		subscription.URL = address.String()
	}
	for _, kind := range kinds {
		if subscription.Kinds = append(subscription.Kinds, kind.text); !slices.Contains(audit.Kinds(), kind.text) {
			c.fail(kind.position, "the audit trail has no events of the kind %q%s", kind.text, c.didYouMean(kind.text, slices.Values(audit.Kinds())))
		}
	}
	for _, tool := range tools {
		resolve(c, tool, "tool", "tools", c.tools)
		subscription.Tools = append(subscription.Tools, tool.text)
	}
	return subscription
}
