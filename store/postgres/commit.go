package postgres

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/countersign-bot/countersign/internal/state"
)

// updateStatus is the only statement that changes a confirmation, and so the one
// that consumes an approval. Of all who read a version, one finds it still
// there; for the others, and for a claim that comes after the expiry, no row
// matches and the whole commit is undone.
const updateStatus = `
WITH updated AS (
    UPDATE confirmation_statuses
    SET version = version + 1, phase = $3, finished = $4, due_at = $5, detail = $6, updated_at = now()
    WHERE id = $1
      AND version = $2
      AND NOT ($7 AND expires_at <= clock_timestamp())
    RETURNING 1
)
SELECT raise_conflict() WHERE NOT EXISTS (SELECT FROM updated)`

const updateSession = `
WITH updated AS (
    UPDATE sessions
    SET version = version + 1, memory = $3, updated_at = DEFAULT, updated_hour = DEFAULT
    WHERE id = $1 AND version = $2
    RETURNING 1
)
SELECT raise_conflict() WHERE NOT EXISTS (SELECT FROM updated)`

// The states with which Postgres undoes a commit that lost a race.
const (
	uniqueViolation      = "23505"
	serializationFailure = "40001"
	deadlockDetected     = "40P01"
)

// Commit takes its locks in one order: session, facts, confirmations, grants, events, receipt, lanes.
func (s *store) Commit(ctx context.Context, change state.Change) error {
	batch := &pgx.Batch{}
	if change.Claims {
		s.requireEpoch(batch, change.Epoch)
	}
	writeSession(batch, change.Session)
	writeFacts(batch, change)
	byID := func(a, b state.Confirmation) int { return cmp.Compare(a.ID, b.ID) }
	for _, confirmation := range slices.SortedStableFunc(slices.Values(change.Confirmations), byID) {
		if err := writeConfirmation(batch, confirmation, confirmation.ID == change.Consumes); err != nil {
			return fmt.Errorf("encode confirmation %s: %w", confirmation.ID, err)
		}
	}
	writeGrants(batch, change.Grants)
	writeEvents(batch, change)
	writeAudit(batch, change.Audit)
	writePublications(batch, change.Publications)
	writeReceipt(batch, change.Receipt)
	insertions := s.queueJobs(batch, false, change.Jobs...)
	if err := s.write(ctx, batch, insertions...); err != nil {
		if code := sqlState(err); code == uniqueViolation || code == serializationFailure || code == deadlockDetected {
			return state.ErrConflict
		}
		return fmt.Errorf("commit state: %w", err)
	}
	return nil
}

func writeSession(batch *pgx.Batch, session *state.Session) {
	switch {
	case session == nil:
	case session.Version == 0:
		batch.Queue(`INSERT INTO sessions (id, version, memory) VALUES ($1, 1, $2)`, string(session.ID), session.Memory)
	default:
		batch.Queue(updateSession, string(session.ID), session.Version, session.Memory)
	}
}

func writeFacts(batch *pgx.Batch, change state.Change) {
	if change.DropFacts {
		batch.Queue(`DELETE FROM facts WHERE session_id = $1`, string(change.FactsOf))
	}
	byKey := func(a, b state.Fact) int { return cmp.Compare(a.Key, b.Key) }
	for _, fact := range slices.SortedStableFunc(slices.Values(change.PutFacts), byKey) {
		batch.Queue(`
			INSERT INTO facts (session_id, key, read_at, expires_at, data) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (session_id, key) DO UPDATE SET read_at = $3, expires_at = $4, data = $5`,
			string(change.FactsOf), fact.Key, fact.ReadAt, fact.ExpiresAt, fact.Data)
	}
}

func writeConfirmation(batch *pgx.Batch, c state.Confirmation, consumed bool) error {
	detail, err := json.Marshal(c.Status)
	if err != nil {
		return err
	}
	id, phase := string(c.ID), c.Status.Phase
	due := pgtype.Timestamptz{Time: c.Status.Due, Valid: !c.Status.Due.IsZero()}
	if c.Version != 0 {
		batch.Queue(updateStatus, id, c.Version, string(phase), c.Status.Finished(), due, string(detail), consumed)
		return nil
	}

	requester, err := json.Marshal(c.Requester)
	if err != nil {
		return err
	}
	identity := digest(c.Requester.Identity())
	batch.Queue(`
		INSERT INTO confirmations (id, session_id, tool, requester_digest, requester, created_at, proposal)
		VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		id, string(c.Session), c.Tool, identity, string(requester), c.CreatedAt, c.Proposal)
	batch.Queue(`
		INSERT INTO confirmation_statuses (id, requester_digest, expires_at, phase, finished, due_at, detail)
		VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		id, identity, c.ExpiresAt, string(phase), c.Status.Finished(), due, string(detail))
	return nil
}

func writeGrants(batch *pgx.Batch, grants []state.Grant) {
	for _, grant := range grants {
		batch.Queue(`
			WITH given AS (
			    INSERT INTO grants AS g (key, confirmation_id) VALUES ($1, $2)
			    ON CONFLICT (key) DO UPDATE SET confirmation_id = $2
			    WHERE g.confirmation_id = $3 OR NOT EXISTS (SELECT FROM confirmation_statuses WHERE id = g.confirmation_id)
			    RETURNING 1
			)
			SELECT raise_conflict() WHERE NOT EXISTS (SELECT FROM given)`, grant.Key, string(grant.Holder), string(grant.Previous))
	}
}

func writeAudit(batch *pgx.Batch, events []state.AuditEvent) {
	for _, e := range events {
		batch.Queue(`
			INSERT INTO audit_events (confirmation_id, seq, at, kind, tool, actor, detail, hash)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
			string(e.Confirmation), e.Seq, e.At, e.Kind, e.Tool, e.Actor, []byte(e.Detail), e.Hash)
	}
}

func writeReceipt(batch *pgx.Batch, receipt *state.Receipt) {
	const insert = `INSERT INTO receipts (key_digest, result) VALUES ($1, $2)`
	switch {
	case receipt == nil:
	case receipt.Previous != nil:
		batch.Queue(`
			WITH updated AS (UPDATE receipts SET result = $2, stored_at = DEFAULT WHERE key_digest = $1 AND result = $3 RETURNING 1)
			SELECT raise_conflict() WHERE NOT EXISTS (SELECT FROM updated)`, digest(receipt.Key), receipt.Result, receipt.Previous)
	case receipt.Replace:
		batch.Queue(insert+` ON CONFLICT (key_digest) DO UPDATE SET result = $2, stored_at = DEFAULT`, digest(receipt.Key), receipt.Result)
	default:
		batch.Queue(insert, digest(receipt.Key), receipt.Result)
	}
}
