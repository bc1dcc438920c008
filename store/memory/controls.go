package memory

import (
	"context"
	"time"

	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/store/internal/policy"
)

type window struct {
	ends time.Time
	used int
}

type circuit struct {
	failures int
	// openUntil is zero while the circuit is closed.
	openUntil time.Time
}

func (s *store) Take(ctx context.Context, key string, limit, want int) (int, time.Duration, error) {
	if err := s.lock(ctx); err != nil {
		return 0, 0, err
	}
	defer s.mu.Unlock()
	now := s.now()
	current := s.windows[key]
	if !current.ends.After(now) {
		current = window{ends: now.Add(policy.RateWindow)}
	}
	granted := max(0, min(want, limit-current.used))
	current.used += granted
	s.windows[key] = current
	return granted, current.ends.Sub(now), nil
}

func (s *store) Admit(ctx context.Context, api string, probeFor time.Duration) (state.Admission, error) {
	if err := s.lock(ctx); err != nil {
		return state.Admission{}, err
	}
	defer s.mu.Unlock()
	now, current := s.now(), s.circuits[api]
	if current.openUntil.IsZero() {
		return state.Admission{Admitted: true}, nil
	}
	if current.openUntil.After(now) {
		return state.Admission{}, nil
	}
	current.openUntil = now.Add(probeFor)
	s.circuits[api] = current
	return state.Admission{Admitted: true, ProbeUntil: current.openUntil}, nil
}

func (s *store) ReturnProbe(ctx context.Context, api string, unused state.Admission) error {
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()
	if current := s.circuits[api]; !current.openUntil.IsZero() && current.openUntil.Equal(unused.ProbeUntil) {
		current.openUntil = s.now()
		s.circuits[api] = current
	}
	return nil
}

func (s *store) RecordFailure(ctx context.Context, api string, threshold int, reset time.Duration) error {
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()
	current := s.circuits[api]
	current.failures++
	if current.failures >= threshold {
		current.openUntil = s.now().Add(reset)
	}
	s.circuits[api] = current
	return nil
}

func (s *store) RecordSuccess(ctx context.Context, api string) error {
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()
	delete(s.circuits, api)
	return nil
}

func (s *store) Hold(ctx context.Context, name string, run func(context.Context) error) error {
	if err := s.lock(ctx); err != nil {
		return err
	}
	if s.holds[name] == nil {
		s.holds[name] = make(chan struct{}, 1)
	}
	hold := s.holds[name]
	s.mu.Unlock()

	select {
	case hold <- struct{}{}:
		defer func() { <-hold }()
		return run(ctx)
	case <-ctx.Done():
		return ctx.Err()
	}
}
