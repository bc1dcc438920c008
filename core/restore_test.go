package core_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/app/privatepg"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

const mayHaveBeenSent = "may have been sent already"

func (f *fixture) markRestored() {
	f.t.Helper()
	if err := backend.Of(f.Engine).Store.MarkRestored(f.t.Context()); err != nil {
		f.t.Fatalf("%v", err)
	}
}

func TestRestoredCardNeedsANewOneThatWarns(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	old := f.user("dana").refund("600")
	f.user("fay").approve(old)
	f.markRestored()

	f.user("eve").approve(old).fails(core.CodeStale).says(mayHaveBeenSent)
	f.user("dana").withdraw(old).fails(core.CodeStale).says(mayHaveBeenSent)
	next := f.user("finn").approve(old).says(mayHaveBeenSent).card()
	if next.ID == old.ID || len(next.ApprovedBy) > 0 || !reflect.DeepEqual(next.Request, old.Request) {
		t.Errorf("the new card is %+v", next)
	}
	f.user("finn").approve(old).fails(core.CodeStale).says("already tried again")
	f.wantState(old, core.StateUnknown)
	f.wantWrites(0)

	edited := f.user("dana").edit(next, `{"reason":"late"}`).says(mayHaveBeenSent).card()
	f.user("fay").approve(edited)
	f.answerWrites(http.StatusConflict) // It may be the refusal of a repeat.
	f.user("finn").approve(edited).is(core.StatusUnknown)
	f.answerWrites(0)
	fresh := f.user("dana").refund("5")
	wantNone(t, "a new request", fmt.Sprint(fresh.Notices), mayHaveBeenSent)
	f.user("dana").approve(fresh).is(core.StatusCompleted)
}

func TestPeopleAreToldOfARestoreWithoutAPress(t *testing.T) {
	t.Parallel()
	for name, wait := range map[string]time.Duration{"pending": 0, "overdue": 5 * time.Hour} {
		dana := newFixture(t).slack("U_DANA")
		card := dana.refund("5")
		dana.markRestored()
		dana.sweepAfter(wait)
		dana.sweepAfter(time.Hour)
		told := dana.told()
		if kinds, _ := dana.audit(card); !slices.Equal(kinds, []string{"requested", "unknown"}) || len(told) != 1 || !strings.Contains(told[0], mayHaveBeenSent) {
			t.Errorf("%s: the trail is %v, and dana was told %+v", name, kinds, told)
		}
	}
}

func TestWhateverWasUnderWayInABackupWarns(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	dana, eve := f.user("dana"), f.user("eve")
	failed := dana.sent(dana.refund("5"), http.StatusUnprocessableEntity)
	menu := eve.invoke("refund_order", kimsRefund).menu()
	f.markRestored()

	dana.retry(failed).says(mayHaveBeenSent).card()
	eve.pick(menu, "Mouse").says(mayHaveBeenSent).card()
	queued := core.InvokeRequest{Caller: eve.caller, Tool: "release", Args: object(`{"risk":0}`)}
	f.must(f.Invoke(state.WithQueuedIn(t.Context(), ""), queued)).says(mayHaveBeenSent).card()
}

func TestRestoreDuringTheRecheckStopsTheClaim(t *testing.T) {
	t.Parallel()
	var net network
	dana := newFixture(t, net.use).user("dana")
	card := dana.flag(20)
	net.beforeRead(dana.api, 0, dana.markRestored)
	dana.approve(card).says(mayHaveBeenSent).card()
	dana.wantWrites(0)
}

func run(t *testing.T, input []byte, name string, args ...string) []byte {
	t.Helper()
	var problems bytes.Buffer
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &problems
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", name, err, &problems)
	}
	return output
}

func psql(t *testing.T, url string, script []byte) {
	t.Helper()
	run(t, script, "psql", "-q", "-X", "-v", "ON_ERROR_STOP=1", url)
}

func TestDumpIsKnownForARestore(t *testing.T) {
	t.Parallel()
	for name, restore := range map[string]func(t *testing.T, f *fixture, url string, dump []byte) *fixture{
		"into another database": func(t *testing.T, f *fixture, _ string, dump []byte) *fixture {
			url := pgtest.URL(t)
			psql(t, url, dump)
			return f.replica(onPostgres(t, url))
		},
		"on another server": func(t *testing.T, f *fixture, _ string, dump []byte) *fixture {
			url := pgtest.Own(t).URL
			psql(t, url, dump)
			return f.replica(onPostgres(t, url))
		},
		"in place, under a running bot": func(t *testing.T, f *fixture, url string, dump []byte) *fixture {
			psql(t, url, slices.Concat([]byte("BEGIN;\n"), dump, []byte("COMMIT;\n")))
			return f
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := pgtest.URL(t)
			f := newFixture(t, onPostgres(t, url))
			card := f.user("dana").refund("5")
			dump := run(t, nil, "pg_dump", "--clean", "--if-exists", url)
			f.user("dana").approve(card).is(core.StatusCompleted)

			dana := restore(t, f, url, dump).user("dana")
			dana.approve(card).says(mayHaveBeenSent).card()
			dana.wantWrites(1)
			dana.approve(dana.refund("6")).is(core.StatusCompleted)
		})
	}
}

