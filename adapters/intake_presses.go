package adapters

import (
	"context"

	"github.com/countersign-bot/countersign/adapters/internal/control"
	"github.com/countersign-bot/countersign/adapters/internal/units"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

// decisions are the buttons of a card that need nothing but the press.
var decisions = map[control.Verb]job{
	control.Approve:   {Call: callApprove},
	control.Sure:      {Call: callSure},
	control.Reject:    {Call: callReject},
	control.Withdraw:  {Call: callWithdraw},
	control.Stop:      {Call: callStop},
	control.Undo:      {Call: callUndo},
	control.Undone:    {Call: callSettleUndo, Text: string(core.StateSucceeded)},
	control.NotUndone: {Call: callSettleUndo, Text: string(core.StateFailed)},
	control.Retry:     {Call: callRetry},
	control.Happened:  {Call: callSettle, Text: string(core.StateSucceeded)},
	control.DidNot:    {Call: callSettle, Text: string(core.StateFailed)},
}

func (in *intake) planPress(ctx context.Context, event Event) (plan, error) {
	id, _ := control.Parse(event.Control)
	j := newJob(event)
	j.Page, j.Pressed = id.Page, &pressed{Message: event.Message, Snapshot: id.Snapshot}
	if event.Private {
		j.Pressed.Interaction = event.Interaction
	}
	if decision, ok := decisions[id.Verb]; ok {
		j.Text = decision.Text
		return queued(j.calling(decision.Call, id.Target))
	}
	switch id.Verb {
	case control.Offer:
		return queued(j.calling(callOffer, id.Target))
	case control.NextPage:
		return queued(j.calling(callMore, id.Target))
	case control.Export:
		return queued(j.calling(callExport, id.Target))
	case control.Reason:
		return in.planReason(ctx, j.calling(callReject, id.Target))
	case control.Override:
		return in.planReason(ctx, j.calling(callOverride, id.Target))
	case control.Show:
		return immediate(j.calling(callSnapshot, id.Target))
	case control.Edit:
		return in.planEdit(ctx, j.calling(callEdit, id.Target))
	case control.Reveal:
		return immediate(j.calling(callReveal, id.Target))
	case control.Full:
		return immediate(j.calling(callFull, id.Target))
	case control.MoreListed:
		return immediate(j.calling(callPending, id.Target))
	case control.OpenListed:
		if listed, ok := control.Parse(control.ID{Verb: id.Verb, Target: event.Option}.String()); ok {
			return immediate(j.calling(callSnapshot, listed.Target))
		}
	case control.Reopen:
		return in.planReopen(ctx, j, id)
	case control.Pick, control.Tick, control.PickTicked, control.PickAll, control.Turn, control.Search, control.Back, control.Cancel, control.Answer:
		return in.planPrompt(ctx, j, id, event)
	}
	return immediate(j.saying(messages.ChatNoLongerWorks))
}

func (in *intake) planEdit(ctx context.Context, j job) (plan, error) {
	result, err := in.engine.EditForm(ctx, core.ConfirmationRequest{Caller: j.Event.caller(in.name), Confirmation: j.Target})
	if err != nil || result.Form == nil || len(result.Form.Fields) == 0 {
		return refusal(j, result, err)
	}
	return in.openForm(ctx, j.about(result.Language), *result.Form, messages.ButtonSave)
}

// planReason asks why a card is rejected or overridden.
func (in *intake) planReason(ctx context.Context, j job) (plan, error) {
	// With no user, no role is looked up in the time that the platform allows for a form.
	result, err := in.engine.Confirmation(ctx, core.ConfirmationRequest{Caller: core.Caller{Locale: j.Event.From.Locale}, Confirmation: j.Target})
	if err != nil || result.Confirmation == nil {
		return refusal(j, result, err)
	}
	if j = j.about(result.Confirmation.Language); j.Call == callReject {
		return in.openForm(ctx, j, in.layout.to(j).reasonForm(), messages.ButtonReject)
	}
	return in.openForm(ctx, j, in.layout.to(j).overrideForm(result.Confirmation.Destructive), messages.ButtonOverride)
}

// planPrompt refuses at once anyone who was not asked, and a prompt that is over.
func (in *intake) planPrompt(ctx context.Context, j job, id control.ID, event Event) (plan, error) {
	result, err := promptByID(ctx, in.engine, j.Event.caller(in.name), id.Target)
	if err != nil || result.Error != nil {
		return refusal(j, result, err)
	}
	j = j.about(result.Language)
	l := in.layout.to(j)
	j.Pressed.Question = units.Cut(l.answer(result, menuView{}, "").question, maxQuestion)
	switch {
	case id.Verb == control.Cancel:
		return queued(j.calling(callDrop, id.Target))
	case id.Verb == control.Back:
		return queued(j.calling(callBack, id.Target))
	case id.Verb == control.Answer && result.Form != nil && len(result.Form.Fields) > 0:
		return in.openForm(ctx, j.calling(callAnswer, id.Target), *result.Form, messages.ButtonContinue)
	case id.Verb == control.Answer || result.Selection == nil:
		return immediate(j.saying(messages.ChatNoLongerWorks))
	case id.Verb == control.Turn && result.Selection.Many > 0: // It must not overtake a tick.
		return queued(j.calling(callTurn, id.Target))
	case id.Verb == control.Turn:
		return immediate(j.calling(callTurn, id.Target))
	case id.Verb == control.Search:
		return in.openForm(ctx, j.calling(callSearch, id.Target), l.searchForm(result.Selection.Query), messages.ButtonSearch)
	case id.Verb == control.Tick:
		if j.Options = event.Options; !in.layout.limits.MultipleChoice {
			j.Options = []string{event.Option}
		}
		return queued(j.calling(callTick, id.Target))
	case id.Verb == control.PickTicked:
		return queued(j.calling(callSelectTicked, id.Target))
	case id.Verb == control.PickAll && result.Selection.All != "":
		j.Text, j.Pressed.Picked = result.Selection.All, l.say(messages.ButtonAll(len(result.Selection.Options)))
		return queued(j.calling(callSelect, id.Target))
	}
	for _, offered := range result.Selection.Options {
		if offered.ID == event.Option {
			j.Text, j.Pressed.Picked = offered.ID, l.label(offered.Label)
			return queued(j.calling(callSelect, id.Target))
		}
	}
	return immediate(j.saying(messages.MenuOptionGone))
}
