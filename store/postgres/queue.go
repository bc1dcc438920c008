package postgres

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"

	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/store/internal/policy"
)

const (
	fetchCooldown = 2 * time.Millisecond
	// pollEvery matters only when a wake-up is lost.
	pollEvery    = 2 * time.Second
	keepSetAside = 7 * 24 * time.Hour
	stopTimeout  = 10 * time.Second
	// workedWithin allows for one missed report: River marks a queue as worked every ten minutes.
	workedWithin = 25 * time.Minute
	// sweepPeriod bounds how long a sweep that hangs, or whose process died, holds up the next.
	sweepPeriod = 10 * time.Second
	// idleQueue gets no jobs. River must start with a queue, and never stops if that one is removed too soon.
	idleQueue = "idle"
)

// runner is the store's one River client, which starts with the first queue that is worked.
type runner struct {
	mu     sync.Mutex
	client *river.Client[pgx.Tx]
	// workers maps a queue's name to its *queueWorker.
	workers sync.Map
}

// queueWorker is one call of Work.
type queueWorker struct {
	state.Worker
	over <-chan struct{}
}

func (s *store) Work(ctx context.Context, queue string, worker state.Worker) error {
	worker.Attempts = max(worker.Attempts, 1)
	if _, taken := s.runner.workers.LoadOrStore(queue, &queueWorker{worker, ctx.Done()}); taken {
		return fmt.Errorf("this process already works the queue %s", queue)
	}
	defer s.runner.workers.Delete(queue)

	client, err := s.joinQueue(ctx, queue, river.QueueConfig{MaxWorkers: max(worker.Concurrency, 1)})
	if err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return fmt.Errorf("work the queue %s: %w", queue, err)
	}
	select {
	case <-ctx.Done():
		return client.Queues().Remove(context.WithoutCancel(ctx), queue)
	case <-s.life.Done():
		return nil
	}
}

// joinQueue waits out a database that is away, and gives up on any other lasting error.
func (s *store) joinQueue(ctx context.Context, queue string, config river.QueueConfig) (*river.Client[pgx.Tx], error) {
	const tries = 3
	for failures := 0; ; {
		client, err := s.addQueue(queue, config)
		if err == nil {
			return client, nil
		}
		if s.Ping(ctx) == nil {
			failures++
		}
		if failures == tries {
			return nil, err
		}
		if err := s.pause(ctx, policy.Backoff(1)); err != nil {
			return nil, err
		}
	}
}

func (s *store) addQueue(queue string, config river.QueueConfig) (*river.Client[pgx.Tx], error) {
	s.runner.mu.Lock()
	defer s.runner.mu.Unlock()
	if s.life.Err() != nil {
		return nil, policy.ErrClosed
	}
	if s.runner.client == nil {
		if err := s.startClient(); err != nil {
			return nil, err
		}
	}
	client := s.runner.client
	err := client.Queues().Add(queue, config)
	if err != nil {
		// River keeps a queue that failed to start.
		_ = client.Queues().Remove(s.life, queue)
	}
	return client, err
}

func (s *store) startClient() error {
	client, err := river.NewClient(riverpgxv5.New(s.pool), s.riverConfig())
	if err != nil {
		return err
	}
	if err := client.Start(context.WithoutCancel(s.life)); err != nil {
		return err
	}
	putOff, unsubscribe := client.Subscribe(river.EventKindJobFailed, river.EventKindJobSnoozed)
	context.AfterFunc(s.life, unsubscribe)
	s.background.Go(func() { s.wakeWhenDue(putOff) })
	s.runner.client = client
	return nil
}

func (s *store) riverConfig() *river.Config {
	workers := river.NewWorkers()
	river.AddWorker(workers, &dispatcher{store: s})
	return &river.Config{
		Logger:                      warningsOnly(s.logger),
		Queues:                      map[string]river.QueueConfig{idleQueue: {MaxWorkers: 1, FetchPollInterval: time.Hour}},
		Workers:                     workers,
		FetchCooldown:               fetchCooldown,
		FetchPollInterval:           pollEvery,
		JobTimeout:                  s.jobTimeout,
		RescueStuckJobsAfter:        s.jobTimeout + s.jobTimeout/12,
		CompletedJobRetentionPeriod: time.Second,
		DiscardedJobRetentionPeriod: keepSetAside,
		// Any client may be elected to insert these, whichever queues it works.
		PeriodicJobs: []*river.PeriodicJob{
			river.NewPeriodicJob(river.PeriodicInterval(state.SweepEvery), sweepJob, &river.PeriodicJobOpts{RunOnStart: true}),
		},
	}
}

func sweepJob() (river.JobArgs, *river.InsertOpts) {
	unfinished := []rivertype.JobState{
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRunning, rivertype.JobStateScheduled,
	}
	return jobArgs{}, &river.InsertOpts{
		Queue:       state.SweepQueue,
		MaxAttempts: 1,
		UniqueOpts:  river.UniqueOpts{ByPeriod: sweepPeriod, ByState: unfinished},
	}
}

func (r *runner) stop() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.client == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	if r.client.StopAndCancel(ctx) != nil {
		return errors.New("the store was closed while jobs were still running")
	}
	return nil
}

func (s *store) Worked(ctx context.Context, queue string) (worked bool, err error) {
	err = s.read(func() error {
		return s.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM river_queue WHERE name = $1 AND updated_at > now() - $2::interval)`,
			queue, workedWithin).Scan(&worked)
	})
	return worked, err
}
