package pgtest

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// untilInputCloses runs a program for as long as the test binary does, however that ends.
const untilInputCloses = `"$@" & read -r _; kill -KILL $!; wait`

// Pooler starts a PgBouncer before the database at address, with lines such as "pool_mode = transaction"
// in its settings, and returns the URL that goes through it.
func Pooler(t testing.TB, address string, settings ...string) string {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil && exec.CommandContext(t.Context(), "/usr/sbin/pgbouncer", "--version").Run() == nil {
		program, err = "/usr/sbin/pgbouncer", nil
	}
	Require(t, err)
	// The proxy connects as the test's own account, which alone is admitted.
	server, err := pgconn.ParseConfig(NewProxy(t, address).URL)
	Require(t, err)

	dir := folder(t)
	if os.Geteuid() == 0 {
		settings = append(settings, "user = nobody")
	}
	config, log := filepath.Join(dir, "pgbouncer.ini"), filepath.Join(dir, "log")
	Require(t, os.WriteFile(config, fmt.Appendf(nil,
		"[databases]\n* = host=%s port=%d user=%s\n[pgbouncer]\nauth_type = any\nlisten_port = 6432\nunix_socket_dir = %s\nlogfile = %s\n%s\n",
		server.Host, server.Port, server.User, dir, log, strings.Join(settings, "\n")), 0o600))
	handOver(t, dir)

	cmd := exec.Command("/bin/sh", "-c", untilInputCloses, "pgtest", program, config)
	lifeline, err := cmd.StdinPipe()
	Require(t, errors.Join(err, cmd.Start()))
	t.Cleanup(func() { Require(t, errors.Join(lifeline.Close(), cmd.Wait())) })
	for deadline := time.Now().Add(patience); ; time.Sleep(pollEvery) {
		said, _ := os.ReadFile(log)
		if strings.Contains(string(said), "process up") {
			return at(t, address, "") + "&port=6432&host=" + url.QueryEscape(dir)
		} else if time.Now().After(deadline) {
			t.Fatalf("PgBouncer did not start:\n%s", said)
		}
	}
}
