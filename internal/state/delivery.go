package state

import (
	"context"
	"encoding/json"
	"strconv"

	"github.com/countersign-bot/countersign/internal/messages"
)

// Delivery is the payload of a job on a [DeliveryQueue]. It is sealed with the
// queue's name as its owner, and is a card, a notice about a card, or a reply.
type Delivery struct {
	Place Place `json:"place"`

	// Card asks that the message for its Copy-th place show the confirmation as it is now.
	Card ConfirmationID `json:"card,omitempty"`
	Copy int            `json:"copy,omitempty"`
	// Notices are to follow once that message is there. Each then has a delivery of its own, as its Notice.
	Notices []Notice `json:"notices,omitempty"`
	Notice  *Notice  `json:"notice,omitempty"`

	// Key is unique to a reply, and the same each time that its job runs.
	Key string `json:"key,omitempty"`
	// To is the person whom the reply is for.
	To Party `json:"to,omitzero"`
	// ReplyTo is the caller's. It is empty for news that nobody asked for just now.
	ReplyTo string `json:"reply_to,omitempty"`
	// Result is a core.Result, with no Confirmation unless it asks again.
	Result json.RawMessage `json:"result,omitempty"`
}

// CardLane keeps the deliveries to one copy of a card in order.
func (d Delivery) CardLane() string { return string(d.Card) + ":" + strconv.Itoa(d.Copy) }

// Notice is a new message about a card, since a message that is only edited notifies nobody.
type Notice struct {
	Key string `json:"key"`
	// To are those whom it pings, on the card's platform. The engine takes them only from the configuration,
	// a rule's people and the requester.
	To []Recipient `json:"to,omitempty"`
	// Audience is the same for notices to one rule's people, whichever of them a card leaves out.
	Audience string           `json:"audience,omitempty"`
	Says     messages.Message `json:"says"`
	// Asks means that it asks for a vote, and so is needless once the card is decided.
	Asks bool `json:"asks,omitempty"`
	// Again marks a reminder.
	Again bool `json:"again,omitempty"`
	// Urgent means that it is never folded into a message about several cards.
	Urgent bool `json:"urgent,omitempty"`
}

// Recipient is a user or a group.
type Recipient struct {
	ID    string `json:"id"`
	Group bool   `json:"group,omitempty"`
	Name  string `json:"name"`
}

type noEchoesKey struct{}

// WithoutEchoes tells the engine to queue no reply that would only repeat a card, since cards have deliveries of their own.
func WithoutEchoes(ctx context.Context) context.Context {
	return context.WithValue(ctx, noEchoesKey{}, true)
}

// WantsEchoes is true unless the context is from [WithoutEchoes].
func WantsEchoes(ctx context.Context) bool { return ctx.Value(noEchoesKey{}) == nil }
