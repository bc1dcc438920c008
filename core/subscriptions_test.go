package core_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/audit"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/state"
)

const signingSecret = "whsec_c2lnbmluZy1zZWNyZXQtZm9yLXRoZS10ZXN0cw=="

// receiver keeps what it has taken, and the id of every try.
type receiver struct {
	mu     sync.Mutex
	status func(body string) int
	taken  []string
	tries  []string
}

// skewed is the machine's clock, moved on with the fixture's.
type skewed struct {
	clock.Clock
	by func() time.Duration
}

func (s skewed) Now() time.Time { return s.Clock.Now().Add(s.by()) }

func subscribed(t *testing.T, keys string) (*fixture, *receiver) {
	t.Parallel()
	r := &receiver{status: func(string) int { return http.StatusNoContent }}
	verifier, _ := standardwebhooks.NewWebhook(signingSecret)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		defer r.mu.Unlock()
		body, _ := io.ReadAll(request.Body)
		if err := verifier.VerifyIgnoringTimestamp(body, request.Header); err != nil || request.URL.Path != "/in" {
			t.Errorf("a post to %s: %v", request.URL, err)
		}
		status := r.status(string(body))
		if r.tries = append(r.tries, request.Header.Get("Webhook-Id")); status/100 == 2 {
			r.taken = append(r.taken, string(body))
		}
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	return newFixture(t, func(f *fixture) {
		began := f.clock.Load()
		backend.HiddenIn(&f.options).Clock = skewed{clock.System, func() time.Duration { return time.Duration(f.clock.Load() - began) }}
		f.file = "jobs.yaml"
	}, editing("# top-level rules", "subscriptions: {siem: {url: '"+server.URL+"/in', secret_env: SIGNING_SECRET, "+keys+"}}")), r
}

func (r *receiver) answer(status func(body string) int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.status = status
}

func (r *receiver) kinds() (kinds []string) {
	for _, body := range r.taken {
		var event struct{ Kind string }
		_ = json.Unmarshal([]byte(body), &event) // An empty kind fails the test.
		kinds = append(kinds, event.Kind)
	}
	return kinds
}

func (f *fixture) onboardKim() {
	dana := f.slack("U_DANA")
	dana.approve(dana.invoke("onboard", `{"login":"<kim>","secret":"hunter2-hunter2","teams":["web"]}`).card())
}

func (f *fixture) wantBacklog(waiting, dropped int) {
	f.t.Helper()
	if got, err := f.Backlogs(f.t.Context()); err != nil || !slices.Equal(got, []core.Backlog{{Subscription: "siem", Waiting: waiting, Dropped: dropped}}) {
		f.t.Fatalf("the backlog is %+v, want %d and %d dropped: %v", got, waiting, dropped, err)
	}
}

func TestSubscriptionGetsTheExportThroughAnOutage(t *testing.T) {
	f, r := subscribed(t, "")
	r.answer(func(string) int { return http.StatusTemporaryRedirect })
	f.onboardKim()
	for range 10 {
		f.sweepAfter(time.Second)
	}
	if len(r.tries) != 4 || len(slices.Compact(slices.Clone(r.tries))) != 1 {
		t.Errorf("in ten seconds it tried %v", r.tries)
	}
	r.answer(func(string) int { return http.StatusOK })
	f.sweepAfter(10 * time.Second)
	var export bytes.Buffer
	if err := audit.WriteJSONLines(&export, backend.Of(f.Engine).Store.Audit(t.Context(), state.AuditFilter{})); err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(r.taken, "\n") + "\n"; got != export.String() || len(slices.Compact(r.tries)) != len(r.taken) {
		t.Errorf("it took\n%s\nwant\n%s", got, &export)
	}
	for _, kind := range r.kinds() {
		if !slices.Contains(audit.Kinds(), kind) {
			t.Errorf("no subscription can choose the kind %q", kind)
		}
	}
	wantNone(t, "the events", export.String(), "hunter2", shopToken)
	f.wantBacklog(0, 0)
}

func TestSubscriptionTakesOnlyItsKindsAndTools(t *testing.T) {
	f, r := subscribed(t, "kinds: [requested, approved], tools: onboard")
	f.slack("U_DANA").invoke("silence", `{"period":"1h"}`).card()
	f.onboardKim()
	if f.sweepAfter(0); !slices.Equal(r.kinds(), []string{"requested", "approved"}) {
		t.Errorf("it took %v", r.kinds())
	}
}

func TestEventThatIsNeverTakenHoldsUpNoOthersForLong(t *testing.T) {
	f, r := subscribed(t, "kinds: [requested, approved]")
	r.answer(func(body string) int {
		if strings.Contains(body, `"kind":"requested"`) {
			return http.StatusBadRequest
		}
		return http.StatusOK
	})
	f.onboardKim()
	for range 45 {
		f.sweepAfter(2 * time.Second)
	}
	f.wantBacklog(1, 0)
}

func TestBacklogIsBounded(t *testing.T) {
	f, r := subscribed(t, "kinds: [requested], backlog: 2")
	r.answer(func(string) int { return http.StatusServiceUnavailable })
	for _, period := range []string{"1h", "2h", "3h"} {
		f.slack("U_DANA").invoke("silence", `{"period":"`+period+`"}`).card()
	}
	f.sweepAfter(0)
	f.wantBacklog(2, 1)
	r.answer(func(string) int { return http.StatusOK })
	f.replica(func(f *fixture) { backend.HiddenIn(&f.options).Visitor = true }).sweepAfter(time.Minute)
	f.wantBacklog(2, 1)
	if f.sweepAfter(0); len(r.taken) != 2 || !strings.Contains(r.taken[0], "2h") {
		t.Errorf("it took %v", r.taken)
	}
}
