package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/state/statetest"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

func TestMain(m *testing.M) {
	// These tests mostly wait for heartbeats and timeouts, so more can run at once than there are cores.
	_ = flag.Set("test.parallel", "5")
	pgtest.Main(m)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got error %v, want one that says %q", err, words)
	}
}

func openStore(t testing.TB, url string, options Options) *store {
	t.Helper()
	options.Logger = slog.New(slog.DiscardHandler)
	s, err := open(t.Context(), url, options)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

// execute runs SQL as an operator would, on a connection of its own.
func execute(t testing.TB, url, sql string) error {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	check(t, err)
	defer func() { _ = conn.Close(t.Context()) }()
	_, err = conn.Exec(t.Context(), sql)
	return err
}

func number(t testing.TB, s *store, sql string) (n int) {
	t.Helper()
	check(t, s.pool.QueryRow(t.Context(), sql).Scan(&n))
	return n
}

// age moves every time in the store's own tables back, since Postgres's clock cannot be moved on.
func age(t *testing.T, url string, by time.Duration) {
	check(t, execute(t, url, `DO $$ DECLARE c record; BEGIN
		SET LOCAL session_replication_role = replica;
		FOR c IN SELECT table_name, column_name FROM information_schema.columns
			WHERE table_schema = current_schema() AND data_type = 'timestamp with time zone' AND table_name <> 'workers'
		LOOP
			EXECUTE format('UPDATE %I SET %2$I = %2$I - interval %3$L', c.table_name, c.column_name, '`+strconv.FormatInt(by.Microseconds(), 10)+` us');
		END LOOP; END $$`))
}

// Each test has a schema of its own in one database, which also shows that schemas do not meet.
func TestConformance(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	statetest.Run(t, func(t *testing.T) statetest.Subject {
		schema := "s" + strings.ToLower(rand.Text())
		check(t, execute(t, database, "CREATE SCHEMA "+schema))
		url := database + "&search_path=" + schema
		return statetest.Subject{
			Open: func() state.Store { return openStore(t, url, Options{MaxConns: 6}) },
			Age:  func(by time.Duration) { age(t, url, by) },
		}
	})
}

func TestReplicasMigrateTogetherAndRefuseANewerSchema(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	var replicas sync.WaitGroup
	for range 4 {
		replicas.Go(func() {
			s, err := Open(t.Context(), url, Options{MaxConns: fewestConns})
			if err == nil {
				err = s.Close()
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	replicas.Wait()

	check(t, execute(t, url, `CREATE SCHEMA "Second"`))
	second := openStore(t, url+`&search_path=%22Second%22,public`, Options{})
	if number(t, second, `SELECT count(*) FROM pg_tables WHERE tablename IN ('sessions', 'jobs')`) != 4 {
		t.Error("the second schema on the search_path was taken for the first")
	}

	check(t, execute(t, url, `INSERT INTO countersign_migrations (version_id, is_applied) VALUES (999, true)`))
	_, err := Open(t.Context(), url, Options{})
	wantError(t, err, "newer than this program knows")
	_, err = Open(t.Context(), url+"&search_path=absent", Options{})
	wantError(t, err, "CREATE SCHEMA")
}

func TestBadURLDoesNotShowItsPassword(t *testing.T) {
	t.Parallel()
	_, err := Open(t.Context(), "postgres://bot:hunter2#x@127.0.0.1:1/db", Options{})
	if err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Fatalf("got %v", err)
	}
}

func TestAuditEventsAreAppendOnly(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	s := openStore(t, url, Options{})
	now := time.Now()
	check(t, s.Commit(t.Context(), state.Change{Audit: []state.AuditEvent{{Confirmation: "c", Seq: 1, At: now}, {Confirmation: "c", Seq: 2, At: now}}}))
	check(t, s.Prune(t.Context(), state.Retention{AuditBefore: time.Now().Add(-time.Hour)}))
	for _, sql := range []string{`UPDATE audit_events SET actor = 'x'`, `DELETE FROM audit_events`, `TRUNCATE audit_events`} {
		wantError(t, s.exec(t.Context(), sql), "append-only")
	}

	check(t, execute(t, url, `ALTER TABLE audit_events DISABLE TRIGGER append_only; DELETE FROM audit_events WHERE seq = 1`))
	for _, filter := range []state.AuditFilter{{}, {Confirmation: "c"}} {
		var seen []int
		for event, err := range s.Audit(t.Context(), filter) {
			check(t, err)
			seen = append(seen, event.Seq)
		}
		if len(seen) != 1 || seen[0] != 2 {
			t.Errorf("a chain without its first event gave %v for %+v, want [2]", seen, filter)
		}
	}
}

func TestPruneDeletesWhatHasExpired(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	s := openStore(t, url, Options{})
	check(t, s.Commit(t.Context(), state.Change{FactsOf: "s", PutFacts: []state.Fact{{Key: "k", ExpiresAt: time.Now().Add(time.Hour)}}}))
	_, _, err := s.Take(t.Context(), "key", 1, 1)
	check(t, err)
	_, err = s.Enqueue(t.Context(), state.Job{Queue: "q", ID: "id"})
	check(t, err)
	for _, want := range []int{3, 0} {
		check(t, s.Prune(t.Context(), state.Retention{}))
		if got := number(t, s, `SELECT (SELECT count(*) FROM facts) + (SELECT count(*) FROM rate_windows) + (SELECT count(*) FROM seen_jobs)`); got != want {
			t.Fatalf("%d rows, want %d", got, want)
		}
		age(t, url, 72*time.Hour)
	}
}

func TestPruneKeepsUpWithABusyMinute(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	s := openStore(t, url, Options{})
	for table, columns := range map[string]string{
		"receipts":     `(stored_at, key_digest) SELECT '2000-01-01', int4send(i)`,
		"audit_events": `(at, seq, confirmation_id, kind, tool, actor) SELECT '2000-01-01', 1, i, '', '', ''`,
	} {
		check(t, execute(t, url, `INSERT INTO `+table+columns+` FROM generate_series(0, `+strconv.Itoa(pruneLimit)+`) i`))
		check(t, s.Prune(t.Context(), state.Retention{AuditBefore: time.Now().Add(-time.Hour)}))
		if left := number(t, s, `SELECT count(*) FROM `+table); left != 0 {
			t.Errorf("%d rows are left in %s", left, table)
		}
	}
}

func TestClosesWhenStoppedAsItStarts(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	stopped, stop := context.WithCancel(t.Context())
	stop()
	for range 20 {
		s, err := open(t.Context(), url, Options{})
		check(t, err)
		check(t, s.Work(stopped, "brief", state.Worker{}))
		check(t, s.Close())
	}
}

// Commits that share a transaction must each succeed or conflict exactly as they would alone.
func TestCommitsThatArriveTogetherStayIndependent(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	replicas := []*store{openStore(t, url, Options{}), openStore(t, url, Options{})}
	const sessions, rivals = 100, 4
	var wins [sessions]atomic.Int64
	var commits sync.WaitGroup
	for i := range sessions * rivals {
		commits.Go(func() {
			id, mark := i/rivals, strconv.Itoa(i)
			err := replicas[i%2].Commit(t.Context(), state.Change{
				Session: &state.Session{ID: state.SessionID(strconv.Itoa(id)), Memory: []byte(mark)},
				Receipt: &state.Receipt{Key: mark, Result: []byte(mark)},
			})
			stored, loadErr := replicas[i%2].Load(t.Context(), state.Query{Session: state.SessionID(strconv.Itoa(id)), Receipts: []string{mark}})
			won := err == nil
			if loadErr != nil || !won && !errors.Is(err, state.ErrConflict) || won != (string(stored.Session.Memory) == mark) || won != (stored.Receipt != nil) {
				t.Errorf("commit %d gave %v, and then %+v, %v", i, err, stored, loadErr)
			}
			if won {
				wins[id].Add(1)
			}
		})
	}
	commits.Wait()
	for id := range wins {
		if wins[id].Load() != 1 {
			t.Errorf("session %d was stored %d times", id, wins[id].Load())
		}
	}
}
