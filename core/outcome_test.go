package core_test

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

func TestTwentyClicksOnTwoReplicasSendOnce(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	first := newFixture(t, onPostgres(t, url))
	replicas := []*fixture{first, first.replica(onPostgres(t, url))}
	for round := range 5 {
		card := first.user("dana").refund("5")
		results := make([]core.Result, 20)
		var clicks sync.WaitGroup
		for i := range results {
			clicks.Go(func() {
				var err error
				request := core.ConfirmRequest{Caller: first.user("dana").caller, Confirmation: card.ID}
				if results[i], err = replicas[i%2].Confirm(t.Context(), request); err != nil {
					t.Error(err)
				}
			})
		}
		clicks.Wait()
		first.wantWrites(round + 1)
		if told := slices.DeleteFunc(results, func(r core.Result) bool { return r.Error == nil || r.Error.Code != core.CodeStale }); len(told) != 19 {
			t.Fatalf("%d clicks learned that it is decided, want 19", len(told))
		}
	}
}

func TestAnyReplicaTakesAnyStep(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	f := newFixture(t, onPostgres(t, url))
	dana := func() person { return f.replica(onPostgres(t, url)).user("dana") }
	dana().say("refund an order").is(core.StatusNeedsInput)
	menu := dana().answer(`{"email":"kim@example.com","amount":5,"reason":"a\u0000b"}`).menu()
	dana().approve(dana().pick(menu, "Keyboard").card()).is(core.StatusCompleted)
	if f.api.readCount() != 1 {
		t.Errorf("%d lookups, want the fact shared", f.api.readCount())
	}
}

func TestRecheckSendsWhatWasStoredWhenNothingUsedChanged(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	card := dana.refund("5")
	dana.api.set(func(a *shopAPI) { a.orders[0].Note, a.orders = "gift", []order{a.orders[1], a.orders[0]} })
	dana.wait(3 * time.Hour)
	dana.approve(card).is(core.StatusCompleted)
	if sent := dana.api.received()[0]; sent.body != card.Request.Body || sent.key != card.Request.Headers["Idempotency-Key"] || dana.api.readCount() != 2 {
		t.Errorf("sent %+v after %d lookups", sent, dana.api.readCount())
	}
}

func TestChangedRecordSupersedesTheCard(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	card := f.user("dana").refund("600")
	f.user("fay").approve(card).card()
	f.api.set(func(a *shopAPI) { a.orders[0].Total = 650 })
	f.wait(time.Hour)
	next := f.user("finn").approve(card).says("of 800 EUR").says("of 650 EUR").card()
	if next.ID == card.ID || len(next.ApprovedBy) > 0 || next.RequestedBy.User != "dana" || f.now(card).Successor != next.ID {
		t.Errorf("%+v", next)
	}
	f.wantWrites(0)
	f.user("fay").approve(next).card()
	f.user("finn").approve(next).is(core.StatusCompleted)
}

func TestChangedHeaderSupersedesTheCard(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	card := dana.invoke("set_flag", `{"percent":20}`).says("Rollout: 10% → 20%").card()
	dana.api.set(func(a *shopAPI) { a.percent = 15 })
	dana.approve(dana.approve(card).says("If-Match was").card()).is(core.StatusCompleted)
	if sent := dana.api.received(); len(sent) != 1 || sent[0].ifMatch != `"v15"` {
		t.Errorf("%+v", sent)
	}
}

func TestGoneRecordEndsTheCard(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	card := dana.refund("5")
	dana.api.set(func(a *shopAPI) { a.orders = a.orders[1:] })
	dana.wait(time.Hour)
	dana.approve(card).fails(core.CodeStale).says("no longer listed")
	if ended := dana.now(card); ended.State != core.StateSuperseded || ended.Successor != "" {
		t.Errorf("%+v", ended)
	}
	dana.wantWrites(0)
}

