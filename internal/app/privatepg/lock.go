//go:build linux || darwin

package privatepg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"
)

const pollEvery = 5 * time.Millisecond

// The kernel drops a file lock when its holders die, so none of these is ever stale.

// tryLock returns nil if the lock is taken. The path may be a folder that exists.
func tryLock(path string, how int) (*os.File, error) {
	file, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		file, err = os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o600)
	}
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB); err != nil {
		_ = file.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, nil
		}
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return file, nil
}

func waitLock(ctx context.Context, path string, how int) (file *os.File, err error) {
	err = poll(ctx, func() (bool, error) {
		file, err = tryLock(path, how)
		return file != nil, err
	})
	return file, err
}

// unlock does more than close, because a child between fork and exec shares the descriptor.
func unlock(file *os.File) {
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
	_ = file.Close()
}

// isFree reports that no process holds a lock on path.
func isFree(path string) (bool, error) {
	file, err := tryLock(path, syscall.LOCK_EX)
	if file != nil {
		unlock(file)
	}
	return file != nil, err
}

func poll(ctx context.Context, done func() (bool, error)) error {
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollEvery):
		}
	}
}
