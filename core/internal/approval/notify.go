package approval

import (
	"cmp"
	"slices"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// Who is told follows from how a record has changed, and not from the event, so no way to a stage or an end forgets it.

// followStages asks those whose turn has come, and keeps timers only for the rules that are awaited.
func (t *transition) followStages(before []int) {
	now := t.awaited()
	for _, i := range before {
		if !slices.Contains(now, i) {
			t.clearTimer(Reminder, i)
			t.clearTimer(Escalation, i)
		}
	}
	opened := slices.DeleteFunc(slices.Clone(now), func(i int) bool { return slices.Contains(before, i) })
	if len(opened) == 0 {
		return
	}
	// A stage that is closed again starts afresh when it opens.
	stage := t.Rules[opened[0]].Stage()
	t.status.Escalated = slices.DeleteFunc(t.status.Escalated, func(i int) bool { return t.Rules[i].Stage() > stage })
	var asked []Rule
	for _, i := range opened {
		rule := t.RulesNow()[i]
		if asked = append(asked, rule); rule.Remind > 0 {
			t.setTimer(Reminder, i, t.now.Add(rule.Remind))
		}
		if rule.Escalate.After > 0 && !slices.Contains(t.status.Escalated, i) {
			t.setTimer(Escalation, i, t.now.Add(rule.Escalate.After))
		}
	}
	t.emit(TellApprovers{Rules: asked, Says: messages.YourTurn(askerName(t.Requester), t.Summary)})
}

// askAgentsPerson tells the person whom an agent acts for, where theirs is the approval that is needed.
func (t *transition) askAgentsPerson() {
	if t.Requester.Agent != "" && t.NeedsRequester() {
		own := Rule{People: []Person{{catalog.Ref(t.Requester.Identity()), t.Requester.DisplayName()}}, AllowRequester: true}
		t.emit(TellApprovers{Rules: []Rule{own}, Says: messages.YourTurn(askerName(t.Requester), t.Summary)})
	}
}

func askerName(asker state.Party) string { return cmp.Or(asker.Agent, asker.DisplayName()) }

// remind counts the next reminder from now, so that an outage does not end in a flood of them.
func (t *transition) remind() {
	var rules []Rule
	for _, i := range t.takeDue(Reminder) {
		rules = append(rules, t.RulesNow()[i])
		t.setTimer(Reminder, i, t.now.Add(t.Rules[i].Remind))
	}
	if rules != nil {
		t.emit(TellApprovers{Rules: rules, Says: messages.StillYourTurn(askerName(t.Requester), t.Summary), Again: true})
	}
}

func (t *transition) escalate() {
	var first, next []Rule
	for _, i := range t.takeDue(Escalation) {
		rule := t.Rules[i]
		first = append(first, rule)
		t.status.Escalated = append(t.status.Escalated, i)
		t.audit(auditEscalated, nil, AuditDetail{Rules: []Rule{rule.Escalated()}})
		rule.Roles, rule.People = rule.Escalate.To, nil
		next = append(next, rule)
	}
	if next != nil {
		t.emit(TellApprovers{Rules: next, Except: first, Says: messages.EscalatedToYou(askerName(t.Requester), t.Summary)})
	}
}

// takeDue clears the timers of a kind that are due, and returns their rules as far as those are awaited.
func (t *transition) takeDue(kind state.TimerKind) (rules []int) {
	for _, timer := range slices.Clone(t.status.Timers) {
		if timer.Kind == kind && !timer.At.After(t.now) {
			if t.clearTimer(kind, timer.Step); slices.Contains(t.awaited(), timer.Step) {
				rules = append(rules, timer.Step)
			}
		}
	}
	return rules
}

func (t *transition) tellRequester(before state.Phase) {
	summary, by := cmp.Or(t.Summary, t.Tool), t.status.DecidedBy
	var says messages.Message
	told, _ := Find[TellRequester](t.effects)
	switch phase := t.status.Phase; {
	case told.Urgent || phase == before || phase == state.Executing:
		return
	case phase == state.Unknown:
		t.emit(TellRequester{Says: messages.Labelled(summary, t.Note()), Urgent: true})
		return
	case phase == state.Rejected && by != nil:
		says = messages.Lines(messages.ToldRejected(by.DisplayName(), summary), t.Note())
	case phase == state.Superseded && by != nil:
		says = messages.ToldEdited(by.DisplayName(), summary)
	case phase == state.Expired:
		says = messages.Lines(messages.ToldExpired(summary), t.Note())
	case phase.EndedUnsent():
		says = messages.Lines(messages.ToldClosed(summary), t.Note())
	case before == state.Executing || phase == state.Scheduled:
		var names []messages.Message
		for _, vote := range t.status.Votes {
			names = append(names, messages.Text(vote.By.DisplayName()))
		}
		says = messages.Lines(messages.ToldApproved(messages.And(names...), summary), t.Note())
		if phase == state.Scheduled {
			says = messages.Lines(says, messages.WillBeSentOnTime)
		}
	default:
		says = messages.Labelled(summary, t.Note())
	}
	t.emit(TellRequester{Says: says})
}
