package postgres

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

// hasty leaves the call's own bound out of reach, so that only the watch can end a wait.
var hasty = bounds{quiet: 200 * time.Millisecond, reach: 2 * time.Second, verdict: 3 * time.Second, call: time.Hour}

func openWithin(t *testing.T, url string, bounds bounds) *store {
	t.Helper()
	s := openStore(t, url, Options{})
	s.watch.bounds.Store(&bounds)
	return s
}

func later(call func() error) <-chan error {
	done := make(chan error, 1)
	go func() { done <- call() }()
	return done
}

func untilWorks(t *testing.T, call func() error) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		if err := receive(t, later(call)); err == nil {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("it never worked again: %v", err)
		}
	}
}

func newSession(id string) state.Change {
	return state.Change{Session: &state.Session{ID: state.SessionID(id)}}
}

// fillPool leaves the pool with eight idle connections.
func fillPool(t *testing.T, s *store) {
	for range 8 {
		conn, err := s.pool.Acquire(t.Context())
		check(t, err)
		defer conn.Release()
	}
}

// crowd makes many more calls at once than there are connections, of each kind, and returns the errors of the reads and of the writes.
func crowd(t *testing.T, s *store) (reads, writes []error) {
	const each = 40
	ctx := t.Context()
	reads, writes = make([]error, 2*each), make([]error, 3*each)
	var calls sync.WaitGroup
	for i := range each {
		calls.Go(func() { _, reads[i] = s.Load(ctx, state.Query{Session: "s"}) })
		calls.Go(func() { _, reads[each+i] = s.Confirmations(ctx, state.Filter{Limit: 1}) })
		calls.Go(func() { writes[i] = s.Commit(ctx, newSession(strconv.Itoa(i))) })
		calls.Go(func() { _, _, writes[each+i] = s.Take(ctx, strconv.Itoa(i), 1, 1) })
		calls.Go(func() { _, writes[2*each+i] = s.Enqueue(ctx, state.Job{Queue: "q"}) })
	}
	check(t, receive(t, later(func() error { calls.Wait(); return nil })))
	return reads, writes
}

func TestSilentConnectionsAreReplaced(t *testing.T) {
	t.Parallel()
	network := pgtest.NewProxy(t, pgtest.URL(t))
	s := openWithin(t, network.URL, hasty)
	fillPool(t, s)
	network.SilenceOpen()
	reads, writes := crowd(t, s)
	check(t, errors.Join(reads...))
	for _, err := range writes {
		if err != nil && !errors.Is(err, errSilent) {
			t.Errorf("a write gave %v", err)
		}
	}
	check(t, s.Commit(t.Context(), newSession("after")))
}

func TestEncryptedConnectionsAreWatchedToo(t *testing.T) {
	t.Parallel()
	network := pgtest.NewTLSProxy(t, pgtest.URL(t))
	s := openWithin(t, network.URL, hasty)
	network.SilenceOpen()
	check(t, receive(t, later(func() error { return s.Ping(t.Context()) })))
}

func TestIdleConnectionsThatWentSilentCostOneWait(t *testing.T) {
	t.Parallel()
	network := pgtest.NewProxy(t, pgtest.URL(t))
	s := openWithin(t, network.URL, hasty)
	fillPool(t, s)
	network.SilenceOpen()
	time.Sleep(pingAfter)
	before := s.pool.Stat().AcquireCount()
	check(t, receive(t, later(func() error { return s.Commit(t.Context(), newSession("s")) })))
	if tried := s.pool.Stat().AcquireCount() - before; tried > 4 {
		t.Errorf("%d connections were tried", tried)
	}
}

