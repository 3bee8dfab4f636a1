package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/rs/cors"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/identity"
	"github.com/precept-gql/precept/internal/query"
)

// The media types of a response.
const (
	plainJSON   = "application/json"
	graphqlJSON = "application/graphql-response+json"
)

// An endpoint speaks GraphQL over HTTP, server-sent events and WebSockets. gqlgen's own transports
// answer with other statuses than that specification asks for, and echo a bad body back.
type endpoint struct {
	executor *executor
	verifier *identity.Verifier
	log      *slog.Logger

	watcher *query.Watcher
	times   StreamTimes
	origins *cors.Cors    // nil if CORS is off
	closing chan struct{} // closed to end the streams
	sockets sync.WaitGroup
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
	if wantsSocket(r) {
		e.serveSocket(w, r)
		return
	}
	ctx, cancel := context.WithTimeout(withIncident(r.Context(), e.log), catalog.RequestTimeout)
	defer cancel()
	mediaType := negotiate(r.Header.Get("Accept"))
	status := http.StatusOK
	response, subscription, err := e.answer(ctx, w, r, mediaType)
	switch {
	case err != nil:
		status, response = statusOf(err), &graphql.Response{Errors: gqlerror.List{present(ctx, err)}}
	case subscription != nil:
		e.serveEvents(w, r, subscription)
		return
	case mediaType == "":
		e.newEventWriter(w, cancel).last(response)
		return
	case response.Data == nil && mediaType == graphqlJSON:
		status = http.StatusBadRequest
	}
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Bearer error="invalid_token"`)
	}
	write(w, status, cmp.Or(mediaType, plainJSON), response)
}

// answer returns the response to a request, or else the subscription that it asks for.
func (e *endpoint) answer(ctx context.Context, w http.ResponseWriter, r *http.Request, mediaType string) (_ *graphql.Response, subscription *graphql.OperationContext, err error) {
	defer contain(ctx, &err)
	if mediaType == "" && !acceptsEvents(r.Header.Get("Accept")) {
		return nil, nil, refuse(http.StatusNotAcceptable, "the Accept header must allow %s, %s or %s", graphqlJSON, plainJSON, eventStream)
	}
	caller, err := e.authenticate(ctx, r.Header.Get("Authorization"))
	if err != nil {
		return nil, nil, err
	}
	request, err := readRequest(w, r)
	if err != nil {
		return nil, nil, err
	}
	operation, errs := e.executor.prepare(request)
	switch {
	case len(errs) > 0:
		return &graphql.Response{Errors: errs}, nil, nil
	case subscribes(operation) && acceptsEvents(r.Header.Get("Accept")):
		return nil, operation, nil
	case subscribes(operation):
		return nil, nil, refuse(http.StatusNotAcceptable, "a subscription needs the header `Accept: %s`, or a WebSocket with the subprotocol %s", eventStream, subprotocol)
	case r.Method == http.MethodGet && operation.Operation.Operation != ast.Query:
		w.Header().Set("Allow", http.MethodPost)
		return nil, nil, refuse(http.StatusMethodNotAllowed, "a %s must be sent with POST", operation.Operation.Operation)
	}
	operation.Headers = r.Header
	response, err := e.executor.execute(ctx, caller, operation)
	return response, nil, err
}

// contain turns a panic into an error, when it is deferred.
func contain(ctx context.Context, err *error) {
	if value := recover(); value != nil {
		*err = recovered(ctx, value)
	}
}

func statusOf(err error) int {
	if fault, ok := errors.AsType[statusError](err); ok {
		return fault.status
	}
	switch code := catalog.CodeOf(err); {
	case code == catalog.Unauthenticated:
		return http.StatusUnauthorized
	case code == catalog.Unavailable || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled):
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

// negotiate returns the media type that the client likes best, or "" if it takes neither kind of JSON.
func negotiate(accept string) string {
	if accept == "" || accept == "*/*" {
		return plainJSON
	}
	best, bestQuality := "", 0.0
	for entry := range strings.SplitSeq(accept, ",") {
		mediaType, parameters, _ := mime.ParseMediaType(entry)
		if mediaType == "*/*" || mediaType == "application/*" {
			mediaType = plainJSON
		}
		quality, err := strconv.ParseFloat(parameters["q"], 64)
		if err != nil {
			quality = 1
		}
		if (mediaType == plainJSON || mediaType == graphqlJSON) && quality > bestQuality {
			best, bestQuality = mediaType, quality
		}
	}
	return best
}

// unencodable stands for a list of errors that could not be written as JSON.
const unencodable = `[{"message":"internal error","extensions":{"code":"INTERNAL_SERVER_ERROR"}}]`

// encode returns a response as JSON, or else an internal error and false. It has no data member if execution never started.
func encode(response *graphql.Response) (body []byte, ok bool) {
	if len(response.Errors) == 0 && len(response.Extensions) == 0 {
		// The data is JSON already, and encoding it would scan it all again.
		return append(append(append(make([]byte, 0, len(response.Data)+16), `{"data":`...), response.Data...), '}'), true
	}
	body, err := json.Marshal(struct {
		Errors     gqlerror.List   `json:"errors,omitempty"`
		Data       json.RawMessage `json:"data,omitempty"`
		Extensions map[string]any  `json:"extensions,omitempty"`
	}{response.Errors, response.Data, response.Extensions})
	if err != nil {
		return []byte(`{"errors":` + unencodable + `}`), false
	}
	return body, true
}

func write(w http.ResponseWriter, status int, mediaType string, response *graphql.Response) {
	body, ok := encode(response)
	if !ok {
		status = http.StatusInternalServerError
	}
	setContentType(w, mediaType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that has gone needs no answer
}

func setContentType(w http.ResponseWriter, mediaType string) {
	header := w.Header()
	header.Set("Content-Type", mediaType+"; charset=utf-8")
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
}
