package adapters

import (
	"context"
	"errors"
	"time"
)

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
		note.Tried = o.clock.Now()
		if buttons := post.Message.Buttons; len(buttons) > 0 {
			note.Button = buttons[0].ID
		}
		if err := o.notes.save(ctx, key, note); err != nil {
			return err
		}
	}
	var id string
	err := withTimeout(ctx, o.clock, func(ctx context.Context) (err error) {
		id, err = o.platform.Post(ctx, post)
		return err
	})
	if _, limited := errors.AsType[*RateLimitError](err); limited && first {
		// Nothing was posted, so the next try need not spend more of the limit on looking for it.
		note.Tried = time.Time{}
		return errors.Join(err, o.notes.save(ctx, key, note))
	}
	if err != nil {
		return err
	}
	note.Done, note.ID = true, id
	if first && post.Message.Tone != "" {
		note.Shows = digest(post.Message)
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
