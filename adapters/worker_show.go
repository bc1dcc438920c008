package adapters

import (
	"context"
	"fmt"

	"github.com/countersign-bot/countersign/adapters/internal/control"
	"github.com/countersign-bot/countersign/core"
)

// messagesAtOnce is how much of a long request one press shows.
const messagesAtOnce = 5

// show answers a call that changes nothing. What it reads is never stored.
func (b *bridge) show(ctx context.Context, j job) error {
	switch j.Call {
	case callHome:
		return b.showHome(ctx, j.Event)
	case callPending:
		inbox, err := b.engine.Inbox(ctx, b.caller(j.Event))
		if err != nil {
			return err
		}
		return b.sendPrivate(ctx, j, b.layout.pending(inbox, j.Page))
	case callTurn:
		return b.turnPage(ctx, j)
	case callSnapshot, callFull, callReveal:
		return b.showConfirmation(ctx, j)
	}
	// A newer replica may know it.
	return fmt.Errorf("unknown call %q", j.Call)
}

func (b *bridge) say(ctx context.Context, j job) error {
	message := b.layout.message(paragraph(j.Text))
	if j.Draft != "" {
		message.Buttons = []Button{reopenButton(j.Label, j.Draft, j.Page)}
	}
	// To those watching, a mention with no answer would look like a dead bot.
	if j.Event.Unreadable {
		_, err := b.send(ctx, outgoing{key: digest(j.Call, j.Event.ID), to: j.Event, audiences: publicAudiences, messages: []Message{message}})
		return err
	}
	return b.sendPrivate(ctx, j, message)
}

func reopenButton(label, draft string, page int) Button {
	return Button{ID: control.ID{Verb: control.Reopen, Target: draft, Page: page}.String(), Label: label, Style: StylePrimary}
}

// sendPrivate answers a job so that only its sender sees.
func (b *bridge) sendPrivate(ctx context.Context, j job, messages ...Message) error {
	_, err := b.send(ctx, outgoing{
		key: digest(j.Call, j.Event.ID), to: j.Event, audiences: privateAudiences(j.Event), messages: messages,
		atMostOnce: j.Event.Kind == EventPress,
	})
	return err
}

func (b *bridge) showHome(ctx context.Context, event Event) error {
	home, ok := b.platform.(HomePlatform)
	if !ok {
		return nil
	}
	inbox, err := b.engine.Inbox(ctx, b.caller(event))
	if err != nil {
		return err
	}
	return attempted(ctx, func(ctx context.Context) error {
		return home.ShowHome(ctx, event.Place.Workspace, event.From.User, b.layout.home(inbox))
	})
}

func (b *bridge) turnPage(ctx context.Context, j job) error {
	result, err := b.prompt(ctx, j.Event, j.Target)
	if err != nil {
		return err
	}
	if result.Selection == nil {
		return b.say(ctx, j.saying(noLongerWorks))
	}
	messages := b.layout.answer(result, j.Page, addresseeOf(j.Event)).messages
	page := messages[len(messages)-1]
	if err := b.replace(ctx, j.pressedRef(), page); err == nil || ifRetryable(err) != nil {
		return err
	}
	// The menu cannot be changed, but its other pages can still be shown.
	return b.sendPrivate(ctx, j, page)
}

func (b *bridge) showConfirmation(ctx context.Context, j job) error {
	read, verb := b.engine.Confirmation, control.Full
	if j.Call == callReveal {
		read, verb = b.engine.Reveal, control.Reveal
	}
	result, err := read(ctx, core.ConfirmationRequest{Caller: b.caller(j.Event), Confirmation: j.Target})
	switch {
	case err != nil:
		return err
	case result.Confirmation == nil || j.Call == callReveal && result.Error != nil:
		return b.sendPrivate(ctx, j, b.layout.message(partBlocks(textParts(result))...))
	case j.Call == callSnapshot:
		return b.sendPrivate(ctx, j, b.layout.snapshot(result.Confirmation))
	}
	messages := b.layout.wholeCard(result.Confirmation)
	messages = messages[min(j.Page*messagesAtOnce, len(messages)-1):]
	if len(messages) > messagesAtOnce {
		messages = messages[:messagesAtOnce]
		more := control.ID{Verb: verb, Target: j.Target, Page: j.Page + 1}
		messages[messagesAtOnce-1].Buttons = []Button{{ID: more.String(), Label: "Read on"}}
	}
	return b.sendPrivate(ctx, j, messages...)
}
