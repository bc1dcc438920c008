package memory

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/countersign-bot/countersign/internal/state"
)

func (s *store) Audit(ctx context.Context, filter state.AuditFilter) iter.Seq2[state.AuditEvent, error] {
	return listed(ctx, s, func() (events []state.AuditEvent) {
		for _, chain := range s.matchingChains(filter) {
			for _, event := range chain {
				if eventMatches(filter, event) {
					events = append(events, copyEvent(event))
				}
			}
		}
		return events
	})
}

func (s *store) matchingChains(filter state.AuditFilter) (chains [][]state.AuditEvent) {
	involved := func(e state.AuditEvent) bool { return slices.Contains(filter.People, e.Actor) }
	for id, chain := range s.chains {
		if (filter.Confirmation == "" || id == filter.Confirmation) &&
			(len(filter.People) == 0 || slices.ContainsFunc(chain, involved)) {
			chains = append(chains, chain)
		}
	}
	slices.SortFunc(chains, func(a, b []state.AuditEvent) int {
		return cmp.Or(a[0].At.Compare(b[0].At), cmp.Compare(a[0].Confirmation, b[0].Confirmation))
	})
	if filter.NewestFirst {
		slices.Reverse(chains)
	}
	return chains
}

func eventMatches(filter state.AuditFilter, event state.AuditEvent) bool {
	return (filter.Tool == "" || event.Tool == filter.Tool) &&
		!event.At.Before(filter.Since) &&
		(filter.Until.IsZero() || event.At.Before(filter.Until))
}

func bySeq(event state.AuditEvent, seq int) int { return cmp.Compare(event.Seq, seq) }

// listed makes a list under the lock and yields it outside, so that the reader may use the store.
func listed[T any](ctx context.Context, s *store, list func() []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if err := s.lock(ctx); err != nil {
			var none T
			yield(none, err)
			return
		}
		items := list()
		s.mu.Unlock()
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}
