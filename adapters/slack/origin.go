package slack

import (
	"encoding/json"
	"strings"

	"github.com/countersign-bot/countersign/adapters"
)

// origin is what an event's Interaction holds: what must be known of its payload after the acknowledgement.
type origin struct {
	ResponseURL string `json:"url,omitempty"`
	// Thread is where the person acted, if that thread has replies. Slack shows an ephemeral message in no other.
	Thread string `json:"thread,omitempty"`
	// Direct marks a message to the bot alone, whose answer is private without being ephemeral.
	Direct bool `json:"direct,omitempty"`
	// Doubtful means that the sender is marked external only for want of proof.
	Doubtful bool `json:"doubtful,omitempty"`
}

func (o origin) String() string {
	encoded, _ := json.Marshal(o)
	return string(encoded)
}

// readOrigin gives the zero origin for an empty Interaction.
func readOrigin(interaction string) (o origin) {
	_ = json.Unmarshal([]byte(interaction), &o)
	return o
}

// messageID includes the channel, which the hub does not know for a direct message.
func messageID(channel, ts string) string { return channel + ":" + ts }

func locate(ref adapters.Ref) (channel, ts string) {
	channel, ts, _ = strings.Cut(ref.ID, ":")
	return channel, ts
}
