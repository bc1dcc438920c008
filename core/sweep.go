package core

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/countersign-bot/countersign/core/internal/card"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/state"
)

const (
	sweepBatch = 500
	// Sweeps overlap, so that one that waits for a slow API delays no expiry.
	sweepsAtOnce      = 8
	statusReadsAtOnce = 16
	sweepTimeout      = 3 * time.Minute
	pruneEvery        = time.Minute
)

// Run does the engine's background work until ctx ends, and then returns nil once
// the work in hand is done. Every process that takes calls should run it.
func (e *Engine) Run(ctx context.Context) error {
	defer e.lastCheckpoint(ctx)
	var sweeps errgroup.Group
	sweeps.SetLimit(sweepsAtOnce)
	for ctx.Err() == nil {
		sweeps.TryGo(func() error {
			ctx, cancel := e.services.Clock.WithTimeout(context.WithoutCancel(ctx), sweepTimeout)
			defer cancel()
			if err := e.Sweep(ctx); err != nil {
				e.log.WarnContext(ctx, "a sweep failed, and the next will try again", "error", err)
			}
			return nil
		})
		// Replicas that swept in step would all go for the same cards.
		_ = clock.Sleep(ctx, e.services.Clock, state.SweepEvery-e.services.Random.Below(state.SweepEvery/4))
	}
	return sweeps.Wait()
}

// Sweep does one round of [Engine.Run]'s work: it sends what is scheduled, reminds, escalates and expires, ends the cards of
// reconfigured tools, calls abandoned sends unknown, makes the status reads that are due,
// checkpoints the audit trail, and applies retention.
func (e *Engine) Sweep(ctx context.Context) error {
	due, err := e.store.Confirmations(ctx, state.Filter{Due: true, Limit: sweepBatch})
	if err != nil {
		return fmt.Errorf("listing what is due: %w", err)
	}
	var reads errgroup.Group
	reads.SetLimit(statusReadsAtOnce)
	slices.SortStableFunc(due, func(a, b state.Confirmation) int { return slowness(a) - slowness(b) })
	for _, stored := range due {
		reads.Go(func() error {
			if err := e.invoke("sweep", Caller{}).handleDue(ctx, stored.ID); !errors.Is(err, state.ErrConflict) {
				return err
			}
			return nil // Someone else got there first.
		})
	}
	return errors.Join(e.checkpoint(ctx), reads.Wait(), e.voidReconfigured(ctx), e.prune(ctx))
}

// slowness puts the cards that need an API call last.
func slowness(c state.Confirmation) int {
	if c.Status.Phase == state.Pending || c.Status.Phase == state.Executing {
		return 0
	}
	return 1
}

func (e *Engine) prune(ctx context.Context) error {
	last, now := e.lastPrune.Load(), e.services.Clock.Now().UnixNano()
	if now-last < int64(pruneEvery) || !e.lastPrune.CompareAndSwap(last, now) {
		return nil
	}
	return e.applyRetention(ctx)
}

// handleDue fires one confirmation's timer, and makes the send or the status read that this may call for.
func (in *invocation) handleDue(ctx context.Context, id state.ConfirmationID) error {
	defer in.API.Close(context.WithoutCancel(ctx))
	query := state.Query{Confirmation: id}
	t, err := in.load(ctx, query)
	if err != nil {
		return err
	}
	c, read, err := t.FireTimer(ctx)
	if err != nil {
		return err
	}
	if t.Write != nil {
		_, err := in.claimAndSend(ctx, t)
		return err
	}
	if err := in.commit(ctx, t, state.Change{}); err != nil || read == nil {
		return err
	}
	proof := t.ReadStatus(ctx, c, *read)
	// A slow read may have been overtaken by the next, which must not cost it its proof.
	_, err = in.retryRaces(ctx, query, func(t *card.Manager) (Result, error) {
		if err := t.TakeProof(ctx, proof); err != nil {
			return Result{}, err
		}
		return Result{}, in.commit(ctx, t, state.Change{})
	})
	return err
}
