package audit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/state"
)

const (
	eventsPerCheckpoint = 4000
	// With a call every two seconds, checkpointsPerCall keeps up with 10,000 events a second, and holds up no sweep for long.
	checkpointsPerCall = 5
	// mixedFor is how long the deploy that brings checkpoints, or keys, may take.
	mixedFor = 7 * 24 * time.Hour

	faultSignature = "the newest checkpoint did not match its signature"
	faultPutBack   = "checkpoints that it had seen had been removed or replaced"
)

var errOtherKeys = errors.New("a replica with other BOT_CREDENTIAL_KEYS has taken over the audit trail")

// Keeper makes a trail's checkpoints. Any number may share a store, and each is safe for concurrent use.
//
// It holds the key, so whoever can write to the database would like it to sign for them. It never
// replaces a mark, says in each which events it doubts, and signs what it finds wrong along with the rest.
type Keeper struct {
	Store state.Trail
	Keys  *keyring.Keyring
	Log   *slog.Logger
	// seen is the one thing that putting the database back cannot undo.
	seen atomic.Pointer[sighting]
}

type sighting struct {
	Anchor
	epoch     state.Epoch
	authentic bool
}

// Checkpoint vouches for the events that wait, and brings the signature up to date. With nothing
// to do it makes one small read. Call it before the first event. keep is retention.audit.
func (k *Keeper) Checkpoint(ctx context.Context, keep time.Duration) error {
	for range checkpointsPerCall {
		d, err := k.draft(ctx, k.Store.TrailEnd, keep)
		if err != nil {
			return err
		}
		if !d.needed && !d.after.Waiting && !d.mixIsOver() {
			k.seen.Store(&sighting{anchorOf(d.after.Last), d.after.Epoch, d.after.trust.authentic()})
			return nil
		}
		var taken int
		err = k.extend(ctx, keep, func(t state.TrailWriter, d *draft) error {
			for chain, err := range t.Take(ctx, eventsPerCheckpoint) {
				if err != nil {
					return err
				}
				d.marks, d.needed, taken = append(d.marks, markOf(k.Keys, chain, d.needsKey())), true, taken+chain.Waiting
			}
			// However late it is, what the earlier replicas left is taken first.
			if d.mixIsOver() && taken < eventsPerCheckpoint {
				d.MixedUntil, d.Rolling, d.needed = time.Time{}, 0, true
			}
			return nil
		})
		if err != nil || taken < eventsPerCheckpoint {
			return err
		}
	}
	return nil
}

// draft is the next checkpoint.
type draft struct {
	header
	marks  []mark
	after  ending
	needed bool
}

func (d *draft) mixIsOver() bool { return !d.MixedUntil.IsZero() && d.At.After(d.MixedUntil) }

func (k *Keeper) draft(ctx context.Context, readEnd func(context.Context, int64) (state.TrailEnd, error), keep time.Duration) (*draft, error) {
	// Taken before the end is read, so that it cannot be the newer of the two.
	seen := k.seen.Load()
	if seen == nil {
		seen = &sighting{}
	}
	stored, err := readEnd(ctx, seen.Number)
	if err != nil {
		return nil, err
	}
	end := openEnd(k.Keys, stored)
	if end.trust == underOtherKeys && end.KeyCheck != nil && !k.Keys.Passes(end.KeyCheck) {
		return nil, errOtherKeys
	}
	d := &draft{header: end.header, after: end}
	d.At, d.Epoch, d.Horizon = end.Now, end.Epoch, d.horizonAt(end.Now)
	d.Restored, d.Fault = seen.compare(end)
	settled := end.trust == underNewestKey || end.trust == unsigned && len(k.Keys.Signers()) == 0
	if !settled && end.trust != underOlderKey {
		k.takeOver(d)
	}
	if !d.MixedUntil.IsZero() {
		d.Rolling = keep
	}
	d.needed = !settled || d.Restored || d.Fault != "" || d.Rolling != end.header.Rolling
	return d, nil
}

// compare says what has happened to the checkpoints behind the bot's back. A restore
// can be faked, so it excuses only going back to a state that the keys had signed.
func (s *sighting) compare(end ending) (restored bool, fault string) {
	gone := s.Number > end.header.Dropped && !bytes.Equal(end.KnownHash, s.Hash)
	switch {
	case end.trust == damaged:
		return false, faultSignature
	case s.authentic && !end.trust.authentic(), gone && s.epoch == end.Epoch:
		return false, faultPutBack
	}
	return gone || end.trust != absent && end.header.Epoch != end.Epoch, ""
}

// takeOver goes on from a trail that these keys have not signed: a new one, one without keys, or one whose key is lost.
func (k *Keeper) takeOver(d *draft) {
	d.SignedSince, d.FirstKeys = time.Time{}, nil
	for _, signer := range k.Keys.Signers() {
		d.SignedSince, d.FirstKeys = d.At, append(d.FirstKeys, signer.ID)
	}
	if d.after.Inherited || d.after.trust != absent {
		d.MixedUntil = d.At.Add(mixedFor)
	}
}

// extend lets fill complete the next checkpoint, and stores it if it is then needed.
func (k *Keeper) extend(ctx context.Context, keep time.Duration, fill func(state.TrailWriter, *draft) error) error {
	var (
		d    *draft
		made state.Checkpoint
	)
	err := k.Store.ExtendTrail(ctx, func(t state.TrailWriter) (err error) {
		if d, err = k.draft(ctx, t.End, keep); err != nil {
			return err
		}
		if err := fill(t, d); err != nil || !d.needed {
			return err
		}
		made = state.Checkpoint{Number: d.after.Last.Number + 1, Header: jsonvalue.Encode(d.header), Marks: jsonvalue.Encode(d.marks)}
		made.Hash = checkpointHash(d.after.Last.Hash, made)
		return t.Append(ctx, made, sign(k.Keys, made), d.Dropped+1)
	})
	if err != nil {
		return fmt.Errorf("making an audit checkpoint: %w", err)
	}
	if !d.needed {
		return nil
	}
	k.seen.Store(&sighting{anchorOf(made), d.Epoch, d.signed()})
	if d.Fault != "" {
		k.Log.ErrorContext(ctx, "the audit trail was tampered with: run `bot audit verify`", "found", d.Fault)
	}
	k.Log.InfoContext(ctx, "audit checkpoint", "checkpoint", anchorOf(made).String(), "chains", len(d.marks))
	return nil
}
