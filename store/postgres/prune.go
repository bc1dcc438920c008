package postgres

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/store/internal/policy"
)

const (
	// pruneLimit bounds what one transaction deletes of each kind.
	pruneLimit = 5000
	// With a call a minute, pruneRounds keeps up with 4,000 rows a second.
	pruneRounds = 50
)

// In these statements $1 is an age, $2 the limit and $3 the tools of other bots. They skip rows that a turn has locked.
const (
	cutoff      = `(now() - $1::interval)`
	someOfThose = ` LIMIT $2 FOR UPDATE OF t SKIP LOCKED`

	// stillInUse finds the confirmation of the row t, unless it finished before the cutoff.
	stillInUse = `SELECT FROM confirmation_statuses s WHERE s.id = t.confirmation_id AND (NOT s.finished OR s.updated_at >= ` + cutoff + `)`

	idleSession = `t.updated_hour < ` + cutoff + ` AND t.updated_at < ` + cutoff + ` AND NOT EXISTS (
		SELECT FROM confirmations c JOIN confirmation_statuses s ON s.id = c.id WHERE c.session_id = t.id AND (NOT s.finished OR c.tool = ANY($3)))`

	deleteOld = `,
		statuses AS (DELETE FROM confirmation_statuses WHERE id = ANY(ARRAY(SELECT id FROM old))),
		grants AS (DELETE FROM grants WHERE confirmation_id = ANY(ARRAY(SELECT id FROM old))),
		proposals AS (DELETE FROM confirmations WHERE id = ANY(ARRAY(SELECT id FROM old)))
		SELECT FROM old`

	pruneConfirmations = `
		WITH old AS (
			SELECT id FROM confirmation_statuses t WHERE finished AND updated_at < ` + cutoff + `
			  AND (cardinality($3::text[]) = 0 OR NOT EXISTS (SELECT FROM confirmations c WHERE c.id = t.id AND c.tool = ANY($3) OFFSET 0))
			ORDER BY updated_at` + someOfThose + `
		)` + deleteOld

	// From here on, $1 is a time.
	oldChains = `
		SELECT confirmation_id AS id FROM audit_events t
		WHERE seq = 1 AND at < $1 AND tool <> ALL($3)
		  AND NOT EXISTS (SELECT FROM confirmation_statuses s WHERE s.id = t.confirmation_id AND (NOT s.finished OR s.updated_at >= $1) OFFSET 0)
		  AND NOT EXISTS (SELECT FROM audit_events e WHERE e.confirmation_id = t.confirmation_id AND e.at >= $1 OFFSET 0)
		ORDER BY at`

	// Whoever adds an event holds the confirmation's status. Without that lock, a late one would be left as a chain with no start.
	pruneChains = `
		WITH chains AS (` + oldChains + someOfThose + `),
		locked AS (
			SELECT id FROM confirmation_statuses WHERE id = ANY(ARRAY(SELECT id FROM chains)) AND finished AND updated_at < $1 FOR UPDATE SKIP LOCKED
		),
		old AS (
			SELECT id FROM locked
			UNION ALL
			SELECT id FROM chains WHERE NOT EXISTS (SELECT FROM confirmation_statuses s WHERE s.id = chains.id OFFSET 0)
		),
		events AS (DELETE FROM audit_events WHERE confirmation_id = ANY(ARRAY(SELECT id FROM old)))` + deleteOld

	allowPruning = `SELECT set_config('countersign.pruning', 'on', true)`
)

func (s *store) Prune(ctx context.Context, retention state.Retention) error {
	others, err := s.OthersTools(ctx)
	if err != nil {
		return fmt.Errorf("prune: %w", err)
	}
	for range pruneRounds {
		more, err := s.pruneRound(ctx, retention, append([]string{}, others...))
		if err != nil {
			return fmt.Errorf("prune: %w", err)
		}
		if !more {
			break
		}
	}
	return nil
}

// pruneRound reports whether any kind reached the limit.
func (s *store) pruneRound(ctx context.Context, retention state.Retention, others []string) (more bool, err error) {
	batch := &pgx.Batch{}
	count := func(statement *pgx.QueuedQuery) {
		statement.Exec(func(tag pgconn.CommandTag) error {
			more = more || tag.RowsAffected() == pruneLimit
			return nil
		})
	}
	prune := func(sql string, age time.Duration, rest ...any) {
		count(batch.Queue(sql, append([]any{age, pruneLimit}, rest...)...))
	}
	remove := func(table, condition string, age time.Duration, rest ...any) {
		prune(`DELETE FROM `+table+` WHERE ctid = ANY(ARRAY(SELECT t.ctid FROM `+table+` t WHERE `+condition+someOfThose+`))`, age, rest...)
	}
	remove("receipts", "stored_at < "+cutoff, policy.RepeatWindow)
	remove("seen_jobs", "stored_at < "+cutoff, policy.RepeatWindow)
	remove("jobs_set_aside", "set_aside_at < "+cutoff, keepSetAside)
	remove("hook_events", "keep_until < "+cutoff+" AND NOT held", 0)
	remove("publications", "stored_at < "+cutoff, state.KeepPublications)
	remove("workers", "seen_at < "+cutoff, workedWithin)
	// OFFSET 0 makes a subquery one index lookup for each old row, never a join with the whole table.
	remove("posting_notes", "stored_at < "+cutoff+" AND NOT EXISTS ("+stillInUse+" OFFSET 0)", policy.RepeatWindow)
	if retention.Confirmations > 0 {
		prune(pruneConfirmations, retention.Confirmations, others)
	}
	if !retention.AuditBefore.IsZero() {
		batch.Queue(allowPruning)
		count(batch.Queue(pruneChains, retention.AuditBefore, pruneLimit, others))
	}
	// What a turn may be about to write comes last, so that it is locked only briefly.
	if retention.Sessions > 0 {
		remove("sessions", idleSession, retention.Sessions, others)
	}
	remove("facts", "expires_at <= "+cutoff, 0)
	remove("rate_windows", "ends_at <= "+cutoff, 0)
	err = s.send(unhurried(ctx), batch)
	return more, err
}
