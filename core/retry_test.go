package core_test

import (
	"context"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

var briefRetention = editing("people:", "retention: {confirmations: 1h}\npeople:")

func TestRetryThatWaitsForAPickIsTheOnlyOne(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	first := dana.sent(dana.refund("5"), http.StatusBadGateway)
	dana.retry(first).card()
	menu := dana.say("back").menu()
	dana.retry(first).fails(core.CodeStale).says("waiting for your answer")
	second := dana.pick(menu, "Keyboard").card()
	dana.retry(first).fails(core.CodeStale).says("already tried again")

	dana.say("back").menu()
	dana.say("cancel").is(core.StatusCancelled)
	dana.approve(dana.retry(first).card()).is(core.StatusCompleted)
	dana.approve(second).fails(core.CodeStale)
	dana.wantWrites(2)
}

func TestPickMakesNoRetryOfAWriteThatIsDoneMeanwhile(t *testing.T) {
	t.Parallel()
	for name, wait := range map[string]time.Duration{"stored": 0, "pruned": 2 * time.Minute} {
		t.Run(name, func(t *testing.T) {
			dana := newFixture(t, editing("people:", "retention: {confirmations: 1m}\npeople:")).user("dana")
			first := dana.sent(dana.refund("5"), http.StatusBadGateway)
			dana.retry(first).card()
			menu := dana.say("back").menu()
			dana.settle(first, core.StateSucceeded)
			dana.sweepAfter(wait)
			dana.pick(menu, "Keyboard").fails(core.CodeStale).says("earlier try")
		})
	}
}

func TestLate202StopsTheRetry(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	first := dana.flag(20)
	var second *core.Confirmation
	dana.duringWrite(func() {
		dana.sweepAfter(time.Minute)
		second = dana.retry(first).card()
	})
	dana.wantState(dana.sent(first, http.StatusAccepted), core.StateAccepted)
	dana.approve(second).fails(core.CodeStale).says("turned out to be done")
	dana.wantWrites(1)
}

func TestPrunedTryStopsItsRetryOnlyIfItWasDone(t *testing.T) {
	t.Parallel()
	for outcome, writes := range map[core.State]int{core.StateSucceeded: 1, core.StateFailed: 2} {
		dana := newFixture(t, briefRetention).user("dana")
		first := dana.sent(dana.refund("5"), http.StatusBadGateway)
		second := dana.edit(dana.retry(first).card(), `{"reason":"late"}`).card()
		dana.settle(first, outcome)
		dana.sweepAfter(2 * time.Hour)
		dana.look(first).fails(core.CodeNotFound)
		dana.approve(second)
		dana.wantWrites(writes)
	}
}

func TestTryThatIsSettledDuringTheRecheckStopsItsRetry(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	for name, store := range map[string]func(*fixture){"memory": func(*fixture) {}, "postgres": onPostgres(t, url)} {
		t.Run(name, func(t *testing.T) {
			var net network
			dana := newFixture(t, store, net.use, editing("refresh_on: [409]", "ttl: 0s")).user("dana")
			first := dana.sent(dana.refund("5"), http.StatusBadGateway)
			second := dana.retry(first).card()
			net.beforeRead(dana.api, 1, func() { dana.settle(first, core.StateSucceeded).is(core.StatusCompleted) })
			dana.approve(second).fails(core.CodeStale)
			dana.wantWrites(1)
		})
	}
}

func TestFirstTryThatIsDoneStopsEveryLaterOne(t *testing.T) {
	t.Parallel()
	dana := newFixture(t, briefRetention).user("dana")
	first := dana.sent(dana.refund("5"), http.StatusBadGateway)
	second := dana.sent(dana.retry(first).card(), http.StatusBadGateway)
	dana.settle(first, core.StateSucceeded)
	dana.sweepAfter(2 * time.Hour)
	dana.retry(second).fails(core.CodeStale).says("turned out to be done")
}

func TestAcceptedWriteThatIsMarkedNotDoneKeepsItsKey(t *testing.T) {
	t.Parallel()
	const key = "Idempotency-Key"
	dana := newFixture(t, editing("      path: /flag\n      headers:", "      path: /flag\n      idempotency_header: "+key+"\n      headers:")).user("dana")
	first := dana.sent(dana.flag(20), http.StatusAccepted)
	dana.settle(first, core.StateFailed).is(core.StatusCompleted)
	if second := dana.retry(first).says("may have gone through").card(); second.Request.Headers[key] != first.Request.Headers[key] {
		t.Errorf("the key changed: %v, then %v", first.Request.Headers, second.Request.Headers)
	}
}

func TestLate202IsFollowedAfterAPersonSaidNotDone(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	card := dana.flag(20)
	dana.duringWrite(func() {
		dana.sweepAfter(time.Minute)
		dana.settle(card, core.StateFailed)
	})
	dana.sent(card, http.StatusAccepted)
	dana.api.set(func(a *shopAPI) { a.percent = 20 })
	dana.sweepAfter(10 * time.Second)
	dana.wantState(card, core.StateSucceeded)
}

func TestRetryThatEndsUnsentLeavesNoSuccessor(t *testing.T) {
	t.Parallel()
	dana := newFixture(t, briefRetention).user("dana")
	first := dana.sent(dana.refund("5"), http.StatusBadGateway)
	for name, end := range map[string]func(*core.Confirmation){
		"withdrawn":        func(card *core.Confirmation) { dana.withdraw(card) },
		"edited, rejected": func(card *core.Confirmation) { dana.reject(dana.edit(card, `{"amount":6}`).card(), "") },
		"expired":          func(*core.Confirmation) { dana.sweepAfter(5 * time.Hour) },
	} {
		end(dana.retry(first).card())
		if successor := dana.now(first).Successor; successor != "" {
			t.Errorf("%s: the successor is still %s", name, successor)
		}
	}
}

func TestRetentionDoesNotBlockARetry(t *testing.T) {
	t.Parallel()
	t.Run("a withdrawn retry is pruned", func(t *testing.T) {
		dana := newFixture(t, briefRetention).user("dana")
		first := dana.sent(dana.refund("5"), http.StatusBadGateway)
		withdrawn := dana.retry(first).card()
		dana.withdraw(withdrawn)
		dana.sweepAfter(2 * time.Hour)
		dana.look(withdrawn).fails(core.CodeNotFound)
		dana.retry(first).card()
	})
	t.Run("the session is pruned", func(t *testing.T) {
		f := newFixture(t, editing("people:", "retention: {sessions: 1h}\npeople:"))
		first := f.user("dana").sent(f.user("dana").under("a").refund("5"), http.StatusUnprocessableEntity)
		f.sweepAfter(2 * time.Hour)
		second := f.user("dana").retry(first).card()
		f.user("dana").under("b").say("help")
		f.wantState(second, core.StateSuperseded)
	})
}

func TestOpenCardLimitCountsTheRequestersOpenCards(t *testing.T) {
	t.Parallel()
	oneCard := editing("model_calls: 0}", "model_calls: 0, open_confirmations: 1}")
	t.Run("not those that this call voids", func(t *testing.T) {
		dana := newFixture(t, oneCard).user("dana")
		dana.under("a").flag(20)
		dana.under("b").flag(30)
		dana.invoke("set_flag", `{"percent":40}`).fails(core.CodeRateLimited)
	})
	t.Run("from any of their accounts", func(t *testing.T) {
		f := newFixture(t, oneCard)
		failed := f.user("dana").sent(f.user("dana").refund("5"), http.StatusUnprocessableEntity)
		open := f.user("dana").refund("6")
		f.slack("U_DANA").retry(failed).fails(core.CodeRateLimited)
		f.user("dana").withdraw(open)
		f.slack("U_DANA").retry(failed).card()
	})
}

func TestOverdueRetryDoesNotWaitForTheSweep(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	first := dana.sent(dana.refund("5"), http.StatusBadGateway)
	overdue := dana.retry(first).card()
	dana.wait(5 * time.Hour)
	if shown := dana.retry(overdue).fails(core.CodeStale).Confirmation.State; shown != core.StateExpired {
		t.Errorf("the overdue card is shown as %s", shown)
	}
	third := dana.retry(first).card()
	dana.sweepAfter(0)
	dana.retry(first).fails(core.CodeStale)
	dana.approve(third).is(core.StatusCompleted)
}

// olderRelease stores what a replica of schema 0002 would: of a try's earlier ones, none is told anything.
type olderRelease struct {
	state.Store
	untold string
}

func (s olderRelease) Commit(ctx context.Context, change state.Change) error {
	change.Confirmations = slices.DeleteFunc(change.Confirmations, func(c state.Confirmation) bool { return string(c.ID) == s.untold })
	change.Audit = slices.DeleteFunc(change.Audit, func(e state.AuditEvent) bool { return string(e.Confirmation) == s.untold })
	return s.Store.Commit(ctx, change)
}

func (p person) notTelling(earlier *core.Confirmation) person {
	p.fixture = p.replica(func(f *fixture) {
		f.options.Store = (*core.Store)(state.Seal(olderRelease{backend.Of(p.Engine).Store, earlier.ID}))
	})
	return p
}

func TestEarlierTryFindsOutWhatAnOlderReplicaDid(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	first := dana.sent(dana.refund("5"), http.StatusUnprocessableEntity)
	older := dana.notTelling(first)
	older.withdraw(dana.retry(first).card())
	dana.retry(first).card()
	older.approve(older.pick(dana.say("back").menu(), "Keyboard").card()).is(core.StatusCompleted)
	dana.retry(first).fails(core.CodeStale).says("already tried again")
}

func TestOfTwoOpenRetriesOnlyOneIsSent(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	first := dana.sent(dana.refund("5"), http.StatusUnprocessableEntity)
	stray, second := dana.notTelling(first).retry(first).card(), dana.retry(first).card()
	dana.approve(stray).fails(core.CodeStale).says("already tried again")
	dana.approve(second).is(core.StatusCompleted)
	dana.wantWrites(2)
}
