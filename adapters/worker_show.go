package adapters

import (
	"context"
	"fmt"

	"github.com/countersign-bot/countersign/adapters/internal/control"
	"github.com/countersign-bot/countersign/adapters/internal/inbox"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

// messagesAtOnce is how much of a long request one press shows.
const messagesAtOnce = 5

// show answers a call that changes nothing in the engine. What it reads of a card is never stored.
func (w *worker) show(ctx context.Context, j job) error {
	switch j.Call {
	case callHome:
		return w.outbox.showHome(ctx, j.Event)
	case callPending:
		return w.showPending(ctx, j)
	case callTurn, callTick:
		return w.redrawMenu(ctx, j)
	case callSnapshot, callFull, callReveal:
		return w.showConfirmation(ctx, j)
	}
	// A newer replica may know it.
	return fmt.Errorf("unknown call %q", j.Call)
}

func (w *worker) say(ctx context.Context, j job) error {
	l := w.layout.to(j)
	message := l.message(l.sentence(j.Says.OrText(j.Text)))
	if j.Draft != "" {
		message.Buttons = []Button{l.reopenButton(j.Offers.OrText(j.Label), j.Draft, j.Page)}
	}
	// To those watching, a mention with no answer would look like a dead bot.
	if j.Event.Unreadable {
		_, err := w.outbox.send(ctx, outgoing{layout: l, key: digest(j.Call, j.Event.ID), to: j.Event, audiences: publicAudiences, messages: []Message{message}})
		return err
	}
	return w.outbox.sendPrivate(ctx, j, message)
}

// showPending lists what comes after the cursor that is j's target.
func (w *worker) showPending(ctx context.Context, j job) error {
	read := func(cursor string) (core.Inbox, error) {
		return inbox.Read(ctx, w.engine, j.Event.caller(w.name), cursor, w.layout.listedAtOnce())
	}
	page, err := read(j.Target)
	if err == nil && j.Target != "" && len(page.Waiting)+len(page.Asked) == 0 {
		page, err = read("") // The rest has been decided since, which does not make the inbox empty.
	}
	if err != nil {
		return err
	}
	return w.outbox.sendPrivate(ctx, j, w.layout.to(j).pending(page))
}

func (w *worker) showConfirmation(ctx context.Context, j job) error {
	read, verb := w.engine.Confirmation, control.Full
	if j.Call == callReveal {
		read, verb = w.engine.Reveal, control.Reveal
	}
	result, err := read(ctx, core.ConfirmationRequest{Caller: j.Event.caller(w.name), Confirmation: j.Target})
	switch {
	case err != nil:
		return err
	case result.Confirmation == nil || j.Call == callReveal && result.Error != nil:
		return w.outbox.sendPrivate(ctx, j, w.layout.in(result.Language).message(partBlocks(textParts(result))...))
	case j.Call == callSnapshot:
		return w.outbox.sendPrivate(ctx, j, w.layout.snapshot(result.Confirmation))
	}
	// One more than is shown tells whether it goes on.
	parts := w.layout.wholeCard(result.Confirmation, (j.Page+1)*messagesAtOnce+1)
	parts = parts[min(j.Page*messagesAtOnce, len(parts)-1):]
	if len(parts) > messagesAtOnce {
		parts = parts[:messagesAtOnce]
		more := control.ID{Verb: verb, Target: j.Target, Page: j.Page + 1}
		parts[messagesAtOnce-1].Buttons = []Button{w.layout.in(result.Confirmation.Language).button(more, messages.ButtonReadOn, "")}
	}
	return w.outbox.sendPrivate(ctx, j, parts...)
}
