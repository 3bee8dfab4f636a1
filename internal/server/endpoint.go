package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/rs/cors"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/query"
	"github.com/precept-gql/precept/internal/server/executor"
	"github.com/precept-gql/precept/internal/server/identity"
	"github.com/precept-gql/precept/internal/server/telemetry"
	"github.com/precept-gql/precept/internal/store"
)

// The media types of a response.
const (
	plainJSON   = "application/json"
	graphqlJSON = "application/graphql-response+json"
)

// An endpoint speaks GraphQL over HTTP, server-sent events and WebSockets. gqlgen's own transports
// answer with other statuses than that specification asks for, and echo a bad body back.
type endpoint struct {
	executor  *executor.Executor
	verifier  *identity.Verifier
	admission *admission

	watcher *query.Watcher
	times   StreamTimes
	origins *cors.Cors    // nil if CORS is off
	closing chan struct{} // closed to end the streams
	sockets *sync.WaitGroup
}

// A statusError is a fault of the HTTP request, as opposed to its GraphQL document.
type statusError struct {
	status int
	error
}

func (e statusError) Unwrap() error { return e.error }

func refuse(status int, format string, args ...any) error {
	return statusError{status, catalog.Errorf(catalog.BadInput, format, args...)}
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(executor.WithIncident(r.Context()), catalog.RequestTimeout)
	defer cancel()
	if wantsSocket(r) {
		e.stream(ctx, w, func() { e.serveSocket(w, r) })
		return
	}
	mediaType := negotiate(r.Header.Get("Accept"))
	answered, err := e.answer(ctx, w, r, mediaType)
	switch {
	case err != nil:
		fail(ctx, w, cmp.Or(mediaType, plainJSON), err)
		return
	case answered.subscription != nil:
		e.streamEvents(ctx, w, r, answered.subscription)
		return
	}
	sent, err := e.admission.holdUnsent(answered.size(), r.Header.Get("Authorization") == "")
	defer sent()
	if err != nil && !answered.withhold(ctx, err) {
		fail(ctx, w, cmp.Or(mediaType, plainJSON), err)
		return
	}
	for _, response := range answered.responses {
		noteErrors(ctx, response.Errors)
	}
	response := answered.responses[0]
	switch {
	case answered.batch:
		compressing(w, r, func(w http.ResponseWriter) { writeBatch(w, mediaType, answered.responses) })
	case mediaType == "":
		e.newEventWriter(w, cancel).last(response)
	case response.Data == nil && mediaType == graphqlJSON && !executor.IsPersistedMiss(response):
		write(w, http.StatusBadRequest, mediaType, response)
	case answered.size() < compressedFrom:
		write(w, http.StatusOK, mediaType, response)
	default:
		compressing(w, r, func(w http.ResponseWriter) { write(w, http.StatusOK, mediaType, response) })
	}
}

// stream serves one, if there is room.
func (e *endpoint) stream(ctx context.Context, w http.ResponseWriter, serve func()) {
	closed, err := e.admission.openStream()
	defer closed()
	if err != nil {
		fail(ctx, w, plainJSON, err)
		return
	}
	telemetry.RequestOf(ctx).SetStreaming()
	serve()
}

func (e *endpoint) streamEvents(ctx context.Context, w http.ResponseWriter, r *http.Request, operation *graphql.OperationContext) {
	caller, err := e.authenticate(ctx, r.Header.Get("Authorization"))
	if err != nil {
		fail(ctx, w, plainJSON, err)
		return
	}
	ended, err := e.admission.holdOperation(nameOf(caller), operation)
	defer ended()
	if err != nil {
		fail(ctx, w, plainJSON, err)
		return
	}
	e.stream(ctx, w, func() { e.serveEvents(w, r, operation) })
}

// fail answers a request whose operation never ran.
func fail(ctx context.Context, w http.ResponseWriter, mediaType string, err error) {
	status := statusOf(err)
	response := failed(ctx, err)
	noteErrors(ctx, response.Errors)
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Bearer error="invalid_token"`)
	}
	write(w, status, mediaType, response)
}

// noteErrors counts the errors of a response by their codes.
func noteErrors(ctx context.Context, errs gqlerror.List) {
	for _, err := range errs {
		telemetry.RequestOf(ctx).Failed(fmt.Sprint(err.Extensions["code"]))
	}
}

// recoverAsError turns a panic into an error, when it is deferred.
func recoverAsError(ctx context.Context, err *error) {
	if value := recover(); value != nil {
		*err = executor.PanicError(ctx, value)
	}
}

func statusOf(err error) int {
	if fault, ok := errors.AsType[statusError](err); ok {
		return fault.status
	}
	code := catalog.CodeOf(err)
	switch {
	case code == catalog.Unauthenticated:
		return http.StatusUnauthorized
	case code == catalog.Forbidden:
		return http.StatusForbidden
	case code == catalog.LimitExceeded:
		return http.StatusRequestEntityTooLarge
	case code == catalog.Unavailable, errors.Is(err, store.ErrUnavailable):
		return http.StatusServiceUnavailable
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}
