package postgres

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/migrations"
)

const (
	checkpointsPerPage = 32
	// checkpointsSince is the migration from which each event is in a checkpoint or waits for one.
	checkpointsSince = 6
	// riverUntil is the last schema whose replicas show in River's tables.
	riverUntil = 2

	// A checkpoint takes well under a second, so these only keep a frozen replica from stopping the others'.
	lockTrail = `
		SELECT set_config('idle_in_transaction_session_timeout', '5s', true), set_config('lock_timeout', '8s', true), pg_advisory_xact_lock($1)`

	trailEnd = `
		SELECT clock_timestamp(), coalesce(bot.epoch, ''), bot.key_check, coalesce(last.number, 0), last.hash, last.header,
		       CASE WHEN signed.only_row THEN signed.signature ELSE '' END, coalesce(signed.inherited, false),
		       (SELECT hash FROM audit_checkpoints WHERE number = $1), EXISTS (SELECT FROM audit_waiting)
		FROM (SELECT) one
		LEFT JOIN bot ON bot.only_row
		LEFT JOIN audit_signature signed ON signed.only_row
		LEFT JOIN (SELECT number, hash, header FROM audit_checkpoints ORDER BY number DESC LIMIT 1) last ON true`
)

func (s *store) TrailEnd(ctx context.Context, known int64) (state.TrailEnd, error) {
	ends, err := collect(ctx, s, scanEnd, trailEnd, known)
	if err != nil {
		return state.TrailEnd{}, fmt.Errorf("read the last checkpoint: %w", err)
	}
	return ends[0], nil
}

func scanEnd(row pgx.CollectableRow) (end state.TrailEnd, err error) {
	err = row.Scan(&end.Now, (*string)(&end.Epoch), &end.KeyCheck, &end.Last.Number, &end.Last.Hash, &end.Last.Header,
		&end.Signature, &end.Inherited, &end.KnownHash, &end.Waiting)
	return end, err
}

func (s *store) ReadTrail(ctx context.Context, read func(state.TrailReader) error) error {
	known, err := migrations.Files.ReadDir(".")
	if err != nil {
		return err
	}
	return pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		// The reader may take its time between two statements.
		if _, err := tx.Exec(ctx, `SET LOCAL idle_in_transaction_session_timeout = 0`); err != nil {
			return err
		}
		var version int
		switch err := tx.QueryRow(ctx, `SELECT coalesce(max(version_id), 0) FROM `+migrationsTable).Scan(&version); {
		case sqlState(err) == undefinedTable:
			return state.ErrNotFound
		case err != nil:
			return fmt.Errorf("read the database's schema version: %w", err)
		case version > len(known):
			return fmt.Errorf("the database's schema (version %d) is newer than this program knows (version %d): upgrade the program", version, len(known))
		}
		// A row that was deleted from the migrations must not turn the checks off.
		var hasCheckpoints bool
		if err := tx.QueryRow(ctx, `SELECT to_regclass('audit_checkpoints') IS NOT NULL`).Scan(&hasCheckpoints); err != nil {
			return err
		} else if hasCheckpoints {
			version = max(version, checkpointsSince)
		}
		return read(&trail{tx: tx, version: version})
	})
}

func (s *store) ExtendTrail(ctx context.Context, extend func(state.TrailWriter) error) error {
	others, err := s.OthersTools(ctx)
	if err != nil {
		return err
	}
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, lockTrail, s.lockKey("checkpoint")); err != nil {
			return err
		}
		return extend(&trail{tx: tx, version: checkpointsSince, store: s, others: append([]string{}, others...)})
	})
	if sqlState(err) == serializationFailure {
		return state.ErrConflict
	}
	return s.noticeRestart(err)
}

// trail is one transaction on the audit trail.
type trail struct {
	tx pgx.Tx
	// version is that of the schema, which only a reader can find out of date.
	version int
	// These are for a writer. The epoch is the one that End saw.
	store  *store
	others []string
	epoch  state.Epoch
}

func (t *trail) unmigrated() bool { return t.version < checkpointsSince }

func (t *trail) End(ctx context.Context, known int64) (end state.TrailEnd, err error) {
	if end.Unmigrated = t.unmigrated(); end.Unmigrated {
		sql := `SELECT now(), EXISTS (SELECT FROM audit_events) OR EXISTS (SELECT FROM sessions)`
		if t.version <= riverUntil {
			sql += ` OR EXISTS (SELECT FROM river_queue)`
		}
		err = t.tx.QueryRow(ctx, sql).Scan(&end.Now, &end.Inherited)
		return end, err
	}
	rows, _ := t.tx.Query(ctx, trailEnd, known) // The rows hold the error.
	end, err = pgx.CollectOneRow(rows, scanEnd)
	t.epoch = end.Epoch
	return end, err
}

func (t *trail) Checkpoints(ctx context.Context) iter.Seq2[state.Checkpoint, error] {
	return paged(func(last *state.Checkpoint) ([]state.Checkpoint, error) {
		if t.unmigrated() {
			return nil, nil
		}
		var after int64
		if last != nil {
			after = last.Number
		}
		rows, _ := t.tx.Query(ctx, `SELECT number, hash, header, marks FROM audit_checkpoints WHERE number > $1 ORDER BY number LIMIT $2`, after, checkpointsPerPage)
		return pgx.CollectRows(rows, pgx.RowToStructByPos[state.Checkpoint])
	})
}

func (t *trail) Stored(ctx context.Context, ids []state.ConfirmationID) (map[state.ConfirmationID]bool, error) {
	rows, _ := t.tx.Query(ctx, `
		SELECT asked.id, coalesce(NOT s.finished, false) FROM unnest($1::text[]) asked(id)
		LEFT JOIN LATERAL (SELECT finished FROM confirmation_statuses WHERE id = asked.id OFFSET 0) s ON true
		WHERE s.finished IS NOT NULL OR EXISTS (SELECT FROM audit_events WHERE confirmation_id = asked.id OFFSET 0)`, ids)
	var (
		stored     = map[state.ConfirmationID]bool{}
		id         string
		unfinished bool
	)
	_, err := pgx.ForEachRow(rows, []any{&id, &unfinished}, func() error {
		stored[state.ConfirmationID(id)] = unfinished
		return nil
	})
	return stored, err
}

func (t *trail) Prunable(ctx context.Context, before time.Time) (found bool, err error) {
	err = t.tx.QueryRow(ctx, `SELECT count(*) > 0 FROM (`+oldChains+` LIMIT $2) old`, before, 1, t.others).Scan(&found)
	return found, err
}

func (t *trail) Append(ctx context.Context, c state.Checkpoint, signature []byte, first int64) error {
	batch := &pgx.Batch{}
	t.store.requireEpoch(batch, t.epoch)
	batch.Queue(allowPruning)
	batch.Queue(`DELETE FROM audit_checkpoints WHERE number < $1`, first)
	batch.Queue(`INSERT INTO audit_checkpoints (number, hash, header, marks) VALUES ($1, $2, $3, $4)`, c.Number, c.Hash, c.Header, c.Marks)
	batch.Queue(`INSERT INTO audit_signature (signature, inherited) VALUES ($1, false) ON CONFLICT (only_row) DO UPDATE SET signature = $1`, signature)
	return t.tx.SendBatch(ctx, batch).Close()
}