func TestFailedRecheckAndOpenCircuitLeaveTheCardOpen(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	dana := f.user("dana")
	card, plain := dana.refund("5"), dana.invoke("release", `{"risk":0}`).card()
	f.api.set(func(a *shopAPI) { a.readStatus = http.StatusInternalServerError })
	f.wait(2 * time.Minute)
	for range 3 {
		dana.approve(card).fails(core.CodeAPIError).says("stays open")
	}
	f.replica().user("dana").approve(plain).fails(core.CodeUnavailable).says("paused")
	f.wantWrites(0)
	f.api.set(func(a *shopAPI) { a.readStatus = 0 })
	f.wait(time.Minute)
	dana.approve(card).is(core.StatusCompleted)
	dana.approve(plain).is(core.StatusCompleted)
}

func TestFourOutcomesAreToldApart(t *testing.T) {
	t.Parallel()
	for status, want := range map[int]core.State{201: core.StateSucceeded, 422: core.StateFailed, 302: core.StateUnknown, 503: core.StateUnknown} {
		dana := newFixture(t).user("dana")
		card := dana.refund("5")
		dana.api.set(func(a *shopAPI) { a.writeStatus = status })
		if result := dana.approve(card); want == core.StateFailed {
			result.fails(core.CodeAPIError)
		} else if want == core.StateUnknown {
			result.is(core.StatusUnknown).says("may or may not have happened")
		}
		dana.sweepAfter(time.Hour)
		dana.approve(card).fails(core.CodeStale)
		dana.wantState(card, want)
		dana.wantWrites(1)
	}
	dana := newFixture(t).user("dana")
	card := dana.invoke("release", `{"risk":0}`).card()
	dana.api.Close()
	dana.approve(card).fails(core.CodeUnavailable)
	dana.wantState(card, core.StateFailed)
}

func TestAbandonedSendIsUnknownUntilALateSuccess(t *testing.T) {
	t.Parallel()
	for status, want := range map[int]core.State{200: core.StateSucceeded, 409: core.StateUnknown} {
		f := newFixture(t)
		card := f.user("dana").refund("5")
		seen := make(chan core.State, 1)
		f.api.set(func(a *shopAPI) {
			a.writeStatus, a.onWrite = status, func() {
				f.sweepAfter(time.Minute)
				seen <- f.now(card).State
			}
		})
		f.user("dana").approve(card)
		if state := <-seen; state != core.StateUnknown {
			t.Errorf("past its deadline the card was %s", state)
		}
		f.wantState(card, want)
		f.wantWrites(1)
	}
}

func TestOutcomeIsStoredWhateverHappensToTheCallerOrTheSession(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	dana := f.user("dana")
	card := dana.refund("5")
	ctx, hangUp := context.WithCancel(t.Context())
	f.api.set(func(a *shopAPI) {
		a.onWrite = func() {
			hangUp()
			dana.with(func(c *core.Caller) { c.Context = map[string]any{"tenant": "other"} }).say("refund an order")
		}
	})
	f.must(f.Confirm(ctx, core.ConfirmRequest{Caller: dana.caller, Confirmation: card.ID})).is(core.StatusCompleted)
	f.wantState(card, core.StateSucceeded)
}

func TestPersonSettlesAnUnknownOutcome(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	card := f.user("dana").refund("600")
	f.user("fay").settle(card, core.StateSucceeded).fails(core.CodeStale)
	f.api.set(func(a *shopAPI) { a.writeStatus = http.StatusBadGateway })
	f.user("fay").approve(card)
	f.user("finn").approve(card).is(core.StatusUnknown)
	f.user("dana").settle(card, core.StateSucceeded).fails(core.CodeForbidden)
	f.user("fred").settle(card, "maybe").fails(core.CodeInvalidInput)
	f.user("fred").settle(card, core.StateFailed).is(core.StatusCompleted)
	f.wantState(card, core.StateFailed)
	f.wantWrites(1)
}

