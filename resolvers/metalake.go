package resolvers

import (
	"context"

	"github.com/precept-gql/precept/graph"
	"github.com/precept-gql/precept/internal/govern"
	"github.com/precept-gql/precept/internal/query"
)

func (queries) Metalakes(ctx context.Context) ([]*query.Metalake, error) {
	return session(ctx).Metalakes(ctx)
}

func (queries) Metalake(ctx context.Context, name string) (*query.Metalake, error) {
	return session(ctx).Metalake(ctx, name)
}

func (m mutations) CreateMetalake(ctx context.Context, input govern.CreateMetalakeInput) (*govern.Result, error) {
	return m.writes.CreateMetalake(ctx, caller(ctx), input)
}

func (m mutations) DeleteMetalake(ctx context.Context, input govern.DeleteMetalakeInput) (*govern.Deletion, error) {
	return m.writes.DeleteMetalake(ctx, caller(ctx), input)
}

// MetalakePayload returns the resolvers of that type.
func (Root) MetalakePayload() graph.MetalakePayloadResolver { return payloads{} }

func (payloads) Metalake(ctx context.Context, result *govern.Result) (*query.Metalake, error) {
	return session(ctx).Metalake(ctx, result.Metalake)
}
