package compat

import (
	"net/http"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/internal/audit"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/store/postgres"
)

func TestReleasedTrailIsReadAsItIsAndThenCheckpointed(t *testing.T) {
	t.Parallel()
	const folder = "testdata/v1"
	ctx, url := t.Context(), restore(t, folder)
	conn, err := pgx.Connect(ctx, url)
	check(t, err)
	defer conn.Close(ctx)
	keys, err := keyring.Parse(recordingKey)
	check(t, err)
	sealed, err := postgres.Open(state.WithOnlyTrail(ctx), url+"&default_transaction_read_only=on", postgres.Options{})
	check(t, err)
	defer sealed.Close()
	reader := state.Unseal((*state.Sealed)(sealed))
	verify := func(breaks int) audit.Report {
		t.Helper()
		report, err := audit.Verify(ctx, reader, keys, audit.Anchor{})
		if check(t, err); len(report.Faults) > 0 || len(report.Breaks) != breaks {
			t.Fatalf("%+v", report)
		}
		return report
	}

	var events []state.AuditEvent
	for event, err := range reader.Audit(ctx, state.AuditFilter{}) {
		check(t, err)
		events = append(events, event)
	}
	if report := verify(0); report.Events != len(events) || len(events) == 0 || report.Latest.Number > 0 {
		t.Errorf("%d events were exported: %+v", len(events), report)
	}

	engine := openEngine(t, folder, url, &shop{status: http.StatusOK})
	if report := verify(0); report.Unkeyed != len(events) || report.Waiting > 0 || report.SignedSince.IsZero() {
		t.Errorf("%+v", report)
	}

	// A replica of the release that had loaded a card before the upgrade goes on with its chain.
	store, last := backend.Of(engine).Store, events[len(events)-1]
	loaded, err := store.Load(ctx, state.Query{Confirmation: last.Confirmation})
	check(t, err)
	next := state.AuditEvent{Confirmation: last.Confirmation, Seq: last.Seq + 1, At: time.Now().Truncate(time.Second), Kind: "revealed", Tool: last.Tool}
	next.Hash = audit.Hash(&keyring.Keyring{}, last.Hash, next)
	loaded.Confirmation.Status.AuditSeq, loaded.Confirmation.Status.AuditHash = next.Seq, next.Hash
	check(t, store.Commit(ctx, state.Change{Confirmations: []state.Confirmation{*loaded.Confirmation}, Audit: []state.AuditEvent{next}}))
	verify(0)

	_, err = conn.Exec(ctx, `SET session_replication_role = replica; TRUNCATE audit_events, audit_waiting, confirmations, confirmation_statuses`)
	check(t, err)
	verify(2)
}
