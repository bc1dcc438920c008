package adapters

import (
	"context"
	"time"
)

const typingEvery = 8 * time.Second

// showProgress shows that slow work goes on, until stop is called. It is a courtesy,
// so its failures are only logged. A card shows its own progress.
func (b *bridge) showProgress(ctx context.Context, j job, attempt int) (stop func()) {
	if j.Call.onCard() || j.Event.Overheard || j.Event.Place.Channel == "" {
		return func() {}
	}
	finished, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		err := catchPanic(func() error {
			if typist, ok := b.platform.(Typist); ok {
				return b.keepTyping(ctx, typist, j.Event.Place, finished)
			}
			return b.postProgress(ctx, j.Event, attempt, finished)
		})
		if err != nil {
			b.log.Debug("could not show progress", "event", j.Event.ID, "error", err)
		}
	}()
	return func() {
		close(finished)
		<-stopped
	}
}

func (b *bridge) keepTyping(ctx context.Context, typist Typist, place Place, finished <-chan struct{}) error {
	for wait := b.timing.slow / 3; stillRunning(finished, wait); wait = typingEvery {
		if err := attempted(ctx, func(ctx context.Context) error { return typist.Typing(ctx, place) }); err != nil {
			return err
		}
	}
	return nil
}

// postProgress posts a message and later deletes it, or the one that an attempt which died left behind.
func (b *bridge) postProgress(ctx context.Context, event Event, attempt int, finished <-chan struct{}) error {
	key := b.noteKey("progress", event.ID)
	var note postNote
	if attempt > 1 {
		if err := b.recall(ctx, key, &note); err != nil {
			return err
		}
	}
	if !note.Done && stillRunning(finished, b.timing.slow) {
		message := b.layout.message(textBlock(BlockNote, "Working on it…"))
		post := Post{Place: event.Place, Audience: AudienceEveryone, User: event.From.User, Message: message}
		if err := b.postOnce(ctx, key, &note, post); err != nil {
			return err
		}
	}
	if !note.Done {
		return nil
	}
	<-finished
	if err := attempted(ctx, func(ctx context.Context) error { return b.platform.Delete(ctx, Ref{Place: event.Place, ID: note.ID}) }); err != nil {
		return err
	}
	return b.remember(ctx, key, &postNote{Round: note.Round + 1})
}

// stillRunning reports whether the work is still going on after the wait.
func stillRunning(finished <-chan struct{}, wait time.Duration) bool {
	select {
	case <-finished:
		return false
	case <-time.After(wait):
		return true
	}
}
