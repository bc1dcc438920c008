package postgres

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/store/internal/policy"
)

// giveUpTries stops a GiveUp that kills its process from being called for ever.
const giveUpTries = 3

var (
	errAttemptsLost = errors.New("the last attempt was lost with its process")
	errStuck        = errors.New("the attempt did not end when its time was up")
)

// These statements change a job only while it is still this worker's, by the ticket that took it.
const (
	ownJob = ` WHERE lane_digest = $1 AND id = $2 AND owner = $3 AND ticket = $4`

	deleteJob = `DELETE FROM jobs` + ownJob

	putOffJob = `
		UPDATE jobs SET owner = NULL, run_at = now() + $5::interval, failures = failures + ($6::text IS NOT NULL)::int,
		    last_error = coalesce($6, last_error), started_at = CASE WHEN failures > 0 OR $6 IS NOT NULL THEN started_at END` + ownJob

	setJobAside = `
		WITH gone AS (DELETE FROM jobs` + ownJob + ` RETURNING *)
		INSERT INTO jobs_set_aside (id, lane_digest, queue, epoch, last_error, payload) SELECT id, lane_digest, queue, epoch, $5, payload FROM gone`

	// deleteJobs takes what rowsOf gives. It is written so that only the primary key can serve it.
	deleteJobs = `
		DELETE FROM jobs WHERE owner = $1 AND ctid = ANY(ARRAY(
		    SELECT (SELECT ctid FROM jobs WHERE lane_digest = ended.lane AND id = ended.id AND ticket = ended.ticket)
		    FROM unnest($2::bytea[], $3::bigint[], $4::bigint[]) ended (lane, id, ticket)))`
)

func (d *dispatcher) rowOf(j *job) []any { return []any{j.lane, j.id, d.id, j.ticket} }

func (d *dispatcher) rowsOf(jobs []*job) []any {
	lanes, ids, tickets := make([][]byte, len(jobs)), make([]int64, len(jobs)), make([]int64, len(jobs))
	for i, j := range jobs {
		lanes[i], ids[i], tickets[i] = j.lane, j.id, j.ticket
	}
	return []any{d.id, lanes, ids, tickets}
}

// run makes one attempt, for as long as the lease holds. A handler that ignores its deadline is left behind.
func (d *dispatcher) run(leased context.Context, j *job) {
	leased = state.WithQueuedIn(leased, j.epoch)
	var once sync.Once
	end := func(err error) { once.Do(func() { d.end(leased, j, err) }) }
	if j.attempt.Number > d.worker.Attempts {
		end(errAttemptsLost)
		return
	}
	timeout := d.store.jobTimeout
	ctx, cancel := context.WithTimeout(leased, timeout)
	defer cancel()
	defer time.AfterFunc(timeout+timeout/12, func() { end(errStuck) }).Stop()
	end(policy.Attempt(ctx, d.worker, j.attempt))
}

func (d *dispatcher) end(leased context.Context, j *job, err error) {
	defer d.release(j, err == nil)
	switch later, isLater := errors.AsType[state.Later](err); {
	case err == nil:
	case isLater:
		d.record(j, putOffJob, max(later.Wait, 0), nil)
	case j.attempt.Number < d.worker.Attempts || leased.Err() != nil:
		// Giving up is left to whoever holds the job next.
		d.record(j, putOffJob, policy.Backoff(j.attempt.Number), storable(err))
	default:
		if j.attempt.Number <= d.worker.Attempts+giveUpTries {
			ctx, cancel := context.WithTimeout(leased, d.store.jobTimeout)
			defer cancel()
			err = errors.Join(err, policy.GiveUp(ctx, d.worker, j.attempt.Payload))
		}
		d.store.logger.ErrorContext(leased, "job set aside", "queue", d.queue, "job", j.id, "attempts", j.attempt.Number, "error", err)
		d.record(j, setJobAside, storable(err))
	}
}

// record lets go of a job. If that fails, the job is soon found as lost, which counts as a failed attempt.
func (d *dispatcher) record(j *job, sql string, args ...any) {
	ctx := d.store.life
	if err := d.store.exec(ctx, sql, append(d.rowOf(j), args...)...); err != nil {
		d.store.logger.WarnContext(ctx, "cannot record the end of an attempt", "queue", d.queue, "job", j.id, "error", err)
	}
	d.store.wakeups.add(d.queue)
}

// storable is an error's text without what Postgres refuses to store.
func storable(err error) string {
	return strings.ToValidUTF8(strings.ReplaceAll(err.Error(), "\x00", "\uFFFD"), "\uFFFD")
}
