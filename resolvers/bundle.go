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
	items := make([]*query.ChangedItem, len(plan.Items))
	for i := range items {
		items[i] = &query.ChangedItem{ChangedItem: &plan.Items[i]}
	}
	return items, nil
}
