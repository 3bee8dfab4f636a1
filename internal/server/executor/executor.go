// Package executor is the GraphQL executor with its limits. It knows nothing of the transport that brought a request.
//
// A request goes through these steps, and the first one that refuses it gives the answer:
//
//  1. [Request.Check] makes sure that it has a query, or the hash of a persisted one.
//  2. [Executor.Prepare] looks a persisted query up (persisted.go), bounds the document's size (shape.go), parses and
//     validates it (document.go), coerces the variables (variables.go) and bounds the cost (cost.go). It reads no stored data.
//  3. [Executor.Execute] opens a session and has gqlgen call the resolvers. Every field passes the guard, which checks
//     its @rule, and the meter (meter.go), which gives up a response that grows too large. What a field
//     returns is written by package direct where that can, under the same rules (fields.go).
//
// Every error then gets its code, and the words that the caller may read (errors.go).
package executor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/errcode"
	gqlgen "github.com/99designs/gqlgen/graphql/executor"
	ftv1 "github.com/99designs/gqlgen/graphql/handler/apollofederatedtracingv1"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/precept-gql/precept/graph"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/resolvers"
	"github.com/precept-gql/precept/schema"
)

// An Executor runs GraphQL operations against the resolvers, whatever transport brought them. An endpoint has one.
// It holds what all requests share: the parsed documents and the persisted queries. It is safe for concurrent use.
type Executor struct {
	root       resolvers.Root
	guard      *resolvers.Guard
	schema     *ast.Schema // with the plain names, on which operations run
	names      *graph.Names
	executable graphql.ExecutableSchema
	documents  *documents
	persisted  persistedQueries

	// A trace costs something on every field, so only requests that ask for one get it.
	tracer        *ftv1.Tracer
	plain, traced *gqlgen.Executor
}

// New returns the executor of a schema's resolvers, which it serves under a prefix. It fails if a field has no rule.
func New(root resolvers.Root, prefix schema.Prefix, introspection bool) (*Executor, error) {
	names, err := graph.NewNames(prefix)
	if err != nil {
		return nil, err
	}
	plain := root.Schema(nil).Schema()
	guard, err := resolvers.NewGuard(plain, root.Reads.Authorizer)
	if err != nil {
		return nil, err
	}
	executable := root.Schema(names.Schema)
	e := &Executor{
		root:       root,
		guard:      guard,
		schema:     plain,
		names:      names,
		executable: executable,
		documents:  newDocuments(plain, names, introspection),
		persisted:  newPersistedQueries(),
		tracer:     &ftv1.Tracer{},
		plain:      newEngine(executable),
		traced:     newEngine(executable),
	}
	e.traced.Use(e.tracer)
	return e, nil
}

func newEngine(executable graphql.ExecutableSchema) *gqlgen.Executor {
	engine := gqlgen.New(executable)
	engine.SetErrorPresenter(PresentError)
	engine.SetRecoverFunc(PanicError)
	return engine
}

// Prepare parses and validates a request, coerces its variables, and checks its cost.
func (e *Executor) Prepare(ctx context.Context, r *Request) (*graphql.OperationContext, gqlerror.List) {
	errs := e.persisted.recall(r)
	if errs != nil {
		return nil, errs
	}
	batch := cmp.Or(r.Batch, new(Batch))
	document, errs := e.documents.get(ctx, r.Query, r.Anonymous, batch)
	if errs != nil {
		return nil, errs
	}
	e.persisted.remember(r)
	operation := document.Operations.ForName(r.OperationName)
	if operation == nil {
		err := gqlerror.Errorf("operationName is %.80q; it must name one of the document's operations", r.OperationName)
		return nil, withCode(errcode.ValidationFailed, err)
	}
	variables, err := coerceVariables(e.schema, document, operation, r.Variables)
	if err != nil {
		return nil, gqlerror.List{err}
	}
	if err := document.costs[operation].check(variables, batch); err != nil {
		return nil, gqlerror.List{err}
	}
	prepared := &graphql.OperationContext{
		RawQuery: r.Query, OperationName: r.OperationName,
		Doc: document.QueryDocument, Operation: operation, Variables: variables,
		RecoverFunc:            PanicError,
		RootResolverMiddleware: func(ctx context.Context, next graphql.RootResolver) graphql.Marshaler { return next(ctx) },
	}
	if operation.Operation == ast.Mutation {
		prepared.RootResolverMiddleware = e.root.AroundMutation
	}
	if err := checkRepresentations(prepared); err != nil {
		return nil, gqlerror.List{err}
	}
	// gqlparser counts names and not aliases, and cannot know what @skip leaves.
	if IsSubscription(prepared) {
		fields := graphql.CollectFields(prepared, operation.SelectionSet, []string{e.schema.Subscription.Name})
		if len(fields) != 1 {
			err := gqlerror.ErrorPosf(operation.Position, "a subscription must select exactly one top level field")
			return nil, withCode(errcode.ValidationFailed, err)
		}
	}
	return prepared, nil
}

