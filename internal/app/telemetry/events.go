package telemetry

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/backend"
)

const backlogTimeout = 2 * time.Second

var (
	backlogMetric = prometheus.NewDesc(namespace+"_subscription_backlog", "Events that wait for a subscription.", []string{"subscription"}, nil)
	droppedMetric = prometheus.NewDesc(namespace+"_subscription_dropped_total", "Events dropped from a full backlog.", []string{"subscription"}, nil)
)

// WatchBacklogs has each scrape count what waits for the engine's subscriptions.
func (t *Telemetry) WatchBacklogs(engine *core.Engine) {
	t.metrics.registry.MustRegister(backlogs{engine})
}

type backlogs struct{ engine *core.Engine }

func (backlogs) Describe(to chan<- *prometheus.Desc) {
	to <- backlogMetric
	to <- droppedMetric
}

// Collect leaves its metrics out while the store is down, which is when the others are most wanted.
func (b backlogs) Collect(to chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), backlogTimeout)
	defer cancel()
	all, err := b.engine.Backlogs(ctx)
	if err != nil {
		slog.WarnContext(ctx, "the metrics lack the subscriptions' backlogs", "error", err)
	}
	for _, backlog := range all {
		to <- prometheus.MustNewConstMetric(backlogMetric, prometheus.GaugeValue, float64(backlog.Waiting), backlog.Subscription)
		to <- prometheus.MustNewConstMetric(droppedMetric, prometheus.CounterValue, float64(backlog.Dropped), backlog.Subscription)
	}
}

// CountHooks counts the answers under /hooks/. A name that is no hook's gets no label, or a stranger could make any number of series.
func (t *Telemetry) CountHooks(engine *core.Engine, next http.Handler) http.Handler {
	return promhttp.InstrumentHandlerCounter(t.metrics.hookCalls, next, promhttp.WithLabelFromRequest("hook", func(r *http.Request) string {
		if hook := backend.Of(engine).Catalog().Hooks[strings.TrimPrefix(r.URL.Path, "/hooks/")]; hook != nil {
			return hook.Name
		}
		return ""
	}))
}
