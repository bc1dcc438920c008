package pgconnect

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

const (
	// On a busy pooler, one round may meet the same sessions by chance.
	poolerRounds  = 8
	sessionAdvice = "set the pooler's pool_mode to session, or connect to Postgres directly"
)

var errSharedSessions = &Unfit{"the database is behind a pooler in transaction or statement mode, " +
	"which loses the schema, locks and prepared statements of a connection", sessionAdvice}

// checkPooler reports whether there is a pooler, and refuses one that does not give each client a session of its own.
//
// An idle pooler hands out either the session that was used last, which two clients then share,
// or each session in turn, so that one client meets two.
func (t Target) checkPooler(ctx context.Context, first *pgx.Conn) (pooled bool, err error) {
	pid, err := backendOf(ctx, first)
	if err != nil {
		return false, fmt.Errorf("reach the database: %w", err)
	}
	// A pooler greets a client with a process id that it has made up.
	if pid == first.PgConn().PID() {
		return false, nil
	}
	second, err := t.dial(ctx)
	if err != nil {
		return true, noSecondSession(err)
	}
	defer second.Close(ctx)
	for range poolerRounds {
		for _, conn := range []*pgx.Conn{first, first, second} {
			got, err := backendOf(ctx, conn)
			if err != nil {
				return true, noSecondSession(err)
			}
			if (got == pid) != (conn == first) {
				return true, errSharedSessions
			}
		}
	}
	return true, nil
}

func noSecondSession(err error) error {
	return &Unfit{fmt.Sprintf("the pooler before the database gives no second connection (%v)", err), "make its pool large enough for the connections of every replica"}
}

func backendOf(ctx context.Context, conn *pgx.Conn) (pid uint32, err error) {
	err = conn.QueryRow(ctx, `SELECT pg_backend_pid()`).Scan(&pid)
	return pid, err
}

// checkStranded refuses to start afresh beside the tables of a release that lost its search_path to
// the pooler. Such a release made no table bot.
func checkStranded(ctx context.Context, conn *pgx.Conn, usual, wanted string) error {
	var stranded bool
	err := conn.QueryRow(ctx, `
		WITH tables AS (SELECT schemaname::text, tablename::text FROM pg_tables)
		SELECT ($1, 'countersign_migrations') IN (TABLE tables) AND ($1, 'bot') NOT IN (TABLE tables)
		   AND ($2, 'countersign_migrations') NOT IN (TABLE tables)`, usual, wanted).Scan(&stranded)
	if err != nil || !stranded {
		return err
	}
	return &Unfit{
		fmt.Sprintf("the URL names the schema %s, which has no tables, and the schema %s has those of an earlier release, which ignored search_path behind a pooler", wanted, usual),
		fmt.Sprintf("if they are this bot's, set search_path=%s; if not, run `bot migrate` once without the pooler", usual),
	}
}
