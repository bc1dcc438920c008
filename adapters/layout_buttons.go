package adapters

import (
	"github.com/countersign-bot/countersign/adapters/internal/control"
	"github.com/countersign-bot/countersign/adapters/internal/display"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

// cardButtons draws the actions that the engine lists, and leaves out any that it does not know.
func (l layout) cardButtons(c *core.Confirmation, shortened, snapshot bool) []Button {
	var buttons []Button
	add := func(verb control.Verb, label messages.Message, style ButtonStyle) {
		buttons = append(buttons, l.button(control.ID{Verb: verb, Target: c.ID, Snapshot: snapshot}, label, style))
	}
	for _, action := range c.Actions {
		switch action {
		case core.ActionApprove:
			style := StylePrimary
			if c.Destructive {
				style = StyleDanger
			}
			add(control.Approve, messages.ButtonApprove, style)
		case core.ActionReject:
			add(control.Reject, messages.ButtonReject, "")
			add(control.Reason, messages.ButtonRejectWithReason, "")
		case core.ActionEdit:
			add(control.Edit, messages.ButtonEdit, "")
		case core.ActionWithdraw:
			verb := control.Withdraw
			if len(c.Steps) > 0 && c.State != core.StatePending {
				verb = control.Stop
			}
			add(verb, messages.ButtonWithdraw, "")
		case core.ActionOverride:
			add(control.Override, messages.ButtonOverride, "")
		case core.ActionReveal:
			add(control.Reveal, messages.ButtonReveal, "")
		case core.ActionSettle:
			buttons = append(buttons, l.settleButtons(c, snapshot)...)
		case core.ActionRetry:
			add(control.Retry, messages.ButtonRetry, "")
		case core.ActionUndo:
			label := messages.ButtonUndo
			if display.EndsEarly(c) {
				label = messages.ButtonEndNow
			}
			add(control.Undo, label, "")
		}
	}
	if shortened {
		add(control.Full, messages.ButtonFullRequest, "")
	}
	return buttons
}

// settleButtons name what they settle, in their labels and in their ids.
func (l layout) settleButtons(c *core.Confirmation, snapshot bool) []Button {
	part := display.Unsettled(c)
	yes, no := messages.ButtonHappened, messages.ButtonDidNotHappen
	switch {
	case part.Step > 0 && part.Undo:
		yes, no = messages.ButtonStepUndoHappened(part.Step), messages.ButtonStepUndoDidNot(part.Step)
	case part.Step > 0:
		yes, no = messages.ButtonStepHappened(part.Step), messages.ButtonStepDidNot(part.Step)
	case part.Undo:
		yes, no = messages.ButtonUndoHappened, messages.ButtonUndoDidNot
	}
	happened, didNot := control.Happened, control.DidNot
	if part.Undo {
		happened, didNot = control.Undone, control.NotUndone
	}
	return []Button{
		l.button(control.ID{Verb: happened, Target: c.ID, Page: part.Step, Snapshot: snapshot}, yes, ""),
		l.button(control.ID{Verb: didNot, Target: c.ID, Page: part.Step, Snapshot: snapshot}, no, ""),
	}
}
