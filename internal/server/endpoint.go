package server

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"mime"
	"net/http"
	"strconv"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/identity"
)

// The media types of a response.
const (
	plainJSON   = "application/json"
	graphqlJSON = "application/graphql-response+json"
)

// An endpoint speaks GraphQL over HTTP. gqlgen's own transports answer with other
// statuses than that specification asks for, and echo a bad body back.
type endpoint struct {
	executor *executor
	verifier *identity.Verifier
	log      *slog.Logger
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
	ctx, cancel := context.WithTimeout(withIncident(r.Context(), e.log), catalog.RequestTimeout)
	defer cancel()
	mediaType := negotiate(r.Header.Get("Accept"))
	status := http.StatusOK
	response, err := e.answer(ctx, w, r, mediaType)
	if err != nil {
		status, response = statusOf(err), &graphql.Response{Errors: gqlerror.List{present(ctx, err)}}
	} else if response.Data == nil && mediaType == graphqlJSON {
		status = http.StatusBadRequest
	}
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Bearer error="invalid_token"`)
	}
	if mediaType == "" {
		mediaType = plainJSON
	}
	write(w, status, mediaType, response)
}

func (e *endpoint) answer(ctx context.Context, w http.ResponseWriter, r *http.Request, mediaType string) (_ *graphql.Response, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = recovered(ctx, value)
		}
	}()
	if mediaType == "" {
		return nil, refuse(http.StatusNotAcceptable, "the Accept header must allow %s or %s", graphqlJSON, plainJSON)
	}
	caller, err := authenticate(r, e.verifier)
	if err != nil {
		return nil, err
	}
	request, err := readRequest(w, r)
	if err != nil {
		return nil, err
	}
	operation, errs := e.executor.prepare(request)
	if len(errs) > 0 {
		return &graphql.Response{Errors: errs}, nil
	}
	if r.Method == http.MethodGet && operation.Operation.Operation != ast.Query {
		w.Header().Set("Allow", http.MethodPost)
		return nil, refuse(http.StatusMethodNotAllowed, "a %s must be sent with POST", operation.Operation.Operation)
	}
	operation.Headers = r.Header
	return e.executor.execute(ctx, caller, operation)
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

// negotiate returns the media type that the client likes best, or "" if it takes neither of ours.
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

// write sends a response. It has no data member if execution never started.
func write(w http.ResponseWriter, status int, mediaType string, response *graphql.Response) {
	var body []byte
	if len(response.Errors) == 0 && len(response.Extensions) == 0 {
		// The data is JSON already, and encoding it would scan it all again.
		body = append(append(append(make([]byte, 0, len(response.Data)+16), `{"data":`...), response.Data...), '}')
	} else {
		var err error
		if body, err = json.Marshal(struct {
			Errors     gqlerror.List   `json:"errors,omitempty"`
			Data       json.RawMessage `json:"data,omitempty"`
			Extensions map[string]any  `json:"extensions,omitempty"`
		}{response.Errors, response.Data, response.Extensions}); err != nil {
			status, body = http.StatusInternalServerError, []byte(`{"errors":[{"message":"internal error","extensions":{"code":"INTERNAL_SERVER_ERROR"}}]}`)
		}
	}
	header := w.Header()
	header.Set("Content-Type", mediaType+"; charset=utf-8")
	header.Set("Content-Length", strconv.Itoa(len(body)))
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that has gone needs no answer
}
