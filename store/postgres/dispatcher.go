package postgres

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/riverqueue/river"

	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/store/internal/policy"
)

const (
	// wrapUpTimeout bounds giving up on a job, and recording its end across a restart of Postgres.
	wrapUpTimeout = 30 * time.Second
	// giveUpTries stops a GiveUp that kills its process from being called for ever.
	giveUpTries = 3
)

var errAttemptsLost = errors.New("the last attempt was lost with its process")

// dispatcher is the River worker that hands each job to its queue's [state.Worker].
type dispatcher struct {
	river.WorkerDefaults[jobArgs]
	store *store
}

func (d *dispatcher) NextRetry(row *river.Job[jobArgs]) time.Time {
	return time.Now().Add(policy.Backoff(row.Attempt))
}

func (d *dispatcher) Work(ctx context.Context, row *river.Job[jobArgs]) error {
	worker, onDuty := d.worker(row.Queue)
	if !onDuty {
		return river.JobSnooze(0)
	}
	job := state.Job{Queue: row.Queue, ID: row.Args.ID, Lane: row.Args.Lane, Payload: row.Args.Payload}
	if row.Queue == state.SweepQueue {
		d.sweep(ctx, row, worker, job)
		return nil
	}

	failure := errAttemptsLost
	if row.Attempt <= worker.Attempts {
		err := policy.Attempt(ctx, worker, job, row.Attempt)
		if later, ok := errors.AsType[state.Later](err); ok {
			return river.JobSnooze(max(later.Wait, 0))
		}
		if failure = storable(err); failure != nil && row.Attempt < worker.Attempts {
			return failure
		}
	}
	// The attempt may have used all of its time.
	ctx = context.WithoutCancel(ctx)
	if failure != nil {
		d.giveUp(ctx, row, worker, job, failure)
	}
	return d.retire(ctx, row.ID, job, failure)
}

// worker reports false for a job that was fetched as Work was ending, and is better left to another.
func (d *dispatcher) worker(queue string) (state.Worker, bool) {
	found, _ := d.store.runner.workers.Load(queue)
	current, ok := found.(*queueWorker)
	if !ok {
		return state.Worker{}, false
	}
	select {
	case <-current.over:
		return state.Worker{}, false
	default:
		return current.Worker, true
	}
}

func (d *dispatcher) sweep(ctx context.Context, row *river.Job[jobArgs], worker state.Worker, job state.Job) {
	// Sweeps pile up while nobody works them, and the latest does all that the others would.
	if row.AttemptedAt.Sub(row.CreatedAt) > 2*sweepPeriod {
		return
	}
	if err := policy.Attempt(ctx, worker, job, 1); err != nil {
		d.store.logger.WarnContext(ctx, "sweep failed", "error", err)
	}
}

func (d *dispatcher) giveUp(ctx context.Context, row *river.Job[jobArgs], worker state.Worker, job state.Job, failure error) {
	ctx, cancel := context.WithTimeout(ctx, wrapUpTimeout)
	defer cancel()
	if row.Attempt <= worker.Attempts+giveUpTries {
		failure = errors.Join(failure, policy.GiveUp(ctx, worker, job))
	}
	d.store.logger.ErrorContext(ctx, "job set aside", "queue", job.Queue, "job", row.ID, "attempts", row.Attempt, "error", failure)
}

// retire ends the job itself, so River finds nothing left to complete. If it cannot, no attempt is used.
func (d *dispatcher) retire(ctx context.Context, id int64, job state.Job, failure error) error {
	ctx, cancel := context.WithTimeout(ctx, wrapUpTimeout)
	defer cancel()
	defer context.AfterFunc(d.store.life, cancel)()
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval, waits.MaxInterval = 50*time.Millisecond, time.Second
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		return struct{}{}, d.store.retire(ctx, id, job, failure)
	}, backoff.WithBackOff(waits))
	if err != nil {
		d.store.logger.WarnContext(ctx, "cannot record the end of a job, so it will run again", "queue", job.Queue, "job", id, "error", err)
		return river.JobSnooze(time.Second)
	}
	return nil
}

// storable is an error's text without what Postgres refuses to store.
func storable(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(strings.ToValidUTF8(strings.ReplaceAll(err.Error(), "\x00", "\uFFFD"), "\uFFFD"))
}
