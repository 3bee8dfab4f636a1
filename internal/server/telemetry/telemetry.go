// Package telemetry tells operators what a server is doing: a log line and a span for each
// request, and Prometheus metrics.
//
// It is given no token, document, variable or URL, so it can leak none. No label of a metric
// comes from a request's text, so their number is bounded.
package telemetry

import (
	"log/slog"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/precept-gql/precept/internal/version"
)

// An Observer watches one server.
type Observer struct {
	log      *slog.Logger
	tracer   trace.Tracer
	registry *prometheus.Registry

	requests, errors, storeFailures, storeDamage *prometheus.CounterVec
	requestSeconds, storeSeconds, batch          *prometheus.HistogramVec
	written, givenUp                             prometheus.Counter
}

// New returns an observer. With nil for traces it records no spans, but still logs the caller's trace id.
func New(log *slog.Logger, traces trace.TracerProvider) *Observer {
	if traces == nil {
		traces = noop.NewTracerProvider()
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
		return promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	seconds := []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10, 30}
	sizes := prometheus.ExponentialBuckets(1, 4, 8)
	o := &Observer{
		log: log, tracer: traces.Tracer("precept"), registry: registry,
		requests:       counter("precept_requests_total", "HTTP requests that have ended.", "route", "status"),
		errors:         counter("precept_errors_total", "Requests that had an error with this code.", "code"),
		storeFailures:  counter("precept_store_failures_total", "Commands that the store could not serve or confirm.", "command"),
		storeDamage:    counter("precept_store_damage_total", "Commands that met a row which fails its checksum."),
		requestSeconds: histogram("precept_request_seconds", "How long requests took, streams aside.", seconds, "route", "operation"),
		storeSeconds:   histogram("precept_store_command_seconds", "How long commands to the store took.", seconds, "command"),
		batch:          histogram("precept_store_batch_size", "Keys or ranges in one command.", sizes, "command"),
	}
	results := counter("precept_graphql_results_total", "Objects and lists that were offered to the direct writers.", "completed_by")
	o.written = results.WithLabelValues("direct")
	o.givenUp = results.WithLabelValues("gqlgen")
	o.storeDamage.WithLabelValues() // so that an alert sees it rise from 0
	o.Gauge("precept_build_info", "Always 1.", prometheus.Labels{"version": version.String()}, func() int64 { return 1 })
	return o
}

// Counter publishes a count that is kept elsewhere.
func (o *Observer) Counter(name, help string, labels map[string]string, read func() uint64) {
	options := prometheus.CounterOpts{Name: name, Help: help, ConstLabels: labels}
	promauto.With(o.registry).NewCounterFunc(options, func() float64 { return float64(read()) })
}

// Gauge publishes a level that is kept elsewhere.
func (o *Observer) Gauge(name, help string, labels map[string]string, read func() int64) {
	options := prometheus.GaugeOpts{Name: name, Help: help, ConstLabels: labels}
	promauto.With(o.registry).NewGaugeFunc(options, func() float64 { return float64(read()) })
}

// Metrics serves them to Prometheus.
func (o *Observer) Metrics() http.Handler {
	return promhttp.HandlerFor(o.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
}
