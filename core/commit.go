package core

import (
	"context"
	"fmt"

	"github.com/countersign-bot/countersign/core/internal/card"
	"github.com/countersign-bot/countersign/core/internal/publish"
	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/state"
)

// commit adds all that a turn has changed to a transaction, stores it, and tells the host.
// It is the only way that sessions, cards and their audit events are written.
func (in *invocation) commit(ctx context.Context, t *card.Manager, change state.Change) error {
	if t.Session != nil {
		t.Session.Save(&change)
	}
	for _, news := range t.News {
		change.Jobs = append(change.Jobs, in.replyJob(news.Place, news.To, "", render(news.In, news.Reply)))
	}
	t.News = nil
	redrawn, deliveries := t.Save(&change)
	for _, delivery := range deliveries {
		job := in.deliveryJob(delivery.CardLane(), delivery.Delivery)
		job.Provisional = delivery.Provisional
		change.Jobs = append(change.Jobs, job)
	}
	change.Publications = publish.For(in.Catalog.Subscriptions, change.Audit)
	if change.Session == nil && change.FactsOf == "" && change.Receipt == nil && change.Told == nil && len(change.Confirmations)+len(change.Jobs)+len(change.Events) == 0 {
		return nil
	}
	if err := in.engine.store.Commit(ctx, change); err != nil {
		return fmt.Errorf("storing state: %w", err)
	}
	for _, c := range redrawn {
		if in.reportChange(ctx, c.Record, t.Now()); !awaited(c.Phase()) {
			in.engine.watchers.wake(c.ID)
		}
	}
	return nil
}

// replyJob queues words for a person. One person's words in one place keep their order.
func (in *invocation) replyJob(place state.Place, to state.Party, replyTo string, result Result) state.Job {
	if !result.AskAgain {
		result.Confirmation = nil // A card has deliveries of its own.
	}
	return in.deliveryJob(digest.Of(place.Channel, place.Thread, to.User), state.Delivery{
		Place: place, Key: in.Random.Text(), To: to, ReplyTo: replyTo, Result: jsonvalue.Encode(result),
	})
}

func (in *invocation) deliveryJob(lane string, delivery state.Delivery) state.Job {
	queue := state.DeliveryQueue(delivery.Place.Platform)
	return state.Job{Queue: queue, Lane: lane, Payload: in.Keys.SealJSON(delivery, queue)}
}
