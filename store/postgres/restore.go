package postgres

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/internal/state"
)

// The row of the table bot says where it was last seen. A dump makes that table anew, under another
// oid; another server has another system identifier; a promoted standby or a recovery to a point in
// time starts a new timeline. A restart, a crash and VACUUM FULL change none of these.
//
// Every load compares, and so does the claim of a write. A check on connecting alone would
// miss a standby that is promoted, or a dump that is loaded, under an open connection.

const (
	// The server cannot change under a connection, so each notes it once.
	noteServer = `SELECT set_config('countersign.server', concat_ws('/', %s, (SELECT oid FROM pg_database WHERE datname = current_database())), false)`
	systemID   = `(SELECT system_identifier FROM pg_control_system())`
	timeline   = `left(pg_walfile_name(pg_current_wal_lsn()), 8)`
	newEpoch   = `left(md5(gen_random_uuid()::text), 12)`
	// A server that takes no writes has no location: nothing can be claimed on it.
	locationOf = `(CASE WHEN current_setting('transaction_read_only') = 'off' THEN concat_ws('/', current_setting('countersign.server'), %s, bot.tableoid) END)`
)

// withheld reports that the server refused a function, as some hosted ones do. A restore is then told by what is left.
func withheld(err error) bool {
	const noPrivilege, noFunction, unsupported, wrongState = "42501", "42883", "0A000", "55000"
	return slices.Contains([]string{noPrivilege, noFunction, unsupported, wrongState}, sqlState(err))
}

func identifyServer(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, fmt.Sprintf(noteServer, systemID))
	if withheld(err) {
		_, err = conn.Exec(ctx, fmt.Sprintf(noteServer, "NULL"))
	}
	return err
}

// watchForRestores takes the tables as they stand if it is the first to look.
func (s *store) watchForRestores(ctx context.Context) error {
	s.location = fmt.Sprintf(locationOf, timeline)
	var known, writable bool
	look := func() error {
		return s.execRow(ctx, `SELECT location <> '', `+s.location+` IS NOT NULL FROM bot WHERE only_row`, nil, &known, &writable)
	}
	err := look()
	if withheld(err) {
		s.logger.WarnContext(ctx, "the database does not tell its timeline, so run `bot restored` after a failover", "error", err)
		s.location = fmt.Sprintf(locationOf, "NULL")
		err = look()
	}
	switch {
	case err != nil:
		return fmt.Errorf("look for a restore: %w", err)
	case !writable:
		return nil
	case !known:
		return s.exec(ctx, `UPDATE bot SET location = `+s.location+` WHERE only_row AND location = ''`)
	}
	return s.noticeRestore(ctx, false)
}

// epochs remembers those that this process has left. A server that shows one is a former primary
// that has come back, and knows as little of what followed as a backup does.
type epochs struct {
	mu      sync.Mutex
	current *state.Epoch
	left    []string
}

// see reports false for an epoch that has been left.
func (e *epochs) see(epoch state.Epoch) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if slices.Contains(e.left, string(epoch)) {
		return false
	}
	if e.current != nil && *e.current != epoch {
		e.left = append(e.left, string(*e.current))
	}
	e.current = &epoch
	return true
}

func (e *epochs) allLeft() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.left)
}

func (s *store) MarkRestored(ctx context.Context) error { return s.noticeRestore(ctx, true) }

// noticeRestore starts a new epoch if the tables have moved, and has the sweep look at every card that has no outcome.
func (s *store) noticeRestore(ctx context.Context, declared bool) error {
	var restored bool
	var epoch state.Epoch
	err := s.execRow(ctx, `
		WITH moved AS (
		    UPDATE bot SET location = `+s.location+`, epoch = `+newEpoch+`, restored_at = now()
		    WHERE only_row AND ($1 OR epoch = ANY($2) OR location <> `+s.location+`) RETURNING epoch
		), swept AS (
		    UPDATE confirmation_statuses SET due_at = now() WHERE NOT finished AND phase NOT IN ('succeeded', 'failed') AND EXISTS (SELECT FROM moved)
		)
		SELECT EXISTS (SELECT FROM moved), coalesce((SELECT epoch FROM moved), (SELECT epoch FROM bot WHERE only_row))`,
		[]any{declared, s.epochs.allLeft()}, &restored, (*string)(&epoch))
	if err != nil {
		return fmt.Errorf("look for a restore: %w", err)
	}
	if s.epochs.see(epoch); restored {
		s.logger.WarnContext(ctx, "the database was restored, so each pending request may have been sent already and needs a new card")
	}
	return nil
}

// requireEpoch undoes a commit unless the tables are where, and in the epoch in which, its turn loaded them.
func (s *store) requireEpoch(batch *pgx.Batch, epoch state.Epoch) {
	batch.Queue(`SELECT raise_conflict() WHERE NOT EXISTS (SELECT FROM bot WHERE only_row AND epoch = $1 AND coalesce(location = `+s.location+`, true))`, string(epoch))
}
