package resolvers

import (
	"context"

	"github.com/precept-gql/precept/graph"
	"github.com/precept-gql/precept/internal/govern"
	"github.com/precept-gql/precept/internal/query"
)

func (m mutations) CreateMetalakeRole(ctx context.Context, input govern.CreateMetalakeRoleInput) (*govern.Result, error) {
	return m.writes.CreateRole(ctx, caller(ctx), input)
}

func (m mutations) DeleteMetalakeRole(ctx context.Context, input govern.DeleteMetalakeRoleInput) (*govern.Deletion, error) {
	return m.writes.DeleteRole(ctx, caller(ctx), input)
}

func (m mutations) AssignMetalakeRole(ctx context.Context, input govern.AssignMetalakeRoleInput) (*govern.Result, error) {
	return m.writes.AssignRole(ctx, caller(ctx), input)
}

// MetalakeRolePayload returns the resolvers of that type.
func (Root) MetalakeRolePayload() graph.MetalakeRolePayloadResolver { return payloads{} }

func (payloads) Role(ctx context.Context, result *govern.Result) (*query.Role, error) {
	return session(ctx).RoleByID(ctx, result.Metalake, result.IDs[0])
}
