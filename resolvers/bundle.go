package resolvers

import (
	"context"

	"github.com/precept-gql/precept/graph"
	"github.com/precept-gql/precept/internal/govern"
	"github.com/precept-gql/precept/internal/query"
)

type bundlePayload struct{}

func (m mutations) ApplyPolicyBundle(ctx context.Context, input govern.ApplyPolicyBundleInput) (*govern.Plan, error) {
	return m.writes.ApplyBundle(ctx, caller(ctx), input)
}

// ApplyPolicyBundlePayload returns the resolvers of that type.
func (Root) ApplyPolicyBundlePayload() graph.ApplyPolicyBundlePayloadResolver { return bundlePayload{} }

func (bundlePayload) Items(_ context.Context, plan *govern.Plan) ([]*query.ChangedItem, error) {
	return query.ChangedItems(plan.Items), nil
}

func (bundlePayload) Warnings(ctx context.Context, plan *govern.Plan) ([]string, error) {
	return session(ctx).Warnings(ctx, plan), nil
}
