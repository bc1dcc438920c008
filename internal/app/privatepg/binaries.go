//go:build linux || darwin

package privatepg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const oldestMajor = 14

// installPatterns are where packages put the server when it is not on PATH.
var installPatterns = []string{
	"/usr/lib/postgresql/*/bin",
	"/usr/pgsql-*/bin",
	"/usr/libexec/postgresql*",
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
	"/Applications/Postgres.app/Contents/Versions/*/bin",
	"/usr/local/pgsql/bin",
}

// findBinaries returns the folder of a Postgres that can run the cluster, which need not exist yet.
func findBinaries(ctx context.Context, cluster string, candidates iter.Seq[string]) (string, error) {
	written, err := os.ReadFile(filepath.Join(cluster, "PG_VERSION"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	needed := strings.TrimSpace(string(written))
	for dir := range candidates {
		if major := majorVersion(ctx, dir); major >= oldestMajor && (needed == "" || needed == strconv.Itoa(major)) {
			return dir, nil
		}
	}
	if needed != "" {
		// Not ErrNotInstalled: to carry on in memory would hide the data that is there.
		return "", fmt.Errorf("the data in %s needs Postgres %s, which is not installed: install it, or convert the data with pg_upgrade", cluster, needed)
	}
	return "", fmt.Errorf("%w: install version %d or later (`apt install postgresql`, `dnf install postgresql-server` or `brew install postgresql@17`), or set DATABASE_URL to a server",
		ErrNotInstalled, oldestMajor)
}

// installations yields the folders that may hold the server, the likeliest first.
func installations(ctx context.Context) iter.Seq[string] {
	return func(yield func(string) bool) {
		var dirs []string
		if onPath, err := exec.LookPath("initdb"); err == nil {
			if target, err := filepath.EvalSymlinks(onPath); err == nil {
				dirs = append(dirs, filepath.Dir(target))
			}
		}
		for _, pattern := range installPatterns {
			matches, _ := filepath.Glob(pattern)
			slices.Reverse(matches)
			dirs = append(dirs, matches...)
		}
		for _, dir := range dirs {
			if !yield(dir) {
				return
			}
		}
		if dir, err := exec.CommandContext(ctx, "pg_config", "--bindir").Output(); err == nil {
			yield(strings.TrimSpace(string(dir)))
		}
	}
}

// majorVersion is zero where dir holds no server.
func majorVersion(ctx context.Context, dir string) (major int) {
	banner, _ := exec.CommandContext(ctx, filepath.Join(dir, "postgres"), "--version").Output()
	_, _ = fmt.Sscanf(string(banner), "postgres (PostgreSQL) %d", &major)
	return major
}
