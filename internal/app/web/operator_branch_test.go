package web_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/app/web/operator"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
	"github.com/countersign-bot/countersign/store/memory"
	"github.com/countersign-bot/countersign/store/postgres"
)

const branchPathKey = "opensesame"

// branch is a bank's office over testdata/operator.yaml, with an encrypted store. Its API echoes what /unlock gets.
type branch struct {
	office
	api string
}

// newBranch's clock starts on Wednesday 22 April 2026, at noon in Cairo.
func newBranch(t *testing.T) branch {
	ahead, start := new(atomic.Int64), time.Date(2026, 4, 22, 10, 0, 0, 0, time.UTC)
	b := branchOver(t, memory.New(memory.Options{Now: func() time.Time { return start.Add(time.Duration(ahead.Add(int64(time.Microsecond)))) }}))
	b.ahead = ahead
	return b
}

func postgresBranch(t *testing.T) branch {
	store, err := postgres.Open(t.Context(), pgtest.URL(t), postgres.Options{Logger: quiet(t)})
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	return branchOver(t, store)
}

func branchOver(t *testing.T, store *core.Store) branch {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var sent struct {
			Code string
			Fail bool
		}
		_ = json.NewDecoder(r.Body).Decode(&sent)
		w.Header().Set("Content-Type", "application/json")
		switch owner := r.URL.Query().Get("owner"); {
		case !strings.HasPrefix(r.URL.Path, "/api/v1/"+branchPathKey+"/"):
			w.WriteHeader(http.StatusNotFound)
		case owner != "":
			fmt.Fprintf(w, `[{"id": "%[1]s-1", "name": "Debit"}, {"id": "%[1]s-2", "name": "Credit"}]`, owner)
		case strings.Contains(r.URL.Path, "/cards/stale"):
			w.WriteHeader(http.StatusConflict)
		case sent.Fail:
			w.WriteHeader(http.StatusUnprocessableEntity)
			fmt.Fprintf(w, `{"detail": "PIN%s is wrong for card 148210 at %s, key %s"}`, sent.Code, r.URL.Path, branchPathKey)
		case sent.Code != "":
			fmt.Fprintf(w, `{"used": %s, "said": "opened with %[1]s", "self": "http://%s%s"}`, sent.Code, r.Host, r.URL.Path)
		}
	}))
	t.Cleanup(api.Close)
	b := branch{api: api.URL}
	b.t = t
	engine, err := core.New(t.Context(), core.Options{Catalog: b.catalog(), Store: store, CredentialKeys: keyring.Generate(), Logger: quiet(t)})
	must(t, err)
	b.desk = desk{t, engine, operator.Handler(engine, operator.Options{Token: "secret", Logger: quiet(t)})}
	return b
}

// catalog takes pairs of a text in the file and its replacement.
func (b branch) catalog(changes ...string) *config.Catalog {
	b.t.Helper()
	source, err := os.ReadFile("testdata/operator.yaml")
	must(b.t, err)
	variables := map[string]string{"API": b.api, "PATH_KEY": branchPathKey}
	compiled, err := config.Parse("operator.yaml", []byte(strings.NewReplacer(changes...).Replace(string(source))), config.Options{
		LookupEnv: func(name string) (string, bool) { return cmp.Or(variables[name], "a-token-for-"+name), true },
	})
	must(b.t, err)
	return compiled
}

func (b branch) reload(changes ...string) {
	b.t.Helper()
	must(b.t, b.engine.Reload(b.t.Context(), b.catalog(changes...), core.Models{}))
}

// ask takes the first option of any menu.
func (b branch) ask(asker, tool string, args values, approvers ...string) string {
	b.t.Helper()
	result, err := b.engine.Invoke(b.t.Context(), core.InvokeRequest{Caller: as(asker), Tool: tool, Args: args})
	id := b.carded(asker, result, err)
	b.approve(id, approvers...)
	return id
}

func (b branch) carded(asker string, result core.Result, err error) string {
	b.t.Helper()
	if menu := result.Selection; menu != nil {
		result, err = b.engine.Select(b.t.Context(), core.SelectRequest{Caller: as(asker), Selection: menu.ID, Option: menu.Options[0].ID})
	}
	if err != nil || result.Confirmation == nil {
		b.t.Fatalf("asking gave %+v, %v", result, err)
	}
	return result.Confirmation.ID
}

func (b branch) approve(id string, approvers ...string) {
	b.t.Helper()
	for _, approver := range approvers {
		_, err := b.engine.Confirm(b.t.Context(), core.ConfirmRequest{Caller: as(approver), Confirmation: id})
		must(b.t, err)
	}
}

// finds takes a query with nothing escaped.
func (d desk) finds(query string, want ...string) {
	d.t.Helper()
	escaped := url.Values{}
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		escaped.Set(name, value)
	}
	got, _ := d.list("/ops/audit?" + escaped.Encode())
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		d.t.Errorf("%s finds %q, want %q", query, got, want)
	}
}

func (o office) omits(path string, never ...string) {
	o.t.Helper()
	for _, text := range never {
		if page := o.reads(path); strings.Contains(page, text) {
			o.t.Errorf("%s holds %q:\n%s", path, text, page)
		}
	}
}
