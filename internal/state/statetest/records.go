package statetest

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/countersign-bot/countersign/internal/state"
)

var recordTests = map[string]func(*rig){
	"EmptyStore":                 emptyStore,
	"SessionVersions":            sessionVersions,
	"Facts":                      facts,
	"ConfirmationRoundTrip":      confirmationRoundTrip,
	"ApprovalIsConsumedOnce":     approvalIsConsumedOnce,
	"ExpiredApprovalIsRefused":   expiredApprovalIsRefused,
	"ConflictChangesNothing":     conflictChangesNothing,
	"PendingCount":               pendingCount,
	"RestoreStartsAnEpoch":       restoreStartsAnEpoch,
	"GrantHasOneHolder":          grantHasOneHolder,
	"Receipts":                   receipts,
	"Credentials":                credentials,
	"SharesNoMemoryWithCallers":  sharesNoMemory,
	"ClosedStoreRefusesAllCalls": closedStore,
}

// longKey does not compress, and is more than an index entry can hold.
func longKey() (key string) {
	for range 400 {
		key += rand.Text()
	}
	return key + awkward
}

func emptyStore(r *rig) {
	r.ok(r.store.Ping(r.Context()))
	r.commit(state.Change{})
	got := r.load(state.Query{Session: "s", Confirmation: "c", Receipts: []string{"r"}, PendingOf: "p"})
	equal(r, "snapshot", got, state.Snapshot{Now: got.Now, Epoch: got.Epoch, Session: state.Session{ID: "s"}})
	if got.Now.IsZero() || got.Now.Location() != time.UTC || got.Now.Nanosecond()%1000 != 0 || got.Receipt != nil {
		r.Fatalf("want a clock in UTC microseconds and a nil receipt, got %+v", got)
	}
}

func sessionVersions(r *rig) {
	for version := range int64(2) {
		change := state.Change{Session: &state.Session{ID: awkward, Version: version, Memory: binary[version:]}}
		equal(r, "winners", r.race(func(ctx context.Context, s state.Store) (int, error) { return 1, s.Commit(ctx, change) }), 1)
		equal(r, "session", r.load(state.Query{Session: awkward}).Session, state.Session{ID: awkward, Version: version + 1, Memory: binary[version:]})
	}
	r.conflict("a version never stored", state.Change{Session: &state.Session{ID: "other", Version: 1}})
}

func facts(r *rig) {
	now := r.now()
	fact := func(key, data string, lasts time.Duration) state.Fact {
		return state.Fact{Key: key, ReadAt: now, ExpiresAt: now.Add(lasts), Data: []byte(data)}
	}
	of := func(session state.SessionID) []state.Fact { return r.load(state.Query{Session: session}).Facts }
	a, b, c := fact("a", "\x00", time.Hour), fact("b", "2", time.Hour), fact("c", "3", time.Hour)
	r.commit(state.Change{FactsOf: "s", PutFacts: []state.Fact{b, fact("a", "old", time.Minute), fact("gone", "", -time.Second)}})
	r.commit(state.Change{FactsOf: "s", PutFacts: []state.Fact{a}})
	r.commit(state.Change{FactsOf: "other", PutFacts: []state.Fact{a}})
	equal(r, "facts", of("s"), []state.Fact{a, b})
	r.commit(state.Change{FactsOf: "s", DropFacts: true, PutFacts: []state.Fact{c}})
	equal(r, "facts after a drop", of("s"), []state.Fact{c})
	equal(r, "another's facts", of("other"), []state.Fact{a})
}

func fullStatus(now time.Time) state.Status {
	bob := state.Party{Platform: "discord", User: "bob", Name: awkward, Workspace: "w", Channel: "c", Thread: "t", External: true, Agent: "a"}
	return state.Status{
		Phase: state.Unknown, Due: now, WasUnknown: true, Successor: "next", DecidedBy: &bob, Note: awkward, AuditSeq: 3,
		Votes:  []state.Vote{{By: bob, At: now, Rules: []int{0, 2}}},
		Places: []state.Place{{Platform: "slack", Channel: "c", Approvers: true}},
		Data:   bytes.Clone(binary), Watch: bytes.Clone(binary), AuditHash: bytes.Clone(binary),
	}
}

func confirmationRoundTrip(r *rig) {
	want := r.confirmation("c", state.Pending)
	want.Requester.User = longKey()
	r.commit(storing(want))
	r.conflict("a second insert", storing(want))
	want.Version = 1
	equal(r, "inserted", r.load(state.Query{Confirmation: "c"}).Confirmation, &want)

	want.Status = fullStatus(want.CreatedAt)
	r.commit(storing(state.Confirmation{ID: "c", Version: 1, Tool: "other", Proposal: []byte("other"), Status: want.Status}))
	want.Version = 2
	equal(r, "only the status changes", r.load(state.Query{Confirmation: "c"}).Confirmation, &want)
	r.conflict("an update of nothing", storing(state.Confirmation{ID: "absent", Version: 1}))
}

