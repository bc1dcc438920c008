package postgres

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/riverqueue/river"
)

// wakeups are the queues that have new work of which their workers have not been told.
//
// They are told after the commit and not in it, because Postgres commits
// transactions that notify one at a time. A wake-up that is lost costs one poll interval.
type wakeups struct {
	signal chan struct{}
	mu     sync.Mutex
	queues map[string]struct{}
}

func (w *wakeups) add(queue string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.queues == nil {
		w.queues = map[string]struct{}{}
	}
	w.queues[queue] = struct{}{}
	select {
	case w.signal <- struct{}{}:
	default:
	}
}

func (w *wakeups) take() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	defer clear(w.queues)
	return slices.Collect(maps.Keys(w.queues))
}

func (s *store) sendWakeups() {
	for {
		select {
		case <-s.life.Done():
			return
		case <-s.wakeups.signal:
		}
		_ = s.exec(s.life, `SELECT pg_notify($1, json_build_object('queue', queue)::text) FROM unnest($2::text[]) queue`,
			s.schema+".river_insert", s.wakeups.take())
		// Workers fetch no more often than this.
		_ = s.pause(s.life, fetchCooldown)
	}
}

// wakeWhenDue has a job that was put off fetched when its time comes, not at the poll after.
func (s *store) wakeWhenDue(putOff <-chan *river.Event) {
	for event := range putOff {
		queue := event.Job.Queue
		time.AfterFunc(time.Until(event.Job.ScheduledAt), func() { s.wakeups.add(queue) })
	}
}
