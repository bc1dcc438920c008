package statetest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/internal/state"
)

var listingTests = map[string]func(*rig){
	"ConfirmationFilters": confirmationFilters,
	"AuditFilters":        auditFilters,
	"LongAuditTrail":      longAuditTrail,
}

// listing is the ids that match, run together.
func (r *rig) listing(filter state.Filter) (ids string) {
	r.Helper()
	found, err := r.store.Confirmations(r.Context(), filter)
	r.ok(err)
	for _, c := range found {
		ids += string(c.ID)
	}
	return ids
}

// trail is the events that match, as "a1 a2 b1".
func (r *rig) trail(filter state.AuditFilter) string {
	r.Helper()
	var names []string
	for _, event := range all(r, r.store.Audit(r.Context(), filter)) {
		names = append(names, fmt.Sprint(event.Confirmation, event.Seq))
	}
	return strings.Join(names, " ")
}

func confirmationFilters(r *rig) {
	now := r.now()
	a, b, c := r.confirmation("a", state.Pending), r.confirmation("b", state.Unknown), r.confirmation("c", state.Succeeded)
	d, e := r.confirmation("d", state.Pending), r.confirmation("e", state.Pending)
	a.Status.Due, b.Status.Due, d.Status.Due, e.Status.Due = now.Add(-time.Minute), now.Add(-time.Hour), a.CreatedAt.Add(day), now.Add(-time.Minute)
	b.Session, d.Requester.User = "other", awkward
	r.commit(storing(a, b, c, d, e))

	pending := []state.Phase{state.Pending}
	for _, test := range []struct {
		filter state.Filter
		want   string
	}{
		{state.Filter{Limit: 9}, "edcba"},
		{state.Filter{Limit: 2}, "ed"},
		{state.Filter{Limit: 2, Before: "d"}, "cb"},
		{state.Filter{Limit: 9, Session: "other"}, "b"},
		{state.Filter{Limit: 9, Requesters: []string{d.Requester.Identity(), "nobody"}}, "d"},
		{state.Filter{Limit: 9, Phases: []state.Phase{state.Unknown, state.Succeeded}}, "cb"},
		{state.Filter{Limit: 9, Phases: pending, Session: "session", Before: "e"}, "da"},
		{state.Filter{Limit: 9, Phases: pending, Requesters: []string{"slack:user:ann"}}, "ea"},
		{state.Filter{Limit: 9, Due: true}, "bae"},
		{state.Filter{Limit: 9, Due: true, Before: "a"}, "e"},
		{state.Filter{Limit: 1, Due: true, Phases: pending}, "a"},
	} {
		equal(r, fmt.Sprintf("%+v", test.filter), r.listing(test.filter), test.want)
	}
	if _, err := r.store.Confirmations(r.Context(), state.Filter{}); err == nil {
		r.Fatal("a listing with no limit was accepted")
	}
}

func auditFilters(r *rig) {
	start := r.now()
	at := func(minute int) time.Time { return start.Add(time.Duration(minute) * time.Minute) }
	event := func(id state.ConfirmationID, seq, minute int, tool, actor string) state.AuditEvent {
		return state.AuditEvent{
			Confirmation: id, Seq: seq, At: at(minute), Kind: "kind", Tool: tool, Actor: actor,
			Detail: []byte(`{"z": 9007199254740993,  "a":"\u0000"}`), Hash: binary,
		}
	}
	b1, b2 := event("b", 1, 0, "refund", "ann"), event("b", 2, 5, "refund", awkward)
	r.commit(state.Change{Audit: []state.AuditEvent{b1, event("a", 1, 1, "close", "bob"), event("a", 2, 2, "close", "")}})
	r.commit(state.Change{Audit: []state.AuditEvent{event("c", 1, 3, "refund", "ann"), b2}})
	equal(r, "events", all(r, r.store.Audit(r.Context(), state.AuditFilter{Confirmation: "b"})), []state.AuditEvent{b1, b2})

	for want, filter := range map[string]state.AuditFilter{
		"b1 b2 a1 a2 c1": {},
		"c1 a1 a2 b1 b2": {NewestFirst: true},
		"b2 a2 c1":       {Since: at(2)},
		"b1 a1":          {Until: at(2)},
		"b1 b2 c1":       {Tool: "refund"},
		"b1 b2 a1 a2":    {People: []string{awkward, "bob"}},
		"b1 c1":          {People: []string{"ann"}, Until: at(4), Tool: "refund"},
		"":               {Confirmation: "absent"},
	} {
		equal(r, fmt.Sprintf("%+v", filter), r.trail(filter), want)
	}
}

func longAuditTrail(r *rig) {
	var (
		change state.Change
		chains []state.Chain
		c      = r.confirmation("", state.Succeeded)
	)
	for i := range 2100 {
		c.ID = state.ConfirmationID(fmt.Sprintf("%04d", i))
		c.Status.AuditSeq, c.Status.AuditHash = 1, []byte(c.ID)
		change.Confirmations = append(change.Confirmations, c)
		change.Audit = append(change.Audit, state.AuditEvent{Confirmation: c.ID, Seq: 1, At: c.CreatedAt.Add(time.Duration(i/7) * time.Second)})
		chains = append(chains, state.Chain{
			ID: c.ID, Events: change.Audit[i:], Head: &state.AuditHead{Seq: 1, Hash: []byte(c.ID)}, Waiting: 1, WaitingSeq: 1, WaitingAt: change.Audit[i].At,
		})
	}
	r.commit(change)
	equal(r, "chains", r.chains(), chains)
	equal(r, "oldest first", all(r, r.store.Audit(r.Context(), state.AuditFilter{})), change.Audit)
	slices.Reverse(change.Audit)
	equal(r, "newest first", all(r, r.store.Audit(r.Context(), state.AuditFilter{NewestFirst: true})), change.Audit)
	for _, err := range r.store.Audit(r.Context(), state.AuditFilter{}) {
		r.ok(err)
		r.commit(state.Change{Session: &state.Session{ID: "a reader may use the store, and stop"}})
		break
	}
}
