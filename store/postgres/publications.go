package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/countersign-bot/countersign/internal/state"
)

func writePublications(batch *pgx.Batch, publications []state.Publication) {
	for _, p := range publications {
		batch.Queue(`INSERT INTO publications (subscription, id, body) VALUES ($1, $2, $3)`, p.Subscription, p.ID, p.Body)
	}
}

func (s *store) TakePublications(ctx context.Context, subscription string, limit int, lease time.Duration) ([]state.Publication, error) {
	scan := func(row pgx.CollectableRow) (p state.Publication, err error) {
		p.Subscription = subscription
		err = row.Scan(&p.Number, &p.ID, &p.Body, &p.Failures)
		return p, err
	}
	// Those that have failed more than once take turns, and only when no other is due.
	return collect(ctx, s, scan, `
		WITH taken AS (
		    UPDATE publications SET due_at = now() + $3::interval
		    WHERE subscription = $1 AND number = ANY(coalesce(
		        nullif(ARRAY(SELECT number FROM publications WHERE subscription = $1 AND due_at <= now() AND failures <= 1
		                     ORDER BY number LIMIT $2 FOR UPDATE SKIP LOCKED), '{}'),
		        ARRAY(SELECT number FROM publications WHERE subscription = $1 AND due_at <= now()
		              ORDER BY due_at, number LIMIT $2 FOR UPDATE SKIP LOCKED)))
		    RETURNING number, id, body, failures
		)
		SELECT * FROM taken ORDER BY number`, subscription, limit, lease)
}

func (s *store) EndPublications(ctx context.Context, done, others []state.Publication) error {
	batch := &pgx.Batch{}
	for _, p := range done {
		batch.Queue(`DELETE FROM publications WHERE subscription = $1 AND number = $2`, p.Subscription, p.Number)
	}
	for _, p := range others {
		batch.Queue(`UPDATE publications SET failures = $3, due_at = now() + $4::interval WHERE subscription = $1 AND number = $2`,
			p.Subscription, p.Number, p.Failures, p.Wait)
	}
	return s.send(ctx, batch)
}

func (s *store) TrimPublications(ctx context.Context, subscription string, keep int) (deleted int, err error) {
	batch := &pgx.Batch{}
	batch.Queue(`
		DELETE FROM publications WHERE subscription = $1
		AND number <= (SELECT number FROM publications WHERE subscription = $1 ORDER BY number DESC OFFSET $2 LIMIT 1)`, subscription, keep,
	).Exec(func(tag pgconn.CommandTag) error {
		deleted = int(tag.RowsAffected())
		return nil
	})
	err = s.send(unhurried(ctx), batch)
	return deleted, err
}

func (s *store) CountPublications(ctx context.Context, subscription string) (count int, err error) {
	err = s.execRow(ctx, `SELECT count(*) FROM publications WHERE subscription = $1`, []any{subscription}, &count)
	return count, err
}