func approvalIsConsumedOnce(r *rig) {
	for _, id := range []state.ConfirmationID{"a", "b", "c", "d"} {
		c := r.confirmation(id, state.Pending)
		r.commit(storing(c))
		claim := r.consuming(moved(c, 1, state.Executing))
		equal(r, "claims", r.race(func(ctx context.Context, s state.Store) (int, error) { return 1, s.Commit(ctx, claim) }), 1)
	}
}

func restoreStartsAnEpoch(r *rig) {
	pending, sent := r.confirmation("pending", state.Pending), r.confirmation("sent", state.Succeeded)
	pending.Status.Due, sent.Status.Due = pending.ExpiresAt, time.Time{}
	r.commit(storing(pending, sent))
	first := r.load(state.Query{}).Epoch
	r.ok(r.store.MarkRestored(r.Context()))
	due, err := r.store.Confirmations(r.Context(), state.Filter{Due: true, Limit: 5})
	r.ok(err)
	equal(r, "due after a restore", len(due), 1)
	equal(r, "its time is known", r.now().Sub(r.load(state.Query{}).RestoredAt) < time.Hour, true)
	claim := r.consuming(moved(pending, 1, state.Executing))
	claim.Epoch = first
	r.conflict("a claim that was loaded before the restore", claim)
	claim.Epoch = r.load(state.Query{}).Epoch
	r.commit(claim)
}

func grantHasOneHolder(r *rig) {
	holding := func(id, previous state.ConfirmationID, due time.Time) state.Change {
		c := r.confirmation(id, state.Succeeded)
		c.Status.Due = due
		return state.Change{Confirmations: []state.Confirmation{c}, Grants: []state.Grant{{Key: "admin", Previous: previous, Holder: id}}}
	}
	holder := func() (id state.ConfirmationID) {
		if c := r.load(state.Query{Grant: "admin"}).Confirmation; c != nil {
			id = c.ID
		}
		return id
	}
	r.commit(holding("first", "", time.Time{}))
	r.conflict("a grant that saw no holder", holding("second", "", time.Time{}))
	r.conflict("a grant that saw another", holding("second", "other", time.Time{}))
	r.Age(2 * day)
	r.prune(state.Retention{Confirmations: day})
	equal(r, "holder after retention", holder(), "")

	r.commit(holding("second", "", time.Time{}))
	r.commit(holding("third", "second", r.now().Add(30*day)))
	unfinished, err := r.store.Confirmations(r.Context(), state.Filter{Unfinished: true, Limit: 5})
	r.ok(err)
	equal(r, "unfinished", len(unfinished), 1)
	r.Age(2 * day)
	r.prune(state.Retention{Confirmations: day})
	equal(r, "holder with a timer, after retention", holder(), "third")
}

func (r *rig) consuming(c state.Confirmation) state.Change {
	return state.Change{Confirmations: []state.Confirmation{c}, Consumes: c.ID, Claims: true, Epoch: r.load(state.Query{}).Epoch}
}

func expiredApprovalIsRefused(r *rig) {
	late, sent := r.confirmation("late", state.Pending), r.confirmation("sent", state.Executing)
	r.commit(storing(late, sent))
	r.Age(2 * time.Hour)
	claim := moved(late, 1, state.Executing)
	claim.ExpiresAt = r.now().Add(day)
	r.conflict("a claim after the stored expiry", r.consuming(claim))
	r.commit(storing(moved(late, 1, state.Expired), moved(sent, 1, state.Executing)))
}

func conflictChangesNothing(r *rig) {
	old, now := r.confirmation("old", state.Pending), r.now()
	first := state.AuditEvent{Confirmation: "old", Seq: 1, At: now}
	r.commit(state.Change{
		Session: &state.Session{ID: "s"}, Confirmations: []state.Confirmation{old}, Audit: []state.AuditEvent{first},
		Receipt: &state.Receipt{Key: "taken"}, FactsOf: "s", PutFacts: []state.Fact{{Key: "f", ReadAt: now, ExpiresAt: now.Add(day)}},
	})
	query := state.Query{Session: "s", Confirmation: "new", Receipts: []string{"new"}}
	before := r.load(query)
	for name, spoil := range map[string]func(*state.Change){
		"session":          func(c *state.Change) { c.Session.Version = 7 },
		"confirmation":     func(c *state.Change) { c.Confirmations = append(c.Confirmations, moved(old, 7, state.Executing)) },
		"audit":            func(c *state.Change) { c.Audit = append(c.Audit, first) },
		"replaced receipt": func(c *state.Change) { c.Receipt = &state.Receipt{Key: "taken", Replace: true, Previous: binary} },
		"receipt":          func(c *state.Change) { c.Receipt.Key = "taken" },
	} {
		change := state.Change{
			Session: &state.Session{ID: "s", Version: 1, Memory: binary}, FactsOf: "s", DropFacts: true,
			Confirmations: []state.Confirmation{r.confirmation("new", state.Pending)},
			Audit:         []state.AuditEvent{{Confirmation: "new", Seq: 1, At: now}},
			Receipt:       &state.Receipt{Key: "new", Result: binary},
			Jobs:          []state.Job{job("lane", "lost")},
		}
		spoil(&change)
		r.conflict(name, change)
		after := r.load(query)
		after.Now = before.Now
		equal(r, "state after a conflict on the "+name, after, before)
	}
	equal(r, "audit", all(r, r.store.Audit(r.Context(), state.AuditFilter{})), []state.AuditEvent{first})
	r.commit(state.Change{Jobs: []state.Job{job("lane", "kept")}})
	equal(r, "first job", receive(r, r.record(r.store, 1, nil)), "kept#1")
}

