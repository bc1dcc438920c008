package web_test

import (
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/app/web/operator"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/store/memory"
)

// office is a desk over testdata/jobs.yaml, whose clock starts on 4 March 2031 at 09:00.
// Its API refuses the team "full", and to revoke "stuck".
type office struct {
	desk
	ahead *atomic.Int64
}

func newOffice(t *testing.T) office {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if line := r.Method + " " + r.URL.Path; strings.HasPrefix(line, "PUT /teams/full/") || line == "DELETE /admins/stuck" {
			w.WriteHeader(http.StatusConflict)
		}
		_, _ = io.WriteString(w, `{"id": 4711, "admin": false, "token": "private-token"}`)
	}))
	t.Cleanup(api.Close)
	compiled, err := config.Load("testdata/jobs.yaml", config.Options{LookupEnv: func(string) (string, bool) { return api.URL, true }})
	must(t, err)
	ahead, start := new(atomic.Int64), time.Date(2031, 3, 4, 9, 0, 0, 0, time.UTC)
	store := memory.New(memory.Options{Now: func() time.Time { return start.Add(time.Duration(ahead.Add(int64(time.Microsecond)))) }})
	engine, err := core.New(t.Context(), core.Options{Catalog: compiled, Store: store, CredentialKeys: keyring.Generate(), Logger: quiet(t)})
	must(t, err)
	return office{desk{t, engine, operator.Handler(engine, operator.Options{Token: "secret", Logger: quiet(t)})}, ahead}
}

type values = map[string]any

func (o office) approved(tool string, args values) string {
	o.t.Helper()
	asked, err := o.engine.Invoke(o.t.Context(), core.InvokeRequest{Caller: as("ada"), Tool: tool, Args: args})
	if err != nil || asked.Confirmation == nil {
		o.t.Fatalf("asking gave %+v, %v", asked, err)
	}
	result, err := o.engine.Confirm(o.t.Context(), core.ConfirmRequest{Caller: as("ada"), Confirmation: asked.Confirmation.ID, Destructive: true})
	if err == nil && result.Status == core.StatusExecuting { // On a busy machine a long plan outlasts the call.
		_, err = o.engine.Await(o.t.Context(), core.AwaitRequest{Confirmation: asked.Confirmation.ID, Wait: 3 * patience})
	}
	must(o.t, err)
	return asked.Confirmation.ID
}

func (o office) wait(d time.Duration) {
	o.ahead.Add(int64(d))
	must(o.t, o.engine.Sweep(o.t.Context()))
}

var anyTag = regexp.MustCompile(`<[^>]*>`)

func (o office) reads(path string, wants ...string) string {
	o.t.Helper()
	text := strings.Join(strings.Fields(html.UnescapeString(anyTag.ReplaceAllString(o.get(path), ""))), " ")
	for _, want := range wants {
		if !strings.Contains(text, want) {
			o.t.Errorf("%s lacks %q:\n%s", path, want, text)
		}
	}
	return text
}

func (o office) lists(title string, want ...string) {
	o.t.Helper()
	_, section, _ := strings.Cut(o.get("/ops/"), "<h2>"+title)
	section, _, _ = strings.Cut(section, "</section>")
	var got []string
	for _, row := range rowLink.FindAllStringSubmatch(section, -1) {
		got = append(got, row[1])
	}
	if !slices.Equal(got, want) {
		o.t.Errorf("%s lists %q, want %q", title, got, want)
	}
}

func TestOperatorViewListsGrantsAlarmsAndWhatIsScheduled(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	first := o.approved("grant_admin", values{"login": "kim", "period": "1h"})
	later := o.approved("grant_admin", values{"login": "kim", "period": "3h"})
	stuck := o.approved("grant_admin", values{"login": "stuck", "period": "1h"})
	tonight := o.approved("delete_account", values{"id": 7, "at": "2031-03-04T22:00:00Z"})
	o.lists("Granted now", stuck, later)
	o.lists("Alarms")
	o.lists("Scheduled", tonight)
	o.reads("/ops/", "granted until 4 Mar 2031, 12:00:00", "to be sent 4 Mar 2031, 22:00:00")
	o.reads("/ops/confirmations/"+first, "Undo: taken over by a later grant")
	o.reads("/ops/confirmations/"+later, "3h after its write · due 4 Mar 2031, 12:00:00", "Undo: scheduled", "whose timer it took over")

	o.wait(61 * time.Minute)
	o.lists("Alarms", stuck)
	o.reads("/ops/confirmations/"+stuck, "Undo: failed", "HTTP 409")
	_, err := o.engine.Undo(t.Context(), core.ConfirmationRequest{Caller: as("ada"), Confirmation: later})
	must(t, err)
	o.wait(time.Second)
	o.lists("Granted now", stuck)
	o.reads("/ops/confirmations/"+later, "Ended early by Ada", "Undo: done")
	o.reads("/ops/catalog", "a plan; on failure, undo", "step add_to_team, for each of args.teams", "undo revoke_admin, after args.period")
}

func TestOperatorViewFindsAndShowsALongPlanAfterRetention(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	teams := append(slices.Repeat([]any{"web"}, 300), "full", "late", "later")
	plan := o.approved("onboard", values{"login": "kim", "secret": "first-password", "teams": teams})
	other := o.approved("grant_admin", values{"login": "kim", "period": "1h"})
	for query, want := range map[string][]string{
		"teams/full/members/4711": {plan}, "remove_from_team+failed": {plan}, "delete+/admins/kim": {other}, "first-password": nil,
	} {
		if got, _ := o.list("/ops/audit?q=" + query); !slices.Equal(got, want) {
			t.Errorf("%s finds %q, want %q", query, got, want)
		}
	}
	o.wait(time.Minute)
	must(t, backend.Of(o.engine).Store.Prune(t.Context(), state.Retention{Confirmations: time.Second}))
	text := o.reads("/ops/confirmations/"+plan, "Step 302: failed", "Steps 303–304: skipped", "Undo of step 1: done", "/accounts/4711", "/teams/late/members/‹")
	for _, never := range []string{"first-password", "private-token", "Undone", "left out"} {
		if strings.Contains(text, never) {
			t.Errorf("the page holds %q", never)
		}
	}
}

func TestAPlanInTheOperatorViewInABrowser(t *testing.T) {
	o := newOffice(t)
	o.approved("onboard", values{"login": markup, "secret": "first-password", "teams": []any{"web", "full", "late"}})
	o.approved("grant_admin", values{"login": "stuck", "period": "1h"})
	o.approved("grant_admin", values{"login": "kim", "period": "8h"})
	o.approved("delete_account", values{"id": 7, "at": "2031-03-04T22:00:00Z"})
	o.wait(61 * time.Minute)
	b := newTab(t)
	b.do("opening", chromedp.Navigate(startOperator(t, o.engine)))
	b.see(".alarm", "stuck")
	b.look("ops-grants")
	b.press("nav a", "Audit trail")
	b.press("td a", "Onboard")
	b.see(".steps > li:nth-child(1) > p", "Undone")
	b.see(".steps > li:nth-child(2) .undo pre", "/teams/web/members/4711")
	b.see(".steps > li:nth-child(3) > p", "Failed")
	b.see(".steps > li:nth-child(4) > p", "Skipped")
	b.expectNoMarkup()
	b.look("ops-plan")
}
