package server

import (
	"cmp"
	"context"
	"maps"
	"net/http"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/server/executor"
	"github.com/precept-gql/precept/internal/server/telemetry"
)

// An answer is the responses to one HTTP request, or else a subscription that is ready to be streamed.
type answer struct {
	responses    []*graphql.Response
	batch        bool                       // the body was a list, and so is the reply
	mutated      map[*graphql.Response]bool // the client must hear of those, however busy the server is
	subscription *graphql.OperationContext
}

func (a *answer) size() (bytes int) {
	for _, response := range a.responses {
		bytes += len(response.Data)
	}
	return bytes
}

// withhold puts an error in the place of each response but a mutation's, and reports whether any is left.
func (a *answer) withhold(ctx context.Context, err error) (left bool) {
	for i, response := range a.responses {
		if a.mutated[response] {
			left = true
		} else {
			a.responses[i] = failed(ctx, err)
		}
	}
	return left
}

func failed(ctx context.Context, err error) *graphql.Response {
	return &graphql.Response{Errors: gqlerror.List{executor.PresentError(ctx, err)}}
}

// answer reads a request, lets it in and runs its operations.
func (e *endpoint) answer(ctx context.Context, w http.ResponseWriter, r *http.Request, mediaType string) (_ *answer, err error) {
	defer recoverAsError(ctx, &err)
	if mediaType == "" && !acceptsEvents(r.Header.Get("Accept")) {
		return nil, refuse(http.StatusNotAcceptable, "the Accept header must allow %s, %s or %s", graphqlJSON, plainJSON, eventStream)
	}
	caller, err := e.authenticate(ctx, r.Header.Get("Authorization"))
	if err != nil {
		return nil, err
	}
	unpacked, err := e.admission.general.unpack(ctx, w, r, caller)
	if err != nil {
		return nil, err
	}
	defer unpacked()
	admitted := e.admission.general.ticketFor(ctx, r, caller, (*countedBody).asMaps)
	defer admitted.release()
	requests, err := readRequests(w, r)
	ctx, err = admitted.enter(err)
	switch {
	case err != nil:
		return nil, err
	case requests[0].Batch == nil:
		return e.answerOne(ctx, w, r, caller, requests[0])
	case mediaType == "":
		return nil, refuse(http.StatusNotAcceptable, "a batch is answered in %s or %s; allow one in the Accept header", graphqlJSON, plainJSON)
	}
	return e.answerBatch(ctx, w, r, caller, requests), nil
}

func (e *endpoint) answerOne(
	ctx context.Context, w http.ResponseWriter, r *http.Request, caller *catalog.Caller, request *executor.Request,
) (*answer, error) {
	operation, errs := e.executor.Prepare(ctx, request)
	if len(errs) > 0 {
		return &answer{responses: []*graphql.Response{{Errors: errs}}}, nil
	}
	kind := operation.Operation.Operation
	telemetry.RequestOf(ctx).SetOperation(string(kind), operation.Operation.Name)
	switch {
	case kind == ast.Subscription && request.Batch == nil && acceptsEvents(r.Header.Get("Accept")):
		return &answer{subscription: operation}, nil
	case kind == ast.Subscription:
		return nil, refuse(http.StatusNotAcceptable,
			"a subscription needs a request of its own with the header `Accept: %s`, or a WebSocket with the subprotocol %s",
			eventStream, subprotocol)
	case r.Method == http.MethodGet && kind != ast.Query:
		w.Header().Set("Allow", http.MethodPost)
		return nil, refuse(http.StatusMethodNotAllowed, "a %s must be sent with POST", kind)
	}
	operation.Headers = r.Header
	response, err := e.executor.Execute(ctx, caller, operation)
	return &answer{responses: []*graphql.Response{response}, mutated: map[*graphql.Response]bool{response: kind == ast.Mutation}}, err
}

var errBatchTooLarge = catalog.Errorf(catalog.LimitExceeded,
	"the batch's earlier responses have reached the limit of one response, so this operation did not run; send it by itself")

// answerBatch runs the operations in order. They share one request's time, memory and cost.
func (e *endpoint) answerBatch(
	ctx context.Context, w http.ResponseWriter, r *http.Request, caller *catalog.Caller, requests []*executor.Request,
) *answer {
	limit := catalog.MaxResponseBytes
	if caller == nil {
		limit = catalog.MaxAnonymousResponseBytes
	}
	all := &answer{batch: true, mutated: map[*graphql.Response]bool{}}
	for _, request := range requests {
		var one *answer
		err := cmp.Or(ctx.Err(), errBatchTooLarge)
		if all.size() < limit && ctx.Err() == nil {
			one, err = e.answerOne(ctx, w, r, caller, request)
		}
		if err != nil {
			one = &answer{responses: []*graphql.Response{failed(ctx, err)}}
		}
		all.responses = append(all.responses, one.responses...)
		maps.Copy(all.mutated, one.mutated)
	}
	return all
}
