package core

import (
	"context"
	"errors"
	"time"

	"github.com/countersign-bot/countersign/core/internal/card"
	"github.com/countersign-bot/countersign/internal/policy"
	"github.com/countersign-bot/countersign/internal/state"
)

const lastCheckpointWait = 5 * time.Second

// checkpoint vouches for the audit events since the last checkpoint.
func (e *Engine) checkpoint(ctx context.Context) error {
	if err := e.trail.Checkpoint(ctx, e.config.Load().Catalog.Retention.Audit); !errors.Is(err, state.ErrConflict) {
		return err
	}
	return nil // The store is about to notice a restore.
}

// lastCheckpoint leaves no event waiting while the bot is down. ctx has ended.
func (e *Engine) lastCheckpoint(ctx context.Context) {
	ctx, cancel := e.services.Clock.WithTimeout(context.WithoutCancel(ctx), lastCheckpointWait)
	defer cancel()
	if err := e.checkpoint(ctx); err != nil {
		e.log.WarnContext(ctx, "the last audit events wait for the next start's checkpoint", "error", err)
	}
}

func (e *Engine) applyRetention(ctx context.Context) error {
	keep := e.config.Load().Catalog.Retention
	return e.trail.Retain(ctx, keep.Audit, func(before time.Time) error {
		return e.store.Prune(ctx, state.Retention{Sessions: keep.Sessions, Confirmations: keep.Confirmations, AuditBefore: before})
	})
}

// review is behind the operator view's pending rows.
func (e *Engine) review(ctx context.Context, id state.ConfirmationID) (policy.Review, error) {
	t, err := e.invoke("review", Caller{}).load(ctx, card.Query(string(id)))
	if err != nil {
		return policy.Review{}, err
	}
	return t.Review(ctx)
}
