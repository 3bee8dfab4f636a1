package server

import (
	"context"
	"net/http"
	"unicode/utf8"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/server/compat"
	"github.com/precept-gql/precept/internal/server/executor"
	"github.com/precept-gql/precept/internal/server/telemetry"
)

// An authenticator returns the caller of a request, or nil if it shows no credential.
type authenticator func(context.Context, *http.Request) (*catalog.Caller, error)

func (s *Server) byToken(ctx context.Context, r *http.Request) (*catalog.Caller, error) {
	return s.graphql.authenticate(ctx, r.Header.Get("Authorization"))
}

// An entrance says how the callers of some routes are let in.
type entrance struct {
	authenticate authenticator
	forEngines   bool
}

// mount serves another system's protocol.
func (s *Server) mount(routes *http.ServeMux, protocol compat.Protocol, entry entrance) {
	for pattern, handle := range protocol.Routes {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			ctx, cancel := context.WithTimeout(executor.WithIncident(r.Context()), catalog.RequestTimeout)
			defer cancel()
			status := http.StatusOK
			body, err := s.call(ctx, w, r, entry, handle)
			if err != nil {
				shown := executor.PublicError(ctx, err)
				telemetry.RequestOf(ctx).Failed(string(shown.Code))
				status, body = protocol.Refuse(err, shown)
				if memory.IsBusy(err) {
					status = http.StatusServiceUnavailable
				}
			}
			writeJSON(w, status, body)
		})
	}
}

var errNoCredential = catalog.Errorf(catalog.Unauthenticated, "this route needs the header `Authorization: Bearer TOKEN`")

func (s *Server) call(
	ctx context.Context, w http.ResponseWriter, r *http.Request, entry entrance, handle compat.Handler,
) (_ any, err error) {
	defer recoverAsError(ctx, &err)
	call := &compat.Call{Request: r, Reads: s.reads, Writes: s.Writes}
	call.Caller, err = entry.authenticate(ctx, r)
	if err != nil {
		return nil, err
	}
	if call.Caller == nil {
		return nil, errNoCredential
	}
	telemetry.RequestOf(ctx).SetUser(call.Caller.Name)
	admitted := s.roomFor(entry, call).ticketFor(ctx, r, call.Caller, (*countedBody).asStructs)
	defer admitted.release()
	call.Body, err = readAll(w, r)
	ctx, err = admitted.enter(err)
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(call.Body) {
		return nil, catalog.Errorf(catalog.BadInput, "the body is not valid UTF-8")
	}
	answer, err := handle(ctx, call)
	if err == nil && entry.forEngines {
		s.graphql.admission.knownEngines.Set(call.Caller.Name, struct{}{})
	}
	return answer, err
}

// roomFor keeps the engines' room from someone who merely has a token. Only those who may ask about others are ever answered there.
func (s *Server) roomFor(entry entrance, call *compat.Call) *room {
	admission := s.graphql.admission
	if !entry.forEngines {
		return admission.general
	}
	_, known := admission.knownEngines.GetIfPresent(call.Caller.Name)
	hasToken := call.Request.Header.Get("Authorization") != ""
	if hasToken && !known {
		return admission.general
	}
	return admission.engines
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	text, err := catalog.NewJSON(body)
	if err != nil {
		status = http.StatusInternalServerError
		text = `{"message":"internal error"}`
	}
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	setContentType(w, plainJSON)
	writeStatus(w, status)
	_, _ = w.Write([]byte(text)) // a client that has gone needs no answer
}
