package statetest

import (
	"context"
	"time"

	"github.com/countersign-bot/countersign/internal/state"
)

var eventTests = map[string]func(*rig){
	"EventHasOneWriter":     eventHasOneWriter,
	"EventsAreListed":       eventsAreListed,
	"StormIsToldOnce":       stormIsToldOnce,
	"PublicationsAreLeased": publicationsAreLeased,
	"PhasesAreReadTogether": phasesAreReadTogether,
}

func (r *rig) event(key string, age time.Duration, change func(*state.HookEvent)) state.HookEvent {
	at := r.now().Add(-age)
	e := state.HookEvent{Key: key, Hook: awkward, At: at, KeepUntil: at.Add(day), Data: binary}
	change(&e)
	return e
}

func withEvents(events ...state.HookEvent) state.Change { return state.Change{Events: events} }

func eventHasOneWriter(r *rig) {
	e := r.event("a", 0, func(e *state.HookEvent) { e.Due, e.Shown = e.At, true })
	for range 2 {
		equal(r, "winners", r.race(func(ctx context.Context, s state.Store) (int, error) { return 1, s.Commit(ctx, withEvents(e)) }), 1)
		e.Version++
		equal(r, "stored", r.load(state.Query{Events: []string{"a", "b"}}).Events, []state.HookEvent{e})
	}
	r.prune(state.Retention{})
	r.commit(withEvents(e))
	r.Age(2 * day)
	r.prune(state.Retention{})
	equal(r, "pruned", r.load(state.Query{Events: []string{"a"}}).Events, nil)
}

func eventsAreListed(r *rig) {
	shown, due := func(e *state.HookEvent) { e.Shown = true }, func(e *state.HookEvent) { e.Due = e.At }
	r.commit(withEvents(
		r.event("old", time.Hour, shown), r.event("new", 0, shown), r.event("older", 2*time.Hour, shown),
		r.event("other", 0, func(e *state.HookEvent) { e.Hook, e.Shown = "other", true }),
		r.event("due", time.Second, due), r.event("overdue", time.Hour, due), r.event("later", -time.Hour, due),
	))
	keys, err := r.store.DueEvents(r.Context(), 10)
	r.ok(err)
	equal(r, "due", keys, []string{"overdue", "due"})
	events, err := r.store.ShownEvents(r.Context(), []string{awkward, "none"}, 2)
	r.ok(err)
	equal(r, "shown", []string{events[0].Key, events[len(events)-1].Key}, []string{"new", "old"})
}

func stormIsToldOnce(r *rig) {
	held := func(e *state.HookEvent) { e.Held = true }
	first, last := r.event("a", 2*day, held), r.event("c", -time.Hour, held)
	r.commit(withEvents(first, r.event("b", time.Minute, held), last))
	r.prune(state.Retention{})
	storms, err := r.store.Storms(r.Context())
	r.ok(err)
	equal(r, "storms", storms, []state.Storm{{Hook: awkward, First: first.At, Last: last.At, Count: 2, Until: storms[0].Until}})
	told := state.Change{Told: &storms[0]}
	equal(r, "tellers", r.race(func(ctx context.Context, s state.Store) (int, error) { return 1, s.Commit(ctx, told) }), 1)
	equal(r, "still held", r.load(state.Query{Events: []string{"c"}}).Events[0].Held, true)
}

func publicationsAreLeased(r *rig) {
	var change state.Change
	for _, id := range []string{"1", "2", "3", "4"} {
		change.Publications = append(change.Publications,
			state.Publication{Subscription: awkward, ID: id, Body: binary}, state.Publication{Subscription: "other", ID: id, Body: binary})
	}
	r.commit(change)
	take := func(limit int, want string) []state.Publication {
		r.Helper()
		taken, err := r.store.TakePublications(r.Context(), awkward, limit, time.Hour)
		r.ok(err)
		ids := ""
		for _, p := range taken {
			ids += p.ID
			equal(r, "body", p.Body, binary)
		}
		equal(r, "taken", ids, want)
		return taken
	}
	taken := take(3, "123")
	taken[1].Failures, taken[1].Wait = 1, 3*time.Hour
	r.ok(r.store.EndPublications(r.Context(), taken[:1], taken[1:]))
	take(9, "34")
	r.Age(2 * time.Hour)
	take(9, "34")
	r.Age(2 * time.Hour)
	equal(r, "failures", take(1, "2")[0].Failures, 1)

	dropped, err := r.store.TrimPublications(r.Context(), awkward, 1)
	r.ok(err)
	equal(r, "dropped", dropped, 2)
	take(9, "4")
	equal(r, "taken by all", r.race(func(ctx context.Context, s state.Store) (int, error) {
		taken, err := s.TakePublications(ctx, "other", 3, time.Hour)
		return len(taken), err
	}), 4)
	for _, want := range []int{4, 0} {
		r.prune(state.Retention{})
		count, err := r.store.CountPublications(r.Context(), "other")
		r.ok(err)
		equal(r, "waiting", count, want)
		r.Age(state.KeepPublications)
	}
}

func phasesAreReadTogether(r *rig) {
	r.commit(storing(r.confirmation("a", state.Pending), r.confirmation("b", state.Failed), r.confirmation("c", state.Failed)))
	phases, err := r.store.Phases(r.Context(), []state.ConfirmationID{"a", "b", "gone"})
	r.ok(err)
	equal(r, "phases", phases, map[state.ConfirmationID]state.Phase{"a": state.Pending, "b": state.Failed})
}
