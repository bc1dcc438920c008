//go:build linux || darwin

package postgres

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/internal/app/privatepg"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

const patience = time.Minute

func receive[T any](t testing.TB, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		t.Fatal("nothing arrived")
	}
	return value
}

func eventually(t *testing.T, s *store, sql string, want int) {
	t.Helper()
	for deadline := time.Now().Add(patience); number(t, s, sql) != want; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%s never gave %d", sql, want)
		}
	}
}

// work works the queue q until the test ends.
func work(t testing.TB, s *store, worker state.Worker) {
	done := make(chan error, 1)
	go func() { done <- s.Work(t.Context(), "q", worker) }()
	t.Cleanup(func() { check(t, receive(t, done)) })
}

func inLane(lane string, payloads ...string) (change state.Change) {
	for _, payload := range payloads {
		change.Jobs = append(change.Jobs, state.Job{Queue: "q", Lane: lane, Payload: []byte(payload)})
	}
	return change
}

// TestReplica is the other process of the tests below. It says so when it has a job or the hold, and keeps it.
func TestReplica(t *testing.T) {
	url := os.Getenv("REPLICA_URL")
	if url == "" {
		t.Skip("runs only as another test's child")
	}
	s := openStore(t, url, Options{})
	keep := func(context.Context) error {
		_, _ = fmt.Fprintln(os.Stdout, "taken")
		_, _ = os.Stdin.Read(make([]byte, 1))
		os.Exit(0)
		return nil
	}
	if os.Getenv("REPLICA_TAKES") == "hold" {
		check(t, s.Hold(t.Context(), "gateway", keep))
	}
	check(t, s.Work(t.Context(), "q", state.Worker{Concurrency: 1, Handle: func(ctx context.Context, _ state.Attempt) error { return keep(ctx) }}))
}

func startReplica(t *testing.T, url, takes string) *os.Process {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestReplica$")
	cmd.Env = append(os.Environ(), "REPLICA_URL="+url, "REPLICA_TAKES="+takes)
	_, err := cmd.StdinPipe()
	check(t, err)
	output, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	if line, _ := bufio.NewReader(output).ReadString('\n'); line != "taken\n" {
		t.Fatalf("the replica said %q", line)
	}
	return cmd.Process
}

func TestFrozenHolderLosesItsHold(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	s := openStore(t, url, Options{})
	check(t, startReplica(t, url, "hold").Signal(syscall.SIGSTOP))
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	check(t, s.Hold(ctx, "gateway", func(context.Context) error { return nil }))
}

func TestRecoversFromAPostgresCrash(t *testing.T) {
	t.Parallel()
	server, err := privatepg.Start(t.Context(), t.TempDir())
	pgtest.Require(t, err)
	t.Cleanup(func() { check(t, server.Stop()) })
	s := openStore(t, server.URL, Options{})

	calls, restarted := make(chan string, 9), make(chan error, 1)
	change := inLane("lane", "crash", "after")
	change.Session = &state.Session{ID: "s"}
	check(t, s.Commit(t.Context(), change))
	err = s.Hold(t.Context(), "gateway", func(held context.Context) error {
		work(t, s, state.Worker{Concurrency: 4, Attempts: 1, Handle: func(_ context.Context, job state.Attempt) error {
			if string(job.Payload) == "crash" {
				restarted <- server.Restart(t.Context())
			}
			calls <- string(job.Payload)
			return nil
		}})
		check(t, receive(t, restarted))
		snapshot, err := s.Load(t.Context(), state.Query{Session: "s"})
		if err != nil || snapshot.Session.Version != 1 {
			t.Errorf("the first load after the crash gave %+v, %v", snapshot.Session, err)
		}
		receive(t, held.Done())
		return context.Cause(held)
	})
	wantError(t, err, "lost the database connection")
	if first, second := receive(t, calls), receive(t, calls); first != "crash" || second != "after" {
		t.Fatalf("got %q and %q", first, second)
	}
	check(t, s.Hold(t.Context(), "gateway", func(context.Context) error { return nil }))
}

func TestTwoThousandJobsNeedFewConnections(t *testing.T) {
	t.Parallel()
	const jobs = 2000
	s := openStore(t, pgtest.URL(t), Options{})
	for batch := range jobs / 100 {
		var change state.Change
		for i := range 100 {
			change.Jobs = append(change.Jobs, state.Job{Queue: "q", Lane: strconv.Itoa(batch*100 + i)})
		}
		check(t, s.Commit(t.Context(), change))
	}
	started := make(chan error, jobs)
	work(t, s, state.Worker{Concurrency: jobs, Attempts: 1, Handle: func(ctx context.Context, _ state.Attempt) error {
		_, err := s.Load(ctx, state.Query{Session: "s"})
		started <- err
		<-t.Context().Done()
		return nil
	}})
	for range jobs {
		check(t, receive(t, started))
	}
	check(t, s.Hold(t.Context(), "gateway", func(context.Context) error {
		const connections = `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'countersign'`
		if n := number(t, s, connections); n > defaultMaxConns {
			t.Errorf("%d connections", n)
		}
		return nil
	}))
}
