package graph

import (
	"context"

	"github.com/99designs/gqlgen/plugin/federation/fedruntime"

	"github.com/precept-gql/precept/internal/query"
)

// A Subgraph resolves every field, and the entities of federation.graphqls.
type Subgraph interface {
	ResolverRoot

	// Entities returns an entity or nil for each representation, and reports errors itself.
	Entities(ctx context.Context, representations []any) []query.Guarded
}

// The generated code calls these two by name.

func (ec *executionContext) __resolve_entities(ctx context.Context, representations []any) []query.Guarded { //nolint:revive // gqlgen's name
	return ec.Resolvers.(Subgraph).Entities(ctx, representations)
}

func (ec *executionContext) __resolve__service(ctx context.Context) (fedruntime.Service, error) { //nolint:revive,unparam // gqlgen's name and shape
	return fedruntime.Service{SDL: NamesOf(ctx).SDL}, nil
}
