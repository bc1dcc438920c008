package adapters

import (
	"context"

	"github.com/countersign-bot/countersign/adapters/internal/control"
	"github.com/countersign-bot/countersign/adapters/internal/units"
	"github.com/countersign-bot/countersign/core"
)

const (
	reasonField = "reason"
	queryField  = "query"
	// mostQuestion bounds what is kept of a question, for showing once it is answered.
	mostQuestion = 1000
)

// decisions are the buttons of a card that need nothing but the press.
var decisions = map[control.Verb]task{
	control.Approve:  {Call: callApprove},
	control.Sure:     {Call: callSure},
	control.Reject:   {Call: callReject},
	control.Withdraw: {Call: callWithdraw},
	control.Retry:    {Call: callRetry},
	control.Happened: {Call: callSettle, Text: string(core.StateSucceeded)},
	control.DidNot:   {Call: callSettle, Text: string(core.StateFailed)},
}

func (b *bridge) planPress(ctx context.Context, event Event) (plan, error) {
	id, _ := control.Parse(event.Control)
	t := newTask(event)
	t.Page, t.Pressed = id.Page, &pressed{Message: event.Message, Snapshot: id.Snapshot}
	if event.Private {
		t.Pressed.Interaction = event.Interaction
	}
	if decision, ok := decisions[id.Verb]; ok {
		t.Text = decision.Text
		return queued(t.calling(decision.Call, id.Target))
	}
	switch id.Verb {
	case control.Reason:
		return b.planReason(ctx, t.calling(callReject, id.Target))
	case control.Edit:
		return b.planEdit(ctx, t.calling(callEdit, id.Target))
	case control.Reveal:
		return atOnce(t.calling(callReveal, id.Target))
	case control.Full:
		return atOnce(t.calling(callFull, id.Target))
	case control.MoreListed:
		return atOnce(t.calling(callPending, ""))
	case control.OpenListed:
		if listed, ok := control.Parse(control.ID{Verb: id.Verb, Target: event.Option}.String()); ok {
			return atOnce(t.calling(callSnapshot, listed.Target))
		}
	case control.Reopen:
		return b.planReopen(ctx, t, id)
	case control.Pick, control.Turn, control.Search, control.Back, control.Cancel, control.Answer:
		return b.planPrompt(ctx, t, id, event.Option)
	}
	return atOnce(t.saying(noLongerWorks))
}

func (b *bridge) planReason(ctx context.Context, t task) (plan, error) {
	return b.openForm(ctx, t, core.Form{Title: "Reject with reason", Fields: []core.Field{{
		Name: reasonField, Title: "Reason", Kind: core.FieldText, MaxLength: 500, Description: "Everyone who sees the card can read it.",
	}}}, "Reject")
}

func (b *bridge) planEdit(ctx context.Context, t task) (plan, error) {
	result, err := b.engine.EditForm(ctx, core.ConfirmationRequest{Caller: b.caller(t.Event), Confirmation: t.Target})
	if err != nil || result.Form == nil || len(result.Form.Fields) == 0 {
		return refusal(t, result, err)
	}
	return b.openForm(ctx, t, *result.Form, "Save")
}

// planPrompt refuses at once anyone who was not asked, and a prompt that is over.
func (b *bridge) planPrompt(ctx context.Context, t task, id control.ID, option string) (plan, error) {
	result, err := b.prompt(ctx, t.Event, id.Target)
	if err != nil || result.Error != nil {
		return refusal(t, result, err)
	}
	t.Pressed.Question = units.Cut(b.layout.answer(result, 0, "").question, mostQuestion)
	switch {
	case id.Verb == control.Cancel:
		return queued(t.calling(callDrop, id.Target))
	case id.Verb == control.Back:
		return queued(t.calling(callBack, id.Target))
	case id.Verb == control.Answer && result.Form != nil && len(result.Form.Fields) > 0:
		return b.openForm(ctx, t.calling(callAnswer, id.Target), *result.Form, "Continue")
	case id.Verb == control.Answer || result.Selection == nil:
		return atOnce(t.saying(noLongerWorks))
	case id.Verb == control.Turn:
		return atOnce(t.calling(callTurn, id.Target))
	case id.Verb == control.Search:
		return b.openForm(ctx, t.calling(callSearch, id.Target), core.Form{Title: "Search", Fields: []core.Field{{
			Name: queryField, Title: "Search for", Kind: core.FieldText, MaxLength: 100,
			Description: "Leave blank to list everything.", Value: result.Selection.Query,
		}}}, "Search")
	}
	for _, offered := range result.Selection.Options {
		if offered.ID == option {
			t.Text, t.Pressed.Picked = option, b.layout.label(offered.Label)
			return queued(t.calling(callSelect, id.Target))
		}
	}
	return atOnce(t.saying("That is no longer on the menu."))
}

func (b *bridge) prompt(ctx context.Context, event Event, id string) (core.Result, error) {
	return b.engine.Prompt(ctx, core.PromptRequest{Caller: anywhere(b.caller(event)), ID: id})
}
