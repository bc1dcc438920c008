package postgres

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/store/internal/policy"
)

// River does not order jobs, so a job that joins a busy lane is stored in River's
// state 'pending', which no worker fetches. The transaction that removes a lane's
// head releases the next job. Joining and leaving both take the lane's lock in an
// earlier statement, so each sees what the other did and no lane is stranded.

// jobArgs is a [state.Job] as River stores it.
type jobArgs struct {
	ID      string `json:"id,omitempty"`
	Lane    string `json:"lane,omitempty"`
	Payload []byte `json:"payload,omitempty"`
}

func (jobArgs) Kind() string { return "countersign" }

// insertJob is plain SQL, and not River's client, so that it shares the round trip of a commit.
const insertJob = `
WITH fresh AS (
    INSERT INTO job_ids AS seen (id_digest) SELECT $1::bytea WHERE $1 IS NOT NULL
    ON CONFLICT (id_digest) DO UPDATE SET stored_at = DEFAULT WHERE seen.stored_at < now() - $2::interval
    RETURNING 1
), job AS (
    INSERT INTO river_job (kind, queue, args, max_attempts, state)
    SELECT $3::text, $4::text, $5::jsonb, $6::smallint,
           CASE WHEN EXISTS (SELECT FROM lane_jobs WHERE lane_digest = $7) THEN 'pending' ELSE 'available' END::river_job_state
    WHERE $1 IS NULL OR EXISTS (SELECT FROM fresh)
    RETURNING id
), lane AS (
    INSERT INTO lane_jobs (lane_digest, job_id) SELECT $7, id FROM job WHERE $7 IS NOT NULL
)
SELECT EXISTS (SELECT FROM job)`

// releaseHead compares the state as text, so that only the primary key can serve it.
const releaseHead = `
UPDATE river_job SET state = 'available'
WHERE id = (SELECT min(job_id) FROM lane_jobs WHERE lane_digest = $1) AND state::text = 'pending'`

// neverDiscard leaves the counting of attempts to us: a job that River gave up on would block its lane.
const neverDiscard = math.MaxInt16

func (s *store) Enqueue(ctx context.Context, job state.Job) (stored bool, err error) {
	var id []byte
	if job.ID != "" {
		id = digest(job.Queue, job.ID)
	}
	batch := &pgx.Batch{}
	s.lockLanes(batch, job)
	writeJob(batch, job, id).QueryRow(func(row pgx.Row) error { return row.Scan(&stored) })
	if err := s.send(ctx, batch); err != nil {
		return false, fmt.Errorf("enqueue on %s: %w", job.Queue, err)
	}
	s.wakeups.add(job.Queue)
	return stored, nil
}

func (s *store) lockLanes(batch *pgx.Batch, jobs ...state.Job) {
	var keys []int64
	for _, job := range jobs {
		if job.Lane != "" {
			keys = append(keys, s.lockKey("lane", job.Queue, job.Lane))
		}
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		batch.Queue(`SELECT pg_advisory_xact_lock($1)`, key)
	}
}

// writeJob stores the job unless id is set and has been seen.
func writeJob(batch *pgx.Batch, job state.Job, id []byte) *pgx.QueuedQuery {
	var lane []byte
	if job.Lane != "" {
		lane = digest(job.Queue, job.Lane)
	}
	args := jobArgs{ID: job.ID, Lane: job.Lane, Payload: job.Payload}
	return batch.Queue(insertJob, id, policy.RepeatWindow, args.Kind(), job.Queue, args, neverDiscard, lane)
}

// retire deletes a job or, given a failure, sets it aside, and moves its lane on in
// the same transaction. Doing so twice is harmless.
func (s *store) retire(ctx context.Context, id int64, job state.Job, failure error) error {
	batch := &pgx.Batch{}
	s.lockLanes(batch, job)
	if failure == nil {
		batch.Queue(`DELETE FROM river_job WHERE id = $1`, id)
	} else {
		batch.Queue(`
			UPDATE river_job SET state = 'discarded', finalized_at = now(),
			    errors = errors || jsonb_build_object('at', now(), 'attempt', attempt, 'error', $2::text)
			WHERE id = $1`, id, failure.Error())
	}
	released := false
	if job.Lane != "" {
		lane := digest(job.Queue, job.Lane)
		batch.Queue(`DELETE FROM lane_jobs WHERE lane_digest = $1 AND job_id = $2`, lane, id)
		batch.Queue(releaseHead, lane).Exec(func(tag pgconn.CommandTag) error {
			released = tag.RowsAffected() > 0
			return nil
		})
	}
	err := s.send(ctx, batch)
	if released {
		s.wakeups.add(job.Queue)
	}
	return err
}
