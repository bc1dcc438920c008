package state

import (
	"context"
	"encoding/json"
)

// Delivery is the payload of a job on a [DeliveryQueue]. It is sealed with the
// queue's name as its owner, and is either a card or a reply.
type Delivery struct {
	Place Place `json:"place"`

	// Card asks that the message for its Copy-th place show the confirmation as it is now.
	Card ConfirmationID `json:"card,omitempty"`
	Copy int            `json:"copy,omitempty"`

	// Key is unique to a reply, and the same each time that its job runs.
	Key string `json:"key,omitempty"`
	// To is the person whom the reply is for.
	To Party `json:"to,omitzero"`
	// ReplyTo is the caller's. It is empty for news that nobody asked for just now.
	ReplyTo string `json:"reply_to,omitempty"`
	// Result is a core.Result, with no Confirmation unless it asks again.
	Result json.RawMessage `json:"result,omitempty"`
}

type noEchoesKey struct{}

// WithoutEchoes tells the engine to queue no reply that would only repeat a card, since cards have deliveries of their own.
func WithoutEchoes(ctx context.Context) context.Context {
	return context.WithValue(ctx, noEchoesKey{}, true)
}

// WantsEchoes is true unless the context is from [WithoutEchoes].
func WantsEchoes(ctx context.Context) bool { return ctx.Value(noEchoesKey{}) == nil }
