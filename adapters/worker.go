package adapters

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/adapters/internal/cache"
	"github.com/countersign-bot/countersign/adapters/internal/marks"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// worker does the jobs that [intake] planned. A job makes at most one engine call that changes
// anything, and the engine queues that call's reply for the [outbox]. Any job may be run twice.
// When one keeps failing, its sender is told.
type worker struct {
	name     string
	platform Platform
	engine   *core.Engine
	outbox   *outbox
	notes    notes
	events   eventQueue
	layout   layout
	clock    clock.Clock
	log      *slog.Logger
	// slow is how long work may take before it shows progress.
	slow time.Duration
}

func (w *worker) handle(ctx context.Context, run state.Attempt) error {
	attempt := run.Number
	j, err := w.events.read(run.Payload)
	if err != nil {
		return queueError(w.log, err, "could not read an event", "attempt", attempt)
	}
	return queueError(w.log, w.run(ctx, j, attempt), "could not handle an event", "event", j.Event.ID, "attempt", attempt)
}

func (w *worker) giveUp(ctx context.Context, payload []byte) {
	j, err := w.events.read(payload)
	w.log.Error("an event kept failing and was set aside", "event", j.Event.ID, "call", j.Call)
	if err == nil && j.Call != callSay && j.Call != callHome {
		_, err = w.events.add(ctx, digest("set aside", j.Event.ID), j.saying(messages.ChatEventFailed))
	}
	if err != nil {
		w.log.Error("could not tell the sender", "event", j.Event.ID, "error", err)
	}
}

// run is safe to repeat: the engine knows the event's id, and posts have keys.
func (w *worker) run(ctx context.Context, j job, attempt int) error {
	switch j.Call {
	case "":
		return nil
	case callSay:
		return w.say(ctx, j)
	}
	if j.leadsToCard() {
		if err := w.outbox.outlastDoubleClick(ctx); err != nil {
			return err
		}
	}
	ctx = cache.Begin(ctx)
	if resolver, ok := w.platform.(Resolver); ok {
		resolved := j.Event
		resolved.References = slices.Clone(resolved.References)
		err := withTimeout(ctx, w.clock, func(ctx context.Context) (err error) {
			resolved, err = resolver.Resolve(ctx, resolved)
			return err
		})
		if isPermanent(err) {
			return errors.Join(w.say(ctx, j.saying(messages.ChatUnknownSender)), err)
		}
		if err != nil || resolved.Kind == "" {
			return err
		}
		j = j.resolvedAs(resolved)
	}
	if !j.Call.onCard() && !j.Call.inConversation() {
		return w.show(ctx, j)
	}
	if j.Event.Overheard && j.Call == callChat {
		if forEngine, err := w.checkOverheard(ctx, &j); !forEngine {
			return err
		}
	}
	if j.Call == callSelectTicked {
		if some, err := w.takeTicks(ctx, &j); !some {
			return err
		}
	}
	defer w.showProgress(ctx, j, attempt)()
	_, err := w.callEngine(ctx, j)
	return err
}

// resolvedAs gives the job its resolved event, and its message the new wording of each reference.
func (j job) resolvedAs(event Event) job {
	var changes []string
	for i, before := range j.Event.References {
		if i < len(event.References) && before.Text != "" {
			changes = append(changes, before.Text, event.References[i].Text)
		}
	}
	if j.Event = event; changes != nil {
		reword := marks.Replacer(changes...)
		j.Text, j.Event.Forwarded = reword.Replace(j.Text), reword.Replace(event.Forwarded)
	}
	return j
}
