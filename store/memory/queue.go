package memory

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/store/internal/policy"
)

type jobKey struct{ queue, id string }

// entry is a stored job. The store's mutex guards it while it is not running.
type entry struct {
	lane     string
	payload  []byte
	epoch    state.Epoch
	failures int
	began    time.Time
	// provisional is cleared when it starts, and waiting when its wait is over.
	provisional, waiting bool
	// released means that it is ready or running.
	released bool
}

// queue is guarded by the store's mutex.
type queue struct {
	ready []*entry
	// lanes hold their unfinished jobs, oldest first.
	lanes   map[string][]*entry
	wake    *sync.Cond
	workers int
}

func (s *store) queue(name string) *queue {
	if s.queues[name] == nil {
		s.queues[name] = &queue{lanes: map[string][]*entry{}, wake: sync.NewCond(&s.mu)}
	}
	return s.queues[name]
}

func (s *store) addJob(job state.Job) {
	if job.Note.Key != "" {
		s.notes[job.Note.Key] = dated[string]{job.Note.Text, s.now()}
	}
	q, next := s.queue(job.Queue), &entry{lane: job.Lane, payload: bytes.Clone(job.Payload), epoch: s.epoch(), provisional: job.Provisional}
	if lane := q.lanes[job.Lane]; job.Lane != "" {
		if last := len(lane) - 1; last >= 0 && lane[last].provisional {
			q.ready = slices.DeleteFunc(q.ready, func(e *entry) bool { return e == lane[last] })
			lane = lane[:last]
		}
		q.lanes[job.Lane] = append(lane, next)
	}
	if job.Provisional {
		s.putOff(q, next, state.ProvisionalWait)
	}
	q.release(next)
}

// release makes a job ready, unless it has to wait for its time or its turn.
func (q *queue) release(e *entry) {
	if lane := q.lanes[e.lane]; e.waiting || e.released || e.lane != "" && (len(lane) == 0 || lane[0] != e) {
		return
	}
	e.released, q.ready = true, append(q.ready, e)
	q.wake.Broadcast()
}

func (s *store) putOff(q *queue, e *entry, wait time.Duration) {
	e.waiting, e.released = true, false
	over := s.waits.After(wait)
	go func() {
		select {
		case <-over:
			s.locked(func() {
				e.waiting = false
				q.release(e)
			})
		case <-s.closed:
		}
	}()
}

func (q *queue) advance(lane string) {
	if len(q.lanes[lane]) <= 1 {
		delete(q.lanes, lane)
		return
	}
	q.lanes[lane] = q.lanes[lane][1:]
	q.release(q.lanes[lane][0])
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
	s.addJob(job)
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
	inHand.Go(func() {
		select {
		case <-ctx.Done():
		case <-s.closed:
		}
		s.locked(q.wake.Broadcast)
	})

	running := 0
	for s.Ping(ctx) == nil {
		if len(q.ready) == 0 || running >= max(worker.Concurrency, 1) {
			q.wake.Wait()
			continue
		}
		next := q.ready[0]
		q.ready, next.provisional = q.ready[1:], false
		running++
		inHand.Go(func() {
			s.run(state.WithQueuedIn(context.WithoutCancel(ctx), next.epoch), q, worker, next)
			s.locked(func() {
				running--
				q.wake.Broadcast()
			})
		})
	}
	return nil
}

func (s *store) run(ctx context.Context, q *queue, worker state.Worker, e *entry) {
	attempt := state.Attempt{Payload: bytes.Clone(e.payload), Number: e.failures + 1}
	if e.failures == 0 {
		e.began = s.now()
	} else {
		attempt.FirstBegan = e.began
	}
	if err := policy.Attempt(ctx, worker, attempt); err != nil {
		if later, ok := errors.AsType[state.Later](err); ok {
			s.locked(func() { s.putOff(q, e, later.Wait) })
			return
		}
		if e.failures++; e.failures < worker.Attempts {
			s.locked(func() { s.putOff(q, e, policy.Backoff(e.failures)) })
			return
		}
		// This store has no operator to keep the job, or a panic, for.
		_ = policy.GiveUp(ctx, worker, e.payload)
	}
	s.locked(func() { q.advance(e.lane) })
}

func (s *store) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}
