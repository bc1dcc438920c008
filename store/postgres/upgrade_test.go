//go:build linux || darwin

package postgres

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

// riverDatabase is one that schema 0002 made.
func riverDatabase(t *testing.T) string {
	dump, err := os.ReadFile("../../compat/testdata/v1/database.sql")
	check(t, err)
	url := pgtest.URL(t)
	pgtest.Exec(t, url, string(dump))
	return url
}

// earlierReplica is the connection of a replica of schema 0002, whose lease ends after the interval.
func earlierReplica(t *testing.T, url, lease string) *pgx.Conn {
	conn, err := pgx.Connect(t.Context(), url)
	check(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	_, err = conn.Exec(t.Context(), `INSERT INTO river_leader (elected_at, expires_at, leader_id) VALUES (now() - interval '1 hour', now() + $1::text::interval, 'old')`, lease)
	check(t, err)
	return conn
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
			url := riverDatabase(t)
			riverJob(t, url, "lané", "first", first, 1)
			riverJob(t, url, "lané", "second", first, 0)
			pgtest.Exec(t, url, `INSERT INTO river_job (kind, queue, args, max_attempts, state, finalized_at)
				VALUES ('countersign', 'q', '{}', 1, 'discarded', now()), ('countersign', 'sweep', '{}', 1, 'available', NULL)`)
			s := openStore(t, url, Options{})
			check(t, s.Commit(t.Context(), inLane("lané", "third")))
			calls := record(t, s, 9)
			expect(t, calls, "first#2", "second#1", "third#1")
			eventually(t, s, `SELECT count(*) FROM jobs`, 0)
			eventually(t, s, `SELECT count(*) FROM river_job`, 2)
		})
	}
}

func TestQueuesThatWereWorkedBeforeAnUpgradeStillCount(t *testing.T) {
	t.Parallel()
	url := riverDatabase(t)
	pgtest.Exec(t, url, `INSERT INTO river_queue (name, updated_at) VALUES ('theirs', now()), ('forgotten', now() - interval '1 day')`)
	s := openStore(t, url, Options{})
	for queue, want := range map[string]bool{"theirs": true, "forgotten": false} {
		if worked, err := s.Worked(t.Context(), queue); worked != want || err != nil {
			t.Errorf("%s: %v, %v", queue, worked, err)
		}
	}
}

func TestNothingIsMigratedUnderAnEarlierRelease(t *testing.T) {
	t.Parallel()
	url := riverDatabase(t)
	replica := earlierReplica(t, url, "15 seconds")
	opened := make(chan error)
	go func() {
		s, err := open(t.Context(), url, Options{Logger: slog.New(slog.DiscardHandler)})
		if err == nil {
			_ = s.Close()
		}
		opened <- err
	}()
	for {
		select {
		case <-time.After(50 * time.Millisecond):
			_, err := replica.Exec(t.Context(), `UPDATE river_leader SET expires_at = now() + interval '15 seconds'`)
			check(t, err)
		case err := <-opened:
			if version := pgtest.Value[int](t, url, `SELECT max(version_id) FROM `+migrationsTable); !errors.Is(err, errEarlierReleaseRuns) || version != 2 {
				t.Errorf("at schema %d: %v", version, err)
			}
			return
		}
	}
}

func TestLeaseOfAKilledReplicaHoldsNoUpgradeUp(t *testing.T) {
	t.Parallel()
	url := riverDatabase(t)
	check(t, earlierReplica(t, url, "1 day").Close(t.Context()))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	s, err := open(ctx, url, Options{Logger: slog.New(slog.DiscardHandler)})
	check(t, err)
	check(t, s.Close())
}

func TestFrozenReplicaOfAnEarlierReleaseIsShutOut(t *testing.T) {
	t.Parallel()
	url := riverDatabase(t)
	replica := earlierReplica(t, url, "-6 seconds")
	// What that release sends with each load, with each round of pruning, and to take an event.
	statements := []string{
		`SELECT clock_timestamp(), nullif(ARRAY(SELECT api FROM circuits ORDER BY api), '{}')`,
		`DELETE FROM job_ids WHERE stored_at < now() - interval '2 days'`,
		`INSERT INTO lane_jobs (lane_digest, job_id) VALUES ('', 1)`,
	}
	for _, sql := range statements {
		_, err := replica.Prepare(t.Context(), sql, sql)
		check(t, err)
	}
	openStore(t, url, Options{})
	if !pgtest.Value[bool](t, url, `SELECT expires_at < now() - interval '8 seconds' FROM river_leader`) {
		t.Error("another replica had no time to pick up the lease")
	}
	for _, sql := range statements {
		if _, err := replica.Exec(t.Context(), sql); sqlState(err) != undefinedTable {
			t.Errorf("%s: %v", sql, err)
		}
	}
}
