package audit

import (
	"context"
	"errors"
	"time"

	"github.com/countersign-bot/countersign/internal/state"
)

const (
	// One round drops checkpoints until they and their marks are this many.
	dropPerRound = 5000
	// With a call a minute, dropRounds keeps up with 8,000 marks a second.
	dropRounds = 100
)

// Retain applies retention.audit, which is keep. It first signs how far retention reaches, so that no
// chain is ever gone without a checkpoint that allows it. It always calls prune: with a zero time, no chain may go.
func (k *Keeper) Retain(ctx context.Context, keep time.Duration, prune func(before time.Time) error) error {
	if keep == 0 {
		return prune(time.Time{})
	}
	var cutoff, before time.Time
	err := k.extend(ctx, keep, func(t state.TrailWriter, d *draft) error {
		cutoff = d.At.Add(-keep)
		prunable, err := t.Prunable(ctx, cutoff)
		if prunable {
			before, d.Horizon, d.needed = cutoff, later(d.Horizon, cutoff), true
		}
		return err
	})
	if err != nil {
		return errors.Join(err, prune(time.Time{}))
	}
	if err := prune(before); err != nil {
		return err
	}
	for round, more := 0, true; more && err == nil && round < dropRounds; round++ {
		err = k.extend(ctx, keep, func(t state.TrailWriter, d *draft) (err error) {
			more, err = dropOld(ctx, t, d, cutoff)
			return err
		})
	}
	return err
}

// dropOld drops the checkpoints from before cutoff, and carries over their marks of the chains that are still stored.
//
// No signature proves an old checkpoint. But its hash is worked out again from the signed DroppedHash,
// and becomes the next, so that a forged one leaves the checkpoints broken for good.
func dropOld(ctx context.Context, t state.TrailWriter, d *draft, cutoff time.Time) (more bool, err error) {
	var old []mark
	dropped := Anchor{d.Dropped, d.DroppedHash}
	for c, err := range t.Checkpoints(ctx) {
		if err != nil {
			return false, err
		}
		h, marks, err := follow(dropped, c)
		if err != nil {
			return false, err
		}
		if more = len(old)+int(dropped.Number-d.Dropped) >= dropPerRound; more || !h.At.Before(cutoff) {
			break
		}
		old, dropped = append(old, marks...), anchorOf(c)
	}
	// An idle bot would otherwise replace one empty checkpoint with another for ever.
	if len(old) == 0 && !more {
		return false, nil
	}
	ids := make([]state.ConfirmationID, len(old))
	for i, m := range old {
		ids[i] = m.ID
	}
	stored, err := t.Stored(ctx, ids)
	for _, m := range old {
		if unfinished, kept := stored[m.ID]; kept {
			if unfinished {
				m.Lasted = max(m.Lasted, d.At.UnixMicro())
			}
			d.marks = append(d.marks, m)
		}
	}
	d.Dropped, d.DroppedHash, d.Horizon, d.needed = dropped.Number, dropped.Hash, later(d.Horizon, cutoff), true
	return more, err
}
