package query

import (
	"context"
	"maps"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// An ObjectFilter narrows a list of objects.
type ObjectFilter struct {
	Types       []catalog.ObjectType
	Under       *catalog.Ref
	Search      *string
	PolicyTypes []catalog.PolicyType
}

// A MetadataObjectConnection is a page of objects.
type MetadataObjectConnection = Page[*Object]

// A MetadataObjectEdge is one of a page of objects.
type MetadataObjectEdge = Edge[*Object]

// Objects lists the registered objects that pass the filter: depth first, or by name if it searches.
func (s *Session) Objects(
	ctx context.Context, metalake string, filter *ObjectFilter, first int, after *string,
) (*MetadataObjectConnection, error) {
	if filter == nil {
		filter = &ObjectFilter{}
	}
	list, err := s.objectListing(ctx, metalake, filter)
	if err != nil {
		return nil, err
	}
	return pageOfObjects(ctx, list, first, after)
}

func (s *Session) objectListing(ctx context.Context, metalake string, filter *ObjectFilter) (none listing[*Object], err error) {
	none = emptyListing[*Object](treeListing)
	searches := filter.Search != nil && *filter.Search != ""
	if searches {
		none = emptyListing[*Object](searchListing)
	}
	var under []catalog.Path
	if filter.Under != nil {
		path, err := filter.Under.Path()
		if err != nil {
			return none, err
		}
		under = append(under, path)
	}
	l, err := s.lake(ctx, metalake)
	if l == nil {
		return none, err
	}
	t := &tree{lake: l, types: filter.Types, deep: true}
	if t.types == nil {
		t.types = catalog.CarrierTypes()
	}
	roots, err := l.view.Resolve(ctx, under)
	if err != nil {
		return none, err
	}
	if under != nil {
		t.root = roots[0]
	}
	if filter.PolicyTypes != nil {
		if err := t.keepReachedBy(ctx, filter.PolicyTypes); err != nil {
			return none, err
		}
	}
	if searches {
		return t.search(ctx, catalog.Fold(*filter.Search))
	}
	return t.listing(), nil
}

// keepReachedBy narrows a tree to what an enabled, readable policy of one of the types reaches.
func (t *tree) keepReachedBy(ctx context.Context, types []catalog.PolicyType) error {
	policies, err := loaders.All(ctx, t.lake.view, record.Policies)
	if err != nil {
		return err
	}
	wanted, global := map[catalog.ID]bool{}, false
	for _, policy := range policies {
		if policy.Enabled && slices.Contains(types, policy.PolicyType()) && t.lake.subject.Reads(policy) {
			wanted[policy.ID] = true
			global = global || policy.Global
		}
	}
	t.filter = func(ctx context.Context, objects []*Object) error {
		return filterByScope(ctx, objects, func(scope *catalog.Scope, o *Object) bool {
			return slices.ContainsFunc(scope.Effective(o.node), func(e catalog.EffectivePolicy) bool { return wanted[e.Policy.ID] })
		})
	}
	if global {
		return nil
	}
	carriers, err := t.lake.view.Carriers(ctx, slices.Collect(maps.Keys(wanted))...)
	if err != nil {
		return err
	}
	t.focus, err = t.lake.focusOn(ctx, carriers)
	return err
}

// filterByScope sets the objects that fail a test of what they inherit to nil.
func filterByScope(ctx context.Context, objects []*Object, passes func(*catalog.Scope, *Object) bool) error {
	for i, o := range objects {
		if o == nil {
			continue
		}
		scope, err := o.scopeLoader.Load(ctx)
		if err != nil {
			return err
		}
		if !passes(scope, o) {
			objects[i] = nil
		}
	}
	return nil
}

// Children lists the registered objects directly below.
func (o *Object) Children(
	ctx context.Context, types []catalog.ObjectType, first int, after *string,
) (*MetadataObjectConnection, error) {
	if types == nil {
		types = catalog.ObjectTypes()
	}
	return pageOfObjects(ctx, (&tree{lake: o.lake, root: o.node, types: types}).listing(), first, after)
}

// referrers lists the objects in an index, by id.
func (l *lake) referrers(index record.Prefix[catalog.ID], passes func(*Object) bool) listing[*Object] {
	return indexed("referrers", l.view, index, (*Object).ID, func(ctx context.Context, ids []catalog.ID) ([]*Object, error) {
		nodes, err := l.view.Nodes(ctx, ids)
		if err != nil {
			return nil, err
		}
		return keep(loaders.Each(nodes, l.object), passes), nil
	})
}

func pageOfObjects(ctx context.Context, list listing[*Object], first int, after *string) (*MetadataObjectConnection, error) {
	page, err := list.page(ctx, first, after)
	if err != nil {
		return nil, err
	}
	if len(page.Nodes) > 0 {
		page.Nodes[0].lake.shareScopeLoader(page.Nodes)
	}
	return page, nil
}
