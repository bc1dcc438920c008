package postgres

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/store/internal/policy"
)

// insertJob stores a job if the table wanted has a row. The worker $3, if any, owns it at once unless its lane is busy.
// The lane's lock, taken in an earlier statement, makes ids follow the order of commits and lets only one find the lane free.
const insertJob = `
replaced AS (
    DELETE FROM jobs WHERE lane_digest = $1 AND $1 <> '' AND provisional AND EXISTS (SELECT FROM wanted) RETURNING id
), taker AS (
    SELECT $3::bigint AS id WHERE $3 IS NOT NULL AND ($1 = '' OR
        NOT EXISTS (SELECT FROM jobs WHERE lane_digest = $1 AND id NOT IN (SELECT id FROM replaced)))
)
INSERT INTO jobs (lane_digest, queue, owner, ticket, started_at, provisional, run_at, payload, epoch)
SELECT $1, $2, taker.id, $4, CASE WHEN taker.id IS NOT NULL THEN now() END, $5::interval > '0', now() + $5, $6, (SELECT epoch FROM bot WHERE only_row)
FROM wanted LEFT JOIN taker ON true
RETURNING id, owner IS NOT NULL, epoch`

const (
	insertAnyJob = `WITH wanted AS (SELECT), ` + insertJob
	// insertNewJob looks before it inserts, because a conflict locks the row, which would make a repeat cost a commit.
	insertNewJob = `
WITH wanted AS (
    INSERT INTO seen_jobs AS seen (id_digest)
    SELECT $7 WHERE NOT EXISTS (SELECT FROM seen_jobs WHERE id_digest = $7 AND (stored_at >= now() - $8::interval) IS TRUE)
    ON CONFLICT (id_digest) DO UPDATE SET stored_at = DEFAULT WHERE seen.stored_at < now() - $8
    RETURNING 1
), noted AS (
    INSERT INTO posting_notes (key_digest, confirmation_id, note) SELECT $9, nullif($10, ''), $11 FROM wanted WHERE $9::bytea IS NOT NULL` + replaceNote + `
), ` + insertJob
)

func (s *store) Enqueue(ctx context.Context, job state.Job) (bool, error) {
	batch := &pgx.Batch{}
	queued := s.queueJobs(batch, true, job)
	if err := s.write(ctx, batch, queued...); err != nil {
		return false, fmt.Errorf("enqueue on %s: %w", job.Queue, err)
	}
	return queued[0].stored, nil
}

// insertion is a job on its way into the table.
type insertion struct {
	state.Job
	row job
	// dispatcher is nil if this process does not work the queue.
	dispatcher *dispatcher
	offer      offer
	// before are the lane's jobs whose success is recorded first.
	before        []*job
	stored, owned bool
}

// queueJobs adds the statements that store jobs. The batch must then be given to write.
func (s *store) queueJobs(batch *pgx.Batch, ignoreRepeats bool, jobs ...state.Job) []*insertion {
	var locks []int64
	for _, job := range jobs {
		if job.Lane != "" {
			locks = append(locks, s.lockKey("lane", job.Queue, job.Lane))
		}
	}
	slices.Sort(locks)
	for _, key := range slices.Compact(locks) {
		batch.Queue(`SELECT pg_advisory_xact_lock($1)`, key)
	}
	insertions := make([]*insertion, len(jobs))
	for i, job := range jobs {
		if !ignoreRepeats {
			job.ID = ""
		}
		insertions[i] = &insertion{Job: job, dispatcher: s.queues.named(job.Queue)}
		insertions[i].queue(batch)
	}
	return insertions
}

func (in *insertion) queue(batch *pgx.Batch) {
	in.row = job{lane: []byte{}, attempt: state.Attempt{Payload: bytes.Clone(in.Payload), Number: 1}}
	if in.Lane != "" {
		in.row.lane = digest(in.Queue, in.Lane)
	}
	var owner *int64
	if d := in.dispatcher; d != nil {
		in.before = d.takeSucceeded(func(j *job) bool { return in.Lane != "" && bytes.Equal(j.lane, in.row.lane) })
		for _, j := range in.before {
			batch.Queue(deleteJob, d.rowOf(j)...)
		}
		if !in.Provisional {
			in.offer = d.offerForNew()
		}
		if in.offer.room > 0 {
			owner = &d.id
		}
	}
	wait := state.ProvisionalWait
	if !in.Provisional {
		wait = 0
	}
	sql, args := insertAnyJob, []any{in.row.lane, in.Queue, owner, in.offer.ticket, wait, in.Payload}
	switch {
	case in.ID != "":
		sql, args = insertNewJob, append(append(args, digest(in.Queue, in.ID), policy.RepeatWindow), noteRow(in.Note)...)
	case in.Note.Key != "":
		batch.Queue(insertNote, noteRow(in.Note)...)
	}
	batch.Queue(sql, args...).QueryRow(func(row pgx.Row) error {
		err := row.Scan(&in.row.id, &in.owned, (*string)(&in.row.epoch))
		in.stored = err == nil
		return optional(err)
	})
}

// write commits a batch, with others' if the store is busy, and then sets its jobs going.
func (s *store) write(ctx context.Context, batch *pgx.Batch, insertions ...*insertion) error {
	err := s.commits.send(ctx, func(shared *pgx.Batch) {
		for _, statement := range batch.QueuedQueries {
			shared.Queue(statement.SQL, statement.Arguments...).Fn = statement.Fn
		}
	})
	for _, in := range insertions {
		if in.conclude(err) {
			s.wakeups.add(in.Queue)
		}
	}
	return err
}

// conclude reports whether other processes should be told of the job.
func (in *insertion) conclude(err error) (tell bool) {
	// After an error the statement may still be running, and about to set these.
	stored := err == nil && in.stored
	d := in.dispatcher
	if d == nil {
		return stored
	}
	d.reportRecorded(in.before, err)
	if stored && in.owned {
		d.accept(in.offer, &in.row)
		return false
	}
	d.accept(in.offer)
	if stored && in.Provisional {
		d.expectWithin(state.ProvisionalWait)
		return false
	}
	return stored && !d.wake(in.row.lane)
}
