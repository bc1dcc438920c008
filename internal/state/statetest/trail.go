package statetest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/countersign-bot/countersign/internal/state"
)

var trailTests = map[string]func(*rig){
	"EachEventIsTakenOnce":           eachEventIsTakenOnce,
	"ChainEndOutlivesItsRecords":     chainEndOutlivesItsRecords,
	"CheckpointsAreKeptWholeOrNot":   checkpointsAreKeptWholeOrNot,
	"CheckpointsAreMadeOneAtATime":   checkpointsAreMadeOneAtATime,
	"TrailKnowsWhatRetentionRemoves": trailKnowsWhatRetentionRemoves,
}

func (r *rig) extend(extend func(state.TrailWriter)) {
	r.Helper()
	r.ok(r.store.ExtendTrail(r.Context(), func(t state.TrailWriter) error {
		_, err := t.End(r.Context(), 0)
		extend(t)
		return err
	}))
}

func (r *rig) trailEnd(known int64) state.TrailEnd {
	r.Helper()
	end, err := r.store.TrailEnd(r.Context(), known)
	r.ok(err)
	return end
}

func (r *rig) chains() (chains []state.Chain) {
	r.Helper()
	r.ok(r.store.ReadTrail(r.Context(), func(t state.TrailReader) error {
		chains = all(r, t.Chains(r.Context()))
		return nil
	}))
	return chains
}

func (r *rig) checkpoints() (list []state.Checkpoint) {
	r.Helper()
	r.ok(r.store.ReadTrail(r.Context(), func(t state.TrailReader) error {
		list = all(r, t.Checkpoints(r.Context()))
		return nil
	}))
	return list
}

func (r *rig) take(limit int) (chains []state.Chain) {
	r.Helper()
	r.extend(func(t state.TrailWriter) { chains = all(r, t.Take(r.Context(), limit)) })
	return chains
}

func eachEventIsTakenOnce(r *rig) {
	now := r.now()
	event := func(id state.ConfirmationID, seq int) state.AuditEvent {
		return state.AuditEvent{Confirmation: id, Seq: seq, At: now.Add(time.Duration(seq) * time.Second), Kind: "kind", Tool: "refund", Actor: awkward, Detail: binary, Hash: binary}
	}
	a, b := []state.AuditEvent{event("a", 1), event("a", 2), event("a", 3)}, []state.AuditEvent{event("b", 1)}
	equal(r, "waiting at first", r.trailEnd(0).Waiting, false)
	r.commit(state.Change{Audit: []state.AuditEvent{b[0], a[0], a[1], a[2]}})
	equal(r, "waiting", r.trailEnd(0).Waiting, true)
	equal(r, "the first three", r.take(3), []state.Chain{
		{ID: "a", Events: a[:2], Waiting: 2, WaitingSeq: 2, WaitingAt: a[1].At},
		{ID: "b", Events: b, Waiting: 1, WaitingSeq: 1, WaitingAt: b[0].At},
	})
	equal(r, "the rest", r.take(3), []state.Chain{{ID: "a", Events: a, Waiting: 1, WaitingSeq: 3, WaitingAt: a[2].At}})
	equal(r, "waiting at last", r.trailEnd(0).Waiting, false)
	equal(r, "chains", r.chains(), []state.Chain{{ID: "a", Events: a}, {ID: "b", Events: b}})
}

func chainEndOutlivesItsRecords(r *rig) {
	c := r.confirmation("a", state.Succeeded)
	r.commit(state.Change{Confirmations: []state.Confirmation{c}, Audit: []state.AuditEvent{{Confirmation: "a", Seq: 1, At: c.CreatedAt}}})
	r.prune(state.Retention{AuditBefore: r.now().Add(time.Hour)})
	end := []state.Chain{{ID: "a", Waiting: 1, WaitingSeq: 1, WaitingAt: c.CreatedAt}}
	equal(r, "read", r.chains(), end)
	equal(r, "taken", r.take(9), end)
	equal(r, "left", r.chains(), nil)
}

func checkpointsAreKeptWholeOrNot(r *rig) {
	equal(r, "no signature yet", r.trailEnd(0).Signature == nil, true)
	var list []state.Checkpoint
	for i := range int64(70) {
		list = append(list, state.Checkpoint{Number: i + 1, Hash: fmt.Append(nil, i+1), Header: binary, Marks: []byte(awkward)})
		r.extend(func(t state.TrailWriter) { r.ok(t.Append(r.Context(), list[i], list[i].Hash, i/10)) })
	}
	r.commit(state.Change{Audit: []state.AuditEvent{{Confirmation: "a", Seq: 1, At: r.now()}}})
	undone := errors.New("undone")
	err := r.store.ExtendTrail(r.Context(), func(t state.TrailWriter) error {
		_, err := t.End(r.Context(), 0)
		r.ok(err)
		all(r, t.Take(r.Context(), 9))
		r.ok(t.Append(r.Context(), state.Checkpoint{Number: 71, Hash: binary, Header: binary, Marks: binary}, binary, 71))
		return undone
	})
	equal(r, "its error", errors.Is(err, undone), true)

	equal(r, "checkpoints", r.checkpoints(), list[5:])
	r.ok(r.store.MarkRestored(r.Context()))
	end := r.trailEnd(6)
	equal(r, "end", end, state.TrailEnd{
		Now: end.Now, Epoch: r.load(state.Query{}).Epoch, Last: state.Checkpoint{Number: 70, Hash: []byte("70"), Header: binary},
		Signature: []byte("70"), KnownHash: []byte("6"), Waiting: true,
	})
	equal(r, "a dropped one's hash", r.trailEnd(5).KnownHash, nil)
}

func checkpointsAreMadeOneAtATime(r *rig) {
	made := r.race(func(ctx context.Context, store state.Store) (int, error) {
		return 1, store.ExtendTrail(ctx, func(t state.TrailWriter) error {
			end, err := t.End(ctx, 0)
			if err != nil {
				return err
			}
			return t.Append(ctx, state.Checkpoint{Number: end.Last.Number + 1, Hash: binary, Header: binary, Marks: binary}, binary, 1)
		})
	})
	equal(r, "made and stored", []int{made, len(r.checkpoints())}, []int{16, 16})
}

func trailKnowsWhatRetentionRemoves(r *rig) {
	start := r.now()
	r.commit(state.Change{
		Confirmations: []state.Confirmation{r.confirmation("open", state.Unknown), r.confirmation("done", state.Failed)},
		Audit:         []state.AuditEvent{{Confirmation: "open", Seq: 1, At: start}, {Confirmation: "done", Seq: 1, At: start}, {Confirmation: "bare", Seq: 1, At: start}},
	})
	look := func(before time.Time, wantPrunable bool, want map[state.ConfirmationID]bool) {
		r.Helper()
		r.extend(func(t state.TrailWriter) {
			prunable, err := t.Prunable(r.Context(), before)
			r.ok(err)
			equal(r, "prunable", prunable, wantPrunable)
			stored, err := t.Stored(r.Context(), []state.ConfirmationID{"open", "done", "bare", "absent", "open"})
			r.ok(err)
			equal(r, "stored", stored, want)
		})
	}
	whole, soon := map[state.ConfirmationID]bool{"open": true, "done": false, "bare": false}, start.Add(time.Hour)
	look(start, false, whole)
	look(soon, true, whole)
	r.prune(state.Retention{AuditBefore: soon})
	look(soon, false, map[state.ConfirmationID]bool{"open": true})
}
