// Package pgtest gives tests empty databases on one private Postgres for each test binary,
// and what stands around a Postgres in production: copies, standbys, a network and a pooler.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/internal/app/privatepg"
)

const (
	folderPrefix = "pgtest-"
	patience     = time.Minute
	pollEvery    = 20 * time.Millisecond
)

var (
	databases atomic.Int64
	shared    = sync.OnceValues(func() (*privatepg.Server, error) {
		dir, err := os.MkdirTemp("", folderPrefix)
		if err != nil {
			return nil, err
		}
		server, end, err := start(dir)
		if err == nil {
			stop = end
		}
		return server, err
	})
	// stop is replaced once there is something to stop.
	stop = func() error { return nil }
)

// Main runs a package's tests, stops Postgres if they started it, and exits. Call it from TestMain.
func Main(m *testing.M) { os.Exit(Run(m)) }

// Run is [Main] for a TestMain that has more to clean up. It returns the exit code.
func Run(m *testing.M) int {
	code := m.Run()
	if err := stop(); err != nil {
		fmt.Fprintln(os.Stderr, "pgtest:", err)
		code = 1
	}
	return code
}

// Own starts a Postgres for one test, which may restart it or measure all that it does.
func Own(t testing.TB) *privatepg.Server {
	t.Helper()
	return StartIn(t, folder(t))
}

// StartIn starts a Postgres in a data folder from [Backup] or [Copy], or in that of a stopped server.
// The folder is removed when the test ends.
func StartIn(t testing.TB, dir string) *privatepg.Server {
	t.Helper()
	server, end, err := start(dir)
	Require(t, err)
	t.Cleanup(func() { Require(t, end()) })
	return server
}

// URL returns a new, empty database that is dropped when the test ends.
func URL(t testing.TB) string {
	t.Helper()
	server, err := shared()
	Require(t, err)
	name := fmt.Sprintf("test_%d", databases.Add(1))
	Exec(t, server.URL, "CREATE DATABASE "+name)
	t.Cleanup(func() { Exec(t, server.URL, "DROP DATABASE "+name+" WITH (FORCE)") })

	address, err := url.Parse(server.URL)
	Require(t, err)
	address.Path = "/" + name
	return address.String()
}

// Require ends the test if err is set. Where the cause is that a program is not
// installed it skips, unless $CI is set.
func Require(t testing.TB, err error) {
	t.Helper()
	if (errors.Is(err, privatepg.ErrNotInstalled) || errors.Is(err, exec.ErrNotFound)) && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Exec runs SQL as an operator would, on a connection of its own.
func Exec(t testing.TB, url, sql string) {
	t.Helper()
	withConn(t, url, func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sql)
		return err
	})
}

// Value returns the one value that a query gives.
func Value[T any](t testing.TB, url, sql string) (value T) {
	t.Helper()
	withConn(t, url, func(ctx context.Context, conn *pgx.Conn) error {
		return conn.QueryRow(ctx, sql, pgx.QueryExecModeSimpleProtocol).Scan(&value)
	})
	return value
}

// Await returns once a query gives true.
func Await(t testing.TB, url, sql string) {
	t.Helper()
	for deadline := time.Now().Add(patience); !Value[bool](t, url, sql); time.Sleep(pollEvery) {
		if time.Now().After(deadline) {
			t.Fatalf("%s never held", sql)
		}
	}
}

func withConn(t testing.TB, url string, use func(context.Context, *pgx.Conn) error) {
	t.Helper()
	ctx := context.Background() // The test's own has ended by the time of its clean-up.
	conn, err := pgx.Connect(ctx, url)
	Require(t, err)
	Require(t, errors.Join(use(ctx, conn), conn.Close(ctx)))
}

// folder is not t.TempDir, whose path is too long for a socket.
func folder(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", folderPrefix)
	Require(t, err)
	t.Cleanup(func() { Require(t, os.RemoveAll(dir)) })
	return dir
}

func start(dir string) (*privatepg.Server, func() error, error) {
	server, err := privatepg.Start(context.Background(), dir)
	if err != nil {
		return nil, nil, errors.Join(err, os.RemoveAll(dir))
	}
	lifeline, err := watch(dir)
	if err != nil {
		return nil, nil, errors.Join(err, server.Stop(), os.RemoveAll(dir))
	}
	return server, func() error { return errors.Join(server.Stop(), os.RemoveAll(dir), lifeline.Close()) }, nil
}

// watchdog waits for its input to close, which it does however the test binary ends.
const watchdog = `trap '' INT TERM HUP QUIT
read -r _
if read -r pid < "$2"; then kill -QUIT "$pid"; sleep 2; fi
rm -rf "$1"`

// watch sees to it that a panic, a timeout or a kill leaves no Postgres behind.
func watch(dir string) (io.Closer, error) {
	pidFile := filepath.Join(dir, privatepg.ClusterDir, "postmaster.pid")
	cmd := exec.CommandContext(context.Background(), "/bin/sh", "-c", watchdog, "pgtest", dir, pidFile)
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	return lifeline, cmd.Start()
}
