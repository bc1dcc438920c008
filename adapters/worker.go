package adapters

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/state"
)

func (b *bridge) handleEvent(ctx context.Context, queued state.Job, attempt int) error {
	var j job
	if err := b.open(queued.Payload, queued.Queue, &j); err != nil {
		return b.queueError(err, "could not read an event", "attempt", attempt)
	}
	return b.queueError(b.run(ctx, j, attempt), "could not handle an event", "event", j.Event.ID, "attempt", attempt)
}

// queueError tells the queue what to do about a job's error.
func (b *bridge) queueError(err error, what string, attributes ...any) error {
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

func (b *bridge) giveUpEvent(ctx context.Context, queued state.Job) {
	var j job
	err := b.open(queued.Payload, queued.Queue, &j)
	b.log.Error("an event kept failing and was set aside", "event", j.Event.ID, "call", j.Call)
	if err == nil && j.Call != callSay && j.Call != callHome {
		const text = "Something went wrong on my side and I could not finish that. Check what is pending before you ask again."
		_, err = b.enqueue(ctx, digest("set aside", j.Event.ID), j.saying(text))
	}
	if err != nil {
		b.log.Error("could not tell the sender", "event", j.Event.ID, "error", err)
	}
}

// run is safe to repeat: the engine knows the event's id, and posts have keys.
func (b *bridge) run(ctx context.Context, j job, attempt int) error {
	switch j.Call {
	case "":
		return nil
	case callSay:
		return b.say(ctx, j)
	}
	if resolver, ok := b.platform.(Resolver); ok {
		resolved, err := bounded(ctx, func(ctx context.Context) (Event, error) { return resolver.Resolve(ctx, j.Event) })
		if isPermanent(err) {
			return errors.Join(b.say(ctx, j.saying("I could not check who you are, so I did nothing. Please tell whoever runs this bot.")), err)
		}
		if err != nil || resolved.Kind == "" {
			return err
		}
		j.Event = resolved
	}
	if !j.Call.onCard() && !j.Call.inConversation() {
		return b.show(ctx, j)
	}
	if j.Event.Overheard && j.Call == callChat {
		if forEngine, err := b.checkOverheard(ctx, &j); !forEngine {
			return err
		}
	}
	defer b.showProgress(ctx, j, attempt)()
	_, err := b.callEngine(ctx, j)
	return err
}

// callEngine has the engine queue its result, in the transaction that changes the state.
func (b *bridge) callEngine(ctx context.Context, j job) (core.Result, error) {
	origin := j
	origin.Text, origin.Typed = "", nil
	caller := b.caller(j.Event)
	caller.RequestID, caller.ReplyTo = j.Event.ID, string(encode(origin))
	if j.Call.onPrompt() {
		caller = withoutChannel(caller)
	}
	switch engine := b.engine; j.Call {
	case callChat:
		return engine.Chat(ctx, core.ChatRequest{Caller: caller, Text: j.Text})
	case callHelp:
		return engine.Help(ctx, caller)
	case callInvoke:
		return engine.Invoke(ctx, core.InvokeRequest{Caller: caller, Tool: j.Target, Typed: j.Typed})
	case callConnect:
		return engine.Connect(ctx, core.CredentialRequest{Caller: caller, API: j.Target, Token: j.token})
	case callDisconnect:
		return engine.Disconnect(ctx, core.CredentialRequest{Caller: caller, API: j.Target})
	case callAnswer:
		return engine.Answer(ctx, core.AnswerRequest{Caller: caller, Form: j.Target, Typed: j.Typed})
	case callSelect:
		return engine.Select(ctx, core.SelectRequest{Caller: caller, Selection: j.Target, Option: j.Text})
	case callSearch:
		return engine.Search(ctx, core.SearchRequest{Caller: caller, Selection: j.Target, Query: j.Text})
	case callBack:
		return engine.Back(ctx, core.PromptRequest{Caller: caller, ID: j.Target})
	case callCancel, callDrop:
		return engine.Cancel(ctx, core.CancelRequest{Caller: caller, Prompt: j.Target})
	case callWithdraw:
		return engine.Cancel(ctx, core.CancelRequest{Caller: caller, Confirmation: j.Target})
	case callApprove, callSure:
		return engine.Confirm(ctx, core.ConfirmRequest{Caller: caller, Confirmation: j.Target, Destructive: j.Call == callSure})
	case callReject:
		return engine.Reject(ctx, core.RejectRequest{Caller: caller, Confirmation: j.Target, Reason: j.Text})
	case callEdit:
		return engine.Edit(ctx, core.EditRequest{Caller: caller, Confirmation: j.Target, Typed: j.Typed})
	case callSettle:
		return engine.Settle(ctx, core.SettleRequest{Caller: caller, Confirmation: j.Target, Outcome: core.State(j.Text)})
	case callRetry:
		return engine.Retry(ctx, core.ConfirmationRequest{Caller: caller, Confirmation: j.Target})
	}
	return core.Result{}, fmt.Errorf("unknown call %q", j.Call)
}
