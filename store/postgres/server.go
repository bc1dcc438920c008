package postgres

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/countersign-bot/countersign/internal/pgconnect"
)

// sessionSettings make the store's statements mean the same on any server.
//
// A plan is made once for each connection, often while the tables are empty, so
// the planner is told to use indexes; plain index scans also mark dead entries,
// which bitmap scans do not. The search_path is cut to one schema, so that
// another's tables are never taken for ours. A claim must be on disk before its
// request leaves. The server must let go of the locks of a client that it no longer hears.
const sessionSettings = `
SELECT set_config('enable_seqscan', 'off', false),
       set_config('enable_bitmapscan', 'off', false),
       set_config('jit', 'off', false),
       set_config('default_transaction_isolation', 'read committed', false),
       set_config('search_path', quote_ident($1), false),
       set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false),
       set_config('idle_in_transaction_session_timeout', '15s', false),
       set_config('tcp_keepalives_idle', '15', false),
       set_config('tcp_keepalives_interval', '5', false),
       set_config('tcp_keepalives_count', '3', false)`

// connections are a store's way to its server.
type connections struct {
	pool   *pgxpool.Pool
	schema string
	watch  watch
	// leftAt is when the pool last left a server that takes no writes.
	leftAt  moment
	pinging chan struct{}
}

// connect checks the server, and makes a pool of at most size connections. Close it with [store.disconnect].
func (s *store) connect(ctx context.Context, url string, size int) error {
	target, err := pgconnect.Parse(url)
	if err != nil {
		return err
	}
	conn, server, err := target.Connect(ctx)
	if err != nil {
		return err
	}
	_ = conn.Close(ctx)
	s.schema, s.pinging = server.Schema, make(chan struct{}, 1)

	config := target.Config
	config.MaxConns = int32(min(size, math.MaxInt32)) //nolint:gosec // Bounded just here.
	config.MaxConnLifetimeJitter = config.MaxConnLifetime / 4
	config.AfterConnect = s.prepareSession
	s.watch.attach(config)
	if s.pool, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), config); err != nil {
		return err
	}
	s.watch.start(s.pool, s.logger)
	return nil
}

// disconnect ends the watch last, since the pool waits for connections that may be silent.
func (s *store) disconnect() {
	s.pool.Close()
	s.watch.stop()
}

func (s *store) prepareSession(ctx context.Context, conn *pgx.Conn) error {
	conn.TypeMap().RegisterType(&pgtype.Type{
		Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC},
	})
	if _, err := conn.Exec(ctx, sessionSettings, pgx.QueryExecModeExec, s.schema); err != nil {
		return err
	}
	var schema string
	var own backend
	err := conn.QueryRow(ctx, `SELECT coalesce(current_schema(), ''), pg_backend_pid(), pg_postmaster_start_time(), pg_is_in_recovery()`,
		pgx.QueryExecModeExec).Scan(&schema, &own.pid, &own.serverStart, &own.standby)
	if err != nil {
		return err
	}
	if schema != s.schema {
		return fmt.Errorf("the server does not give this connection the schema %s", s.schema)
	}
	lineOf(conn).backend.Store(&own)
	return identifyServer(ctx, conn)
}

// Ping writes, because a server that answers may be read-only, or wait for a standby that is gone.
// One at a time does, so that a flood of them takes one connection.
func (s *store) Ping(ctx context.Context) error {
	if s.replica.displaced.Load() {
		return errOtherBotRuns
	}
	ctx, cancel := s.bounded(ctx)
	defer cancel()
	select {
	case s.pinging <- struct{}{}:
		defer func() { <-s.pinging }()
	case <-ctx.Done():
		return ctx.Err()
	}
	return s.read(func() error {
		_, err := s.pool.Exec(ctx, `UPDATE replicas SET id = id WHERE id = $1`, s.replica.id)
		return err
	})
}