func TestCallsFailWhileAllIsSilentAndThenWork(t *testing.T) {
	t.Parallel()
	network := pgtest.NewProxy(t, pgtest.URL(t))
	s := openWithin(t, network.URL, hasty)
	fillPool(t, s)
	network.SilenceAll()
	reads, writes := crowd(t, s)
	for _, err := range append(reads, writes...) {
		if !errors.Is(err, errSilent) {
			t.Fatalf("a call gave %v", err)
		}
	}
	// A call's further steps do not each wait anew: they dial nothing.
	check(t, receive(t, later(func() error {
		for range 1000 {
			if err := s.Ping(t.Context()); !errors.Is(err, errSilent) {
				return fmt.Errorf("a ping gave %w", err)
			}
		}
		return nil
	})))
	network.Mend()
	untilWorks(t, func() error { return s.Ping(t.Context()) })
	reads, writes = crowd(t, s)
	check(t, errors.Join(append(reads, writes...)...))
}

func TestConnectionsThatCallersGaveUpOnAreFreed(t *testing.T) {
	t.Parallel()
	network := pgtest.NewProxy(t, pgtest.URL(t))
	s := openWithin(t, network.URL, hasty)
	conn, err := s.pool.Acquire(t.Context())
	check(t, err)
	defer conn.Release()
	socket := lineOf(conn.Conn())
	network.SilenceOpen()
	ctx, cancel := context.WithTimeout(t.Context(), hasty.quiet/4)
	defer cancel()
	_, _ = conn.Exec(ctx, `SELECT 1`)
	receive(t, socket.alive.Done())
	if cause := context.Cause(socket.alive); !errors.Is(cause, errSilent) {
		t.Errorf("it was left to pgx, and ended with %v", cause)
	}
}

func TestSilentFirstServerIsPassedOverUntilTheOtherFails(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	first, second := pgtest.NewProxy(t, url), pgtest.NewProxy(t, url)
	s := openWithin(t, pgtest.Either(t, first, second)+"&connect_timeout=3600", hasty)
	ping := func() error { return s.Ping(t.Context()) }
	first.SilenceAll()
	untilWorks(t, ping)
	silent := first.Accepted()
	fillPool(t, s)
	if more := first.Accepted() - silent; more > 0 {
		t.Errorf("%d more connections waited for the silent server", more)
	}
	first.Mend()
	second.Redirect(t, "host="+t.TempDir())
	second.Cut()
	untilWorks(t, ping)
}

// lock holds up whatever touches a table, until it is called off.
func lock(t *testing.T, url, table string) (unlock func()) {
	conn, err := pgx.Connect(t.Context(), url)
	check(t, err)
	unlock = func() { _ = conn.Close(context.Background()) }
	t.Cleanup(unlock)
	_, err = conn.Exec(t.Context(), `BEGIN; LOCK TABLE `+table)
	check(t, err)
	return unlock
}

func TestLongWorkIsNotCutOff(t *testing.T) {
	t.Parallel()
	for name, route := range map[string]func(testing.TB, string, ...string) string{
		"direct": func(_ testing.TB, url string, _ ...string) string { return url }, "pooled": pgtest.Pooler,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, url, short := t.Context(), pgtest.URL(t), hasty
			short.call = time.Second
			s := openWithin(t, route(t, url), short)
			unlock := lock(t, url, "confirmation_statuses, audit_events, sessions")
			work := []<-chan error{
				later(func() error {
					return s.Prune(ctx, state.Retention{Sessions: time.Hour, AuditBefore: time.Now().Add(-time.Hour)})
				}),
				later(func() error { _, err := s.Confirmations(ctx, state.Filter{Limit: 1}); return err }),
				later(func() error {
					for _, err := range s.Audit(ctx, state.AuditFilter{}) {
						return err
					}
					return nil
				}),
				// Migrations use the pool itself.
				later(func() error { _, err := s.pool.Exec(ctx, `SELECT pg_sleep(2)`); return err }),
			}
			// A turn does not wait that long.
			if err := receive(t, later(func() error { return s.Commit(ctx, newSession("s")) })); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("a commit gave %v", err)
			}
			pgtest.Await(t, url, `SELECT count(*) >= 3 FROM pg_stat_activity
				WHERE datname = current_database() AND wait_event_type = 'Lock' AND query_start < now() - interval '2 s'`)
			unlock()
			for _, done := range work {
				check(t, receive(t, done))
			}
		})
	}
}

