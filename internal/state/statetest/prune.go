package statetest

import (
	"github.com/countersign-bot/countersign/internal/state"
)

var pruneTests = map[string]func(*rig){
	"RepeatsAreKnownForTwoDays": repeatsAreKnownForTwoDays,
	"NotesOutliveOpenCards":     notesOutliveOpenCards,
	"Retention":                 retention,
}

func (r *rig) prune(retention state.Retention) {
	r.Helper()
	r.ok(r.store.Prune(r.Context(), retention))
}

func repeatsAreKnownForTwoDays(r *rig) {
	event := state.Job{Queue: queue, ID: longKey()}
	r.commit(state.Change{Receipt: &state.Receipt{Key: "r", Result: binary}})
	equal(r, "first enqueue", r.enqueue(event), true)
	for _, known := range []bool{true, false} {
		r.Age(day + day/2)
		equal(r, "stored again", r.enqueue(event), !known)
		r.prune(state.Retention{})
		equal(r, "receipt kept", r.load(state.Query{Receipts: []string{"r"}}).Receipt != nil, known)
	}
}

func notesOutliveOpenCards(r *rig) {
	open := r.confirmation("open", state.Unknown)
	r.commit(storing(open, r.confirmation("done", state.Succeeded)))
	keys := []string{"card:open:0", "card:done:0", "card:absent:0", longKey()}
	for _, key := range keys {
		r.ok(r.store.SetPosted(r.Context(), key, "first"))
		r.ok(r.store.SetPosted(r.Context(), key, awkward))
	}
	notes := func() (notes []string) {
		r.prune(state.Retention{})
		for _, key := range keys {
			note, err := r.store.Posted(r.Context(), key)
			r.ok(err)
			notes = append(notes, note)
		}
		return notes
	}
	equal(r, "fresh notes", notes(), []string{awkward, awkward, awkward, awkward})
	r.Age(30 * day)
	equal(r, "old notes", notes(), []string{awkward, "", "", ""})
	r.commit(storing(moved(open, 1, state.Failed)))
	equal(r, "while the last update is on its way", notes(), []string{awkward, "", "", ""})
	r.Age(3 * day)
	equal(r, "long after", notes(), []string{"", "", "", ""})
}

func retention(r *rig) {
	add := func(id state.ConfirmationID, phase state.Phase) state.Confirmation {
		c := r.confirmation(id, phase)
		c.Session = state.SessionID(id)
		r.commit(state.Change{
			Session: &state.Session{ID: c.Session}, Confirmations: []state.Confirmation{c},
			Audit: []state.AuditEvent{{Confirmation: id, Seq: 1, At: c.CreatedAt}},
		})
		return c
	}
	add("a", state.Succeeded)
	r.Age(10 * day)
	add("b", state.Failed)
	add("c", state.Unknown)
	d := add("d", state.Unknown)
	r.Age(10 * day)
	r.commit(state.Change{
		Session: &state.Session{ID: "d", Version: 1}, Confirmations: []state.Confirmation{moved(d, 1, state.Succeeded)},
		Audit: []state.AuditEvent{{Confirmation: "d", Seq: 2, At: r.now()}},
	})

	for _, step := range []struct {
		retention                      state.Retention
		sessions, confirmations, trail string
	}{
		{state.Retention{}, "abcd", "dcba", "a1 b1 c1 d1 d2"},
		{state.Retention{AuditBefore: r.now().Add(-15 * day)}, "abcd", "dcb", "b1 c1 d1 d2"},
		{state.Retention{Confirmations: day}, "abcd", "dc", "b1 c1 d1 d2"},
		{state.Retention{Sessions: day, AuditBefore: r.now().Add(-day)}, "cd", "dc", "c1 d1 d2"},
	} {
		r.prune(step.retention)
		sessions := ""
		for _, id := range []state.SessionID{"a", "b", "c", "d"} {
			if r.load(state.Query{Session: id}).Session.Version > 0 {
				sessions += string(id)
			}
		}
		equal(r, "sessions", sessions, step.sessions)
		equal(r, "confirmations", r.listing(state.Filter{Limit: 9}), step.confirmations)
		equal(r, "trail", r.trail(state.AuditFilter{}), step.trail)
	}
}
