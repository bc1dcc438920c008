package core_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/state"
)

var touchyCircuit = editing("{failures: 3, reset: 30s}", "{failures: 1, reset: 10m}")

func TestOpenCircuitUsesUpNoSettlingRead(t *testing.T) {
	t.Parallel()
	dana := newFixture(t, touchyCircuit).user("dana")
	card := dana.flag(20)
	dana.duringWrite(func() { dana.api.set(func(a *shopAPI) { a.readStatus = http.StatusBadGateway }) })
	dana.sent(card, http.StatusGatewayTimeout)
	dana.api.set(func(a *shopAPI) { a.readStatus, a.percent = 0, 20 })
	for range 17 {
		dana.sweepAfter(35 * time.Second)
	}
	dana.wantState(card, core.StateUnknown)
	dana.sweepAfter(35 * time.Second)
	dana.wantState(card, core.StateSucceeded)
}

func TestFollowDoesNotTimeOutOnReadsThatWereNeverMade(t *testing.T) {
	t.Parallel()
	dana := newFixture(t, touchyCircuit).user("dana")
	card := dana.sent(dana.flag(20), http.StatusAccepted)
	dana.api.set(func(a *shopAPI) { a.readStatus = http.StatusBadGateway })
	dana.sweepAfter(10 * time.Second)
	dana.api.set(func(a *shopAPI) { a.readStatus, a.percent = 0, 20 })
	dana.sweepAfter(5 * time.Minute)
	dana.wantState(card, core.StateAccepted)
	dana.sweepAfter(6 * time.Minute)
	dana.wantState(card, core.StateSucceeded)
}

func TestAcceptedWriteWhoseKeyIsLostBecomesUnknown(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	card, rekeyed := f.user("dana").sent(f.user("dana").flag(20), http.StatusAccepted), f.replica(withAnotherKey)
	rekeyed.sweepAfter(time.Minute)
	rekeyed.sweepAfter(25 * time.Hour)
	f.wantState(card, core.StateUnknown)
}

// sweepingModel is so slow that a status read comes due during each of its answers.
type sweepingModel struct {
	script
	sweep func()
}

func (m *sweepingModel) Generate(ctx context.Context, request model.Request) (model.Response, error) {
	m.sweep()
	return m.script.Generate(ctx, request)
}

func TestStatusReadsDoNotRestartAnExplanation(t *testing.T) {
	t.Parallel()
	slow := &sweepingModel{script: script{replies: []model.Response{{Text: "It is under way."}}}}
	dana := newFixture(t, func(f *fixture) { f.options.Models.Presentation = slow }, editing("    settle:", "    response: {present: both}\n    settle:")).user("dana")
	slow.sweep = func() { dana.sweepAfter(6 * time.Second) }
	dana.answerWrites(http.StatusAccepted)
	if dana.repeating().approve(dana.flag(20)).says("under way"); len(slow.seen) != 1 {
		t.Errorf("%d model calls", len(slow.seen))
	}
}

func TestSuccessClosesTheCircuitThatItsOwnCallOpened(t *testing.T) {
	t.Parallel()
	dana := newFixture(t, touchyCircuit).user("dana")
	card := dana.flag(20)
	dana.duringWrite(func() { dana.api.set(func(a *shopAPI) { a.percent = 20 }) })
	dana.wantState(dana.sent(card, http.StatusGatewayTimeout), core.StateSucceeded)
	dana.invoke("list_orders", `{"email":"kim@example.com"}`).is(core.StatusCompleted)
}

// halfOpen has a card, and a circuit that admits one probe.
func halfOpen(t *testing.T, adjust ...func(*fixture)) (person, *core.Confirmation) {
	dana := newFixture(t, append(adjust, touchyCircuit)...).user("dana")
	card := dana.invoke("release", `{"risk":0}`).card()
	dana.sent(dana.invoke("release", `{"risk":1}`).card(), http.StatusBadGateway)
	dana.wait(11 * time.Minute)
	return dana, card
}

