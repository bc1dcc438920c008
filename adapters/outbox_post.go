package adapters

import (
	"context"
	"errors"
	"time"

	"github.com/countersign-bot/countersign/internal/state"
)

// postNote is the note of one message. The intent is noted before the post, so that
// whoever tries again knows that it may already be there. See [opening] for the exception.
type postNote struct {
	// Round counts the times that the message was deleted. Each round has a key of its own.
	Round    int       `json:"round,omitempty"`
	Tried    time.Time `json:"tried,omitzero"`
	Button   string    `json:"button,omitempty"`
	Audience Audience  `json:"audience,omitempty"`
	Done     bool      `json:"done,omitempty"`
	ID       string    `json:"id,omitempty"`
	// Shows is a digest of the message, where its content is known.
	Shows string `json:"shows,omitempty"`
	// Offers is the same for its buttons alone.
	Offers string `json:"offers,omitempty"`

	// expected, if set, is the post whose intent need not be noted.
	expected *opening
	// assumed means that the intent is not stored, but taken from an earlier attempt.
	assumed bool
}

// opening is the post with which a delivery's first attempt is expected to begin. The intent to
// make it is not noted, which saves a commit, and every later attempt assumes that it was.
type opening struct {
	audience Audience
	button   string
}

// expect completes a note that was not found.
func (note *postNote) expect(first opening, attempt state.Attempt) {
	switch {
	case *note != postNote{} || attempt.Number == 0:
	case attempt.Number == 1:
		note.expected = &first
	default:
		note.Tried, note.Audience, note.Button, note.assumed = attempt.FirstBegan, first.audience, first.button, true
	}
}

func firstButton(message Message) string {
	if len(message.Buttons) == 0 {
		return ""
	}
	return message.Buttons[0].ID
}

// postOnce posts unless the note, which was loaded from key, says that it is done.
func (o *outbox) postOnce(ctx context.Context, key string, note *postNote, post Post) error {
	if note.Done {
		return nil
	}
	if note.Audience != post.Audience {
		note.Audience, note.Tried = post.Audience, time.Time{}
	}
	post.Key, post.Tried, post.TriedButton = digest(key, note.Round), note.Tried, note.Button
	first := note.Tried.IsZero()
	if first {
		note.Tried, note.Button = o.clock.Now(), firstButton(post.Message)
	}
	implied := note.expected != nil && *note.expected == opening{post.Audience, note.Button}
	if first && !implied || note.assumed {
		if err := o.notes.save(ctx, key, note); err != nil {
			return err
		}
	}
	note.expected, note.assumed = nil, false
	var id string
	err := withTimeout(ctx, o.clock, func(ctx context.Context) (err error) {
		id, err = o.platform.Post(ctx, post)
		return err
	})
	// What has happened is noted even if this attempt has been called off.
	ctx = context.WithoutCancel(ctx)
	switch _, limited := errors.AsType[*RateLimitError](err); {
	case err == nil:
	case implied && (limited || isPermanent(err)):
		return err
	case implied:
		// The card's next delivery must know too, should this one be given up.
		return errors.Join(err, o.notes.save(ctx, key, note))
	case limited && first:
		// Nothing was posted, so the next try need not spend more of the limit on looking for it.
		note.Tried = time.Time{}
		return errors.Join(err, o.notes.save(ctx, key, note))
	default:
		return err
	}
	*note = postNote{Round: note.Round, Audience: note.Audience, Done: true, ID: id}
	if first && post.Message.Tone != "" {
		note.Shows, note.Offers = digest(post.Message), digest(post.Message.Buttons)
	}
	return o.notes.save(ctx, key, note)
}

// updateIfPossible changes a message that matters less than the answer, so one that cannot be changed is left.
func (o *outbox) updateIfPossible(ctx context.Context, ref Ref, message Message) error {
	return ifRetryable(o.update(ctx, ref, message))
}

func (o *outbox) update(ctx context.Context, ref Ref, message Message) error {
	if ref.ID == "" && ref.Interaction == "" {
		return ErrMessageGone
	}
	return withTimeout(ctx, o.clock, func(ctx context.Context) error { return o.platform.Update(ctx, ref, message) })
}
