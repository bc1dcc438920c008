package postgres

import (
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/countersign-bot/countersign/internal/state"
)

const selectEvents = `SELECT key, hook, version, at, due_at, keep_until, shown, held, data FROM hook_events`

func scanEvent(row pgx.CollectableRow) (e state.HookEvent, err error) {
	var due pgtype.Timestamptz
	err = row.Scan(&e.Key, &e.Hook, &e.Version, &e.At, &due, &e.KeepUntil, &e.Shown, &e.Held, &e.Data)
	e.Due = due.Time
	return e, err
}

func loadEvents(batch *pgx.Batch, keys []string, into *state.Snapshot) {
	batch.Queue(selectEvents+` WHERE key = ANY($1)`, keys).Query(func(rows pgx.Rows) (err error) {
		into.Events, err = pgx.CollectRows(rows, scanEvent)
		return err
	})
}

func writeEvents(batch *pgx.Batch, change state.Change) {
	const insert = `
		INSERT INTO hook_events (key, hook, version, at, due_at, keep_until, shown, held, data) VALUES ($1, $2, $3::bigint + 1, $4, $5, $6, $7, $8, $9)`
	const update = `
		WITH updated AS (
		    UPDATE hook_events SET hook = $2, version = version + 1, at = $4, due_at = $5, keep_until = $6, shown = $7, held = $8, data = $9
		    WHERE key = $1 AND version = $3 RETURNING 1
		)
		SELECT raise_conflict() WHERE NOT EXISTS (SELECT FROM updated)`
	for _, e := range slices.SortedFunc(slices.Values(change.Events), func(a, b state.HookEvent) int { return cmp.Compare(a.Key, b.Key) }) {
		sql := update
		if e.Version == 0 {
			sql = insert
		}
		batch.Queue(sql, e.Key, e.Hook, e.Version, e.At, pgtype.Timestamptz{Time: e.Due, Valid: !e.Due.IsZero()}, e.KeepUntil, e.Shown, e.Held, e.Data)
	}
	if storm := change.Told; storm != nil {
		batch.Queue(`
			WITH told AS (UPDATE hook_events SET held = false, version = version + 1 WHERE held AND hook = $1 AND at <= $2 RETURNING 1)
			SELECT raise_conflict() WHERE (SELECT count(*) FROM told) <> $3`, storm.Hook, storm.Until, storm.Count)
	}
}

func (s *store) DueEvents(ctx context.Context, limit int) ([]string, error) {
	return collect(ctx, s, pgx.RowTo[string], `SELECT key FROM hook_events WHERE due_at <= now() ORDER BY due_at LIMIT $1`, limit)
}

func (s *store) ShownEvents(ctx context.Context, hooks []string, limit int) ([]state.HookEvent, error) {
	return collect(ctx, s, scanEvent, `
		SELECT e.* FROM unnest($1::text[]) wanted, LATERAL (`+selectEvents+` WHERE shown AND hook = wanted ORDER BY at DESC LIMIT $2) e
		ORDER BY at DESC, key LIMIT $2`, hooks, limit)
}

func (s *store) Storms(ctx context.Context) ([]state.Storm, error) {
	return collect(ctx, s, pgx.RowToStructByPos[state.Storm], `
		SELECT hook, min(at), max(at), count(*) FILTER (WHERE at <= now() - $1::interval), now() - $1
		FROM hook_events WHERE held GROUP BY hook ORDER BY hook`, state.StormSettles)
}
