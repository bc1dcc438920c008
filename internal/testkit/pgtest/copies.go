package pgtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/countersign-bot/countersign/internal/app/privatepg"
)

// Backup takes a pg_basebackup of a running server, and returns a data folder for [StartIn].
// Started as it is, it stays on its timeline, like a snapshot of the disk.
func Backup(t testing.TB, server *privatepg.Server) string {
	t.Helper()
	dir := folder(t)
	cluster := filepath.Join(dir, privatepg.ClusterDir)
	output, err := exec.CommandContext(t.Context(), "pg_basebackup", "--dbname", server.URL,
		"--pgdata", cluster, "--checkpoint=fast", "--no-sync", "--no-manifest").CombinedOutput()
	if err != nil {
		Require(t, fmt.Errorf("pg_basebackup: %w\n%s", err, output))
	}
	handOver(t, cluster)
	return dir
}

// Copy copies the files of a stopped server, and returns a data folder for [StartIn].
func Copy(t testing.TB, stopped *privatepg.Server) string {
	t.Helper()
	dir := folder(t)
	cluster := filepath.Join(dir, privatepg.ClusterDir)
	Require(t, os.Mkdir(cluster, 0o700))
	Require(t, os.CopyFS(cluster, os.DirFS(filepath.Join(stopped.Dir, privatepg.ClusterDir))))
	handOver(t, cluster)
	return dir
}

// Recover starts a [Backup] as a recovery from an archive does: on a new timeline.
func Recover(t testing.TB, backup string) *privatepg.Server {
	t.Helper()
	server := startRecovering(t, backup, "recovery.signal", "restore_command = 'false'")
	Await(t, server.URL, `SELECT NOT pg_is_in_recovery()`)
	return server
}

// Standby is a read-only server that streams from a primary.
type Standby struct {
	*privatepg.Server
	// Stream carries the replication. Silence it to make the standby lag.
	Stream  *Proxy
	primary *privatepg.Server
}

// StandbyOf starts a standby of a server.
func StandbyOf(t testing.TB, primary *privatepg.Server) *Standby {
	t.Helper()
	stream := NewProxy(t, primary.URL)
	server := startRecovering(t, Backup(t, primary), "standby.signal", "primary_conninfo = '"+stream.URL+"'")
	return &Standby{Server: server, Stream: stream, primary: primary}
}

// CatchUp returns once the standby has all that the primary has committed so far.
func (s *Standby) CatchUp(t testing.TB) {
	t.Helper()
	written := Value[string](t, s.primary.URL, `SELECT pg_current_wal_flush_lsn()::text`)
	Await(t, s.URL, `SELECT pg_last_wal_replay_lsn() >= '`+written+`'`)
}

// Promote returns once the standby takes writes.
func (s *Standby) Promote(t testing.TB) {
	t.Helper()
	Exec(t, s.URL, `SELECT pg_promote(wait => false)`)
	Await(t, s.URL, `SELECT NOT pg_is_in_recovery()`)
}

// SetReadOnly has a whole server refuse writes or take them again, on its open connections too.
func SetReadOnly(t testing.TB, server *privatepg.Server, readOnly bool) {
	t.Helper()
	Exec(t, server.URL, fmt.Sprintf(`ALTER SYSTEM SET default_transaction_read_only = %t`, readOnly))
	Exec(t, server.URL, `SELECT pg_reload_conf()`)
	Await(t, server.URL, fmt.Sprintf(`SELECT current_setting('transaction_read_only')::bool = %t`, readOnly))
}

func startRecovering(t testing.TB, dir, signal, setting string) *privatepg.Server {
	t.Helper()
	cluster := filepath.Join(dir, privatepg.ClusterDir)
	Require(t, os.WriteFile(filepath.Join(cluster, signal), nil, 0o600))
	Require(t, os.WriteFile(filepath.Join(cluster, "postgresql.auto.conf"), []byte(setting+"\n"), 0o600))
	handOver(t, cluster)
	return StartIn(t, dir)
}

// handOver gives a folder to the account that runs servers for root.
func handOver(t testing.TB, dir string) {
	t.Helper()
	if os.Geteuid() != 0 {
		return
	}
	output, err := exec.CommandContext(t.Context(), "chown", "-R", "nobody", dir).CombinedOutput()
	if err != nil {
		t.Fatalf("chown: %v\n%s", err, output)
	}
}
