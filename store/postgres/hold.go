package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/countersign-bot/countersign/internal/pgconnect"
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

// Hold waits out a server that takes no writes: its locks do not bind a replica that has found the one that does.
func (s *store) Hold(ctx context.Context, name string, run func(context.Context) error) error {
	for {
		ran := false
		err := s.hold(ctx, s.lockKey("hold", name), func(ctx context.Context) error {
			ran = true
			return run(ctx)
		})
		if ran || !errors.Is(err, pgconnect.ErrReadOnly) {
			return err
		}
		if err := s.pause(ctx, longestHoldRetry); err != nil {
			return err
		}
	}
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
		switch conn, err := s.tryLock(ctx, key); {
		case conn != nil || errors.Is(err, pgconnect.ErrReadOnly):
			return conn, err
		case err != nil && ctx.Err() == nil:
			s.logger.WarnContext(ctx, "cannot ask the database for a lock", "error", err)
		}
		if err := s.pause(ctx, wait); err != nil {
			return nil, err
		}
	}
}

// tryLock returns no connection and no error if another has the lock, or the database cannot be reached.
func (s *store) tryLock(ctx context.Context, key int64) (*pgxpool.Conn, error) {
	conn, err := s.pool.Acquire(ctx)
	if err != nil {
		return nil, nil //nolint:nilerr // Every call reports that already.
	}
	var locked bool
	if err = requireWritable(ctx, conn); err == nil {
		err = conn.QueryRow(ctx, `
			SELECT CASE WHEN pg_try_advisory_lock($1) THEN set_config('idle_session_timeout', $2, false) IS NOT NULL ELSE false END`,
			key, holdSilence).Scan(&locked)
	}
	switch {
	case err != nil:
		discard(conn)
	case locked:
		return conn, nil
	default:
		conn.Release()
	}
	return nil, err
}

func requireWritable(ctx context.Context, conn *pgxpool.Conn) error {
	var readOnly bool
	if err := conn.QueryRow(ctx, `SELECT current_setting('transaction_read_only')::bool`).Scan(&readOnly); err != nil || !readOnly {
		return err
	}
	return pgconnect.ErrReadOnly
}

func watchConnection(ctx context.Context, conn *pgxpool.Conn) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(holdPingEvery):
		}
		pingCtx, cancel := context.WithTimeout(ctx, holdPingTimeout)
		err := requireWritable(pingCtx, conn)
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
