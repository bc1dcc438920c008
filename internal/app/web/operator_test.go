package web_test

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/app/web/operator"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
	"github.com/countersign-bot/countersign/store/memory"
	"github.com/countersign-bot/countersign/store/postgres"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// desk is an operator view and the engine behind it.
type desk struct {
	t      *testing.T
	engine *core.Engine
	view   http.Handler
}

func newDesk(t *testing.T, store *core.Store, api http.Handler) desk {
	engine, err := core.New(t.Context(), core.Options{Catalog: shopCatalog(t, api), Store: store, Logger: quiet(t)})
	must(t, err)
	return desk{t, engine, operator.Handler(engine, operator.Options{Token: "secret", Hosts: []string{"other.example:8080", "https://Ops.example.com/"}, Logger: quiet(t)})}
}

func (d desk) send(path string, alter func(*http.Request)) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "http://localhost:8080"+path, nil)
	r.Header.Set("Authorization", "Bearer secret")
	alter(r)
	d.view.ServeHTTP(w, r)
	return w
}

func (d desk) get(path string) string {
	d.t.Helper()
	w := d.send(path, func(*http.Request) {})
	if w.Code != http.StatusOK {
		d.t.Fatalf("GET %s: status %d: %s", path, w.Code, w.Body)
	}
	return w.Body.String()
}

var (
	rowLink   = regexp.MustCompile(`<td><a href="/ops/confirmations/(\w+)"`)
	olderLink = regexp.MustCompile(`<a class="button" href="([^"]+)"`)
)

// list follows a listing to its end, and returns the ids and the number of pages.
func (d desk) list(path string) (ids []string, pages int) {
	d.t.Helper()
	for {
		page := d.get(path)
		pages++
		for _, row := range rowLink.FindAllStringSubmatch(page, -1) {
			ids = append(ids, row[1])
		}
		older := olderLink.FindStringSubmatch(page)
		if older == nil {
			return ids, pages
		}
		path = html.UnescapeString(older[1])
	}
}

func TestOperatorViewAdmitsOnlyItsTokenHostsAndOrigin(t *testing.T) {
	t.Parallel()
	d := newDesk(t, memory.New(memory.Options{}), &markupShop{})
	header := func(pairs ...string) func(*http.Request) {
		return func(r *http.Request) {
			for pair := range slices.Chunk(pairs, 2) {
				r.Header.Set(pair[0], pair[1])
			}
		}
	}
	for name, c := range map[string]struct {
		alter func(*http.Request)
		want  int
	}{
		"a bearer":           {header(), 200},
		"a password":         {func(r *http.Request) { r.SetBasicAuth("anyone", "secret") }, 200},
		"a wrong password":   {func(r *http.Request) { r.SetBasicAuth("secret", "secre") }, 401},
		"a wrong bearer":     {header("Authorization", "Bearer secrets"), 401},
		"a token in the URL": {func(r *http.Request) { r.Header, r.URL.RawQuery = http.Header{}, "token=secret&access_token=secret" }, 401},
		"a listed host":      {func(r *http.Request) { r.Host = "ops.example.com:443" }, 200},
		"loopback by IPv6":   {func(r *http.Request) { r.Host = "[::1]:8080" }, 200},
		"another host":       {func(r *http.Request) { r.Host = "localhost.example.com" }, 403},
		"another origin":     {header("Origin", "https://other.example"), 403},
		"another's script":   {header("Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "script"), 403},
		"a followed link":    {header("Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"), 200},
		"a POST":             {func(r *http.Request) { r.Method = http.MethodPost }, 405},
		"a bad date":         {func(r *http.Request) { r.URL.RawQuery = "from=yesterday" }, 400},
		"a bad page":         {func(r *http.Request) { r.URL.RawQuery = "before=x" }, 400},
		"a NUL":              {func(r *http.Request) { r.URL.RawQuery = "tool=%00" }, 400},
		"a huge search":      {func(r *http.Request) { r.URL.RawQuery = "q=" + strings.Repeat("a", 5000) }, 414},
		"no confirmation":    {func(r *http.Request) { r.URL.Path = "/ops/confirmations/none" }, 404},
	} {
		w := d.send("/ops/audit", c.alter)
		if policy := w.Header().Get("Content-Security-Policy"); w.Code != c.want || !strings.Contains(policy, "default-src 'none'") {
			t.Errorf("%s: status %d, want %d; policy %q", name, w.Code, c.want, policy)
		}
	}
	d.view = operator.Handler(d.engine, operator.Options{})
	if w := d.send("/ops/", header("Authorization", "")); w.Code != http.StatusUnauthorized {
		t.Errorf("with no token set: status %d", w.Code)
	}
}

func TestOperatorViewEscapesHidesSecretsAndChangesNothing(t *testing.T) {
	t.Parallel()
	var ahead atomic.Int64
	store := memory.New(memory.Options{Now: func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }})
	d := newDesk(t, store, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			panic(http.ErrAbortHandler)
		}
		new(markupShop).ServeHTTP(w, r)
	}))
	unknown := refund(t, d.engine, "ada", "ada@example.com", "5", 0, "ada")
	overdue := refund(t, d.engine, "a\u202Eda", "ada@example.com", "600", 0, "fay")
	ahead.Store(int64(5 * time.Hour))
	trail := func() (events []string) {
		for event, err := range backend.Of(d.engine).Store.Audit(t.Context(), state.AuditFilter{}) {
			must(t, err)
			events = append(events, event.Kind)
		}
		return events
	}
	before := trail()
	for path, want := range map[string]string{
		"/ops/":      ">Outcome unknown</span>",
		"/ops/audit": "A⟨U&#43;202E⟩da",
		"/ops/audit?q=" + url.QueryEscape(markup): unknown,
		"/ops/confirmations/" + unknown:           "&lt;img src=x",
		"/ops/confirmations/" + overdue:           ">Expired</span>",
		"/ops/catalog":                            "<code>when args.amount &gt; 500",
	} {
		page := d.get(path)
		if !strings.Contains(page, want) {
			t.Errorf("%s lacks %q:\n%s", path, want, page)
		}
		for _, never := range []string{"<img src=x", "<script", " style=", "\u202E", shopToken} {
			if strings.Contains(page, never) {
				t.Errorf("%s holds %q", path, never)
			}
		}
	}
	if after := trail(); !slices.Equal(before, after) {
		t.Errorf("looking changed the trail from %q to %q", before, after)
	}
}

