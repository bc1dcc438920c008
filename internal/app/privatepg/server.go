//go:build linux || darwin

package privatepg

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	// controlLock is held by the one process that is starting or stopping the server.
	controlLock = "control.lock"
	// usersLock is shared by every process that uses the server.
	usersLock = "users.lock"
	logFile   = "postgres.log"

	role       = "countersign"
	port       = "5432"
	socketFile = ".s.PGSQL." + port
	// longestSocketPath is a little under what macOS allows, which is less than Linux.
	longestSocketPath = 100

	startTimeout = 5 * time.Minute // recovery after a crash can be slow
	stopTimeout  = time.Minute
)

// Server is this process's share in a running Postgres.
type Server struct {
	// URL reaches it until Stop, and stays the same across a Restart.
	URL string
	// Dir is the folder that was given to [Start], as an absolute path.
	Dir string

	cluster string
	// alias is a temporary folder with a short link to the cluster, if its own path will not do.
	alias string

	mu    sync.Mutex
	share *os.File
}

// Start makes sure that a Postgres runs in dataDir, creating the folder and the
// database if need be. Where another process has started one there, it is shared.
func Start(ctx context.Context, dataDir string) (*Server, error) {
	dir, err := filepath.Abs(dataDir)
	if err != nil {
		return nil, err
	}
	s := &Server{Dir: dir, cluster: filepath.Join(dir, ClusterDir)}
	if err := s.start(ctx); err != nil {
		_ = s.Stop()
		if errors.Is(err, ErrNotInstalled) {
			return nil, err
		}
		return nil, fmt.Errorf("start the private Postgres in %s: %w", dir, err)
	}
	return s, nil
}

func (s *Server) start(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return err
	}
	control, err := waitLock(ctx, filepath.Join(s.Dir, controlLock), syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer unlock(control)

	if err := s.create(ctx); err != nil {
		return err
	}
	if s.share, err = waitLock(ctx, filepath.Join(s.Dir, usersLock), syscall.LOCK_SH); err != nil {
		return err
	}
	if err := s.chooseURL(); err != nil {
		return err
	}
	return s.ensureRunning(ctx)
}

func (s *Server) chooseURL() (err error) {
	host := s.cluster
	// A comma would separate two hosts.
	if len(filepath.Join(host, socketFile)) > longestSocketPath || strings.Contains(host, ",") {
		// Not $TMPDIR, which may be long too.
		if s.alias, err = os.MkdirTemp("/tmp", "countersign-"); err != nil {
			return err
		}
		host = filepath.Join(s.alias, ClusterDir)
		if err := os.Symlink(s.cluster, host); err != nil {
			return err
		}
	}
	query := url.Values{"host": {host}, "port": {port}, "user": {role}, "sslmode": {"disable"}}
	// psql does not read a plus as a space.
	s.URL = "postgres:///postgres?" + strings.ReplaceAll(query.Encode(), "+", "%20")
	return nil
}

// Stop gives up this process's share, and shuts Postgres down if it was the last.
// Stopping twice is safe.
func (s *Server) Stop() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.share == nil {
		return nil
	}
	unlock(s.share)
	s.share = nil
	if s.alias != "" {
		defer func() { _ = os.RemoveAll(s.alias) }()
	}

	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	control, err := waitLock(ctx, filepath.Join(s.Dir, controlLock), syscall.LOCK_EX)
	if err != nil {
		return fmt.Errorf("stop the private Postgres: %w", err)
	}
	defer unlock(control)
	if last, err := isFree(filepath.Join(s.Dir, usersLock)); !last {
		return err
	}
	return s.shutDown(ctx, fastShutdown)
}

// Restart ends Postgres as a crash would, and returns once it has recovered.
func (s *Server) Restart(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.share == nil {
		return errors.New("the private Postgres has been stopped")
	}
	control, err := waitLock(ctx, filepath.Join(s.Dir, controlLock), syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer unlock(control)
	if err := s.shutDown(ctx, immediateShutdown); err != nil {
		return err
	}
	return s.ensureRunning(ctx)
}
