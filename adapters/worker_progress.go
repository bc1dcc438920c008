package adapters

import (
	"context"
	"time"

	"github.com/countersign-bot/countersign/internal/messages"
)

const typingEvery = 8 * time.Second

// showProgress shows that slow work goes on, until stop is called. It is a courtesy,
// so its failures are only logged. A card shows its own progress.
func (w *worker) showProgress(ctx context.Context, j job, attempt int) (stop func()) {
	if j.Call.onCard() || j.Event.Overheard || j.Event.Place.Channel == "" {
		return func() {}
	}
	finished, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		err := catchPanic(func() error {
			if typist, ok := w.platform.(Typist); ok {
				return w.keepTyping(ctx, typist, j.Event.Place, finished)
			}
			return w.postProgress(ctx, j, attempt, finished)
		})
		if err != nil {
			w.log.Debug("could not show progress", "event", j.Event.ID, "error", err)
		}
	}()
	return func() {
		close(finished)
		<-stopped
	}
}

func (w *worker) keepTyping(ctx context.Context, typist Typist, place Place, finished <-chan struct{}) error {
	for wait := w.slow / 3; w.stillRunning(finished, wait); wait = typingEvery {
		if err := withTimeout(ctx, w.clock, func(ctx context.Context) error { return typist.Typing(ctx, place) }); err != nil {
			return err
		}
	}
	return nil
}

// postProgress posts a message and later deletes it, or the one that an attempt which died left behind.
func (w *worker) postProgress(ctx context.Context, j job, attempt int, finished <-chan struct{}) error {
	event, l := j.Event, w.layout.to(j)
	key := w.notes.key("progress", event.ID)
	var note postNote
	if attempt > 1 {
		if err := w.notes.load(ctx, key, &note); err != nil {
			return err
		}
	}
	if !note.Done && w.stillRunning(finished, w.slow) {
		message := l.message(l.sentenceBlock(BlockNote, messages.ChatWorking))
		post := Post{Place: event.Place, Audience: AudienceEveryone, User: event.From.User, Message: message}
		if err := w.outbox.postOnce(ctx, key, &note, post); err != nil {
			return err
		}
	}
	if !note.Done {
		return nil
	}
	<-finished
	if err := withTimeout(ctx, w.clock, func(ctx context.Context) error { return w.platform.Delete(ctx, Ref{Place: event.Place, ID: note.ID}) }); err != nil {
		return err
	}
	return w.notes.save(ctx, key, &postNote{Round: note.Round + 1})
}

// stillRunning reports whether the work is still going on after the wait.
func (w *worker) stillRunning(finished <-chan struct{}, wait time.Duration) bool {
	select {
	case <-finished:
		return false
	case <-w.clock.After(wait):
		return true
	}
}
