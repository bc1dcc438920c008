package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Replicas at schema 0002 keep their jobs in River's tables, which a newer database does not have.
// See also migration 0004, which keeps a lane in order while both kinds of replica run.

const hasRiver = `to_regclass('river_job') IS NOT NULL`

// riverElects is more than River's processes take to elect a leader, so that none is left if there has been none for this long.
const riverElects = 8 * time.Second

// adoptRiverJobs leaves a running job to its process, unless that has had all of its time or, by $3, none is left.
const adoptRiverJobs = `
SELECT adopt_river_job(id, true) FROM (
    SELECT id FROM river_job
    WHERE state IN ('available', 'pending', 'retryable', 'scheduled', 'running') AND queue = $1 AND kind = 'countersign'
      AND (state <> 'running' OR attempted_at < now() - $2::interval OR $3)
    ORDER BY id LIMIT 1000 FOR UPDATE SKIP LOCKED) unfinished`

// tellRiver lets those replicas know that the queue is worked, so that they go on making cards for it.
const tellRiver = `
INSERT INTO river_queue (name, updated_at)
SELECT $1, now() WHERE $2 AND NOT EXISTS (SELECT FROM river_queue WHERE name = $1 AND updated_at > now() - interval '10 minutes')
ON CONFLICT (name) DO UPDATE SET updated_at = now()`

// riverWatch is what one worker knows of River's tables.
type riverWatch struct {
	present, led bool
	// leaderless is since when River has had no leader at any look.
	leaderless time.Time
}

// adoptFromRiver moves the queue's jobs into the table jobs. What fails is tried again at the next poll.
func (d *dispatcher) adoptFromRiver() {
	r := &d.river
	if !r.present {
		return
	}
	s, batch := d.store, &pgx.Batch{}
	nobodyLeft := !r.leaderless.IsZero() && time.Since(r.leaderless) > riverElects
	batch.Queue(adoptRiverJobs, d.queue, s.jobTimeout, nobodyLeft)
	batch.Queue(tellRiver, d.queue, r.led)
	batch.Queue(`SELECT EXISTS (SELECT FROM river_leader WHERE expires_at > now())`).QueryRow(func(row pgx.Row) error { return row.Scan(&r.led) })
	switch err := s.send(s.life, batch); {
	case err != nil || r.led:
		r.leaderless = time.Time{}
	case r.leaderless.IsZero():
		r.leaderless = time.Now()
	}
}

func (s *store) workedOnRiver(ctx context.Context, queue string) (bool, error) {
	found, err := collect(ctx, s, pgx.RowTo[bool], `SELECT true FROM river_queue WHERE name = $1 AND updated_at > now() - $2::interval`, queue, workedWithin)
	return len(found) > 0, err
}
