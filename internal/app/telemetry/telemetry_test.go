package telemetry

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/store/memory"
)

func TestAnUndoThatDidNotHappenIsCounted(t *testing.T) {
	t.Parallel()
	watcher := &Telemetry{metrics: newMetrics("test")}
	for _, c := range []struct{ alarm, count string }{{"", "0"}, {"Not undone.", "1"}} {
		watcher.Hooks().Changed(t.Context(), core.Confirmation{State: core.StateSucceeded, Alarm: c.alarm})
		page := httptest.NewRecorder()
		watcher.Metrics().ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
		if want := "\ncountersign_alarm_changes_total " + c.count + "\n"; !strings.Contains(page.Body.String(), want) {
			t.Errorf("after the alarm %q, the metrics lack %q", c.alarm, want)
		}
	}
}

func TestAPlansStepsAreCountedOnce(t *testing.T) {
	t.Parallel()
	api := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(api.Close)
	compiled, err := config.Parse("bot.yaml", []byte(`version: 1
apis: {office: {base_url: "`+api.URL+`"}}
tools:
  ring: {description: Ring., request: {api: office, method: POST, path: /bell}}
  twice: {description: Ring twice., steps: [{id: one, tool: ring}, {id: two, tool: ring}]}
`), config.Options{})
	if err != nil {
		t.Fatal(err)
	}
	watcher, caller := &Telemetry{metrics: newMetrics("test")}, core.Caller{Platform: "http", User: "dana", Channel: "c"}
	engine, err := core.New(t.Context(), core.Options{Catalog: compiled, Store: memory.New(memory.Options{}), Hooks: watcher.Hooks()})
	if err != nil {
		t.Fatal(err)
	}
	asked, err := engine.Invoke(t.Context(), core.InvokeRequest{Caller: caller, Tool: "twice"})
	if err != nil || asked.Confirmation == nil {
		t.Fatal(asked.Text, err)
	}
	if _, err := engine.Confirm(t.Context(), core.ConfirmRequest{Caller: caller, Confirmation: asked.Confirmation.ID}); err != nil {
		t.Fatal(err)
	}
	page := httptest.NewRecorder()
	watcher.Metrics().ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	if want := `api_calls_total{api="office",outcome="done",purpose="write"} 2` + "\n"; !strings.Contains(page.Body.String(), want) {
		t.Errorf("the metrics lack %q", want)
	}
}
