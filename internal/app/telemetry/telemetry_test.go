package telemetry

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/core"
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