// rootFields returns the queries of an operation. gqlgen asks in the same words, and so finds them collected.
func rootFields(operation *graphql.OperationContext) []graphql.CollectedField {
	return graphql.CollectFields(operation, operation.Operation.SelectionSet, []string{"Query"})
}

// checkRepresentations refuses the whole request, as a gateway adds errors of its own to a list of entities that is too short.
func checkRepresentations(operation *graphql.OperationContext) *gqlerror.Error {
	for _, field := range rootFields(operation) {
		if field.Name != "_entities" {
			continue
		}
		representations, _ := field.ArgumentMap(operation.Variables)["representations"].([]any)
		if len(representations) > catalog.MaxRepresentations {
			return limitError("%d representations in one request; the limit is %d, so ask the gateway for a smaller page",
				len(representations), catalog.MaxRepresentations)
		}
	}
	return nil
}

// Execute runs a query, a mutation, or a subscription as far as its next event: nil if there is none
// yet. It fails only if ctx ends before there is a response.
func (e *Executor) Execute(
	ctx context.Context, caller *catalog.Caller, operation *graphql.OperationContext,
) (*graphql.Response, error) {
	ctx, end := e.root.Begin(graph.WithNames(ctx, e.names), caller)
	defer end()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	meter := newMeter(ctx, caller, cancel)
	if operation.Operation.Operation == ast.Query {
		meter.addRootFields(len(rootFields(operation)), operation.Variables)
	}
	if err := meter.Err(); err != nil {
		return tooLarge(operation, err), nil
	}
	engine := e.plain
	fields := &execution{Executor: e, meter: meter, variables: operation.Variables}
	operation.ResolverMiddleware = meter.Around(fields.resolveAndWrite)
	if operation.Headers.Get("Apollo-Federation-Include-Trace") == "ftv1" {
		engine = e.traced
		operation.Stats.OperationStart = graphql.Now()
		operation.ResolverMiddleware = meter.Around(func(ctx context.Context, next graphql.Resolver) (any, error) {
			return e.tracer.InterceptField(ctx, func(ctx context.Context) (any, error) {
				return fields.resolve(ctx, next)
			})
		})
	}
	respond, ctx := engine.DispatchOperation(resolvers.WithErrorLimit(ctx, meter.addError), operation)
	response := respond(ctx)
	if err := meter.Err(); err != nil {
		if errors.Is(err, context.Canceled) {
			return nil, err
		}
		return tooLarge(operation, err), nil
	}
	if response == nil {
		return nil, ctx.Err()
	}
	return response, nil
}

// HeldBytes is about what a prepared operation holds while it waits on a stream, with its goroutine.
func HeldBytes(operation *graphql.OperationContext) int {
	// Most documents are short and shared, and far less dense than they could be.
	const stackBytes, valueBytes, short = 8 << 10, 128, 2 << 10
	length := len(operation.RawQuery)
	document := length + 10*min(length, short) + parsedBytes(max(length-short, 0))
	return stackBytes + document + valueBytes*valueSize(operation.Variables)
}

// IsSubscription reports whether an operation is a subscription.
func IsSubscription(operation *graphql.OperationContext) bool {
	return operation.Operation.Operation == ast.Subscription
}

// tooLarge stands for a response that was given up. It ends a subscription, which would otherwise skip the event.
func tooLarge(operation *graphql.OperationContext, err error) *graphql.Response {
	if operation.Operation.Operation == ast.Mutation {
		err = fmt.Errorf("%w. The mutations that had begun stand, so read before you try again", err)
	}
	response := &graphql.Response{Errors: withCode(string(catalog.CodeOf(err)), gqlerror.Errorf("%s", err))}
	if !IsSubscription(operation) {
		response.Data = json.RawMessage("null")
	}
	return response
}
