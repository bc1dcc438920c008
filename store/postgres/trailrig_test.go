package postgres

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/internal/audit"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

// trailRig is a database whose trail is kept by package audit, on a clock that can be put forward.
type trailRig struct {
	*store
	t     testing.TB
	url   string
	ahead time.Duration
}

func newTrailRig(t testing.TB) *trailRig {
	url := pgtest.URL(t)
	return &trailRig{store: openStore(t, url, Options{MaxConns: 6}), t: t, url: url}
}

type shiftedLook struct {
	state.TrailWriter
	reader state.TrailReader
	ahead  time.Duration
}

func (l shiftedLook) End(ctx context.Context, known int64) (state.TrailEnd, error) {
	end, err := l.reader.End(ctx, known)
	end.Now = end.Now.Add(l.ahead)
	return end, err
}

func (r *trailRig) TrailEnd(ctx context.Context, known int64) (state.TrailEnd, error) {
	end, err := r.store.TrailEnd(ctx, known)
	end.Now = end.Now.Add(r.ahead)
	return end, err
}

func (r *trailRig) ReadTrail(ctx context.Context, read func(state.TrailReader) error) error {
	return r.store.ReadTrail(ctx, func(t state.TrailReader) error { return read(shiftedLook{t.(*trail), t, r.ahead}) })
}

func (r *trailRig) ExtendTrail(ctx context.Context, extend func(state.TrailWriter) error) error {
	return r.store.ExtendTrail(ctx, func(t state.TrailWriter) error { return extend(shiftedLook{t, t, r.ahead}) })
}

func (r *trailRig) ring(keys string) *keyring.Keyring {
	ring, err := keyring.Parse(keys)
	check(r.t, err)
	return ring
}

// trailBot is one process. It does to the trail what an engine does.
type trailBot struct {
	*trailRig
	keeper *audit.Keeper
	keep   time.Duration
}

// replica makes no checkpoint of its own accord, as with the release before checkpoints.
func (r *trailRig) replica(keys string) *trailBot {
	return &trailBot{trailRig: r, keeper: &audit.Keeper{Store: r, Keys: r.ring(keys), Log: slog.New(slog.DiscardHandler)}}
}

func (r *trailRig) start(keys string) *trailBot {
	r.t.Helper()
	b := r.replica(keys)
	check(r.t, r.SetKeyCheck(r.t.Context(), b.keeper.Keys.Check()))
	b.checkpoint()
	return b
}

func (b *trailBot) checkpoint() {
	b.t.Helper()
	check(b.t, b.keeper.Checkpoint(b.t.Context(), b.keep))
}

func (b *trailBot) retain() error {
	return b.keeper.Retain(b.t.Context(), b.keep, func(before time.Time) error {
		return b.Prune(b.t.Context(), state.Retention{AuditBefore: before})
	})
}

// change adds one event for each phase to a confirmation, which it makes if need be.
func (b *trailBot) change(id state.ConfirmationID, phases ...state.Phase) (state.Change, error) {
	loaded, err := b.Load(b.t.Context(), state.Query{Confirmation: id})
	c := state.Confirmation{ID: id, Tool: "refund"}
	if loaded.Confirmation != nil {
		c = *loaded.Confirmation
	}
	var change state.Change
	for _, phase := range phases {
		event := state.AuditEvent{Confirmation: id, Seq: c.Status.AuditSeq + 1, At: loaded.Now.Add(b.ahead), Kind: string(phase), Tool: c.Tool, Detail: []byte("{}")}
		event.Hash = audit.Hash(b.keeper.Keys, c.Status.AuditHash, event)
		c.Status.Phase, c.Status.AuditSeq, c.Status.AuditHash = phase, event.Seq, event.Hash
		change.Audit = append(change.Audit, event)
	}
	change.Confirmations = append(change.Confirmations, c)
	return change, err
}

func (b *trailBot) add(id state.ConfirmationID, phases ...state.Phase) {
	b.t.Helper()
	change, err := b.change(id, phases...)
	check(b.t, err)
	check(b.t, b.Commit(b.t.Context(), change))
}

// finish stores a whole chain for each id, and a checkpoint after each.
func (b *trailBot) finish(ids ...state.ConfirmationID) {
	b.t.Helper()
	for _, id := range ids {
		b.add(id, state.Pending, state.Executing, state.Succeeded)
		b.checkpoint()
	}
}

// tamper runs SQL as the database's owner, past the triggers.
func (r *trailRig) tamper(statements ...string) {
	r.t.Helper()
	check(r.t, execute(r.t, r.url, "SET session_replication_role = replica; "+strings.Join(statements, "; ")))
}

func erasing(id string) string {
	return fmt.Sprintf(`DELETE FROM audit_events WHERE confirmation_id = '%[1]s'; DELETE FROM audit_waiting WHERE confirmation_id = '%[1]s';
		DELETE FROM confirmation_statuses WHERE id = '%[1]s'; DELETE FROM confirmations WHERE id = '%[1]s'`, id)
}

const (
	savingSignature = `CREATE TABLE saved AS SELECT signature, (SELECT max(number) FROM audit_checkpoints) AS number FROM audit_signature`
	puttingItBack   = `UPDATE audit_signature SET signature = (SELECT signature FROM saved); DELETE FROM audit_checkpoints WHERE number > (SELECT number FROM saved)`
	wipingAll       = `TRUNCATE audit_checkpoints; UPDATE audit_signature SET signature = NULL`
)

// finds verifies, and wants one problem that holds each of these and no other.
func (r *trailRig) finds(keys string, anchor audit.Anchor, wants ...string) audit.Report {
	r.t.Helper()
	report, err := audit.Verify(r.t.Context(), r, r.ring(keys), anchor)
	check(r.t, err)
	found := slices.Clone(report.Faults)
	for _, broken := range report.Breaks {
		found = append(found, fmt.Sprintf("%s: %s", broken.Confirmation, broken.Problem))
	}
	if !slices.EqualFunc(found, wants, strings.Contains) {
		r.t.Fatalf("found %q, want %q", found, wants)
	}
	return report
}

func (r *trailRig) verifies(keys string, wants ...string) audit.Report {
	r.t.Helper()
	return r.finds(keys, audit.Anchor{}, wants...)
}