func TestOperatorViewSearchesAndPages(t *testing.T) {
	t.Parallel()
	t.Run("all at one instant", func(t *testing.T) {
		now := time.Now()
		searchAndPage(t, memory.New(memory.Options{Now: func() time.Time { return now }}))
	})
	t.Run("on Postgres", func(t *testing.T) {
		store, err := postgres.Open(t.Context(), pgtest.URL(t), postgres.Options{Logger: quiet(t)})
		must(t, err)
		defer store.Close()
		searchAndPage(t, store)
	})
}

func searchAndPage(t *testing.T, store *core.Store) {
	d := newDesk(t, store, &markupShop{})
	var all []string
	for i := range 54 {
		all = append(all, refund(t, d.engine, fmt.Sprintf("asker%02d", i), fmt.Sprintf("c%02d@example.com", i), "600", 1))
	}
	// The oldest ends after every other has begun.
	for _, approver := range []string{"fay", "finn"} {
		_, err := d.engine.Confirm(t.Context(), core.ConfirmRequest{Caller: as(approver), Confirmation: all[0]})
		must(t, err)
	}
	day := func(ahead int) string { return time.Now().UTC().AddDate(0, 0, ahead).Format(time.DateOnly) }
	for path, want := range map[string][]string{
		"/ops/":                                  all[1:],
		"/ops/audit":                             all,
		"/ops/audit?q=+C07%40EXAMPLE.com+refund": all[7:8],
		"/ops/audit?q=" + url.QueryEscape("قهوة"):      all,
		"/ops/audit?person=Finn":                       all[:1],
		"/ops/audit?person=http:user:asker03":          all[3:4],
		"/ops/audit?tool=cancel_order":                 nil,
		"/ops/audit?from=" + day(-1) + "&to=" + day(0): all,
		"/ops/audit?from=" + day(2):                    nil,
		"/ops/audit?to=" + day(-2):                     nil,
	} {
		got, pages := d.list(path)
		slices.Sort(got)
		if !slices.Equal(got, slices.Sorted(slices.Values(want))) || pages != 1+len(want)/50 {
			t.Errorf("%s lists %d in %d pages, want %d", path, len(got), pages, len(want))
		}
	}
	first := d.get("/ops/audit")
	if both := first + d.get(html.UnescapeString(olderLink.FindStringSubmatch(first)[1])); strings.Count(both, ">Done</span>") != 1 {
		t.Error("a request on a later page lost its outcome")
	}
}
