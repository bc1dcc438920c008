package catalog

import (
	"slices"

	"github.com/countersign-bot/countersign/internal/expr"
)

// HookPlatform is that of a hook as a requester. Roles know it as hook:user:NAME.
const HookPlatform = "hook"

// Hook turns another system's events into messages or cards.
type Hook struct {
	// Off means that its secret is unset, so that no sender can be admitted.
	Off     bool
	Name    string
	Auth    HookAuth
	Channel Ref
	// Each, When, Key and WithdrawWhen see `body`. All but Each see `item` too, as do Text and the calls.
	Each, When, Key, WithdrawWhen *expr.Template
	Text                          *expr.Template
	Offers                        []Offer
	// Ask is nil for a hook that posts messages.
	Ask *Call
	// Approvers are roles, one member of which must approve each of its cards.
	Approvers []string
	// Rate is how many requests it takes a minute, and Messages how many events it shows. Zero is no limit.
	Rate, Messages int
}

// Offer is a button under an event.
type Offer struct {
	Label *expr.Template
	Call
}

// HookAuthType is a way in which a sender proves itself.
type HookAuthType string

// The ways in which a sender proves itself.
const (
	HookBearer           HookAuthType = "bearer"
	HookHMAC             HookAuthType = "hmac"
	HookStandardWebhooks HookAuthType = "standard_webhooks"
)

// HookAuth is a hook's credential. Header and Prefix are for [HookHMAC].
type HookAuth struct {
	Type                   HookAuthType
	Secret, Header, Prefix string
}

// Subscription posts audit events to another system.
type Subscription struct {
	Name, URL, Secret string
	// Kinds and Tools are empty for all.
	Kinds, Tools []string
	// Backlog is the most events that wait for it.
	Backlog int
}

// Wants reports whether an event is one for the subscription.
func (s *Subscription) Wants(kind, tool string) bool {
	return (s.Kinds == nil || slices.Contains(s.Kinds, kind)) && (s.Tools == nil || slices.Contains(s.Tools, tool))
}

// AgentOf is the program behind a requester, or nil. A hook counts as an agent that has only a channel.
func (c *Catalog) AgentOf(platform, name string) *Agent {
	if platform != HookPlatform {
		return c.Agents[name]
	}
	if hook := c.Hooks[name]; hook != nil {
		return &Agent{Name: name, Channel: hook.Channel}
	}
	return nil
}
