package telemetry

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/precept-gql/precept/internal/catalog"
)

const (
	idHeader = "X-Request-Id"

	// slowRequest is how long a read may take before it is worth a line at the default level.
	slowRequest = time.Second

	maxLoggedName = 100
)

// plainID is what an id from a proxy must look like. No token is that short.
var plainID = regexp.MustCompile(`^[A-Za-z0-9_.:=-]{1,64}$`)

// A Request collects what is known about one HTTP request. It is safe for concurrent use.
type Request struct {
	ID string

	observer *Observer
	trace    trace.SpanContext

	mu               sync.Mutex
	user, kind, name string
	codes            []string
	streams          bool
}

type requestKey struct{}

// RequestOf returns the request that ctx belongs to. It must have come through Watch.
func RequestOf(ctx context.Context) *Request { return ctx.Value(requestKey{}).(*Request) }

// SetUser records who is calling.
func (r *Request) SetUser(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.user = name
}

// SetOperation records a GraphQL operation: query, mutation or subscription, and its name.
func (r *Request) SetOperation(kind, name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.kind = kind
	r.name = name[:min(len(name), maxLoggedName)]
}

// SetStreaming says that the client decides how long the request takes.
func (r *Request) SetStreaming() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.streams = true
}

// Failed records the code of an error that the caller was given.
func (r *Request) Failed(code string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.codes, code) {
		r.codes = append(r.codes, code)
		r.observer.errors.WithLabelValues(code).Inc()
	}
}

// Completed counts the result of a field, which a direct writer either wrote whole or left to gqlgen.
func (r *Request) Completed(directly bool) {
	if directly {
		r.observer.written.Inc()
	} else {
		r.observer.givenUp.Inc()
	}
}

// Log writes a line with the ids of the request and its trace.
func (r *Request) Log(ctx context.Context, level slog.Level, message string, attributes ...slog.Attr) {
	ids := []slog.Attr{slog.String("request", r.ID)}
	if r.trace.IsValid() {
		ids = append(ids, slog.String("trace", r.trace.TraceID().String()))
	}
	r.observer.log.LogAttrs(ctx, level, message, append(ids, attributes...)...)
}

// Watch observes the requests to a handler that leads to an http.ServeMux, whose patterns are the routes.
func (o *Observer) Watch(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		began := time.Now()
		ctx := propagation.TraceContext{}.Extract(r.Context(), propagation.HeaderCarrier(r.Header))
		ctx, span := o.tracer.Start(ctx, "request", trace.WithSpanKind(trace.SpanKindServer))
		request := &Request{ID: r.Header.Get(idHeader), observer: o, trace: span.SpanContext()}
		if !plainID.MatchString(request.ID) {
			request.ID = rand.Text()
		}
		w.Header().Set(idHeader, request.ID)
		answer := &recorder{ResponseWriter: w}
		r = r.WithContext(context.WithValue(ctx, requestKey{}, request))
		defer func() { request.end(r, span, cmp.Or(answer.status, http.StatusOK), time.Since(began)) }()
		next.ServeHTTP(answer, r)
	})
}

func (r *Request) end(served *http.Request, span trace.Span, status int, took time.Duration) {
	defer span.End()
	r.mu.Lock()
	defer r.mu.Unlock()
	o := r.observer
	route := cmp.Or(served.Pattern, "other")
	o.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	if !r.streams {
		o.requestSeconds.WithLabelValues(route, r.kind).Observe(took.Seconds())
	}
	if span.IsRecording() {
		r.describe(span, route, status)
	}
	level := slog.LevelDebug
	if r.kind == "mutation" || r.codes != nil || status >= http.StatusBadRequest || r.streams || took > slowRequest {
		level = slog.LevelInfo
	}
	ctx := served.Context()
	if o.log.Enabled(ctx, level) {
		attributes := []slog.Attr{
			slog.String("route", route),
			slog.Int("status", status),
			slog.Float64("ms", float64(took.Microseconds())/1000),
			slog.String("user", r.user),
			slog.String("operation", strings.TrimSpace(r.kind+" "+r.name)),
			slog.String("errors", strings.Join(r.codes, " ")),
		}
		r.Log(ctx, level, "request", slices.DeleteFunc(attributes, func(a slog.Attr) bool { return a.Value.String() == "" })...)
	}
}

// describe names its attributes as OpenTelemetry's conventions do.
func (r *Request) describe(span trace.Span, route string, status int) {
	span.SetName(cmp.Or(r.kind, route))
	span.SetAttributes(attribute.String("http.route", route[strings.IndexByte(route, ' ')+1:]),
		attribute.Int("http.response.status_code", status), attribute.String("precept.request.id", r.ID))
	if r.kind != "" {
		span.SetAttributes(attribute.String("graphql.operation.type", r.kind), attribute.String("graphql.operation.name", r.name))
	}
	if r.codes != nil {
		span.SetAttributes(attribute.StringSlice("precept.error.codes", r.codes))
	}
	if status >= http.StatusInternalServerError || slices.ContainsFunc(r.codes, isFault) {
		span.SetStatus(codes.Error, "")
	}
}

func isFault(code string) bool {
	return code == string(catalog.Internal) || code == string(catalog.Unavailable)
}

// A recorder notes the status of a response.
type recorder struct {
	http.ResponseWriter
	status int
}

func (r *recorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

// Unwrap lets an http.ResponseController flush, set deadlines and hijack.
func (r *recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }
