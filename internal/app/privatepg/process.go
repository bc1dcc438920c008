//go:build linux || darwin

package privatepg

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
)

// Every process of the server inherits a lock on the cluster folder. That lock,
// and not a pid file that a crash leaves behind, says whether it is running.

const (
	fastShutdown      = syscall.SIGINT
	immediateShutdown = syscall.SIGQUIT

	pidFile = "postmaster.pid"
	// socketDir is relative to the cluster, so that its length never matters to the server.
	socketDir = "."

	cannotConnectNow = "57P03"
)

var settings = []string{
	"--listen_addresses=",
	"--port=" + port,
	"--unix_socket_directories=" + socketDir,
	"--unix_socket_permissions=0700",
	"--fsync=on",
	"--synchronous_commit=on",
	"--full_page_writes=on",
	"--max_connections=200",
	// A commit that loses a race is an SQL error, and would fill the log.
	"--log_min_messages=log",
	"--log_checkpoints=off",
}

// create makes the cluster if there is none. It appears whole or not at all.
func (s *Server) create(ctx context.Context) error {
	if _, err := os.Stat(s.cluster); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	bin, err := findBinaries(ctx, s.cluster, installations(ctx))
	if err != nil {
		return err
	}
	draft := s.cluster + ".new"
	if err := errors.Join(os.RemoveAll(draft), os.Mkdir(draft, 0o700)); err != nil {
		return err
	}
	folder, err := os.Open(draft)
	if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }()
	initdb, err := command(filepath.Join(bin, "initdb"), folder, "--username="+role, "--auth=reject", "--encoding=UTF8", "--locale=C")
	if err != nil {
		return err
	}
	if output, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, bytes.TrimSpace(output))
	}
	return os.Rename(draft, s.cluster)
}

// ensureRunning returns once the server answers, launching it if none of its processes is left.
func (s *Server) ensureRunning(ctx context.Context) error {
	launched := false
	return poll(ctx, func() (bool, error) {
		folder, err := tryLock(s.cluster, syscall.LOCK_EX)
		if err != nil {
			return false, err
		}
		if folder == nil {
			return s.answers(ctx)
		}
		// Closed and not unlocked: the server keeps the lock.
		defer func() { _ = folder.Close() }()
		if launched {
			log, _ := os.ReadFile(filepath.Join(s.Dir, logFile))
			return false, fmt.Errorf("it exited, saying:\n%s", bytes.TrimSpace(log))
		}
		launched = true
		return false, s.launch(ctx, folder)
	})
}

func (s *Server) answers(ctx context.Context) (bool, error) {
	config, err := pgconn.ParseConfig(s.URL)
	if err != nil {
		return false, err
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err == nil {
		return true, conn.Close(ctx)
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code != cannotConnectNow {
		return false, refusal
	}
	return false, nil
}

func (s *Server) launch(ctx context.Context, folder *os.File) error {
	bin, err := findBinaries(ctx, s.cluster, installations(ctx))
	if err != nil {
		return err
	}
	if err := admitOnlyThisUser(s.cluster); err != nil {
		return err
	}
	// Postgres refuses to start if a dead server's pid has been given to another process.
	// The files of a server that was started by hand, which holds no lock, are left alone.
	if _, sockets := s.readPidFile(); sockets == socketDir || sockets == "" {
		_ = os.Remove(filepath.Join(s.cluster, pidFile))
		_ = os.Remove(filepath.Join(s.cluster, socketFile+".lock"))
	}
	log, err := os.OpenFile(filepath.Join(s.Dir, logFile), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	postgres, err := command(filepath.Join(bin, "postgres"), folder, settings...)
	if err != nil {
		return err
	}
	postgres.Stdout, postgres.Stderr = log, log
	if err := postgres.Start(); err != nil {
		return err
	}
	go func() { _ = postgres.Wait() }()
	return nil
}

// readPidFile returns zero values for what the server has not written.
func (s *Server) readPidFile() (pid int, sockets string) {
	content, _ := os.ReadFile(filepath.Join(s.cluster, pidFile))
	lines := strings.Split(string(content), "\n")
	pid, _ = strconv.Atoi(lines[0])
	if len(lines) > 4 {
		sockets = lines[4]
	}
	return pid, sockets
}

func (s *Server) shutDown(ctx context.Context, mode syscall.Signal) error {
	signalled := false
	err := poll(ctx, func() (bool, error) {
		if gone, err := isFree(s.cluster); gone || err != nil {
			return gone, err
		}
		if pid, _ := s.readPidFile(); pid > 1 && !signalled {
			signalled = true
			if err := syscall.Kill(pid, mode); !errors.Is(err, syscall.ESRCH) {
				return false, err
			}
		}
		return false, nil
	})
	if err != nil {
		return fmt.Errorf("stop the private Postgres: %w", err)
	}
	return nil
}
