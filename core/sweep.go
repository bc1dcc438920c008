package core

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/card"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/state"
)

const (
	sweepBatch = 500
	// Sweeps overlap, so that one that waits for a slow API delays no expiry.
	sweepsAtOnce      = 8
	statusReadsAtOnce = 16
	// sweepMargin leaves time to fire a timer within SweepEvery of its time.
	sweepMargin  = 150 * time.Millisecond
	sweepTimeout = 3 * time.Minute
	pruneEvery   = time.Minute
)

// Run does the engine's background work until ctx ends, and then returns nil once
// the work in hand is done. Every process that takes calls should run it.
func (e *Engine) Run(ctx context.Context) error {
	defer e.lastCheckpoint(ctx)
	e.senders.setSweeping(true)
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
		_ = clock.Sleep(ctx, e.services.Clock, state.SweepEvery-sweepMargin-e.services.Random.Below(state.SweepEvery/4))
	}
	// A plan stops after the step in hand, and another replica goes on with it.
	e.senders.setSweeping(false)
	defer e.senders.group.Wait()
	return sweeps.Wait()
}

// Sweep does one round of [Engine.Run]'s work: it sends what is scheduled, timed undos and the steps that wait, reminds, escalates and expires, ends the cards of
// reconfigured tools, calls abandoned sends unknown, makes the status reads that are due,
// makes the cards that hooks wait for, posts to subscriptions, checkpoints the audit trail, and applies retention.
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
	return errors.Join(e.checkpoint(ctx), e.publish(ctx), e.sweepEvents(ctx), reads.Wait(), e.voidReconfigured(ctx), e.prune(ctx))
}

// slowness puts the cards that need an API call last.
func slowness(c state.Confirmation) int {
	if c.Status.Phase == state.Pending || c.Status.Phase == state.Executing && c.Status.Steps == nil {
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

// handleDue fires one confirmation's timer, and goes on with any steps that this leaves due.
func (in *invocation) handleDue(ctx context.Context, id state.ConfirmationID) error {
	defer in.API.Close(context.WithoutCancel(ctx))
	t, err := in.load(ctx, state.Query{Confirmation: id})
	if err != nil {
		return err
	}
	c, err := in.fireTimer(ctx, t)
	in.reportBackground(ctx, id)
	if c == nil || err != nil {
		return err
	}
	if _, due := approval.Due(c.Record, t.Now()); due {
		made := in.engine.goOn(ctx, id, in.Vouched)
		// A long plan must not hold up the sweeps, but a host that calls Sweep itself expects the work to be done.
		if sweeping, _ := in.engine.senders.state(); !sweeping {
			<-made
		}
	}
	return nil
}

// fireTimer makes the send or the status read that a timer may call for. The card that it returns may be nil.
func (in *invocation) fireTimer(ctx context.Context, t *card.Manager) (*card.Card, error) {
	c, read, err := t.FireTimer(ctx)
	switch {
	case err != nil:
		return nil, err
	case t.Write != nil && c.Plan == nil && t.Write.Step == 0:
		_, err = in.sendWrite(ctx, t)
		return nil, err
	case t.Write != nil:
		_, c, err = in.sendStep(ctx, t)
		return c, err
	}
	if err := in.commit(ctx, t, state.Change{}); err != nil || read == nil {
		return c, err
	}
	proof := t.ReadStatus(ctx, c, *read)
	// A slow read may have been overtaken by the next, which must not cost it its proof.
	_, err = in.retryRaces(ctx, state.Query{Confirmation: c.ID}, func(t *card.Manager) (_ Result, err error) {
		if c, err = t.TakeProof(ctx, proof); err != nil {
			return Result{}, err
		}
		return Result{}, in.commit(ctx, t, state.Change{})
	})
	return c, err
}
