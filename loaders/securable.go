package loaders

import (
	"context"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/record"
)

// Securables names what the grants are on, by id. What was deleted is left out.
func (v *View) Securables(ctx context.Context, grants []catalog.Grant) (map[catalog.ID]catalog.Securable, error) {
	metalake, err := v.Metalake(ctx)
	if err != nil {
		return nil, err
	}
	var objectIDs, policyIDs []catalog.ID
	for _, grant := range grants {
		if _, isObject := grant.Type.ObjectType(); isObject {
			objectIDs = append(objectIDs, grant.On)
		} else if grant.Type == catalog.PolicySecurable {
			policyIDs = append(policyIDs, grant.On)
		}
	}
	nodes, err := v.Nodes(ctx, objectIDs)
	if err != nil {
		return nil, err
	}
	policies, err := ByID(ctx, v, record.Policies, policyIDs)
	if err != nil {
		return nil, err
	}
	securables := map[catalog.ID]catalog.Securable{metalake.ID: {Type: catalog.MetalakeSecurable, Name: metalake.Name}}
	for _, node := range nodes {
		if node != nil {
			securables[node.ID()] = node.Securable()
		}
	}
	for _, policy := range policies {
		if policy != nil {
			securables[policy.ID] = catalog.Securable{Type: catalog.PolicySecurable, Name: policy.Name}
		}
	}
	return securables, nil
}
