//go:build linux || darwin

package postgres

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

// record works the queue q, and reports each call as "payload#attempt" or "payload given up".
func record(t *testing.T, s *store, attempts int) <-chan string {
	calls := make(chan string, 99)
	work(t, s, state.Worker{
		Concurrency: 4, Attempts: attempts,
		Handle: func(_ context.Context, attempt state.Attempt) error {
			calls <- fmt.Sprintf("%s#%d", attempt.Payload, attempt.Number)
			return nil
		},
		GiveUp: func(_ context.Context, payload []byte) { calls <- string(payload) + " given up" },
	})
	return calls
}

func expect(t *testing.T, calls <-chan string, want ...string) {
	t.Helper()
	for _, call := range want {
		if got := receive(t, calls); got != call {
			t.Fatalf("got %q, want %q", got, call)
		}
	}
}

// keep has a store take the lane's first job and keep it until it is let go, or its context ends.
func keep(t *testing.T, s *store) (held context.Context, letGo func()) {
	taken, done := make(chan context.Context, 9), make(chan struct{})
	work(t, s, state.Worker{Concurrency: 1, Attempts: 9, Handle: func(ctx context.Context, _ state.Attempt) error {
		taken <- ctx
		select {
		case <-done:
		case <-ctx.Done():
		case <-t.Context().Done():
		}
		return ctx.Err()
	}})
	check(t, s.Commit(t.Context(), inLane("lane", "first")))
	return receive(t, taken), func() { close(done) }
}

// ready waits until a store takes the jobs that it stores.
func ready(t *testing.T, s *store) {
	t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if d := s.queues.named("q"); d != nil {
			o := d.offerForNew()
			if d.accept(o); o.room > 0 {
				return
			}
		}
	}
	t.Fatal("the queue is not being worked")
}

// afterBeats waits until every worker has been alive for that much longer.
func afterBeats(t *testing.T, url string, wait time.Duration) {
	from := pgtest.Value[string](t, url, `SELECT now()::text`)
	pgtest.Await(t, url, fmt.Sprintf(`SELECT coalesce(min(seen_at) > '%s'::timestamptz + '%d ms', false) FROM workers`, from, wait.Milliseconds()))
}

func TestJobOfAKilledProcessIsTakenUp(t *testing.T) {
	t.Parallel()
	for attempts, want := range map[int]string{1: "first given up", 2: "first#2"} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			url := pgtest.URL(t)
			s := openStore(t, url, Options{})
			check(t, s.Commit(t.Context(), inLane("lane", "first", "second")))
			check(t, startReplica(t, url, "job").Kill())
			expect(t, record(t, s, attempts), want, "second#1")
			eventually(t, s, `SELECT count(*) FROM jobs`, 0)
			eventually(t, s, `SELECT count(*) FROM jobs_set_aside WHERE last_error LIKE '%lost%' AND payload = 'first'`, 2-attempts)
		})
	}
}

func TestSlowProcessKeepsItsJob(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	network := pgtest.NewProxy(t, url)
	slow := openStore(t, network.URL, Options{MaxConns: fewestConns})
	held, letGo := keep(t, slow)
	calls := record(t, openStore(t, url, Options{}), 9)
	// Neither a pool with nothing to spare nor one silent connection makes it look dead.
	for range slow.pool.Config().MaxConns {
		conn, err := slow.pool.Acquire(t.Context())
		check(t, err)
		defer conn.Release()
	}
	network.SilenceOpen()
	defer network.Cut()
	afterBeats(t, url, deadAfter+2*pollEvery)
	if held.Err() != nil || len(calls) > 0 {
		t.Errorf("its context gives %v, and the other process ran %d jobs", held.Err(), len(calls))
	}
	letGo()
	pgtest.Await(t, url, `SELECT NOT EXISTS (SELECT FROM jobs)`)
}

func TestProcessThatIsCutOffStopsBeforeAnotherStarts(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	network := pgtest.NewProxy(t, url)
	held, _ := keep(t, openStore(t, network.URL, Options{}))
	calls := record(t, openStore(t, url, Options{}), 9)
	network.SilenceAll()
	defer network.Cut()
	defer network.Mend()
	if expect(t, calls, "first#2"); held.Err() == nil {
		t.Error("two processes have the job")
	}
}

func TestOthersGetTimeToBeatAfterAnOutage(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	s := openStore(t, url, Options{})
	check(t, s.Commit(t.Context(), inLane("lane", "first")))
	pgtest.Exec(t, url, `INSERT INTO workers VALUES (7, now() - interval '1 hour', 'q'); UPDATE jobs SET owner = 7`)
	back := time.Now()
	if expect(t, record(t, s, 9), "first#2"); time.Since(back) < settleTime {
		t.Errorf("the job was taken after %s", time.Since(back))
	}
}

