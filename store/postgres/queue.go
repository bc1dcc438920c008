package postgres

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/store/internal/policy"
)

// The queue costs no commit of its own while one process can do the work:
//
//	enqueue.go     a job is stored as this process's own, if its lane is free, and runs from memory
//	dispatcher.go  what a process has in hand
//	attempt.go     running a job; its success is recorded by the next heartbeat, unless another job waits
//	fetch.go       the jobs that had to wait, and those of dead processes
//	replicas.go    the heartbeat
//	wakeups.go     telling other processes of work

const (
	stopTimeout  = 10 * time.Second
	keepSetAside = 7 * 24 * time.Hour
	vacuumAfter  = 200
	// workedWithin outlasts a restart, during which cards should still be queued.
	workedWithin = 25 * time.Minute
)

// queues are those that this process works.
type queues struct {
	// ended counts the attempts since the last vacuum.
	ended atomic.Int64

	mu      sync.Mutex
	byName  map[string]*dispatcher
	closed  bool
	working sync.WaitGroup
}

func (q *queues) add(d *dispatcher) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.closed:
		return policy.ErrClosed
	case q.byName[d.queue] != nil:
		return errors.New("this process already works it")
	}
	q.byName[d.queue] = d
	q.working.Add(1)
	return nil
}

func (q *queues) remove(d *dispatcher) {
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.byName, d.queue)
	q.working.Done()
}

// named is nil for a queue that this process does not work.
func (q *queues) named(name string) *dispatcher {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.byName[name]
}

func (q *queues) all() []*dispatcher {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Collect(maps.Values(q.byName))
}

// close waits for every call of Work to end.
func (q *queues) close() error {
	q.mu.Lock()
	q.closed = true
	q.mu.Unlock()
	ended := make(chan struct{})
	go func() {
		q.working.Wait()
		close(ended)
	}()
	select {
	case <-ended:
		return nil
	case <-time.After(stopTimeout):
		return errors.New("the store was closed while jobs were still running")
	}
}

func (s *store) Work(ctx context.Context, queue string, worker state.Worker) error {
	if ctx.Err() != nil {
		return nil
	}
	d := s.newDispatcher(queue, worker, ctx.Done())
	if err := s.queues.add(d); err != nil {
		return fmt.Errorf("work the queue %s: %w", queue, err)
	}
	defer s.queues.remove(d)
	s.replica.beatNow()
	d.fetchUntilStopped()
	d.finish()
	return nil
}

func (s *store) Worked(ctx context.Context, queue string) (bool, error) {
	found, err := collect(ctx, s, pgx.RowTo[bool], `SELECT true FROM workers WHERE queue = $1 AND seen_at > now() - $2::interval LIMIT 1`, queue, workedWithin)
	return len(found) > 0, err
}

// vacuumJobs lets a busy queue reuse its space. Autovacuum comes only once a minute, and each poll reads the
// whole table. It is left to autovacuum where this fails, and to give the space back.
func (s *store) vacuumJobs() {
	for s.pause(s.life, beatEvery) == nil {
		if s.queues.ended.Load() >= vacuumAfter {
			s.queues.ended.Store(0)
			_ = s.exec(s.life, `VACUUM (SKIP_LOCKED, TRUNCATE false, INDEX_CLEANUP on) jobs`)
		}
	}
}
