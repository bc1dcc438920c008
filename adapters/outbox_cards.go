package adapters

import (
	"context"
	"errors"
	"fmt"

	"github.com/countersign-bot/countersign/adapters/internal/control"
	"github.com/countersign-bot/countersign/adapters/internal/inbox"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// cardKey has the form by which a store keeps the note for as long as the card can change.
func cardKey(delivery state.Delivery) string {
	return fmt.Sprintf("card:%s:%d", delivery.Card, delivery.Copy)
}

// deliverCard makes one copy of a card show the current state, so it is safe to repeat.
func (o *outbox) deliverCard(ctx context.Context, delivery state.Delivery, attempt state.Attempt) error {
	// Everyone sees this card, so it is read with no caller and offers what anyone can do.
	result, err := o.engine.Confirmation(ctx, core.ConfirmationRequest{Confirmation: string(delivery.Card)})
	if err != nil || result.Confirmation == nil {
		return err
	}
	key, place, card := cardKey(delivery), placeOf(delivery.Place), o.layout.card(result.Confirmation)
	var note postNote
	if err := o.notes.load(ctx, key, &note); err != nil {
		return err
	}
	note.expect(opening{AudienceEveryone, control.ID{Verb: control.Approve, Target: string(delivery.Card)}.String()}, attempt)
	post := Post{Place: place, Audience: AudienceEveryone, Message: card}
	// A post that an earlier try made may show an earlier state, so it is updated too.
	if err := o.postOnce(ctx, key, &note, post); err != nil || note.Shows == digest(card) {
		return err
	}
	switch err := o.update(ctx, Ref{Place: place, ID: note.ID}, card); {
	case errors.Is(err, ErrMessageGone):
		return o.postOnce(ctx, key, &postNote{Round: note.Round + 1}, post)
	case err != nil:
		return err
	}
	note.Shows = digest(card)
	return o.notes.save(ctx, key, &note)
}

// reportUnposted tells the requester, once, that a card which waits for people is not
// there for them to see. The confirmation stays open.
func (o *outbox) reportUnposted(ctx context.Context, delivery state.Delivery, advice string) error {
	var note postNote
	if err := o.notes.load(ctx, cardKey(delivery), &note); err != nil || note.Done {
		return err
	}
	loaded, err := o.store.Load(ctx, state.Query{Confirmation: delivery.Card})
	if err != nil || loaded.Confirmation == nil || loaded.Confirmation.Status.Phase != state.Pending {
		return err
	}
	requester := loaded.Confirmation.Requester
	queue := state.DeliveryQueue(requester.Platform)
	if requester.Platform != o.name {
		if worked, err := o.store.Worked(ctx, queue); err != nil || !worked {
			return err
		}
	}
	words := messages.CardUnposted
	if delivery.Place.Approvers {
		words = messages.CardUnpostedForApprovers
	}
	text := messages.Lines(words, messages.Text(advice)).String()
	key := digest("unposted", delivery.Card, delivery.Copy)
	_, err = o.store.Enqueue(ctx, state.Job{Queue: queue, ID: key, Payload: o.keys.SealJSON(state.Delivery{
		Place:  state.Place{Platform: requester.Platform, Workspace: requester.Workspace, Channel: requester.Channel, Thread: requester.Thread},
		Key:    key,
		To:     requester,
		Result: encode(core.Result{Status: core.StatusReplied, Text: text, Private: true}),
	}, queue)})
	return err
}

// refreshPressedCard updates what the engine does not know of: the bot's own page,
// a card shown in private, and the question before a destructive tool.
func (o *outbox) refreshPressedCard(ctx context.Context, r reply) error {
	j := r.origin
	if j.Event.Home {
		return o.showHome(ctx, j.Event)
	}
	if j.Pressed == nil || !j.Pressed.Snapshot && j.Call != callSure {
		return nil
	}
	// Only the presser sees a snapshot, so it offers what they can do.
	result, err := o.engine.Confirmation(ctx, core.ConfirmationRequest{Caller: j.Event.caller(o.name), Confirmation: j.Target})
	switch {
	case err != nil || result.Confirmation == nil:
		return err
	case j.Call == callSure:
		return o.updateIfPossible(ctx, j.pressedRef(), o.layout.message(summaryBlock(result.Confirmation), statusBlock(result.Confirmation)))
	}
	return o.updateIfPossible(ctx, j.pressedRef(), o.layout.snapshot(result.Confirmation))
}

func (o *outbox) showHome(ctx context.Context, event Event) error {
	home, ok := o.platform.(HomePlatform)
	if !ok {
		return nil
	}
	page, err := inbox.Read(ctx, o.engine, event.caller(o.name), "", homeCards)
	if err != nil {
		return err
	}
	return withTimeout(ctx, o.clock, func(ctx context.Context) error {
		return home.ShowHome(ctx, event.Place.Workspace, event.From.User, o.layout.home(page))
	})
}
