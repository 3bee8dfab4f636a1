package resolvers

import (
	"context"

	"github.com/precept-gql/precept/graph"
	"github.com/precept-gql/precept/internal/query"
)

type objects struct{}

// MetadataObject returns the resolvers of that type. Its other fields are methods of query.Object.
func (Root) MetadataObject() graph.MetadataObjectResolver { return objects{} }

// EffectivePolicies resolves the headline field. The objects of one page share a loaders.ScopeLoader,
// so a thousand tables take as many store commands as ten.
func (objects) EffectivePolicies(ctx context.Context, object *query.Object, details bool) ([]*query.EffectivePolicy, error) {
	return object.EffectivePolicies(ctx, details)
}
