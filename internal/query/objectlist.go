package query

import (
	"cmp"
	"context"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// A MetadataObjectConnection is a page of objects.
type MetadataObjectConnection struct{ *Page[*Object] }

// A MetadataObjectEdge is one of a page of objects.
type MetadataObjectEdge = Edge[*Object]

// Objects lists the registered objects that pass the filter. Without an order they come depth first, or by name if it searches.
func (s *Session) Objects(
	ctx context.Context, metalake string, filter *ObjectFilter, order *ObjectOrder, first int, after *string,
) (*MetadataObjectConnection, error) {
	if filter == nil {
		filter = &ObjectFilter{}
	}
	start := catalog.Fold(*cmp.Or(filter.Search, new("")))
	if order == nil {
		order = new(treeOrder)
		if start != "" {
			order = new(nameOrder)
		}
	}
	t, err := s.filteredTree(ctx, metalake, filter, *order != nameOrder)
	if err != nil {
		return nil, err
	}
	list, err := t.inOrder(ctx, *order, start)
	if err != nil {
		return nil, err
	}
	return pageOfObjects(ctx, list, first, after)
}

// ReachedObjects lists the objects that have the policy among their effective ones.
func (p *Policy) ReachedObjects(ctx context.Context, types []catalog.ObjectType, first int, after *string) (*MetadataObjectConnection, error) {
	t := p.lake.wholeTree(types)
	if err := t.keepReachedBy(ctx, []*catalog.Policy{p.Policy}); err != nil {
		return nil, err
	}
	return pageOfObjects(ctx, t.listing(), first, after)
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
	return &MetadataObjectConnection{page}, nil
}
