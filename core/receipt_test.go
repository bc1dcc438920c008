package core_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/state"
)

func TestRequestIDOfAnotherCallIsRefused(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana")
	first, second := dana.refund("5"), dana.refund("6")
	again := dana.repeating()
	again.approve(first).is(core.StatusCompleted)
	for name, reuse := range map[string]func() answer{
		"another card":    func() answer { return again.approve(second) },
		"another route":   func() answer { return again.reject(first, "") },
		"another context": func() answer { return again.under("b").approve(first) },
		"another session": func() answer { return again.with(func(c *core.Caller) { c.Channel = "elsewhere" }).approve(first) },
		"a request":       func() answer { return again.invoke("set_flag", `{"percent":20}`) },
	} {
		if got := reuse(); got.Error == nil || got.Error.Code != core.CodeInvalidInput || got.Confirmation != nil {
			t.Errorf("%s: %s", name, got.Text)
		}
	}
	again.approve(first).is(core.StatusCompleted)
	dana.wantState(second, core.StatePending)
	dana.wantWrites(1)

	eve := dana.user("eve").repeating()
	card := eve.invoke("set_flag", `{"percent":20,"passphrase":"x"}`).card()
	eve.invoke("set_flag", `{"percent":30,"passphrase":"x"}`).fails(core.CodeInvalidInput)
	if repeat := eve.invoke("set_flag", `{"passphrase":"x","percent":20}`).card(); repeat.ID != card.ID {
		t.Error("the order of the keys made another card")
	}
}

func TestReceiptOfSchema0002StillReplays(t *testing.T) {
	t.Parallel()
	dana := newFixture(t).user("dana").repeating()
	parts, key := backend.Of(dana.Engine), digest.Of(digest.Of("http", "dana", "", "general", ""), dana.caller.RequestID)
	stored := parts.Keys.Seal([]byte(`{"result":{"status":"completed","text":"As it was."}}`), key)
	if err := parts.Store.Commit(t.Context(), state.Change{Receipt: &state.Receipt{Key: key, Result: stored}}); err != nil {
		t.Fatal(err)
	}
	dana.invoke("set_flag", `{"percent":20}`).is(core.StatusCompleted).says("As it was.")
}

func TestStatusReadsLeavePeopleTheirCalls(t *testing.T) {
	t.Parallel()
	dana := newFixture(t, editing("tool_calls: 0", "tool_calls: 5")).user("dana")
	dana.sent(dana.flag(20), http.StatusAccepted) // Two lookups and the write.
	for range 8 {
		dana.sweepAfter(6 * time.Second)
	}
	if reads := dana.api.readCount(); reads != 2+8 {
		t.Errorf("%d reads", reads)
	}
	for range 2 {
		dana.invoke("list_orders", `{"email":"kim@example.com"}`).is(core.StatusCompleted)
	}
	dana.invoke("list_orders", `{"email":"kim@example.com"}`).fails(core.CodeRateLimited)
}
