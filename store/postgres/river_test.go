//go:build linux || darwin

package postgres

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

// riverDatabase is one that schema 0002 made. Unless they have all gone, its replicas have a leader.
func riverDatabase(t *testing.T, replicasRun bool) string {
	dump, err := os.ReadFile("../../compat/testdata/v1/database.sql")
	check(t, err)
	url := pgtest.URL(t)
	pgtest.Exec(t, url, string(dump))
	if replicasRun {
		pgtest.Exec(t, url, `INSERT INTO river_leader (elected_at, expires_at, leader_id) VALUES (now(), now() + interval '1 day', 'old')`)
	}
	return url
}

// riverJob stores a job as those replicas do. The first of a lane gets the state, and the others are pending.
func riverJob(t *testing.T, url, lane, payload, firstState string, attempt int) {
	pgtest.Exec(t, url, fmt.Sprintf(`
		WITH job AS (
		    INSERT INTO river_job (kind, queue, args, max_attempts, attempt, attempted_at, state)
		    SELECT 'countersign', 'q', jsonb_strip_nulls(jsonb_build_object('lane', nullif('%[1]s', ''), 'payload', encode('%[2]s', 'base64'))), 32767, %[4]d, now(),
		           CASE WHEN EXISTS (SELECT FROM lane_jobs WHERE lane_digest = '\x%[5]x') THEN 'pending' ELSE '%[3]s' END::river_job_state
		    RETURNING id
		)
		INSERT INTO lane_jobs (lane_digest, job_id) SELECT '\x%[5]x', id FROM job WHERE '%[1]s' <> ''`, lane, payload, firstState, attempt, digest("q", lane)))
}

func TestJobsLeftInRiverAreCarriedOn(t *testing.T) {
	t.Parallel()
	for _, first := range []string{"available", "retryable", "scheduled", "running"} {
		t.Run(first, func(t *testing.T) {
			t.Parallel()
			url := riverDatabase(t, false)
			riverJob(t, url, "lané", "first", first, 1)
			riverJob(t, url, "lané", "second", first, 0)
			s := openStore(t, url, Options{})
			check(t, s.Commit(t.Context(), inLane("lané", "third")))
			calls := record(t, s, 9)
			expect(t, calls, "first#2", "second#1", "third#1")
			riverJob(t, url, "", "later", "available", 0)
			expect(t, calls, "later#1")
			eventually(t, s, `SELECT (SELECT count(*) FROM river_job) + (SELECT count(*) FROM lane_jobs)`, 0)
		})
	}
}

func TestLaneKeepsItsOrderBesideAnOlderReplica(t *testing.T) {
	t.Parallel()
	url := riverDatabase(t, true)
	s := openStore(t, url, Options{})
	calls := record(t, s, 9)
	ready(t, s)
	riverJob(t, url, "lane", "theirs", "running", 1)
	check(t, s.Commit(t.Context(), inLane("lane", "second")))
	riverJob(t, url, "lane", "third", "available", 0)
	check(t, s.Commit(t.Context(), inLane("lane", "fourth")))
	if afterBeats(t, url, 2*pollEvery); len(calls) > 0 {
		t.Fatalf("%s ran beside the older replica's job", <-calls)
	}
	pgtest.Exec(t, url, `DELETE FROM river_job WHERE state = 'running'; DELETE FROM lane_jobs WHERE job_id NOT IN (SELECT id FROM river_job)`)
	expect(t, calls, "second#1", "third#1", "fourth#1")

	riverJob(t, url, "other", "overdue", "running", 1)
	pgtest.Exec(t, url, `UPDATE river_job SET attempted_at = now() - interval '4 minutes'`)
	expect(t, calls, "overdue#2")
}

func TestOlderAndNewerReplicasKnowWhatTheOtherWorks(t *testing.T) {
	t.Parallel()
	url := riverDatabase(t, true)
	pgtest.Exec(t, url, `INSERT INTO river_queue (name, updated_at) VALUES ('theirs', now()), ('forgotten', now() - interval '1 day')`)
	s := openStore(t, url, Options{})
	for queue, want := range map[string]bool{"theirs": true, "forgotten": false} {
		if worked, err := s.Worked(t.Context(), queue); worked != want || err != nil {
			t.Errorf("%s: %v, %v", queue, worked, err)
		}
	}
	record(t, s, 1)
	eventually(t, s, `SELECT count(*) FROM river_queue WHERE name = 'q'`, 1)
}

func TestAdoptedJobKnowsWhetherItWasInTheBackup(t *testing.T) {
	t.Parallel()
	url := riverDatabase(t, true)
	s := openStore(t, url, Options{})
	riverJob(t, url, "lane", "before", "available", 0)
	check(t, s.MarkRestored(t.Context()))
	riverJob(t, url, "lane", "after", "available", 0)
	calls := make(chan string, 9)
	work(t, s, state.Worker{Handle: func(ctx context.Context, attempt state.Attempt) error {
		calls <- fmt.Sprintf("%s %s", attempt.Payload, *state.QueuedIn(ctx))
		return nil
	}})
	expect(t, calls, "before ", "after "+pgtest.Value[string](t, url, `SELECT epoch FROM bot`))
}
