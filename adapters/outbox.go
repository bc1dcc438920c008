package adapters

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// outbox puts messages on the platform: the cards and replies that the engine queues, and the
// answers that the [worker] gives by itself. Each message has a key and a note, so a repeated
// delivery posts it once, wherever the platform can look for an earlier try. It only reads from the engine.
type outbox struct {
	name, command string
	platform      Platform
	engine        *core.Engine
	store         state.Store
	keys          *keyring.Keyring
	notes         notes
	events        eventQueue
	layout        layout
	clock         clock.Clock
	log           *slog.Logger
	// panicAttempts is how often a delivery that panics is tried.
	panicAttempts int
	// hears and doubleClick are as in [Traits].
	hears       Hearing
	doubleClick time.Duration
}

// handle waits hours for a platform, but only minutes for a fault of its own.
func (o *outbox) handle(ctx context.Context, attempt state.Attempt) error {
	err := catchPanic(func() error { return o.deliver(ctx, attempt) })
	if !errors.Is(err, errPanic) {
		return err
	}
	o.log.Error("could not deliver", "attempt", attempt.Number, "error", err)
	if attempt.Number < o.panicAttempts {
		return err
	}
	o.giveUp(ctx, attempt.Payload)
	return nil
}

func (o *outbox) deliver(ctx context.Context, attempt state.Attempt) error {
	var delivery state.Delivery
	if err := o.keys.OpenJSON(attempt.Payload, state.DeliveryQueue(o.name), &delivery); err != nil {
		return queueError(o.log, err, "could not read a delivery", "attempt", attempt.Number)
	}
	if delivery.Card == "" {
		return queueError(o.log, o.deliverReply(ctx, delivery, attempt), "could not deliver a reply", "channel", delivery.Place.Channel, "attempt", attempt.Number)
	}
	if delivery.Notice != nil {
		return queueError(o.log, o.deliverNotice(ctx, delivery), "could not deliver a notice", "confirmation", delivery.Card, "channel", delivery.Place.Channel, "attempt", attempt.Number)
	}
	err := o.deliverCard(ctx, delivery, attempt)
	if ifRetryable(err) == nil {
		if err != nil { // Nobody can be asked to vote beside a card that is not there.
			delivery.Notices = slices.DeleteFunc(delivery.Notices, func(notice state.Notice) bool { return notice.Asks && delivery.Place.User == "" })
		}
		if err := o.queueNotices(ctx, delivery); err != nil {
			return err
		}
	}
	if permanent, ok := errors.AsType[*PermanentError](err); ok {
		if err := o.reportUnposted(ctx, delivery, adviceOf(permanent)); err != nil {
			return err
		}
	}
	return queueError(o.log, err, "could not deliver a card", "confirmation", delivery.Card, "channel", delivery.Place.Channel, "attempt", attempt.Number)
}

func (o *outbox) giveUp(ctx context.Context, payload []byte) {
	var delivery state.Delivery
	err := o.keys.OpenJSON(payload, state.DeliveryQueue(o.name), &delivery)
	if err == nil && delivery.Card != "" {
		err = o.reportUnposted(ctx, delivery, messages.Message{})
	} else if r, _ := readReply(delivery); r.to.From.User != "" {
		_, err = o.events.add(ctx, digest("set aside", r.key), job{Event: r.to}.about(r.result.Language).saying(messages.ChatReplyFailed))
	}
	o.log.Error("a delivery kept failing and was set aside", "confirmation", delivery.Card, "channel", delivery.Place.Channel, "error", err)
}
