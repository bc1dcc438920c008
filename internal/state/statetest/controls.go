package statetest

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/countersign-bot/countersign/internal/state"
)

var controlTests = map[string]func(*rig){
	"LimitsHoldAcrossReplicas": limitsHoldAcrossReplicas,
	"CircuitAdmitsOneProbe":    circuitAdmitsOneProbe,
	"HoldIsExclusive":          holdIsExclusive,
}

func limitsHoldAcrossReplicas(r *rig) {
	key := longKey()
	for range 2 {
		equal(r, "granted", r.race(func(ctx context.Context, s state.Store) (int, error) {
			granted, _, err := s.Take(ctx, key, 20, 3)
			return granted, err
		}), 20)
		r.Age(10 * time.Second)
		granted, left, err := r.store.Take(r.Context(), key, 10, 1)
		r.ok(err)
		if granted != 0 || left <= 0 || left > 50*time.Second {
			r.Fatalf("a spent window granted %d with %s left", granted, left)
		}
		r.Age(left)
	}
	granted, left, err := r.store.Take(r.Context(), "other", 2, 5)
	r.ok(err)
	equal(r, "a new window", []int{granted, int(left.Seconds())}, []int{2, 60})
}

func circuitAdmitsOneProbe(r *rig) {
	admitted := func() int {
		return r.race(func(ctx context.Context, s state.Store) (int, error) {
			admission, err := s.Admit(ctx, "shop", time.Hour)
			return count(admission.Admitted, err)
		})
	}
	fail := func(api string, threshold int) { r.ok(r.store.RecordFailure(r.Context(), api, threshold, day)) }
	fail("crm", 1)
	fail("shop", 2)
	equal(r, "below the threshold", admitted(), 16)
	equal(r, "troubled", r.load(state.Query{}).Troubled, []string{"crm", "shop"})
	fail("shop", 2)
	equal(r, "open", admitted(), 0)
	r.Age(day)
	unused, err := r.store.Admit(r.Context(), "shop", time.Minute)
	r.ok(err)
	r.ok(r.store.ReturnProbe(r.Context(), "shop", unused))
	equal(r, "after the reset, and a probe that was returned", admitted(), 1)
	r.ok(r.store.ReturnProbe(r.Context(), "shop", unused))
	equal(r, "after it was returned again, too late", admitted(), 0)
	r.Age(time.Hour)
	equal(r, "after a probe that never reported", admitted(), 1)
	fail("shop", 2)
	r.Age(time.Hour)
	equal(r, "after a failed probe", admitted(), 0)
	r.ok(r.store.RecordSuccess(r.Context(), "shop"))
	equal(r, "troubled after a success", r.load(state.Query{}).Troubled, []string{"crm"})
	fail("shop", 2)
	equal(r, "counting afresh", admitted(), 16)
}

func holdIsExclusive(r *rig) {
	var (
		other            = r.Open()
		holding, release = make(chan struct{}), make(chan struct{})
		results          = make(chan error, 2)
		released         atomic.Bool
		errFirst         = errors.New("first")
		errOverlap       = errors.New("two holders")
	)
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	go func() {
		results <- r.store.Hold(ctx, "gateway", func(context.Context) error {
			close(holding)
			select {
			case <-release:
			case <-r.Context().Done():
			}
			released.Store(true)
			return errFirst
		})
	}()
	receive(r, holding)
	// The hold lasts until run returns, not until its context ends.
	cancel()
	second := func(context.Context) error {
		if !released.Load() {
			return errOverlap
		}
		return nil
	}
	go func() { results <- other.Hold(r.Context(), "gateway", second) }()

	brief, stop := context.WithTimeout(r.Context(), 200*time.Millisecond)
	defer stop()
	equal(r, "a waiter gives up with its context", errors.Is(other.Hold(brief, "gateway", second), context.DeadlineExceeded), true)
	r.ok(other.Hold(r.Context(), "another name", func(context.Context) error { return nil }))
	close(release)
	equal(r, "results", errors.Join(receive(r, results), receive(r, results)).Error(), errFirst.Error())
}
