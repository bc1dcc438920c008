package state

import "encoding/json"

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
	// Result is a core.Result.
	Result json.RawMessage `json:"result,omitempty"`
}
