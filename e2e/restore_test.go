//go:build linux

package e2e

import (
	"bytes"
	"os/exec"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

func TestWhatIsQueuedInABackupSendsNothing(t *testing.T) {
	t.Parallel()
	ctx, workspace, api := patient(t), newSlack(t), startStub(t, &stub{})
	first, second := pgtest.URL(t), pgtest.URL(t)
	start := func(url string) *bot {
		return startBot(t, ticketsConfig, slices.Concat([]string{"DATABASE_URL=" + url}, api.env(), workspace.env()))
	}
	b := start(first)
	clicked := workspace.mention("1", "1", "ref clicked")
	card := must(clicked.wait(ctx, pending))(t)

	// With cards locked against writing, a click and a message stay in the queue while the dump is taken.
	conn := must(pgx.Connect(ctx, first))(t)
	must(conn.Exec(ctx, "BEGIN; LOCK confirmation_statuses IN EXCLUSIVE MODE"))(t)
	check(t, card.press(ctx, "Approve"))
	asked := workspace.mention("2", "1", "ref asked")
	if !asked.acknowledged(ctx) {
		t.Fatal("the message was not acknowledged")
	}
	dump := must(exec.CommandContext(ctx, "pg_dump", first).Output())(t)
	check(t, conn.Close(ctx))
	check(t, must(asked.wait(ctx, pending))(t).press(ctx, "Approve"))
	must(clicked.wait(ctx, saying("Done")))(t)
	must(asked.wait(ctx, saying("Done")))(t)
	b.stop()

	load := exec.CommandContext(ctx, "psql", "-q", "-X", "-v", "ON_ERROR_STOP=1", second)
	load.Stdin = bytes.NewReader(dump)
	check(t, load.Run())
	start(second)
	for ticket, thread := range map[string]thread{"clicked": clicked, "asked": asked} {
		again := must(thread.wait(ctx, func(v view) bool { return pending(v) && saying("may have been sent already")(v) }))(t)
		if api.count(ticket) != 1 {
			t.Errorf("%s was written %d times, and its new card reads:\n%s", ticket, api.count(ticket), again.text)
		}
	}
}
