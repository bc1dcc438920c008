package adapters

import (
	"context"
	"fmt"

	"github.com/countersign-bot/countersign/adapters/internal/display"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/state"
)

// callEngine has the engine queue its result, in the transaction that changes the state.
func (w *worker) callEngine(ctx context.Context, j job) (core.Result, error) {
	origin := j
	origin.Event, origin.Text, origin.Typed, origin.Options = j.Event.unquoted(), "", nil, nil
	caller := j.Event.caller(w.name)
	caller.RequestID, caller.ReplyTo = j.Event.ID, string(encode(origin))
	if j.Call.onPrompt() || j.Call.onList() {
		caller = withoutChannel(caller)
	}
	if !w.outbox.needsEveryReply(j) {
		ctx = state.WithoutEchoes(ctx)
	}
	switch engine := w.engine; j.Call {
	case callChat:
		return engine.Chat(ctx, core.ChatRequest{Caller: caller, Text: j.Text, Forwarded: j.Event.Forwarded, References: j.Event.References})
	case callHelp:
		return engine.Help(ctx, caller)
	case callInvoke:
		return engine.Invoke(ctx, core.InvokeRequest{Caller: caller, Tool: j.Target, Typed: j.Typed})
	case callOffer:
		return engine.Offer(ctx, core.OfferRequest{Caller: caller, Offer: j.Target})
	case callConnect:
		return engine.Connect(ctx, core.CredentialRequest{Caller: caller, API: j.Target, Token: j.token})
	case callDisconnect:
		return engine.Disconnect(ctx, core.CredentialRequest{Caller: caller, API: j.Target})
	case callAnswer:
		return engine.Answer(ctx, core.AnswerRequest{Caller: caller, Form: j.Target, Typed: j.Typed})
	case callSelect:
		return engine.Select(ctx, core.SelectRequest{Caller: caller, Selection: j.Target, Option: j.Text})
	case callSelectTicked:
		return engine.SelectMany(ctx, core.SelectManyRequest{Caller: caller, Selection: j.Target, Options: j.Options})
	case callSearch:
		return engine.Search(ctx, core.SearchRequest{Caller: caller, Selection: j.Target, Query: j.Text})
	case callBack:
		return engine.Back(ctx, core.PromptRequest{Caller: caller, ID: j.Target})
	case callMore:
		return engine.More(ctx, core.PromptRequest{Caller: caller, ID: j.Target})
	case callExport:
		return engine.Export(ctx, core.PromptRequest{Caller: caller, ID: j.Target})
	case callCancel, callDrop:
		return engine.Cancel(ctx, core.CancelRequest{Caller: caller, Prompt: j.Target})
	case callWithdraw, callStop:
		return engine.Cancel(ctx, core.CancelRequest{Caller: caller, Confirmation: j.Target})
	case callApprove, callSure:
		return engine.Confirm(ctx, core.ConfirmRequest{Caller: caller, Confirmation: j.Target, Destructive: j.Call == callSure})
	case callOverride: // Its form was the second question.
		return engine.Override(ctx, core.OverrideRequest{Caller: caller, Confirmation: j.Target, Reason: j.Text, Destructive: true})
	case callReject:
		return engine.Reject(ctx, core.RejectRequest{Caller: caller, Confirmation: j.Target, Reason: j.Text})
	case callEdit:
		return engine.Edit(ctx, core.EditRequest{Caller: caller, Confirmation: j.Target, Typed: j.Typed})
	case callSettle, callSettleUndo:
		part := display.Part{Step: j.Page, Undo: j.Call == callSettleUndo}
		return engine.Settle(ctx, part.Settling(caller, j.Target, core.State(j.Text)))
	case callUndo:
		return engine.Undo(ctx, core.ConfirmationRequest{Caller: caller, Confirmation: j.Target})
	case callRetry:
		return engine.Retry(ctx, core.ConfirmationRequest{Caller: caller, Confirmation: j.Target})
	}
	return core.Result{}, fmt.Errorf("unknown call %q", j.Call)
}
