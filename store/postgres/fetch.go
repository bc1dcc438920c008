package postgres

import (
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

const (
	// pollEvery bounds the wait for a dead process's jobs, and for those whose wake-up was lost.
	pollEvery = time.Second
	// fetchAtMost leaves room for new jobs while a fetch is under way.
	fetchAtMost = 64
	// dueJitter gives each process a chance at a job that one of them has put off.
	dueJitter = 20 * time.Millisecond
)

// A job may start once it is the first of its lane. That is worked out each time, so no lane can be stranded.
// OFFSET 0 makes a subquery one index lookup for each row.
const fetchJobs = `
UPDATE jobs SET owner = $2, ticket = $3, provisional = false, started_at = coalesce(started_at, now())
WHERE owner IS NULL AND ctid = ANY(ARRAY(
    SELECT ctid FROM jobs j
    WHERE queue = $1 AND owner IS NULL AND run_at <= now() AND (lane_digest = '' OR
          NOT EXISTS (SELECT FROM jobs WHERE lane_digest = j.lane_digest AND id < j.id OFFSET 0))
    ORDER BY id LIMIT $4 FOR UPDATE SKIP LOCKED))
RETURNING id, lane_digest, epoch, payload, failures + 1, CASE WHEN failures > 0 THEN started_at END`

// freeLostJobs takes jobs from workers that are silent, if $5, and from this one if it does not know that it has them.
// The attempt counts, since nobody knows how far it came.
const freeLostJobs = `
WITH alive AS (SELECT id FROM workers WHERE seen_at > now() - $6::interval)
UPDATE jobs SET owner = NULL, failures = failures + 1, last_error = 'the attempt was lost with its process or its connection'
WHERE queue = $1 AND owner IS NOT NULL AND CASE
    WHEN owner = $2 THEN id NOT IN (SELECT unnest($3::bigint[])) AND ticket < $4
    ELSE $5 AND $2 IN (SELECT id FROM alive) AND owner NOT IN (SELECT id FROM alive) END`

func (d *dispatcher) fetchUntilStopped() {
	var (
		tidied  time.Time
		failing bool
	)
	for {
		select {
		case <-d.stopped:
			return
		case <-d.store.life.Done():
			return
		case <-d.nextFetch.C:
		}
		tidy := time.Since(tidied) >= pollEvery/2
		if tidy {
			tidied = time.Now()
		}
		err := d.fetch(tidy)
		if err != nil && !failing && !d.stopping() {
			d.store.logger.Warn("cannot fetch jobs", "queue", d.queue, "error", err)
		}
		if failing = err != nil; failing {
			_ = d.store.pause(d.store.life, pollEvery/4)
		}
	}
}

// fetch records what has succeeded and takes what may start, in one transaction. With nothing to do, it only reads.
func (d *dispatcher) fetch(tidy bool) error {
	d.mu.Lock()
	d.fetchAt = time.Now().Add(pollEvery)
	d.nextFetch.Reset(pollEvery)
	o, judge := d.offer(fetchAtMost), d.lease.settled()
	d.backlog = d.backlog || o.room == 0
	d.mu.Unlock()

	batch := &pgx.Batch{}
	succeeded := d.takeSucceeded(func(j *job) bool { return j.awaited })
	if len(succeeded) > 0 {
		batch.Queue(deleteJobs, d.rowsOf(succeeded)...)
	}
	var freed int64
	if tidy {
		ids, ticket := d.accountedFor()
		batch.Queue(freeLostJobs, d.queue, d.id, ids, ticket, judge, deadAfter).Exec(func(tag pgconn.CommandTag) error {
			freed = tag.RowsAffected()
			return nil
		})
	}
	var jobs []*job
	batch.Queue(fetchJobs, d.queue, d.id, o.ticket, o.room).Query(func(rows pgx.Rows) (err error) {
		jobs, err = pgx.CollectRows(rows, scanJob)
		return err
	})
	var nextDue time.Duration
	batch.Queue(`SELECT least(min(run_at) - now(), $2) FROM jobs WHERE queue = $1 AND owner IS NULL AND run_at > now()`, d.queue, pollEvery).
		QueryRow(func(row pgx.Row) error { return row.Scan(&nextDue) })

	err := d.store.send(d.store.life, batch)
	if err != nil {
		d.reportRecorded(succeeded, err)
		d.accept(o)
		return err
	}
	d.mu.Lock()
	for _, j := range succeeded {
		delete(d.inHand, j)
	}
	if d.backlog = len(jobs) == o.room; d.backlog && o.room > 0 && d.room > 0 {
		d.fetchWithin(0)
	}
	d.fetchWithin(nextDue + rand.N(dueJitter))
	d.mu.Unlock()
	d.accept(o, jobs...)
	if freed > 0 {
		d.store.logger.Warn("taking up jobs that were lost with their process or their connection", "queue", d.queue, "jobs", freed)
		d.store.wakeups.add(d.queue)
	}
	return nil
}

func scanJob(row pgx.CollectableRow) (*job, error) {
	// Having waited, it may well have others behind it.
	j := &job{awaited: true}
	var began pgtype.Timestamptz
	err := row.Scan(&j.id, &j.lane, (*string)(&j.epoch), &j.attempt.Payload, &j.attempt.Number, &began)
	j.attempt.FirstBegan = began.Time
	return j, err
}
