package adapters

import (
	"context"

	"github.com/countersign-bot/countersign/adapters/internal/control"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/clock"
)

// A platform sends each half of a double click as a press of whatever is then under the pointer, and
// nothing tells the second from one that was meant. So what a press brings up waits until both are over.

func (o *outbox) outlastDoubleClick(ctx context.Context) error {
	if o.doubleClick == 0 {
		return nil
	}
	return clock.Sleep(ctx, o.clock, o.doubleClick)
}

// bringsNewButtons reports whether showing a card may put a new button where one was just pressed.
// A card that takes another's place, or undoes it, says why in its notices.
func bringsNewButtons(c *core.Confirmation, card Message, note postNote) bool {
	if len(card.Buttons) == 0 {
		return false
	}
	if note.Done {
		return note.Offers != digest(card.Buttons)
	}
	return len(c.Notices) > 0 || c.Hook != "" && c.RequestedBy.Platform != core.HookPlatform
}

// leadsToCard reports a press of a button that may bring up a card which [bringsNewButtons] cannot tell from any other.
func (j job) leadsToCard() bool {
	id, _ := control.Parse(j.Event.Control)
	return id.Verb == control.Show || id.Verb == control.PickTicked || id.Verb == control.PickAll
}
