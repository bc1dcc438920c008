// Package statetest is the conformance suite of [state.Store].
package statetest

import (
	"context"
	"errors"
	"iter"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/countersign-bot/countersign/internal/state"
)

// Subject is one empty store under test.
type Subject struct {
	// Open returns the store as one more process would see it.
	Open func() state.Store
	// Age makes every stored record older, as if that much time had passed.
	Age func(time.Duration)
}

// Run holds a store to the contract. It calls fresh once for each test.
func Run(t *testing.T, fresh func(*testing.T) Subject) {
	for _, group := range []map[string]func(*rig){recordTests, listingTests, pruneTests, trailTests, controlTests, queueTests, eventTests} {
		for name, test := range group {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				subject := fresh(t)
				test(&rig{T: t, Subject: subject, store: subject.Open()})
			})
		}
	}
}

const (
	day = 24 * time.Hour
	// patience is long enough for a heavily loaded machine. A passing test never waits it out.
	patience = time.Minute
	// awkward is text that SQL, JSON or an array literal might mangle.
	awkward = "'\"\\ {a,b} %_ $1 \u202e <é> 🧾\n"
)

var binary = []byte("\x00\xff\\x00'\x80")

type rig struct {
	*testing.T
	Subject
	store state.Store
}

func (r *rig) ok(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func equal[T any](r *rig, what string, got, want T) {
	r.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		r.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func (r *rig) load(query state.Query) state.Snapshot {
	r.Helper()
	snapshot, err := r.store.Load(r.Context(), query)
	r.ok(err)
	return snapshot
}

func (r *rig) now() time.Time { return r.load(state.Query{}).Now }

func (r *rig) commit(change state.Change) {
	r.Helper()
	r.ok(r.store.Commit(r.Context(), change))
}

func (r *rig) conflict(what string, change state.Change) {
	r.Helper()
	if err := r.store.Commit(r.Context(), change); !errors.Is(err, state.ErrConflict) {
		r.Fatalf("%s: got %v, want a conflict", what, err)
	}
}

func (r *rig) confirmation(id state.ConfirmationID, phase state.Phase) state.Confirmation {
	now := r.now()
	return state.Confirmation{
		ID: id, Session: "session", Tool: "refund", Requester: state.Party{Platform: "slack", User: "ann"},
		CreatedAt: now, ExpiresAt: now.Add(time.Hour), Proposal: binary, Status: state.Status{Phase: phase},
	}
}

func storing(confirmations ...state.Confirmation) state.Change {
	return state.Change{Confirmations: confirmations}
}

// moved is the confirmation, as read at that version, in another phase.
func moved(c state.Confirmation, version int64, phase state.Phase) state.Confirmation {
	c.Version, c.Status.Phase = version, phase
	return c
}

func all[T any](r *rig, items iter.Seq2[T, error]) (list []T) {
	r.Helper()
	for item, err := range items {
		r.ok(err)
		list = append(list, item)
	}
	return list
}

func receive[T any](r *rig, from <-chan T) (value T) {
	r.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		r.Fatal("nothing arrived")
	}
	return value
}

// race has sixteen callers in two processes try something at once, and adds up what they won.
func (r *rig) race(try func(context.Context, state.Store) (int, error)) int {
	var (
		stores  = []state.Store{r.store, r.Open()}
		callers sync.WaitGroup
		won     atomic.Int64
	)
	for i := range 16 {
		callers.Go(func() {
			n, err := try(r.Context(), stores[i%2])
			if err != nil && !errors.Is(err, state.ErrConflict) {
				r.Error(err)
			} else if err == nil {
				won.Add(int64(n))
			}
		})
	}
	callers.Wait()
	return int(won.Load())
}

func count(yes bool, err error) (int, error) {
	if yes {
		return 1, err
	}
	return 0, err
}
