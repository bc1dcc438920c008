package adapters

import (
	"context"
	"time"

	"github.com/countersign-bot/countersign/internal/messages"
)

// offerLife is how long after an offer to connect a message may be the token itself.
const offerLife = 15 * time.Minute

// connectOffer is the note that a person was asked to connect. It holds in all of their
// conversations, because the offer may have reached them in another.
type connectOffer struct {
	API   string    `json:"api,omitempty"`
	Until time.Time `json:"until"`
}

func (n notes) offerKey(event Event) string { return n.key("offer", event.From.User) }

func (n notes) saveOffer(ctx context.Context, event Event, api string) error {
	return n.save(ctx, n.offerKey(event), connectOffer{API: api, Until: n.clock.Now().Add(offerLife)})
}

// loadOffer reports whether the event's sender was lately asked to connect, and to which API.
func (n notes) loadOffer(ctx context.Context, event Event) (api string, open bool, err error) {
	var offer connectOffer
	err = n.load(ctx, n.offerKey(event), &offer)
	return offer.API, err == nil && !n.clock.Now().After(offer.Until), err
}

// saveConnectDraft stores the form behind a Connect button, and returns its id.
// It is the same form each time that an event is handled.
func (n notes) saveConnectDraft(ctx context.Context, l layout, event Event, api string, apis []string) (string, error) {
	id := digest("connect", event.ID)
	if err := n.saveOffer(ctx, event, api); err != nil {
		return "", err
	}
	j := newJob(event).calling(callConnect, api).about(l.language.Tag())
	return id, n.save(ctx, n.draftKey(id), l.newDraft(j, l.connectForm(api, apis), messages.ButtonConnect))
}
