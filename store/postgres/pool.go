package postgres

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
)

const connectTimeout = 10 * time.Second

// sessionSettings make the store's statements mean the same on any server.
//
// A plan is made once for each connection, often while the tables are empty, so
// the planner is told to use indexes; plain index scans also mark dead entries,
// which bitmap scans do not. The search_path is cut to one schema, so that
// another's tables are never taken for ours. A claim must be on disk before its
// request leaves.
const sessionSettings = `
SELECT set_config('enable_seqscan', 'off', false),
       set_config('enable_bitmapscan', 'off', false),
       set_config('jit', 'off', false),
       set_config('default_transaction_isolation', 'read committed', false),
       set_config('search_path', coalesce(quote_ident(current_schema()), current_setting('search_path')), false),
       set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false)`

func newPool(ctx context.Context, url string, size int) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's own message quotes the URL, and cannot always tell which part is the password.
		return nil, errors.New("the database URL cannot be used: it should look like postgres://user:password@host:5432/name, " +
			"with special characters in the password percent-encoded, valid parameters, and certificate files that exist")
	}
	config.MaxConns = int32(min(size, math.MaxInt32)) //nolint:gosec // Bounded just here.
	config.MaxConnLifetimeJitter = config.MaxConnLifetime / 4
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, connectTimeout)
	params := config.ConnConfig.RuntimeParams
	params["application_name"] = cmp.Or(params["application_name"], "countersign")
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		conn.TypeMap().RegisterType(&pgtype.Type{
			Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC},
		})
		if _, err := conn.Exec(ctx, sessionSettings); err != nil {
			return err
		}
		return identifyServer(ctx, conn)
	}
	return pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
}

// send runs a batch in one round trip and one transaction.
func (s *store) send(ctx context.Context, batch *pgx.Batch) error {
	return s.noticeRestart(s.pool.SendBatch(ctx, batch).Close())
}

func (s *store) exec(ctx context.Context, sql string, args ...any) error {
	_, err := s.pool.Exec(ctx, sql, args...)
	return s.noticeRestart(err)
}

// read runs something that is safe to repeat, and repeats it once if its connection had died.
func (s *store) read(query func() error) error {
	if err := s.noticeRestart(query()); !connectionLost(err) {
		return err
	}
	return query()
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

// noticeRestart drops the idle connections when one has died, so that each does not fail a call of its own.
func (s *store) noticeRestart(err error) error {
	if connectionLost(err) {
		s.pool.Reset()
	}
	return err
}

func connectionLost(err error) bool {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return false
	}
	if _, neverMade := errors.AsType[*pgconn.ConnectError](err); neverMade {
		return false
	}
	_, network := errors.AsType[*net.OpError](err)
	const shutdownClass = "57P"
	return network || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed) ||
		strings.HasPrefix(sqlState(err), shutdownClass)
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
