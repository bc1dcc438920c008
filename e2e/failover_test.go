//go:build linux

package e2e

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

// These run with the store's real bounds. With -v they log how long each fault was felt.

func ticketCall(id string) call {
	return call{User: "ada", Session: id, Tool: "create_ticket", Args: json.RawMessage(`{"id":"` + id + `","title":"Printer"}`)}
}

func (b *bot) approval(ticket string) call {
	b.t.Helper()
	return call{User: "ada", Confirmation: b.expect(core.StatusNeedsConfirmation, "invoke", ticketCall(ticket)).Confirmation.ID}
}

// invokeTogether counts the calls that were unavailable. The others must have made a card.
func (b *bot) invokeTogether(when string, calls int) (unavailable int) {
	b.t.Helper()
	results, errs, began := make([]core.Result, calls), make([]error, calls), time.Now()
	var waiting sync.WaitGroup
	for i := range calls {
		waiting.Go(func() { results[i], errs[i] = b.post(patient(b.t), "invoke", ticketCall(rand.Text())) })
	}
	waiting.Wait()
	for i, result := range results {
		check(b.t, errs[i])
		if result.Error != nil && result.Error.Code == core.CodeUnavailable {
			unavailable++
		} else if result.Confirmation == nil {
			b.t.Fatalf("%s, a call gave %s", when, result.Text)
		}
	}
	b.t.Logf("%s: %d of %d calls were unavailable, and the last ended after %.1f s", when, unavailable, calls, time.Since(began).Seconds())
	return unavailable
}

func (b *bot) expectOutage(when string) {
	b.t.Helper()
	const calls = 100
	if b.invokeTogether(when, calls) != calls || answersOK("http://"+b.address+"/readyz") {
		b.t.Fatalf("%s, the bot said that it works", when)
	}
}

func (b *bot) expectRecovery(when string) {
	b.t.Helper()
	began := time.Now()
	b.waitReady()
	b.t.Logf("%s: ready after %.1f s", when, time.Since(began).Seconds())
	if b.invokeTogether(when, 20) > 0 {
		b.t.Fatalf("%s, the bot was ready and did not work", when)
	}
}

func TestBotFollowsASwitchover(t *testing.T) {
	t.Parallel()
	primary := pgtest.Own(t)
	standby, api := pgtest.StandbyOf(t, primary), startStub(t, &stub{})
	url := pgtest.Either(t, pgtest.NewProxy(t, primary.URL), pgtest.NewProxy(t, standby.URL)) + "&target_session_attrs=read-write"
	b := startBot(t, ticketsConfig, append(api.env(), "DATABASE_URL="+url))
	old := b.approval("old")

	pgtest.SetReadOnly(t, primary, true)
	b.expectOutage("with no server that takes writes")
	standby.CatchUp(t)
	standby.Promote(t)
	b.expectRecovery("after the promotion")

	must(b.post(patient(t), "confirm", old))(t)
	b.expect(core.StatusCompleted, "confirm", b.approval("new"))
	if api.count("old") != 0 || api.count("new") != 1 {
		t.Errorf("the old card sent %d writes, and the new one %d", api.count("old"), api.count("new"))
	}

	pgtest.SetReadOnly(t, standby.Server, true)
	b.expectOutage("with the new primary read-only")
	pgtest.SetReadOnly(t, standby.Server, false)
	b.expectRecovery("when it takes writes again")
}

func TestBotOutlivesSilentConnections(t *testing.T) {
	t.Parallel()
	network, written := pgtest.NewProxy(t, pgtest.URL(t)), make(chan struct{}, 2)
	api := startStub(t, &stub{afterWrite: func(http.ResponseWriter, *http.Request) bool {
		network.SilenceAll()
		written <- struct{}{}
		return false
	}})
	b := startBot(t, ticketsConfig, append(api.env(), "DATABASE_URL="+network.URL))
	b.expectRecovery("at the start")

	network.SilenceOpen()
	b.invokeTogether("with the open connections silent", 100)
	b.expectRecovery("after that")

	// The write itself silences the database, so its outcome has to be held.
	approval := b.approval("held")
	confirmed := make(chan core.Result, 1)
	go func() {
		result, _ := b.post(patient(t), "confirm", approval)
		confirmed <- result
	}()
	select {
	case <-written:
	case result := <-confirmed:
		t.Fatalf("the write was not sent: %s", result.Text)
	}
	b.expectOutage("with all connections silent")
	b.expectOutage("later on")
	network.Mend()
	b.expectRecovery("once new connections work")
	if result := <-confirmed; result.Status != core.StatusCompleted || api.count("held") != 1 {
		t.Errorf("the write was sent %d times, and gave %s", api.count("held"), result.Text)
	}
	if phase := pgtest.Value[string](t, network.URL, `SELECT phase FROM confirmation_statuses WHERE id = '`+approval.Confirmation+`'`); phase != "succeeded" {
		t.Errorf("it is stored as %s", phase)
	}
}

func TestBotLeavesAPrimaryThatWentSilent(t *testing.T) {
	t.Parallel()
	primary := pgtest.Own(t)
	standby, network, api := pgtest.StandbyOf(t, primary), pgtest.NewProxy(t, primary.URL), startStub(t, &stub{})
	url := pgtest.Either(t, network, pgtest.NewProxy(t, standby.URL)) + "&target_session_attrs=read-write"
	b := startBot(t, ticketsConfig, append(api.env(), "DATABASE_URL="+url))
	standby.CatchUp(t)
	standby.Promote(t)
	network.SilenceAll()
	b.invokeTogether("with the first server silent", 100)
	b.expectRecovery("after that")
	b.expect(core.StatusCompleted, "confirm", b.approval("new"))
	b.stop()
}
