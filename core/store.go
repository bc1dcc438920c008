package core

import (
	"context"

	"github.com/countersign-bot/countersign/internal/state"
)

// Store keeps an engine's state. Open one with store/postgres or store/memory.
type Store state.Sealed

// Ping reports whether the store can be reached and takes writes.
func (s *Store) Ping(ctx context.Context) error { return s.open().Ping(ctx) }

// Close releases the store. Stop everything that uses it first.
func (s *Store) Close() error { return s.open().Close() }

func (s *Store) open() state.Store { return state.Unseal((*state.Sealed)(s)) }
