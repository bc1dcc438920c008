package core_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

func TestManyEventsThatAreNeverTakenHoldUpNoOthers(t *testing.T) {
	// A 4xx shows that the receiver is up. A 5xx cannot be told from an outage, so the order is kept for a while.
	for status, within := range map[int]time.Duration{http.StatusBadRequest: 20 * time.Second, http.StatusInternalServerError: 4 * time.Minute} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			f, r := subscribed(t, "kinds: [requested, approved]")
			r.answer(func(body string) int {
				if strings.Contains(body, `"kind":"requested"`) {
					return status
				}
				return http.StatusOK
			})
			for _, period := range []string{"1h", "2h", "3h"} {
				f.slack("U_DANA").invoke("silence", `{"period":"`+period+`"}`).card()
			}
			f.onboardKim()
			for range within / (2 * time.Second) {
				f.sweepAfter(2 * time.Second)
			}
			f.wantBacklog(4, 0)
			r.answer(func(string) int { return http.StatusOK })
			f.sweepAfter(time.Minute)
			f.wantBacklog(0, 0)
		})
	}
}

func TestPostgresTakesEventsThatKeepFailingLastAndInTurn(t *testing.T) {
	t.Parallel()
	store := backend.Of(newFixture(t, onPostgres(t, pgtest.URL(t))).Engine).Store
	var change state.Change
	for _, id := range []string{"1", "2", "3"} {
		change.Publications = append(change.Publications, state.Publication{Subscription: "siem", ID: id, Body: []byte("{}")})
	}
	if err := store.Commit(t.Context(), change); err != nil {
		t.Fatal(err)
	}
	var order string
	for range 6 {
		taken, err := store.TakePublications(t.Context(), "siem", 1, time.Hour)
		if err != nil || len(taken) != 1 {
			t.Fatal(taken, err)
		}
		order, taken[0].Failures = order+taken[0].ID, 2
		if err := store.EndPublications(t.Context(), nil, taken); err != nil {
			t.Fatal(err)
		}
	}
	if order != "123123" {
		t.Errorf("it took %s", order)
	}
}
