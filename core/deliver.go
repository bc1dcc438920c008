package core

import (
	"crypto/rand"

	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/state"
)

// replyPlace is where the caller spoke or, for a call that names a form or a menu, where it was asked.
func (t *turn) replyPlace() state.Place {
	if t.party.Channel == "" && t.requester.Identity() == t.party.Identity() {
		return placeOf(t.requester.Party)
	}
	return placeOf(t.party)
}

// deliver queues words for a person. One person's words in one place keep their order.
func (t *turn) deliver(place state.Place, to state.Party, replyTo string, result Result) {
	t.enqueue(digest.Of(place.Channel, place.Thread, to.User), state.Delivery{
		Place: place, Key: rand.Text(), To: to, ReplyTo: replyTo, Result: encode(result),
	})
}

func (t *turn) enqueue(lane string, delivery state.Delivery) {
	queue := state.DeliveryQueue(delivery.Place.Platform)
	t.change.Jobs = append(t.change.Jobs, state.Job{Queue: queue, Lane: lane, Payload: t.seal(delivery, queue)})
}
