package core

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/state"
)

const (
	sweepBatch = 500
	// Sweeps overlap, so that one that waits for a slow API delays no expiry.
	sweepsAtOnce      = 8
	statusReadsAtOnce = 16
	pruneEvery        = time.Minute
	unreadableWait    = time.Hour
)

// Run does the engine's background work until ctx ends, and then returns nil once
// the work in hand is done. Every process that takes calls should run it.
func (e *Engine) Run(ctx context.Context) error {
	err := e.store.Work(ctx, state.SweepQueue, state.Worker{
		Concurrency: sweepsAtOnce, Attempts: 1,
		Handle: func(ctx context.Context, _ state.Job, _ int) error {
			if err := e.Sweep(ctx); err != nil {
				e.log.WarnContext(ctx, "a sweep failed, and the next will try again", "error", err)
			}
			return nil
		},
	})
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return nil
	}
	return err
}

// Sweep does one round of [Engine.Run]'s work: it expires cards, calls abandoned
// sends unknown, makes the status reads that are due, and applies retention.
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
			if err := e.newCall("sweep", Caller{}).attend(ctx, stored.ID); !errors.Is(err, state.ErrConflict) {
				return err
			}
			return nil // Someone else got there first.
		})
	}
	return errors.Join(reads.Wait(), e.prune(ctx))
}

// slowness puts the cards that need an API call last.
func slowness(c state.Confirmation) int {
	if c.Status.Phase == state.Pending || c.Status.Phase == state.Executing {
		return 0
	}
	return 1
}

func (e *Engine) prune(ctx context.Context) error {
	last, now := e.lastPrune.Load(), time.Now().UnixNano()
	if now-last < int64(pruneEvery) || !e.lastPrune.CompareAndSwap(last, now) {
		return nil
	}
	return e.store.Prune(ctx, state.Retention(e.current.Load().catalog.Retention))
}

// attend deals with one confirmation, if it is still due.
func (c *call) attend(ctx context.Context, id state.ConfirmationID) error {
	t, err := c.load(ctx, state.Query{Confirmation: id})
	if err != nil {
		return err
	}
	stored := t.snapshot.Confirmation
	if stored == nil || stored.Status.Due.IsZero() || stored.Status.Due.After(t.now) {
		return nil
	}
	due, err := t.openCard(*stored)
	if err != nil {
		t.warn(ctx, "a confirmation cannot be opened", err, slog.String("confirmation", string(id)))
		return t.postpone(ctx, &card{Confirmation: *stored}, t.now.Add(unreadableWait))
	}
	tool := t.toolOf(due)
	if tool != nil && !strings.HasPrefix(due.Request.URL, tool.Request.API.BaseURL+"/") {
		tool = nil // A read of another system says nothing about this write.
	}
	switch due.Status.Phase {
	case state.Pending:
		t.end(due, state.Expired, nil, expiredNote)
	case state.Executing:
		t.abandon(due, tool, "The bot stopped while it was sending this.")
	default:
		if t.outdatedFor(due) {
			return t.postpone(ctx, due, t.now.Add(state.SweepEvery)) // For a newer replica's sweep.
		}
		if err := t.pollStatus(ctx, due, tool); err != nil {
			return err
		}
	}
	return t.commit(ctx)
}

// postpone moves a card's next turn, which also keeps other sweeps from taking this one.
func (t *turn) postpone(ctx context.Context, c *card, until time.Time) error {
	c.Status.Due, c.quiet = until, true
	defer func() { c.quiet = false }()
	t.touch(c)
	return t.commit(ctx)
}

// abandon calls an outcome unknown, and tells the people: a card that changes notifies nobody.
func (t *turn) abandon(c *card, tool *catalog.Tool, why string) {
	t.leaveUnknown(c, tool, why)
	t.record(c, string(state.Unknown), nil, auditDetail{Note: why})
	t.dropFacts(c)
	for i, place := range c.Status.Places {
		if slices.Index(c.Status.Places, place) == i {
			t.deliver(place, c.Requester, "", reply(StatusUnknown, plain("%s: %s", c.Summary, c.Status.Note)))
		}
	}
}

// pollStatus makes the read that follows a 202, or that may settle an unknown outcome.
func (t *turn) pollStatus(ctx context.Context, c *card, tool *catalog.Tool) error {
	following, w := c.Status.Phase == state.Accepted, t.watchOf(c)
	var read *catalog.StatusRead
	var next time.Time
	switch {
	case tool != nil && following && tool.Follow != nil:
		read, next = tool.Follow, t.now.Add(tool.Follow.Every)
	case tool != nil && !following && tool.Settle != nil:
		read = tool.Settle
		if w.Settles++; w.Settles < len(settleWaits) {
			next = t.now.Add(settleWaits[w.Settles])
		}
		t.keepWatch(c, w)
	case following:
		t.abandon(c, tool, "The API accepted this, but the read that follows it is no longer configured.")
		return nil
	}
	if err := t.postpone(ctx, c, next); err != nil || read == nil {
		return err
	}
	phase := t.readStatus(ctx, c, read)
	if phase == state.Unknown && (!following || t.now.Before(w.Until)) {
		return nil
	}
	// A slow read may have been overtaken by the next, which must not cost it its proof.
	latest, err := t.load(ctx, state.Query{Confirmation: c.ID})
	if err != nil {
		return err
	}
	if stored := latest.snapshot.Confirmation; stored == nil || stored.Status.Phase != c.Status.Phase {
		return nil
	}
	c.Confirmation = *latest.snapshot.Confirmation
	if phase == state.Unknown {
		t.abandon(c, tool, "The API accepted this, but it did not finish in the time allowed.")
	} else {
		t.endByRead(c, phase)
	}
	return nil
}
