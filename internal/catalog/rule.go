package catalog

import (
	"slices"
	"time"

	"github.com/countersign-bot/countersign/internal/expr"
)

// Rule demands votes, or with Deny refuses, while its condition holds.
type Rule struct {
	// Number counts from 1, among the tool's rules or, if BotWide, among the top-level ones.
	Number  int
	BotWide bool
	When    *expr.Template
	// Otherwise holds only where none of the tool's other approving rules does.
	Otherwise bool
	Deny      *expr.Template

	// Stage counts from 1.
	Stage          int
	Approvers      []string
	People         *expr.Template
	Quorum         int
	AllowRequester bool
	Escalate       Escalation
	// Channel is where the card goes, or empty. All that apply to one tool share a platform.
	Channel Ref

	// Why stands in for the words of When on a card.
	Why    *expr.Template
	Notify Notify
	Remind time.Duration
}

// AlwaysApproves reports that, with this rule, no request is left to its requester alone.
func (r Rule) AlwaysApproves() bool { return r.Deny == nil && r.When == nil }

// Escalation lets further roles vote, some time after a stage has opened. It is a stored format.
type Escalation struct {
	After time.Duration `json:"after"`
	To    []string      `json:"to"`
}

// Notify is how approvers are told. Empty leaves it to where the card is.
type Notify string

// The ways to tell approvers.
const (
	NotifyMention Notify = "mention"
	NotifyDirect  Notify = "direct"
	NotifyNone    Notify = "none"
)

// RulesOf are all that apply to a tool: its own, and then the top-level ones. A read has none.
func (c *Catalog) RulesOf(tool *Tool) []Rule {
	if tool.Effect == Read {
		return nil
	}
	return slices.Concat(tool.Approval.Rules, c.Rules)
}
