package core

import (
	"context"

	"github.com/countersign-bot/countersign/core/internal/apicall"
	"github.com/countersign-bot/countersign/internal/state"
)

// factGuard keeps a call that has [Caller.Tokens] from reading or adding to a session's
// facts. What one token could see then never answers for another, and nothing stored names a token.
type factGuard struct{ state.Store }

func guardingFacts(store state.Store) state.Store {
	if database, lasting := store.(state.Database); lasting {
		return struct {
			factGuard
			state.Database
		}{factGuard{store}, database}
	}
	return factGuard{store}
}

func (g factGuard) Load(ctx context.Context, query state.Query) (state.Snapshot, error) {
	snapshot, err := g.Store.Load(ctx, query)
	if apicall.Carries(ctx) {
		snapshot.Facts = nil
	}
	return snapshot, err
}

func (g factGuard) Commit(ctx context.Context, change state.Change) error {
	if apicall.Carries(ctx) {
		change.PutFacts = nil
	}
	return g.Store.Commit(ctx, change)
}
