package govern

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// keepShared saves from pruning in a scope all that is someone else's, or is used outside the scope.
func (d *desiredState) keepShared(ctx context.Context) error {
	for _, e := range d.policies.ordered {
		if err := keepIf(ctx, e, d.isSharedPolicy); err != nil {
			return err
		}
	}
	for _, e := range d.tags.ordered {
		if err := keepIf(ctx, e, d.isSharedTag); err != nil {
			return err
		}
	}
	for _, e := range d.roles.ordered {
		if err := keepIf(ctx, e, d.isSharedRole); err != nil {
			return err
		}
	}
	return nil
}

func keepIf[V any](ctx context.Context, e *entry[V], isShared func(context.Context, *V) (bool, error)) error {
	if e.wanted != nil {
		return nil
	}
	shared, err := isShared(ctx, e.stored)
	if shared {
		e.wanted = e.stored
	}
	return err
}

func (d *desiredState) isSharedPolicy(ctx context.Context, policy *catalog.Policy) (bool, error) {
	if !d.subject.Is(policy.Owner) || policy.Global {
		return true, nil
	}
	tags, err := d.view.TagsOf(ctx, policy.ID)
	if err != nil || len(tags) > 0 {
		return true, err
	}
	return d.isUsedOutside(ctx, record.Attached(policy.ID))
}

func (d *desiredState) isSharedTag(ctx context.Context, tag *catalog.Tag) (bool, error) {
	if !d.subject.Is(tag.Owner) {
		return true, nil
	}
	policies, err := d.policiesOf(ctx, tag)
	if err != nil || len(policies) > 0 {
		return true, err
	}
	return d.isUsedOutside(ctx, record.Tagged(tag.ID))
}

func (d *desiredState) isUsedOutside(ctx context.Context, index record.Prefix[catalog.ID]) (bool, error) {
	ids, err := loaders.ScanAll(ctx, d.view, 0, index)
	if err != nil {
		return true, err
	}
	nodes, err := d.view.Nodes(ctx, ids)
	return slices.ContainsFunc(nodes, func(node *catalog.Node) bool { return node != nil && !d.purview.InScope(node) }), err
}

func (d *desiredState) isSharedRole(ctx context.Context, role *catalog.Role) (bool, error) {
	if !d.subject.Is(role.Owner) {
		return true, nil
	}
	isRole := func(name string) bool { return catalog.Fold(name) == catalog.Fold(role.Name) }
	namesRole := func(audience *catalog.Audience) bool { return slices.ContainsFunc(audience.Roles, isRole) }
	for _, e := range d.policies.ordered {
		if e.wanted != nil && slices.ContainsFunc(e.wanted.Content.Audiences(), namesRole) {
			return true, nil
		}
	}
	holdings, err := d.view.HoldingsOf(ctx, []*catalog.Role{role})
	if err != nil {
		return true, err
	}
	inScope, err := d.purview.RightsOn(ctx, d.view, holdings[0].Grants)
	return len(inScope) < len(holdings[0].Grants), err
}