func TestLostRaceWastesNoProbe(t *testing.T) {
	t.Parallel()
	t.Run("the next try has it", func(t *testing.T) {
		var store faultyStore
		dana, card := halfOpen(t, store.use)
		store.onCommit(state.Executing, func(func() error) error { return state.ErrConflict })
		dana.approve(card).is(core.StatusCompleted)
	})
	t.Run("or another call does", func(t *testing.T) {
		var store faultyStore
		dana, card := halfOpen(t, store.use)
		store.onCommit(state.Executing, func(commit func() error) error {
			dana.withdraw(card)
			return commit()
		})
		dana.approve(card).fails(core.CodeStale)
		dana.invoke("list_orders", `{"email":"kim@example.com"}`).is(core.StatusCompleted)
	})
}

func TestUnsentCallDoesNotCloseTheCircuit(t *testing.T) {
	t.Parallel()
	dana, _ := halfOpen(t)
	untrusted := httptest.NewUnstartedServer(dana.api)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	dana.replica(editing("${{ env.API }}", untrusted.URL)).user("dana").invoke("list_orders", `{"email":"kim@example.com"}`).says("not trusted")
	if loaded, err := backend.Of(dana.Engine).Store.Load(t.Context(), state.Query{}); err != nil || len(loaded.Troubled) != 1 {
		t.Errorf("circuits with failures: %v (%v)", loaded.Troubled, err)
	}
}

func TestUnreadableCardStillEnds(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	dana, rekeyed := f.user("dana"), f.replica(withAnotherKey)
	pending, sending := dana.refund("5"), dana.refund("6")
	var seen core.State
	f.duringWrite(func() {
		rekeyed.sweepAfter(5 * time.Hour)
		seen = f.now(sending).State
	})
	dana.approve(sending)
	if kinds, _ := f.audit(pending); !slices.Equal(kinds, []string{"requested", "expired"}) || seen != core.StateUnknown {
		t.Errorf("the pending card's trail is %v, and the abandoned one was %s", kinds, seen)
	}
}

func TestReplicaThatCannotFollowLeavesItToOneThatCan(t *testing.T) {
	t.Parallel()
	for name, pair := range map[string]func(*fixture) (unable, able *fixture){
		"no key":   func(f *fixture) (*fixture, *fixture) { return f.replica(withAnotherKey), f },
		"outdated": func(f *fixture) (*fixture, *fixture) { return f, f.replica(editing("PATCH", "PUT")) },
	} {
		t.Run(name, func(t *testing.T) {
			unable, able := pair(newFixture(t))
			dana := able.user("dana")
			card := dana.sent(dana.flag(20), http.StatusAccepted)
			able.api.set(func(a *shopAPI) { a.percent = 20 })
			unable.sweepAfter(10 * time.Second)
			able.wantState(card, core.StateAccepted)
			able.sweepAfter(2 * state.SweepEvery)
			able.wantState(card, core.StateSucceeded)
		})
	}
}

func TestAbandonedSendIsAnnounced(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).slack("U_DANA")
	card := dana.refund("5")
	dana.duringWrite(func() { dana.sweepAfter(time.Minute) })
	dana.sent(card, http.StatusBadGateway)
	if told := dana.told(); len(told) != 1 || !strings.HasPrefix(told[0], "C_OPS U_DANA: "+card.Summary+": The bot stopped") {
		t.Errorf("told %+v", told)
	}
}

func TestOutcomeIsStoredOnceThroughAFailedCommit(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]func(commit func() error) error{
		"it fails":           func(func() error) error { return errConnectionLost },
		"its answer is lost": func(commit func() error) error { return cmp.Or(commit(), errConnectionLost) },
	} {
		t.Run(name, func(t *testing.T) {
			var store faultyStore
			dana := newFixture(t, store.use).user("dana")
			card := dana.refund("5")
			store.onCommit(state.Succeeded, fault)
			dana.approve(card).is(core.StatusCompleted).says("R-1")
			if kinds, _ := dana.audit(card); !slices.Equal(kinds, []string{"requested", "approved", "executing", "succeeded"}) {
				t.Errorf("audit: %v", kinds)
			}
			dana.wantWrites(1)
		})
	}
}

