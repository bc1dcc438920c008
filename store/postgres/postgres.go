// Package postgres keeps an engine's state and its work in Postgres 14 or later.
// Any number of processes may share one database.
// A commit is stored whole or not at all, and is reported only after Postgres has committed it.
package postgres

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/state"
)

const (
	defaultMaxConns   = 16
	fewestConns       = 4
	defaultJobTimeout = 3 * time.Minute
)

// Options configure a store. The zero value is ready to use.
type Options struct {
	// MaxConns is the most connections that the store opens, for all purposes.
	// The default is 16, and the least is 4.
	MaxConns int
	// JobTimeout is how long one attempt at an event or a delivery may run.
	// The default is three minutes. Work whose process died does not wait for it.
	JobTimeout time.Duration
	// Logger gets the store's warnings and errors. The default is [slog.Default].
	Logger *slog.Logger
}

// Open connects to the database at url and brings its tables up to date, which
// is safe when several processes do so together. It refuses a database that a
// newer release has migrated, or on which a replica of schema 0002 is running.
// The tables live in the first schema of the search_path, which the URL may set.
// The context covers the opening only.
func Open(ctx context.Context, url string, options Options) (*core.Store, error) {
	s, err := open(ctx, url, options)
	if err != nil {
		return nil, err
	}
	return (*core.Store)(state.Seal(s)), nil
}

type store struct {
	connections
	// location is an SQL expression for where the row of the table bot is.
	location       string
	opened         time.Time
	epochs         epochs
	replica        replica
	logger         *slog.Logger
	jobTimeout     time.Duration
	queues         queues
	wakeups        wakeups
	loads, commits *batcher

	// life ends when the store is closed.
	life       context.Context
	end        context.CancelFunc
	background sync.WaitGroup
	closeOnce  sync.Once
}

func open(ctx context.Context, url string, options Options) (*store, error) {
	maxConns := cmp.Or(options.MaxConns, defaultMaxConns)
	if maxConns < fewestConns {
		return nil, fmt.Errorf("the store needs at least %d connections, and MaxConns is %d", fewestConns, maxConns)
	}
	if options.JobTimeout < 0 {
		return nil, errors.New("the store's JobTimeout cannot be negative")
	}
	s := &store{
		opened:     time.Now(),
		logger:     cmp.Or(options.Logger, slog.Default()),
		jobTimeout: cmp.Or(options.JobTimeout, defaultJobTimeout),
		wakeups:    wakeups{signal: make(chan struct{}, 1)},
		queues:     queues{byName: map[string]*dispatcher{}},
	}
	// The heartbeat has a connection of its own.
	if err := s.connect(ctx, url, maxConns-1); err != nil {
		return nil, err
	}
	s.replica.id = rand.Text()
	s.life, s.end = context.WithCancel(context.Background())
	s.loads, s.commits = s.newBatcher(false), s.newBatcher(true)
	if state.OnlyTrail(ctx) {
		return s, nil
	}
	if err := s.prepare(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if err := s.watchForRestores(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.background.Go(s.stayAlive)
	s.background.Go(s.lookForRestores)
	s.background.Go(s.sendWakeups)
	s.background.Go(s.vacuumJobs)
	return s, nil
}

func (s *store) Close() (err error) {
	s.closeOnce.Do(func() {
		s.end()
		err = s.queues.close()
		s.background.Wait()
		s.disconnect()
	})
	return err
}
