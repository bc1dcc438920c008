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

// readCard has no caller, since a card that several people see offers what anyone can do. It is nil if the card is gone.
func (o *outbox) readCard(ctx context.Context, id state.ConfirmationID) (*core.Confirmation, error) {
	result, err := o.engine.Confirmation(ctx, core.ConfirmationRequest{Confirmation: string(id)})
	return result.Confirmation, err
}

// deliverCard makes one copy of a card show the current state, so it is safe to repeat.
func (o *outbox) deliverCard(ctx context.Context, delivery state.Delivery, attempt state.Attempt) error {
	key, place, direct := cardKey(delivery), placeOf(delivery.Place), delivery.Place.User != ""
	var note postNote
	// A direct copy is posted by its notice, or not at all.
	if err := o.notes.load(ctx, key, &note); err != nil || direct && !note.Done {
		return err
	}
	confirmation, err := o.readCard(ctx, delivery.Card)
	if confirmation == nil {
		return err
	}
	card := o.layout.card(confirmation)
	if o.doubleClick > 0 && bringsNewButtons(confirmation, card, note) {
		if err := o.outlastDoubleClick(ctx); err != nil {
			return err
		}
	}
	note.expect(opening{AudienceEveryone, control.ID{Verb: control.Approve, Target: string(delivery.Card)}.String()}, attempt)
	post := postIn(delivery.Place, card)
	// A post that an earlier try made may show an earlier state, so it is updated too.
	if err := o.postOnce(ctx, key, &note, post); err != nil || note.Shows == digest(card) {
		return err
	}
	switch err := o.update(ctx, Ref{Place: place, ID: note.ID}, card); {
	case errors.Is(err, ErrMessageGone) && direct:
		return nil
	case errors.Is(err, ErrMessageGone):
		return o.postOnce(ctx, key, &postNote{Round: note.Round + 1}, post)
	case err != nil:
		return err
	}
	note.Shows, note.Offers = digest(card), digest(card.Buttons)
	return o.notes.save(ctx, key, &note)
}

// reportUnposted tells the requester, once, that a card which waits for people is not
// there for them to see. The confirmation stays open.
func (o *outbox) reportUnposted(ctx context.Context, delivery state.Delivery, advice messages.Message) error {
	var note postNote
	if err := o.notes.load(ctx, cardKey(delivery), &note); err != nil || note.Done || delivery.Place.User != "" {
		return err
	}
	words := messages.CardUnposted
	if delivery.Place.Approvers {
		words = messages.CardUnpostedForApprovers
	}
	return o.tellRequester(ctx, delivery.Card, digest("unposted", delivery.Card, delivery.Copy), messages.Lines(words, advice))
}

// tellRequester writes in private, once for each key, to the requester of a card that is still pending.
func (o *outbox) tellRequester(ctx context.Context, card state.ConfirmationID, key string, words messages.Message) error {
	loaded, err := o.store.Load(ctx, state.Query{Confirmation: card})
	if err != nil || loaded.Confirmation == nil || loaded.Confirmation.Status.Phase != state.Pending {
		return err
	}
	requester := loaded.Confirmation.Requester
	if requester.Platform != o.name {
		if worked, err := o.store.Worked(ctx, state.DeliveryQueue(requester.Platform)); err != nil || !worked {
			return err
		}
	}
	confirmation, err := o.readCard(ctx, card)
	if confirmation == nil {
		return err
	}
	return o.enqueue(ctx, key, "", state.Delivery{
		Place: requester.Place(), Key: key, To: requester,
		Result: encode(core.Result{Status: core.StatusReplied, Language: confirmation.Language, Text: o.layout.in(confirmation.Language).say(words), Private: true}),
	})
}

// refreshPressedCard updates what the engine does not know of: the bot's own page,
// a card shown in private, and the question before a destructive tool.
func (o *outbox) refreshPressedCard(ctx context.Context, r reply) error {
	j := r.origin
	if !j.Event.Home && (j.Pressed == nil || !j.Pressed.Snapshot && j.Call != callSure) {
		return nil
	}
	if j.Call != callSure { // That question only loses its button.
		if err := o.outlastDoubleClick(ctx); err != nil {
			return err
		}
	}
	if j.Event.Home {
		return o.showHome(ctx, j.Event)
	}
	// Only the presser sees a snapshot, so it offers what they can do.
	result, err := o.engine.Confirmation(ctx, core.ConfirmationRequest{Caller: j.Event.caller(o.name), Confirmation: j.Target})
	switch {
	case err != nil || result.Confirmation == nil:
		return err
	case j.Call == callSure:
		l := o.layout.in(result.Confirmation.Language)
		return o.updateIfPossible(ctx, j.pressedRef(), l.message(summaryBlock(result.Confirmation), l.status(result.Confirmation)))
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
		return home.ShowHome(ctx, event.Place.Workspace, event.From.User, o.layout.to(job{Event: event}).home(page))
	})
}