func TestClaimWhoseAnswerIsLostSendsNothing(t *testing.T) {
	t.Parallel()
	var store faultyStore
	dana := newFixture(t, store.use).user("dana")
	card := dana.refund("5")
	store.onCommit(state.Executing, func(commit func() error) error { return cmp.Or(commit(), errConnectionLost) })
	if _, err := dana.Confirm(t.Context(), core.ConfirmRequest{Caller: dana.caller, Confirmation: card.ID}); !errors.Is(err, errConnectionLost) {
		t.Fatalf("error: %v", err)
	}
	dana.sweepAfter(time.Minute)
	dana.wantState(card, core.StateUnknown)
	dana.wantWrites(0)
}

func TestCardThatExpiresJustBeforeItsClaimIsNotSent(t *testing.T) {
	t.Parallel()
	var store faultyStore
	dana := newFixture(t, store.use).user("dana")
	card := dana.refund("5")
	store.onCommit(state.Executing, func(commit func() error) error {
		dana.wait(5 * time.Hour)
		return commit()
	})
	dana.approve(card).fails(core.CodeStale).says("expired")
	dana.wantWrites(0)
}

func TestRepeatDuringASendGetsItsOutcome(t *testing.T) {
	t.Parallel()
	var store faultyStore
	dana := newFixture(t, store.use).user("dana")
	card, repeated := dana.refund("5"), make(chan core.Result, 1)
	dana.duringWrite(func() {
		loads := store.loads.Load()
		go func() {
			result, _ := dana.Confirm(t.Context(), core.ConfirmRequest{Caller: dana.repeating().caller, Confirmation: card.ID})
			repeated <- result
		}()
		for store.loads.Load() < loads+2 && len(repeated) == 0 { // A second load shows that it is waiting.
			time.Sleep(time.Millisecond)
		}
	})
	if first, repeat := dana.repeating().approve(card).is(core.StatusCompleted), <-repeated; repeat.Text != first.Text {
		t.Errorf("first %q, then %q", first.Text, repeat.Text)
	}
	dana.wantWrites(1)
}

func TestRepeatDuringAFollowUpGetsTheSameAnswer(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		ask    func(person) *core.Confirmation
		status int
		want   core.Status
	}{
		"refresh_on": {func(p person) *core.Confirmation { return p.refund("5") }, http.StatusConflict, core.StatusNeedsConfirmation},
		"settle":     {func(p person) *core.Confirmation { return p.flag(10) }, http.StatusBadGateway, core.StatusCompleted},
	} {
		t.Run(name, func(t *testing.T) {
			var net network
			dana := newFixture(t, net.use).user("dana")
			card := c.ask(dana)
			var repeat answer
			dana.answerWrites(c.status)
			net.beforeRead(dana.api, 1, func() { repeat = dana.repeating().approve(card) })
			if first := dana.repeating().approve(card).is(c.want); repeat.Status != first.Status || repeat.Confirmation.ID != first.Confirmation.ID {
				t.Errorf("first %q, then %q", first.Text, repeat.Text)
			}
			if inbox, err := dana.Inbox(t.Context(), dana.caller); err != nil || len(inbox.Asked) > 1 {
				t.Errorf("%d open cards (%v)", len(inbox.Asked), err)
			}
			dana.wantWrites(1)
		})
	}
}

func TestHighLimitIsTakenInBlocksAndNeverPassed(t *testing.T) {
	t.Parallel()
	const limit, block = 4000, 4
	var store faultyStore
	f := newFixture(t, store.use, editing("messages_per_user: 0", fmt.Sprint("messages_per_user: ", limit)))
	replicas, answered := []*fixture{f, f.replica()}, 0
	for i := range limit + 10 {
		if replicas[i%2].user("dana").say("cancel").Error == nil {
			answered++
		}
	}
	if takes := int(store.takes.Load()); answered != limit || takes != limit/block+10 {
		t.Errorf("%d messages were answered, after %d round trips", answered, takes)
	}
}
