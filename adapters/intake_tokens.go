package adapters

import (
	"context"
	"regexp"
	"time"
)

// offerLife is how long after an offer to connect a message may be the token itself.
const offerLife = 15 * time.Minute

// A token is a long run of such characters, alone or in a message that says what it is.
var (
	bareToken  = regexp.MustCompile("^[`\"']*" + `[\w.~+/=|-]{16,}` + "[`\"'.]*$")
	namedToken = regexp.MustCompile(`(?is)\b(token|key|bearer|secret)\b.*[\w.~+/=|-]{16,}`)
)

// connectOffer is the note that a person was asked to connect. It holds in all of their
// conversations, because the offer may have reached them in another.
type connectOffer struct {
	API   string    `json:"api,omitempty"`
	Until time.Time `json:"until"`
}

func (b *bridge) offerKey(event Event) string { return b.noteKey("offer", event.From.User) }

func (b *bridge) noteOffer(ctx context.Context, event Event, api string) error {
	return b.remember(ctx, b.offerKey(event), connectOffer{API: api, Until: time.Now().Add(offerLife)})
}

// looksLikeToken reports whether a message is likely the token that its sender was asked for, and for which API.
func (b *bridge) looksLikeToken(ctx context.Context, event Event, text string) (api string, likely bool, err error) {
	if !bareToken.MatchString(text) && !namedToken.MatchString(text) {
		return "", false, nil
	}
	var open connectOffer
	if err := b.recall(ctx, b.offerKey(event), &open); err != nil || time.Now().After(open.Until) {
		return "", false, err
	}
	// A long id may be the answer to something that was asked since.
	waiting, err := b.openPrompt(ctx, event)
	return open.API, err == nil && promptKey(waiting) == "", err
}
