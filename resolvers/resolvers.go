// Package resolvers connects the schema to the reads and the mutations: arguments in,
// one call down, result out. Fields of the types in package query bind to its methods directly.
package resolvers

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/precept-gql/precept/graph"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/govern"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/query"
)

// Root is the resolvers of the whole schema.
type Root struct {
	Reads  *query.Service
	Writes *govern.Service
}

var _ graph.Subgraph = Root{}

type (
	queries   struct{}
	mutations struct{ writes *govern.Service }

	// payloads resolve what a mutation was about, as it is after the commit.
	payloads struct{}
)

// Schema returns the executable schema. If shown is not nil, introspection describes that instead of the generated one.
func (r Root) Schema(shown *ast.Schema) graphql.ExecutableSchema {
	return graph.NewExecutableSchema(graph.Config{Resolvers: r, Schema: shown})
}

// Query returns the resolvers of the root queries.
func (Root) Query() graph.QueryResolver { return queries{} }

// Mutation returns the resolvers of the mutations.
func (r Root) Mutation() graph.MutationResolver { return mutations{r.Writes} }

type sessionKey struct{}

// Begin opens the session in which an operation reads. caller is nil without a token.
// Call end once the response is complete.
func (r Root) Begin(ctx context.Context, caller *catalog.Caller) (_ context.Context, end func()) {
	opened := r.Reads.Open(caller)
	return context.WithValue(ctx, sessionKey{}, opened), opened.Close
}

// AroundMutation gives each mutation of an operation a session of its own. So its
// payload reads a revision that includes it, and no snapshot is open when the next one writes.
func (r Root) AroundMutation(ctx context.Context, next graphql.RootResolver) graphql.Marshaler {
	ctx, forget := memory.Scratch(ctx)
	defer forget()
	ctx, end := r.Begin(ctx, caller(ctx))
	defer end()
	return next(ctx)
}

func session(ctx context.Context) *query.Session { return ctx.Value(sessionKey{}).(*query.Session) }

func caller(ctx context.Context) *catalog.Caller { return session(ctx).Caller }

type errorLimitKey struct{}

// WithErrorLimit returns a context in which a resolver asks hasRoom before each error that it adds to the
// response itself. The executor counts only the errors that resolvers return.
func WithErrorLimit(ctx context.Context, hasRoom func() bool) context.Context {
	return context.WithValue(ctx, errorLimitKey{}, hasRoom)
}

func addError(ctx context.Context, err error) {
	hasRoom := ctx.Value(errorLimitKey{}).(func() bool)
	if hasRoom() {
		graphql.AddError(ctx, err)
	}
}

func (queries) GovernanceCaller(ctx context.Context) (*catalog.Caller, error) {
	return caller(ctx), nil
}
