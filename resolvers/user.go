package resolvers

import (
	"context"

	"github.com/precept-gql/precept/graph"
	"github.com/precept-gql/precept/internal/govern"
	"github.com/precept-gql/precept/internal/query"
)

func (m mutations) SetMetalakeUser(ctx context.Context, input govern.SetMetalakeUserInput) (*govern.UserResult, error) {
	return m.writes.SetUser(ctx, caller(ctx), input)
}

// MetalakeUserPayload returns the resolvers of that type.
func (Root) MetalakeUserPayload() graph.MetalakeUserPayloadResolver { return payloads{} }

func (payloads) User(ctx context.Context, result *govern.UserResult) (*query.User, error) {
	metalake, err := session(ctx).Metalake(ctx, result.Metalake)
	if metalake == nil {
		return nil, err
	}
	return metalake.User(ctx, result.Name)
}

type offboardPayload struct{}

func (m mutations) OffboardMetalakeUser(ctx context.Context, input govern.OffboardMetalakeUserInput) (*govern.Offboarding, error) {
	return m.writes.Offboard(ctx, caller(ctx), input)
}

// OffboardMetalakeUserPayload returns the resolvers of that type.
func (Root) OffboardMetalakeUserPayload() graph.OffboardMetalakeUserPayloadResolver {
	return offboardPayload{}
}

func (offboardPayload) Items(_ context.Context, done *govern.Offboarding) ([]*query.ChangedItem, error) {
	return query.ChangedItems(done.Items), nil
}
