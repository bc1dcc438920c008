package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/countersign-bot/countersign/internal/state"
)

func (s *store) Load(ctx context.Context, query state.Query) (state.Snapshot, error) {
	if s.replica.displaced.Load() {
		return state.Snapshot{}, errOtherBotRuns
	}
	for {
		var snapshot state.Snapshot
		var moved bool
		var restoredAt pgtype.Timestamptz
		err := s.read(func() error {
			return s.loads.send(ctx, func(batch *pgx.Batch) {
				snapshot = state.Snapshot{Session: state.Session{ID: query.Session}}
				queueLoad(batch, query, &snapshot)
				batch.Queue(`
					SELECT clock_timestamp(), nullif(ARRAY(SELECT api FROM api_circuits ORDER BY api), '{}'), epoch, restored_at, coalesce(location <> ` + s.location + `, false)
					FROM bot WHERE only_row`,
				).QueryRow(func(row pgx.Row) error {
					return row.Scan(&snapshot.Now, &snapshot.Troubled, (*string)(&snapshot.Epoch), &restoredAt, &moved)
				})
			})
		})
		if err != nil {
			return state.Snapshot{}, fmt.Errorf("load state: %w", err)
		}
		if snapshot.RestoredAt = restoredAt.Time; !moved && s.epochs.see(snapshot.Epoch) {
			return snapshot, nil
		}
		if err := s.noticeRestore(ctx, false); err != nil {
			return state.Snapshot{}, err
		}
	}
}

// queueLoad reads the session first, so that nothing else is older than its
// version, and the receipt last, so that a call's effects are never seen without it.
func queueLoad(batch *pgx.Batch, query state.Query, into *state.Snapshot) {
	if query.Session != "" {
		loadSession(batch, into)
	}
	which, key := ` WHERE s.id = $1`, string(query.Confirmation)
	if query.Grant != "" {
		which, key = ` WHERE s.id = (SELECT confirmation_id FROM grants WHERE key = $1)`, query.Grant
	}
	if key != "" {
		batch.Queue(selectConfirmations+which, key).QueryRow(func(row pgx.Row) error {
			confirmation, err := scanConfirmation(row)
			if err == nil {
				into.Confirmation = &confirmation
			}
			return optional(err)
		})
	}
	if len(query.Events) > 0 {
		loadEvents(batch, query.Events, into)
	}
	if query.PendingOf != "" {
		batch.Queue(`
			SELECT count(*) FROM confirmation_statuses
			WHERE requester_digest = $1 AND NOT finished AND phase = 'pending' AND expires_at > now()`,
			digest(query.PendingOf),
		).QueryRow(func(row pgx.Row) error { return row.Scan(&into.Pending) })
	}
	for _, key := range query.Receipts {
		batch.Queue(`SELECT coalesce(result, '') FROM receipts WHERE key_digest = $1`, digest(key)).QueryRow(func(row pgx.Row) error {
			receipt := &state.Receipt{Key: key}
			err := row.Scan(&receipt.Result)
			if err == nil && into.Receipt == nil {
				into.Receipt = receipt
			}
			return optional(err)
		})
	}
}

func loadSession(batch *pgx.Batch, into *state.Snapshot) {
	id := string(into.Session.ID)
	batch.Queue(`SELECT version, memory FROM sessions WHERE id = $1`, id).QueryRow(func(row pgx.Row) error {
		return optional(row.Scan(&into.Session.Version, &into.Session.Memory))
	})
	// Written so that the index on expiry, which spans every session, cannot be chosen.
	batch.Queue(`
		SELECT key, read_at, expires_at, data FROM facts
		WHERE session_id = $1 AND (expires_at > now()) IS TRUE ORDER BY key`, id,
	).Query(func(rows pgx.Rows) (err error) {
		into.Facts, err = pgx.AppendRows(into.Facts, rows, func(row pgx.CollectableRow) (fact state.Fact, err error) {
			err = row.Scan(&fact.Key, &fact.ReadAt, &fact.ExpiresAt, &fact.Data)
			return fact, err
		})
		return err
	})
}

// optional forgives a missing row.
func optional(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	return err
}
