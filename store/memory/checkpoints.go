package memory

import (
	"bytes"
	"context"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/internal/state"
)

// checkpoints only have elements added at the end or dropped from the front, so a copy of them is a snapshot.
type checkpoints struct {
	list      []state.Checkpoint
	signature []byte
	// waiting are the events that no checkpoint has taken yet.
	waiting []state.AuditEvent
}

// trail is used under the store's lock.
type trail struct {
	store *store
	checkpoints
}

func (s *store) TrailEnd(ctx context.Context, known int64) (end state.TrailEnd, err error) {
	err = s.ReadTrail(ctx, func(t state.TrailReader) error {
		end, err = t.End(ctx, known)
		return err
	})
	return end, err
}

func (s *store) ReadTrail(ctx context.Context, read func(state.TrailReader) error) error {
	return s.ExtendTrail(ctx, func(t state.TrailWriter) error { return read(t) })
}

func (s *store) ExtendTrail(ctx context.Context, extend func(state.TrailWriter) error) error {
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()
	t := &trail{s, s.checkpoints}
	if err := extend(t); err != nil {
		return err
	}
	s.checkpoints = t.checkpoints
	return nil
}

func (t *trail) End(_ context.Context, known int64) (state.TrailEnd, error) {
	end := state.TrailEnd{Now: t.store.now(), Epoch: t.store.epoch(), Signature: bytes.Clone(t.signature), Waiting: len(t.waiting) > 0}
	if len(t.list) > 0 {
		last := t.list[len(t.list)-1]
		end.Last = copyCheckpoint(state.Checkpoint{Number: last.Number, Hash: last.Hash, Header: last.Header})
	}
	if at, found := t.find(known); found {
		end.KnownHash = bytes.Clone(t.list[at].Hash)
	}
	return end, nil
}

func (t *trail) find(number int64) (int, bool) {
	return slices.BinarySearchFunc(t.list, number, func(c state.Checkpoint, number int64) int { return int(c.Number - number) })
}

func (t *trail) Checkpoints(context.Context) iter.Seq2[state.Checkpoint, error] {
	return each(t.list, copyCheckpoint)
}

func (t *trail) Chains(context.Context) iter.Seq2[state.Chain, error] {
	waiting := byChain(t.waiting)
	ids := slices.Concat(slices.Collect(maps.Keys(waiting)), slices.Collect(maps.Keys(t.store.chains)), slices.Collect(maps.Keys(t.store.confirmations)))
	slices.Sort(ids)
	return each(slices.Compact(ids), func(id state.ConfirmationID) state.Chain {
		chain := t.chain(id, waiting)
		if stored, ok := t.store.confirmations[id]; ok {
			chain.Head = &state.AuditHead{Seq: stored.value.Status.AuditSeq, Hash: bytes.Clone(stored.value.Status.AuditHash)}
		}
		return chain
	})
}

func (t *trail) Take(_ context.Context, limit int) iter.Seq2[state.Chain, error] {
	limit = min(limit, len(t.waiting))
	taken := byChain(t.waiting[:limit])
	t.waiting = t.waiting[limit:]
	return each(slices.Sorted(maps.Keys(taken)), func(id state.ConfirmationID) state.Chain {
		chain := t.chain(id, taken)
		chain.Events = slices.DeleteFunc(chain.Events, func(e state.AuditEvent) bool { return e.Seq > chain.WaitingSeq })
		return chain
	})
}

func (t *trail) chain(id state.ConfirmationID, waiting map[state.ConfirmationID]state.Chain) state.Chain {
	chain := waiting[id]
	chain.ID = id
	for _, event := range t.store.chains[id] {
		chain.Events = append(chain.Events, copyEvent(event))
	}
	return chain
}

func byChain(waiting []state.AuditEvent) map[state.ConfirmationID]state.Chain {
	chains := map[state.ConfirmationID]state.Chain{}
	for _, event := range waiting {
		chain := chains[event.Confirmation]
		if chain.Waiting++; event.Seq > chain.WaitingSeq {
			chain.WaitingSeq, chain.WaitingAt = event.Seq, instant(event.At)
		}
		chains[event.Confirmation] = chain
	}
	return chains
}

func (t *trail) Stored(_ context.Context, ids []state.ConfirmationID) (map[state.ConfirmationID]bool, error) {
	stored := map[state.ConfirmationID]bool{}
	for _, id := range ids {
		if c, ok := t.store.confirmations[id]; ok || len(t.store.chains[id]) > 0 {
			stored[id] = ok && !c.value.Status.Finished()
		}
	}
	return stored, nil
}

func (t *trail) Prunable(_ context.Context, before time.Time) (bool, error) {
	for id := range t.store.chains {
		if t.store.endedBy(id, before) {
			return true, nil
		}
	}
	return false, nil
}

func (t *trail) Append(_ context.Context, checkpoint state.Checkpoint, signature []byte, first int64) error {
	at, _ := t.find(first)
	t.list, t.signature = append(t.list[at:], copyCheckpoint(checkpoint)), bytes.Clone(signature)
	return nil
}

func copyCheckpoint(c state.Checkpoint) state.Checkpoint {
	return state.Checkpoint{Number: c.Number, Hash: bytes.Clone(c.Hash), Header: bytes.Clone(c.Header), Marks: bytes.Clone(c.Marks)}
}

func each[T, U any](items []T, convert func(T) U) iter.Seq2[U, error] {
	return func(yield func(U, error) bool) {
		for _, item := range items {
			if !yield(convert(item), nil) {
				return
			}
		}
	}
}
