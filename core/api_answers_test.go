package core_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/countersign-bot/countersign/core"
)

// townsFixture has an API that gives every request the same answer.
func townsFixture(t *testing.T, body func() string) (dana person, writes *atomic.Int32) {
	writes = new(atomic.Int32)
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			writes.Add(1)
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, body())
	}))
	t.Cleanup(api.Close)
	return newFixture(t, func(f *fixture) {
		f.file = "answers.yaml"
		f.options.Catalog = f.compile("TOWNS", api.URL)
	}).user("dana"), writes
}

func TestInvalidBytesCanBeReadButNeverWritten(t *testing.T) {
	t.Parallel()
	town := func() string {
		return "{\"name\": \"K\xf6ln\", \"towns\": [{\"id\": 1, \"name\": \"Lyon\"}, {\"id\": 2, \"name\": \"Bonn\", \"near\": [\"K\xf6ln\"]}]}"
	}
	dana, writes := townsFixture(t, town)
	dana.invoke("copy", `{}`).fails(core.CodeAPIError).says("not valid text")
	dana.pick(dana.invoke("visit", `{}`).menu(), "Bonn").says("not valid text")
	dana.approve(dana.pick(dana.invoke("visit", `{}`).menu(), "Lyon").card()).is(core.StatusCompleted)
	dana.invoke("get_town", `{}`).is(core.StatusCompleted).says("K⟨\uFFFD⟩ln")
	dana.invoke("add", `{"name": "K⟨\ufffd⟩ln"}`).says("not valid text") // As a model would copy it.
	dana.approve(dana.invoke("add", `{"name": "Why is there a \ufffd?"}`).card()).is(core.StatusCompleted)
	dana.approve(dana.invoke("add_twice", `{}`).card()).says("not valid text")
	if got := writes.Load(); got != 3 {
		t.Errorf("%d writes, want 3", got)
	}
}

func TestALookupThatLooksRefusedSaysWhyAndIsNotKept(t *testing.T) {
	t.Parallel()
	var mended atomic.Bool
	dana, _ := townsFixture(t, func() string {
		if mended.Load() {
			return `{"towns": [{"id": 7, "name": "Lyon"}]}`
		}
		return `{"ok": false, "error": "missing_scope"}`
	})
	dana.invoke("visit", `{}`).is(core.StatusFailed).says("missing_scope")
	dana.invoke("visit", `{}`).says("missing_scope")
	dana.invoke("copy", `{}`).fails(core.CodeAPIError).says("missing_scope")
	mended.Store(true)
	dana.invoke("visit", `{}`).card()
}
