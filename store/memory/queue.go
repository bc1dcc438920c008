package memory

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/store/internal/policy"
)

type jobKey struct{ queue, id string }

// entry is a job and the attempts that it has used.
type entry struct {
	job      state.Job
	failures int
}

// queue is guarded by the store's mutex.
type queue struct {
	ready []entry
	// lanes has a key for each lane with a job ready, running or waiting to be
	// tried again. The value holds the jobs behind that one.
	lanes     map[string][]entry
	wake      *sync.Cond
	workers   int
	lastSweep time.Time
}

func (s *store) queue(name string) *queue {
	if s.queues[name] == nil {
		s.queues[name] = &queue{lanes: map[string][]entry{}, wake: sync.NewCond(&s.mu)}
	}
	return s.queues[name]
}

func (q *queue) add(job state.Job) {
	next := entry{job: copyJob(job)}
	if behind, busy := q.lanes[job.Lane]; busy {
		q.lanes[job.Lane] = append(behind, next)
		return
	}
	if job.Lane != "" {
		q.lanes[job.Lane] = nil
	}
	q.release(next)
}

func (q *queue) release(next entry) {
	q.ready = append(q.ready, next)
	q.wake.Broadcast()
}

func (q *queue) advance(lane string) {
	behind := q.lanes[lane]
	if len(behind) == 0 {
		delete(q.lanes, lane)
		return
	}
	q.lanes[lane] = behind[1:]
	q.release(behind[0])
}

func (s *store) Enqueue(ctx context.Context, job state.Job) (bool, error) {
	if err := s.lock(ctx); err != nil {
		return false, err
	}
	defer s.mu.Unlock()
	if job.ID != "" {
		key, now := jobKey{job.Queue, job.ID}, s.now()
		if seen, ok := s.jobIDs[key]; ok && now.Sub(seen) <= policy.RepeatWindow {
			return false, nil
		}
		s.jobIDs[key] = now
	}
	s.queue(job.Queue).add(job)
	return true, nil
}

func (s *store) Worked(ctx context.Context, name string) (bool, error) {
	if err := s.lock(ctx); err != nil {
		return false, err
	}
	defer s.mu.Unlock()
	return s.queue(name).workers > 0, nil
}

func (s *store) Work(ctx context.Context, name string, worker state.Worker) error {
	if err := s.lock(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	var inHand sync.WaitGroup
	defer inHand.Wait()
	defer s.mu.Unlock()

	q := s.queue(name)
	q.workers++
	defer func() { q.workers-- }()
	inHand.Go(func() { s.watch(ctx, name, q) })

	running := 0
	for s.Ping(ctx) == nil {
		if len(q.ready) == 0 || running >= max(worker.Concurrency, 1) {
			q.wake.Wait()
			continue
		}
		next := q.ready[0]
		q.ready = q.ready[1:]
		running++
		inHand.Go(func() {
			s.run(context.WithoutCancel(ctx), q, worker, next)
			s.locked(func() {
				running--
				q.wake.Broadcast()
			})
		})
	}
	return nil
}

// watch feeds the sweep queue, and wakes Work when it is time to stop.
func (s *store) watch(ctx context.Context, name string, q *queue) {
	defer s.locked(q.wake.Broadcast)
	for {
		var tick <-chan time.Time
		if name == state.SweepQueue {
			s.locked(q.addSweep)
			tick = time.After(state.SweepEvery)
		}
		select {
		case <-tick:
		case <-ctx.Done():
			return
		case <-s.closed:
			return
		}
	}
}

func (q *queue) addSweep() {
	if len(q.ready) == 0 && time.Since(q.lastSweep) >= state.SweepEvery {
		q.lastSweep = time.Now()
		q.add(state.Job{Queue: state.SweepQueue})
	}
}

func (s *store) run(ctx context.Context, q *queue, worker state.Worker, next entry) {
	again := func() { s.locked(func() { q.release(next) }) }
	err := policy.Attempt(ctx, worker, copyJob(next.job), next.failures+1)
	if err != nil && next.job.Queue != state.SweepQueue {
		if later, ok := errors.AsType[state.Later](err); ok {
			time.AfterFunc(later.Wait, again)
			return
		}
		if next.failures++; next.failures < worker.Attempts {
			time.AfterFunc(policy.Backoff(next.failures), again)
			return
		}
		// This store has no operator to keep the job, or a panic, for.
		_ = policy.GiveUp(ctx, worker, next.job)
	}
	s.locked(func() { q.advance(next.job.Lane) })
}

func (s *store) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}
