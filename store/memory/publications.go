package memory

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/internal/state"
)

type publication struct {
	state.Publication
	stored, due time.Time
}

func (s *store) addPublications(all []state.Publication, now time.Time) {
	for _, p := range all {
		s.published++
		p.Number, p.Body = s.published, bytes.Clone(p.Body)
		s.publications[p.Subscription] = append(s.publications[p.Subscription], publication{p, now, now})
	}
}

func (s *store) TakePublications(ctx context.Context, subscription string, limit int, lease time.Duration) (taken []state.Publication, err error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	waiting, now := s.publications[subscription], s.now()
	// Those that have failed more than once take turns, and only when no other is due.
	var next, aside []int
	for i := 0; i < len(waiting) && len(next) < limit; i++ {
		switch p := waiting[i]; {
		case p.due.After(now):
		case p.Failures > 1:
			aside = append(aside, i)
		default:
			next = append(next, i)
		}
	}
	if len(next) == 0 {
		slices.SortStableFunc(aside, func(a, b int) int { return waiting[a].due.Compare(waiting[b].due) })
		next = aside[:min(limit, len(aside))]
		slices.Sort(next)
	}
	for _, i := range next {
		p := waiting[i].Publication
		p.Body = bytes.Clone(p.Body)
		waiting[i].due, taken = now.Add(lease), append(taken, p)
	}
	return taken, nil
}

func (s *store) EndPublications(ctx context.Context, done, others []state.Publication) error {
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()
	for i, p := range slices.Concat(done, others) {
		waiting := s.publications[p.Subscription]
		switch at, found := slices.BinarySearchFunc(waiting, p.Number, func(p publication, number int64) int { return cmp.Compare(p.Number, number) }); {
		case found && i < len(done):
			s.publications[p.Subscription] = slices.Delete(waiting, at, at+1)
		case found:
			waiting[at].Failures, waiting[at].due = p.Failures, s.now().Add(p.Wait)
		}
	}
	return nil
}

func (s *store) TrimPublications(ctx context.Context, subscription string, keep int) (int, error) {
	if err := s.lock(ctx); err != nil {
		return 0, err
	}
	defer s.mu.Unlock()
	excess := max(len(s.publications[subscription])-keep, 0)
	s.publications[subscription] = slices.Delete(s.publications[subscription], 0, excess)
	return excess, nil
}

func (s *store) CountPublications(ctx context.Context, subscription string) (int, error) {
	if err := s.lock(ctx); err != nil {
		return 0, err
	}
	defer s.mu.Unlock()
	return len(s.publications[subscription]), nil
}
