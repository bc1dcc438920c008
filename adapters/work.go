package adapters

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/state"
)

func (b *bridge) handleEvent(ctx context.Context, job state.Job, attempt int) error {
	var t task
	if err := b.open(job.Payload, job.Queue, &t); err != nil {
		return b.rescheduled(err, "could not read an event", "attempt", attempt)
	}
	return b.rescheduled(b.perform(ctx, t, attempt), "could not handle an event", "event", t.Event.ID, "attempt", attempt)
}

// rescheduled tells the queue what to do about a job's error.
func (b *bridge) rescheduled(err error, what string, attributes ...any) error {
	if err == nil {
		return nil
	}
	if limited, ok := errors.AsType[*RateLimitError](err); ok {
		return state.Later{Wait: max(limited.Wait, 50*time.Millisecond)}
	}
	if errors.Is(err, core.ErrOutdated) {
		// A replica with the newer configuration will take it, or this one once it has reloaded.
		return state.Later{Wait: time.Second}
	}
	if permanent, ok := errors.AsType[*PermanentError](err); ok {
		b.log.Error(what, append(attributes, "error", err, "advice", permanent.Advice)...)
		return nil
	}
	b.log.Warn(what, append(attributes, "error", err)...)
	return err
}

func isPermanent(err error) bool {
	_, permanent := errors.AsType[*PermanentError](err)
	return permanent
}

func (b *bridge) giveUpEvent(ctx context.Context, job state.Job) {
	var t task
	err := b.open(job.Payload, job.Queue, &t)
	b.log.Error("an event kept failing and was set aside", "event", t.Event.ID, "call", t.Call)
	if err == nil && t.Call != callSay && t.Call != callHome {
		const text = "Something went wrong on my side and I could not finish that. Check what is pending before you ask again."
		_, err = b.enqueue(ctx, digest("set aside", t.Event.ID), t.saying(text))
	}
	if err != nil {
		b.log.Error("could not tell the sender", "event", t.Event.ID, "error", err)
	}
}

// perform is safe to repeat: the engine knows the event's id, and posts have keys.
func (b *bridge) perform(ctx context.Context, t task, attempt int) error {
	switch t.Call {
	case "":
		return nil
	case callSay:
		return b.say(ctx, t)
	}
	if resolver, ok := b.platform.(Resolver); ok {
		resolved, err := bounded(ctx, func(ctx context.Context) (Event, error) { return resolver.Resolve(ctx, t.Event) })
		if isPermanent(err) {
			return errors.Join(b.say(ctx, t.saying("I could not check who you are, so I did nothing. Please tell whoever runs this bot.")), err)
		}
		if err != nil || resolved.Kind == "" {
			return err
		}
		t.Event = resolved
	}
	if !t.Call.onCard() && !t.Call.inConversation() {
		return b.show(ctx, t)
	}
	if t.Event.Overheard && t.Call == callChat {
		if hear, err := b.overhear(ctx, &t); !hear {
			return err
		}
	}
	defer b.showProgress(ctx, t, attempt)()
	_, err := b.callEngine(ctx, t)
	return err
}

// callEngine has the engine queue its result, in the transaction that changes the state.
func (b *bridge) callEngine(ctx context.Context, t task) (core.Result, error) {
	origin := t
	origin.Text, origin.Typed = "", nil
	caller := b.caller(t.Event)
	caller.RequestID, caller.ReplyTo = t.Event.ID, string(encode(origin))
	if t.Call.onPrompt() {
		caller = anywhere(caller)
	}
	switch engine := b.engine; t.Call {
	case callChat:
		return engine.Chat(ctx, core.ChatRequest{Caller: caller, Text: t.Text})
	case callHelp:
		return engine.Help(ctx, caller)
	case callInvoke:
		return engine.Invoke(ctx, core.InvokeRequest{Caller: caller, Tool: t.Target, Typed: t.Typed})
	case callConnect:
		return engine.Connect(ctx, core.CredentialRequest{Caller: caller, API: t.Target, Token: t.token})
	case callDisconnect:
		return engine.Disconnect(ctx, core.CredentialRequest{Caller: caller, API: t.Target})
	case callAnswer:
		return engine.Answer(ctx, core.AnswerRequest{Caller: caller, Form: t.Target, Typed: t.Typed})
	case callSelect:
		return engine.Select(ctx, core.SelectRequest{Caller: caller, Selection: t.Target, Option: t.Text})
	case callSearch:
		return engine.Search(ctx, core.SearchRequest{Caller: caller, Selection: t.Target, Query: t.Text})
	case callBack:
		return engine.Back(ctx, core.PromptRequest{Caller: caller, ID: t.Target})
	case callCancel, callDrop:
		return engine.Cancel(ctx, core.CancelRequest{Caller: caller, Prompt: t.Target})
	case callWithdraw:
		return engine.Cancel(ctx, core.CancelRequest{Caller: caller, Confirmation: t.Target})
	case callApprove, callSure:
		return engine.Confirm(ctx, core.ConfirmRequest{Caller: caller, Confirmation: t.Target, Destructive: t.Call == callSure})
	case callReject:
		return engine.Reject(ctx, core.RejectRequest{Caller: caller, Confirmation: t.Target, Reason: t.Text})
	case callEdit:
		return engine.Edit(ctx, core.EditRequest{Caller: caller, Confirmation: t.Target, Typed: t.Typed})
	case callSettle:
		return engine.Settle(ctx, core.SettleRequest{Caller: caller, Confirmation: t.Target, Outcome: core.State(t.Text)})
	case callRetry:
		return engine.Retry(ctx, core.ConfirmationRequest{Caller: caller, Confirmation: t.Target})
	}
	return core.Result{}, fmt.Errorf("unknown call %q", t.Call)
}
