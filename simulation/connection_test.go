package simulation

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/internal/state"
)

// connection is the store as one replica reaches it. A method that the engine
// starts to use panics until it is added here, so that none escapes the faults.
type connection struct {
	state.Store
	*replica
}

func read[T any](ctx context.Context, c connection, what string, do func(context.Context, state.Store) (T, error)) (T, error) {
	return remote(ctx, c.replica, call{what: taskOf(ctx) + what, store: true}, func(dice) (T, error) { return do(context.WithoutCancel(ctx), c.database.store) })
}

func (c connection) Load(ctx context.Context, query state.Query) (state.Snapshot, error) {
	return read(ctx, c, fmt.Sprint(query), func(ctx context.Context, s state.Store) (state.Snapshot, error) { return s.Load(ctx, query) })
}

func (c connection) Commit(ctx context.Context, change state.Change) error {
	return remoteDo(ctx, c.replica, call{what: taskOf(ctx) + "commit", point: true, store: true}, func(dice) error {
		change.Jobs = slices.Clone(change.Jobs)
		for i, job := range change.Jobs {
			change.Jobs[i] = c.database.numbered(job, "")
		}
		err := c.database.write(context.WithoutCancel(ctx), func(ctx context.Context, s state.Store) error { return s.Commit(ctx, change) })
		if err != nil {
			return err
		}
		for _, card := range change.Confirmations {
			overdue := !card.ExpiresAt.After(time.Now().Add(c.database.offset))
			fact := stored{taskOf(ctx), eventOf(ctx), string(card.ID), string(card.Status.Phase), card.Requester.User, overdue, len(card.Status.Escalated) > 0}
			if c.jobs {
				c.history.add(progressed{fact, c.name, phasesOf(card.Status.Steps)})
			} else {
				c.history.add(fact)
			}
			c.channels.know(string(card.ID))
		}
		return nil
	})
}

func phasesOf(steps []state.Step) (phases []string) {
	for _, step := range steps {
		phases = append(phases, slices.Repeat([]string{string(step.Phase)}, 1+step.Repeats)...)
	}
	return phases
}

func (c connection) Enqueue(ctx context.Context, job state.Job) (bool, error) {
	return remote(ctx, c.replica, call{what: "enqueue" + job.ID, point: true, store: true}, func(dice) (added bool, err error) {
		job = c.database.numbered(job, eventOf(ctx))
		if added, err = c.database.store.Enqueue(context.WithoutCancel(ctx), job); added {
			c.database.remember(func(ctx context.Context, s state.Store) error {
				_, err := s.Enqueue(ctx, job)
				return err
			})
		}
		return added, err
	})
}

func (c connection) Work(ctx context.Context, queue string, worker state.Worker) error {
	c.locked(func() { c.workers[queue] = worker })
	<-ctx.Done()
	return nil
}

func (c connection) Confirmations(ctx context.Context, filter state.Filter) ([]state.Confirmation, error) {
	return read(ctx, c, "list", func(ctx context.Context, s state.Store) ([]state.Confirmation, error) {
		return s.Confirmations(ctx, filter)
	})
}

func (c connection) Credentials(ctx context.Context) ([]state.Credential, error) {
	return read(ctx, c, "credentials", func(ctx context.Context, s state.Store) ([]state.Credential, error) { return s.Credentials(ctx) })
}

func (c connection) Posted(ctx context.Context, key string) (string, error) {
	return read(ctx, c, key, func(ctx context.Context, s state.Store) (string, error) { return s.Posted(ctx, key) })
}

func (c connection) SetPosted(ctx context.Context, key, note string) error {
	return remoteDo(ctx, c.replica, call{what: taskOf(ctx) + "note" + key, point: true, store: true}, func(dice) error {
		return c.database.write(context.WithoutCancel(ctx), func(ctx context.Context, s state.Store) error { return s.SetPosted(ctx, key, note) })
	})
}

// transient is a change that a restore may forget: a limit, a circuit, a checkpoint or a pruning.
func (c connection) transient(ctx context.Context, what string, do func(context.Context, state.Store) error) error {
	_, err := read(ctx, c, what, func(ctx context.Context, s state.Store) (struct{}, error) { return struct{}{}, do(ctx, s) })
	return err
}

func (c connection) Prune(ctx context.Context, retention state.Retention) error {
	return c.transient(ctx, "prune", func(ctx context.Context, s state.Store) error { return s.Prune(ctx, retention) })
}

func (c connection) TrailEnd(ctx context.Context, known int64) (state.TrailEnd, error) {
	return read(ctx, c, "trail", func(ctx context.Context, s state.Store) (state.TrailEnd, error) { return s.TrailEnd(ctx, known) })
}

func (c connection) ExtendTrail(ctx context.Context, extend func(state.TrailWriter) error) error {
	return c.transient(ctx, "checkpoint", func(ctx context.Context, s state.Store) error { return s.ExtendTrail(ctx, extend) })
}

func (c connection) Take(ctx context.Context, key string, limit, want int) (int, time.Duration, error) {
	type grant struct {
		units int
		left  time.Duration
	}
	got, err := read(ctx, c, key, func(ctx context.Context, s state.Store) (g grant, err error) {
		g.units, g.left, err = s.Take(ctx, key, limit, want)
		return g, err
	})
	return got.units, got.left, err
}

func (c connection) Admit(ctx context.Context, api string, probeFor time.Duration) (state.Admission, error) {
	return read(ctx, c, "admit", func(ctx context.Context, s state.Store) (state.Admission, error) { return s.Admit(ctx, api, probeFor) })
}

func (c connection) ReturnProbe(ctx context.Context, api string, unused state.Admission) error {
	return c.transient(ctx, "return", func(ctx context.Context, s state.Store) error { return s.ReturnProbe(ctx, api, unused) })
}

func (c connection) RecordFailure(ctx context.Context, api string, threshold int, reset time.Duration) error {
	return c.transient(ctx, "failure", func(ctx context.Context, s state.Store) error { return s.RecordFailure(ctx, api, threshold, reset) })
}

func (c connection) RecordSuccess(ctx context.Context, api string) error {
	return c.transient(ctx, "success", func(ctx context.Context, s state.Store) error { return s.RecordSuccess(ctx, api) })
}

func (c connection) DueEvents(ctx context.Context, limit int) ([]string, error) {
	return read(ctx, c, "due events", func(ctx context.Context, s state.Store) ([]string, error) { return s.DueEvents(ctx, limit) })
}

func (c connection) Storms(ctx context.Context) ([]state.Storm, error) {
	return read(ctx, c, "storms", func(ctx context.Context, s state.Store) ([]state.Storm, error) { return s.Storms(ctx) })
}

func (c connection) TakePublications(ctx context.Context, subscription string, limit int, lease time.Duration) ([]state.Publication, error) {
	return read(ctx, c, "take", func(ctx context.Context, s state.Store) ([]state.Publication, error) {
		return s.TakePublications(ctx, subscription, limit, lease)
	})
}

func (c connection) EndPublications(ctx context.Context, done, others []state.Publication) error {
	return c.transient(ctx, "end", func(ctx context.Context, s state.Store) error { return s.EndPublications(ctx, done, others) })
}

func (c connection) TrimPublications(ctx context.Context, subscription string, keep int) (int, error) {
	return read(ctx, c, "trim", func(ctx context.Context, s state.Store) (int, error) {
		return s.TrimPublications(ctx, subscription, keep)
	})
}
