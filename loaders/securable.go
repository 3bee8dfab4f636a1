package loaders

import (
	"context"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
)

// Securables names what the grants are on, by id. What was deleted is left out.
func (v *View) Securables(ctx context.Context, grants []catalog.Grant) (map[catalog.ID]catalog.Securable, error) {
	metalake, err := v.Metalake(ctx)
	if err != nil {
		return nil, err
	}
	var objectIDs []catalog.ID
	policies := map[catalog.ID]*catalog.Policy{}
	tags := map[catalog.ID]*catalog.Tag{}
	for _, grant := range grants {
		if grant.Type == catalog.MetalakeSecurable {
			continue
		}
		switch grant.Type {
		case catalog.PolicySecurable:
			want(policies, grant.On)
		case catalog.TagSecurable:
			want(tags, grant.On)
		default:
			objectIDs = append(objectIDs, grant.On)
		}
	}
	nodes, err := v.Nodes(ctx, objectIDs)
	if err != nil {
		return nil, err
	}
	if err := fill(ctx, v, record.Policies, policies); err != nil {
		return nil, err
	}
	if err := fill(ctx, v, record.Tags, tags); err != nil {
		return nil, err
	}
	securables := map[catalog.ID]catalog.Securable{metalake.ID: {Type: catalog.MetalakeSecurable, Name: metalake.Name}}
	for _, node := range nodes {
		if node != nil {
			securables[node.ID()] = node.Securable()
		}
	}
	for id, policy := range policies {
		if policy != nil {
			securables[id] = catalog.Securable{Type: catalog.PolicySecurable, Name: policy.Name}
		}
	}
	for id, tag := range tags {
		if tag != nil {
			securables[id] = catalog.Securable{Type: catalog.TagSecurable, Name: tag.Name}
		}
	}
	return securables, nil
}
