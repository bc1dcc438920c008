package memory

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/countersign-bot/countersign/internal/state"
)

func copyHookEvent(e state.HookEvent) state.HookEvent {
	e.Data = bytes.Clone(e.Data)
	return e
}

// eventsWhere are in order of their keys.
func (s *store) eventsWhere(keep func(state.HookEvent) bool) (found []state.HookEvent) {
	for _, e := range s.events {
		if keep(e) {
			found = append(found, copyHookEvent(e))
		}
	}
	slices.SortFunc(found, func(a, b state.HookEvent) int { return cmp.Compare(a.Key, b.Key) })
	return found
}

func (s *store) eventsOf(storm *state.Storm) []state.HookEvent {
	if storm == nil {
		return nil
	}
	return s.eventsWhere(func(e state.HookEvent) bool { return e.Held && e.Hook == storm.Hook && !e.At.After(storm.Until) })
}

func (s *store) eventsConflict(change state.Change) bool {
	return slices.ContainsFunc(change.Events, func(e state.HookEvent) bool { return s.events[e.Key].Version != e.Version }) ||
		change.Told != nil && len(s.eventsOf(change.Told)) != change.Told.Count
}

func (s *store) changeEvents(change state.Change) {
	for _, e := range change.Events {
		e.Version++
		s.events[e.Key] = copyHookEvent(e)
	}
	for _, e := range s.eventsOf(change.Told) {
		e.Version, e.Held = e.Version+1, false
		s.events[e.Key] = e
	}
}

func (s *store) DueEvents(ctx context.Context, limit int) (keys []string, err error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	now := s.now()
	due := s.eventsWhere(func(e state.HookEvent) bool { return !e.Due.IsZero() && !e.Due.After(now) })
	slices.SortStableFunc(due, func(a, b state.HookEvent) int { return a.Due.Compare(b.Due) })
	for _, e := range due[:min(len(due), limit)] {
		keys = append(keys, e.Key)
	}
	return keys, nil
}

func (s *store) ShownEvents(ctx context.Context, hooks []string, limit int) ([]state.HookEvent, error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	shown := s.eventsWhere(func(e state.HookEvent) bool { return e.Shown && slices.Contains(hooks, e.Hook) })
	slices.SortStableFunc(shown, func(a, b state.HookEvent) int { return b.At.Compare(a.At) })
	return shown[:min(len(shown), limit)], nil
}

func (s *store) Storms(ctx context.Context) ([]state.Storm, error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	held, until := s.eventsWhere(func(e state.HookEvent) bool { return e.Held }), s.now().Add(-state.StormSettles)
	slices.SortFunc(held, func(a, b state.HookEvent) int { return a.At.Compare(b.At) })
	storms := map[string]state.Storm{}
	for _, e := range held {
		storm := cmp.Or(storms[e.Hook], state.Storm{Hook: e.Hook, First: e.At, Until: until})
		if storm.Last = e.At; !e.At.After(until) {
			storm.Count++
		}
		storms[e.Hook] = storm
	}
	return slices.SortedFunc(maps.Values(storms), func(a, b state.Storm) int { return cmp.Compare(a.Hook, b.Hook) }), nil
}
