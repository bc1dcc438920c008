package simulation

import (
	"slices"
	"strings"
	"time"
)

// The rules of the tool grant, in the checker's own words.
var (
	security = []string{"fred", "eve"}
	onCall   = "finn"
	lead     = "eve"
)

const (
	escalateAfter = 15 * time.Second
	deniedAmount  = 700
)

func (c *checker) judgeGrant(k *card, f written) {
	if f.amount == deniedAmount {
		c.report(unapproved, "%s was sent, although a rule denies it", k.id)
	}
	if slices.Contains(k.pressed["Override"], onCall) && !c.bothStages(k) {
		c.seen["overrides"]++
		return
	}
	if c.seen["writes in stages"]++; !c.bothStages(k) {
		c.report(unapproved, "%s of %s was sent without two people for its two stages: %v", k.id, k.requester, k.pressed)
	}
}

func (c *checker) bothStages(k *card) bool {
	voters := slices.DeleteFunc(slices.Clone(k.pressed["Approve"]), func(user string) bool { return user == k.requester })
	escalated := c.now.Sub(k.made) >= escalateAfter || c.lastJump.After(k.made)
	return slices.ContainsFunc(voters, func(first string) bool {
		return (slices.Contains(finance, first) || first == lead && escalated) &&
			slices.ContainsFunc(voters, func(second string) bool { return second != first && slices.Contains(security, second) })
	})
}

// Each stage's people are asked once, and so is the next line. Reminders repeat.
func (f asked) judge(c *checker) {
	k := c.cards[f.card]
	kind, _, _ := strings.Cut(f.text, ":")
	switch {
	case isAlarm(f.text):
		return
	case strings.HasPrefix(kind, "Reminder"):
		c.seen["reminders"]++
		return
	case strings.HasPrefix(kind, "Nobody has approved"):
		c.seen["escalations"]++
	}
	if slices.Contains(k.asked, f.text) && !k.restored {
		c.report(twice, "%s asked again: %q", k.id, f.text)
	}
	k.asked = append(k.asked, f.text)
}

// judgeTimers wants an escalation on a card that nobody voted on before it expired.
func (c *checker) judgeTimers(k *card, state string) {
	undisturbed := !k.restored && k.made.After(c.lastJump) && len(k.pressed["Approve"])+len(k.pressed["Override"]) == 0
	if state == "expired" && undisturbed && strings.Contains(k.texts, "/grants") && !k.escalated {
		c.report(stuck, "%s expired, and was never escalated", k.id)
	}
}
