package postgres

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/store/internal/policy"
)

// pruneLimit bounds what one call deletes of each kind. With a call at every
// sweep it keeps up with 2,500 rows a second.
const pruneLimit = 5000

// In these statements $1 is an age and $2 the limit. They skip rows that a turn has locked.
const (
	cutoff      = `(now() - $1::interval)`
	someOfThose = ` LIMIT $2 FOR UPDATE OF t SKIP LOCKED`

	// stillInUse finds the confirmation of the row t, unless it finished before the cutoff.
	stillInUse = `SELECT FROM confirmation_statuses s WHERE s.id = t.confirmation_id AND (NOT s.finished OR s.updated_at >= ` + cutoff + `)`

	idleSession = `t.updated_hour < ` + cutoff + ` AND t.updated_at < ` + cutoff + ` AND NOT EXISTS (
		SELECT FROM confirmations c JOIN confirmation_statuses s ON s.id = c.id WHERE c.session_id = t.id AND NOT s.finished)`

	deleteOld = `,
		statuses AS (DELETE FROM confirmation_statuses WHERE id = ANY(ARRAY(SELECT id FROM old)))
		DELETE FROM confirmations WHERE id = ANY(ARRAY(SELECT id FROM old))`

	pruneConfirmations = `
		WITH old AS (
			SELECT id FROM confirmation_statuses t WHERE finished AND updated_at < ` + cutoff + ` ORDER BY updated_at` + someOfThose + `
		)` + deleteOld

	pruneChains = `
		WITH old AS (
			SELECT confirmation_id AS id FROM audit_events t
			WHERE seq = 1 AND at < ` + cutoff + `
			  AND NOT EXISTS (` + stillInUse + ` OFFSET 0)
			  AND NOT EXISTS (SELECT FROM audit_events e WHERE e.confirmation_id = t.confirmation_id AND e.at >= ` + cutoff + ` OFFSET 0)
			ORDER BY at` + someOfThose + `
		),
		events AS (DELETE FROM audit_events WHERE confirmation_id = ANY(ARRAY(SELECT id FROM old)))` + deleteOld
)

func (s *store) Prune(ctx context.Context, retention state.Retention) error {
	batch := &pgx.Batch{}
	remove := func(table, condition string, age time.Duration) {
		batch.Queue(`DELETE FROM `+table+` WHERE ctid = ANY(ARRAY(SELECT t.ctid FROM `+table+` t WHERE `+condition+someOfThose+`))`, age, pruneLimit)
	}
	remove("receipts", "stored_at < "+cutoff, policy.RepeatWindow)
	remove("job_ids", "stored_at < "+cutoff, policy.RepeatWindow)
	// OFFSET 0 makes a subquery one index lookup for each old row, never a join with the whole table.
	remove("posting_notes", "stored_at < "+cutoff+" AND NOT EXISTS ("+stillInUse+" OFFSET 0)", policy.RepeatWindow)
	if retention.Confirmations > 0 {
		batch.Queue(pruneConfirmations, retention.Confirmations, pruneLimit)
	}
	if retention.Audit > 0 {
		batch.Queue(`SELECT set_config('countersign.pruning', 'on', true)`)
		batch.Queue(pruneChains, retention.Audit, pruneLimit)
	}
	// What a turn may be about to write comes last, so that it is locked only briefly.
	if retention.Sessions > 0 {
		remove("sessions", idleSession, retention.Sessions)
	}
	remove("facts", "expires_at <= "+cutoff, 0)
	remove("rate_windows", "ends_at <= "+cutoff, 0)
	if err := s.send(ctx, batch); err != nil {
		return fmt.Errorf("prune: %w", err)
	}
	return nil
}
