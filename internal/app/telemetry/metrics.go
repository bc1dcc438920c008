package telemetry

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/countersign-bot/countersign/core"
)

const namespace = "countersign"

var buckets = []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60}

// metrics take their labels from fixed sets and from the names of APIs, hooks and subscriptions. People and tools would make too many series.
type metrics struct {
	registry                                           *prometheus.Registry
	turns, modelCalls, tokens, apiCalls, confirmations *prometheus.CounterVec
	turnSeconds, modelSeconds, apiSeconds              *prometheus.HistogramVec
	hookCalls                                          *prometheus.CounterVec
	alarms                                             prometheus.Counter
}

func newMetrics(version string) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Namespace: namespace, Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, labels ...string) *prometheus.HistogramVec {
		return factory.NewHistogramVec(prometheus.HistogramOpts{Namespace: namespace, Name: name, Help: help, Buckets: buckets}, labels)
	}
	factory.NewGauge(prometheus.GaugeOpts{
		Namespace: namespace, Name: "build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version},
	}).Set(1)
	m := &metrics{
		registry:      registry,
		turns:         counter("turns_total", "Calls to the engine.", "call", "platform", "status", "code"),
		modelCalls:    counter("model_calls_total", "Requests to a model.", "purpose", "outcome"),
		tokens:        counter("model_tokens_total", "Tokens that models read and wrote.", "purpose", "direction"),
		apiCalls:      counter("api_calls_total", "Uses of a tool, each with its retries and pages.", "api", "purpose", "outcome"),
		confirmations: counter("confirmation_changes_total", "Changes to confirmations, by the state after the change.", "state"),
		hookCalls:     counter("hook_calls_total", "Requests to hooks, by the HTTP status of the answer.", "hook", "code"),
		turnSeconds:   histogram("turn_duration_seconds", "How long a call to the engine took.", "call"),
		modelSeconds:  histogram("model_call_duration_seconds", "How long a model took.", "purpose"),
		apiSeconds:    histogram("api_call_duration_seconds", "How long an API took.", "api", "purpose"),
		alarms:        counter("alarm_changes_total", "Changes after which a confirmation has an alarm, such as an undo that did not happen.").WithLabelValues(),
	}
	// An alert on an increase misses the first event of a series that did not exist before it.
	m.confirmations.WithLabelValues(string(core.StateUnknown))
	m.confirmations.WithLabelValues(string(core.StateFailed))
	return m
}

func (m *metrics) countTurn(trace core.Trace) {
	m.turns.WithLabelValues(trace.Call, trace.Caller.Platform, statusOf(trace), string(trace.Code)).Inc()
	m.turnSeconds.WithLabelValues(trace.Call).Observe(trace.Duration.Seconds())
	for _, call := range trace.ModelCalls {
		m.modelCalls.WithLabelValues(call.Purpose, outcomeOf(call)).Inc()
		m.modelSeconds.WithLabelValues(call.Purpose).Observe(call.Duration.Seconds())
		// A counter panics at a negative number, and these come from outside.
		m.tokens.WithLabelValues(call.Purpose, "input").Add(float64(max(0, call.Response.Usage.Input)))
		m.tokens.WithLabelValues(call.Purpose, "output").Add(float64(max(0, call.Response.Usage.Output)))
	}
	m.countAPICalls(trace)
}

func (m *metrics) countAPICalls(trace core.Trace) {
	for _, call := range trace.APICalls {
		if call.Awaited {
			continue
		}
		m.apiCalls.WithLabelValues(call.API, call.Purpose, call.Outcome).Inc()
		m.apiSeconds.WithLabelValues(call.API, call.Purpose).Observe(call.Duration.Seconds())
	}
}
