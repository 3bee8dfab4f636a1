package server

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/errcode"
	gqlgen "github.com/99designs/gqlgen/graphql/executor"
	ftv1 "github.com/99designs/gqlgen/graphql/handler/apollofederatedtracingv1"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/resolvers"
)

// An executor runs GraphQL operations, whatever brought them.
type executor struct {
	root      resolvers.Root
	room      resolvers.Room
	guard     *resolvers.Guard
	schema    *ast.Schema
	documents *documents
	persisted persistedQueries

	// A trace costs something on every field, so only requests that ask for one get it.
	tracer        *ftv1.Tracer
	plain, traced *gqlgen.Executor
}

func newExecutor(root resolvers.Root, config Config) (*executor, error) {
	// Responses come in one piece, so a client must not be told that it can defer parts.
	schema := *root.Schema(nil).Schema()
	schema.Directives = maps.Clone(schema.Directives)
	delete(schema.Directives, "defer")

	guard, err := resolvers.NewGuard(&schema, root.Reads.Authorizer)
	if err != nil {
		return nil, err
	}
	e := &executor{root: root, guard: guard, schema: &schema, documents: newDocuments(&schema, !config.NoIntrospection), persisted: newPersistedQueries(), tracer: &ftv1.Tracer{}}
	for _, engine := range []**gqlgen.Executor{&e.plain, &e.traced} {
		*engine = gqlgen.New(root.Schema(&schema))
		(*engine).SetErrorPresenter(present)
		(*engine).SetRecoverFunc(recovered)
	}
	e.traced.Use(e.tracer)
	return e, nil
}

// prepare parses and validates a request, coerces its variables, and checks its cost.
func (e *executor) prepare(r *request) (*graphql.OperationContext, gqlerror.List) {
	if errs := e.persisted.recall(r); errs != nil {
		return nil, errs
	}
	document, errs := e.documents.get(r.Query, r.anonymous)
	if errs != nil {
		return nil, errs
	}
	e.persisted.remember(r)
	operation := document.Operations.ForName(r.OperationName)
	if operation == nil {
		return nil, coded(errcode.ValidationFailed, gqlerror.Errorf("operationName is %.80q; it must name one of the document's operations", r.OperationName))
	}
	variables, err := coerceVariables(e.schema, document, operation, r.Variables)
	if err != nil {
		return nil, coded(errcode.ValidationFailed, err)
	}
	if err := document.costs[operation].check(variables); err != nil {
		return nil, gqlerror.List{err}
	}
	prepared := &graphql.OperationContext{
		RawQuery: r.Query, OperationName: r.OperationName, Extensions: r.Extensions,
		Doc: document.QueryDocument, Operation: operation, Variables: variables,
		RecoverFunc:            recovered,
		RootResolverMiddleware: func(ctx context.Context, next graphql.RootResolver) graphql.Marshaler { return next(ctx) },
	}
	if operation.Operation == ast.Mutation {
		prepared.RootResolverMiddleware = e.root.AroundMutation
	}
	// gqlparser counts names and not aliases, and cannot know what @skip leaves.
	if subscribes(prepared) && len(graphql.CollectFields(prepared, operation.SelectionSet, []string{e.schema.Subscription.Name})) != 1 {
		return nil, coded(errcode.ValidationFailed, gqlerror.ErrorPosf(operation.Position, "a subscription must select exactly one top level field"))
	}
	return prepared, nil
}

// execute runs a query, a mutation, or a subscription as far as its next event: nil if there is none
// yet. It fails only if ctx ends before there is a response.
func (e *executor) execute(ctx context.Context, caller *catalog.Caller, operation *graphql.OperationContext) (*graphql.Response, error) {
	ctx, end := e.root.Begin(ctx, caller)
	defer end()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	meter := e.room.NewMeter(caller, cancel)
	defer meter.Close()
	engine := e.plain
	operation.ResolverMiddleware = meter.Around(e.guard.WithShortcut(meter))
	if operation.Headers.Get("Apollo-Federation-Include-Trace") == "ftv1" {
		engine, operation.Stats.OperationStart = e.traced, graphql.Now()
		operation.ResolverMiddleware = meter.Around(func(ctx context.Context, next graphql.Resolver) (any, error) {
			return e.tracer.InterceptField(ctx, func(ctx context.Context) (any, error) { return e.guard.AroundField(ctx, next) })
		})
	}
	respond, ctx := engine.DispatchOperation(meter.In(ctx), operation)
	response := respond(ctx)
	if err := meter.Err(); err != nil {
		return tooLarge(operation, err), nil
	}
	if response == nil {
		return nil, ctx.Err()
	}
	return response, nil
}

// tooLarge stands for a response that was given up. It ends a subscription, which would otherwise skip the event.
func tooLarge(operation *graphql.OperationContext, err error) *graphql.Response {
	if operation.Operation.Operation == ast.Mutation {
		err = fmt.Errorf("%w. The mutations that had begun stand, so read before you try again", err)
	}
	response := &graphql.Response{Errors: coded(string(catalog.CodeOf(err)), gqlerror.Errorf("%s", err))}
	if !subscribes(operation) {
		response.Data = json.RawMessage("null")
	}
	return response
}

func exceeded(format string, args ...any) *gqlerror.Error {
	return coded(string(catalog.LimitExceeded), gqlerror.Errorf(format, args...))[0]
}

func coded(code string, errs ...*gqlerror.Error) gqlerror.List {
	for _, err := range errs {
		errcode.Set(err, code)
	}
	return errs
}
