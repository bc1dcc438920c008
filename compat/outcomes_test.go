package compat

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

// outcomes are cards that a release stored after they had been sent, edited or tried again.
type outcomes struct {
	Accepted, MarkedNotDone *core.Confirmation
	// Edited was replaced, by an approver, with Edit.
	Edited, Edit *core.Confirmation
	// Failed has a retry that was withdrawn.
	Failed *core.Confirmation
	// Unknown has the pending Retry, which is itself an edit of the first retry.
	Unknown, Retry *core.Confirmation
	// Done was marked as done while RetryOfDone was pending.
	Done, RetryOfDone *core.Confirmation
}

func (o outcomes) all() []*core.Confirmation {
	return []*core.Confirmation{o.Accepted, o.MarkedNotDone, o.Edited, o.Edit, o.Failed, o.Unknown, o.Retry, o.Done, o.RetryOfDone}
}

func byDana(card *core.Confirmation) core.ConfirmationRequest {
	return core.ConfirmationRequest{Caller: user("dana"), Confirmation: card.ID}
}

var addedSince = cmpopts.IgnoreFields(core.Confirmation{}, "Actions", "Reason", "Arguments", "Needs")

func TestReleasedOutcomesGoOn(t *testing.T) {
	t.Parallel()
	folders, _ := filepath.Glob("testdata/*/outcomes")
	if len(folders) == 0 {
		t.Fatal("no recorded outcomes were found")
	}
	for _, folder := range folders {
		t.Run(folder, func(t *testing.T) {
			ctx, api := t.Context(), &shop{status: http.StatusOK}
			engine := openEngine(t, folder, restore(t, folder), api)
			var then outcomes
			check(t, json.Unmarshal([]byte(read(t, filepath.Join(folder, "recording.json"))), &then))
			waits, completes, fails := expecting(t, core.StatusNeedsConfirmation), expecting(t, core.StatusCompleted), expecting(t, core.StatusFailed)
			approve := func(name string, card *core.Confirmation) (core.Result, error) {
				return engine.Confirm(ctx, core.ConfirmRequest{Caller: user(name), Confirmation: card.ID})
			}

			then.Failed.Successor = "" // A retry that was withdrawn no longer counts as one.
			for _, card := range then.all() {
				if diff := cmp.Diff(card, current(t, engine, card), cmpopts.EquateApproxTime(0), addedSince); diff != "" {
					t.Errorf("a card reads differently (-then +now):\n%s", diff)
				}
			}

			check(t, engine.Sweep(ctx))
			if card := current(t, engine, then.Accepted); card.State != core.StateSucceeded {
				t.Errorf("the accepted write is %s: %s", card.State, card.Note)
			}
			waits(engine.Retry(ctx, byDana(then.Failed)))
			fails(engine.Retry(ctx, byDana(then.Unknown)))
			fails(approve("dana", then.RetryOfDone))
			completes(engine.Settle(ctx, core.SettleRequest{Caller: user("dana"), Confirmation: then.Unknown.ID, Outcome: core.StateSucceeded}))
			fails(approve("dana", then.Retry))
			fails(approve("fay", then.Edit))
			waits(approve("finn", then.Edit))
			if len(api.requests) > 0 {
				t.Fatalf("sent %q", api.requests)
			}
			completes(approve("dana", then.Edit))
			verifiedEvents(t, engine)
		})
	}
}

func TestRecordOutcomesOfThisRelease(t *testing.T) {
	ctx, folder, url, api := t.Context(), recordIn(t, "outcomes"), pgtest.URL(t), &shop{}
	engine, dana := openEngine(t, folder, url, api), user("dana")
	card := func(result core.Result, err error) *core.Confirmation {
		t.Helper()
		if check(t, err); result.Confirmation == nil {
			t.Fatal(result.Text)
		}
		return result.Confirmation
	}
	ask := func(amount string) *core.Confirmation {
		return card(engine.Invoke(ctx, core.InvokeRequest{Caller: dana, Tool: "refund", Typed: map[string]string{"amount": amount}}))
	}
	send := func(amount string, status int) *core.Confirmation {
		api.status = status
		return card(engine.Confirm(ctx, core.ConfirmRequest{Caller: dana, Confirmation: ask(amount).ID}))
	}
	edit := func(name string, of *core.Confirmation, amount string) *core.Confirmation {
		return card(engine.Edit(ctx, core.EditRequest{Caller: user(name), Confirmation: of.ID, Typed: map[string]string{"amount": amount}}))
	}
	expecting(t, core.StatusCompleted)(engine.Connect(ctx, core.CredentialRequest{Caller: dana, API: "shop", Token: danasToken}))

	// The shop lists two orders, so the read that follows proves a refund of 2.
	now := outcomes{
		Accepted: send("2", http.StatusAccepted), MarkedNotDone: send("3", http.StatusAccepted), Edited: ask("600"),
		Failed: send("4", http.StatusUnprocessableEntity), Unknown: send("5", http.StatusBadGateway), Done: send("6", http.StatusBadGateway),
	}
	now.Edit = edit("fay", now.Edited, "700")
	now.Retry = edit("dana", card(engine.Retry(ctx, byDana(now.Unknown))), "7")
	now.RetryOfDone = card(engine.Retry(ctx, byDana(now.Done)))
	card(engine.Cancel(ctx, core.CancelRequest{Caller: dana, Confirmation: card(engine.Retry(ctx, byDana(now.Failed))).ID}))
	card(engine.Settle(ctx, core.SettleRequest{Caller: dana, Confirmation: now.MarkedNotDone.ID, Outcome: core.StateFailed}))
	card(engine.Settle(ctx, core.SettleRequest{Caller: dana, Confirmation: now.Done.ID, Outcome: core.StateSucceeded}))
	for _, stored := range now.all() {
		*stored = *current(t, engine, stored)
	}
	dump(t, url, folder)
	keep(t, folder, now)
}
