package adapters

import (
	"context"
	"slices"

	"github.com/countersign-bot/countersign/adapters/internal/control"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// pointToSuccessor tells an editor where the new card is, unless it shows where they made the edit.
func (o *outbox) pointToSuccessor(ctx context.Context, r reply) error {
	j := r.origin
	if j.Call != callEdit || r.result.Error != nil {
		return nil
	}
	edited, err := o.readCard(ctx, state.ConfirmationID(j.Target))
	if edited == nil || edited.Successor == "" {
		return err
	}
	loaded, err := o.store.Load(ctx, state.Query{Confirmation: state.ConfirmationID(edited.Successor)})
	if err != nil || loaded.Confirmation == nil {
		return err
	}
	places := loaded.Confirmation.Status.Places
	if slices.ContainsFunc(places, func(p state.Place) bool {
		return p.Platform == o.name && p.User == "" && p.Channel == j.Event.Place.Channel && p.Thread == j.Event.Place.Thread
	}) {
		return nil
	}
	words := messages.EditedElsewhere(nameOf(edited.RequestedBy))
	if slices.ContainsFunc(places, func(p state.Place) bool { return p.Approvers && p.Channel != "" }) {
		words = messages.EditedForApprovers
	}
	l := o.layout.in(edited.Language)
	message := l.message(l.sentence(words))
	message.Buttons = []Button{l.button(control.ID{Verb: control.Show, Target: edited.Successor}, messages.ButtonShowCard, "")}
	return o.sendPrivate(ctx, j, message)
}
