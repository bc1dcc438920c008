package postgres

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

// wakeupsApart lets a busy process send many as one.
const wakeupsApart = 2 * time.Millisecond

// wakeups are the queues that have work of which other processes have not been told.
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

// wakeupChannel is this schema's own. Each message is the sender's id and a queue.
func (s *store) wakeupChannel() string { return fmt.Sprintf("countersign_%x", digest(s.schema)[:8]) }

func (s *store) sendWakeups() {
	for {
		select {
		case <-s.life.Done():
			return
		case <-s.wakeups.signal:
		}
		_ = s.exec(s.life, `SELECT pg_notify($1, $2 || ' ' || queue) FROM unnest($3::text[]) queue`, s.wakeupChannel(), s.replica.id, s.wakeups.take())
		_ = s.pause(s.life, wakeupsApart)
	}
}

// hearWakeups returns nil when ctx ends, and otherwise what happened to the connection.
func (s *store) hearWakeups(ctx context.Context, conn *pgx.Conn) error {
	for {
		heard, err := conn.WaitForNotification(ctx)
		if heard != nil {
			sender, queue, _ := strings.Cut(heard.Payload, " ")
			if d := s.queues.named(queue); d != nil && sender != s.replica.id {
				d.wake(nil)
			}
		}
		if ctx.Err() != nil && !conn.IsClosed() {
			return nil
		}
		if err != nil {
			return err
		}
	}
}
