package core

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/card"
	"github.com/countersign-bot/countersign/core/internal/trace"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/state"
)

// A plan's steps, and undos, are sent apart from any call. Whoever leaves one due goes on with it at once.
// That is only for speed: each is claimed on its own, and the sweep of any replica takes over after a crash.

const (
	// awaitStepsFor is how long a call waits for the steps that it set going.
	awaitStepsFor   = 20 * time.Second
	awaitStepsEvery = 200 * time.Millisecond
	// longestStretch bounds how long steps are sent on what one load knew of roles and circuits.
	longestStretch = 5 * time.Second
)

// senders are the goroutines that work apart from any call. The zero value is ready.
type senders struct {
	mu sync.Mutex
	// sweeping means that [Engine.Run] is running, and stopped that it has ended.
	sweeping, stopped bool
	group             sync.WaitGroup
}

func (s *senders) state() (sweeping, stopped bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sweeping, s.stopped
}

func (s *senders) setSweeping(sweeping bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sweeping, s.stopped = sweeping, !sweeping
}

// apart does work in the background while [Engine.Run] runs, and leaves it undone once that has ended.
// A host that only calls [Engine.Sweep] has nothing to wait for it with, so it is then done at once.
func (e *Engine) apart(ctx context.Context, work func(context.Context)) {
	e.senders.mu.Lock()
	atOnce := !e.senders.sweeping && !e.senders.stopped
	if e.senders.sweeping {
		e.senders.group.Go(func() { work(context.WithoutCancel(ctx)) })
	}
	e.senders.mu.Unlock()
	if atOnce {
		work(ctx)
	}
}

// goOn sends a card's steps for as long as one is due, and then gives the calls that it made.
func (e *Engine) goOn(ctx context.Context, id state.ConfirmationID, vouched access.Member) <-chan []trace.APICall {
	made := make(chan []trace.APICall, 1)
	e.senders.mu.Lock()
	defer e.senders.mu.Unlock()
	if e.senders.stopped {
		close(made)
		return made
	}
	e.senders.group.Go(func() {
		var calls []trace.APICall
		for more, races := true, 0; more && races < maxRaces; {
			in := e.invoke("step", Caller{})
			in.Vouched = vouched
			var err error
			if more, err = in.sendStretch(context.WithoutCancel(ctx), id); errors.Is(err, state.ErrConflict) {
				more, races = true, races+1
			} else if err != nil {
				in.Trace.Warn(ctx, "a step is left for the sweep", err, slog.String("confirmation", string(id)))
			}
			calls = append(calls, in.Trace.APICalls...)
		}
		made <- calls
	})
	return made
}

// sendStretch keeps the card in hand from step to step, so that a plan's cost is in line with its length.
func (in *invocation) sendStretch(ctx context.Context, id state.ConfirmationID) (more bool, err error) {
	defer in.API.Close(ctx)
	defer in.reportBackground(ctx, id)
	t, err := in.load(ctx, state.Query{Confirmation: id})
	if err != nil {
		return false, err
	}
	c, err := t.Named(ctx)
	for err == nil {
		if _, stopped := in.engine.senders.state(); stopped {
			return false, nil
		} else if in.Config != in.engine.config.Load() || clock.Since(in.Clock, in.Trace.Started) > longestStretch {
			return true, nil
		}
		if due, err := t.ClaimNext(ctx, c); err != nil || !due {
			return false, err
		}
		if t.Write == nil {
			err = in.commit(ctx, t, state.Change{})
		} else {
			t, c, err = in.sendStep(ctx, t)
		}
	}
	return false, err
}

// awaitSteps answers a call once its steps have ended or must wait, or its time is up. made is nil for a repeat of the call.
func (in *invocation) awaitSteps(ctx context.Context, first receipt, made <-chan []trace.APICall) (Result, error) {
	left := func() time.Duration { return awaitStepsFor - clock.Since(in.Clock, in.Trace.Started) }
	if made != nil {
		waiting, cancel := in.Clock.WithTimeout(ctx, left())
		defer cancel()
		select {
		case calls := <-made:
			for _, call := range calls {
				call.Background = true
				in.Trace.APICalls = append(in.Trace.APICalls, call)
			}
		case <-waiting.Done():
		}
	}
	for {
		t, err := in.load(ctx, state.Query{Confirmation: first.GoesOn.Card})
		if err != nil {
			return Result{}, err
		}
		c, err := t.Named(ctx)
		if err != nil {
			return Result{}, err
		}
		if sweeping, _ := in.engine.senders.state(); !sweeping || left() <= 0 || !approval.Running(c.Record, t.Now(), t.Now().Add(left())) {
			return renderFor(ctx, t, t.ShowAfter(c, first.GoesOn.After)).after(first.Remarks), nil
		}
		if err := clock.Sleep(ctx, in.Clock, min(awaitStepsEvery, left())); err != nil {
			return Result{}, err
		}
	}
}

// commitAndGoOn ends a turn that has left steps due. A platform needs no waiting for: its card shows the progress.
func (in *invocation) commitAndGoOn(ctx context.Context, t *card.Manager, result Result) (Result, error) {
	first := receipt{GoesOn: t.GoesOn, Remarks: remarks(t)}
	change := in.changeWithReceipt(first, insertReceipt)
	if in.Queued {
		change = in.changeWithAnswer(t, result, insertReceipt)
	}
	if err := in.commit(ctx, t, change); err != nil {
		return Result{}, err
	}
	made := in.engine.goOn(ctx, t.GoesOn.Card, in.Vouched)
	if in.Queued {
		return result, nil
	}
	return in.awaitSteps(ctx, first, made)
}