func TestCommitWhoseAnswerIsLostIsNeitherRepeatedNorAConflict(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(*pgtest.Proxy){"silence": func(*pgtest.Proxy) {}, "a pooler's error": (*pgtest.Proxy).Cut} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := pgtest.URL(t)
			network := pgtest.NewProxy(t, url)
			route, patient := network.URL, hasty
			if name != "silence" {
				route, patient = pgtest.Pooler(t, route), usualBounds
			}
			s := openWithin(t, route, patient)
			// The commit is held up until its answer can be dropped.
			call := func(id string) batchedCall {
				return batchedCall{func(batch *pgx.Batch) { writeSession(batch, newSession(id).Session) }, make(chan error, 1)}
			}
			pgtest.Exec(t, url, `
				CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
					WHILE NOT EXISTS (SELECT FROM credentials) LOOP PERFORM pg_sleep(0.01); END LOOP; RETURN NULL; END $$;
				CREATE CONSTRAINT TRIGGER linger AFTER INSERT ON sessions INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION linger()`)
			shared := []batchedCall{call("a"), call("b")}
			go s.commits.sendTogether(shared)
			pgtest.Await(t, url, `SELECT count(*) = 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'`)
			network.DropAnswers()
			pgtest.Exec(t, url, `INSERT INTO credentials (owner, api, token) VALUES ('', '', '')`)
			pgtest.Await(t, url, `SELECT count(*) = 2 FROM sessions`)
			lose(network)
			for _, c := range shared {
				if err := receive(t, c.done); !connectionLost(err) {
					t.Errorf("a stored commit gave %v", err)
				}
			}
		})
	}
}

func TestServerThatWaitsForItsStandbyIsNotReady(t *testing.T) {
	t.Parallel()
	ctx, server, short := t.Context(), pgtest.Own(t), hasty
	short.call = time.Second
	s := openWithin(t, server.URL, short)
	check(t, s.Claim(ctx, state.Bot{Name: "shop", CheckKeys: func([]byte) ([]byte, error) { return nil, nil }}))
	require := func(standbys string) {
		pgtest.Exec(t, server.URL, `ALTER SYSTEM SET synchronous_standby_names = '`+standbys+`'`)
		pgtest.Exec(t, server.URL, `SELECT pg_reload_conf()`)
	}
	require("gone")
	for deadline := time.Now().Add(patience); s.Ping(ctx) == nil && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond) // The setting takes a moment to reach every process.
	}
	for _, done := range []<-chan error{later(func() error { return s.Ping(ctx) }), later(func() error { return s.Commit(ctx, newSession("s")) })} {
		if err := receive(t, done); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	}
	require("")
	untilWorks(t, func() error { return s.Ping(ctx) })
}

func TestHoldMovesToTheServerThatTakesWrites(t *testing.T) {
	t.Parallel()
	server := pgtest.Own(t)
	s := openStore(t, server.URL, Options{})
	taken := make(chan struct{})
	hold := func() error {
		return s.Hold(t.Context(), "gateway", func(held context.Context) error {
			taken <- struct{}{}
			<-held.Done()
			return context.Cause(held)
		})
	}
	first := later(hold)
	receive(t, taken)
	pgtest.SetReadOnly(t, server, true)
	wantError(t, receive(t, first), "read-only")

	connected := s.pool.Stat().NewConnsCount()
	second := later(hold)
	for s.pool.Stat().NewConnsCount() < connected+2 {
		select {
		case <-taken:
			t.Fatal("the hold was taken on a read-only server")
		case err := <-second:
			t.Fatalf("it gave up: %v", err)
		case <-time.After(20 * time.Millisecond):
		}
	}
	pgtest.SetReadOnly(t, server, false)
	receive(t, taken)
}
