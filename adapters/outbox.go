package adapters

import (
	"context"
	"errors"
	"fmt"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/state"
)

// handleDelivery waits hours for a platform, but only minutes for a fault of its own.
func (b *bridge) handleDelivery(ctx context.Context, queued state.Job, attempt int) error {
	err := catchPanic(func() error { return b.deliver(ctx, queued, attempt) })
	if !errors.Is(err, errPanic) {
		return err
	}
	b.log.Error("could not deliver", "attempt", attempt, "error", err)
	if attempt < b.timing.eventAttempts {
		return err
	}
	b.giveUpDelivery(ctx, queued)
	return nil
}

func (b *bridge) deliver(ctx context.Context, queued state.Job, attempt int) error {
	var delivery state.Delivery
	if err := b.open(queued.Payload, queued.Queue, &delivery); err != nil {
		return b.queueError(err, "could not read a delivery", "attempt", attempt)
	}
	if delivery.Card == "" {
		return b.queueError(b.deliverReply(ctx, delivery), "could not deliver a reply", "channel", delivery.Place.Channel, "attempt", attempt)
	}
	err := b.deliverCard(ctx, delivery)
	if permanent, ok := errors.AsType[*PermanentError](err); ok {
		if err := b.reportUnposted(ctx, delivery, permanent.Advice); err != nil {
			return err
		}
	}
	return b.queueError(err, "could not deliver a card", "confirmation", delivery.Card, "channel", delivery.Place.Channel, "attempt", attempt)
}

func (b *bridge) giveUpDelivery(ctx context.Context, queued state.Job) {
	var delivery state.Delivery
	err := b.open(queued.Payload, queued.Queue, &delivery)
	if err == nil && delivery.Card != "" {
		err = b.reportUnposted(ctx, delivery, "")
	} else if r, _ := readReply(delivery); r.to.From.User != "" {
		const text = "I could not show you one of my answers. Check what is pending before you ask again."
		_, err = b.enqueue(ctx, digest("set aside", r.key), job{Event: r.to}.saying(text))
	}
	b.log.Error("a delivery kept failing and was set aside", "confirmation", delivery.Card, "channel", delivery.Place.Channel, "error", err)
}

func placeOf(place state.Place) Place {
	return Place{Workspace: place.Workspace, Channel: place.Channel, Thread: place.Thread}
}

// cardKey has the form by which a store keeps the note for as long as the card can change.
func cardKey(delivery state.Delivery) string {
	return fmt.Sprintf("card:%s:%d", delivery.Card, delivery.Copy)
}

// deliverCard makes one copy of a card show the current state, so it is safe to repeat.
func (b *bridge) deliverCard(ctx context.Context, delivery state.Delivery) error {
	result, err := b.engine.Confirmation(ctx, core.ConfirmationRequest{Confirmation: string(delivery.Card)})
	if err != nil || result.Confirmation == nil {
		return err
	}
	key, place, card := cardKey(delivery), placeOf(delivery.Place), b.layout.card(result.Confirmation)
	var note postNote
	if err := b.recall(ctx, key, &note); err != nil {
		return err
	}
	post := Post{Place: place, Audience: AudienceEveryone, Message: card}
	// A post that an earlier try made may show an earlier state, so it is updated too.
	if err := b.postOnce(ctx, key, &note, post); err != nil || note.Shows == digest(card) {
		return err
	}
	switch err := b.replace(ctx, Ref{Place: place, ID: note.ID}, card); {
	case errors.Is(err, ErrMessageGone):
		return b.postOnce(ctx, key, &postNote{Round: note.Round + 1}, post)
	case err != nil:
		return err
	}
	note.Shows = digest(card)
	return b.remember(ctx, key, &note)
}

// reportUnposted tells the requester, once, that a card which waits for people is not
// there for them to see. The confirmation stays open.
func (b *bridge) reportUnposted(ctx context.Context, delivery state.Delivery, advice string) error {
	var note postNote
	if err := b.recall(ctx, cardKey(delivery), &note); err != nil || note.Done {
		return err
	}
	loaded, err := b.store.Load(ctx, state.Query{Confirmation: delivery.Card})
	if err != nil || loaded.Confirmation == nil || loaded.Confirmation.Status.Phase != state.Pending {
		return err
	}
	requester := loaded.Confirmation.Requester
	queue := state.DeliveryQueue(requester.Platform)
	if requester.Platform != b.traits.Name {
		if worked, err := b.store.Worked(ctx, queue); err != nil || !worked {
			return err
		}
	}
	text := "I could not post the card for your request. It is still open: ask me for \"pending\" to see it."
	if delivery.Place.Approvers {
		text = "I could not post your request in its approvals channel. It is still open: its approvers can ask me for \"pending\" to see it."
	}
	if advice != "" {
		text += "\n" + advice
	}
	key := digest("unposted", delivery.Card, delivery.Copy)
	_, err = b.store.Enqueue(ctx, state.Job{Queue: queue, ID: key, Payload: b.seal(state.Delivery{
		Place:  state.Place{Platform: requester.Platform, Workspace: requester.Workspace, Channel: requester.Channel, Thread: requester.Thread},
		Key:    key,
		To:     requester,
		Result: encode(core.Result{Status: core.StatusReplied, Text: text, Private: true}),
	}, queue)})
	return err
}
