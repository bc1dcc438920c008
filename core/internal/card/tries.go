package card

import (
	"context"
	"slices"

	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// Tries at one write tell each other how they stand: see approval/tries.go. This file has what
// they cannot have told: a replica of an older release tells nothing, a card expires before
// the sweep says so, and a try that waits for a pick has no card.

// findLaterTries checks a sent row's later tries against their own rows, and follows its successors for more.
func (s *Set) findLaterTries(ctx context.Context, row *state.Confirmation) error {
	status := &row.Status
	if status.Phase.EndedUnsent() {
		return nil
	}
	var standing []state.ConfirmationID
	check := func(id state.ConfirmationID, standsIfGone bool) (*state.Confirmation, error) {
		later, err := s.row(ctx, id)
		stands := standsIfGone
		if later != nil {
			overdue := later.Status.Phase == state.Pending && !later.ExpiresAt.After(s.Loaded.Now)
			stands = !overdue && !later.Status.Phase.EndedUnsent()
		}
		if stands && !slices.Contains(standing, id) {
			standing = append(standing, id)
		}
		return later, err
	}
	for _, id := range status.LaterTries {
		if _, err := check(id, true); err != nil {
			return err
		}
	}
	// With none told of, a successor that retention has removed may have been sent.
	inDoubt := len(status.LaterTries) == 0 && !status.SuccessorEnded
	for id := status.Successor; id != ""; {
		later, err := check(id, inDoubt)
		if err != nil {
			return err
		}
		if id = ""; later != nil {
			id = later.Status.Successor
		}
	}
	status.LaterTries = standing
	return nil
}

// findEarlierTries completes an origin of schema 0002 from its predecessor or, if that is gone, from its unknown tries.
func (s *Set) findEarlierTries(ctx context.Context, origin *approval.Origin) error {
	if origin.Tries != nil || origin.Predecessor == "" {
		return nil
	}
	before, err := s.load(ctx, origin.Predecessor)
	if origin.Tries = origin.UnknownTries; before != nil && before.Unreadable == nil {
		origin.Tries = before.Tries()
	}
	return err
}

// checkOtherTries finds, at the deciding vote, why another try rules this one out. The claim then
// stores the earlier tries at the versions that were read here, so it fails if one has changed since.
func (s *Set) checkOtherTries(ctx context.Context, c *Card) (reason approval.VoidReason, void bool, err error) {
	foreign := func(id state.ConfirmationID) bool {
		return id != c.ID && id != c.Origin.Predecessor && !slices.Contains(c.Origin.Tries, id)
	}
	for _, id := range c.Origin.Tries {
		switch earlier, err := s.load(ctx, id); {
		case err != nil:
			return 0, false, err
		case earlier == nil:
		case earlier.Done():
			return approval.EarlierTryDone, true, nil
		case slices.ContainsFunc(earlier.LaterTries(), foreign):
			return approval.OtherTryStands, true, nil
		}
	}
	return 0, false, nil
}

// checkNoTaskRetries refuses while a further try at a card waits for a pick in the open session.
func (s *Set) checkNoTaskRetries(ctx context.Context, c *Card) error {
	for _, k := range s.Session.Tasks {
		if err := s.findEarlierTries(ctx, &k.Origin); err != nil {
			return err
		}
		if slices.Contains(k.Origin.Tries, c.ID) {
			return refusal.New(refusal.Stale, messages.RetryBeingChanged)
		}
	}
	return nil
}

// checkStillRepeatable is for a try that has waited for a pick. Meanwhile the write may have been done, or tried again.
func (s *Set) checkStillRepeatable(ctx context.Context, origin *approval.Origin) error {
	if err := s.findEarlierTries(ctx, origin); err != nil || len(origin.Tries) == 0 {
		return err
	}
	last, err := s.load(ctx, origin.Tries[len(origin.Tries)-1])
	switch {
	case err != nil:
		return err
	case last == nil && origin.InDoubt():
		return refusal.New(refusal.Stale, messages.EarlierTryForgotten)
	case last == nil:
		return nil
	case last.Done():
		return refusal.New(refusal.Stale, messages.VoidedByEarlierTry)
	}
	return last.CheckRepeatable()
}