func TestJobWhoseCommitWasNeverAnsweredIsFound(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	s := openStore(t, url, Options{})
	calls := record(t, s, 9)
	ready(t, s)
	batch := &pgx.Batch{}
	stored := s.queueJobs(batch, false, inLane("lane", "first").Jobs...)[0]
	check(t, s.send(t.Context(), batch))
	if afterBeats(t, url, 2*pollEvery); !stored.owned || len(calls) > 0 {
		t.Fatalf("while its answer may still come, the job is owned (%v) and has run %d times", stored.owned, len(calls))
	}
	stored.conclude(errors.New("the connection was lost"))
	expect(t, calls, "first#2")
}

func TestLateSuccessDoesNotEndAnotherWorkersAttempt(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	s := openStore(t, url, Options{})
	_, letGo := keep(t, s)
	pgtest.Exec(t, url, `INSERT INTO workers VALUES (7, 'infinity', 'q'); UPDATE jobs SET owner = 7`)
	letGo()
	if afterBeats(t, url, 2*beatEvery); number(t, s, `SELECT count(*) FROM jobs WHERE owner = 7`) != 1 {
		t.Error("its lane would move on while the other is at work")
	}
}

func TestHandlerThatIgnoresItsDeadlineIsLeftBehind(t *testing.T) {
	t.Parallel()
	s := openStore(t, pgtest.URL(t), Options{JobTimeout: 100 * time.Millisecond})
	calls := make(chan string, 9)
	work(t, s, state.Worker{Concurrency: 1, Attempts: 2, Handle: func(_ context.Context, attempt state.Attempt) error {
		if calls <- strconv.Itoa(attempt.Number); attempt.Number == 1 {
			<-t.Context().Done()
		}
		return nil
	}})
	check(t, s.Commit(t.Context(), inLane("lane", "stuck")))
	expect(t, calls, "1", "2")
}

func TestWorkFollowsASwitchover(t *testing.T) {
	t.Parallel()
	old := pgtest.Own(t)
	standby := pgtest.StandbyOf(t, old)
	s := openStore(t, pgtest.Either(t, pgtest.NewProxy(t, old.URL), pgtest.NewProxy(t, standby.URL))+"&target_session_attrs=read-write", Options{})
	calls := record(t, s, 9)
	ready(t, s)
	pgtest.SetReadOnly(t, old, true)
	standby.CatchUp(t)
	standby.Promote(t)
	afterBeats(t, standby.URL, 0)
	check(t, openStore(t, standby.URL, Options{}).Commit(t.Context(), inLane("lane", "after")))
	expect(t, calls, "after#1")
}

// Transactions that write take ids, and nothing else uses this server.
func TestJobCostsOneCommitAndARepeatNone(t *testing.T) {
	t.Parallel()
	s := openStore(t, pgtest.Own(t).URL, Options{})
	calls := record(t, s, 1)
	ready(t, s)
	const jobs, commits = 50, `SELECT pg_snapshot_xmax(pg_current_snapshot())::text::int`
	began, before := time.Now(), number(t, s, commits)
	for i := range jobs {
		job := state.Job{Queue: "q", ID: strconv.Itoa(i), Lane: strconv.Itoa(i), Note: state.Note{Key: "key"}}
		_, err := s.Enqueue(t.Context(), job)
		check(t, err)
		expect(t, calls, "#1")
		job.Lane = ""
		_, err = s.Enqueue(t.Context(), job)
		check(t, err)
	}
	eventually(t, s, `SELECT count(*) FROM jobs`, 0)
	const upkeep = 5 // Postgres may analyze a table or two.
	if used, beats := number(t, s, commits)-before, int(time.Since(began)/beatEvery)+1; used > jobs+beats+upkeep {
		t.Errorf("%d jobs and %d beats took %d commits", jobs, beats, used)
	}
}

func TestJobThatWasSetAsideIsKeptForAWeek(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	s := openStore(t, url, Options{})
	pgtest.Exec(t, url, `
		INSERT INTO jobs_set_aside (id, set_aside_at, lane_digest, queue, epoch) SELECT days, now() - days * interval '1 day', '', 'q', '' FROM unnest('{6,8}'::int[]) days;
		INSERT INTO workers VALUES (1, now() - interval '1 minute', 'restarting'), (2, now() - interval '1 hour', 'gone')`)
	check(t, s.Prune(t.Context(), state.Retention{}))
	if jobs, workers := number(t, s, `SELECT sum(id) FROM jobs_set_aside`), number(t, s, `SELECT sum(id) FROM workers`); jobs != 6 || workers != 1 {
		t.Errorf("what is left adds up to %d and %d", jobs, workers)
	}
}
