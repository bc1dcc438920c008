//go:build linux || darwin

package privatepg

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

func check(t *testing.T, err error) {
	t.Helper()
	if errors.Is(err, ErrNotInstalled) && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, dir string) *Server {
	t.Helper()
	s, err := Start(t.Context(), dir)
	check(t, err)
	t.Cleanup(func() { check(t, s.Stop()) })
	return s
}

func expect(t *testing.T, s *Server, sql, want string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), s.URL)
	check(t, err)
	var got string
	check(t, errors.Join(conn.QueryRow(t.Context(), sql).Scan(&got), conn.Close(t.Context())))
	if got != want {
		t.Fatalf("%s gave %q, want %q", sql, got, want)
	}
}

func TestLifeOfAFolder(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	check(t, os.Chmod(home, 0o700)) //nolint:gosec // A folder.
	dir := filepath.Join(home, "it's a long, odd $name "+strings.Repeat("x", 100))
	s := start(t, dir)
	expect(t, s, `SELECT concat_ws(',', current_setting('listen_addresses'), current_setting('fsync'), lo_from_bytea(77, 'kept'))`, ",on,77")
	kept := func() { t.Helper(); expect(t, s, `SELECT encode(lo_get(77), 'escape')`, "kept") }

	for _, folder := range []string{home, dir, s.cluster} {
		if info, err := os.Stat(folder); err != nil || info.Mode().Perm() != 0o700 {
			t.Fatalf("%s is open to others: %v, %v", folder, info, err)
		}
	}
	pid, _ := s.readPidFile()
	if group, err := syscall.Getpgid(pid); err != nil || group == syscall.Getpgrp() {
		t.Fatalf("Postgres would get the terminal's Ctrl-C: %v", err)
	}

	t.Log("a second user keeps it running when the first leaves")
	first := s
	s = start(t, dir)
	check(t, first.Stop())
	kept()

	t.Log("a server whose user was killed is adopted")
	unlock(s.share)
	s.share = nil
	check(t, os.RemoveAll(s.alias))
	s = start(t, dir)
	if adopted, _ := s.readPidFile(); adopted != pid {
		t.Fatalf("the server is %d, want %d", adopted, pid)
	}

	check(t, s.Restart(t.Context()))
	kept()

	t.Log("a killed server's pid may since have gone to another process")
	pid, _ = s.readPidFile()
	check(t, syscall.Kill(pid, syscall.SIGKILL))
	check(t, s.Stop())
	stale, err := os.ReadFile(filepath.Join(s.cluster, pidFile))
	check(t, err)
	reused := strings.Replace(string(stale), strconv.Itoa(pid), "1", 1)
	check(t, os.WriteFile(filepath.Join(s.cluster, pidFile), []byte(reused), 0o600))
	s = start(t, dir)
	kept()

	t.Log("the last user stops it")
	check(t, s.Stop())
	if pid, _ := s.readPidFile(); pid != 0 {
		t.Fatalf("server %d was not shut down", pid)
	}

	check(t, os.WriteFile(filepath.Join(s.cluster, "postgresql.auto.conf"), []byte("nonsense = on\n"), 0o600))
	if _, err := Start(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "nonsense") {
		t.Fatalf("got %v, want Postgres's own reason", err)
	}
}

func TestMissingBinariesAreExplained(t *testing.T) {
	t.Parallel()
	cluster := t.TempDir()
	nowhere := slices.Values([]string{cluster})
	if _, err := findBinaries(t.Context(), cluster, nowhere); !errors.Is(err, ErrNotInstalled) || !strings.Contains(err.Error(), "apt install") {
		t.Errorf("got %v", err)
	}
	check(t, os.WriteFile(filepath.Join(cluster, "PG_VERSION"), []byte("99\n"), 0o600))
	if _, err := findBinaries(t.Context(), cluster, installations(t.Context())); err == nil || errors.Is(err, ErrNotInstalled) || !strings.Contains(err.Error(), "Postgres 99") {
		t.Errorf("got %v", err)
	}
}

func TestDefaultDir(t *testing.T) {
	for _, test := range []struct{ own, xdg, want string }{
		{"/data", "/xdg", "/data"},
		{"", "/xdg", "/xdg/countersign"},
		{"", "relative", "/home/ann/.local/share/countersign"},
	} {
		t.Setenv("HOME", "/home/ann")
		t.Setenv("BOT_DATA_DIR", test.own)
		t.Setenv("XDG_DATA_HOME", test.xdg)
		if got, err := DefaultDir(); err != nil || got != test.want {
			t.Errorf("%+v: got %q, %v", test, got, err)
		}
	}
}