// asRole returns a URL for a new role that owns the tables and is no superuser.
func asRole(t *testing.T, superuser, also string) string {
	pgtest.Exec(t, superuser, "CREATE ROLE bot; GRANT ALL ON SCHEMA public TO bot;"+also)
	return superuser + "&role=bot"
}

func TestBaseBackupIsKnownForARestore(t *testing.T) {
	t.Parallel()
	primary := pgtest.Own(t)
	f := newFixture(t, onPostgres(t, primary.URL))
	card := f.user("dana").refund("5")
	recovered, started := pgtest.Backup(t, primary), pgtest.Backup(t, primary)
	lagging := pgtest.StandbyOf(t, primary)
	lagging.CatchUp(t)
	lagging.Stream.SilenceAll()
	f.user("dana").approve(card).is(core.StatusCompleted)
	lagging.Promote(t)

	// A backup that is started with no recovery keeps its timeline, as any copied folder does.
	copied := pgtest.StartIn(t, started)
	f.replica(onPostgres(t, copied.URL)).markRestored()

	for _, server := range []*privatepg.Server{lagging.Server, pgtest.Recover(t, recovered), copied} {
		f.replica(onPostgres(t, server.URL)).user("dana").approve(card).says(mayHaveBeenSent).card()
		f.wantWrites(1)
	}
}

func TestRolesThatSeeLessAgreeOnWhatIsARestore(t *testing.T) {
	t.Parallel()
	server := pgtest.Own(t)
	plain := asRole(t, server.URL, "")
	f := newFixture(t, onPostgres(t, plain))
	first, second := f.user("dana").refund("5"), f.user("dana").refund("6")
	f.replica(onPostgres(t, server.URL)).user("dana").approve(first).is(core.StatusCompleted)
	f.replica(onPostgres(t, plain)).user("dana").approve(second).is(core.StatusCompleted)
}

func TestDumpIsKnownWhereTheServerWithholdsItsIdentity(t *testing.T) {
	t.Parallel()
	server := pgtest.Own(t)
	plain := asRole(t, server.URL, "REVOKE EXECUTE ON FUNCTION pg_control_system, pg_current_wal_lsn FROM PUBLIC")
	dana := newFixture(t, onPostgres(t, plain)).user("dana")
	card := dana.refund("5")
	dump := run(t, nil, "pg_dump", "--clean", "--if-exists", "--no-acl", server.URL)
	dana.approve(card).is(core.StatusCompleted)
	psql(t, server.URL, slices.Concat([]byte("BEGIN;\n"), dump, []byte("COMMIT;\n")))
	dana.replica(onPostgres(t, plain)).user("dana").approve(card).says(mayHaveBeenSent).card()
}

func TestRestartAndVacuumAreNoRestore(t *testing.T) {
	t.Parallel()
	server := pgtest.Own(t)
	f := newFixture(t, onPostgres(t, server.URL))
	card := f.user("dana").refund("5")
	psql(t, server.URL, []byte("VACUUM FULL; REINDEX SCHEMA public; SELECT pg_switch_wal();"))
	if err := server.Restart(t.Context()); err != nil {
		t.Fatal(err)
	}
	f.replica(onPostgres(t, server.URL)).user("dana").approve(card).is(core.StatusCompleted)
}

func TestDumpLoadedIntoMigratedTablesIsKnownForARestore(t *testing.T) {
	t.Parallel()
	url, other := pgtest.URL(t), pgtest.URL(t)
	f := newFixture(t, onPostgres(t, url))
	card := f.user("dana").refund("5")
	dump := run(t, nil, "pg_dump", "--data-only", "--table", "confirmation*", "--table", "sessions", "--table", "audit_events", url)
	f.user("dana").approve(card).is(core.StatusCompleted)

	dana := f.replica(onPostgres(t, other)).user("dana")
	psql(t, other, slices.Concat([]byte("SET session_replication_role = replica;\n"), dump))
	dana.approve(card).says(mayHaveBeenSent).card()
	dana.wantWrites(1)
}

func TestFormerPrimaryThatComesBackIsKnownForARestore(t *testing.T) {
	t.Parallel()
	primary := pgtest.Own(t)
	standby := pgtest.StandbyOf(t, primary)
	first, second := pgtest.NewProxy(t, primary.URL), pgtest.NewProxy(t, standby.URL)
	f := newFixture(t, onPostgres(t, pgtest.Either(t, first, second)+"&target_session_attrs=read-write"))
	card := f.user("dana").refund("5")
	standby.CatchUp(t)
	standby.Promote(t)
	awaitCard := func(wanted func(*core.Confirmation) bool) {
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
			if result, err := f.Confirmation(t.Context(), core.ConfirmationRequest{Confirmation: card.ID}); err == nil && wanted(result.Confirmation) {
				return
			}
		}
		t.Fatal("the bot did not change servers")
	}
	first.SilenceAll()
	awaitCard(func(c *core.Confirmation) bool { return c.State == core.StateUnknown })
	f.user("dana").approve(f.user("dana").approve(card).card()).is(core.StatusCompleted)

	first.Mend()
	second.SilenceAll()
	awaitCard(func(c *core.Confirmation) bool { return c.Successor == "" })
	f.user("dana").approve(card).says(mayHaveBeenSent).card()
	f.wantWrites(1)
}
