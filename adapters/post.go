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

// posting is the note of one message. The intent is noted before the post, so that
// whoever tries again knows that it may already be there.
type posting struct {
	// Round counts the times that the message was deleted. Each round has a key of its own.
	Round    int       `json:"round,omitempty"`
	Tried    time.Time `json:"tried,omitzero"`
	Audience Audience  `json:"audience,omitempty"`
	Done     bool      `json:"done,omitempty"`
	ID       string    `json:"id,omitempty"`
	// Shows is a digest of the message, where its content is known.
	Shows string `json:"shows,omitempty"`
}

// postOnce posts unless the note, which was recalled from key, says that it is done.
func (b *bridge) postOnce(ctx context.Context, key string, note *posting, post Post) error {
	if note.Done {
		return nil
	}
	if note.Audience != post.Audience {
		note.Audience, note.Tried = post.Audience, time.Time{}
	}
	post.Key, post.Tried = digest(key, note.Round), note.Tried
	first := note.Tried.IsZero()
	if first {
		note.Tried = time.Now()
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

// openly lists the ways to give an answer that all may see, best first.
var openly = []Audience{AudienceEveryone, AudiencePrivate, AudienceDirect}

// privately lists the ways to reach only the event's sender, best first.
func privately(event Event) []Audience {
	switch {
	case event.Place.Channel == "":
		return []Audience{AudienceDirect}
	case !event.Direct:
		return []Audience{AudiencePrivate, AudienceDirect}
	case event.Kind != EventMessage && event.Interaction != "":
		return []Audience{AudiencePrivate, AudienceEveryone}
	}
	return []Audience{AudienceEveryone}
}

// send posts the messages of one answer, each by the first of the ways that works,
// and returns the note of the last.
func (b *bridge) send(ctx context.Context, answer string, to Event, ways []Audience, messages []Message) (last posting, err error) {
	placeholder := to.Interaction != ""
	for part, message := range messages {
		key := b.noteKey("reply", answer, part)
		last = posting{}
		if err := b.recall(ctx, key, &last); err != nil {
			return last, err
		}
		// An earlier try has already found that the ways before its own do not work.
		for last.Audience != "" && len(ways) > 1 && ways[0] != last.Audience {
			ways = ways[1:]
		}
		for {
			post := Post{Place: to.Place, Audience: ways[0], User: to.From.User, Message: message, Part: part}
			if post.Audience == AudiencePrivate {
				post.Interaction = to.Interaction
			} else if post.Audience == AudienceEveryone && to.Kind == EventMessage && part == 0 {
				post.Answers = to.Message
			}
			if err = b.postOnce(ctx, key, &last, post); !isPermanent(err) || len(ways) == 1 {
				break
			}
			ways = ways[1:]
		}
		if err != nil {
			return last, err
		}
		placeholder = placeholder && last.Audience != AudiencePrivate
	}
	if dismisser, ok := b.platform.(Dismisser); ok && placeholder {
		err = attempted(ctx, func(ctx context.Context) error { return dismisser.Dismiss(ctx, to.Interaction) })
	}
	return last, unlessFutile(err)
}

// update changes a message that matters less than the answer, so one that cannot be changed is left.
func (b *bridge) update(ctx context.Context, ref Ref, message Message) error {
	return unlessFutile(b.replace(ctx, ref, message))
}

func (b *bridge) replace(ctx context.Context, ref Ref, message Message) error {
	if ref.ID == "" && ref.Interaction == "" {
		return ErrMessageGone
	}
	return attempted(ctx, func(ctx context.Context) error { return b.platform.Update(ctx, ref, message) })
}

func unlessFutile(err error) error {
	if isPermanent(err) || errors.Is(err, ErrMessageGone) {
		return nil
	}
	return err
}