func TestRetryIsANewCardWithTheSameKey(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	dana := f.user("dana")
	card := dana.refund("5")
	f.api.set(func(a *shopAPI) { a.writeStatus = http.StatusBadGateway })
	dana.approve(card).is(core.StatusUnknown)
	f.wait(time.Hour)
	f.user("fay").retry(card).fails(core.CodeForbidden)
	second := dana.retry(card).says("may have gone through").card()
	dana.retry(card).fails(core.CodeStale)
	f.wantWrites(1)

	f.api.set(func(a *shopAPI) { a.writeStatus = http.StatusConflict })
	dana.approve(second).is(core.StatusUnknown)
	if sent := f.api.received(); sent[0] != sent[1] {
		t.Errorf("%+v", sent)
	}
	third := dana.retry(second).card()
	dana.settle(card, core.StateSucceeded)
	dana.approve(third).fails(core.CodeStale).says("turned out to be done")
	f.wantWrites(2)
}

func TestDeclaredReadSettlesOnlyOnProof(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	card := dana.invoke("set_flag", `{"percent":20}`).card()
	dana.api.set(func(a *shopAPI) { a.writeStatus = http.StatusGatewayTimeout })
	dana.approve(card).is(core.StatusUnknown)
	dana.sweepAfter(5 * time.Second)
	dana.wantState(card, core.StateUnknown)
	dana.api.set(func(a *shopAPI) { a.percent = 20 })
	dana.sweepAfter(time.Minute)
	dana.wantState(card, core.StateSucceeded)

	dana.api.set(func(a *shopAPI) { a.onWrite = func() { a.set(func(a *shopAPI) { a.percent = 30 }) } })
	dana.approve(dana.invoke("set_flag", `{"percent":30}`).card()).is(core.StatusCompleted)
	dana.wantWrites(2)
}

func TestAcceptedWriteIsFollowedToItsEnd(t *testing.T) {
	t.Parallel()
	for percent, want := range map[int]core.State{20: core.StateSucceeded, -1: core.StateFailed, 10: core.StateUnknown} {
		f := newFixture(t)
		card := f.user("dana").invoke("set_flag", `{"percent":20}`).card()
		f.api.set(func(a *shopAPI) { a.writeStatus = http.StatusAccepted })
		f.user("dana").approve(card).is(core.StatusCompleted)
		restarted := f.replica()
		restarted.sweepAfter(10 * time.Second)
		f.wantState(card, core.StateAccepted)
		f.api.set(func(a *shopAPI) { a.percent = percent })
		restarted.sweepAfter(time.Minute)
		f.wantState(card, want)
		f.wantWrites(1)
	}
}

func TestConflictLeadsToANewCardAndNoResend(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	card := dana.refund("5")
	dana.api.set(func(a *shopAPI) { a.writeStatus, a.orders[0].Total = http.StatusConflict, 700 })
	next := dana.approve(card).says("of 700 EUR").card()
	if failed := dana.now(card); failed.State != core.StateFailed || failed.Successor != next.ID {
		t.Errorf("%+v", failed)
	}
	dana.wantWrites(1)
}

func TestAlteredConfirmationIsNotSent(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	f := newFixture(t, onPostgres(t, url), editing("{type: user}", "{type: none}", "sensitive: [passphrase]", ""),
		func(f *fixture) { f.options.CredentialKeys = "" })
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	for _, alteration := range []string{
		`UPDATE confirmations SET proposal = overlay(proposal PLACING 'USD' FROM position('EUR' IN proposal)) WHERE id = $1`,
		`UPDATE confirmations SET proposal = (SELECT proposal FROM confirmations WHERE id <> $1 ORDER BY id DESC LIMIT 1) WHERE id = $1`,
		`UPDATE confirmation_statuses SET expires_at = expires_at + interval '1 day' WHERE id = $1`,
	} {
		f.user("dana").refund("6")
		card := f.user("dana").refund("5")
		if _, err := conn.Exec(t.Context(), alteration, card.ID); err != nil {
			t.Fatal(err)
		}
		f.user("dana").approve(card).fails(core.CodeUnavailable)
	}
	f.wantWrites(0)
}
