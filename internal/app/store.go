package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"syscall"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/app/privatepg"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/store/memory"
	"github.com/countersign-bot/countersign/store/postgres"
)

// FolderAdvice follows an error about the private Postgres's folder.
const FolderAdvice = "Set BOT_DATA_DIR to a folder that this user can write to, or set DATABASE_URL."

// Storage is how a command chooses its store.
type Storage int

// The ways to choose a store.
const (
	// Durable is DATABASE_URL, or else the private Postgres.
	Durable Storage = iota
	// DurableOrMemory falls back to memory where no Postgres is installed.
	DurableOrMemory
	// Scratch is an empty Postgres in a temporary folder, or memory where none is installed.
	Scratch
	// Memory needs no database.
	Memory
)

// Store is an open store, and whatever was started for it.
type Store struct {
	*core.Store
	// Where says where the state is kept, as in "the private Postgres in /data".
	Where string
	// Lasts means that the state outlives this process.
	Lasts    bool
	InMemory bool
	undo     []func() error
}

// OpenStore opens a store and brings its tables up to date, unless ctx is from [state.WithOnlyTrail].
func OpenStore(ctx context.Context, storage Storage, options postgres.Options) (*Store, error) {
	if storage == Memory {
		return &Store{Store: memory.New(memory.Options{}), InMemory: true, Where: "memory"}, nil
	}
	s := &Store{Lasts: storage != Scratch}
	url, err := s.locate(ctx)
	if err == nil {
		s.Store, err = postgres.Open(ctx, url, options)
	}
	if err == nil {
		return s, nil
	}
	if undoErr := s.Close(); undoErr != nil {
		slog.WarnContext(ctx, "the private Postgres was not cleared away", "error", undoErr)
	}
	if storage != Durable && errors.Is(err, privatepg.ErrNotInstalled) {
		return &Store{Store: memory.New(memory.Options{}), InMemory: true, Where: "memory, because no Postgres is installed"}, nil
	}
	return nil, err
}

// locate returns the database's URL, after starting a private Postgres if need be.
func (s *Store) locate(ctx context.Context) (string, error) {
	if url := Getenv("DATABASE_URL"); url != "" && s.Lasts {
		s.Where = "the database at DATABASE_URL"
		return url, nil
	}
	dir, err := s.folder()
	if err != nil {
		return "", fmt.Errorf("finding a folder for the private Postgres: %w", err)
	}
	server, err := privatepg.Start(ctx, dir)
	if s.Lasts && (errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)) {
		return "", fmt.Errorf("%w\n%s", err, FolderAdvice)
	} else if err != nil {
		return "", err
	}
	s.undo = append(s.undo, server.Stop)
	return server.URL, nil
}

func (s *Store) folder() (string, error) {
	if s.Lasts {
		dir, err := privatepg.DefaultDir()
		s.Where = "the private Postgres in " + dir
		return dir, err
	}
	dir, err := os.MkdirTemp("", "countersign-")
	if err == nil {
		s.Where, s.undo = "a temporary Postgres", append(s.undo, func() error { return os.RemoveAll(dir) })
	}
	return dir, err
}

// Records gives the audit commands what they read.
func (s *Store) Records() state.Records { return state.Unseal((*state.Sealed)(s.Store)) }

// Database is the store's owner and keys. A store in memory has neither.
func (s *Store) Database() state.Database { return s.Records().(state.Database) }

// Close closes the store, and then stops a private Postgres that nobody else uses.
func (s *Store) Close() error {
	var errs []error
	if s.Store != nil {
		errs = append(errs, s.Store.Close())
	}
	for _, undo := range slices.Backward(s.undo) {
		errs = append(errs, undo())
	}
	return errors.Join(errs...)
}
