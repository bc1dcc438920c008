package postgres

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/countersign-bot/countersign/store/internal/policy"
)

// A holder notices a lost connection within holdPingEvery + holdPingTimeout,
// which is well before the server ends a silent one and lets another take over.
const (
	holdPingEvery   = 3 * time.Second
	holdPingTimeout = 5 * time.Second
	holdSilence     = "15s"

	firstHoldRetry   = 20 * time.Millisecond
	longestHoldRetry = time.Second
)

func (s *store) Hold(ctx context.Context, name string, run func(context.Context) error) error {
	return s.hold(ctx, s.lockKey("hold", name), run)
}

func (s *store) hold(ctx context.Context, key int64, run func(context.Context) error) error {
	conn, err := s.awaitLock(ctx, key)
	if err != nil {
		return err
	}
	held, lose := context.WithCancelCause(ctx)
	// The lock is kept until run has returned, even if ctx ends first.
	watching, stopWatching := context.WithCancel(s.life)
	released := make(chan struct{})
	go func() {
		defer close(released)
		lose(watchConnection(watching, conn))
		discard(conn)
	}()
	defer func() {
		stopWatching()
		<-released
	}()
	return run(held)
}

// awaitLock polls, because a statement that blocked would keep a connection and hold back vacuum.
// It outlasts a restart of Postgres.
func (s *store) awaitLock(ctx context.Context, key int64) (*pgxpool.Conn, error) {
	for wait := firstHoldRetry; ; wait = min(2*wait, longestHoldRetry) {
		if conn := s.tryLock(ctx, key); conn != nil {
			return conn, nil
		}
		if err := s.pause(ctx, wait); err != nil {
			return nil, err
		}
	}
}

func (s *store) tryLock(ctx context.Context, key int64) *pgxpool.Conn {
	conn, err := s.pool.Acquire(ctx)
	if err != nil {
		return nil
	}
	var locked bool
	err = conn.QueryRow(ctx, `
		SELECT CASE WHEN pg_try_advisory_lock($1) THEN set_config('idle_session_timeout', $2, false) IS NOT NULL ELSE false END`,
		key, holdSilence).Scan(&locked)
	switch {
	case err != nil:
		if ctx.Err() == nil {
			s.logger.WarnContext(ctx, "cannot ask the database for a lock", "error", err)
		}
		discard(conn)
	case locked:
		return conn
	default:
		conn.Release()
	}
	return nil
}

func watchConnection(ctx context.Context, conn *pgxpool.Conn) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(holdPingEvery):
		}
		pingCtx, cancel := context.WithTimeout(ctx, holdPingTimeout)
		err := conn.Ping(pingCtx)
		cancel()
		if err != nil {
			return fmt.Errorf("lost the database connection that held the lock: %w", err)
		}
	}
}

// discard closes a connection, so that a lock that it may hold never returns to the pool.
func discard(conn *pgxpool.Conn) {
	ctx, cancel := context.WithTimeout(context.Background(), holdPingTimeout)
	defer cancel()
	_ = conn.Conn().Close(ctx)
	conn.Release()
}

// pause waits, unless ctx ends or the store is closed.
func (s *store) pause(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-s.life.Done():
		return policy.ErrClosed
	case <-time.After(wait):
		return nil
	}
}
