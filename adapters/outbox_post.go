package adapters

import (
	"context"
	"errors"
	"time"
)

// platformTimeout bounds each call to a platform, so that none can hold a lane for good.
const platformTimeout = 30 * time.Second

func bounded[T any](ctx context.Context, call func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, platformTimeout)
	defer cancel()
	return call(ctx)
}

func attempted(ctx context.Context, call func(context.Context) error) error {
	_, err := bounded(ctx, func(ctx context.Context) (struct{}, error) { return struct{}{}, call(ctx) })
	return err
}

// postNote is the note of one message. The intent is noted before the post, so that
// whoever tries again knows that it may already be there.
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
}

// postOnce posts unless the note, which was recalled from key, says that it is done.
func (b *bridge) postOnce(ctx context.Context, key string, note *postNote, post Post) error {
	if note.Done {
		return nil
	}
	if note.Audience != post.Audience {
		note.Audience, note.Tried = post.Audience, time.Time{}
	}
	post.Key, post.Tried, post.TriedButton = digest(key, note.Round), note.Tried, note.Button
	first := note.Tried.IsZero()
	if first {
		note.Tried = time.Now()
		if buttons := post.Message.Buttons; len(buttons) > 0 {
			note.Button = buttons[0].ID
		}
		if err := b.remember(ctx, key, note); err != nil {
			return err
		}
	}
	id, err := bounded(ctx, func(ctx context.Context) (string, error) { return b.platform.Post(ctx, post) })
	if _, limited := errors.AsType[*RateLimitError](err); limited && first {
		// Nothing was posted, so the next try need not spend more of the limit on looking for it.
		note.Tried = time.Time{}
		return errors.Join(err, b.remember(ctx, key, note))
	}
	if err != nil {
		return err
	}
	note.Done, note.ID = true, id
	if first && post.Message.Tone != "" {
		note.Shows = digest(post.Message)
	}
	return b.remember(ctx, key, note)
}

// update changes a message that matters less than the answer, so one that cannot be changed is left.
func (b *bridge) update(ctx context.Context, ref Ref, message Message) error {
	return ifRetryable(b.replace(ctx, ref, message))
}

func (b *bridge) replace(ctx context.Context, ref Ref, message Message) error {
	if ref.ID == "" && ref.Interaction == "" {
		return ErrMessageGone
	}
	return attempted(ctx, func(ctx context.Context) error { return b.platform.Update(ctx, ref, message) })
}

func ifRetryable(err error) error {
	if isPermanent(err) || errors.Is(err, ErrMessageGone) {
		return nil
	}
	return err
}
