package postgres

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	readOnlyTransaction = "25006"
	// leaveEvery keeps a server that stays read-only from getting new connections for each call.
	leaveEvery = 500 * time.Millisecond
)

type unhurriedKey struct{}

// unhurried lets send and exec take as long as the server is at work. Silence still ends them.
func unhurried(ctx context.Context) context.Context {
	return context.WithValue(ctx, unhurriedKey{}, true)
}

// bounded is for a call that somebody waits for. A write that runs out of time may have been stored.
func (s *store) bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	if ctx.Value(unhurriedKey{}) != nil {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, s.watch.bounds.Load().call)
}

// send runs a batch in one round trip and one transaction, and never repeats it.
func (s *store) send(ctx context.Context, batch *pgx.Batch) error {
	ctx, cancel := s.bounded(ctx)
	defer cancel()
	return s.noticeRestart(s.pool.SendBatch(ctx, batch).Close())
}

// exec is send for one statement.
func (s *store) exec(ctx context.Context, sql string, args ...any) error {
	ctx, cancel := s.bounded(ctx)
	defer cancel()
	_, err := s.pool.Exec(ctx, sql, args...)
	return s.noticeRestart(err)
}

// execRow is exec for a statement that returns one row.
func (s *store) execRow(ctx context.Context, sql string, args []any, into ...any) error {
	ctx, cancel := s.bounded(ctx)
	defer cancel()
	return s.noticeRestart(s.pool.QueryRow(ctx, sql, args...).Scan(into...))
}

// read runs something that is safe to repeat, and repeats it once if its connection had died.
// It may take as long as the server is at work.
func (s *store) read(query func() error) error {
	if err := s.noticeRestart(query()); !connectionLost(err) {
		return err
	}
	return s.noticeRestart(query())
}

// collect reads all the rows of a query.
func collect[T any](ctx context.Context, s *store, scan pgx.RowToFunc[T], sql string, args ...any) (all []T, err error) {
	err = s.read(func() error {
		rows, err := s.pool.Query(ctx, sql, args...)
		if err == nil {
			all, err = pgx.AppendRows([]T(nil), rows, scan)
		}
		return err
	})
	return all, err
}

// noticeRestart drops the idle connections when one has died, so that each does not fail a call of its
// own, and when their server takes no writes, so that new ones can find the server that does.
func (s *store) noticeRestart(err error) error {
	if sqlState(err) == readOnlyTransaction && s.leftAt.age() > leaveEvery {
		s.leftAt.mark()
		s.pool.Reset()
	} else if connectionLost(err) {
		s.pool.Reset()
	}
	return err
}

// connectionLost means that what was sent may or may not have been done.
func connectionLost(err error) bool {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return false
	}
	if _, neverMade := errors.AsType[*pgconn.ConnectError](err); neverMade {
		return false
	}
	_, network := errors.AsType[*net.OpError](err)
	// A pooler reports the loss of its own connection as an error of the first class.
	const connectionClass, shutdownClass = "08", "57P"
	return network || errors.Is(err, errSilent) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed) ||
		strings.HasPrefix(sqlState(err), connectionClass) || strings.HasPrefix(sqlState(err), shutdownClass)
}

func sqlState(err error) string {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code
	}
	return ""
}

// digest stands for a key of any length. No part holds a NUL.
func digest(parts ...string) []byte {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return sum[:]
}

// lockKey names an advisory lock. Those belong to the database, so the schema is part of the name.
func (s *store) lockKey(parts ...string) int64 {
	return int64(binary.BigEndian.Uint64(digest(append(parts, s.schema)...))) //nolint:gosec // Any 64 bits will do.
}