func pendingCount(r *rig) {
	expired, others := r.confirmation("expired", state.Pending), r.confirmation("others", state.Pending)
	expired.ExpiresAt, others.Requester.User = expired.CreatedAt, "bob"
	a := r.confirmation("a", state.Pending)
	r.commit(storing(a, r.confirmation("b", state.Pending), r.confirmation("c", state.Unknown), expired, others))
	query := state.Query{PendingOf: "slack:user:ann"}
	equal(r, "pending", r.load(query).Pending, 2)
	r.commit(storing(moved(a, 1, state.Rejected)))
	equal(r, "pending after a rejection", r.load(query).Pending, 1)
}

func receipts(r *rig) {
	key := longKey()
	r.commit(state.Change{Receipt: &state.Receipt{Key: key}})
	equal(r, "an empty receipt is found", r.load(state.Query{Receipts: []string{key}}).Receipt != nil, true)
	r.conflict("a repeat", state.Change{Receipt: &state.Receipt{Key: key}})
	for _, key := range []string{key, "new"} {
		r.commit(state.Change{Receipt: &state.Receipt{Key: key, Result: binary, Replace: true}})
		equal(r, "receipt", *r.load(state.Query{Receipts: []string{"absent", key}}).Receipt, state.Receipt{Key: key, Result: binary})
	}
}

func credentials(r *rig) {
	ctx := r.Context()
	put := func(owner, token string, previous []byte) {
		r.ok(r.store.PutCredential(ctx, state.Credential{Owner: owner, API: "shop", Token: []byte(token)}, previous))
	}
	put(awkward, "1", nil)
	put(awkward, "2", nil)
	put(awkward, "\x003", []byte("2"))
	put(awkward, "stale", []byte("2"))
	put("gone", "1", nil)
	r.ok(r.store.DeleteCredential(ctx, "gone", "shop"))
	r.ok(r.store.DeleteCredential(ctx, "gone", "shop"))
	put("gone", "resealed", []byte("1"))

	token, err := r.store.Credential(ctx, awkward, "shop")
	r.ok(err)
	equal(r, "token", string(token), "\x003")
	_, err = r.store.Credential(ctx, awkward, "crm")
	equal(r, "another API's is not found", errors.Is(err, state.ErrNotFound), true)
	list, err := r.store.Credentials(ctx)
	r.ok(err)
	equal(r, "credentials", list, []state.Credential{{Owner: awkward, API: "shop", Token: token}})
}

func sharesNoMemory(r *rig) {
	c := r.confirmation("c", state.Pending)
	c.Proposal, c.Status = bytes.Clone(binary), fullStatus(c.CreatedAt)
	session := state.Session{ID: "s", Memory: bytes.Clone(binary)}
	r.commit(state.Change{Session: &session, Confirmations: []state.Confirmation{c}})
	for range 2 {
		for _, b := range [][]byte{session.Memory, c.Proposal, c.Status.Data, c.Status.Watch, c.Status.AuditHash} {
			clear(b)
		}
		clear(c.Status.Votes[0].Rules)
		clear(c.Status.Places)
		c.Status.DecidedBy.User = ""
		got := r.load(state.Query{Session: "s", Confirmation: "c"})
		session, c = got.Session, *got.Confirmation
		equal(r, "bytes", [][]byte{session.Memory, c.Proposal}, [][]byte{binary, binary})
		equal(r, "status", c.Status, fullStatus(c.CreatedAt))
	}
}

func closedStore(r *rig) {
	r.ok(r.store.Close())
	r.ok(r.store.Close())
	_, err := r.store.Load(r.Context(), state.Query{})
	if err == nil || r.store.Ping(r.Context()) == nil || r.store.Commit(r.Context(), state.Change{}) == nil {
		r.Fatal("a closed store answered")
	}
}
