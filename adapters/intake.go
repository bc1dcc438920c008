package adapters

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/random"
)

const (
	// ackWithin leaves time for the acknowledgement itself within the platforms' three seconds.
	ackWithin = 2500 * time.Millisecond
	// tokenWait is how long an acknowledgement waits for a token to be stored. What
	// takes longer is the operation that the token resumed.
	tokenWait = 1500 * time.Millisecond
)

// intake decides what an event asks for, stores that as a [job] and acknowledges the event.
// It acknowledges nothing that it has not stored, lets only one replica answer each event,
// and keeps tokens out of the queue. It changes nothing in the engine: the [worker] does that.
type intake struct {
	name   string
	engine *core.Engine
	worker *worker
	notes  notes
	events eventQueue
	layout layout
	clock  clock.Clock
	random *random.Source
	log    *slog.Logger
	// running is read-locked by each job that bypasses the queue, so that shutdown can wait for them.
	running sync.RWMutex
}

// receive is [Inlet.Receive].
func (in *intake) receive(ctx context.Context, event Event, ack func(Ack) error) error {
	if event.ID == "" || event.From.User == "" {
		return errors.New("an event needs an ID and a sender")
	}
	ctx, cancel := in.clock.WithTimeout(ctx, ackWithin)
	defer cancel()

	next, err := in.plan(ctx, event)
	if err != nil {
		return fmt.Errorf("reading event %s: %w", event.ID, err)
	}
	if next.ignore {
		return ack(Ack{})
	}
	// What is answered on the spot stores an empty job, so that only one replica answers.
	queued := next.job
	if next.now {
		queued = job{}
	}
	switch claimed, err := in.events.addWithNote(ctx, digest(event.ID), queued, in.threadNote(event)); {
	case err != nil:
		return fmt.Errorf("storing event %s: %w", event.ID, err)
	case !claimed:
		return ack(Ack{Duplicate: true})
	case next.job.token != "":
		select {
		case <-in.runNow(ctx, next.job):
		case <-in.clock.After(tokenWait):
		case <-ctx.Done():
		}
	case next.now:
		defer in.runNow(ctx, next.job)
	}
	return ack(next.ack)
}

// runNow does a job ahead of the queue, and leaves it to the queue only if that fails.
func (in *intake) runNow(ctx context.Context, j job) <-chan struct{} {
	ctx, done := context.WithoutCancel(ctx), make(chan struct{})
	in.running.RLock()
	go func() {
		defer in.running.RUnlock()
		defer close(done)
		err := catchPanic(func() error { return in.worker.run(ctx, j, 1) })
		if err == nil {
			return
		}
		in.log.Warn("could not answer on the spot", "event", j.Event.ID, "error", err)
		if j.token != "" {
			j = j.saying(messages.ChatConnectFailed)
		}
		if _, err := in.events.add(ctx, "", j); err != nil {
			in.log.Error("an answer was lost", "event", j.Event.ID, "error", err)
		}
	}()
	return done
}

// whenIdle calls do while no job is running ahead of the queue.
func (in *intake) whenIdle(do func()) {
	in.running.Lock()
	defer in.running.Unlock()
	do()
}
