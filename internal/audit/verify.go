package audit

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/state"
)

// ErrNoKey means that nothing can be said of the trail.
var ErrNoKey = errors.New("the trail cannot be checked: it is signed, and BOT_CREDENTIAL_KEYS does not hold its key")

// Report is what [Verify] found. The trail is intact if it has no Faults and no Breaks.
type Report struct {
	Chains, Events int
	// Faults are those of the checkpoints.
	Faults []string
	// Breaks holds the first fault of each chain that has one.
	Breaks []Break

	// Latest is the newest checkpoint, made at LatestAt. It is zero if there is none.
	Latest   Anchor
	LatestAt time.Time
	// SignedSince is zero for a trail without keys. Until MixedUntil, a signed one takes events without a key.
	SignedSince, MixedUntil time.Time
	// Retention may have removed the chains that ended before Horizon.
	Horizon time.Time
	// Restores are when the bot went on from a restored database.
	Restores []time.Time

	// Unkeyed counts the events of a signed trail that have no key, and Vouched those whose key is not
	// in the ring. Both are as their checkpoints saw them.
	Unkeyed, Vouched int
	// Waiting counts the chains with events that no checkpoint has taken yet.
	Waiting int
	// Unanchored counts the chains whose end nothing names, as can be in the tables of an earlier release.
	Unanchored int
}

// Break is a fault in one confirmation's chain.
type Break struct {
	Confirmation state.ConfirmationID
	Problem      string
}

// Verify checks the checkpoints, and every chain against them, as they stand at one moment. With an
// anchor, the checkpoints must lead through it. It holds all marks in memory, and one chain at a time.
// It fails with [state.ErrNotFound] on a store that no bot has used.
func Verify(ctx context.Context, store state.Trail, keys *keyring.Keyring, anchor Anchor) (Report, error) {
	v := verifier{keys: keys}
	err := store.ReadTrail(ctx, func(t state.TrailReader) error {
		end, err := t.End(ctx, anchor.Number)
		if err != nil {
			return err
		}
		if err := v.checkEnd(end); err != nil {
			return err
		}
		if err := v.checkCheckpoints(ctx, t, anchor); err != nil {
			return err
		}
		return v.checkChains(ctx, t)
	})
	if err == nil && v.end.trust == absent && !v.end.Inherited && v.Chains+len(v.Faults) == 0 {
		err = state.ErrNotFound
	}
	return v.Report, err
}

type verifier struct {
	Report
	keys *keyring.Keyring
	end  ending
	// marks are sorted by chain, and are those of the chains that have not been checked yet.
	marks []mark
	// removable is the horizon, in the unit of a mark.
	removable int64
}

func (v *verifier) fault(format string, args ...any) {
	if fault := fmt.Sprintf(format, args...); !slices.Contains(v.Faults, fault) {
		v.Faults = append(v.Faults, fault)
	}
}

func (v *verifier) checkEnd(stored state.TrailEnd) error {
	v.end = openEnd(v.keys, stored)
	h := v.end.header
	v.Latest, v.LatestAt, v.SignedSince, v.MixedUntil, v.Horizon = anchorOf(stored.Last), h.At, h.SignedSince, h.MixedUntil, h.horizonAt(stored.Now)
	v.removable = v.Horizon.UnixMicro()
	keyedBot := stored.KeyCheck != nil && !(&keyring.Keyring{}).Passes(stored.KeyCheck)
	switch trust := v.end.trust; {
	case trust == underOtherKeys, trust == damaged && h.signed() && len(v.keys.Signers()) == 0:
		return ErrNoKey
	case trust == damaged:
		v.fault("the newest checkpoint does not match the signature: checkpoints were removed or altered")
	case !trust.authentic() && keyedBot && !stored.Unmigrated:
		v.fault("the bot has keys, but no checkpoint is signed: the checkpoints were removed or replaced")
	case trust == absent && stored.Inherited:
		v.removable = stored.Now.UnixMicro() // Only the earlier release has run, and it does not say what it prunes.
	}
	return nil
}

func (v *verifier) checkCheckpoints(ctx context.Context, t state.TrailReader, anchor Anchor) error {
	last := v.end.header
	previous := Anchor{last.Dropped, last.DroppedHash}
	for c, err := range t.Checkpoints(ctx) {
		if err != nil {
			return err
		}
		h, marks, err := follow(previous, c)
		if previous = anchorOf(c); err != nil {
			v.fault("%v", err)
		}
		if h.Fault != "" {
			v.fault("at %s, the bot found that %s", h.At.Format(time.RFC3339), h.Fault)
		}
		if h.Restored {
			v.Restores = append(v.Restores, h.At)
		}
		if c.Number == anchor.Number && h.signed() && !h.SignedSince.Equal(last.SignedSince) {
			v.fault("the checkpoints after checkpoint %d are not signed by anyone who had its key", anchor.Number)
		}
		v.marks = append(v.marks, marks...)
	}
	slices.SortFunc(v.marks, func(a, b mark) int { return cmp.Compare(a.ID, b.ID) })

	switch {
	case anchor.Number == 0, bytes.Equal(v.end.KnownHash, anchor.Hash):
	case anchor.Number == last.Dropped && bytes.Equal(last.DroppedHash, anchor.Hash):
	case anchor.Number < last.Dropped:
		v.fault("checkpoint %d cannot be compared: the trail says that retention has removed it, so give a later one", anchor.Number)
	default:
		v.fault("the trail does not lead through the given checkpoint %d: it was put back to an earlier state, or replaced", anchor.Number)
	}
	return nil
}
