package loaders

import (
	"context"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/record"
)

// Scope loads all that inheritance needs for the nodes and their ancestors, in a
// number of commands that does not depend on how many they are.
func (v *View) Scope(ctx context.Context, nodes ...*catalog.Node) (*catalog.Scope, error) {
	scope := &catalog.Scope{Policies: map[catalog.ID]*catalog.Policy{}}
	var ids []catalog.ID
	for _, node := range nodes {
		for ; node != nil; node = node.Parent {
			if node.Object == nil {
				continue
			}
			for _, id := range node.Object.Policies {
				if _, asked := scope.Policies[id]; !asked {
					scope.Policies[id] = nil
					ids = append(ids, id)
				}
			}
		}
	}
	policies, err := ByID(ctx, v, record.Policies, ids)
	for i, policy := range policies {
		scope.Policies[ids[i]] = policy
	}
	return scope, err
}
