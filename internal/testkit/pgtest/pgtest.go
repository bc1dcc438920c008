// Package pgtest gives tests empty databases on one private Postgres for each test binary.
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

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/internal/app/privatepg"
)

var (
	databases atomic.Int64
	shared    = sync.OnceValues(func() (server *privatepg.Server, err error) {
		var end func() error
		if server, end, err = start(); err == nil {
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
	server, end, err := start()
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
	execute(t, server.URL, "CREATE DATABASE "+name)
	t.Cleanup(func() { execute(t, server.URL, "DROP DATABASE "+name+" WITH (FORCE)") })

	address, err := url.Parse(server.URL)
	Require(t, err)
	address.Path = "/" + name
	return address.String()
}

// Require ends the test if err is set. Where the cause is that no Postgres is
// installed it skips, unless $CI is set.
func Require(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, privatepg.ErrNotInstalled) && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func execute(t testing.TB, address, sql string) {
	t.Helper()
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, address)
	Require(t, err)
	_, err = conn.Exec(ctx, sql)
	Require(t, errors.Join(err, conn.Close(ctx)))
}

func start() (*privatepg.Server, func() error, error) {
	dir, err := os.MkdirTemp("", "pgtest-")
	if err != nil {
		return nil, nil, err
	}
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
