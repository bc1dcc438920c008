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
func (b *bridge) show(ctx context.Context, t task) error {
	switch t.Call {
	case callHome:
		return b.showHome(ctx, t.Event)
	case callPending:
		inbox, err := b.engine.Inbox(ctx, b.caller(t.Event))
		if err != nil {
			return err
		}
		return b.whisper(ctx, t, b.layout.pending(inbox, t.Page))
	case callTurn:
		return b.turnPage(ctx, t)
	case callSnapshot, callFull, callReveal:
		return b.showConfirmation(ctx, t)
	}
	// A newer replica may know it.
	return fmt.Errorf("unknown call %q", t.Call)
}

func (b *bridge) say(ctx context.Context, t task) error {
	message := b.layout.message(paragraph(t.Text))
	if t.Draft != "" {
		message.Buttons = []Button{reopenButton(t.Label, t.Draft, t.Page)}
	}
	// To those watching, a mention with no answer would look like a dead bot.
	if t.Event.Unreadable {
		_, err := b.send(ctx, outgoing{key: digest(t.Call, t.Event.ID), to: t.Event, ways: openly, messages: []Message{message}})
		return err
	}
	return b.whisper(ctx, t, message)
}

func reopenButton(label, draft string, page int) Button {
	return Button{ID: control.ID{Verb: control.Reopen, Target: draft, Page: page}.String(), Label: label, Style: StylePrimary}
}

// whisper answers a task so that only its sender sees.
func (b *bridge) whisper(ctx context.Context, t task, messages ...Message) error {
	_, err := b.send(ctx, outgoing{
		key: digest(t.Call, t.Event.ID), to: t.Event, ways: privately(t.Event), messages: messages,
		expendable: t.Event.Kind == EventPress,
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

func (b *bridge) turnPage(ctx context.Context, t task) error {
	result, err := b.prompt(ctx, t.Event, t.Target)
	if err != nil {
		return err
	}
	if result.Selection == nil {
		return b.say(ctx, t.saying(noLongerWorks))
	}
	messages := b.layout.answer(result, t.Page, addressee(t.Event)).messages
	page := messages[len(messages)-1]
	if err := b.replace(ctx, t.pressedRef(), page); err == nil || unlessFutile(err) != nil {
		return err
	}
	// The menu cannot be changed, but its other pages can still be shown.
	return b.whisper(ctx, t, page)
}

func (b *bridge) showConfirmation(ctx context.Context, t task) error {
	read, verb := b.engine.Confirmation, control.Full
	if t.Call == callReveal {
		read, verb = b.engine.Reveal, control.Reveal
	}
	result, err := read(ctx, core.ConfirmationRequest{Caller: b.caller(t.Event), Confirmation: t.Target})
	switch {
	case err != nil:
		return err
	case result.Confirmation == nil || t.Call == callReveal && result.Error != nil:
		return b.whisper(ctx, t, b.layout.message(partBlocks(spoken(result))...))
	case t.Call == callSnapshot:
		return b.whisper(ctx, t, b.layout.snapshot(result.Confirmation))
	}
	messages := b.layout.wholeCard(result.Confirmation)
	messages = messages[min(t.Page*messagesAtOnce, len(messages)-1):]
	if len(messages) > messagesAtOnce {
		messages = messages[:messagesAtOnce]
		more := control.ID{Verb: verb, Target: t.Target, Page: t.Page + 1}
		messages[messagesAtOnce-1].Buttons = []Button{{ID: more.String(), Label: "Read on"}}
	}
	return b.whisper(ctx, t, messages...)
}
